"""A hydrostat in motion: the kernel takes the steps, and the controller acts between short runs of them."""

from collections.abc import Sequence

import numpy as np

from voxelgait.errors import BlewUp, SceneError, suggest
from voxelgait.physics import rotations
from voxelgait.physics.control.state_machine import MachineRun
from voxelgait.physics.frame import Array, Frame
from voxelgait.physics.hydrostat import assembly, drawing, kernel, records
from voxelgait.physics.hydrostat.layout import Layout, Pose
from voxelgait.physics.hydrostat.scene import HydrostatScene
from voxelgait.physics.simulation import Action, Input, Level, Pull, Simulation, steps_until

_FIRST_CONTACTS = 64  # room for them doubles when it runs out
_PULL_RATE = 30.0  # rad/s of the spring of a pull, on a heavy body
_PULL_STRAIN = 0.1  # on a light one, the strain of a typical unit for a pull of its own radius


class HydrostatSimulation(Simulation[HydrostatScene]):
    def __init__(self, scene: HydrostatScene, seed: int = 0, threads: int | None = None) -> None:
        super().__init__(scene, seed, threads)
        self._adopt(scene, Layout(scene))
        self._now = assembly.initial_state(self._model, self._layout)
        self._machine = MachineRun(scene.controller, [unit.group for unit in scene.units.values()])
        self._period = max(round(scene.controller.interval / scene.solver.time_step), 1)  # in steps
        self._steps = 0
        self._levels = np.zeros((2, len(scene.units)))  # at the start and the end of this period
        self._held = np.full(len(scene.groups), np.nan)
        self._contacts = np.zeros(0, records.CONTACT)
        self._failure = ""

    def _adopt(self, scene: HydrostatScene, layout: Layout) -> None:
        self._layout, self._model = layout, assembly.build_model(scene, layout)
        self._scratch = assembly.make_scratch(self._model, _FIRST_CONTACTS)
        self._picture = drawing.Picture(scene, layout)
        units = scene.units
        self._members = {
            key: np.flatnonzero([u.group == key for u in units.values()]) for key in scene.groups
        }
        self._feelers = [layout.body[f"units.{unit.feels_with or key}"] for key, unit in units.items()]

    @property
    def time(self) -> float:
        return self._steps * self.scene.solver.time_step

    @property
    def steps(self) -> int:
        return self._steps

    def actions(self) -> tuple[str, ...]:
        return self.scene.controller.orders()

    def frame(self, field: str = "") -> Frame:
        drawing.legend(field)
        pressing = self._contacts[self._contacts["force"] > 0]
        return self._picture.frame(
            self._pose(),
            self._now.joints["cut"] == 0,
            self._now.cavities["seat"] != records.OPEN,
            field,
            np.array(self._of_bodies(field or "level")[: len(self.scene.units)]),
            time=self.time,
            status=self._machine.label,
            forces=(pressing["point"], pressing["normal"] * pressing["force"][:, None]),
        )

    def _advance_to(self, time: float) -> None:
        target = steps_until(time, self.scene.solver.time_step)
        while self._steps < target and not self._failure:
            first = self._steps % self._period
            if first == 0:
                self._command()
            last = min(self._period, first + target - self._steps)
            self._take_steps(first, last)
        if self._failure:
            raise BlewUp(self._failure)

    def _take_steps(self, first: int, last: int) -> None:
        while True:
            reached, outcome, found = kernel.advance(
                self._model,
                self._now,
                self._scratch,
                self._levels,
                first,
                last,
                self._period,
                self._machine.state.vents,
            )
            self._steps += reached - first
            if outcome != kernel.CROWDED:
                break
            self._scratch, first = (
                assembly.make_scratch(self._model, 2 * len(self._scratch.contacts)),
                reached,
            )
        self._contacts = self._scratch.contacts[:found]
        if outcome != kernel.FINE:
            self._failure = (
                f"The run became unstable at t = {self.time:.4g} s: {list(self._layout.body)[outcome]} was "
                "stretched, squashed or thrown beyond all measure. Lighten its load, raise its material's "
                "modulus or viscosity, or shorten solver.time_step."
            )

    def _command(self) -> None:
        """Sets the levels that the units reach by the end of the period that starts now."""
        scene, interval = self.scene, self._period * self.scene.solver.time_step
        touching = self._now.motions["gap"][self._feelers] <= 0
        levels = self._machine.tick(interval, self._signal, touching).copy()
        for (key, group), held in zip(scene.groups.items(), self._held, strict=True):
            if not np.isnan(held):
                levels[self._members[key]] = held
            elif group.channel:
                rhythm = scene.gait.channels[group.channel].level((self.time + interval) / scene.gait.period)
                levels[self._members[key]] += group.level + rhythm
            elif group.level:
                levels[self._members[key]] += group.level
        self._levels[:] = self._levels[1].copy(), levels.clip(-1, 1)

    def _read(self, signals: Sequence[str]) -> list[float]:
        return [self._signal(name) for name in signals]

    def _signal(self, name: str) -> float:
        scene, layout, (_, joints, cavities) = self.scene, self._layout, self._now
        units = len(scene.units)
        match name.split("."):
            case ["x" | "y" | "z"]:
                bodies = self._model.bodies[:units]
                masses = np.where(bodies["unknowns"] > 0, bodies["mass"], 0)
                return masses @ self._of_bodies(name)[:units] / (masses.sum() or 1)
            case ["lift"]:
                return self._of_bodies("z")[layout.body[f"objects.{scene.load_key()}"]]
            case ["state"]:
                return self._machine.index + 1
            case ["strain" | "speed"]:
                return np.abs(self._of_bodies(name)[:units]).max()
            case ["sealed", key]:
                return float(cavities["seat"][list(scene.lumens).index(key)] != records.OPEN)
            case ["suction" | "volume" as quantity, key]:
                return cavities[quantity][list(scene.lumens).index(key)]
            case ["level" | "strain" as quantity, key]:
                members = self._members[key]
                lengths = layout.rest.halves[members, 2]
                return lengths @ self._of_bodies(quantity)[members] / (lengths.sum() or 1)
            case ["unit" | "object" as sort, key, quantity]:
                return self._of_bodies(quantity)[layout.body[f"{sort}s.{key}"]]
            case ["node", key, axis]:
                return (layout.nodes(self._pose()) - layout.nodes())[layout.node[key], "xyz".index(axis)]
            case ["spring", key, "length"]:
                ends = layout.nodes(self._pose())[layout.springs[list(scene.springs).index(key)]]
                return float(np.linalg.norm(ends[1] - ends[0]))
        joint, key, _ = name.split(".")
        return joints["force"][self._joint(f"{joint}s", key)]

    def _of_bodies(self, quantity: str) -> Array:
        motions, rest = self._now.motions, self._layout.rest
        match quantity:
            case "x" | "y" | "z":
                return (motions["centre"] - rest.centres)[:, "xyz".index(quantity)]
            case "strain":
                return np.expm1(motions["strain"])
            case "length":
                return 2 * motions["half"][:, 2]
            case "radius":
                return motions["half"][:, 0]
            case "stress":
                return motions["load"] / np.maximum(self._model.bodies["volume"], 1e-300)
            case "speed":
                return np.linalg.norm(motions["velocity"], axis=1)
            case "tilt":
                now, before = rotations.matrices(motions["turn"])[..., 2], rest.axes[..., 2]
                return 2 * np.arcsin(np.minimum(np.linalg.norm(now - before, axis=1) / 2, 1))
        return motions["pressed" if quantity == "contact" else quantity]

    def _pose(self) -> Pose:
        motions = self._now.motions
        return Pose(motions["centre"].copy(), rotations.matrices(motions["turn"]), motions["half"].copy())

    def _joint(self, table: str, key: str) -> int:
        return list(getattr(self.scene, table)).index(key) + (
            len(self.scene.links) if table == "springs" else 0
        )

    def _receive(self, given: Input) -> None:
        scene = self.scene
        if isinstance(given, Level):
            if given.channel not in scene.groups:
                raise SceneError(
                    f"There is no group '{given.channel}'. {suggest(given.channel, scene.groups)}"
                )
            if given.level is not None and not -1 <= given.level <= 1:
                raise SceneError(f"A group's level is from -1 to 1, not {given.level}.")
            self._held[list(scene.groups).index(given.channel)] = (
                np.nan if given.level is None else given.level
            )
        elif isinstance(given, Pull):
            self._pull(given)
        else:
            self._act(given)

    def _pull(self, pull: Pull) -> None:
        layout, bodies = self._layout, self._model.bodies
        table, key = drawing.PICKS.find(self.scene, pull.pick_id)
        body = layout.node_bodies[layout.node[key]] if table == "nodes" else layout.body.get(f"{table}.{key}")
        if body is None or not bodies["unknowns"][body]:
            raise SceneError("Only a unit or an object that is free to move can be pulled.")
        motion, units = self._now.motions[body], bodies[: len(self.scene.units)]
        motion["pull_stiffness"] = 0.0
        if pull.target is not None:
            of_tissue = _PULL_STRAIN * np.pi * np.median(units["modulus"] * units["half"][:, 0])
            motion["pull_target"] = pull.target
            motion["pull_stiffness"] = max(of_tissue, bodies["mass"][body] * _PULL_RATE**2)

    def _act(self, action: Action) -> None:
        table, key = drawing.PICKS.find(self.scene, action.pick_id)
        if action.name == "cut" and table in ("links", "springs"):
            self._now.joints["cut"][self._joint(table, key)] = True
        elif action.name in self.actions():
            self._machine.order(action.name)
        elif action.name == "cut":
            raise SceneError("Only a link or a spring can be cut.")
        else:
            raise SceneError(
                f"There is no action '{action.name}'. {suggest(action.name, (*self.actions(), 'cut'))}"
            )

    def _apply(self, scene: HydrostatScene) -> bool:
        layout = Layout(scene)
        if _build(scene, layout) != _build(self.scene, self._layout):
            return False
        self._adopt(scene, layout)
        self._machine.machine = scene.controller
        return True

    def _state(self) -> dict[str, Array]:
        own = {"steps": self._steps, "levels": self._levels, "held": self._held, "contacts": self._contacts}
        own["failure"] = self._failure
        return (
            self._now._asdict()
            | self._machine.save()
            | {name: np.array(value) for name, value in own.items()}
        )

    def _restore(self, state: dict[str, Array]) -> None:
        if any(
            name not in state or state[name].shape != now.shape for name, now in self._now._asdict().items()
        ):
            raise SceneError("That state was saved by a simulation of another scene.")
        self._now = records.State(*(state[name] for name in records.State._fields))
        self._machine.restore(state)
        self._steps, self._failure = int(state["steps"]), str(state["failure"])
        self._levels, self._held, self._contacts = state["levels"], state["held"], state["contacts"]


def _build(scene: HydrostatScene, layout: Layout) -> list[object]:
    """All that cannot change in mid-run."""
    arrays = layout.rest.centres, layout.rest.halves, layout.turns, layout.node_bodies, layout.node_offsets
    return [
        [array.tolist() for array in (*arrays, layout.links, layout.springs)],
        [(unit.group, unit.fixed, unit.rigid) for unit in scene.units.values()],
        [(body.shape, body.fixed) for body in scene.objects.values()],
        [(lumen.rings, lumen.rim) for lumen in scene.lumens.values()],
        list(scene.groups),
        (scene.solver.time_step, scene.world.fluid, scene.controller.interval, scene.controller.start),
        scene.controller.outline(),
    ]
