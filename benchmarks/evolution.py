"""How quickly gaits are scored, and what evolution finds.

python -m benchmarks.evolution [speed] [gaits] [robust] [walking] [paper] [--engine BINARY] [--keep DIR]

Only `speed` runs by default; BINARY is evosoro's land-and-water engine. The others take minutes, so
--keep keeps their runs and resumes them.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import voxelgait as vg
from benchmarks.common import run_voxelyze
from voxelgait.optimize.gaits.variation import draw_trials
from voxelgait.optimize.scoring import Scorer
from voxelgait.optimize.settings import Settings, Variation
from voxelgait.optimize.workers import Workers
from voxelgait.physics.voxel.mechanics import Mechanics

SEEDS = (1, 2, 3)
# The phases of the best gaits that we made without a search, all at duty 0.5.
HAND_MADE = {
    "worm": {"wave": (0, 0.2, 0.4, 0.6, 0.8)},
    "snake": {"opposed waves": (0, 0.25, 0.5, 0.75, 0.5, 0.75, 0, 0.25)},
    "quadruped": {
        "bound": (0, 0, 0.5, 0.5, 0, 0, 0.5, 0.5, 0, 0.25, 0.5),
        "trot": (0, 0.5, 0.5, 0, 0.25, 0.75, 0.75, 0.25, 0.25, 0.5, 0.75),
    },
}


def with_phases(scene, phases, **others):
    changes = {}
    for key, phase in zip(scene.gait.channels, phases, strict=True):
        values = {"phase": float(phase), "duty": 0.5} | others
        changes |= {f"gait.channels.{key}.{name}": value for name, value in values.items()}
    return scene.replace(changes)


def hand_made(name):
    return {title: with_phases(vg.load(name), phases) for title, phases in HAND_MADE[name].items()}


def travel(robots):
    """In metres for each cycle, as a search would score it."""
    scorer = Scorer(robots[0], Settings())
    with Workers() as workers:
        overrides = [dict(robot) for robot in robots]
        traces = workers.simulate(robots[0], overrides, scorer.schedule, signals=scorer.signals(robots[0]))
    return np.array([scorer.score(r, t).fitness or 0 for r, t in zip(robots, traces, strict=True)])


def timed_run(folder, scene, **settings):
    """The run and its CPU time, which is kept beside the folder so that a resumed run counts all of it."""
    clock = folder.with_suffix(".seconds")
    began = time.process_time() - (float(clock.read_text()) if clock.exists() else 0)

    def note_time(run):
        clock.write_text(str(time.process_time() - began))

    run = vg.evolve(scene, folder, resume=True, on_generation=note_time, **settings)
    return run, float(clock.read_text())


def speed(folder, engine):
    """Worm gaits for each core-second: sine gaits, one cycle to settle and two scored."""
    worm = with_phases(vg.load("worm"), HAND_MADE["worm"]["wave"], shape="sine")
    vg.simulate(worm, 1e-3)  # compile
    vg.evolve(worm, folder / "warm-up", population=3, generations=1)
    rates = {}
    for title, settings in (
        ("full model", {"screening": 1, "generations": 3}),
        ("screened", {"generations": 25}),
    ):
        began = time.process_time()
        run = vg.evolve(worm, folder / title, workers=1, seed=1, **settings)
        rates[title] = run.evaluations / (time.process_time() - began)
    factors = sorted({point.screen_factor for point in run.curve}, reverse=True)
    print(f"Whole runs, with baselines, checks and checkpoints. Screening factors: {factors}")
    if engine:
        gaits = [run.scene_of(record) for record in (run.records[0], run.records[-1])]
        rates["C++"] = len(gaits) / sum(engine_seconds(engine, gait, folder) for gait in gaits)
    for title, rate in rates.items():
        against = "C++" if engine else "full model"
        print(f"  {title}: {rate:.2f} gaits a core-second, {rate / rates[against]:.1f} times the {against}")


def engine_seconds(engine, gait, folder):
    """To be fair to it, its corner blocks are as soft as those we step, and it looks for no collisions."""
    stepped = float(Mechanics(gait).modulus.max())
    changes = {"materials.corner.rigid": False, "materials.corner.modulus": stepped}
    changes |= {"world.self_collision": False, "duration": 3 * gait.cycle()}
    vg.save(gait.replace(changes), folder / "worm.vxa", dialect="evosoro-water")
    return run_voxelyze(engine, (folder / "worm.vxa").read_text(encoding="latin-1"))[0]


def gaits(folder):
    for name, seeds in (("worm", SEEDS), ("snake", SEEDS[:1]), ("quadruped", SEEDS[:1])):
        made = hand_made(name)
        shipped, *others = travel([vg.load(name), *made.values()]) * 1e3
        listed = ", ".join(f"{title} {value:.1f}" for title, value in zip(made, others, strict=True))
        print(f"{name}, in mm/cycle: shipped {shipped:.1f}, {listed}")
        for seed in seeds:
            run, seconds = timed_run(folder / f"{name}-{seed}", next(iter(made.values())), seed=seed)
            best, random = run.best_fitness * 1e3, run.baselines["random_median"] * 1e3
            print(
                f"  seed {seed}: {best:.1f}, {best / max(others):.2f} times the best hand-made gait and "
                f"{best / random:.1f} times the median random one, in {seconds:.0f} CPU-s"
            )


def robust(folder):
    plain = vg.load("worm")
    run, seconds = timed_run(folder / "robust", plain, preset="robust", seed=1)
    unseen = draw_trials(plain, Variation(), 160, seed=1000)
    print(f"worm on {len(unseen)} unseen sets of cubes, in mm/cycle; the robust run took {seconds:.0f} CPU-s")
    for title, gait in (("plain", plain), ("robust", run.best_scene)):
        nominal, *runs = travel([gait, *(gait.replace(trial.overrides(gait)) for trial in unseen)]) * 1e3
        worst = np.mean(sorted(runs)[: len(runs) // 10])
        print(
            f"  {title}: mean of the worst tenth {worst:.1f}, "
            f"median {np.median(runs):.1f}, equal cubes {nominal:.1f}"
        )


def walking(folder):
    for seed in SEEDS:
        run, seconds = timed_run(folder / f"walking-{seed}", None, preset="walking", seed=seed, workers=2)
        robot = run.best_scene
        low, high = robot.voxels.bounds()
        length = (high - low).max() * robot.voxel_size
        covered = np.hypot(*vg.simulate(robot, 10 * robot.cycle()).displacement[:2])
        print(
            f"walking, seed {seed}: {covered / length:.2f} lengths in its first 10 cycles, "
            f"after {seconds:.0f} CPU-s"
        )


def paper(folder):
    run, seconds = timed_run(folder / "paper", hand_made("worm")["wave"], preset="sui", seed=1)
    factors = sorted({point.screen_factor for point in run.curve}, reverse=True)
    print(
        f"150 by 500, phases only: {run.readable(run.best_fitness)} against the wave's "
        f"{run.readable(run.baselines['wave'])}, in {seconds:.0f} CPU-s; "
        f"{run.simulations:,} runs, at factors {factors}"
    )


def main():
    searches = {part.__name__: part for part in (gaits, robust, walking, paper)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default="speed", choices=["speed", *searches])
    parser.add_argument("--engine", type=Path)
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        if "speed" in arguments.parts:
            speed(Path(scratch), arguments.engine)
        for name, part in searches.items():
            if name in arguments.parts:
                part(folder)


if __name__ == "__main__":
    main()
