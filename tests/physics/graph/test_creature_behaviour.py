"""The published programs do what their authors describe, and so do our examples. Seeds 0 to 19 each."""

import pytest

from benchmarks import creatures
from voxelgait import GraphScene, load


@pytest.fixture(params=["published", "ours"])
def program(request):
    if request.param == "ours":
        return lambda name: load({"division": "divider"}.get(name, name))
    folder = request.getfixturevalue("reference") / "genes"
    return lambda name: load(folder / f"{name}.txt")


def test_division_goes_on_to_the_limit(program):
    assert list(program("division").simulation().sample([0, 30], ["nodes"])["nodes"]) == [1, 64]


def test_a_crowd_of_nodes_that_are_all_joined_stays_stable():
    crowd = GraphScene(genes="GDIVIDE SETP 0 1", node_limit=130)
    simulation = crowd.simulation()
    simulation.advance_to(16)
    assert simulation.creature.size == 130 and abs(simulation.creature.velocity).max() < 5


def test_the_rod_stops_by_itself_and_is_long(program):
    runs = creatures.rod(program("rod"))
    assert runs["stops with 15 to 60 nodes"] >= 18
    assert runs["is twice as long as wide"] >= 16


def test_the_roller_grows_to_eight_and_reaches_its_goal(program):
    runs = creatures.roller(program("roller"))
    assert runs["has 8 nodes and 28 edges"] == 20
    assert runs["is within 3 m of a goal 20 m away at 60 s"] >= 16


def test_the_tetrad_differentiates_homes_and_heals(program):
    scene = program("tetrad")
    runs = creatures.tetrad(scene)
    assert runs["is a tetrahedron with one differentiated node at 80 s"] >= 18
    assert runs["stands, with a node more than 0.5 m off the floor, at 80 s"] >= 16
    assert runs["comes within 2 m of a goal 10 m away by 300 s"] >= 16
    assert runs["loses an ordinary node: the tetrahedron is back in 80 s"] >= 18
    assert runs["loses the differentiated node: there is a new one in 80 s"] >= 18
    if scene.source.format != "genes":
        assert set(runs.values()) == {20}


def test_our_tetrad_settles_a_dead_heat_between_pacemakers():
    scene = load("tetrad")
    rivals = {
        key: {"position": (int(key), 0, 0), "chemicals": {"2": 1 + int(key) / 1000, "3": 1}} for key in "12"
    }
    simulation = scene.replace({"nodes": rivals, "edges.1": {"first": "1", "second": "2"}}).simulation()
    simulation.advance_to(30)
    assert creatures.is_tetrad(simulation)
