"""The one function behind the Fit button, the calibrate command and voxelgait.calibrate."""

from collections.abc import Iterable, Sequence

from voxelgait.errors import VoxelgaitError
from voxelgait.jobs import Progress
from voxelgait.optimize.calibration import fit as fitting
from voxelgait.optimize.calibration.experiment import Experiment
from voxelgait.optimize.calibration.result import Calibration
from voxelgait.physics.scene import Scene
from voxelgait.workflows.calibration.groups import Wanted, expand
from voxelgait.workflows.calibration.setups import HOLD_OUT, Data, make_experiment


def calibrate(
    scene: Scene,
    data: Data | Sequence[Data],
    fit: Wanted = (),
    *,
    signal: str | None = None,
    align: str | Iterable[str] | None = None,
    span: tuple[float, float] | None = None,
    hold_out: float = HOLD_OUT,
    check: Data | Sequence[Data] = (),
    seed: int = 0,
    progress: Progress | None = None,
) -> Calibration:
    """Fit a scene's parameters so that a signal follows the data. With nothing to fit, only compare.

    data      one or a list of: a file, a Measurement, a rig recording, a Trace, or a scene to simulate
    fit       {path: (low, high)}. Without bounds, a path gets a factor of four either way.
              In "path,other", the other keeps its ratio to the first.
              "cube" stands for the pneumatic response of the recorded cubes, "orifice" for all that
              meters the air of their cavities, and "friction" for that on the floor
    align     which of "shift", "offset", "sign" and "swing" are fitted too, for each recording
    span      the first and last time that count, in seconds
    hold_out  the share of cycles, from the end, that is kept out of the fit to test it
    check     more data, on which the result is only tested
    """

    def experiments(given: Data | Sequence[Data], share: float) -> list[Experiment]:
        several = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
        return [make_experiment(scene, each, signal, align, span, share, progress) for each in several]

    if not (fitted := experiments(data, hold_out if fit else 0.0)):
        raise VoxelgaitError("There is no recording to calibrate against.")
    bounds = expand(scene, fit, fitted)
    return fitting.fit(scene, fitted, bounds, experiments(check, 0.0), seed=seed, progress=progress)
