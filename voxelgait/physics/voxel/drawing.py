"""Frames of a voxel scene: the exposed faces of the body, and markers for what acts on it."""

import numpy as np

from voxelgait.errors import SceneError, suggest
from voxelgait.physics.frame import Array, Boxes, Cylinders, Frame, Legend, Lines, Mesh, Part, Shapes, Spheres
from voxelgait.physics.model import Vector, rgba
from voxelgait.physics.rotations import matrices, quaternions
from voxelgait.physics.scene import Signal
from voxelgait.physics.voxel.ground import Ground
from voxelgait.physics.voxel.joint_drawing import resting_beads
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.surface import Surface
from voxelgait.physics.voxel.voxels import DIRECTIONS
from voxelgait.physics.voxel.world import FACES, Obstacle

FIELDS = {
    "channel": Signal("", "The channel that drives each voxel"),
    "phase": Signal("cycles", "The delay of each driven voxel"),
    "modulus": Signal("Pa", "Stiffness"),
    "displacement": Signal("m", "Distance from the starting place"),
    "strain": Signal("", "The largest stretch of a voxel's bonds, or squeeze if negative"),
    "stress": Signal("Pa", "The largest tension in a voxel's bonds, or compression if negative"),
    "pressure": Signal("Pa", "The mean compression along the three axes"),
    "energy": Signal("J", "Elastic and kinetic energy"),
    "actuation": Signal("", "How far its muscle or valve swells a voxel now, or shrinks it if negative"),
    "contact": Signal("", "What touches the floor, an obstacle or the body"),
    "failure": Signal("", "What has yielded or broken"),
}
SOLID_FIELDS = FIELDS | {
    "strain": Signal("", "The largest principal stretch, or squeeze if negative"),
    "stress": Signal("Pa", "Von Mises stress"),
    "major_stress": Signal("Pa", "The largest principal stress"),
    "minor_stress": Signal("Pa", "The least principal stress"),
    "failure": Signal("", "What has passed its tested strain"),
}
_SOLID_TITLES = {
    "stress": "von Mises stress",
    "major_stress": "largest principal stress",
    "minor_stress": "least principal stress",
}
BRAIN_FIELDS = {
    "command": Signal("", "What the brain tells each voxel to do, from -1 to 1"),
    "message": Signal("", "The first number that each voxel tells its neighbours"),
}
CATEGORIES = {
    "contact": ("free", "sliding", "sticking", "touching"),
    "failure": ("sound", "yielded", "broken"),
}
# A voxel's face has the pick id 6 * row + face. Markers count on from here.
FIRST_MARKER = 2**30
UNDEFINED, OBSTACLE, HELD, LOADED, PROBE = "#ff00ff", "#8a93a0d8", "#3fb95060", "#a371f760", "#f85149"
WATER, GOAL = "#3b8fd940", "#ff6b35"
_WATER_AROUND = 10  # voxels of the fluid's surface that are drawn past the robot


class Picture:
    """What all frames of one scene share."""

    def __init__(self, scene: VoxelScene, surface: Surface | None = None) -> None:
        self.scene = scene
        self.surface = surface or Surface(scene.voxels.cells, scene.joined(), bodies=scene.groups())
        material = scene.voxels.material
        colours = [scene.materials[k].colour if k in scene.materials else UNDEFINED for k in material.keys]
        self._colours = _colours(*colours)[material.codes[self.surface.rows]]
        self._ids = (6 * self.surface.rows + self.surface.sides).astype(np.int32)
        self._markers = (*_markers(scene), *_water(scene), *_flag(scene))
        terrain = scene.world.terrain
        self._ground = terrain and Ground(scene, terrain, FIRST_MARKER + len(_marker_paths(scene)) - 1)

    def at_rest(self, field: str = "") -> Frame:
        scene = self.scene
        centre = (scene.voxels.cells.mean(0) + 0.5) * scene.voxel_size if len(scene.voxels) else np.zeros(3)
        values = self.fixed_values(field)
        if values is None:  # nothing is strained yet, and whoever edits needs to see the materials
            field = ""
        frame = self.frame(self.surface.corners * scene.voxel_size, centre, 0.0, field, values)
        return frame.with_shapes(resting_beads(scene)) if scene.magnetic else frame

    def fixed_values(self, field: str) -> Array | None:
        """For each voxel, a field that does not change in a run; None for the others."""
        if field and field not in (known := fields_of(self.scene)):
            raise SceneError(f"There is no field '{field}'. {suggest(field, known)}")
        scene, voxels = self.scene, self.scene.voxels
        if field == "modulus":
            moduli = {key: material.initial_modulus for key, material in scene.materials.items()}
            return voxels.layer(
                "modulus", voxels.material.map(dict.fromkeys(voxels.material.keys, np.nan) | moduli)
            )
        if field == "channel":
            return scene.wiring().map({"": np.nan} | {key: i for i, key in enumerate(scene.gait.channels)})
        if field == "phase":
            phases = {"": np.nan} | {key: channel.phase for key, channel in scene.gait.channels.items()}
            return (scene.wiring().map(phases) + voxels.layer("phase", 0)) % 1
        return None

    def frame(
        self,
        vertices: Array,
        centre: Array,
        time: float,
        field: str,
        values: Array | None,
        forces: Lines | None = None,
    ) -> Frame:
        scene = self.scene
        body = Mesh(
            vertices=vertices.astype(np.float32),
            faces=self.surface.faces,
            colours=self._colours,
            ids=self._ids,
            values=None if values is None else values[self.surface.rows].astype(np.float32),
        )
        legend = None
        if field:
            names = tuple(channel.name or key for key, channel in scene.gait.channels.items())
            categories = (CATEGORIES | {"channel": names}).get(field, ())
            if scene.solid and field == "failure":
                categories = "within the test", "past the test"
            title = _SOLID_TITLES.get(field, field) if scene.solid else field
            limits = (0, 1) if field == "phase" else (-1, 1) if field in BRAIN_FIELDS else None
            legend = Legend(title, fields_of(scene)[field].unit, limits, categories)
        return Frame(
            (body, *self._markers, *([self._ground.under(body.vertices)] if self._ground else [])),
            time,
            focus=Vector(*centre.tolist()),
            floor=scene.world.flat_floor,
            up=Vector(float(np.sin(scene.world.slope)), 0.0, float(np.cos(scene.world.slope))),
            spacing=scene.voxel_size,
            legend=legend,
            forces=forces,
        )


def fields_of(scene: VoxelScene) -> dict[str, Signal]:
    return (SOLID_FIELDS if scene.solid else FIELDS) | (BRAIN_FIELDS if scene.brain else {})


def part(scene: VoxelScene, pick_id: int) -> Part | None:
    if pick_id >= FIRST_MARKER:
        paths = _marker_paths(scene)[pick_id - FIRST_MARKER :]
        if not paths:
            return None
        if paths[0] == "world.terrain":
            return Part("Terrain", paths[0])
        key = paths[0].rpartition(".")[2]
        own = tuple(name for name in scene.signals() if name == key or name.split(".")[1:-1] == [key])
        return Part(scene.get(paths[0]).name or key, paths[0], own)
    if not 0 <= (row := pick_id // 6) < len(scene.voxels):
        return None
    x, y, z = scene.voxels.cells[row]
    module, material = scene.voxels.module[row], scene.voxels.material[row]
    path = f"modules.{module}" if module else f"materials.{material}" if material in scene.materials else ""
    if (body := scene.voxels.body[row]) and not module:
        path = f"bodies.{body}"
    signals = tuple(f"voxel.{x}_{y}_{z}.{name}" for name in ("x", "y", "z", "strain", "stress", "touch"))
    return Part(f"Voxel ({x}, {y}, {z})", path, signals)


def scenery_path(scene: VoxelScene, pick_id: int) -> str:
    """Of the obstacle or terrain with this pick id, if it is one."""
    paths = _marker_paths(scene)[pick_id - FIRST_MARKER :] if pick_id >= FIRST_MARKER else []
    return paths[0] if paths and paths[0].startswith("world.") else ""


def _marker_paths(scene: VoxelScene) -> list[str]:
    paths = [
        f"{table}.{key}" for table in ("world.obstacles", "regions", "probes") for key in scene.get(table)
    ]
    return paths + ["world.terrain"] * (scene.world.terrain is not None)


def _markers(scene: VoxelScene) -> list[Shapes]:
    edge, markers = scene.voxel_size, list[Shapes]()
    for number, path in enumerate(_marker_paths(scene)):
        thing, ids = scene.get(path), np.array([FIRST_MARKER + number], np.int32)
        if isinstance(thing, Obstacle):
            markers.append(obstacle_shape(thing, OBSTACLE, ids))
        elif path.startswith("regions"):
            cells = scene.voxels.cells[thing.contains(scene.voxels.cells)]
            low, high = (cells.min(0), cells.max(0) + 1) if len(cells) else np.array([thing.low, thing.high])
            centre, size = np.array([low + high]) * edge / 2, (np.abs([high - low]) + 0.06) * edge
            colour = HELD if any(thing.fixed.flags()) else LOADED
            # Without ids: a region must not hide its voxels from the pointer.
            markers.append(Boxes(centres=centre, sizes=size, colours=_colours(colour), marker=True))
            # As in a free-body diagram, a turn is an arrow with two heads along its axis.
            for vector, heads in (
                (thing.force, 1),
                (thing.displacement, 1),
                (thing.torque, 2),
                (thing.rotation, 2),
            ):
                if any(vector):
                    way = np.array([vector]) / np.linalg.norm(vector)
                    start = centre + way * size / 2
                    if scene.voxels.find(np.floor(start / edge + way / 2))[0] >= 0:  # it pushes in
                        start = centre - way * (size / 2 + 2.5 * edge)
                    for length in (2.5, 1.9)[:heads]:
                        markers.append(_arrow(start, start + length * edge * way, colour[:7], ids))
        elif path.startswith("probes"):
            cell, face = (thing.cell, thing.face) if thing.type == "point" else (thing.rides_on, thing.facing)
            way = DIRECTIONS[[FACES.index(face)]]
            start = np.array([thing.position]) if cell is None else (np.array([cell]) + 0.5 + way / 2) * edge
            if cell is None:
                size = np.where(way != 0, 0.2, 1.0) * edge
                markers.append(
                    Boxes(
                        centres=start - way * size / 2,
                        sizes=size,
                        colours=_colours(PROBE),
                        ids=ids,
                        marker=True,
                    )
                )
            markers.append(_arrow(start, start + edge * way, PROBE, ids))
    return markers


def obstacle_shape(obstacle: Obstacle, colour: str, ids: Array | None = None) -> Shapes:
    centre, half, colours = np.array([obstacle.centre]), np.array([obstacle.half]), _colours(colour)
    if obstacle.shape == "box":
        return Boxes(centres=centre, sizes=2 * half, rotations=obstacle.axes[None], colours=colours, ids=ids)
    if obstacle.shape == "sphere":
        return Spheres(centres=centre, radii=half[:, 0], colours=colours, ids=ids)
    along = obstacle.axes[:, 2] * obstacle.half[2]
    return Cylinders(starts=centre - along, ends=centre + along, radii=half[:, 0], colours=colours, ids=ids)


def _water(scene: VoxelScene) -> list[Shapes]:
    """A patch of the fluid's surface, if it has one."""
    world, edge = scene.world, scene.voxel_size
    if world.fluid_level is None or not (world.fluid_density or world.fluid_drag):
        return []
    low, high = scene.voxels.bounds()
    x, y, _ = (low + high) / 2 * edge
    z = (world.fluid_level - x * np.sin(world.slope)) / np.cos(world.slope)
    size = (high - low + 2 * _WATER_AROUND) * edge * (1, 1, 1e-3)
    level = matrices(quaternions([(0, world.slope, 0)]))
    return [Boxes(centres=np.array([(x, y, z)]), sizes=size[None], rotations=level, colours=_colours(WATER))]


def _flag(scene: VoxelScene) -> list[Shapes]:
    """On a task's goal, unless a body is the goal."""
    if not (goal := scene.task and scene.task.goal) or goal.body:
        return []
    foot, edge = np.array([goal.at]), scene.voxel_size
    top = foot + np.array([0, 0, 3 * edge])
    return [
        Cylinders(starts=foot, ends=top, radii=np.array([0.1 * edge]), colours=_colours(GOAL)),
        Spheres(centres=top, radii=np.array([0.5 * edge]), colours=_colours(GOAL)),
    ]


def _arrow(start: Array, end: Array, colour: str, ids: Array) -> Lines:
    return Lines(starts=start, ends=end, colours=_colours(colour), ids=ids, arrows=True, marker=True)


def _colours(*colours: str) -> Array:
    return np.array([rgba(colour) for colour in colours], np.uint8).reshape(-1, 4)
