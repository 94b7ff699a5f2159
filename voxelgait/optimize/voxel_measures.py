"""What the objectives that only suit voxel robots measure. Other bodies do not count."""

import numpy as np

from voxelgait.optimize.schedule import Outcome
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Scene
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.world import Obstacle


def surface_signals(scene: Scene, axes: str = "xyz") -> list[str]:
    """The displacement of every voxel on the surface, along these axes."""
    cells = _surface_cells(_robot(scene)).tolist()
    return [f"voxel.{x}_{y}_{z}.{axis}" for x, y, z in cells for axis in axes]


def gap(run: Outcome, target: Array) -> float:
    """Metres to the nearest voxel, over the last tenth of the run, so that swinging past does not count."""
    robot = _robot(run.scene)
    moves = np.array([run.trace[name] for name in surface_signals(robot)])
    late = moves[:, -max(1, moves.shape[1] // 10) :]
    rest = (_surface_cells(robot) + 0.5) * robot.voxel_size
    offsets = (rest - target)[..., None] + late.reshape(len(rest), 3, -1)
    return float(np.linalg.norm(offsets, axis=1).min(0).mean())


def way_out(run: Outcome) -> float:
    """How far its surface ends past the last wall along +x. Pressing against it earns next to nothing."""
    robot = _robot(run.scene)
    wall = max(map(_near_side, robot.world.obstacles.values()))
    moves = [run.trace[name][-1] for name in surface_signals(robot, "x")]
    fronts = (_surface_cells(robot)[:, 0] + 1) * robot.voxel_size + moves
    towards_the_door = 0.01 * fronts.mean()
    return float(np.maximum(fronts - wall, 0).mean() + towards_the_door)


def count_voxels(run: Outcome) -> int:
    return int(_robot(run.scene).voxels.body.mask("").sum())


def count_muscles(run: Outcome) -> int:
    robot = _robot(run.scene)
    counts = robot.voxels.material.take(robot.voxels.body.mask("")).counts()
    return sum(count for key, count in counts.items() if robot.materials[key].expansion)


def _robot(scene: Scene) -> VoxelScene:
    assert isinstance(scene, VoxelScene), "these objectives are refused for other kinds"
    return scene


def _surface_cells(robot: VoxelScene) -> Array:
    voxels = robot.voxels
    return voxels.cells[(voxels.joined < 0).any(1) & voxels.body.mask("")]


def _near_side(obstacle: Obstacle) -> float:
    """Its lowest x, however it is turned."""
    reaches = np.abs(obstacle.axes[0]) * obstacle.half
    round_axes = {"box": 0, "cylinder": 2, "sphere": 3}[obstacle.shape]
    return float(obstacle.centre.x - np.linalg.norm(reaches[:round_axes]) - reaches[round_axes:].sum())
