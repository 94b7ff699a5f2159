"""Static states over a range of a parameter, such as a cavity's pressure."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.errors import BlewUp, SceneError, suggest
from voxelgait.io.files import PathLike
from voxelgait.io.measured import units as unit_names
from voxelgait.io.tables import write_csv
from voxelgait.jobs import Progress
from voxelgait.physics import paths
from voxelgait.physics.arguments import finite_array, require_scene, signal_names
from voxelgait.physics.frame import Array, Frame
from voxelgait.physics.model import unused_key
from voxelgait.physics.scene import Scene, Signal
from voxelgait.physics.simulation import Simulation
from voxelgait.physics.trace import Trace
from voxelgait.physics.voxel.cavities import SUPPLIES
from voxelgait.physics.voxel.editing import figures, fixtures, hollowing
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.world import FACES, Region

BLOCKED_FORCE = "blocked_force"
USUAL_STEPS, MOST_STEPS = 9, 1000
_STEPS_BETWEEN_CHECKS = 2000  # for a cancellation
# A blocked tip may miss its place by this part of its free travel. The slope makes up the rest.
_NEAR_ENOUGH, _MOST_TRIES = 0.01, 12


@dataclass(frozen=True, eq=False)
class Sweep:
    """sweep["probe.tip.bend"] is a signal's values at sweep.values, in SI units."""

    path: str  # of the parameter; the first, if several went together
    values: Array
    signals: dict[str, Array]
    about: dict[str, Signal]  # of the parameter and of each signal
    error: str  # why some values have no state, or no blocked force
    warnings: tuple[str, ...]
    states: tuple[tuple[Scene, dict[str, Array]], ...]

    def __getitem__(self, name: str) -> Array:
        return self.trace()[name]

    def trace(self) -> Trace:
        """With the parameter as a signal, and the states' numbers in place of times."""
        return Trace(np.arange(float(len(self.values))), {self.path: self.values} | self.signals)

    def simulation(self, index: int) -> Simulation[Any]:
        """At one of the states, to read or to draw."""
        scene, state = self.states[index]
        simulation = scene.simulation()
        simulation.load_state(state)
        return simulation

    def frame(self, index: int, field: str = "") -> Frame:
        """Its time is the state's number."""
        unit, size = unit_names.fitting(self.about[self.path].unit, np.abs(self.values).max())
        name = self.path.rpartition(".")[2].replace("_", " ") if self.path[-2] != "." else self.path
        status = f"{name} = {self.values[index] / size:.4g} {unit}".strip()
        return replace(
            self.simulation(index).frame(field),
            time=float(index % len(self.values)),
            timed=False,
            status=status,
        )

    def telling_signals(self) -> list[str]:
        """What such a test is read for: volume, bend and force, or else how far things moved."""
        wanted = [name for name in self.signals if name.endswith((".volume", ".bend", BLOCKED_FORCE))]
        if self.path.startswith("cavities."):
            held = self.path.endswith(".pressure")
            return wanted + [name for name in self.signals if name.endswith(".pressure") and not held]
        moved = [name for name in self.signals if name.startswith(("probe.", "region.")) and name[-2] == "."]
        return [*wanted, max(moved or "xyz", key=lambda name: np.ptp(self.signals.get(name, 0)))]

    def write(self, path: PathLike) -> None:
        """As CSV, with the parameter first."""
        columns = self.trace().signals
        write_csv(path, list(columns), zip(*columns.values(), strict=True))


def sweep(
    scene: Scene,
    path: str | Sequence[str],
    values: ArrayLike,
    *,
    signals: Sequence[str] = (),
    block: str | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """Solve for the static state at each value of a parameter. Each starts from the one before.

    path     a parameter path, or several that take the same values
    signals  to read besides the scene's own, such as "voxel.0_0_0.z"
    block    a point probe. The sweep is then repeated with that tip held in place, to give `blocked_force`.

    It ends at a value that has no static state, such as a pressure past ballooning, and `error` says why.
    """
    require_scene(scene)
    wanted, varied = finite_array(values), [path] if isinstance(path, str) else list(path)
    if wanted is None or wanted.ndim != 1 or not 0 < len(wanted) <= MOST_STEPS or not varied:
        raise SceneError(f"A sweep takes a parameter path, and a list of 1 to {MOST_STEPS} finite values.")
    base, progress = _at_rest(scene, varied), progress or Progress()
    scenes = [_with_value(base, varied, value) for value in wanted.tolist()]
    if block is not None and block not in (tips := point_probes(scene)):
        raise SceneError(f"There is no point probe '{block}' to block. {suggest(block, tips)}")
    names = list(dict.fromkeys([*scenes[0].signals(), *signal_names(signals)]))
    share = 1 / len(scenes) / (1 if block is None else 3)
    solver, rows, states, error = _Solver(scenes[0], progress), [], [], ""
    solver.simulation.read(names)  # a misspelt signal is refused before the work
    for number, own in enumerate(scenes):
        progress.report(number * share, f"State {number + 1} of {len(scenes)}")
        try:
            rows.append(list(solver.settle(own).read(names).values()))
        except (BlewUp, _Restless) as fault:
            error = f"There is no static state at {varied[0]} = {wanted[number]:g}. {fault}"
            break
        states.append((own, solver.simulation.save_state()))
        warnings = tuple(event.text for event in solver.simulation.events() if event.warns)
    if not rows:
        raise SceneError(error)
    found = dict(zip(names, np.array(rows).T, strict=True))
    parameter = paths.describe(scenes[0], varied[0])
    about = {varied[0]: Signal(parameter.unit, parameter.help)}
    about |= {name: signal for name in names if (signal := scenes[0].signal(name))}
    if block is not None:
        travels = np.array([found[f"probe.{block}.{axis}"] for axis in "xyz"]).T
        found[BLOCKED_FORCE], about[BLOCKED_FORCE], failure = _blocked(scenes, block, travels, progress)
        error = f"{error} {failure}".strip()
    return Sweep(varied[0], wanted[: len(rows)], found, about, error, warnings, tuple(states))


def point_probes(scene: Scene) -> list[str]:
    probes = scene.probes if isinstance(scene, VoxelScene) else {}
    return [key for key, probe in probes.items() if probe.type == "point"]


def cavity_paths(scene: Scene, supply: str = "pressure") -> list[str]:
    """One for each cavity that has a name, whether the scene lists it or it is a module's."""
    chambers = scene.chambers() if isinstance(scene, VoxelScene) else []
    return [f"cavities.{chamber.key}.{supply}" for chamber in chambers if chamber.key]


def describe(scene: Scene, path: str) -> paths.Parameter:
    """A parameter as it is before a sweep sets it."""
    return paths.describe(_listing(scene, [path]), path)


def usual_range(parameter: paths.Parameter) -> tuple[float, float | None]:
    """From rest to the scene's own value, if it has one to end at."""
    own = parameter.value if isinstance(parameter.value, float) and parameter.value else None
    if parameter.path.endswith("volume_ratio"):
        return 1.0, own
    is_load = parameter.path.startswith(("cavities.", "regions.", "world.gravity"))
    return 0.0 if is_load or own is None else own / 2, own


def _listing(scene: Scene, varied: Sequence[str]) -> Scene:
    if isinstance(scene, VoxelScene) and any(path.startswith("cavities.") for path in varied) and scene.solid:
        return hollowing.with_cavities_listed(scene)
    return scene


def _at_rest(scene: Scene, varied: Sequence[str]) -> Scene:
    """The static scene, in which a swept cavity has no other supply."""
    scene = _listing(scene, varied)
    for path in varied:
        scene.get(path)
        if path.startswith(("gait.", "network.", "pneumatics.")):
            raise SceneError(f"{path} changes no static state, in which every channel is at rest.")
        match path.split("."):
            case ["cavities", key, name] if name in SUPPLIES and isinstance(scene, VoxelScene):
                scene = hollowing.supply(scene, key)
    if (static := scene.static()) is None:
        raise SceneError(f"A {scene.kind} scene has no static solver.")
    return static


def _with_value(base: Scene, varied: Sequence[str], value: float) -> Scene:
    scene = base.replace(dict.fromkeys(varied, value)).static()
    assert scene
    for path in varied:
        if scene.get(path) != value:
            raise SceneError(f"{path} cannot be swept: the static solver sets it.")
    return scene


class _Restless(SceneError):
    pass


class _Solver:
    """Goes from one static state to the next, where the change allows that."""

    def __init__(self, scene: Scene, progress: Progress) -> None:
        self.simulation, self._progress = scene.simulation(), progress

    def settle(self, scene: Scene) -> Simulation[Any]:
        with suppress(BlewUp):  # a sudden change can fling a wall that the ramp of a fresh start does not
            if self.simulation.time and self.simulation.apply(scene):
                return self._rest(scene)
        self.simulation = scene.simulation()
        return self._rest(scene)

    def _rest(self, scene: Scene) -> Simulation[Any]:
        simulation = self.simulation
        end, stride = simulation.time + scene.duration, _STEPS_BETWEEN_CHECKS * (scene.time_step() or 1.0)
        while not simulation.finished:
            if simulation.time >= end:
                raise _Restless("The body did not come to rest. Hold it with a region.")
            self._progress.check()
            simulation.advance_to(simulation.time + stride)
        return simulation


def _blocked(
    scenes: Sequence[Any], probe: str, travels: Array, progress: Progress
) -> tuple[Array, Signal, str]:
    """What a load cell would read, along the axis on which the free tip sets out. And any failure."""
    distances = np.linalg.norm(travels, axis=1)
    first = travels[np.argmax(distances >= 0.01 * distances.max())]
    axis = int(np.abs(first).argmax())
    sign = 1.0 if first[axis] >= 0 else -1.0
    way = f"{'+' if sign > 0 else '-'}{'xyz'[axis]}"
    about = Signal("N", f"The force with which {probe}, held in place, pushes along {way}")
    forces = np.full(len(travels), np.nan)
    try:
        for number, force in enumerate(_holding_forces(scenes, probe, axis, travels[:, axis], progress)):
            forces[number] = 0.0 - sign * force
            progress.report((1 + 2 * (number + 1) / len(forces)) / 3, "Blocking the tip")
    except (BlewUp, _Restless) as fault:
        return (
            forces,
            about,
            f"The blocked force is missing from state {np.isnan(forces).argmax() + 1} on. {fault}",
        )
    return forces, about, ""


def _holding_forces(
    scenes: Sequence[VoxelScene], probe: str, axis: int, travels: Array, progress: Progress
) -> Iterator[float]:
    """By the secant method, on a force. A fixed region would also keep the tip from turning."""
    key, reading = unused_key("load-cell", scenes[0].regions), f"probe.{probe}.{'xyz'[axis]}"
    solver, reach = _Solver(scenes[0], progress), np.abs(travels).max()

    def miss(scene: VoxelScene, force: float) -> float:
        loaded = scene.replace({f"regions.{key}": Region(force=(force * np.eye(3)[axis]).tolist())})
        return solver.settle(fixtures.fit_region(loaded, key, _touching(scene, probe, axis))).read([reading])[
            reading
        ]

    # A nudge that even the softest voxel bears gives the first slope.
    softest = min(scenes[0].materials[own].initial_modulus for own in scenes[0].voxels.material.keys)
    nudge = 1e-3 * softest * scenes[0].voxel_size ** 2
    unloaded = miss(scenes[0], 0.0)
    compliance = (miss(scenes[0], nudge) - unloaded) / nudge
    held = [0.0, 0.0]
    for scene, travel in zip(scenes, travels, strict=False):
        if compliance <= 0:
            raise _Restless("The probe does not give way to a force. Is it on a part that is held?")
        force = 2 * held[-1] - held[-2]
        off = miss(scene, force)
        for _ in range(_MOST_TRIES):
            if abs(off) <= _NEAR_ENOUGH * max(abs(travel), 1e-3 * reach, 1e-6 * scene.voxel_size):
                break
            change, before = -off / compliance, off
            force += change
            off = miss(scene, force)
            compliance = max((off - before) / change, compliance / 10)
        else:
            raise _Restless("No steady force holds the tip in place: the body buckles.")
        held.append(force - off / compliance)
        yield held[-1]


def _touching(scene: VoxelScene, key: str, axis: int) -> Array:
    """The voxels on a load cell: the probe's whole face if that pushes ahead, or else its row across."""
    probe = scene.probes[key]
    assert probe.type == "point"
    face = figures.flat_face(scene.voxels, probe.cell, FACES.index(probe.face))
    return face[face[:, axis] == probe.cell[axis]] if len(face) else np.array([probe.cell])
