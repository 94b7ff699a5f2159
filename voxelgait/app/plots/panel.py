"""Live plots of any signal, beside those of runs that were pinned."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent

from voxelgait.app.panel import Panel
from voxelgait.app.plots.export import FigureDialog
from voxelgait.app.plots.signals import SignalList
from voxelgait.app.theme import theme
from voxelgait.app.widgets.basic import STRETCH, Hint, boxed, column, icon_button, row, tooltip
from voxelgait.app.widgets.fields import Choice
from voxelgait.app.widgets.plot import Plot
from voxelgait.app.workbench import Workbench
from voxelgait.errors import VoxelgaitError
from voxelgait.io.tables import write_trace
from voxelgait.physics.frame import Part
from voxelgait.physics.scene import Scene, Signal
from voxelgait.physics.trace import Trace
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.workflows import charts
from voxelgait.workflows.names import axis_name, legend_names, name_of

REDRAW_MS = 150
FIRST_SPAN = 30.0  # seconds that the time axis starts with, at most
MOST_PLOTS, MOST_PINS, MOST_IN_LEGEND = 4, 6, 10
NO_RUN = "Press Space to run the scene. Its signals are plotted here, as is any part that you click."
NOTHING_TICKED = "Tick a signal on the left, or click a part of the robot."


class PlotsPanel(Panel):
    """Signals that share a unit share a plot."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.plotted = _first_signals(bench.scene)  # name to colour
        self.against = charts.TIME  # the signal along the x axis
        self.pins: list[Trace] = []
        self.plots: list[TimePlot] = []
        self._used = 0  # how many of the plots have curves
        self.curves: dict[str, Any] = {}
        self._signals: dict[str, Signal] = {}
        self._clicked: tuple[str, ...] = ()  # the signals of the last clicked part
        self._passing = ""  # the one of them that the click itself plotted, and the next click replaces
        self.list = SignalList()
        self.x_axis = Choice()
        self.x_axis.setToolTip(tooltip("What the ticked signals are plotted against"))
        chooser = row("X axis", self.x_axis)
        chooser.setStretch(1, 1)
        side = boxed(column(self.list, chooser, spacing=3))
        side.setFixedWidth(244)
        self.pin_button = icon_button("pin-outline", "Pin this run, to compare it with the next", self.pin)
        self.unpin_button = icon_button("pin-off-outline", "Remove the pinned runs", self.unpin)
        self.export_button = icon_button("table-arrow-right", "Export all signals as CSV", self.export)
        self.figure_button = icon_button("file-chart-outline", "Export as a figure", self.export_figure)
        self._hint = Hint(NO_RUN, "chart-line")
        self._area = row(self._hint, spacing=0)
        layout = row(
            side,
            self._area,
            column(
                self.pin_button, self.unpin_button, self.figure_button, self.export_button, STRETCH, spacing=2
            ),
            margin=4,
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)

        self._soon = QTimer(self, singleShot=True, interval=REDRAW_MS)
        self._soon.timeout.connect(self._redraw)
        self.list.toggled.connect(self.set_plotted)
        self.x_axis.edited.connect(self.plot_against)
        bench.opened.connect(self._start_afresh)
        bench.run.swept.connect(self._take_sweep)
        bench.picked.connect(self._take_part)
        for signal in (bench.scene_changed, bench.run.loaded):
            signal.connect(self._take_scene)
        for signal in (bench.run.sampled, bench.run.frame_changed, bench.run.state_changed):
            signal.connect(self._redraw_soon)
        bench.run.sampled.connect(self._enable_buttons)
        theme.changed.connect(self._rebuild)
        self._take_scene()

    def set_plotted(self, name: str, plotted: bool) -> None:
        if name == self._passing:
            self._passing = ""
        if not plotted:
            self.plotted.pop(name, None)
        elif len({self._signals[each].unit for each in (*self.plotted, name)}) > MOST_PLOTS:
            self.bench.warn(f"At most {MOST_PLOTS} units can be plotted at once. Untick some signals first.")
        elif name not in self.plotted:
            self.plotted[name] = min(set(range(len(self.plotted) + 1)) - set(self.plotted.values()))
            self.bench.run.watch([name])
        self._rebuild()

    def plot(self, names: list[str]) -> None:
        """These, in place of the others of their unit."""
        self._take_scene()
        names = [name for name in names if name in self._signals]
        units = {self._signals[name].unit for name in names}
        self.plotted = {
            name: ink for name, ink in self.plotted.items() if self._signals[name].unit not in units
        }
        for name in names:
            self.set_plotted(name, True)

    def plot_against(self, name: str) -> None:
        """Put a signal along the x axis, or charts.TIME."""
        self.against = name
        if name != charts.TIME:
            self.bench.run.watch([name])
        self._rebuild()

    def pin(self) -> None:
        trace = self.bench.run.trace()
        if self.bench.run.sweep:  # its states have no place on a time axis
            trace = Trace(np.full(len(trace.times), np.nan), trace.signals)
        self.pins = [*self.pins, trace][-MOST_PINS:]
        self.bench.notify("Pinned. This run stays in the plots, dashed, beside the next.")
        self._rebuild()

    def unpin(self) -> None:
        self.pins = []
        self._rebuild()

    def export(self) -> None:
        trace = self.bench.run.trace()
        if path := self.bench.inputs.choose_output(
            self, "Export signals", {".csv": "Table in SI units"}, "signals.csv"
        ):
            try:
                self.bench.run.sweep.write(path) if self.bench.run.sweep else write_trace(path, trace)
            except VoxelgaitError as error:
                self.bench.report(error)
            else:
                self.bench.notify(
                    f"Saved {len(trace.times):,} samples of {len(trace.signals)} signals to {path.name}."
                )

    def chart(self) -> charts.Chart:
        """What the plots show, as a figure."""
        trace = self.bench.run.trace()
        pins = {f"pinned {n}" if len(self.pins) > 1 else "pinned": pin for n, pin in enumerate(self.pins, 1)}
        # What was ticked after the run has no samples of it, but a pinned run may have.
        unsampled = {name: np.full(len(trace.times), np.nan) for name in (*self.plotted, self.against)}
        trace = Trace(trace.times, unsampled | trace.signals)
        return charts.chart_of(trace, list(self.plotted), self._units(), self.against, pins)

    def export_figure(self) -> None:
        self.bench.run.pause()
        try:
            chart = self.chart()
        except VoxelgaitError as error:
            self.bench.warn(str(error))
            return
        dialog = FigureDialog(self.bench, chart, self)
        dialog.exec()
        dialog.deleteLater()

    def showEvent(self, event: QShowEvent) -> None:
        self._redraw()

    def _start_afresh(self) -> None:
        """With a pinned run, the same signals stay up: the new scene is there to be compared with it."""
        self._clicked, self._passing = (), ""
        if self.pins:
            self.bench.run.watch(
                [name for name in (*self.plotted, self.against) if self.bench.run.signal(name)]
            )
        else:
            self.plotted, self.against = _first_signals(self.bench.scene), charts.TIME
        self._signals = {}
        self._take_scene()

    def _take_sweep(self) -> None:
        sweep = self.bench.run.sweep
        assert sweep
        self.plotted = {name: colour for colour, name in enumerate(sweep.telling_signals())}
        self.against, self._signals = sweep.path, {}
        self._take_scene()

    def _take_part(self, _: int, part: Part) -> None:
        self.plotted.pop(self._passing, None)
        self._clicked, self._passing = part.signals, ""
        self._take_scene()
        if part.signals and part.signals[0] in self._signals and part.signals[0] not in self.plotted:
            self.set_plotted(part.signals[0], True)
            self._passing = part.signals[0]
        self.list.view.scrollToTop()
        self._rebuild()

    def _take_scene(self) -> None:
        run = self.bench.run
        own = run.scene.signals()
        wanted = *self._clicked, *self.plotted, self.against, *run.trace().signals
        others = [name for name in wanted if name and name not in own]
        signals = {name: found for name in others if (found := run.signal(name))} | own
        if signals != self._signals:
            self._signals = signals
            kept = {name: colour for name, colour in self.plotted.items() if name in signals}
            self.plotted = kept if kept or not self.plotted else _first_signals(run.scene)
            self.against = self.against if self.against in signals else charts.TIME
            self._rebuild()

    def _units(self) -> dict[str, str]:
        return {name: signal.unit for name, signal in self._signals.items()}

    def _rebuild(self) -> None:
        self.list.show_signals(self._signals, self.plotted)
        timed = {} if self.bench.run.sweep else {charts.TIME: "Time"}
        self.x_axis.set_choices(timed | {name: str(name_of(name)) for name in self._signals})
        self.x_axis.set_value(self.against)
        units = self._units()
        by_unit = charts.by_unit(self.plotted, units)
        while len(self.plots) < len(by_unit):
            self.plots.append(TimePlot(self.bench))
            self._area.addWidget(self.plots[-1], 1)
        for plot in self.plots:
            plot.clear_curves()
        self._used = len(by_unit)
        self.curves = {}
        for plot, (unit, names) in zip(self.plots, by_unit.items(), strict=False):
            alone = axis_name(names[0]) if len(names) == 1 else ""
            plot.label_y(alone if 0 < len(alone) < 14 else charts.QUANTITIES.get(unit, ""), unit)
            plot.put_along_x(self.against, units.get(self.against, "s"))
            named = len(names) <= MOST_IN_LEGEND // len(by_unit)
            legend = legend_names(names)
            for name in names:
                self.curves[name] = plot.thinned_curve(legend[name] if named else "", self.plotted[name])
            for age, pin in enumerate(reversed(self.pins)):
                for index, name in enumerate(
                    name for name in names if charts.has_points(pin, name, self.against)
                ):
                    curve = plot.thinned_curve(
                        "" if age or index else "pinned", self.plotted[name], dashed=True
                    )
                    curve.setOpacity(0.75**age)
                    curve.setData(*charts.points(pin, name, self.against))
            plot.enableAutoRange()
        self._redraw()

    def _redraw_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _redraw(self) -> None:
        if not self.isVisible():
            return
        run = self.bench.run
        trace = run.trace()
        is_gone = self.against and not run.signal(self.against)  # as a sweep's parameter is in the next run
        if is_gone or any(name not in self._signals and run.signal(name) for name in trace.signals):
            self._take_scene()
        for name, curve in self.curves.items():
            is_sampled = charts.has_points(trace, name, self.against)
            points = charts.points(trace, name, self.against) if is_sampled else ([], [])
            curve.setData(*points, antialias=not run.playing)  # smooth lines are slow to draw
        has_data = bool(len(trace.times) or self.pins) or not run.at_rest
        self._hint.label.setText(NOTHING_TICKED if has_data else NO_RUN)
        self._hint.setVisible(not (has_data and self._used))
        for index, plot in enumerate(self.plots):
            plot.setVisible(has_data and index < self._used)
            plot.follow(trace.times[-1] if len(trace.times) else 0.0)
        self.list.show_values(run.values())
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        samples = len(self.bench.run.samples)
        self.pin_button.setEnabled(samples > 1)
        self.export_button.setEnabled(samples > 0)
        self.figure_button.setEnabled(bool(self.plotted) and (samples > 0 or bool(self.pins)))
        self.unpin_button.setEnabled(bool(self.pins))


def _first_signals(scene: Scene) -> dict[str, int]:
    """Where it goes. One that does not walk is mostly about its next signal, such as a sucker's lift."""
    is_held = isinstance(scene, VoxelScene) and not scene.world.floor
    if isinstance(scene, VoxelScene) and scene.cavities and len(scene.modules) < 2:  # an actuator
        endings = (".z", ".normal") if scene.bodies else (".volume",) if scene.modules else (".bend",)
        wanted = [n for n in scene.signals() if n.startswith(("body.", "contact.", "probe.", "cavity."))]
        found = (next((name for name in wanted if name.endswith(end)), "") for end in (*endings, ".pressure"))
        return {name: colour for colour, name in enumerate(filter(None, found))}
    first = list(scene.signals().items())[: 3 if scene.cycle() and not is_held else 4]
    return {name: colour for colour, (name, signal) in enumerate(first) if signal.unit != "rad"}


class TimePlot(Plot):
    """Against time, it has a cursor at the moment in view, which can be dragged through the replay."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._run = bench.run
        self._is_timed = True
        self.put_legend_above(MOST_IN_LEGEND)
        self.time_cursor = pg.InfiniteLine(movable=True, pen=pg.mkPen("#848e9e"))
        self.time_cursor.sigDragged.connect(lambda line: self._run.scrub(line.value()))
        self.addItem(self.time_cursor, ignoreBounds=True)
        # Unseen, it holds the time axis still while the curves grow into it.
        self._span = pg.PlotCurveItem(pen=None)
        self.addItem(self._span)

    def put_along_x(self, name: str, unit: str) -> None:
        """Call it before adding curves."""
        self._is_timed = name == charts.TIME
        self.label_x(axis_name(name) if name else "Time", unit)
        self._span.setVisible(self._is_timed)

    def thinned_curve(self, name: str, colour: int, dashed: bool = False) -> Any:
        curve = self.curve(name, colour, dashed=dashed)
        # Thinning takes x to rise evenly, which only time does.
        curve.setDownsampling(auto=self._is_timed, method="peak")
        curve.opts["autoDownsampleFactor"] = 1.0
        return curve

    def follow(self, end: float) -> None:
        run = self._run
        duration = min(run.ran.duration, FIRST_SPAN)
        span = (
            end
            if run.solving or not run.live
            else duration * 1.5 ** max(math.ceil(math.log(max(end / duration, 1), 1.5)), 0)
        )
        self._span.setData([0, span or duration], [0, 0])
        self.time_cursor.setVisible(self._is_timed and not run.at_rest and not (run.playing and run.live))
        if not self.time_cursor.moving:
            self.time_cursor.setValue(run.time)
