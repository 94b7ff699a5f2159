"""The workspace, the path check and the retiming, against closed forms and against runs."""

import numpy as np
import pytest
import trimesh
from scipy.optimize import lsq_linear

import voxelgait
from voxelgait.errors import SceneError
from voxelgait.physics.cable.least_squares import bounded_least_squares
from voxelgait.physics.cable.path import Path
from voxelgait.physics.cable.path_check import Demand

ROBOT = voxelgait.load("cable-robot").replace({"level": "rope"})
SIGNS = [(-1, -1), (1, -1), (1, 1), (-1, 1)]


def on_four_cables(half):
    """Tied to the top corners of a cube, or with no size to its centre."""
    cables = {
        str(key): {"exit": (3.5 * x, 2 * y, 3.5), "anchor": (half * x, half * y, half)}
        for key, (x, y) in enumerate(SIGNS, 1)
    }
    return ROBOT.replace({"cables": cables, "platform.size": (2 * half or 0.5,) * 3})


def circling(scene, radius, interval, blend):
    angles = np.linspace(0, 2 * np.pi, 17)
    waypoints = {
        str(row + 1): {"time": 1 + row * interval, "position": (radius * np.cos(a), radius * np.sin(a), 1.5)}
        for row, a in enumerate(angles)
    }
    return scene.replace(
        {"waypoints": waypoints, "blend": blend, "duration": 2 + 16 * interval, "settling": 0}
    )


def run(scene, start=1.0):
    """The trace, and its tensions as (cables, times)."""
    trace = scene.simulation().sample(np.arange(start, scene.duration, 0.013))
    return trace, np.array([trace[f"tension.{key}"] for key in scene.cables])


def holds_in_a_run(scene, point, rotation=(0, 0, 0)):
    waypoint = {"position": point, "rotation": rotation}
    trace, tensions = run(scene.replace({"waypoints": {"1": waypoint}, "duration": 2}), start=1.5)
    turned = np.abs(
        [trace[name] - angle for name, angle in zip(("roll", "pitch", "yaw"), rotation, strict=True)]
    )
    still = trace["error"].max() < 0.002 and turned.max() < 0.005
    return still and tensions.mean(1).min() > 95 and tensions.mean(1).max() < 1.01e4


def test_bounded_least_squares_agrees_with_scipy():
    rng = np.random.default_rng(0)
    for unknowns in (3, 6, 12):
        matrices, wanted = rng.normal(size=(50, 6, unknowns)), rng.normal(size=(50, 6))
        solved = bounded_least_squares(matrices, wanted, 0, 0.7)
        for matrix, target, ours in zip(matrices, wanted, solved, strict=True):
            theirs = lsq_linear(matrix, target, (0, 0.7), method="bvls").x
            assert matrix @ ours == pytest.approx(matrix @ theirs, abs=1e-4)


@pytest.mark.parametrize("hanging", [False, True])
@pytest.mark.parametrize(
    "corners", [[(-3, -2), (3, -1), (0, 2)], [(0, 0), (4, 0), (0, 3)], [(0, 0), (5, 4), (4, 5)]]
)
def test_a_point_mass_on_three_cables_reaches_the_prism_under_their_exits(corners, hanging):
    cables = {str(key): {"exit": (x, y, 3)} for key, (x, y) in enumerate(corners)}
    scene = ROBOT.replace({"cables": cables, "control.min_tension": 0, "control.max_tension": 1e12})
    prism = 3 * abs(np.linalg.det(np.subtract(corners[1:], corners[0]))) / 2
    assert scene.workspace(hanging=hanging).volume == pytest.approx(prism, rel=0.02)


def test_the_platform_holds_at_20_points_inside_the_workspace_and_at_none_of_20_outside():
    scene = ROBOT.replace({"control.feed_forward": True})
    points = np.random.default_rng(0).uniform((-3.5, -2, 0.5), (3.5, 2, 3.5), (400, 3))
    inside = scene.workspace().contains(points)
    assert [holds_in_a_run(scene, point) for point in points[inside][:20]] == [True] * 20
    assert [holds_in_a_run(scene, point) for point in points[~inside][:20]] == [False] * 20


def test_a_hanging_platform_holds_at_the_tilt_that_is_found_and_not_level():
    scene = on_four_cables(0.3).replace({"control.feed_forward": True})
    workspace = scene.workspace(samples=1024)
    assert workspace.hanging
    assert workspace.volume > 100 * scene.workspace(hanging=False).volume
    points = np.random.default_rng(0).permutation(workspace.points)[:8]
    for point, rotation in zip(points, workspace.orientations(points), strict=True):
        assert holds_in_a_run(scene, point, rotation)
        assert not holds_in_a_run(scene, point)


def test_the_drawn_surface_is_closed_and_encloses_the_volume_which_a_payload_shrinks():
    workspace = ROBOT.workspace()
    vertices, faces = workspace.surface()
    mesh = trimesh.Trimesh(vertices, np.vstack([faces[:, :3], faces[:, [0, 2, 3]]]), process=False)
    assert mesh.is_watertight
    assert mesh.volume == pytest.approx(workspace.volume, rel=0.04)
    assert ROBOT.workspace(payload=1500).volume < 0.9 * workspace.volume
    assert ROBOT.workspace(payload=1e5).volume == 0


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"cables": {}}, {}, "needs a platform, and cables"),
        ({"cables.2.winch": False}, {}, "Cable 2 has no winch"),
        ({}, {"payload": -1}, "payload is a mass"),
        ({}, {"orientation": (0, np.nan, 0)}, "three finite angles"),
        ({}, {"samples": 3}, "256 to"),
    ],
)
def test_a_workspace_that_has_no_meaning_is_refused(changes, options, message):
    with pytest.raises(SceneError, match=message):
        ROBOT.replace(changes).workspace(**options)


def test_a_slow_circle_on_four_corners_passes_and_its_tilt_and_offset_are_foretold():
    scene = circling(on_four_cables(0.3), 1, 2, "spline")
    check, (trace, tensions) = scene.check_path(), run(scene)
    assert check.ok
    assert tensions.min() > 100
    (remark,) = scene.remarks()
    assert "It tilts by up to" in remark.text
    tilts = np.linalg.norm([trace[name] for name in ("roll", "pitch", "yaw")], axis=0)
    assert check.tilt == pytest.approx(tilts.max(), rel=0.3)  # the rest is swinging
    assert check.offset == pytest.approx(trace["error"].max(), rel=0.15)


@pytest.mark.parametrize("level", ["rope", "lumped"])
def test_a_hasty_circle_is_too_fast_and_runs_taut_once_retimed(level):
    scene = circling(on_four_cables(0), 1.5, 0.6, "stop").replace({"level": level, "solver.elements": 4})
    check, (trace, tensions) = scene.check_path(), run(scene)
    assert check.too_fast and not check.unreachable
    assert "Too fast" in scene.remarks()[0].text
    assert tensions.min() < 20 and trace["error"].max() > 0.3

    retimed = scene.retimed()
    trace, tensions = run(retimed)
    assert retimed.remarks() == []
    assert tensions.min() > 45 and tensions.max() < 1e4 and trace["error"].max() < 0.02


def test_the_fastest_drop_on_one_cable_accelerates_as_its_least_tension_allows():
    waypoints = {"1": {"position": (0, 0, 2.5)}, "2": {"time": 9, "position": (0, 0, 1)}}
    waypoints["3"] = waypoints["2"] | {"time": 11}
    scene = ROBOT.replace({"cables": {"1": {}}, "waypoints": waypoints, "control.feed_forward": True})
    _, dropped, paused = (point.time for point in scene.retimed().waypoints.values())
    least = np.sqrt(10 / np.sqrt(3) * 1.5 / (9.81 - 100 / 366))  # the quintic's peak is 10/√3 d/T²
    assert least <= dropped < 1.1 * least
    assert paused - dropped == pytest.approx(2)


def test_the_moment_of_a_turning_platform_is_the_rate_of_its_angular_momentum():
    from scipy.spatial.transform import Rotation

    scene = ROBOT.replace({"waypoints": {"1": {}, "2": {"time": 1, "rotation": (0.5, -0.7, 0.9)}}})
    path, times = Path(scene), 0.3 + 1e-3 * np.array([-1, 0, 1])
    turns = Rotation.from_euler("xyz", path.at(times)[:, 3:])
    spins = (turns[:-1].inv() * turns[1:]).as_rotvec() / 1e-3
    momenta = Rotation.from_euler("xyz", path.at(times[:-1] + 5e-4)[:, 3:]).apply(
        spins * scene.platform.moments
    )
    expected = np.diff(momenta, axis=0)[0] / 1e-3
    assert Demand.along(scene, path, times[1:2]).inertial[0, 3:] == pytest.approx(expected, rel=1e-3)


def test_a_cable_that_plain_control_leaves_slack_is_foretold_and_retiming_turns_the_feed_forward_on():
    waypoints = {"1": {"time": 1}, "2": {"time": 7, "position": (1.5, 1.8, 1)}}
    scene = on_four_cables(0).replace({"waypoints": waypoints, "duration": 8})
    assert scene.check_path().badly_shared == ["2"]
    assert run(scene)[1].min() < 50
    retimed = scene.retimed()
    assert retimed.control.feed_forward
    assert run(retimed)[1].min() > 45


def test_no_timing_helps_a_path_that_leaves_the_workspace():
    with pytest.raises(SceneError, match=r"No timing can help.*waypoint 3"):
        ROBOT.replace({"waypoints.3.position": (3.2, 1.9, 1)}).retimed()


def test_evolution_moves_anchors_to_a_larger_workspace(tmp_path):
    scene = ROBOT.replace({f"cables.{key}.anchor.z": 0.02 * int(key) for key in ROBOT.cables})
    found = voxelgait.evolve(scene, tmp_path, objective="workspace", population=8, generations=2)
    assert found.best_scene.control == scene.control
    assert found.best_scene.workspace().volume > scene.workspace().volume


def test_evolution_finds_the_exit_that_gives_the_largest_prism(tmp_path):
    cables = {"1": {"exit": (0, 0, 3)}, "2": {"exit": (4, 0, 3)}, "3": {"exit": (2, 2, 3)}}
    scene = ROBOT.replace({"cables": cables, "control.min_tension": 0, "control.max_tension": 1e12})
    search = {"cables.3.exit.y": (0.5, 3)}
    found = voxelgait.evolve(
        scene, tmp_path, objective="workspace", search=search, population=8, generations=6
    )
    assert found.best_scene.workspace().volume == pytest.approx(4 * 3 / 2 * 3, rel=0.03)
