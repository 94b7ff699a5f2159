"""Frames of a hydrostat, and what their pick ids stand for."""

from typing import Any

import numpy as np

from voxelgait.errors import SceneError, suggest
from voxelgait.physics.frame import Array, Boxes, Cylinders, Frame, Legend, Lines, Mesh, Part, Shapes, Spheres
from voxelgait.physics.hydrostat.layout import Layout, Pose
from voxelgait.physics.hydrostat.scene import HydrostatScene
from voxelgait.physics.hydrostat.signals import OF_PART
from voxelgait.physics.model import Vector, rgba
from voxelgait.physics.picks import Picks
from voxelgait.physics.scene import Signal

PICKS = Picks(("units", "objects", "nodes", "links", "springs"))
FIELDS = {name: OF_PART["unit"][name] for name in ("level", "strain", "stress")} | {
    "contact": Signal("N", "Contact force")
}
FIXED, NODE, ANCHOR, LINK, SPRING = map(rgba, ("#8b93a1", "#f4efe6", "#3d4656", "#e9dcc0", "#e0a93b"))
OPEN_LUMEN, SEALED_LUMEN, FORCE = map(rgba, ("#9fd3ee50", "#2b8fe0b0", "#e8590c"))


class Picture:
    """Draws one scene in any pose."""

    def __init__(self, scene: HydrostatScene, layout: Layout) -> None:
        self.scene, self.layout = scene, layout
        self._ids = {table: PICKS.ids(scene, table) for table in PICKS.tables}
        self._unit_colours = _colours([_unit_colour(scene, key) for key in scene.units])
        self._unit_colours[1::2, :3] -= self._unit_colours[1::2, :3] // 12  # units in a row stay distinct
        self._object_colours = _colours([rgba(body.colour) for body in scene.objects.values()])
        self._object_shapes = np.array([body.shape for body in scene.objects.values()], str)
        anchors = layout.node_bodies == layout.ground
        self._node_colours = _colours([ANCHOR if anchor else NODE for anchor in anchors])
        radius = float(np.median([unit.radius for unit in scene.units.values()] or [0.004]))
        self._node_radii = np.where(anchors, 0.45, 0.25) * radius
        self._wire = 0.12 * radius
        self._spacing = float(10 ** np.floor(np.log10(8 * radius)))

    def at_rest(self, field: str = "") -> Frame:
        scene = self.scene
        levels = [
            scene.groups[u.group].level if u.group and field == "level" else 0 for u in scene.units.values()
        ]
        whole = np.ones(len(scene.links) + len(scene.springs), bool)
        return self.frame(
            self.layout.rest, whole, np.zeros(len(scene.lumens), bool), field, np.array(levels, float)
        )

    def frame(
        self,
        pose: Pose,
        whole: Array,
        sealed: Array,
        field: str,
        values: Array,
        *,
        time: float = 0.0,
        status: str = "",
        forces: tuple[Array, Array] | None = None,
    ) -> Frame:
        """`whole` marks the links, then the springs, that are not cut. Forces are points and vectors."""
        count, points = len(self.scene.units), self.layout.nodes(pose)
        starts, ends = _ends(pose, np.arange(count))
        shapes: list[Shapes] = [
            Cylinders(
                starts=starts,
                ends=ends,
                radii=pose.halves[:count, 0],
                colours=self._unit_colours,
                ids=self._ids["units"],
                values=values if field else None,
            ),
            *self._objects(pose),
            Spheres(
                centres=points, radii=self._node_radii, colours=self._node_colours, ids=self._ids["nodes"]
            ),
            self._wires("links", points, whole[: len(self.scene.links)], LINK),
            self._wires("springs", points, whole[len(self.scene.links) :], SPRING),
            *(_lumen(faces, points, closed) for faces, closed in zip(self.layout.skins, sealed, strict=True)),
        ]
        return Frame(
            tuple(some for some in shapes if len(some.colours)),
            time=time,
            focus=Vector(*pose.centres[: max(count, 1)].mean(0).tolist()),
            floor=self.scene.world.floor,
            spacing=self._spacing,
            legend=legend(field),
            forces=self._arrows(*forces) if forces and len(forces[0]) else None,
            status=status,
        )

    def _objects(self, pose: Pose) -> list[Shapes]:
        shapes: list[Shapes] = []
        for shape in dict.fromkeys(self._object_shapes):
            rows = np.flatnonzero(self._object_shapes == shape)
            bodies = rows + len(self.scene.units)
            centres, halves = pose.centres[bodies], pose.halves[bodies]
            look: dict[str, Any] = {"colours": self._object_colours[rows], "ids": self._ids["objects"][rows]}
            if shape == "box":
                shapes.append(Boxes(centres=centres, sizes=2 * halves, rotations=pose.axes[bodies], **look))
            elif shape == "sphere":
                shapes.append(Spheres(centres=centres, radii=halves[:, 0], **look))
            else:
                starts, ends = _ends(pose, bodies)
                shapes.append(Cylinders(starts=starts, ends=ends, radii=halves[:, 0], rounded=False, **look))
        return shapes

    def _wires(self, table: str, points: Array, whole: Array, colour: tuple[int, ...]) -> Cylinders:
        starts, ends = points[getattr(self.layout, table).T]
        shown = whole & (np.linalg.norm(ends - starts, axis=1) > self._wire)  # else its nodes hide it
        return Cylinders(
            starts=starts[shown],
            ends=ends[shown],
            radii=np.full(shown.sum(), self._wire),
            colours=_colours([colour] * shown.sum()),
            ids=self._ids[table][shown],
        )

    def _arrows(self, points: Array, forces: Array) -> Lines:
        ends = points + forces * self._spacing / np.linalg.norm(forces, axis=1).max()
        return Lines(starts=points, ends=ends, colours=_colours([FORCE] * len(points)), arrows=True)


def legend(field: str) -> Legend | None:
    if field and field not in FIELDS:
        raise SceneError(f"A hydrostat cannot be coloured by '{field}'. {suggest(field, FIELDS)}")
    return Legend(field, FIELDS[field].unit, (-1.0, 1.0) if field == "level" else None) if field else None


def part(scene: HydrostatScene, pick_id: int) -> Part | None:
    table, key = PICKS.find(scene, pick_id)
    if not table:
        return None
    sort, entry = table[:-1], getattr(scene, table)[key]
    noun = "Anchor" if getattr(entry, "type", "") == "anchor" else sort.capitalize()
    return Part(
        getattr(entry, "name", "") or f"{noun} {key}",
        f"{table}.{key}",
        tuple(f"{sort}.{key}.{quantity}" for quantity in OF_PART[sort]),
        ("cut",) if table in ("links", "springs") else (),
    )


def _unit_colour(scene: HydrostatScene, key: str) -> tuple[int, ...]:
    unit = scene.units[key]
    of_group = scene.groups[unit.group].colour if unit.group else None
    return FIXED if unit.fixed else rgba(of_group or scene.materials[unit.material].colour)


def _colours(colours: list[tuple[int, ...]]) -> Array:
    return np.array(colours, np.uint8).reshape(-1, 4)


def _ends(pose: Pose, bodies: Array) -> tuple[Array, Array]:
    reach = pose.axes[bodies, :, 2] * pose.halves[bodies, 2:]
    return pose.centres[bodies] - reach, pose.centres[bodies] + reach


def _lumen(faces: list[Array], points: Array, sealed: bool) -> Mesh:
    vertices = np.vstack([points, *(points[face].mean(0) for face in faces)])
    fans = [
        (len(points) + number, face[corner - 1], face[corner])
        for number, face in enumerate(faces)
        for corner in range(len(face))
    ]
    colours = _colours([SEALED_LUMEN if sealed else OPEN_LUMEN] * len(fans))
    return Mesh(vertices=vertices, faces=np.array(fans, np.int32), colours=colours)
