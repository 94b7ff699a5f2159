"""Both curves above their residual, with the errors in a line."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from voxelgait.app.calibrate.session import Session
from voxelgait.app.theme import theme
from voxelgait.app.widgets.basic import STRETCH, ElidedLabel, Label, column, row, tooltip
from voxelgait.app.widgets.fields import swatch
from voxelgait.app.widgets.plot import MEASURED, SIMULATED, Plot
from voxelgait.optimize.calibration.comparison import Comparison
from voxelgait.workflows.calibration import report

AXIS_WIDTH = 56
INKS: dict[str, int | str] = {
    "measured": MEASURED,
    "simulated": SIMULATED,
    "residual": "muted",
    "outliers": "danger",
}


class Curves(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._framed: Any = None
        self.errors = ElidedLabel()
        self.plot, self.residual_plot = (Plot("", "", legend=False) for _ in range(2))
        # The legend shares a line with the name of the time axis: the plots have no room for either.
        self._keys = {name: (Label(), Label(name, "muted")) for name in INKS}
        self.plot.getAxis("bottom").setStyle(showValues=False)
        self.plot.getAxis("bottom").setHeight(2)
        self.residual_plot.setXLink(self.plot)
        self.measured = self.plot.curve("", INKS["measured"])
        self.simulated = self.plot.curve("", INKS["simulated"])
        self.outliers = self.plot.curve("", INKS["outliers"], dots=True)
        self.residual = self.residual_plot.curve("", INKS["residual"])
        for plot, curves in (
            (self.plot, [self.measured, self.simulated]),
            (self.residual_plot, [self.residual]),
        ):
            plot.getAxis("left").setWidth(AXIS_WIDTH)
            plot.setMouseEnabled(y=False)
            for curve in curves:
                curve.setDownsampling(auto=True, method="peak")
        self.span = pg.LinearRegionItem()
        self.span.setZValue(-10)
        self.span.hide()
        self.plot.addItem(self.span, ignoreBounds=True)
        self.span.sigRegionChangeFinished.connect(self._span_picked)
        keys = (row(*pair, spacing=3) for pair in self._keys.values())
        legend = row(*keys, STRETCH, Label("Time (s)", "muted"), spacing=10)
        layout = column(self.errors, self.plot, self.residual_plot, legend, spacing=0)
        layout.setStretch(1, 3)
        layout.setStretch(2, 2)
        self.setLayout(layout)
        session.compared.connect(self._refresh)
        session.entries_changed.connect(self._refresh_span)
        theme.changed.connect(self._restyle)
        self._restyle()

    def _refresh(self) -> None:
        found = self._session.comparison
        if found is None:
            self.errors.say(self._session.fault, "warning")
            for curve in (self.measured, self.simulated, self.outliers, self.residual):
                curve.setData([], [])
            return
        experiment, flagged = found.experiment, found.outliers
        whole, times = experiment.measurement, experiment.times
        shown = ~np.isin(whole.times, times[flagged])
        self.measured.setData(whole.times[shown], whole.values[shown])
        self.simulated.setData(times, found.simulated)
        self.residual.setData(times[~flagged], found.residuals[~flagged])
        # Far outliers stand at the edge, so that they are seen but do not flatten the curves.
        both = np.append(experiment.values[~flagged], found.simulated)
        low, high = both.min(), both.max()
        self.outliers.setData(times[flagged], np.clip(experiment.values[flagged], low, high))
        self.plot.setYRange(low, high)
        self.plot.label_y(experiment.signal, experiment.unit)
        self.residual_plot.label_y("", experiment.unit)
        entry = self._session.entry
        if entry and entry.data is not self._framed:
            self._framed = entry.data
            self.plot.setXRange(whole.times[0], whole.times[-1], padding=0.01)
        self._describe(found)

    def _describe(self, found: Comparison) -> None:
        measurement, flagged = found.experiment.measurement, int(found.outliers.sum())
        errors = report.describe_errors(found.errors, report.shown_unit(found))
        self.errors.say(errors.replace(", ", "   "))
        details = [errors, f"{flagged} outliers are flagged and left out.", *measurement.notes]
        if found.experiment.align:
            details.append(f"Aligned by {report.describe_alignment(found)}.")
        self.errors.setToolTip(tooltip("\n".join(details)))
        self._keys["measured"][1].setText("synthetic data" if measurement.synthetic else "measured")
        self._keys["outliers"][1].setText(f"{flagged} outlier{'s' * (flagged != 1)}")

    def _restyle(self) -> None:
        for name, ink in INKS.items():
            colour = theme.series(ink) if isinstance(ink, int) else getattr(theme.colours, ink)
            self._keys[name][0].setPixmap(swatch(colour).pixmap(10, 10))
        self.span.setBrush(pg.mkBrush(theme.colours.accent + "20"))
        self.span.setHoverBrush(pg.mkBrush(theme.colours.accent + "30"))
        for edge in self.span.lines:
            edge.setPen(pg.mkPen(theme.colours.accent, width=2))

    def _refresh_span(self) -> None:
        entry = self._session.entry
        self.span.setVisible(bool(entry and entry.span))
        if entry and entry.span:
            self.span.setRegion(entry.span)

    def _span_picked(self) -> None:
        entry, picked = self._session.entry, tuple(self.span.getRegion())
        if entry and entry.span and picked != entry.span:
            self._session.edit(span=picked)
