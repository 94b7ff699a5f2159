"""From magnet-joined modules as they lie in a run, to a scene that has them so on the grid."""

import numpy as np
from scipy.sparse import coo_array, csgraph
from scipy.spatial.transform import Rotation

from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.editing import strokes
from voxelgait.physics.voxel.editing.modules import module_cells
from voxelgait.physics.voxel.editing.placing import Placement, place
from voxelgait.physics.voxel.scene import VoxelScene

_QUARTER_TURNS = Rotation.create_group("O").as_matrix().round().astype(int)


def rearranged(scene: VoxelScene, centres: Array, closed: Array) -> VoxelScene:
    """`centres` are the voxels', in voxels, and `closed` the (n, 2) pairs of modules that are joined.

    The robot's largest piece stays where it began, and what has docked to it becomes part of the robot.
    """
    keys = scene.magnet_sites().modules
    poses = [_Pose(scene, key, centres) for key in keys]
    links = coo_array((np.ones(len(closed)), tuple(closed.T)), (len(keys),) * 2).tocsr()
    labels = csgraph.connected_components(links, directed=False)[1]
    in_robot = np.array([not scene.voxels.body[pose.rows[0]] for pose in poses])
    main = np.bincount(labels, in_robot).argmax()
    moves = np.array([pose.centre - pose.rest for pose in poses])
    strays = np.linalg.norm(moves - np.median(moves[labels == main], axis=0), axis=1)
    roots = [int(np.where(labels == label, strays, np.inf).argmin()) for label in range(labels.max() + 1)]
    placements: dict[int, Placement] = {}
    for root in roots:
        piece = _on_grid(poses, links, root, poses[root].centre - moves[roots[main]])
        lowest = min(own.of(poses[number].cells)[:, 2].min() for number, own in piece.items())
        down = Placement.moving((0, 0, -lowest if scene.world.flat_floor else 0))
        placements |= {number: own.then(down) for number, own in piece.items()}
    moved = _placed(scene, {keys[number]: own for number, own in placements.items()})
    for key in np.array(keys)[labels == main]:
        moved = strokes.paint_values(moved, module_cells(moved, key), body="")
    return moved


class _Pose:
    def __init__(self, scene: VoxelScene, key: str, centres: Array) -> None:
        self.rows = np.flatnonzero(scene.voxels.module.mask(key))
        self.cells, now = scene.voxels.cells[self.rows], centres[self.rows]
        self.rest, self.size = (self.cells.min(0) + self.cells.max(0) + 1) / 2, np.ptp(self.cells, axis=0) + 1
        # The nearest rotation, after Kabsch. A little of the identity settles it for a flat module.
        left, _, right = np.linalg.svd(
            (now - now.mean(0)).T @ (self.cells - self.cells.mean(0)) + 1e-6 * np.eye(3)
        )
        self.turn = left * (1, 1, np.linalg.det(left @ right)) @ right
        self.centre = now.mean(0) + self.turn @ (self.rest - self.cells.mean(0) - 0.5)


def _on_grid(poses: list[_Pose], links: Array, root: int, at: Array) -> dict[int, Placement]:
    """One piece, turned square, with each module face to face with the one that it was reached from."""
    squaring = _nearest_turn(poses[root].turn) @ poses[root].turn.T
    order, parents = csgraph.breadth_first_order(links, root, directed=False)
    placements, middles, sizes = {}, {root: at}, {}
    for number in order.tolist():
        pose, parent = poses[number], parents[number]
        turn = _nearest_turn(squaring @ pose.turn)
        sizes[number] = np.abs(turn) @ pose.size
        if number != root:
            pitch = (sizes[number] + sizes[parent]) / 2
            apart = squaring @ (pose.centre - poses[parent].centre) / pitch
            axis = np.abs(apart).argmax()
            middles[number] = middles[parent] + np.eye(3)[axis] * np.sign(apart) * pitch
        shift = np.floor(middles[number] - turn @ (pose.rest - 0.5))
        middles[number] = shift + turn @ (pose.rest - 0.5) + 0.5
        placements[number] = Placement(shift.astype(int), turn)
    return placements


def _nearest_turn(turn: Array) -> Array:
    return np.asarray(_QUARTER_TURNS[np.einsum("nij,ij->n", _QUARTER_TURNS, turn).argmax()])


def _placed(scene: VoxelScene, placements: dict[str, Placement]) -> VoxelScene:
    """By way of the empty space above, so that no module lands on one that has yet to leave."""
    tops = [own.of(module_cells(scene, key))[:, 2].max() for key, own in placements.items()]
    low, high = scene.voxels.bounds()
    lift = max(*tops, high[2]) + 1 - low[2]
    for key in placements:
        scene = place(scene, module_cells(scene, key), Placement.moving((0, 0, lift)))
    for key, own in placements.items():
        back, cells = Placement.moving((0, 0, -lift)).then(own), module_cells(scene, key)
        if (scene.voxels.find(back.of(cells)) >= 0).any():
            name = scene.modules[key].name or key
            raise SceneError(
                f"On the grid, '{name}' would overlap another part. Drag it square or further away."
            )
        scene = place(scene, cells, back)
    return scene
