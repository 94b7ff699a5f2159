"""A virtual tensile test, and a material's curve fitted to a real one."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.errors import VoxelgaitError
from voxelgait.jobs import Progress
from voxelgait.optimize.calibration.comparison import Errors
from voxelgait.physics.frame import Array
from voxelgait.physics.model import Vector
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.rubber import YEOH_STRAIN, yeoh_terms
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import Voxels
from voxelgait.physics.voxel.world import Freedoms, Region, World

LENGTH, WIDTH, EDGE = 9, 2, 0.003  # voxels, voxels, metres
SLOWNESS = 400  # the pull lasts this many crossings of a wave, or relaxation times, so that neither shows
SAMPLES, CURVE_POINTS = 201, 40
MOST_STRAIN = 30.0
FEWEST_POINTS = 5
STRAIN_RANGES = (0.0, 0.25, 0.5, 1.0, 2.0, 5.0, MOST_STRAIN)  # errors are given between these
NOISY_STRAIN = 0.1  # below it, slack and the load cell's noise are a large part of the stress
FIRST_KNOT, KNOT_RATIO = 0.25, 1.3  # the curve's stiffness may change at this strain, and at these steps
TORN = 0.8  # of the highest stress; a specimen that bears less, further on, has torn or yielded


class TensileCurve(NamedTuple):
    """Engineering strain as a ratio, and engineering stress in pascals."""

    strain: Array
    stress: Array

    def at(self, strain: ArrayLike) -> Array:
        return np.interp(np.asarray(strain, float), self.strain, self.stress)


class RangeError(NamedTuple):
    """How well a fit follows the measurement between two strains."""

    low: float
    high: float
    relative_rmse: float  # over the root mean square of the measured stress in this range
    bias: float  # the mean error, over the same; above 0 is too stiff

    @property
    def label(self) -> str:
        return f"{100 * self.low:.4g} to {100 * self.high:.4g}%"


@dataclass(frozen=True, eq=False)
class MaterialFit:
    material: Material
    yeoh: tuple[float, ...]  # C10, C20 and C30 in pascals
    measured: TensileCurve  # the points that were fitted
    simulated: TensileCurve  # of the lattice specimen
    errors: Errors  # between those two
    linear_rmse: float  # of the best material without a curve
    ranges: tuple[RangeError, ...] = ()  # the specimen's error, by range of strain
    notes: tuple[str, ...] = ()  # what was left out

    def describe(self) -> str:
        constants = ", ".join(f"C{n}0 = {value:.4g} Pa" for n, value in enumerate(self.yeoh, 1))
        reach = _for_yeoh(self.measured).strain[-1]
        return (
            f"Over {self.errors.samples} points, the simulated specimen's RMSE is "
            f"{self.errors.rmse / 1e3:.3g} kPa; "
            f"the best straight line's is {self.linear_rmse / 1e3:.3g} kPa. "
            f"Yeoh's law, up to {reach:.0%} strain: {constants}."
        )

    def error_table(self) -> list[tuple[str, str, str]]:
        """A row of headings, and a row for each range of strain."""
        rows = [(each.label, f"{each.relative_rmse:.1%}", f"{each.bias:+z.1%}") for each in self.ranges]
        return [("Strain", "Relative RMSE", "Bias"), *rows]

    def source(self, data: str) -> str:
        """For the library."""
        return f"Fitted to {data}, up to {self.measured.strain.max():.0%} strain. {self.describe()}"


def specimen(material: Material, strain: float) -> VoxelScene:
    """A bar between two grips, one of which pulls it evenly to a strain."""
    if not 0 < strain <= MOST_STRAIN:
        raise VoxelgaitError(
            f"The strain must be above 0 and at most {MOST_STRAIN:g} (1 is 100%), not {strain:g}."
        )
    gauge, modulus = (LENGTH - 1) * EDGE, material.initial_modulus
    duration = SLOWNESS * max(gauge * (material.density / modulus) ** 0.5, material.viscosity / modulus)

    def grip(layer: int, pull: float) -> Region:
        low, high = Vector(layer, 0, 0), Vector(layer + 1, WIDTH, WIDTH)
        return Region(low=low, high=high, fixed=Freedoms(x=True), displacement=Vector(pull), ramp=duration)

    return VoxelScene(
        name=f"Tensile test of {material.name or 'a material'}"[:200],
        duration=duration,
        voxel_size=EDGE,
        materials={"specimen": material.model_copy(update={"channel": None, "rigid": False})},
        voxels=Voxels(np.argwhere(np.ones((LENGTH, WIDTH, WIDTH))), "specimen"),
        world=World(gravity=0, floor=False, self_collision=False),
        regions={"held": grip(0, 0.0), "pulled": grip(LENGTH - 1, strain * gauge)},
    )


def tensile_test(
    material: Material, strain: float = 1.0, *, progress: Progress | None = None
) -> TensileCurve:
    """Pull a simulated lattice specimen to a strain (1 is 100%), and read the force on its grip."""
    scene = specimen(material, strain)
    travel, force = "region.pulled.x", "reaction.pulled.x"
    trace = scene.simulation(threads=1).sample(
        np.linspace(0, scene.duration, SAMPLES), [travel, force], progress
    )
    return TensileCurve(trace[travel] / ((LENGTH - 1) * EDGE), trace[force] / (WIDTH * EDGE) ** 2)


def fit_material(
    strain: ArrayLike,
    stress: ArrayLike,
    material: Material | None = None,
    *,
    up_to: float | None = None,
    progress: Progress | None = None,
) -> MaterialFit:
    """Give an elastomer the curve that follows a tensile test with the least relative error.

    `strain` is engineering strain as a ratio, and `stress` engineering stress in pascals. Points past the
    strain `up_to` are left out. All else about `material` is kept. The result is then pulled as a lattice
    specimen, and its errors are those of that simulation.
    """
    measured, notes = _in_tension(np.asarray(strain, float), np.asarray(stress, float), up_to)
    curve = _rising_curve(measured)
    changes = {
        "curve": curve,
        "modulus": float(f"{curve[0][1] / curve[0][0]:.5g}"),
        "plastic": False,
        "rigid": False,
        "yeoh": None,  # a solid's constants then follow from the new curve
        "tested_strain": None,
    }
    fitted = Material(**((material or Material()).model_dump() | changes))
    simulated = tensile_test(fitted, float(measured.strain[-1]), progress=progress)
    predicted = simulated.at(measured.strain)
    slope = measured.strain @ measured.stress / (measured.strain @ measured.strain)
    working = _for_yeoh(measured)
    return MaterialFit(
        fitted,
        tuple(_least_relative_error(yeoh_terms(working.strain), working).tolist()),
        measured,
        simulated,
        Errors.between(measured.stress, predicted),
        Errors.between(measured.stress, slope * measured.strain).rmse,
        _errors_by_range(measured, predicted),
        notes,
    )


def _in_tension(strain: Array, stress: Array, up_to: float | None) -> tuple[TensileCurve, tuple[str, ...]]:
    """The points to fit, in order of strain, and a note if the specimen gave way."""
    if strain.ndim != 1 or strain.shape != stress.shape:
        raise VoxelgaitError("There must be one stress for each strain.")
    kept = (strain > 0) & (strain <= (np.inf if up_to is None else up_to)) & np.isfinite(strain + stress)
    order = np.argsort(strain[kept], kind="stable")
    strain, stress = strain[kept][order], stress[kept][order]
    if len(np.unique(strain)) < FEWEST_POINTS:
        raise VoxelgaitError(f"It takes {FEWEST_POINTS} points in tension to fit a curve.")
    if strain[-1] > MOST_STRAIN:
        raise VoxelgaitError(
            f"The strain reaches {strain[-1]:g}. If that is in per cent, give % as its unit."
        )
    peak = int(np.argmax(stress))
    if stress[peak] <= 0 or len(np.unique(strain[: peak + 1])) < FEWEST_POINTS:
        raise VoxelgaitError(
            "The stress does not keep rising. Check that strain and stress are engineering ones, "
            "and that both are positive in tension."
        )
    if stress[peak:].min() >= TORN * stress[peak]:
        return TensileCurve(strain, stress), ()
    note = f"The stress falls after {strain[peak]:.0%} strain, so the points past that were left out."
    return TensileCurve(strain[: peak + 1], stress[: peak + 1]), (note,)


def _rising_curve(measured: TensileCurve) -> tuple[tuple[float, float], ...]:
    """Neo-Hookean pieces, each with a stiffness of its own, joined end to end."""
    distinct = np.unique(measured.strain)
    reach = distinct[-1]
    knots, wanted = [0.0], min(FIRST_KNOT, reach / 4)
    for strain in distinct[1:-1]:
        if strain >= wanted:
            knots.append(strain)
            wanted = KNOT_RATIO * strain
    edges = yeoh_terms(np.array([*knots, reach]))[:, 0]

    def pieces(strain: Array) -> Array:
        return yeoh_terms(strain)[:, :1].clip(edges[:-1], edges[1:]) - edges[:-1]

    softest = 0.01 * measured.stress.max() / edges[-1]  # keeps the curve rising through a plateau
    stiffnesses = _least_relative_error(pieces(measured.strain), measured, softest)
    strains = reach * np.linspace(0, 1, CURVE_POINTS + 1)[1:] ** 2  # closer where robots work
    points = zip(strains, pieces(strains) @ stiffnesses, strict=True)
    return tuple((float(f"{x:.6g}"), float(f"{y:.6g}")) for x, y in points)


def _least_relative_error(terms: Array, measured: TensileCurve, least: float = -np.inf) -> Array:
    """The factors, none below `least`, with which the columns of `terms` sum to the measured stress."""
    from scipy.optimize import lsq_linear

    # The highest stress so far stands for each point's own, which noise can bring to 0.
    scale = np.maximum.accumulate(measured.stress)
    noise = np.interp(min(NOISY_STRAIN, measured.strain[-1] / 4), measured.strain, scale)
    scale = np.maximum(scale, max(noise, 1e-3 * scale[-1]))
    terms = terms / scale[:, None]
    sizes = np.linalg.norm(terms, axis=0)
    return lsq_linear(terms / sizes, measured.stress / scale, (least * sizes, np.inf), "bvls").x / sizes


def _for_yeoh(measured: TensileCurve) -> TensileCurve:
    kept = measured.strain <= max(YEOH_STRAIN, np.unique(measured.strain)[FEWEST_POINTS - 1])
    return TensileCurve(measured.strain[kept], measured.stress[kept])


def _errors_by_range(measured: TensileCurve, predicted: Array) -> tuple[RangeError, ...]:
    ranges = []
    for low, high in pairwise(STRAIN_RANGES):
        within = (low < measured.strain) & (measured.strain <= high)
        if (stress := measured.stress[within]).any():
            errors = (predicted[within] - stress) / np.sqrt(np.mean(stress**2))
            reach = min(high, float(measured.strain[-1]))
            ranges.append(RangeError(low, reach, float(np.sqrt(np.mean(errors**2))), float(errors.mean())))
    return tuple(ranges)
