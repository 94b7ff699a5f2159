"""The magnet examples: what they cost, how they bear small changes, and what is best built from six cubes.

python -m benchmarks.magnets cost examples arrange row tee
"""

import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import voxelgait as vg
from benchmarks.common import cpu_seconds
from voxelgait.optimize.arrangements import shapes
from voxelgait.optimize.arrangements.kit import Kit
from voxelgait.optimize.presets import PRESETS
from voxelgait.optimize.run import Run, make_search
from voxelgait.optimize.scoring import Scorer
from voxelgait.optimize.settings import Settings
from voxelgait.physics.variants import finer_model

SEEDS, CUBES = (0, 1, 2), 6
TEE = "0,0,1 1,0,1 2,0,0 2,0,1 3,0,1 4,0,1"  # the arrangement that is usually fastest
RESULTS = {"docking": ("joints", "body.loose.x"), "parting": ("joints",), "conveyor": ("body.tray.x",)}


def cost() -> None:
    worms = [vg.load(name) for name in ("worm", "magnet-worm")]
    turns = [
        [cpu_seconds(partial(vg.simulate, worm, 10, signals=["x"])) for worm in worms] for _ in range(15)
    ]
    welded, joined = map(min, zip(*turns, strict=True))  # in turns, so that a busy spell falls on both
    print(
        f"magnet-worm costs {joined / welded:.2f} times the welded worm, at {10 / joined:.0f} times real time"
    )


def examples() -> None:
    for name, signals in RESULTS.items():
        for change, scene in _variants(vg.load(name)):
            simulation = scene.simulation()
            simulation.advance_to(scene.duration)
            print(name, change, simulation.read(signals), [event.text for event in simulation.events()])


def _variants(scene: vg.Scene) -> Iterator[tuple[str, vg.Scene]]:
    yield "as shipped", scene
    yield "half the step", scene.replace({"solver.step_scale": 0.5})
    gains = [f"pneumatics.{name}_gain" for name in ("inflate", "vacuum")]
    for factor in (0.95, 1.05):
        yield f"strength × {factor}", scene.replace({path: factor * scene.get(path) for path in gains})


def arrange() -> None:
    for seed in SEEDS:
        run = _evolved(None, preset="arrange", cubes=CUBES, seed=seed)
        for robot in run.gallery:
            mark = ", the winner" if robot == run.winner else ""
            print(f"  {run.figures(robot)}: {robot.genome['places']}{mark}", flush=True)


def plain_search(places: shapes.Places) -> None:
    """One arrangement, with a plain gait search of about as long. The row is the baseline."""
    preset = PRESETS["arrange"]
    settings = preset.settings({"cubes": CUBES})
    cubes = preset.stage(None, settings)
    robot = cubes.replace(Kit(cubes).changes(places))
    budget = {name: getattr(settings, name) for name in ("population", "settle_cycles", "cycles")}
    long_run = make_search(cubes, settings).scorer.schedule.cycles
    for seed in SEEDS:
        run = _evolved(robot, seed=seed, leaders=0, generations=50, **budget)
        best, longer = run.best_scene, run.settings.model_copy(update={"cycles": long_run})
        figures = [run.best_fitness, travel(best, longer), travel(finer_model(best)[1], longer)]
        print("  {}, {} in the long run, {} if twice as fine".format(*map(run.readable, figures)), flush=True)


def _evolved(scene: vg.Scene | None, **settings: Any) -> Run:
    began = time.process_time()
    with TemporaryDirectory() as folder:
        run = vg.evolve(scene, Path(folder, "run"), workers=1, **settings)
    print(f"Seed {settings['seed']}, {time.process_time() - began:.0f} CPU-seconds")
    return run


def travel(scene: vg.Scene, settings: Settings) -> float:
    scorer = Scorer(scene, settings)
    trace = scene.simulation().sample(scorer.schedule(scene), scorer.signals(scene))
    return scorer.score(scene, trace).fitness


if __name__ == "__main__":
    benchmarks = {"cost": cost, "examples": examples, "arrange": arrange}
    benchmarks["row"] = partial(plain_search, shapes.row(CUBES))
    benchmarks["tee"] = partial(plain_search, shapes.read(TEE))
    for word in sys.argv[1:]:
        benchmarks[word]()
