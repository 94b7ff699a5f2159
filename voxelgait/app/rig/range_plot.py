"""The measured range, drawn live over what the scene's sensor reads."""

import numpy as np

from voxelgait.app.widgets.plot import MEASURED, SIMULATED, Plot
from voxelgait.hardware.rig import Ping
from voxelgait.hardware.runs import AGREEING_PINGS
from voxelgait.io.rig_recording import RigRecording
from voxelgait.physics.frame import Array
from voxelgait.physics.trace import Trace

MOST_DOTS = 1500  # drawing more would slow the window, and STOP with it


class RangePlot(Plot):
    def __init__(self) -> None:
        super().__init__("Time", "s", "Range", "m")
        self.put_legend_above(2)
        self._names: tuple[str, ...] = ()
        self._name_curves(synthetic=False, simulated=False)

    def show_pings(self, pings: list[Ping], synthetic: bool) -> None:
        """Between runs: the latest readings, with the present at 0."""
        self._name_curves(synthetic, simulated=False)
        times, ranges = np.array(pings).reshape(-1, 2).T
        self._show_echoes(times - times[-1:], ranges)

    def show_run(self, recording: RigRecording, prediction: Trace | None) -> None:
        """The simulated sensor is shifted onto the first echoes: nobody places a robot to the millimetre."""
        self._name_curves(recording.synthetic, simulated=prediction is not None)
        times, ranges = self._show_echoes(recording.times, recording.ranges)
        if prediction is not None:
            expected, first = prediction[recording.signal], slice(AGREEING_PINGS)
            gaps = ranges[first] - np.interp(times[first], prediction.times, expected)
            self.simulated.setData(prediction.times, expected + (np.median(gaps) if len(gaps) else 0))

    def _show_echoes(self, times: Array, ranges: Array) -> tuple[Array, Array]:
        times, ranges = times[np.isfinite(ranges)], ranges[np.isfinite(ranges)]
        every = len(times) // MOST_DOTS + 1
        self.measured.setData(times[::every], ranges[::every])
        return times, ranges

    def _name_curves(self, synthetic: bool, simulated: bool) -> None:
        names = "Virtual rig (synthetic)" if synthetic else "Measured", "Simulated, same start" * simulated
        if names != self._names:
            self._names = names
            self.clear_curves()
            self.measured = self.curve(names[0], MEASURED, dots=True)
            self.measured.setSymbolSize(3)
            self.simulated = self.curve(names[1], SIMULATED)
