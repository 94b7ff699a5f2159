import magpylib
import numpy as np
import pytest

from voxelgait import Pull, VoxelgaitError, VoxelScene, load, simulate, simulate_batch
from voxelgait.optimize.scoring import Scorer
from voxelgait.optimize.settings import Settings
from voxelgait.physics.voxel.magnets import REMANENCE, Magnets
from voxelgait.physics.voxel.pneumatics import hollow_cube
from voxelgait.physics.voxel.world import CLAMPED, Region

FORCE, REACH = 6.0, 0.03
SPACE = {"world.gravity": 0, "world.floor": False}


def cubes(*places, hollow=False, **changes):
    """At rest: no valve is ever told to inflate, and the exhaust only vents."""
    scene = VoxelScene(voxel_size=0.01 if hollow else 0.02, magnets=Magnets(force=FORCE, reach=REACH))
    for place in places:
        scene = scene.add_module(place, channel="1", stamp=hollow_cube(0.01, 0.01) if hollow else None)
    idle = {"gait.channels.1.duty": 0, "pneumatics.vacuum_pressure": 0}
    return scene.replace(idle | {"solver.element": "solid" if hollow else "beam"} | changes)


def pulled(share, hollow):
    size = 6 if hollow else 3
    scene = cubes((0, 0, 0), (size, 0, 0), hollow=hollow, **SPACE)
    hand = Region(low=(size, 0, 0), high=(2 * size, size, size), force=(share * FORCE, 0, 0), ramp=0.6)
    return scene.replace({"regions": {"wall": Region(high=(size,) * 3, fixed=CLAMPED), "hand": hand}})


@pytest.mark.parametrize("hollow", [False, True])
@pytest.mark.parametrize("solver", [{}, {"solver.step_scale": 0.5}, {"solver.contact_life": 10}])
def test_two_cubes_part_at_the_parting_force(hollow, solver):
    held = simulate(pulled(0.85, hollow).replace(solver), 1, signals=["joints", "pull"])
    assert held["joints"].min() == 1 and held["pull"][-1] == pytest.approx(0.85 * FORCE, rel=0.05)
    simulation = pulled(1.15, hollow).replace(solver).simulation()
    simulation.advance_to(0.8)
    (event,) = simulation.events()
    assert event.text == "cube1 and cube2 parted." and 0.6 * 0.9 / 1.15 < event.time < 0.7
    assert simulation.read(["joints", "pieces"]) == {"joints": 0, "pieces": 2}


@pytest.mark.parametrize(("refined", "lever"), [(False, 0.02), (True, 0.025)])
def test_a_joint_peels_about_the_centres_of_its_outermost_voxels(refined, lever):
    def drop_under(torque):
        hand = Region(low=(3, 0, 0), high=(6, 3, 3), torque=(0, torque, 0), ramp=0.6)
        regions = {"wall": Region(high=(3, 3, 3), fixed=CLAMPED), "hand": hand}
        scene = cubes((0, 0, 0), (3, 0, 0), regions=regions, **SPACE)
        trace = simulate(scene.refined() if refined else scene, 1, signals=["module.cube2.z"])
        return abs(trace["module.cube2.z"]).max()

    assert drop_under(0.9 * FORCE * lever) < 0.002 and drop_under(1.1 * FORCE * lever) > 0.01


def test_they_rejoin_from_inside_the_reach_and_gain_neither_momentum_nor_energy():
    scene = cubes((0, 0, 0), (4, 0, 0), **SPACE).replace({"modules.cube2.mass": 0.3})
    trace = scene.simulation().sample(
        np.linspace(0, 0.6, 1201), ["x", "joints", "kinetic_energy", "elastic_energy"]
    )
    assert trace["joints"][0] == 0 and trace["joints"][-1] == 1
    assert abs(trace["x"]).max() < 1e-6
    gaps = np.linspace(0, 0.02, 2001)
    # Each magnet has one partner straight ahead, two at a side and one across.
    offsets, law = np.array([0, 0.04, 0.04, 0.04 * 2**0.5])[:, None], scene.magnet_law()
    distances = np.hypot(gaps + 0.02, offsets)
    work = np.trapezoid(4 * (law.pull(distances - 0.02) * (gaps + 0.02) / distances).sum(0), gaps)
    energy = trace["kinetic_energy"] + trace["elastic_energy"]
    assert 0.85 * work < energy.max() < 1.01 * work and energy[-1] < 0.03 * work


def test_on_a_table_they_snap_from_the_reach_and_no_further():
    apart = cubes((0, 0, 0), (4, 0, 0))
    assert simulate(apart.replace({"magnets.reach": 0.025}), 1, signals=["joints"])["joints"][-1] == 1
    trace = simulate(apart.replace({"magnets.reach": 0.0195}), 1, signals=["module.cube2.x"])
    assert abs(trace["module.cube2.x"]).max() < 1e-5


@pytest.mark.parametrize(("diameter", "grade", "cover"), [(0.006, "N35", 0), (0.01, "N52", 0.001)])
def test_a_ball_magnet_pulls_as_magpylib_says(diameter, grade, cover):
    law = cubes((0, 0, 0), magnets=Magnets(diameter=diameter, grade=grade, cover=cover)).magnet_law()
    for gap in np.linspace(0, 3 * diameter, 7):
        balls = [
            magpylib.magnet.Sphere(
                polarization=(REMANENCE[grade], 0, 0), diameter=diameter, position=(x, 0, 0)
            )
            for x in (0, diameter + 2 * cover + gap)
        ]
        assert law.pull(gap) == pytest.approx(-magpylib.getFT(*balls)[0][0], rel=0.01)


def test_force_and_reach_follow_from_the_magnet():
    scene = cubes((0, 0, 0), magnets=Magnets(diameter=0.005))
    assert scene.in_force("magnets.force") == pytest.approx(4 * scene.magnet_law().strength)
    assert scene.in_force("magnets.reach") == 0.02
    with pytest.raises(VoxelgaitError, match="follow from the diameter"):
        scene.replace({"magnets.force": 3})


def test_a_batch_gives_what_each_gives_alone_and_a_saved_state_goes_on():
    scenes = [pulled(share, False) for share in (0.5, 1.3, 0.9, 2)]
    times, signals = np.linspace(0, 0.6, 13), ["module.cube2.x", "joints"]
    for scene, together in zip(
        scenes,
        simulate_batch(scenes[0], [{"regions": own.regions} for own in scenes], times, signals=signals),
        strict=True,
    ):
        alone = scene.simulation().sample(times, signals)
        assert all(np.array_equal(together[name], alone[name]) for name in signals)
    first, second = scenes[3].simulation(), scenes[3].simulation()
    first.advance_to(0.2)
    second.load_state(first.save_state())
    assert first.read() == second.read()
    for simulation in (first, second):
        simulation.advance_to(0.5)
    assert np.array_equal(first.positions(), second.positions()) and first.events() == second.events() != []


@pytest.mark.parametrize(
    ("order", "turn"),
    [
        ((3, 2, 1, 0), np.eye(3, dtype=int)),
        ((1, 3, 0, 2), np.diag([-1, 1, 1])),
        ((2, 0, 3, 1), np.array([(0, -1, 0), (1, 0, 0), (0, 0, 1)])),
    ],
    ids=["renumbered", "mirrored", "turned"],
)
def test_cubes_hinge_alike_however_they_are_numbered_or_turned(order, turn):
    places, phases = np.array([(0, 0, 0), (3, 0, 0), (6, 0, 0), (6, 0, 3)]), (0.5, 0.7, 0.1, 0.0)

    def moves(order, turn):
        scene = VoxelScene(magnets=Magnets(force=12, reach=REACH))
        for number, cube in enumerate(order, 1):
            scene = scene.add_module(tuple((turn @ places[cube]).tolist()))
            own = {f"modules.cube{number}.mass": 0.16 + 0.005 * cube}  # calibrated cubes differ a little
            scene = scene.replace(own | {f"gait.channels.{number}.phase": phases[cube]})
        names = [f"module.cube{order.index(cube) + 1}.{axis}" for cube in range(4) for axis in "xyz"]
        trace = scene.simulation().sample([0.5, 1], names)
        return np.reshape([trace[name] for name in names], (4, 3, -1)).transpose(0, 2, 1) @ turn

    plain = moves((0, 1, 2, 3), np.eye(3, dtype=int))
    assert np.abs(plain).max() > 0.01 and np.abs(moves(order, turn) - plain).max() < 5e-4


def drag(simulation, cell, *ways):
    (row,) = simulation.scene.voxels.find(cell)
    target = simulation.positions()[row]
    for way in ways:
        for _ in range(25):
            target = target + np.divide(way, 25)
            simulation.send(Pull(6 * int(row), tuple(target)))
            simulation.advance_to(simulation.time + 0.02)
    simulation.send(Pull(6 * int(row), None))
    simulation.advance_to(simulation.time + 0.5)


def test_a_dragged_cube_comes_off_snaps_on_elsewhere_and_is_adopted():
    scene = cubes((0, 0, 0), (3, 0, 0), (6, 0, 0))
    simulation = scene.simulation()
    drag(simulation, (7, 1, 2), (0.04, 0, 0), (0, 0.11, 0), (-0.1, 0, 0), (0, -0.04, 0))
    assert [event.text for event in simulation.events()] == [
        "cube2 and cube3 parted.",
        "cube2 and cube3 joined.",
    ]
    assert simulation.rearranged() == cubes((0, 0, 0), (3, 0, 0), (3, 3, 0))


def test_beads_turn_red_as_a_joint_nears_parting():
    def redness(share):
        simulation = pulled(share, False).simulation()
        simulation.advance_to(0.9)
        beads = simulation.frame().shapes[-1]
        assert len(beads.centres) == 4
        return int(beads.colours[0, 0]) - int(beads.colours[0, 1])

    assert redness(0.01) < -100 < redness(0.5) < 50 < redness(0.9)


def test_evolution_fails_a_robot_that_sheds_a_cube_unless_it_is_asked_for():
    scene = pulled(3, False).replace({"gait.period": 0.5, "duration": 1})

    def fault(**settings):
        scorer = Scorer(scene, Settings(settle_cycles=0, cycles=1, **settings))
        return scorer.score(
            scene, scene.simulation().sample(scorer.schedule(scene), scorer.signals(scene))
        ).fault

    assert fault() == "It shed a module."
    assert fault(objective="pieces") == fault(objective="-final:joints") == fault(may_shed=True) == ""


def test_what_the_magnets_cannot_do_is_remarked_on(block):
    assert "has none" in block((2, 2, 2)).replace({"magnets": {}}).remarks()[0].text
    assert "only with a diameter" in cubes((0, 0, 0), **{"magnets.grade": "N52"}).remarks()[0].text


def test_docking_picks_up_a_cube_and_crawls_on_with_it():
    trace = simulate(load("docking"), signals=["joints", "body.loose.x"])
    assert trace["joints"][[0, -1]].tolist() == [3, 4] and trace["body.loose.x"][-1] > 0.12


def test_parting_frees_the_last_cube_and_no_other():
    simulation = load("parting").simulation()
    simulation.advance_to(simulation.scene.duration)
    assert [event.text for event in simulation.events()] == ["cube3 and cube4 parted."]


def test_the_conveyor_carries_its_tray_and_stays_in_place():
    trace = simulate(load("conveyor"), signals=["x", "body.tray.x", "pieces"])
    assert trace["body.tray.x"][-1] > 0.12 and abs(trace["x"]).max() < 0.02 and trace["pieces"].max() == 1
