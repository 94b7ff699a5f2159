"""A scene's geometry at rest, as arrays. Bodies are the units, then the objects, then the ground."""

from dataclasses import dataclass

import numpy as np

from voxelgait.physics import rotations
from voxelgait.physics.frame import Array
from voxelgait.physics.hydrostat.parts import Object
from voxelgait.physics.hydrostat.scene import HydrostatScene


@dataclass(frozen=True, eq=False)
class Pose:
    """Where every body is."""

    centres: Array  # (n, 3)
    axes: Array  # (n, 3, 3), as columns; a unit lies along its third
    halves: Array  # (n, 3) half its present size along each

    def points(self, bodies: Array | int, offsets: Array) -> Array:
        """In space, from offsets counted in halves."""
        local = self.halves[bodies] * offsets
        return self.centres[bodies] + (self.axes[bodies] @ local[..., None])[..., 0]

    def offsets(self, bodies: Array | int, points: Array) -> Array:
        local = ((points - self.centres[bodies])[..., None, :] @ self.axes[bodies])[..., 0, :]
        return local / self.halves[bodies]


class Layout:
    def __init__(self, scene: HydrostatScene) -> None:
        units, objects = list(scene.units.values()), list(scene.objects.values())
        paths = [*(f"units.{key}" for key in scene.units), *(f"objects.{key}" for key in scene.objects)]
        self.body = {path: index for index, path in enumerate(paths)}
        self.ground = len(paths)

        starts, ends = np.array([(u.start, u.end) for u in units], float).reshape(-1, 2, 3).swapaxes(0, 1)
        x, y, z = (ends - starts).T
        pointing = np.column_stack([0 * x, np.arctan2(np.hypot(x, y), z), np.arctan2(y, x)])
        self.turns = rotations.quaternions([*pointing, *(o.rotation for o in objects), (0, 0, 0)])
        centres = [*(starts + ends) / 2, *(o.centre for o in objects), (0, 0, 0)]
        halves = [*((u.radius, u.radius, u.length / 2) for u in units), *map(_half_size, objects), (1, 1, 1)]
        self.rest = Pose(np.array(centres, float), rotations.matrices(self.turns), np.array(halves, float))

        self.node = {key: index for index, key in enumerate(scene.nodes)}
        self.node_bodies = np.full(len(self.node), self.ground)
        self.node_offsets = np.zeros((len(self.node), 3))
        for index, node in enumerate(scene.nodes.values()):
            self.node_offsets[index] = node.position if node.type == "anchor" else node.offset
            if node.type != "anchor":
                self.node_bodies[index] = self.body[f"{node.type}s.{getattr(node, node.type)}"]
        self.links = self._pairs([(link.a, link.b) for link in scene.links.values()])
        self.springs = self._pairs([(spring.a, spring.b) for spring in scene.springs.values()])
        self.skins = [self._outward_skin(lumen.rings) for lumen in scene.lumens.values()]

    def _pairs(self, keys: list[tuple[str, str]]) -> Array:
        return np.array([(self.node[a], self.node[b]) for a, b in keys], int).reshape(-1, 2)

    def _outward_skin(self, keys: tuple[tuple[str, ...], ...]) -> list[Array]:
        rings = np.array([[self.node[key] for key in ring] for ring in keys])
        return _skin(rings if enclosed_volume(_skin(rings), self.nodes()) > 0 else rings[:, ::-1])

    def nodes(self, pose: Pose | None = None) -> Array:
        """Where each node is, by default at rest."""
        return (pose or self.rest).points(self.node_bodies, self.node_offsets)


def _skin(rings: Array) -> list[Array]:
    """The faces that close a stack of rings, as loops that all run the same way round; the mouth is first."""
    ahead = np.roll(rings, -1, axis=1)
    sides = np.stack([rings[:-1], ahead[:-1], ahead[1:], rings[1:]], -1).reshape(-1, 4)
    return [rings[0, ::-1], *sides, rings[-1]]


def enclosed_volume(faces: list[Array], points: Array) -> float:
    """Of faces fanned from their mean points. Negative if they run clockwise, seen from outside."""
    loops = [points[face] - points[faces[0][0]] for face in faces]
    return float(sum(loop.mean(0) @ np.cross(loop, np.roll(loop, -1, 0)).sum(0) for loop in loops)) / 6


def _half_size(body: Object) -> tuple[float, float, float]:
    x, y, z = (edge / 2 for edge in body.size)
    return {"box": (x, y, z), "sphere": (x, x, x), "cylinder": (x, x, z)}[body.shape]
