"""Solid elements against converged finite-element answers, and their speed.

python -m benchmarks.cavities ANSWERS.json                  errors, with 1, 2 and 4 voxels through a wall
python -m benchmarks.cavities ANSWERS.json --calculix ccx   the cube's time beside CalculiX
python -m benchmarks.cavities --steps                       a solid's step beside a beam's
python -m benchmarks.cavities --examples                    the worm, the gripper, and 50 cycles of the cube
"""

import argparse
import json
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.calculix import inflate_cube
from benchmarks.common import cpu_seconds
from voxelgait import Voxels, VoxelScene, load, simulate
from voxelgait.physics.frame import Array

Case = dict[str, Any]
_TIMED_KPA = 2.5
_VOXEL_STEPS = 3e7


def scene_of(answers: dict[str, Any], name: str, millimetres: float) -> VoxelScene:
    """A clamped case gets one more layer of voxels, before its first, for the clamp to hold."""
    case, filled = answers["cases"][name], dict[tuple[int, ...], str]()

    def cells_in(box: Any) -> list[tuple[int, ...]]:
        low, high = np.rint(np.transpose(box) / millimetres).astype(int)
        return list(map(tuple, (np.argwhere(np.ones(high - low)) + low).tolist()))

    for solid in case["solids"]:
        filled |= dict.fromkeys(cells_in(solid["box"]), solid["material"])
    for cell in {cell for box in case["cavities"]["main"] for cell in cells_in(box)}:
        del filled[cell]
    clamp = {"low": (-1, -1e3, -1e3), "high": (0, 1e3, 1e3), "fixed": dict.fromkeys("xyz", True)}
    if case["clamp"]:
        filled |= {(-1, y, z): material for (x, y, z), material in filled.items() if x == 0}
    materials = {
        key: {"yeoh": (own["C10"], own["C20"], own["C30"]), "density": own["density"]}
        for key, own in answers["materials"].items()
    }
    return VoxelScene(
        voxel_size=millimetres / 1e3, voxels=Voxels(list(filled), list(filled.values()))
    ).replace(
        {
            "materials": materials,
            "solver.element": "solid",
            "world": {"gravity": 0, "floor": False, "self_collision": False},
            "cavities.main": {"at": cells_in(case["cavities"]["main"][0])[0]},
            "regions": {"clamp": clamp} if case["clamp"] else {},
        }
    )


def solve(scene: VoxelScene, prescribed: dict[str, Any], point: Array) -> tuple[Array, float]:
    """A point's displacement in mm, and the pressure in kPa."""
    held = {"pressure": prescribed["kPa"][0] * 1e3} if "kPa" in prescribed else prescribed
    static = scene.replace({f"cavities.main.{name}": value for name, value in held.items()}).static()
    corner = "_".join(str(round(part / (scene.voxel_size * 1e3))) for part in point)
    simulation = static.simulation(threads=1)
    simulation.advance_to(static.duration)
    *shift, pressure = simulation.read(
        [*(f"corner.{corner}.{axis}" for axis in "xyz"), "cavity.main.pressure"]
    ).values()
    return np.array(shift) * 1e3, pressure / 1e3


def errors(answers: dict[str, Any], name: str, millimetres: float) -> Iterator[tuple[Case, float, float]]:
    """For each answer: what is prescribed, the relative error at the first probe, and the pressure in kPa."""
    scene, case = scene_of(answers, name, millimetres), answers["cases"][name]
    probe, point = next(iter(case["probes"].items()))
    for answer in case["answers"]:
        shift, pressure = solve(scene, answer["prescribed"], point)
        yield (
            answer["prescribed"],
            float(np.linalg.norm(shift - answer[probe]) / np.linalg.norm(answer[probe])),
            pressure,
        )


def print_errors(answers: dict[str, Any], names: list[str], meshes: slice) -> None:
    for name in names:
        for millimetres in answers["cases"][name]["voxel_mm"][meshes]:
            began = time.process_time()
            for prescribed, error, pressure in errors(answers, name, millimetres):
                spent, began = time.process_time() - began, time.process_time()
                print(
                    f"{name} {millimetres} {prescribed}: {error:.2%}, {pressure:.3f} kPa, {spent:.1f} s",
                    flush=True,
                )


def beside_calculix(answers: dict[str, Any], program: str) -> None:
    case = answers["cases"]["cube"]
    (true,) = (own["face_centre"][0] for own in case["answers"] if own["prescribed"] == {"kPa": [_TIMED_KPA]})
    scene, point = scene_of(answers, "cube", case["voxel_mm"][0]), case["probes"]["face_centre"]
    error = abs(solve(scene, {"kPa": [_TIMED_KPA]}, point)[0][0] / true - 1)
    ours = cpu_seconds(lambda: solve(scene, {"kPa": [_TIMED_KPA]}, point), 3)
    print(f"voxelgait, whole cube: {error:.1%} off, {ours:.2f} s")
    for whole in (True, False):
        for across in range(1, 7):
            shift, spent = inflate_cube(
                program, answers["materials"]["ecoflex-00-30"], _TIMED_KPA, across, whole
            )
            if abs(shift / true - 1) <= error:  # the coarsest mesh that is as good
                part = "whole cube" if whole else "an eighth"
                print(f"CalculiX, {part}: {abs(shift / true - 1):.1%} off, {spent / ours:.1f} times our time")
                break


def print_steps() -> None:
    for side in (10, 22, 46):
        block = VoxelScene.from_array(np.ones((side,) * 3, int), [{}], voxel_size=0.005)
        costs = [_step_cost(block.replace({"solver.element": element})) for element in ("beam", "solid")]
        print(f"{side**3:,} voxels: solid {costs[1]:.1f} ns, {costs[1] / costs[0]:.2f} times a beam's")


def _step_cost(scene: VoxelScene) -> float:
    """Nanoseconds for a voxel-step, of a block that settles on the floor."""
    simulation, least = scene.simulation(threads=1), np.inf
    for _ in range(5):
        before, until = (
            simulation.steps,
            simulation.time + scene.time_step() * _VOXEL_STEPS / len(scene.voxels),
        )
        least = min(
            least, cpu_seconds(lambda until=until: simulation.advance_to(until)) / (simulation.steps - before)
        )
    return least / len(scene.voxels) * 1e9


def print_examples() -> None:
    worm = load("hollow-worm")
    for scale in (1, 0.5):
        simulation = worm.replace({"solver.step_scale": scale}).simulation()
        start = simulation.sample([2], ["x"])["x"][0]
        spent = cpu_seconds(partial(simulation.advance_to, 8))
        travel = (simulation.read(["x"])["x"] - start) / 3
        print(f"hollow-worm, step {scale}: {travel * 1e3:.1f} mm a cycle, {6 / spent:.1f} times real time")
    heights = load("gripper").simulation().sample([2.4, 12.4, 14], ["body.block.z"])["body.block.z"] * 1e3
    print(f"gripper: slips {heights[0] - heights[1]:.3f} mm in 10 s, and ends at {heights[2]:.1f} mm")
    signals = ["cavity.cube1.pressure", "cavity.cube1.volume", "corner.4_4_1.z", "corner.4_4_7.z"]
    pressure, volume, floor, roof = simulate(load("hollow-cube"), 100, signals=signals).signals.values()
    print(f"hollow-cube, 50 cycles: down to {pressure.min() / 1e3:.1f} kPa and {volume.min() * 1e6:.1f} mL;")
    print(f"  its floor and roof come within {(0.045 + roof - floor).min() * 1e3:.2f} mm")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("answers", type=Path, nargs="?")
    parser.add_argument("--case", choices=["cube", "finger"])
    parser.add_argument("--meshes", type=int, nargs=2, default=(0, 3), help="from and to, counted from 0")
    parser.add_argument("--calculix", help="the ccx program")
    parser.add_argument("--steps", action="store_true")
    parser.add_argument("--examples", action="store_true")
    given = parser.parse_args()
    if given.steps:
        print_steps()
    elif given.examples:
        print_examples()
    elif given.calculix:
        beside_calculix(json.loads(given.answers.read_bytes()), given.calculix)
    else:
        print_errors(
            json.loads(given.answers.read_bytes()),
            [given.case] if given.case else ["cube", "finger"],
            slice(*given.meshes),
        )
