"""Signs on a voxel body: its seams and numbers, its regions and its probes.

Each is tied to vertices of the surface, so it follows the body. None tints a face, as a field does.
"""

from collections.abc import Callable, Iterator

import numpy as np

from voxelgait.physics.frame import Array, Boxes, Cylinders, Label, Lines, Shapes, Spheres, colours_of, rim_of
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.surface import CORNERS, FACE_CORNERS, Surface
from voxelgait.physics.voxel.voxels import DIRECTIONS
from voxelgait.physics.voxel.world import FACES, PointProbe, RangeSensor, Region

# A voxel's face has the pick id 6 * row + face. Markers count on from here.
FIRST_MARKER = 2**30
HELD, LOADED, PROBE, SEAM = "#3fb950", "#a371f7", "#f85149", "#141a22"
_MOST_HATCHED, _MOST_NUMBERED, _MOST_CORDS = 160, 40, 400  # faces of a region; modules; edges
_MARKERS_ACROSS = 16  # a marker is about a voxel in size, but no smaller than this part of the body

Marker = Callable[[Array], Iterator[Shapes | Label]]  # from the surface's vertices


def marker_paths(scene: VoxelScene) -> list[str]:
    """In the order of their pick ids."""
    tables = "world.obstacles", "regions", "probes", "cavities"
    paths = [f"{table}.{key}" for table in tables for key in scene.get(table)]
    return paths + ["world.terrain"] * (scene.world.terrain is not None)


class Markers:
    def __init__(self, scene: VoxelScene, surface: Surface) -> None:
        self._scene, self._surface = scene, surface
        self._size = scene.voxel_size * max(np.ptp(scene.voxels.bounds(), axis=0).max() / _MARKERS_ACROSS, 1)
        self._ids = {
            path: np.array([FIRST_MARKER + n], np.int32) for n, path in enumerate(marker_paths(scene))
        }
        self._markers = [
            *self._of_modules(),
            *(self._of_region(own, self._ids[f"regions.{key}"]) for key, own in scene.regions.items()),
            *(self._of_probe(key, own, self._ids[f"probes.{key}"]) for key, own in scene.probes.items()),
        ]

    def at(self, vertices: Array) -> tuple[list[Shapes], tuple[Label, ...]]:
        signs = [sign for marker in self._markers for sign in marker(vertices)]
        shapes = [sign for sign in signs if isinstance(sign, Shapes)]
        return shapes, tuple(sign for sign in signs if isinstance(sign, Label))

    def _of_modules(self) -> Iterator[Marker]:
        scene, surface, voxels = self._scene, self._surface, self._scene.voxels
        if not scene.modules:
            return
        outer = voxels.neighbours[surface.rows, surface.sides] < 0
        if scene.solid:
            outer &= scene.hollows().beyond[surface.rows, surface.sides] < 0
        if len(seams := self._seams(np.flatnonzero(outer))):
            width = (len(voxels) / len(scene.modules)) ** (1 / 3) * scene.voxel_size
            yield _cords(seams, min(width / 60, scene.voxel_size / 8))
        places = {key: place for place, key in enumerate(scene.gait.channels)}
        for key, module in scene.modules.items() if len(scene.modules) <= _MOST_NUMBERED else ():
            own = voxels.module.mask(key)
            if module.channel in places and len(faces := np.flatnonzero(outer & own[surface.rows])):
                top = (*(voxels.cells[own, :2].mean(0) + 0.5), voxels.cells[own, 2].max() + 1)
                away = np.linalg.norm(surface.corners[surface.faces[faces]].mean(1) - top, axis=1)
                nearest = surface.faces[faces[away < away.min() + 1e-6]].ravel()
                yield _badge(str(module.channel), nearest, places[str(module.channel)])

    def _seams(self, faces: Array) -> Array:
        """(n, 2) vertices of those edges of some faces at which one module meets another."""
        voxels, surface = self._scene.voxels, self._surface
        rows, sides, edges = surface.rows[faces], surface.sides[faces], []
        for way in range(6) if self._scene.magnetic else (1, 3, 5):  # on magnets, each cube has its own rim
            beside = voxels.neighbours[rows, way]
            meets = (beside >= 0) & (voxels.module.codes[beside] != voxels.module.codes[rows])
            on_edge = CORNERS[FACE_CORNERS[sides[meets]], way // 2] == way % 2
            edges.append(surface.faces[faces[meets]][on_edge].reshape(-1, 2))
        return np.concatenate(edges)

    def _of_region(self, region: Region, ids: Array) -> Marker:
        """Its faces are outlined and, where it holds them, hatched as a support is in a drawing."""
        surface, edge, holds = self._surface, self._scene.voxel_size, any(region.fixed.flags())
        cells, colour = self._scene.voxels.cells, HELD if holds else LOADED
        inside = region.contains(cells)
        faces, sides = surface.faces[inside[surface.rows]], surface.sides[inside[surface.rows]]
        low, high = (
            (cells[inside].min(0), cells[inside].max(0) + 1) if inside.any() else (region.low, region.high)
        )
        rims = [rim_of(faces[sides == side]) for side in range(6)]
        hatches = faces[:, ::2] if holds and len(faces) <= _MOST_HATCHED else np.empty((0, 2), int)
        # Without ids: a region must not hide its voxels from the pointer.
        outline = _edges(np.concatenate([np.unique(np.concatenate(rims), axis=0), hatches]), colour)
        own = np.unique(faces)
        centre, size = np.add(low, high) * edge / 2, np.abs(np.subtract(high, low)) * edge
        arrows = list(self._arrows(region, centre, size))

        def marker(vertices: Array) -> Iterator[Shapes | Label]:
            shift = np.zeros(3)
            if len(own):
                shift = (vertices[own] - surface.corners[own] * edge).mean(0)
                yield from outline(vertices)
            elif not inside.any():
                yield Boxes(
                    centres=centre[None], sizes=size[None], colours=colours_of(f"{colour}20"), marker=True
                )
            for start, end in arrows:
                yield _line(start + shift, end + shift, colour, ids, arrows=True)

        return marker

    def _arrows(self, region: Region, centre: Array, size: Array) -> Iterator[tuple[Array, Array]]:
        """As in a free-body diagram, a turn is an arrow with two heads along its axis."""
        edge, length = self._scene.voxel_size, 2.5 * self._size
        for vector, heads in (
            (region.force, 1),
            (region.displacement, 1),
            (region.torque, 2),
            (region.rotation, 2),
        ):
            if any(vector):
                way = np.divide(vector, np.linalg.norm(vector))
                start = centre + way * size / 2
                if self._scene.voxels.find(np.floor(start / edge + way / 2))[0] >= 0:  # it pushes in
                    start = centre - way * (size / 2 + length)
                for share in (1.0, 0.76)[:heads]:
                    yield start, start + share * length * way

    def _of_probe(self, key: str, probe: PointProbe | RangeSensor, ids: Array) -> Marker:
        """A point probe is a pin, and a range sensor a plate with its line of sight."""
        surface, size = self._surface, self._size
        cell, face = (probe.cell, probe.face) if probe.type == "point" else (probe.rides_on, probe.facing)
        row, side = -1 if cell is None else self._scene.voxels.find(cell)[0], FACES.index(face)
        carrier = surface.faces[(surface.rows == row) & (surface.sides == side)].ravel()
        name = (probe.name or (key if probe.type == "point" else "Range sensor"))[:30]

        def marker(vertices: Array) -> Iterator[Shapes | Label]:
            if len(corners := vertices[carrier].astype(float)):
                normal = np.cross(corners[2] - corners[0], corners[3] - corners[1])
                start, way = corners.mean(0), normal / (np.linalg.norm(normal) or 1)
            elif cell is None and probe.type == "range":
                start, way = np.array(probe.position), DIRECTIONS[side].astype(float)
            else:  # its face is covered, or cut away
                return
            end, ink = start + 0.8 * size * way, colours_of(PROBE)
            yield _line(start, end, PROBE, ids)
            if probe.type == "point":
                yield Spheres(
                    centres=end[None], radii=np.array([size / 6]), colours=ink, ids=ids, marker=True
                )
                yield Label(name, end)
                return
            plate = np.array([(0.7, 0.7, 0.15)]) * size
            yield Boxes(
                centres=start[None], sizes=plate, rotations=_facing(way), colours=ink, ids=ids, marker=True
            )
            yield Label(name, np.add(start, (0, 0, 0.35 * size)))

        return marker


def _facing(way: Array) -> Array:
    """(1, 3, 3) axes, of which the third is this direction."""
    across = np.cross(way, (0, 0, 1) if abs(way[2]) < 0.9 else (1, 0, 0))
    across = across / (np.linalg.norm(across) or 1)
    return np.stack([across, np.cross(way, across), way], 1)[None]


def _edges(ends: Array, colour: str, marker: bool = True) -> Marker:
    colours = np.repeat(colours_of(colour), len(ends), 0)
    return lambda vertices: iter(
        [Lines(starts=vertices[ends[:, 0]], ends=vertices[ends[:, 1]], colours=colours, marker=marker)]
    )


def _cords(ends: Array, radius: float) -> Marker:
    """Seams, which are part of the picture rather than markers. Many are quicker to draw as lines."""
    if len(ends) > _MOST_CORDS:
        return _edges(ends, SEAM, marker=False)
    radii, colours = np.full(len(ends), radius), np.repeat(colours_of(SEAM), len(ends), 0)
    return lambda vertices: iter(
        [Cylinders(starts=vertices[ends[:, 0]], ends=vertices[ends[:, 1]], radii=radii, colours=colours)]
    )


def _badge(text: str, among: Array, channel: int) -> Marker:
    return lambda vertices: iter([Label(text[:8], vertices[among].mean(0), channel)])


def _line(start: Array, end: Array, colour: str, ids: Array, arrows: bool = False) -> Lines:
    return Lines(
        starts=start[None], ends=end[None], colours=colours_of(colour), ids=ids, arrows=arrows, marker=True
    )
