"""What a search can maximise."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from voxelgait.errors import SceneError, suggest
from voxelgait.optimize import cable_measures, voxel_measures
from voxelgait.optimize.schedule import Outcome
from voxelgait.optimize.settings import Settings
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Bounds, Scene
from voxelgait.physics.trace import Trace
from voxelgait.physics.voxel.scene import VoxelScene

Function = Callable[[Scene, Trace], float]
FUNCTION = "python"  # stands for the user's function in saved settings
NAMED = {
    "reward": "The task's reward",
    "distance": "Distance",
    "speed": "Speed",
    "direction": "Along a direction",
    "left": "Turn left",
    "right": "Turn right",
    "economy": "Distance for air used",
    "reach": "Reach a point",
    "approach": "Come near the goal",
    "escape": "Get out of the cage",
    "workspace": "Largest workspace",
    "few-voxels": "Few voxels",
    "few-muscles": "Few muscles",
}
NEEDED_SIGNALS = {"left": "heading", "right": "heading", "economy": "air", "approach": "goal_distance"}
# Scenes with one of these signals have a task other than travel.
TASKS = {
    "-mean:error": "Least tracking error",
    "final:lift": "Lift",
    "-final:goal_distance": "Reach the goal",
}
SUMMARIES: dict[str, Callable[[Array], float]] = {
    "final": lambda values: values[-1],
    "mean": lambda values: values[:-1].mean(),
    "peak": np.max,
    "gain": lambda values: values[-1] - values[0],
}


@dataclass(frozen=True)
class Objective:
    label: str
    unit: str
    measure: Callable[[Outcome], float]
    signals: Callable[[Scene], Sequence[str]] = lambda scene: ()  # needed besides x, y and z
    dense: bool = False  # looks inside cycles, not just at their ends
    periodic: bool = True  # False scores the scene's whole duration even if it has a cycle
    travels: bool = False  # a robot that stays put cannot do well
    still: bool = False  # follows from the scene alone, so no time is simulated
    search: Mapping[str, Bounds] | None = None  # what to vary by default, if not the scene's usual parameters


def make_objective(
    name: str, scene: Scene, settings: Settings, function: Function | None = None
) -> Objective:
    """One of NAMED, the user's function, or [-][final|mean|peak|gain:]SIGNAL."""
    each = "/cycle" if scene.cycle() else ""
    needed = [NEEDED_SIGNALS[name]] if name in NEEDED_SIGNALS else []
    if needed and scene.signal(needed[0]) is None:
        raise SceneError(f"The objective '{name}' needs the signal '{needed[0]}', which this scene lacks.")
    match name:
        case "reward":
            if not scene.has_task:
                raise SceneError("The objective 'reward' needs a task. Choose one, such as --task walk.")
            return Objective("Reward", "", lambda run: run.trace["reward"][-1], periodic=False)
        case "distance":
            return Objective("Travel", f"m{each}", Outcome.travel, travels=True)
        case "speed":
            return Objective(
                "Speed",
                "m/s",
                lambda run: run.travel() / (run.scene.cycle() or run.scene.duration),
                travels=True,
            )
        case "direction":
            way = np.array(settings.direction)
            return Objective("Travel", f"m{each}", lambda run: run.travel_along(way), travels=not way[2])
        case "left" | "right":
            sign = 1 if name == "left" else -1
            return Objective(
                f"Turn {name}", f"rad{each}", lambda run: (sign * run.turns()).min(), lambda _: needed
            )
        case "economy":
            return Objective("Travel for air", "m/m³", _economy, lambda _: needed, travels=True)
        case "approach":
            return Objective("Approach to the goal", "m", _approach, lambda _: needed)
        case "workspace":
            volume, anchors = cable_measures.workspace_volume(scene), cable_measures.anchor_bounds(scene)
            return Objective("Workspace", "m³", lambda run: volume(run.scene), still=True, search=anchors)
        case "reach" | "escape" | "few-voxels" | "few-muscles":
            return _of_body(name, scene, settings)
    if name == FUNCTION:
        return Objective(
            "Fitness", "", lambda run: _call(function, run), lambda robot: list(robot.signals()), dense=True
        )
    return _of_signal(name, scene)


def signal_of(name: str) -> str:
    """The signal in an objective such as -peak:tilt."""
    return name.removeprefix("-").rpartition(":")[2]


def objectives_for(scene: Scene | None) -> dict[str, str]:
    """What suits a scene's gait, or with None a new body, each with its title. The likeliest is first."""
    names = ["distance", "speed", "direction", *NEEDED_SIGNALS]
    if scene is None:
        return {name: NAMED[name] for name in [*names, "reach"] if name not in ("economy", "approach")}
    tasks = {name: title for name, title in TASKS.items() if scene.signal(name.rpartition(":")[2])}
    if scene.kind == "cable" and scene.signal("error"):
        tasks["workspace"] = NAMED["workspace"]
    if scene.has_task:
        tasks = {"reward": NAMED["reward"]}
    return tasks | {n: NAMED[n] for n in names if n not in NEEDED_SIGNALS or scene.signal(NEEDED_SIGNALS[n])}


def _of_body(name: str, scene: Scene, settings: Settings) -> Objective:
    if not isinstance(scene, VoxelScene):
        raise SceneError(f"The objective '{name}' is for robots made of voxels.")
    match name:
        case "reach":
            target = np.array(settings.target)
            return Objective(
                "Minus the gap",
                "m",
                lambda run: -voxel_measures.gap(run, target),
                voxel_measures.surface_signals,
                periodic=False,
            )
        case "escape":
            if not scene.world.obstacles:
                raise SceneError(
                    "The objective 'escape' needs obstacles, such as the preset 'escaping' adds."
                )
            return Objective(
                "Way out",
                "m",
                voxel_measures.way_out,
                lambda robot: voxel_measures.surface_signals(robot, "x"),
            )
        case "few-voxels":
            return Objective("Minus the voxels", "", lambda run: -voxel_measures.count_voxels(run))
    return Objective("Minus the muscles", "", lambda run: -voxel_measures.count_muscles(run))


def _of_signal(name: str, scene: Scene) -> Objective:
    sign = -1 if name.startswith("-") else 1
    summary, _, signal = name.removeprefix("-").rpartition(":")
    summary = summary or "final"
    if summary not in SUMMARIES:
        raise SceneError(f"'{summary}' is no way to sum up a signal. {suggest(summary, SUMMARIES)}")
    found = scene.signal(signal)
    if found is None:
        advice = suggest(signal, [*NAMED, *scene.signals()])
        raise SceneError(f"'{signal}' is neither an objective nor a signal of this scene. {advice}")
    return Objective(
        f"{'Minus the ' + summary if sign < 0 else summary.capitalize()} {signal}",
        found.unit,
        lambda run: sign * SUMMARIES[summary](run.scored(signal)),
        lambda robot: (signal,),
        dense=summary in ("mean", "peak"),
    )


def _call(function: Function | None, run: Outcome) -> float:
    assert function, "a run that is only opened scores nothing"
    return function(run.scene, run.trace)


def _approach(run: Outcome) -> float:
    """Moving never costs anything, so a first clumsy mover beats a creature that lies still."""
    distances = run.trace["goal_distance"]
    return float(distances[0] - distances.min())


def _economy(run: Outcome) -> float:
    air = run.rates(run.trace["air"]).mean()
    return run.travel() / air if air > 0 else 0.0
