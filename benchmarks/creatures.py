"""In how many of 20 runs each graph creature does what it should, and how fast it runs.

    python -m benchmarks.creatures [FOLDER] [--seeds FIRST COUNT] [--stiffness K...] [--damping C...]

FOLDER holds the published programs as rod.txt, roller.txt and tetrad.txt. Without it, our examples are run.
Each stiffness is tried with each damping, which is how the defaults were searched for.
"""

import argparse
import itertools
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from voxelgait import load
from voxelgait.physics.graph.scene import NODE_RADIUS, GraphScene
from voxelgait.physics.graph.simulation import GraphSimulation
from voxelgait.physics.simulation import Action

Trial = Callable[[GraphScene, int], Iterator[tuple[str, bool]]]


def counted(trial: Trial) -> Callable[..., Counter[str]]:
    def count(scene: GraphScene, seeds: range = range(20)) -> Counter[str]:
        runs: Counter[str] = Counter()
        for seed in seeds:
            runs.update({claim: int(holds) for claim, holds in trial(scene, seed)})
        return runs

    return count


def differentiated(simulation: GraphSimulation) -> np.ndarray:
    return simulation.creature.values("p3") >= 0.5


def is_tetrad(simulation: GraphSimulation) -> bool:
    return (*simulation.read(["nodes", "edges"]).values(), differentiated(simulation).sum()) == (4, 6, 1)


@counted
def rod(scene: GraphScene, seed: int) -> Iterator[tuple[str, bool]]:
    simulation = scene.simulation(seed)
    earlier, later = simulation.sample([45, 80], ["nodes"])["nodes"]
    yield "stops with 15 to 60 nodes", 15 <= earlier == later <= 60
    positions = simulation.creature.position[: int(later)]
    length, width, _ = np.linalg.svd(positions - positions.mean(0), compute_uv=False)
    yield "is twice as long as wide", length >= 2 * width


@counted
def roller(scene: GraphScene, seed: int) -> Iterator[tuple[str, bool]]:
    end = scene.replace({"goal.x": 20}).simulation(seed).sample([60])
    yield "has 8 nodes and 28 edges", (end["nodes"][0], end["edges"][0]) == (8, 28)
    yield "is within 3 m of a goal 20 m away at 60 s", end["goal_distance"][0] <= 3


@counted
def tetrad(scene: GraphScene, seed: int) -> Iterator[tuple[str, bool]]:
    simulation = scene.replace({"goal.x": 10}).simulation(seed)
    nearest = simulation.sample(range(81), ["goal_distance"])["goal_distance"].min()
    yield "is a tetrahedron with one differentiated node at 80 s", is_tetrad(simulation)
    heights = simulation.creature.values("z")
    yield "stands, with a node more than 0.5 m off the floor, at 80 s", heights.max() - NODE_RADIUS > 0.5
    grown, special = simulation.save_state(), differentiated(simulation)
    numbers = simulation.creature.number[: len(special)].copy()
    later = simulation.sample(range(81, 301), ["goal_distance"])["goal_distance"].min()
    yield "comes within 2 m of a goal 10 m away by 300 s", min(nearest, later) <= 2

    def after_losing(candidates: np.ndarray) -> GraphSimulation:
        simulation.load_state(grown)
        simulation.send(Action("kill", int(candidates[seed % len(candidates)])))
        simulation.advance_to(160)
        return simulation

    yield (
        "loses an ordinary node: the tetrahedron is back in 80 s",
        is_tetrad(after_losing(numbers[~special])),
    )
    healed = after_losing(numbers[special])
    yield "loses the differentiated node: there is a new one in 80 s", differentiated(healed).any()
    yield "loses the differentiated node: exactly the tetrahedron is back", is_tetrad(healed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--seeds", nargs=2, type=int, default=(0, 20))
    parser.add_argument("--stiffness", nargs="+", type=float)
    parser.add_argument("--damping", nargs="+", type=float)
    given = parser.parse_args()
    seeds = range(given.seeds[0], sum(given.seeds))
    for name, trial in (("rod", rod), ("roller", roller), ("tetrad", tetrad)):
        scene = load(given.folder / f"{name}.txt" if given.folder else name)
        assert isinstance(scene, GraphScene)
        springs = given.stiffness or [scene.physics.stiffness], given.damping or [scene.physics.damping]
        for stiffness, damping in itertools.product(*springs):
            sprung = scene.replace({"physics.stiffness": stiffness, "physics.damping": damping})
            print(f"{name}, with edges of {stiffness:g} N/m and {damping:g} N·s/m")
            for claim, runs in trial(sprung, seeds).items():
                print(f"{runs:5} of {len(seeds)}  {claim}")
            simulation, began = sprung.simulation(), time.process_time()
            simulation.advance_to(1000)
            print(f"  {1000 / (time.process_time() - began):,.0f} times real time\n")


if __name__ == "__main__":
    main()
