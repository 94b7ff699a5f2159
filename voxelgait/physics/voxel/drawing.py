"""Frames of a voxel scene: the exposed faces of the body, and markers for what acts on it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from voxelgait.errors import SceneError, suggest
from voxelgait.physics.frame import (
    NOT_PICKABLE,
    Array,
    Boxes,
    Cylinders,
    Frame,
    Legend,
    Lines,
    Mesh,
    Part,
    Shapes,
    Spheres,
    colours_of,
)
from voxelgait.physics.model import Vector
from voxelgait.physics.rotations import matrices, quaternions
from voxelgait.physics.scene import Signal
from voxelgait.physics.voxel.ground import Ground
from voxelgait.physics.voxel.joint_drawing import resting_beads
from voxelgait.physics.voxel.markers import FIRST_MARKER, Markers, marker_paths
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.surface import Surface
from voxelgait.physics.voxel.world import Obstacle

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
UNDEFINED, OBSTACLE, WATER, AIR, GOAL = "#ff00ff", "#8a93a0d8", "#3b8fd940", "#4da3ff", "#ff6b35"
_WATER_AROUND = 10  # voxels of the fluid's surface that are drawn past the robot


class Picture:
    """What all frames of one scene share."""

    def __init__(self, scene: VoxelScene, surface: Surface | None = None) -> None:
        self.scene = scene
        self.surface = surface or Surface(scene.voxels.cells, scene.joined(), bodies=scene.groups())
        material = scene.voxels.material
        colours = [scene.materials[k].colour if k in scene.materials else UNDEFINED for k in material.keys]
        self._colours = colours_of(*colours)[material.codes[self.surface.rows]]
        self._ids = (6 * self.surface.rows + self.surface.sides).astype(np.int32)
        self._scenery = (*_obstacles(scene), *_water(scene), *_flag(scene))
        terrain = scene.world.terrain
        self._ground = terrain and Ground(scene, terrain, FIRST_MARKER + len(marker_paths(scene)) - 1)

    @cached_property
    def _markers(self) -> Markers:
        return Markers(self.scene, self.surface)

    @cached_property
    def _air(self) -> tuple[Array, Mesh] | None:
        """Which faces line a cavity, and those faces turned over, so that they show the shape of its air."""
        scene, surface = self.scene, self.surface
        if not scene.solid or not scene.hollows().count:
            return None
        numbers = scene.hollows().beyond[surface.rows, surface.sides]
        lining, known = np.flatnonzero(numbers >= 0), _marker_ids(scene)
        ids = np.array([known.get(f"cavities.{own.key}", NOT_PICKABLE) for own in scene.chambers()], np.int32)
        return lining, Mesh(
            vertices=surface.corners,
            faces=surface.faces[lining][:, (0, 3, 2, 1)],
            colours=np.repeat(colours_of(AIR), len(lining), 0),
            ids=ids[numbers[lining]],
            inside=True,
        )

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
        signs, labels = self._markers.at(body.vertices)
        if self._air:
            lining, air = self._air
            on_walls = None if body.values is None else body.values[lining]
            signs.append(replace(air, vertices=body.vertices, values=on_walls))
        return Frame(
            (body, *self._scenery, *signs, *([self._ground.under(body.vertices)] if self._ground else [])),
            time,
            focus=Vector(*centre.tolist()),
            floor=scene.world.flat_floor,
            up=Vector(float(np.sin(scene.world.slope)), 0.0, float(np.cos(scene.world.slope))),
            spacing=scene.voxel_size,
            legend=legend,
            forces=forces,
            labels=labels,
        )


def fields_of(scene: VoxelScene) -> dict[str, Signal]:
    return (SOLID_FIELDS if scene.solid else FIELDS) | (BRAIN_FIELDS if scene.brain else {})


def part(scene: VoxelScene, pick_id: int) -> Part | None:
    if pick_id >= FIRST_MARKER:
        paths = marker_paths(scene)[pick_id - FIRST_MARKER :]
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


def picks(scene: VoxelScene, path: str) -> Array:
    """The pick ids that show a module or a cavity, or all of those on a channel."""
    table, _, key = path.rpartition(".")
    if table not in ("modules", "cavities", "gait.channels"):
        return np.empty(0, int)

    def chosen(own: str) -> list[str]:
        if table == "gait.channels":
            return [name for name, fed in scene.get(own).items() if fed.channel == key]
        return [key] * (table == own)

    modules = scene.voxels.module
    rows = np.flatnonzero(np.isin(np.array(modules.keys), chosen("modules"))[modules.codes])
    air = np.array([_marker_ids(scene)[f"cavities.{name}"] for name in chosen("cavities")], int)
    return np.append(6 * rows[:, None] + np.arange(6), air)


def scenery_path(scene: VoxelScene, pick_id: int) -> str:
    """Of the obstacle or terrain with this pick id, if it is one."""
    paths = marker_paths(scene)[pick_id - FIRST_MARKER :] if pick_id >= FIRST_MARKER else []
    return paths[0] if paths and paths[0].startswith("world.") else ""


def _marker_ids(scene: VoxelScene) -> dict[str, int]:
    return {path: FIRST_MARKER + number for number, path in enumerate(marker_paths(scene))}


def _obstacles(scene: VoxelScene) -> list[Shapes]:
    ids = FIRST_MARKER + np.arange(len(scene.world.obstacles), dtype=np.int32)[:, None]
    return [obstacle_shape(own, OBSTACLE, ids[n]) for n, own in enumerate(scene.world.obstacles.values())]


def obstacle_shape(obstacle: Obstacle, colour: str, ids: Array | None = None) -> Shapes:
    centre, half, colours = np.array([obstacle.centre]), np.array([obstacle.half]), colours_of(colour)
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
    return [
        Boxes(centres=np.array([(x, y, z)]), sizes=size[None], rotations=level, colours=colours_of(WATER))
    ]


def _flag(scene: VoxelScene) -> list[Shapes]:
    """On a task's goal, unless a body is the goal."""
    if not (goal := scene.task and scene.task.goal) or goal.body:
        return []
    foot, edge = np.array([goal.at]), scene.voxel_size
    top = foot + np.array([0, 0, 3 * edge])
    return [
        Cylinders(starts=foot, ends=top, radii=np.array([0.1 * edge]), colours=colours_of(GOAL)),
        Spheres(centres=top, radii=np.array([0.5 * edge]), colours=colours_of(GOAL)),
    ]
