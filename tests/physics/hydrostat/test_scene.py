"""A hydrostat as a scene and a simulation like any other."""

from pathlib import Path

import numpy as np
import pytest

import voxelgait
from voxelgait.errors import SceneError
from voxelgait.physics.hydrostat import editing
from voxelgait.physics.simulation import Action, Level, Pull


@pytest.fixture(scope="module")
def sucker():
    return voxelgait.load("sucker").with_time_step(0.0025)


@pytest.fixture
def unit():
    return voxelgait.load("muscle-unit").replace({"controller": {}})


@pytest.mark.parametrize("name", ["muscle-unit", "tentacle", "sucker", "sucker-air"])
def test_every_part_of_an_example_can_be_picked_and_read(name, tmp_path):
    scene = voxelgait.load(name)
    voxelgait.save(scene, tmp_path / "copy.json")
    assert voxelgait.load(tmp_path / "copy.json") == scene
    assert scene.remarks() == []
    simulation = scene.simulation()
    assert np.allclose(simulation.frame().bounds(), scene.frame().bounds())
    simulation.advance_to(0.01)
    assert np.isfinite(list(simulation.read().values())).all()
    for field in scene.fields():
        assert len(simulation.frame(field).shapes[0].values) == len(scene.frame(field).shapes[0].values)
    for pick_id in np.concatenate([shapes.ids for shapes in scene.frame().shapes if shapes.ids is not None]):
        part = scene.part(pick_id)
        assert scene.pick_id(part.path) == pick_id
        assert np.isfinite(list(simulation.read(part.signals).values())).all()
    assert scene.part(-1) is scene.part(7) is None


def test_a_grasp_resumes_exactly_however_it_is_sampled(sucker, tmp_path):
    first = sucker.simulation()
    first.send(Level("sphincter", -0.5), at=0.9)
    first.send(Action("release"), at=1.4)
    first.sample(np.arange(0, 1.2, 0.0137))
    first.advance_to(1.2025)  # sealed, and between two ticks of the controller
    np.savez(tmp_path / "state.npz", **first.save_state())
    resumed, straight = sucker.simulation(), sucker.simulation()
    resumed.load_state(np.load(tmp_path / "state.npz"))
    assert resumed.read() == first.read()
    assert resumed.read()["suction.lumen"] > 0
    straight.send(Level("sphincter", -0.5), at=0.9)
    straight.send(Action("release"), at=1.4)
    for simulation in (first, resumed, straight):
        simulation.advance_to(1.5)
    assert first.read() == resumed.read() == straight.read()
    assert resumed.frame().status == "Release"


def test_a_slider_takes_a_group_from_its_controller_and_hands_it_back():
    simulation = voxelgait.load("muscle-unit").simulation()
    simulation.send(Level("muscle", -0.5))
    simulation.send(Level("muscle", None), at=0.7)
    trace = simulation.sample([0.7, 1.4], ["level.muscle", "strain.muscle"])
    assert list(trace["level.muscle"]) == [-0.5, 1]
    assert trace["strain.muscle"] == pytest.approx(np.expm1([-1 / 3, 2 / 3]), rel=2e-3)


def test_a_group_follows_a_channel_of_the_gait(unit):
    sine = {"shape": "sine", "amplitude": 0.5, "phase": 0.25}
    scene = unit.replace({"gait.channels.1": sine, "groups.muscle.channel": "1"})
    trace = scene.simulation().sample([0.5, 1, 2], ["level.muscle"])
    assert trace["level.muscle"] == pytest.approx([0, 0.5, -0.5], abs=1e-9)
    assert list(scene.search_space()) == ["gait.channels.1.phase"]
    assert scene.remove("gait.channels.1") == unit


def test_a_pull_draws_a_free_unit_to_its_target(unit):
    scene = unit.remove("links.root")
    simulation = scene.simulation()
    simulation.send(Pull(scene.pick_id("nodes.unit-end"), (0.01, 0.05, 0.02)))
    assert simulation.sample([1]).displacement[1] == pytest.approx(0.05)


def test_materials_and_commands_change_live_but_geometry_needs_a_restart(unit):
    simulation = unit.simulation()
    simulation.advance_to(0.1)
    assert simulation.apply(unit.replace({"groups.muscle.level": 1, "materials.muscle.stress": 3e5}))
    assert simulation.sample([1.2])["strain"][0] == pytest.approx(np.expm1(1 / 3), rel=1e-3)
    for changes in ({"units.unit.radius": 0.005}, {"solver.time_step": 1e-4}, {"links": {}}):
        assert not simulation.apply(unit.replace(changes))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (Level("muscel", 1), "Did you mean 'muscle'"),
        (Level("muscle", 2), "from -1 to 1"),
        (Action("jump"), "no action 'jump'"),
        (Action("cut"), "Only a link or a spring"),
        (Pull(3, (0, 0, 0)), "free to move"),
    ],
)
def test_a_wrong_input_is_refused(unit, given, message):
    with pytest.raises(SceneError, match=message):
        unit.simulation().send(given)


def test_removing_an_entry_removes_what_needed_it(sucker):
    scene = sucker.remove("units.rim-1")
    assert len(sucker.links) - len(scene.links) == 3
    assert "rim-1-start" not in scene.nodes
    assert scene.units["wall-1"].feels_with is None
    assert not scene.lumens
    assert "watches the signal 'sealed.lumen'" in scene.remarks()[0].text
    scene = sucker.remove("groups.cap")
    assert scene.units["cap"].group is None
    assert "cap" not in scene.controller.states["attach"].commands
    assert not sucker.remove("materials.muscle").nodes


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"links.root.a": "nowhere"}, "links.root refers to 'nowhere'"),
        ({"units.unit.end.x": 0}, "0 m apart"),
        ({"controller.states.go": {"commands": {"fin": {}}}}, "not among the groups"),
        ({"lumens.flat": {"rings": [["anchor"] * 3]}}, "two rings or more"),
        ({"lumens.flat": {"rings": [["anchor", "unit-start", "unit-end"]] * 2}}, "encloses no volume"),
        ({"units": {}, "nodes": {}, "links": {}}, "no muscle units"),
    ],
)
def test_a_faulty_scene_says_what_is_wrong(unit, changes, message):
    with pytest.raises(SceneError, match=message):
        unit.replace(changes).simulation()


def test_moving_a_unit_takes_its_nodes_along(unit):
    scene, node = editing.add_node(unit, (0.015, 0.01, 0.02), "units.unit")
    scene = editing.moved(scene, "units.unit", (0.01, 0, 0.05))
    assert editing.position(scene, f"nodes.{node}") == pytest.approx((0.015, 0.01, 0.05))
    for path in (f"nodes.{node}", "nodes.anchor"):
        assert editing.position(editing.moved(scene, path, (1, 2, 3)), path) == pytest.approx((1, 2, 3))


def test_a_scaled_scene_keeps_densities_and_its_controllers_meaning(sucker):
    large = sucker.scaled(10)
    assert large.objects["load"].mass == pytest.approx(1000 * sucker.objects["load"].mass)
    assert np.allclose(large.frame().bounds(), np.multiply(10, sucker.frame().bounds()))
    assert large.get("controller.states.lift.commands.stalk.pause.value") == pytest.approx(0.07)
    assert large.get("controller.states.attach") == sucker.get("controller.states.attach")
    assert large.scaled(0.1) == sucker
    assert sucker.with_preset("polymer").with_preset("muscle") == sucker


def test_a_scene_saved_by_version_1_opens():
    scene = voxelgait.load(Path(__file__).parents[2] / "fixtures/formats/hydrostat-scene-1.json")
    assert scene.simulation().sample([1.4])["strain.muscle"][0] == pytest.approx(0.9477, rel=1e-3)


def test_a_channels_timeline_is_refused_rather_than_ignored():
    name = next(example.name for example in voxelgait.examples() if example.kind == "hydrostat")
    with pytest.raises(SceneError, match="Channel once has a timeline"):
        voxelgait.load(name).replace({"gait.channels.once": {"timeline": [(0, 1)]}}).simulation()
