"""Previewing a table, and asking for whatever it leaves open."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QTableWidget, QTableWidgetItem, QWidget

from voxelgait.app.widgets.basic import STRETCH, Label, button, column, row
from voxelgait.app.widgets.fields import Choice
from voxelgait.app.widgets.number import NumberField
from voxelgait.app.widgets.plot import Plot
from voxelgait.errors import VoxelgaitError
from voxelgait.io.measured import units
from voxelgait.io.measured.measurement import (
    Choices,
    Measurement,
    likely_time_columns,
    pick_measurement,
    tracks,
)
from voxelgait.io.measured.rows import SheetNeeded
from voxelgait.io.measured.table import Table, read_table
from voxelgait.io.measured.tensile import Quantity, likely_columns, pick_tensile, quantities
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Signal

PREVIEW_ROWS, PREVIEW_COLUMNS = 200, 50
BY_RATE = 0  # in place of a column's number
_COMMAND_OPTION = re.compile(r" \(--[a-z-]+\)| --[a-z-]+ changes that\.")


class TableDialog(QDialog):
    """Two columns and their units. It can be accepted only once they give a curve."""

    def __init__(self, parent: QWidget, path: Path, table: Table, sheets: list[str], x: str, y: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Open {path.name}")
        self.resize(900, 580)
        self._path, self.table = path, table
        self.preview = QTableWidget()
        self.preview.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.preview.verticalHeader().setDefaultSectionSize(20)
        self.preview.setMinimumHeight(230)
        self.plot = Plot(legend=False)
        self.curve = self.plot.curve()
        self.curve.setDownsampling(auto=True, method="peak")
        self.status = Label(wrap=True)
        self.sheet = Choice({name: name for name in sheets})
        self.decimal = Choice({None: "as the numbers show", ".": "point: 1,234.5", ",": "comma: 1.234,5"})
        self.x_column, self.y_column = Choice(), Choice()
        self.x_unit, self.y_unit = self._unit_field(), self._unit_field()
        self.form = QFormLayout()
        self.form.addRow("Sheet", self.sheet)
        self.form.setRowVisible(self.sheet, bool(sheets))
        for name, chooser, unit in ((x, self.x_column, self.x_unit), (y, self.y_column, self.y_unit)):
            chooser.setPlaceholderText("choose a column")
            chooser.setMinimumContentsLength(18)
            chooser.edited.connect(self.refresh)
            self.form.addRow(name, row(chooser, "in", unit))
        self.form.addRow("Decimal mark", self.decimal)
        self.confirm = button("Open", self.accept, role="primary")
        self.confirm.setDefault(True)
        lower = row(column(self.form, self.status, STRETCH), self.plot, spacing=12)
        lower.setStretch(1, 1)
        layout = column(
            self.preview, lower, row(STRETCH, button("Cancel", self.reject), self.confirm), margin=12
        )
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.sheet.edited.connect(self.reread)
        self.decimal.edited.connect(self.reread)

    @staticmethod
    def read(path: Path) -> tuple[Table, list[str]]:
        """For a job's thread: the table, and the sheets if there are several to choose from."""
        try:
            return read_table(path), []
        except SheetNeeded as needed:
            return read_table(path, sheet=needed.sheets[0]), needed.sheets

    def reread(self) -> None:
        try:
            self.table = read_table(self._path, decimal=self.decimal.value(), sheet=self.sheet.value())
        except VoxelgaitError as error:
            self._refuse(error)
            return
        self.show_table()

    def show_table(self) -> None:
        columns, lines = self.table.columns[:PREVIEW_COLUMNS], self.table.lines[:PREVIEW_ROWS]
        self.preview.clear()
        self.preview.setColumnCount(len(columns))
        self.preview.setRowCount(len(lines))
        self.preview.setHorizontalHeaderLabels([each.heading for each in columns])
        self.preview.setVerticalHeaderLabels([f"line {line}" for line in lines])
        for place, each in enumerate(columns):
            blank = "text" if each.is_text else "?" if each.fault else ""
            for index, value in enumerate(each.values[:PREVIEW_ROWS]):
                item = QTableWidgetItem(f"{value:.10g}" if value == value else blank)
                item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                self.preview.setItem(index, place, item)
            self.preview.setColumnWidth(
                place, max(110, self.preview.horizontalHeader().sectionSizeHint(place))
            )
        headings = {each.number: each.heading for each in self.table.columns if not each.is_text}
        for chooser, likely, more in zip(
            (self.x_column, self.y_column), self.likely(), (self.more_x(), {}), strict=True
        ):
            before = chooser.value()
            chooser.set_choices(headings | more)
            chooser.set_value(before if before in headings else likely[0] if len(likely) == 1 else None)
        self.refresh()

    def refresh(self) -> None:
        for chooser, field, si in zip(
            (self.x_column, self.y_column), (self.x_unit, self.y_unit), self.si(), strict=True
        ):
            own = self.table.columns[chooser.value() - 1].unit if chooser.value() else ""
            if field.property("si") != si:
                field.setProperty("si", si)
                field.blockSignals(True)
                field.clear()
                field.addItems(units.choices(si))
                field.setCurrentIndex(-1)
                field.blockSignals(False)
            if line := field.lineEdit():
                line.setPlaceholderText(own or "unit?")
        x_unit, y_unit = (field.currentText().strip() or None for field in (self.x_unit, self.y_unit))
        try:
            x, y, notes = self.pick(Choices(self.y_column.value(), self.x_column.value(), y_unit, x_unit))
        except VoxelgaitError as error:
            self._refuse(error)
            return
        self.curve.setData(x, y)
        self.label_plot()
        self.status.say(_COMMAND_OPTION.sub("", "\n".join([f"{len(x):,} samples.", *notes])), "muted")
        self.confirm.setEnabled(True)

    def label_plot(self) -> None:
        heading = self.x_column.currentText()
        self.plot.label_x(heading.rpartition(" (")[0] or heading, self.si()[0])
        self.plot.label_y("", self.si()[1])

    def likely(self) -> tuple[list[int], list[int]]:
        """The columns that each picker might mean."""
        raise NotImplementedError

    def more_x(self) -> dict[int, str]:
        return {}

    def si(self) -> tuple[str, str]:
        raise NotImplementedError

    def pick(self, choices: Choices) -> tuple[Array, Array, tuple[str, ...]]:
        raise NotImplementedError

    def _unit_field(self) -> QComboBox:
        field = QComboBox()
        field.setEditable(True)
        field.setFixedWidth(90)
        field.setToolTip("Overrides the file's unit. A scale such as '0.25 mm' serves for pixels.")
        field.editTextChanged.connect(lambda: self.refresh())
        return field

    def _refuse(self, error: VoxelgaitError) -> None:
        text = _COMMAND_OPTION.sub("", str(error)).removeprefix(str(self._path)).lstrip(":, ")
        self.status.say(text[:1].upper() + text[1:], "warning")
        self.confirm.setEnabled(False)
        self.curve.setData([], [])
        if self.y_column.value():  # as written, which helps to tell what a column is
            self.curve.setData(self.table.lines, self.table.columns[self.y_column.value() - 1].values)
            self.plot.label_x("Line")
            self.plot.label_y("As written")


class MeasurementDialog(TableDialog):
    def __init__(
        self,
        parent: QWidget,
        path: Path,
        table: Table,
        sheets: list[str],
        signals: Mapping[str, Signal],
        signal: str,
    ) -> None:
        super().__init__(parent, path, table, sheets, "Time", "Measured")
        self.measurement: Measurement | None = None
        self._signals = signals
        self.signal = Choice({name: f"{name}: {each.about}" for name, each in signals.items()})
        self.signal.set_value(signal)
        self.track, self.rate = Choice(), NumberField(10.0, "Hz", low=1e-6)
        for name, field in (("Track", self.track), ("Sample rate", self.rate), ("Compare with", self.signal)):
            self.form.addRow(name, field)
            field.edited.connect(self.refresh)
        self.show_table()

    def likely(self) -> tuple[list[int], list[int]]:
        times = [each.number for each in likely_time_columns(self.table)]
        others = [each for each in self.table.columns if not each.is_text and [each.number] != times]
        named = [each for each in others if each.name == self.signal.value()]
        return times, [each.number for each in named or others]

    def more_x(self) -> dict[int, str]:
        return {BY_RATE: "none: a steady rate"}

    def si(self) -> tuple[str, str]:
        return "s", self._signals[self.signal.value()].unit

    def pick(self, choices: Choices) -> tuple[Array, Array, tuple[str, ...]]:
        clock = self.x_column.value()
        count = len(tracks(self.table, self.table.columns[clock - 1].values)) if clock else 1
        self.track.set_choices({number: f"{number} of {count}" for number in range(1, count + 1)})
        self.form.setRowVisible(self.track, count > 1)
        self.form.setRowVisible(self.rate, clock == BY_RATE)
        _require_columns(choices)
        more: dict[str, Any] = {"track": self.track.value() if count > 1 else None}
        more["rate"] = self.rate.value() if clock == BY_RATE else None
        found = pick_measurement(self.table, replace(choices, **more), self.signal.value(), self.si()[1])
        self.measurement = found
        return found.times, found.values, found.notes


class StressDialog(TableDialog):
    def __init__(self, parent: QWidget, path: Path, table: Table, sheets: list[str]) -> None:
        super().__init__(parent, path, table, sheets, "Strain or stroke", "Stress or force")
        self.points = np.zeros(0), np.zeros(0)
        self.gauge_length = NumberField(None, "m", "mm", low=1e-9, optional=True)
        self.area = NumberField(None, "m²", "mm²", low=1e-15, optional=True)
        for name, field, needed_for in (
            ("Gauge length", self.gauge_length, "stroke"),
            ("Cross-section", self.area, "force"),
        ):
            field.setPlaceholderText(f"only for a column of {needed_for}")
            field.edited.connect(self.refresh)
            self.form.addRow(name, field)
        self.show_table()

    def likely(self) -> tuple[list[int], list[int]]:
        strains, stresses = (likely_columns(self.table, quantity) for quantity in self._quantities())
        return [each.number for each in strains], [each.number for each in stresses]

    def si(self) -> tuple[str, str]:
        along, load = self._quantities()
        return along.si, load.si

    def label_plot(self) -> None:
        self.plot.label_x("Engineering strain")
        self.plot.label_y("Engineering stress", "Pa")

    def pick(self, choices: Choices) -> tuple[Array, Array, tuple[str, ...]]:
        _require_columns(choices)
        self.points = pick_tensile(self.table, choices, self.gauge_length.value(), self.area.value())
        return *self.points, self.table.notes

    def _quantities(self) -> tuple[Quantity, Quantity]:
        return quantities(self.gauge_length.value(), self.area.value())


def _require_columns(choices: Choices) -> None:
    if choices.column is None or choices.time_column is None:
        raise VoxelgaitError("Choose both columns.")
