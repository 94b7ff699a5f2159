"""Air in solids, against closed forms and another program's converged answers."""

import json

import numpy as np
import pytest
from scipy.integrate import quad, solve_ivp

import voxelgait
from benchmarks.cavities import errors
from voxelgait import VoxelgaitError, Voxels, VoxelScene, library_material, simulate
from voxelgait.physics.voxel.pneumatics import ATMOSPHERE, ECOFLEX, hollow_cube
from voxelgait.physics.voxel.rubber import rubber_of

AIR = ["cavity.air.pressure", "cavity.air.volume"]
HELD = dict.fromkeys("xyz", True)


def shell(cells, **cavity):
    scene = VoxelScene(voxel_size=0.01, materials={"rubber": ECOFLEX}, voxels=Voxels(cells, "rubber"))
    space = {"solver.element": "solid", "world.gravity": 0, "world.floor": False, "gait.channels.1": {}}
    return scene.replace(space | {"cavities.air": {"at": (0, 0, 0)} | cavity})


def box(**cavity):
    """Its cavity is 4 voxels wide."""
    cells = np.argwhere(np.ones((6, 6, 6))) - 3
    return shell(cells[((cells == -3) | (cells == 2)).any(1)], **cavity)


@pytest.mark.parametrize(("case", "millimetres", "worst"), [("cube", 5, 0.08), ("finger", 2, 0.18)])
def test_the_reference_answers(reference, case, millimetres, worst):
    found = list(
        errors(json.loads((reference / "cavities" / "answers.json").read_bytes()), case, millimetres)
    )
    assert max(error for _, error, _ in found) < worst
    if case == "cube":
        assert max(pressure for *_, pressure in found) == pytest.approx(2.77, rel=0.03)


def test_a_thick_sphere_follows_its_closed_form():
    """p = ∫ W'(λ) / (λ³ - 1) dλ through the wall. The radii are those of balls of the same volumes."""
    cells = np.argwhere(np.ones((20, 20, 20))) - 10
    radii = np.linalg.norm(cells + 0.5, axis=1)
    static = (
        shell(cells[(radii > 6) & (radii < 10)], volume_ratio=2)
        .replace({"world.self_collision": False})
        .static()
    )
    simulation = static.simulation()
    simulation.advance_to(static.duration)

    def slope(stretch):
        e, (c10, c20, c30) = 2 * stretch**2 + stretch**-4 - 3, ECOFLEX.yeoh
        return (c10 + 2 * c20 * e + 3 * c30 * e * e) * 4 * (stretch - stretch**-5) / (stretch**3 - 1)

    outer = (1 + (radii <= 6).sum() / (radii < 10).sum()) ** (1 / 3)
    assert simulation.read(AIR)[AIR[0]] == pytest.approx(quad(slope, outer, 2 ** (1 / 3))[0], rel=0.05)


def test_a_sealed_cube_under_a_load_obeys_boyles_law():
    lid = {"low": (-3, -3, 2), "high": (3, 3, 3), "fixed": HELD, "displacement": (0, 0, -0.02), "ramp": 0.2}
    scene = box().replace(
        {"regions": {"base": {"low": (-3, -3, -3), "high": (3, 3, -2), "fixed": HELD}, "lid": lid}}
    )
    simulation = scene.simulation()
    simulation.advance_to(0.4)
    # The volume is measured anew, from the drawn surface.
    mesh = simulation.frame().shapes[0]
    inner = (scene.hollows().beyond >= 0).ravel()[mesh.ids]
    a, b, c, d = mesh.vertices[mesh.faces[inner]].astype(float).transpose(1, 0, 2)
    volume = -np.einsum("ni,ni", a + b + c + d, np.cross(c - a, d - b)) / 24
    pressure = simulation.read(AIR)[AIR[0]]
    assert pressure > 3000 and (ATMOSPHERE + pressure) * volume == pytest.approx(
        ATMOSPHERE * 64e-6, rel=0.002
    )


def test_a_free_cube_that_inflates_does_not_drift():
    lopsided = box(pressure=3000, ramp=0.1)
    lopsided = lopsided.replace({"voxels": lopsided.voxels.merged(Voxels([(3, 0, 1), (3, 1, 1)], "rubber"))})
    trace = simulate(lopsided, 2, signals=["x", "y", "z", *AIR])
    assert trace[AIR[1]][-1] > 1.2 * 64e-6 and max(abs(trace[axis]).max() for axis in "xyz") < 1e-5


@pytest.mark.parametrize("supply", [40e3, 400e3])
def test_a_rigid_tank_fills_as_the_orifice_law_says(supply):
    """At 400 kPa the flow starts choked."""
    valve = {
        "inflate_pressure": supply,
        "conductance": 3e-10,
        "critical_ratio": 0.4,
        "delay": 0.05,
        "dead_volume": 6e-6,
    }
    tank = {"low": (-3, -3, -3), "high": (3, 3, 3), "fixed": HELD}
    scene = box(channel="1").replace(
        {"pneumatics": valve, "regions.tank": tank, "gait.channels.1.timeline": ((0, 1),)}
    )

    def rise(_, pressure):
        unchoked = (np.clip(pressure / (supply + ATMOSPHERE), 0.4, 1) - 0.4) / 0.6
        return 3e-10 * 1.185 * (supply + ATMOSPHERE) * np.sqrt(1 - unchoked**2) * 287.05 * 293.15 / 70e-6

    times = np.linspace(0.1, 1, 10)
    expected = solve_ivp(rise, (0.05, 1), [ATMOSPHERE], t_eval=times, rtol=1e-8).y[0] - ATMOSPHERE
    assert scene.simulation().sample(times, AIR)[AIR[0]] == pytest.approx(expected, rel=0.005)


def test_under_full_vacuum_the_walls_meet_and_the_cube_comes_back():
    scene = voxelgait.load("hollow-cube")
    across = ["corner.4_4_1.z", "corner.4_4_7.z"]
    trace = simulate(scene, 5, signals=["cavity.cube1.pressure", "cavity.cube1.volume", *across])
    pressure, volume = trace["cavity.cube1.pressure"], trace["cavity.cube1.volume"]
    assert pressure.min() < -63e3 and 2e-6 < volume.min() < 6e-6 and volume[-1] > 120e-6
    assert (0.045 + trace[across[1]] - trace[across[0]]).min() > -1e-4


def test_the_hollow_worm_crawls():
    worm = voxelgait.load("hollow-worm")
    x = worm.simulation().sample(worm.gait.period * np.array([1, 2]), ["x"])["x"]
    assert x[1] - x[0] > 0.006


def test_the_gripper_holds_its_block_and_drops_a_heavy_one():
    gripper, signals = voxelgait.load("gripper"), ["body.block.z"]
    start, later = gripper.simulation().sample([2.2, 2.7], signals)[signals[0]]
    assert start == pytest.approx(0.05, abs=0.001) and abs(later - start) < 1e-5
    assert (
        gripper.replace({"materials.block.density": 15e3}).simulation().sample([1.4], signals)[signals[0]]
        < 0.001
    )


def test_the_hollow_cube_is_of_the_librarys_silicone_and_checks_its_wall():
    assert rubber_of(ECOFLEX)[:4] == pytest.approx(rubber_of(library_material("ecoflex-00-50"))[:4], rel=1e-3)
    assert len(hollow_cube(0.005, 0.01).voxels) == 12**3 - 8**3 + 8
    with pytest.raises(VoxelgaitError, match="wall of 6 mm is no whole number of 5 mm voxels"):
        hollow_cube(0.005, 0.006)
