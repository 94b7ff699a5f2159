"""What a replay lacks is worked out afterwards, and equals what a run that recorded it has."""

import numpy as np

from voxelgait.physics.simulation import Level

CLICKED = "voxel.4_1_2.z"


def test_a_replay_gets_another_field_and_a_clicked_voxel(bench, user):
    run, scene = bench.run, bench.scene
    run.step_to(0.3)
    user.wait(lambda: run.time >= 0.3)
    told_at = run.time
    run.send(Level("2", 1))
    bench.set({"materials.silicone.modulus": 5e4})
    run.step_to(0.8)
    user.wait(lambda: run.time >= 0.8)
    run.scrub(0.6)
    run.set_field("strain")
    run.watch([CLICKED])
    user.wait(lambda: not run.catch_up.busy)

    expected = scene.simulation()
    expected.advance_to(told_at)
    expected.send(Level("2", 1))
    expected.apply(bench.scene)
    expected.advance_to(run.time)
    np.testing.assert_array_equal(run.frame.shapes[0].values, expected.frame("strain").shapes[0].values)
    assert np.isfinite(run.trace()[CLICKED]).all()
    assert run.values()[CLICKED] == expected.read([CLICKED])[CLICKED]


def test_a_recording_that_was_steered_is_not_made_up(bench, user):
    simulation, notes = bench.scene.simulation(), []
    simulation.send(Level("3", 1))
    trace = simulation.sample(np.linspace(0, 0.5, 11))
    bench.run.noted.connect(notes.append)
    bench.run.show_recording([bench.scene.frame(), simulation.frame()], trace)
    bench.run.watch([CLICKED])
    user.wait(lambda: not bench.run.catch_up.busy)
    assert "was steered" in notes[0] and CLICKED not in bench.run.trace().signals
