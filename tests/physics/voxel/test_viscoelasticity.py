"""The loss factor, against its definition and against the closed form of a ringing oscillator."""

import numpy as np
import pytest

import voxelgait as vg
from voxelgait.physics.voxel.relaxation import RELAXATION_TIMES, branch_stiffnesses
from voxelgait.physics.voxel.world import CLAMPED

LOSS, EDGE = 0.12, 0.02
each_element = pytest.mark.parametrize("element", ["beam", "solid"])


def complex_modulus(loss_factor, s):
    """Over the modulus at rest, for motion as exp(s t)."""
    branches = np.multiply.outer(s, RELAXATION_TIMES)
    return 1 + (branches / (1 + branches)) @ branch_stiffnesses(np.array(loss_factor))


def bar(element, loss_factor=LOSS, **tip):
    return vg.VoxelScene(
        voxel_size=EDGE,
        materials={"rubber": {"modulus": 1e6, "density": 100, "viscosity": 0, "loss_factor": loss_factor}},
        voxels=vg.Voxels(np.argwhere(np.ones((5, 1, 1))), "rubber"),
        world={"floor": False, "gravity": 0, "self_collision": False},
        solver={"element": element},
        regions={"root": {"fixed": CLAMPED}, "tip": {"low": (4, 0, 0), "high": (5, 1, 1), **tip}},
    )


@pytest.mark.parametrize("loss_factor", [0.001, 0.1, 0.5])
def test_the_branches_are_passive_and_their_loss_is_level(loss_factor):
    modulus = complex_modulus(loss_factor, 2j * np.pi * np.geomspace(0.1, 30, 200))
    assert (branch_stiffnesses(np.array(loss_factor)) > 0).all()
    assert modulus.imag / modulus.real == pytest.approx(loss_factor, rel=0.055)


@each_element
@pytest.mark.parametrize(("frequency", "axis"), [(0.25, "x"), (3, "z"), (20, "x")])
def test_force_leads_a_driven_motion_by_the_loss_angle(element, frequency, axis):
    """The drive is smooth, since its corners would set the bar ringing. Two cycles let the start die away."""
    times = np.linspace(0, 4 / frequency, 2049)
    wave = np.column_stack([times, np.sin(2 * np.pi * frequency * times)])
    drive = {"fixed": CLAMPED, "displacement": 1e-4 * np.eye(3)["xyz".index(axis)], "timeline": wave.tolist()}
    scene = bar(element, **drive).replace({"materials.rubber.modulus": 1e4 * max(frequency, 1) ** 2})
    trace = scene.simulation().sample(times[1024:-1:8], [f"region.tip.{axis}", f"reaction.root.{axis}"])
    motion, force = (np.fft.rfft(values)[2] for values in trace.signals.values())
    assert np.tan(np.angle(-force / motion)) == pytest.approx(LOSS, rel=0.07)


@each_element
def test_a_held_strain_relaxes_as_the_closed_form_to_the_static_solution(element):
    scene = bar(element, fixed=CLAMPED, displacement=(1e-4, 0, 0), ramp=0.01)
    scene = scene.replace({"materials.rubber.viscosity": 20})  # stills the ringing, and bears no held load
    times, names = np.array([0.1, 0.3, 1]), ["reaction.root.x", "voxel.2_0_0.stress"]
    trace = scene.simulation().sample(times, names)
    static = vg.simulate(scene.static(), signals=names)
    fading = (
        RELAXATION_TIMES
        / 0.01
        * np.expm1(0.01 / RELAXATION_TIMES)
        * np.exp(-times[:, None] / RELAXATION_TIMES)
    )
    expected = 1 + fading @ branch_stiffnesses(np.array(LOSS))
    for name in names:  # a solid's volume does not relax
        assert trace[name] / static[name][-1] == pytest.approx(expected, rel=0.03 if scene.solid else 0.003)


def test_a_mass_rings_down_at_the_root_of_its_characteristic_equation():
    mass, spring = 2.0, 1e6 * EDGE / 4
    root = 1j * np.sqrt(spring / mass)
    for _ in range(20):
        root = 1j * np.sqrt(spring * complex_modulus(LOSS, root) / mass)
    times = 0.1 + np.arange(200) * 0.002
    motion = bar("beam", mass=mass, force=(1, 0, 0)).simulation().sample(times, ["region.tip.x"])
    ringing = np.diff(motion["region.tip.x"], 2)  # free of the creep
    recurrence = np.linalg.lstsq(np.c_[ringing[5:-5], ringing[:-10]], ringing[10:], rcond=None)[0]
    found = np.log(np.roots([1, *-recurrence])).max() / 0.01
    assert abs(found.imag) == pytest.approx(root.imag, rel=0.005)
    assert found.real == pytest.approx(root.real, rel=0.03)
    assert -found.real / abs(found) == pytest.approx(LOSS / 2, rel=0.1)


@each_element
def test_memory_is_saved_and_is_the_same_in_a_batch(element):
    scene, name = bar(element, force=(0, 0, -0.01)), "region.tip.z"
    first, second = scene.simulation(), scene.simulation()
    first.advance_to(0.02)
    second.load_state(first.save_state())
    alone = first.sample([0.05], [name])[name]
    assert second.sample([0.05], [name])[name] == alone
    losses = [{"materials.rubber.loss_factor": LOSS + 0.001 * step} for step in range(first.batch_size)]
    together = [trace[name] for trace in vg.simulate_batch(scene, losses, [0.02, 0.05], signals=[name])]
    assert together[0][1] == alone != together[-1][1]


def test_a_scene_without_it_keeps_no_memory_and_cannot_gain_one_in_mid_run():
    run = bar("beam", 0, force=(0, 0, -0.01)).simulation()
    run.advance_to(0.01)
    assert run.save_state()["relaxed"].size == 0
    assert not run.apply(bar("beam", force=(0, 0, -0.01)))
