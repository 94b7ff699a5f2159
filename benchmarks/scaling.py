"""How the voxel engine's time and memory grow with the body, what threads give, and the worm's pace."""

import time
import tracemalloc

import numpy as np

import voxelgait
from benchmarks.common import cpu_seconds
from voxelgait import VoxelScene
from voxelgait.physics.voxel.voxels import Voxels

STRETCHES, VOXEL_STEPS = 10, 8_000_000


def pulsing(cells: np.ndarray) -> VoxelScene:
    """All muscle, on the floor, with self-collision."""
    return VoxelScene(
        voxel_size=0.01,
        materials={"muscle": {"modulus": 1e6, "expansion": 1, "channel": "1"}},
        gait={"period": 0.5, "channels": {"1": {"shape": "sine", "amplitude": 0.05}}},
        voxels=Voxels(cells, "muscle", phase=cells[:, 0] / 50),
    )


def solid(*size: int) -> np.ndarray:
    return np.argwhere(np.ones(size, bool))


def frame(edge: int) -> np.ndarray:
    """The twelve edges of a cube, which leave nearly all of its box empty."""
    cells = solid(edge, edge, edge)
    return cells[((cells < 2) | (cells >= edge - 2)).sum(1) >= 2]


def costs(runs: list[tuple[np.ndarray, int]]) -> list[float]:
    """Wall-clock nanoseconds a voxel-step for each (cells, threads), as the best of its stretches.

    The runs take turns, so that a busy spell of the machine falls on them all.
    """
    simulations = [pulsing(cells).simulation(threads=threads) for cells, threads in runs]
    best = [np.inf] * len(runs)
    for _ in range(STRETCHES):
        for index, (simulation, (cells, _)) in enumerate(zip(simulations, runs, strict=True)):
            before, began = simulation.steps, time.perf_counter()
            simulation.advance_to(simulation.time + VOXEL_STEPS // len(cells) * simulation.step)
            steps = simulation.steps - before  # violent motion shortens them
            best[index] = min(best[index], (time.perf_counter() - began) / (steps * len(cells)) * 1e9)
    return best


def memory(cells: np.ndarray, drag: float = 0) -> tuple[float, float]:
    """Bytes for each voxel, the scene's included: while running, and at the peak of setting up."""
    tracemalloc.start()
    simulation = pulsing(cells).replace({"world.fluid_drag": drag}).simulation(threads=1)
    simulation.advance_to(2 * simulation.step)
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return held / len(cells), peak / len(cells)


def main() -> None:
    worm = voxelgait.load("worm")
    voxelgait.simulate(worm, 0.1)  # compile
    pace = 20 / cpu_seconds(lambda: voxelgait.simulate(worm, 20), repeats=3)
    print(f"The worm, with every signal sampled at 100 Hz: {pace:.0f} times real time\n")
    print("| Body | Voxels | ns a voxel-step | Over the first | Bytes a voxel, and at the peak | In water |")
    print("|---|--:|--:|--:|--:|--:|")
    bodies = {
        "block": solid(10, 10, 10),
        "larger block": solid(25, 20, 20),
        "largest block": solid(50, 50, 40),
        "frame in a 200³ box": frame(200),
    }
    memory(solid(2, 2, 2), 100)  # compile
    spent = costs([(cells, 1) for cells in bodies.values()])
    for (name, cells), each in zip(bodies.items(), spent, strict=True):
        sizes = " | ".join("{:.0f}, {:.0f}".format(*memory(cells, drag)) for drag in (0, 100))
        print(f"| {name} | {len(cells):,} | {each:.1f} | {each / spent[0]:.2f} | {sizes} |")
    cells = solid(32, 25, 25)
    one, two = costs([(cells, 1), (cells, 2)])
    print(f"\nTwo threads on {len(cells):,} voxels: {one / two:.2f} times one")


if __name__ == "__main__":
    main()
