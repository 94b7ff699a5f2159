"""Frames of a cable robot, and what their pick ids stand for."""

import numpy as np

from voxelgait.errors import SceneError, suggest
from voxelgait.physics import rotations
from voxelgait.physics.cable.kinematics import (
    UP,
    distribute_tensions,
    inverse_geometry,
    starting_shapes,
)
from voxelgait.physics.cable.path import Path
from voxelgait.physics.cable.path_check import check_path, legs_of
from voxelgait.physics.cable.scene import CableScene
from voxelgait.physics.cable.signals import OF_CABLE, OF_PLATFORM
from voxelgait.physics.frame import Array, Boxes, Cylinders, Frame, Legend, Lines, Part, Shapes, Spheres
from voxelgait.physics.model import Vector, rgba
from voxelgait.physics.picks import Picks
from voxelgait.physics.scene import Signal

PICKS = Picks(("cables", "waypoints"))
PLATFORM_ID = 1
HANDLES = {"": 0, "exit": 1000, "anchor": 2000}  # added to a cable's id; a scene has far fewer cables
FIELDS = {"tension": Signal("N", "Tension along the cables")}
CABLE, FRAME, PULLEY, LOCKED = map(rgba, ("#56606e", "#a9b1bc", "#3d4656", "#d9362b"))
WAYPOINT, UNHOLDABLE, STRAINED, FORCE = map(rgba, ("#2b8fe0", "#d9362b", "#f0a020", "#e8590c"))
_PLATFORM_ALPHA = 150  # the waypoints inside must show


class Picture:
    """Draws one scene in any state."""

    def __init__(self, scene: CableScene) -> None:
        self.scene, self.path = scene, Path(scene)
        self._exits = np.array([cable.exit for cable in scene.cables.values()], float).reshape(-1, 3)
        self._ids = PICKS.ids(scene, "cables")
        self._size = float(inverse_geometry(scene, self.path.poses[0]).lengths.max(initial=0)) or 5.0
        self._still = [*self._posts(), *self._route()]

    def at_rest(self, field: str = "") -> Frame:
        scene, pose = self.scene, self.path.poses[0]
        points = starting_shapes(scene, self.path)
        tensions = np.zeros((len(points), scene.elements))
        if scene.platform and field and any(cable.ends_on == "platform" for cable in scene.cables.values()):
            tensions += distribute_tensions(scene, pose[None])[0].T
        locked = np.zeros(len(points), bool)
        turn = rotations.quaternions(pose[3:])
        return self.frame(points, tensions if field else None, pose[:3], turn, locked, field)

    def frame(
        self,
        points: Array,
        tensions: Array | None,
        centre: Array,
        turn: Array,
        locked: Array,
        field: str,
        *,
        time: float = 0.0,
        status: str = "",
        pulls: Array | None = None,
    ) -> Frame:
        """`points` is (cables, nodes, 3), `tensions` (cables, elements), `pulls` the force on each anchor."""
        if field and field not in FIELDS:
            raise SceneError(f"Cables cannot be coloured by '{field}'. {suggest(field, FIELDS)}")
        scene, size, count = self.scene, self._size, len(points)
        pieces = count * scene.elements
        shapes: list[Shapes] = [
            Cylinders(
                starts=points[:, :-1].reshape(-1, 3),
                ends=points[:, 1:].reshape(-1, 3),
                radii=np.full(pieces, size / 330),
                colours=_colours(CABLE, pieces),
                ids=np.repeat(self._ids, scene.elements),
                values=None if tensions is None else tensions.ravel(),
                rounded=True,
            ),
            Spheres(
                centres=np.vstack([self._exits, points[:, -1]]),
                radii=np.repeat([size / 75, size / 130], count),
                colours=np.where(np.append(locked, [False] * count)[:, None], LOCKED, PULLEY).astype(
                    np.uint8
                ),
                ids=np.concatenate([self._ids + HANDLES["exit"], self._ids + HANDLES["anchor"]]),
            ),
            self._pulleys(points[:, 0]),
            *self._still,
        ]
        if scene.platform:
            shapes.append(
                Boxes(
                    centres=np.array([centre]),
                    sizes=np.array([scene.platform.size], float),
                    rotations=rotations.matrices(turn)[None],
                    colours=_colours((*rgba(scene.platform.colour)[:3], _PLATFORM_ALPHA), 1),
                    ids=np.array([PLATFORM_ID], np.int32),
                )
            )
        focus = centre if scene.platform or not count else points.mean((0, 1))
        return Frame(
            tuple(some for some in shapes if len(some.colours)),
            time=time,
            focus=Vector(*focus.tolist()),
            floor=scene.world.floor,
            spacing=float(10 ** np.floor(np.log10(size / 2))),
            legend=None if tensions is None else Legend("tension", "N", _limits(tensions)),
            forces=None if pulls is None or not pulls.any() else self._arrows(points[:, -1], pulls),
            status=status,
        )

    def _posts(self) -> list[Shapes]:
        if not self.scene.world.floor:
            return []
        fixed = [cable.anchor for cable in self.scene.cables.values() if cable.ends_on == "frame"]
        tops = np.unique(np.vstack([self._exits, *fixed]), axis=0)
        tops = tops[tops[:, 2] > 0]
        radii = np.full(len(tops), self._size / 170)
        return [Cylinders(starts=tops * (1 - UP), ends=tops, radii=radii, colours=_colours(FRAME, len(tops)))]

    def _route(self) -> list[Shapes]:
        scene = self.scene
        if not (scene.platform and scene.waypoints):
            return []
        check, times = check_path(scene), self.path.sample_times()
        line, bad = self.path.at(times)[:, :3], set(check.unreachable)
        faulty = dict.fromkeys(check.too_fast + check.badly_shared, STRAINED)
        faulty |= dict.fromkeys(check.blocked + check.unreachable, UNHOLDABLE)
        of_legs = np.array([faulty.get(key, WAYPOINT) for key in self.path.keys], np.uint8)
        return [
            Lines(starts=line[:-1], ends=line[1:], colours=of_legs[legs_of(self.path, times[1:])]),
            Spheres(
                centres=np.array([point.position for point in scene.waypoints.values()], float),
                radii=np.full(len(scene.waypoints), self._size / (80 if len(scene.waypoints) < 30 else 250)),
                colours=np.array(
                    [UNHOLDABLE if key in bad else WAYPOINT for key in scene.waypoints], np.uint8
                ),
                ids=PICKS.ids(scene, "waypoints"),
            ),
        ]

    def _pulleys(self, departures: Array) -> Cylinders:
        radii = np.array([cable.pulley_radius for cable in self.scene.cables.values()])
        outward = (departures - self._exits) * (1 - UP)
        reach = np.linalg.norm(outward, axis=1)
        shown = (radii > 0) & (reach > 0)
        spokes = outward[shown] * (radii[shown] / reach[shown])[:, None]
        centres, axles = self._exits[shown] + spokes, 0.15 * np.cross(UP, spokes)
        colours, ids = _colours(FRAME, len(centres)), self._ids[shown] + HANDLES["exit"]
        return Cylinders(
            starts=centres - axles, ends=centres + axles, radii=radii[shown], colours=colours, ids=ids
        )

    def _arrows(self, points: Array, forces: Array) -> Lines:
        ends = points + forces * self._size / 5 / np.linalg.norm(forces, axis=1).max()
        return Lines(starts=points, ends=ends, colours=_colours(FORCE, len(points)), arrows=True)


def locate(scene: CableScene, pick_id: int | None) -> tuple[str, str, str]:
    """The table, key and handle behind an id, such as cables, 1, exit. The platform has only the first."""
    if pick_id == PLATFORM_ID and scene.platform:
        return "platform", "", ""
    for handle, offset in HANDLES.items():
        table, key = PICKS.find(scene, (pick_id or 0) - offset)
        if table == "cables" or (table and not handle):
            return table, key, handle
    return "", "", ""


def pick_id(scene: CableScene, path: str) -> int:
    if path == "platform":
        return PLATFORM_ID
    entry, _, handle = path.rpartition(".")
    return PICKS.id(scene, entry) + HANDLES[handle] if "." in entry else PICKS.id(scene, path)


def part(scene: CableScene, pick_id: int) -> Part | None:
    table, key, handle = locate(scene, pick_id)
    if table == "platform" and scene.platform:
        return Part(scene.platform.name or "Platform", table, (*OF_PLATFORM, "x", "y", "z"))
    if table == "waypoints":
        return Part(f"Waypoint {key}", f"waypoints.{key}")
    if not table:
        return None
    cable = scene.cables[key]
    label = cable.name or f"Cable {key}"
    quantities = [q for q in OF_CABLE if cable.driven or q not in ("angle", "torque")]
    actions = ("lock",) * cable.driven + ("cut",) * (cable.ends_on != "nothing")
    return Part(
        f"{label}: {handle}" if handle else label,
        f"cables.{key}",
        tuple(f"{q}.{key}" for q in quantities),
        actions,
    )


def _colours(colour: tuple[int, ...], count: int) -> Array:
    return np.tile(np.array(colour, np.uint8), (count, 1))


def _limits(tensions: Array) -> tuple[float, float]:
    """From slack to a round number, so that the colours do not flicker with the peak."""
    peak = max(float(tensions.max(initial=0)), 1e-3)
    decade = 10 ** np.floor(np.log10(peak))
    return 0.0, float(next(step * decade for step in (1, 2, 3, 5, 10) if step * decade >= peak))
