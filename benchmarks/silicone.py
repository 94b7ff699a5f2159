"""Fits `real-beam` to the unloaded takes of a real beam, and predicts its takes with 52 g on the tip.

python -m benchmarks.silicone          # the example's values, which are the fit's
python -m benchmarks.silicone --fit    # fit them again first: a few minutes
"""

import argparse

import numpy as np
from scipy.optimize import curve_fit

import voxelgait as vg
from voxelgait.physics.frame import Array
from voxelgait.workflows.calibration import example

LOADS = {"unloaded": 0.0, "52g": 0.052}


def ringing(times: Array, values: Array) -> tuple[float, float]:
    """The frequency and damping ratio of a damped cosine about a level that creeps with log(time)."""

    def curve(t: Array, *unknowns: float) -> Array:
        frequency, ratio, amplitude, phase, level, creep = unknowns
        angle = 2 * np.pi * frequency * t
        return level + creep * np.log(t) + amplitude * np.exp(-ratio * angle) * np.cos(angle + phase)

    rows = (times > example.RINGING[0]) & (times < example.RINGING[1])
    times, values = times[rows], values[rows]
    spectrum = np.abs(np.fft.rfft(values - values.mean(), 4096))
    guess = np.fft.rfftfreq(4096, times[1] - times[0])[spectrum.argmax()]
    found, _ = curve_fit(curve, times, values, [guess, 0.05, values.std(), 0, values.mean(), 0])
    return found[0], found[1]


def compare(scene: vg.Scene, load: str) -> list[tuple[float, tuple[float, float], tuple[float, float]]]:
    """For each take: the RMSE with nothing aligned, and the real and the simulated ringing."""
    takes = [example.read_take(f"{load}-{letter}") for letter in "ab"]
    times = takes[0].times
    run = scene.replace({"regions.weight.mass": LOADS[load]}).simulation()
    tip = run.sample(times, [example.SIGNAL])[example.SIGNAL]
    return [
        (np.sqrt(np.mean((tip - take.values) ** 2)), ringing(times, take.values), ringing(times, tip))
        for take in takes
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    scene = vg.load(example.SCENE)
    if parser.parse_args().fit:
        fit = vg.calibrate(
            scene,
            example.unloaded(),
            example.BOUNDS,
            signal=example.SIGNAL,
            align=example.ALIGN,
            span=example.RINGING,
        )
        print(fit.parameters, f"RMSE {1e3 * fit.mse**0.5:.2f} mm", *fit.warnings, sep="\n")
        print(*(outcome.after.alignment for outcome in fit.outcomes), sep="\n")
        scene = fit.scene
    print("| Take | RMSE, mm | Real Hz | Simulated Hz | Real damping ratio | Simulated |")
    for load in LOADS:
        for letter, (rmse, real, own) in zip("ab", compare(scene, load), strict=True):
            figures = f"{1e3 * rmse:.2f} | {real[0]:.2f} | {own[0]:.2f} | {real[1]:.3f} | {own[1]:.3f}"
            print(f"| {load} {letter} | {figures} |")


if __name__ == "__main__":
    main()
