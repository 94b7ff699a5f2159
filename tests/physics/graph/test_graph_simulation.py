import io
import math
from pathlib import Path

import numpy as np
import pytest

from voxelgait import load, simulate_batch
from voxelgait.errors import BlewUp, SceneError
from voxelgait.physics.graph.drawing import GOAL_ID
from voxelgait.physics.graph.scene import NODE_RADIUS, GraphScene
from voxelgait.physics.simulation import Action, Level, Pull


def drawn(points, links=(), genes="0", chemistry=(), **more):
    nodes = {str(n): {"position": point} for n, point in enumerate(points, 1)}
    for node, own in zip(nodes.values(), chemistry, strict=False):
        node |= own
    edges = {f"{a}-{b}": {"first": str(a), "second": str(b)} for a, b in links}
    return GraphScene(nodes=nodes, edges=edges, genes=genes, **more)


def at(scene, time, seed=0):
    simulation = scene.simulation(seed)
    simulation.advance_to(time)
    return simulation


def test_diffusion_moves_the_stated_share_in_one_step():
    chemistry = [{"chemicals": {"3": 3}, "diffusion": {"3": 1}}, {"diffusion": {"3": 0.2}}]
    scene = drawn([(0, 0, 0), (1, 0, 0), (2, 0, 0)], [(1, 2), (2, 3)], chemistry=chemistry)
    assert at(scene, 0.01).creature.values("p3") == pytest.approx([2.4, 0.6, 0])  # 0.6 × 3 / (1 + 2)


def test_diffusion_conserves_every_total_and_evens_it_out():
    random = np.random.default_rng(0)
    links = [(a, b) for a in range(1, 13) for b in range(a + 1, 13) if b == a + 1 or random.random() < 0.3]
    chemistry = [
        {name: {str(slot): random.uniform(0, top) for slot in range(32)} for name, top in tops}
        for tops in [[("chemicals", 5), ("diffusion", 1)]] * 12
    ]
    scene = drawn(random.uniform(0, 3, (12, 3)).tolist(), links, chemistry=chemistry)
    before, after = (at(scene, time).creature.amount[:12] for time in (0, 20))
    assert np.abs(after.sum(0) - before.sum(0)).max() < 1e-12
    assert np.ptp(after, axis=0).max() < 1e-9


def test_a_node_falls_against_drag_and_rests_on_the_floor():
    scene = drawn([(0, 0, 10)])
    assert at(scene, 1).read()["z"] == pytest.approx(-98.1 * (1 - 10 * (1 - math.exp(-0.1))), rel=3e-3)
    assert at(scene, 3).read(["node.1.z", "node.1.ground"]) == pytest.approx(
        {"node.1.z": NODE_RADIUS, "node.1.ground": 1}
    )


def test_an_edge_is_a_damped_spring_whose_length_the_genes_set():
    physics = {"gravity": 0, "drag": 0, "stiffness": 50, "damping": 2}
    scene = drawn([(0, 0, 5), (1, 0, 5)], [(1, 2)], "ELENGTH SETP 0 0.25", physics=physics)
    times, decay = np.linspace(0, 2, 21), 2
    turn = math.sqrt(2 * 50 - decay**2)
    expected = 1.5 - 0.5 * np.exp(-decay * times) * (
        np.cos(turn * times) + decay / turn * np.sin(turn * times)
    )
    trace = scene.simulation().sample(times, ["node.1.x", "node.2.x", "x"])
    assert trace["node.2.x"] - trace["node.1.x"] == pytest.approx(expected, abs=0.006)
    assert np.abs(trace["x"]).max() < 1e-12


@pytest.mark.parametrize(("extra", "slides"), [(0, True), (0.2, False)])
def test_static_friction_holds_what_sliding_friction_cannot(extra, slides):
    """The spring pulls with 5.5 N, between 0.5 and 0.7 times a node's weight."""
    scene = drawn([(0, 0, 0), (1.11, 0, 0)], [(1, 2)], f"DIFFRIC SETP 0 {extra}", physics={"stiffness": 50})
    assert (at(scene, 1).read(["node.1.x"])["node.1.x"] > 0) == slides


def test_unjoined_nodes_push_each_other_apart():
    positions = at(drawn([(0, 0, 0), (0.2, 0, 0)], genes="DYNFRIC 0"), 1).creature.position
    assert positions[1, 0] - positions[0, 0] > 1


def test_no_pair_of_a_large_cloud_escapes_repulsion():
    """Half of it lies far off, where the kernel's slabs have repeated."""
    points = np.random.default_rng(0).uniform(-2, 2, (200, 3)) + np.repeat([[0, 0, 9], [32, 0, 9]], 100, 0)
    scene = drawn(points.tolist(), node_limit=200, physics={"gravity": 0, "drag": 0})
    spans = points[None] - points[:, None]
    overlap = np.maximum(1 / (np.linalg.norm(spans, axis=2) + np.eye(200)) - 1, 0)
    forces = -scene.physics.repulsion * (overlap[..., None] * spans).sum(1)
    np.testing.assert_allclose(at(scene, 0.01).creature.velocity[:200], 0.01 * forces, atol=1e-12)


@pytest.mark.parametrize(("sort", "neighbours"), [("GDIVIDE", [1, 2, 3, 4, 5]), ("TDIVIDE", [1, 3, 4])])
def test_the_two_divisions_join_the_daughter_differently(sort, neighbours):
    points = [(0, 0, 5), (0.5, 0.3, 5.8), (1, 0, 5), (0.5, 0.87, 5), (-1, 0, 5)]
    links = [(1, 2), (1, 3), (1, 4), (1, 5), (2, 3), (2, 4), (3, 4)]
    ripe = {"chemicals": {"0": 1, "2": 3}, "diffusion": {"5": 0.4}}
    scene = drawn(points, links, f"{sort} 0", [ripe], physics={"gravity": 0})
    if sort == "TDIVIDE":
        scene = scene.remove("edges.1-5")
    creature = at(scene, 0.01).creature
    older, younger = creature.edges()
    assert list(creature.number[older[younger == 5]]) == neighbours
    assert (creature.amount[0, 0], creature.amount[0, 2], creature.amount[5].sum()) == (0, 3, 0)
    assert creature.diffusion[5, 5] == 0.4
    if sort == "TDIVIDE":  # on the side away from node 2
        assert creature.position[5] == pytest.approx((0.5, 0.29, 4.2), abs=0.01)
    else:
        assert math.dist(creature.position[5], points[0]) == pytest.approx(0.5, abs=0.02)


def test_neighbours_wait_ten_steps_between_divisions_and_stop_at_the_limit():
    trace = GraphScene(genes="GDIVIDE SETP 0 1", node_limit=4).simulation().sample(np.arange(50) * 0.01)
    assert list(np.flatnonzero(np.diff(trace["nodes"]))) == [0, 10, 20]


def test_a_seed_fixes_the_run_however_it_is_sampled():
    scene = load("roller")
    sampled = scene.simulation(3)
    sampled.sample(np.linspace(0, 20, 77))
    assert sampled.read() == at(scene, 20, seed=3).read() != at(scene, 20, seed=4).read()


def test_a_saved_state_resumes_exactly():
    scene, file = load("tetrad"), io.BytesIO()
    first = at(scene, 20, seed=2)
    first.send(Action("kill", 2))
    first.send(Pull(1, (1, 1, 2)))
    first.send(Pull(1, None), at=22)
    np.savez(file, **first.save_state())
    second = scene.simulation()
    second.load_state(np.load(io.BytesIO(file.getvalue())))
    for simulation in (first, second):
        simulation.advance_to(40)
    assert first.read() == second.read()


def test_killing_removes_a_node_with_its_edges_and_the_others_keep_their_ids():
    simulation = drawn([(0, 0, 0), (1, 0, 0), (2, 0, 0)], [(1, 2), (2, 3), (1, 3)]).simulation()
    assert simulation.part(2).actions == ("kill",)
    simulation.send(Action("kill", 2))
    values = simulation.read(["nodes", "edges", "node.3.x", "node.2.x"])
    assert list(values.values()) == pytest.approx([2, 1, 2, math.nan], nan_ok=True)
    assert list(simulation.frame().shapes[0].ids) == [1, 3]
    assert simulation.part(2) is None
    for refused in (Action("kill", 2), Action("tickle", 1), Level("1", 1)):
        with pytest.raises(SceneError):
            simulation.send(refused)
    for number in (1, 3):
        simulation.send(Action("kill", number))
    simulation.advance_to(1)
    assert np.isfinite([*simulation.read().values(), *simulation.frame("age").focus]).all()


def test_a_pull_lifts_the_creature_and_letting_go_drops_it():
    simulation = at(load("tetrad"), 20)
    simulation.send(Pull(3, (0, 0, 6)))
    assert simulation.sample([26])["z"][0] > 3
    simulation.send(Pull(3, None))
    assert simulation.sample([32])["z"][0] < 1


def test_the_goal_and_the_genes_change_during_a_run():
    scene = load("tetrad")
    simulation = at(scene, 20)
    assert simulation.apply(scene.replace({"goal": (0, -6, 0.15)}))
    assert simulation.sample([70])["goal_distance"][0] < 1
    simulation.send(Pull(GOAL_ID, (5, 0, 3)))
    assert list(simulation.creature.goal) == [5, 0, 0.15]
    assert simulation.apply(simulation.scene.replace({"genes": "GDIVIDE SETP 0 1", "node_limit": 100}))
    assert simulation.sample([85])["nodes"][0] == 100
    assert not simulation.apply(scene.replace({"genes": "GETP"}))
    assert not simulation.apply(scene.replace({"nodes.1.position.x": 1}))


def test_an_unstable_run_says_what_to_change():
    with pytest.raises(BlewUp, match=r"Lower physics\.stiffness"):
        at(load("roller").replace({"physics.damping": 1000}), 10)


def test_constants_can_be_searched():
    scene = load("rod")
    assert scene.search_space()["constants.nodes.value"] == (4, 64)
    traces = simulate_batch(scene, [{"constants.nodes.value": n} for n in (6, 9)], [30], signals=["nodes"])
    assert [trace["nodes"][0] for trace in traces] == [6, 9]


def test_every_shape_of_a_drawn_graph_leads_to_its_settings():
    scene = drawn([(0, 0, 0), (1, 0, 0), (2, 0, 0)], [(2, 3), (1, 2)], "GETP 0.3", [{"chemicals": {"3": 2}}])
    frame = scene.frame("p3")
    paths = [scene.part(int(pick)).path for shapes in frame.shapes for pick in shapes.ids]
    assert paths == ["nodes.1", "nodes.2", "nodes.3", "edges.2-3", "edges.1-2", "goal"]
    assert (list(frame.shapes[0].values), frame.legend.name) == ([2, 0, 0], "Chemical P[0.3]")
    assert scene.simulation().read(scene.part(1).signals)["node.1.p3"] == 2
    assert list(scene.remove("nodes.3").edges) == ["1-2"]


def test_a_scene_saved_by_the_first_release_opens_and_runs():
    scene = load(Path(__file__).parents[2] / "fixtures" / "formats" / "graph-scene-1.json")
    assert at(scene, 10).read(["nodes", "total.p3"]) == pytest.approx({"nodes": 4, "total.p3": 2})


def test_faulty_genes_can_be_saved_but_not_run():
    scene = GraphScene(genes="PROG2 (\n  SMELL )")
    assert [(remark.path, remark.blocks_run) for remark in scene.remarks()] == [("genes", True)]
    assert len(scene.frame().shapes[0].centres) == 1
    with pytest.raises(SceneError, match="line 1, column 1"):
        scene.simulation()


@pytest.mark.parametrize(
    ("links", "cause"), [([(1, 3)], "lacks"), ([(1, 1)], "itself"), ([(1, 2), (2, 1)], "same")]
)
def test_faulty_edges_are_refused(links, cause):
    with pytest.raises(ValueError, match=cause):
        drawn([(0, 0, 0), (1, 0, 0)], links)
