"""The brain in the kernel, against the same network written out in NumPy."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import voxelgait as vg
from voxelgait.errors import SceneError
from voxelgait.io.evogym import robot_from_array
from voxelgait.physics.voxel.brain import Brain
from voxelgait.physics.voxel.observation import Observer

BODY = robot_from_array(np.random.default_rng(1).integers(2, 5, (4, 3, 2)))


def with_random_brain(scene, **shape):
    weights = np.random.default_rng(0).normal(0, 0.6, Brain(**shape).size)
    return scene.replace({"brain": Brain(**shape, weights=weights.tolist())})


def squash(total):
    total = total.clip(-3, 3)
    return total * (27 + total**2) / (27 + 9 * total**2)


def test_it_computes_what_its_weights_say():
    scene = with_random_brain(BODY, hidden=3, messages=2, signals={"lean": {"signal": "tilt", "scale": 5}})
    brain, period, cells = scene.brain, scene.gait.period, scene.voxels.cells
    hidden, outputs = np.split(brain.weights, [3 * brain.inputs])
    phases = scene.wiring().map({"": 0, "1": 0, "2": 0.25})
    simulation, said = scene.simulation(), np.zeros((len(cells) + 1, 2))  # the last row is empty space
    for update in range(12):
        simulation.advance_to(time := update * period / brain.updates)
        angle = 2 * np.pi * (time / period - phases)
        velocity = Rotation.from_quat(simulation.orientations()).inv().apply(simulation.velocities())
        inputs = np.column_stack(
            [
                *(
                    np.sin(angle),
                    np.cos(angle),
                    1 + 0 * angle,
                    10 * simulation.strains(),
                    simulation.touches(),
                ),
                velocity * period / 8 / scene.voxel_size,
                2 * cells / cells.max(0) - 1,
                np.full(len(cells), 5 * simulation.read(["tilt"])["tilt"]),
                *(said[scene.voxels.neighbours, message] for message in range(2)),
            ]
        )
        inputs = np.hstack([inputs, squash(inputs @ hidden.reshape(3, -1).T)])
        command, *said[:-1].T[:] = squash(inputs @ outputs.reshape(3, -1).T).T
        simulation.advance_to(time + simulation.step)
        observer = Observer(simulation._engine)
        np.testing.assert_allclose(observer.quantity("command"), command, atol=2e-3)
        np.testing.assert_allclose(observer.quantity("message"), said[:-1, 0], atol=2e-3)
    assert simulation.touches().any() and np.ptp(command) > 1


def test_a_new_brain_plays_the_gait_of_muscles_and_of_valves():
    def sizes(scene):
        simulation = scene.simulation()
        return [simulation.advance_to(cycles * scene.gait.period) or simulation.sizes() for cycles in times]

    times = np.linspace(1, 2, 33)
    cubes = (
        vg.VoxelScene().add_module((0, 0, 0)).add_module((3, 0, 0)).replace({"gait.channels.2.phase": 0.3})
    )
    for scene in (BODY, cubes):
        assert np.corrcoef(np.ravel(sizes(scene)), np.ravel(sizes(scene.replace({"brain": {}}))))[0, 1] > 0.85


def test_it_is_saved_with_the_scene_and_with_the_state(tmp_path):
    scene = with_random_brain(BODY)
    vg.save(scene, tmp_path / "robot.json")
    first, second = scene.simulation(), vg.load(tmp_path / "robot.json").simulation()
    first.advance_to(0.33)
    second.load_state(first.save_state())
    for simulation in (first, second):
        simulation.advance_to(0.8)
    np.testing.assert_array_equal(first.positions(), second.positions())
    assert vg.save(scene, tmp_path / "robot.npy")[-1] == "The brain."


def test_taking_it_out_of_a_run_hands_the_muscles_back_to_the_gait():
    simulation, plain = with_random_brain(BODY).simulation(), BODY.simulation()
    simulation.advance_to(0.3)
    with pytest.raises(SceneError, match="brain sets all levels"):
        simulation.set_levels(None)
    assert simulation.apply(BODY)
    for each in (simulation, plain):
        each.advance_to(0.5)
    np.testing.assert_allclose(simulation.sizes(), plain.sizes(), atol=1e-5)


def test_weights_have_paths_and_must_fit_the_shape():
    scene = BODY.replace({"brain": {}}).replace({"brain.weights.3": -2})
    assert scene.brain.weights[3] == scene.get("brain.weights.3") == -2
    assert sum(path.startswith("brain") for path in scene.search_space()) == len(scene.brain.weights) == 34
    with pytest.raises(SceneError, match="takes 72 weights, not 34"):
        scene.replace({"brain.hidden": 2})
