"""The three plots of a run."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt, Signal

from voxelgait.app.theme import theme
from voxelgait.app.widgets.basic import tooltip
from voxelgait.app.widgets.plot import Plot
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.run import Run, readable_unit
from voxelgait.physics.trace import Trace

COLOURS: dict[str, int | str] = {"evolved": 0, "wave": 1, "random": "muted"}


class _RobotPlot(Plot):
    """Its dots are robots, and a click chooses one."""

    chosen = Signal(object)

    def __init__(self, x: str, legend: bool) -> None:
        super().__init__(x, "", legend=legend)
        self.dots = pg.ScatterPlotItem(hoverable=True, hoverSize=13, tip=lambda x, y, data: self._tip(data))
        self.dots.setZValue(10)
        self.dots.setCursor(Qt.CursorShape.PointingHandCursor)
        self.dots.sigClicked.connect(self._click)
        self.addItem(self.dots)
        self._run: Run | None = None

    def _place(
        self, robots: Sequence[Candidate], x: ArrayLike, y: ArrayLike, chosen: Candidate | None, **style: Any
    ) -> None:
        rings = [
            pg.mkPen(theme.colours.text, width=2) if chosen == robot else pg.mkPen(None) for robot in robots
        ]
        style = {"brush": theme.series(0), "size": 8} | style
        # A bare list of models would be unpacked into an array of their fields.
        self._robots = list(robots)
        self.dots.setData(x=x, y=y, data=list(range(len(robots))), pen=rings or None, **style)

    def _click(self, _: object, points: Sequence[Any]) -> None:
        self.chosen.emit(max((self._robots[point.data()] for point in points), key=lambda robot: robot.rank))

    def _tip(self, index: int) -> str:
        assert self._run
        return tooltip(f"{describe(self._run, self._robots[index])}\nClick to play it.")


class FitnessPlot(_RobotPlot):
    def __init__(self) -> None:
        super().__init__("Generation", legend=True)
        self.key.setOffset((-8, -2))
        self.key.setColumnCount(3)
        self.best = self.curve("best", COLOURS["evolved"])
        self.median = self.curve("median", 2)
        self.wave = self.curve("", COLOURS["wave"], dashed=True)

    def show_run(self, run: Run, chosen: Candidate | None) -> None:
        self._run = run
        scale, unit = readable_unit(run.unit)
        self.label_y(run.label, unit)
        curve = np.array([(p.generation, p.best, p.median) for p in run.curve], float).reshape(-1, 3)
        self.best.setData(curve[:, 0], curve[:, 1] * scale)
        self.median.setData(curve[:, 0], curve[:, 2] * scale)
        wave, end = run.baselines["wave"], run.settings.generations
        self.wave.setData(*(([], []) if wave is None else ([0, end], [wave * scale] * 2)))
        self.key.removeItem(self.wave)
        if wave is not None:
            self.key.addItem(self.wave, "wave")
        records = run.records
        self._place(
            records, [r.generation for r in records], [r.rank * scale for r in records], chosen, size=7
        )
        self.setXRange(0, end)


class FrontPlot(_RobotPlot):
    """The Pareto front of bodies, or the repertoire of gaits."""

    def __init__(self) -> None:
        super().__init__("", legend=False)

    def show_run(self, run: Run, chosen: Candidate | None) -> None:
        self._run, front = run, run.front
        scale, unit = readable_unit(run.unit)
        fitness = np.array([robot.rank for robot in front])
        if run.settings.method == "map-elites":
            self.label_x("Heading, left of forward", "°")
            self.label_y("Turn", "°/cycle" if run.scene.cycle() else "°")
            x, y = (np.degrees([r.features.get(name, 0) for r in front]) for name in ("bearing", "turn"))
            merit = (fitness - fitness.min()) / (np.ptp(fitness) or 1) if front else fitness
            self._place(front, x, y, chosen, size=5 + 8 * merit)
            self.setToolTip(tooltip("The repertoire. A larger dot is a fitter gait."))
            return
        other = next(iter(run.settings.body.also), "")
        counted = other.startswith("few-")
        self.label_x(
            other.removeprefix("few-").capitalize() if other else "Age", "" if other else "generations"
        )
        self.label_y(run.label, unit)
        along = [
            robot.features[other] * (-1 if counted else 1) if other else robot.age or 0 for robot in front
        ]
        self._place(front, along, fitness * scale, chosen)
        self.setToolTip(tooltip("The Pareto front: no other body beats one of these in every objective."))


class DisplacementPlot(Plot):
    def __init__(self) -> None:
        super().__init__(y="Displacement", y_unit="m")

    def show_traces(self, traces: Mapping[str, Trace]) -> None:
        self.clear_curves()
        for name, trace in traces.items():
            self.curve(name, COLOURS[name], trace.times, np.hypot(trace["x"], trace["y"]))


def describe(run: Run, robot: Candidate) -> str:
    return f"No. {robot.id} of generation {robot.generation}: {run.figures(robot)}"
