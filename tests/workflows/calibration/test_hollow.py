"""Hollow cubes on the virtual rig and in calibration, and the fast cubes that are fitted to them."""

import numpy as np
import pytest

import voxelgait as vg
from voxelgait.hardware.stand import on_stand
from voxelgait.physics.variants import DETAILED, FINER, variants_of
from voxelgait.physics.voxel.editing.recasting import as_beams
from voxelgait.physics.voxel.pneumatics import ORIFICE, hollow_cube
from voxelgait.physics.voxel.solid_mechanics import mechanics_of
from voxelgait.workflows.calibration import fast_model
from voxelgait.workflows.calibration.groups import expand

WALL = 0.01


def row(count):
    air = {"vacuum_pressure": 0, "conductance": 2e-9, "exhaust_conductance": 2e-8}
    scene = vg.VoxelScene(voxel_size=WALL, solver={"element": "solid"}, pneumatics=air, gait={"period": 0.8})
    for number in range(count):
        scene = scene.add_module((6 * number, 0, 0), stamp=hollow_cube(WALL, WALL))
    return scene.replace({"probes.nose": {"type": "point", "cell": (6 * count - 1, 2, 2)}})


def test_fast_cubes_weigh_and_measure_the_same_and_give_the_hollow_ones_back(tmp_path):
    hollow = row(2).replace({"magnets": {}})
    fast = as_beams(hollow)
    assert len(fast.voxels) == 54 and fast.voxel_size == pytest.approx(0.02)
    assert mechanics_of(fast).mass.sum() == pytest.approx(mechanics_of(hollow).mass.sum())
    vg.save(fast.replace({"gait.channels.2.phase": 0.3}), tmp_path / "fast.json")
    back = vg.load(tmp_path / "fast.json").detailed()
    assert (back.voxels, back.materials, back.magnets) == (hollow.voxels, hollow.materials, hollow.magnets)
    assert back.solid and back.get("gait.channels.2.phase") == 0.3 and back.get("probes.nose.cell.x") == 11
    assert DETAILED in variants_of(fast).scenes and FINER not in variants_of(fast).scenes


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        (lambda: vg.load("worm"), "no hollow cubes"),
        (lambda: vg.load("rod"), "Only voxel robots"),
        (lambda: row(1).add_module((6, 0, 0), stamp=hollow_cube(WALL, 2 * WALL)), "differ"),
        (lambda: row(1).add_body("box", vg.Voxels([(9, 0, 0)], "ecoflex")), "no module"),
        (lambda: row(1).replace({"cavities.held": {"at": (3, 3, 3), "pressure": 1e3}}), "is held"),
    ],
)
def test_what_has_no_fast_model_is_refused(scene, message):
    with pytest.raises(vg.VoxelgaitError, match=message):
        vg.fit_fast_model(scene())


def test_the_virtual_rig_drives_the_hollow_cubes_behind_fast_ones():
    fast, rig = as_beams(row(2)), vg.VirtualRig(seed=3)
    truth, alone = rig.true_scene(fast), rig.true_scene(on_stand(fast, "cube2"))
    assert truth.solid and alone.solid and not alone.regions
    flows = [truth.get(f"modules.{key}.conductance") for key in truth.modules]
    assert flows[0] != flows[1] == alone.get("modules.cube2.conductance") != fast.pneumatics.conductance


def test_a_hollow_cube_s_conductance_comes_back_from_the_rig():
    robot, path = row(2), "modules.cube2.conductance"
    rig = vg.VirtualRig(mismatch=0, noise=5e-5, truth={path: 2.6e-9})
    recording = vg.record(on_stand(robot, "cube2").replace({"gait.period": 0.8}), rig, 0.8)
    found = vg.calibrate(robot, recording, {path: (1.5e-9, 3.5e-9)})
    assert found.parameters[path] == pytest.approx(2.6e-9, rel=0.05)


def test_each_orifice_value_has_usable_bounds():
    bounds = expand(row(2), "orifice", [])
    assert list(bounds) == [f"pneumatics.{name}" for name in ORIFICE]
    assert bounds["pneumatics.leak"] == (0, 2e-9)
    assert all(np.diff(ends) > 0 for ends in bounds.values())
    assert list(expand(row(1), "cube", []))[1] == "modules.cube1.conductance"


def test_a_fast_cube_on_the_stand_bulges_as_it_was_fitted_to_however_its_row_lengthens():
    fast = as_beams(row(2))
    joined = fast.replace({"materials.silicone.expansion_axes": (0.3, 0.3, 1)})
    assert on_stand(joined, "cube1") == on_stand(fast, "cube1")


def test_fitted_fast_cubes_lengthen_and_lift_as_the_hollow_ones_do_on_another_gait(monkeypatch):
    monkeypatch.setattr(fast_model, "CYCLES", 2)
    found = vg.fit_fast_model(row(2).replace({"gait.period": 0.6}))
    assert found.bulge_error < 0.35 and [own.fitted for own in found.predictions] == [True] * 4 + [False]
    fast, times = found.scene.replace({"gait.channels.2.phase": 0.15}), np.linspace(0, 0.6, 30)
    swings = []
    for scene in (fast, fast.detailed()):
        trace = scene.simulation().sample(times, ["module.cube1.x", "module.cube2.x", "z"])
        swings.append([np.max(trace["module.cube2.x"] - trace["module.cube1.x"]), np.max(trace["z"])])
    assert swings[0] == pytest.approx(swings[1], rel=0.25)
