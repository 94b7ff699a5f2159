"""A cable robot in motion."""

from collections.abc import Sequence

import numpy as np

from voxelgait.errors import BlewUp, SceneError, suggest
from voxelgait.physics import rotations
from voxelgait.physics.cable import assembly, drawing, kernel, records
from voxelgait.physics.cable.path import Path
from voxelgait.physics.cable.scene import CableScene
from voxelgait.physics.cable.stability import stable_steps
from voxelgait.physics.frame import Array, Frame
from voxelgait.physics.records import fill
from voxelgait.physics.simulation import Action, Input, Level, Pull, Simulation, steps_until

_PLATFORM_PULL_RATE, _CABLE_PULL_RATE = 6.0, 15.0  # rad/s of a pull's spring on the whole mass
_AXES = {"x": 0, "y": 1, "z": 2, "roll": 0, "pitch": 1, "yaw": 2}


class CableSimulation(Simulation[CableScene]):
    def __init__(self, scene: CableScene, seed: int = 0, threads: int | None = None) -> None:
        super().__init__(scene, seed, threads)
        self._adopt(scene)
        self._now = assembly.initial_state(scene, self._path, self._model)
        self._rows = {key: row for row, key in enumerate(scene.cables)}
        self._first_centre, self._first_ends = self._centre(), self._now.nodes["position"][:, -1].copy()

    def _adopt(self, scene: CableScene) -> None:
        self._path = Path(scene)
        self._model = assembly.build_model(scene, self._path)
        self._picture: drawing.Picture | None = None  # batches never need one

    @property
    def time(self) -> float:
        return self.steps * self._step

    @property
    def steps(self) -> int:
        return int(self._now.clock["steps"][0])

    @property
    def _step(self) -> float:
        return float(self._now.clock["step"][0])

    def frame(self, field: str = "tension") -> Frame:
        """Cables are coloured by their tension, unless the field is empty."""
        nodes, lines, (platform,), _ = self._now
        self._picture = self._picture or drawing.Picture(self.scene)
        mishaps = [
            f"cable {key} cut" if line["cut"] else f"winch {key} locked"
            for key, line in zip(self._rows, lines, strict=True)
            if line["locked"]
        ]
        return self._picture.frame(
            nodes["position"].copy(),
            nodes["tension"][:, :-1].copy() if field else None,
            platform["centre"],
            platform["turn"],
            lines["locked"] > 0,
            field,
            time=self.time,
            status=", ".join([*self._leg(), *mishaps]),
            pulls=lines["pull"] * (lines["end"] != records.FREE)[:, None],
        )

    def _leg(self) -> list[str]:
        if not self.scene.platform:
            return []
        keys, passed = self._path.keys, int(np.searchsorted(self._path.times, self.time, "right"))
        moving = 0 < passed < len(keys)
        return [f"{'Moving to' if moving else 'At'} waypoint {keys[min(passed, len(keys) - 1)]}"]

    def _advance_to(self, time: float) -> None:
        failed = kernel.advance(self._model, self._now, steps_until(time, self._step))
        if failed == kernel.FINE:
            return
        advice = "Lighten its load, stiffen its rope, or set a shorter solver.time_step."
        if self.scene.solver.time_step:
            advice = "Unset solver.time_step, so that a stable one is chosen, or shorten it."
        raise BlewUp(
            f"The run became unstable at t = {self.time:.4g} s: cable {list(self._rows)[failed]} was "
            f"stretched to over {kernel.LARGEST_STRAIN:g} times its length, or reeled in to nothing. "
            + advice
        )

    def _read(self, signals: Sequence[str]) -> list[float]:
        return [self._signal(*name.split(".")) for name in signals]

    def _signal(self, quantity: str, key: str = "") -> float:
        if key:
            return self._of_cable(quantity, self._rows[key])
        if quantity == "error":
            return float(np.linalg.norm(self._centre() - self._path.at(self.time)[:3]))
        if quantity in "xyz":
            return (self._centre() - self._first_centre)[_AXES[quantity]]
        return rotations.roll_pitch_yaw(rotations.matrices(self._now.platform["turn"][0]))[_AXES[quantity]]

    def _of_cable(self, quantity: str, row: int) -> float:
        line = self._now.lines[row]
        match quantity:
            case "tension":
                size = np.sqrt(line["pull"] @ line["pull"])
                return 0.0 if line["cut"] else -size if self._now.nodes[row, -2]["tension"] < 0 else size
            case "length":
                return line["span"] + line["wrap"]
            case "sag":
                return _sag(self._now.nodes["position"][row])
            case "end_x" | "end_y" | "end_z":
                return (self._now.nodes["position"][row, -1] - self._first_ends[row])[_AXES[quantity[-1]]]
        return line[quantity]

    def _centre(self) -> Array:
        """Of the platform, or without one of the cables' mass."""
        if self.scene.platform:
            return self._now.platform["centre"][0].copy()
        points, cables = self._now.nodes["position"], self._model.cables
        masses = np.append(cables["mass_per_length"] * self._now.lines["span"] + 1e-30, cables["end_mass"])
        return (
            masses @ np.vstack([(points[:, 1:] + points[:, :-1]).mean(1) / 2, points[:, -1]]) / masses.sum()
        )

    def _receive(self, given: Input) -> None:
        if isinstance(given, Level):
            raise SceneError("A cable robot has no channels to hold: its winches follow the waypoints.")
        table, key, _ = drawing.locate(self.scene, given.pick_id)
        if isinstance(given, Pull):
            self._pull(given, table, key)
        else:
            self._act(given, table, key)

    def _pull(self, pull: Pull, table: str, key: str) -> None:
        if table == "platform" and self.scene.platform:
            held, stiffness = self._now.platform[0], self.scene.platform.mass * _PLATFORM_PULL_RATE**2
        elif table == "cables":
            cable, held = self._model.cables[self._rows[key]], self._now.lines[self._rows[key]]
            stiffness = (cable["mass_per_length"] * held["span"] + cable["end_mass"]) * _CABLE_PULL_RATE**2
        else:
            raise SceneError("Only the platform or a cable can be pulled.")
        if pull.target is None:
            held["grab_stiffness"] = 0.0
        elif not stiffness:
            raise SceneError("A massless rope cannot be pulled aside. Choose the lumped or the beam level.")
        else:
            fill(held, grab_target=pull.target, grab_stiffness=stiffness)

    def _act(self, action: Action, table: str, key: str) -> None:
        if action.name not in ("lock", "cut"):
            raise SceneError(f"There is no action '{action.name}'. {suggest(action.name, ('lock', 'cut'))}")
        part = self.part(action.pick_id or 0)
        if table != "cables" or part is None or action.name not in part.actions:
            needs = "on a winch" if action.name == "lock" else "whose far end is held"
            raise SceneError(f"To {action.name}, choose a cable {needs}.")
        self._now.lines["locked"][self._rows[key]] = True
        self._now.lines["cut"][self._rows[key]] |= action.name == "cut"

    def _apply(self, scene: CableScene) -> bool:
        if _build(scene) != _build(self.scene):
            return False
        path, stable, clock = Path(scene), stable_steps(scene), self._now.clock[0]
        past = np.append(self._path.times[0] - 1, self.time)  # the start, and now
        too_stiff = stable.step < self._step or stable.bending < self._step * clock["bending_period"]
        if (too_stiff and not scene.solver.time_step) or not np.allclose(
            path.at(past), self._path.at(past), rtol=0, atol=1e-9
        ):
            return False
        self._adopt(scene)
        return True

    def _state(self) -> dict[str, Array]:
        return self._now._asdict()

    def _restore(self, state: dict[str, Array]) -> None:
        if "nodes" not in state or state["nodes"].shape != self._now.nodes.shape:
            raise SceneError("That state is not of these cables, at this level.")
        self._now = records.State(**state)


def _build(scene: CableScene) -> list[object]:
    """All that cannot change in mid-run."""
    free = {"name", "rope", "lock_at", "cut_at", "end_mass", "end_force"}
    cables = [(key, cable.model_dump(exclude=free)) for key, cable in scene.cables.items()]
    return [
        cables,
        scene.level,
        scene.elements,
        scene.solver.time_step,
        scene.winch.drum_radius,
        not scene.platform,
    ]


def _sag(points: Array) -> float:
    """The largest vertical gap to the chord; to a vertical chord, none."""
    offsets = points - points[0]
    chord = offsets[-1]
    level = chord[:2] @ chord[:2]
    if level <= 1e-12 * chord[2] ** 2:
        return 0.0
    return float((offsets[:, :2] @ chord[:2] * (chord[2] / level) - offsets[:, 2]).max())
