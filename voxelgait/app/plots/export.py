"""The dialog in which the plots are labelled and saved as a figure."""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from voxelgait.app.widgets.basic import STRETCH, boxed, button, column, row, scrolling
from voxelgait.app.widgets.fields import Choice
from voxelgait.app.widgets.number import NumberField
from voxelgait.app.widgets.preview import Preview
from voxelgait.app.workbench import Workbench
from voxelgait.errors import VoxelgaitError
from voxelgait.io.figures import FIGURES
from voxelgait.physics.model import unused_key
from voxelgait.workflows import charts

TYPING_MS = 250  # the preview waits for a pause this long
FORM_WIDTH = 290


class FigureDialog(QDialog):
    """It stays open until the figure is saved, so that a refused file costs no typing."""

    def __init__(self, bench: Workbench, chart: charts.Chart, parent: QWidget) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Export figure")
        self._bench, self._chart = bench, chart
        self._soon = QTimer(self, singleShot=True, interval=TYPING_MS)
        self._soon.timeout.connect(self._draw)
        self.preview = Preview()
        self.format = Choice(FIGURES)
        self.format.set_value(".pdf")
        self.title = self._text(chart.title)
        self.x_label = self._text(chart.x_label)
        self.y_labels = [self._text(graph.label) for graph in chart.graphs]
        self.legend = [self._text(curve.label) for curve in chart.curves]
        self.sides = [self._side(length) for length in (chart.width, chart.height)]

        form = QFormLayout()
        form.addRow("Format", self.format)
        form.addRow("Width", self.sides[0])
        form.addRow("Height", self.sides[1])
        form.addRow("Title", self.title)
        form.addRow("X axis", self.x_label)
        entries = dict(zip(chart.curves, self.legend, strict=True))
        for graph, label in zip(chart.graphs, self.y_labels, strict=True):
            form.addRow("Y axis", label)
            for number, curve in enumerate(graph.curves):
                form.addRow("" if number else "Legend", entries[curve])
        fields = scrolling(boxed(form))
        fields.setFixedWidth(FORM_WIDTH)
        cancel, confirm = button("Cancel", self.reject), button("Export…", self._save, role="primary")
        for each in (cancel, confirm):
            each.setAutoDefault(False)  # Return ends a label, not the dialog
        self.setLayout(
            column(row(self.preview, fields), row(STRETCH, cancel, confirm), margin=12, spacing=10)
        )
        self._soon.start()

    def chart(self) -> charts.Chart:
        """As it is now labelled and sized."""
        return replace(
            self._chart.relabelled([f.text() for f in self.y_labels], [f.text() for f in self.legend]),
            title=self.title.text(),
            x_label=self.x_label.text(),
            width=self.sides[0].value(),
            height=self.sides[1].value(),
        )

    def _text(self, text: str) -> QLineEdit:
        field = QLineEdit(text, placeholderText="none", maxLength=200)
        field.textEdited.connect(lambda: self._soon.start())
        return field

    def _side(self, length: float) -> NumberField:
        field = NumberField(length, "m", "mm", low=charts.SMALLEST_SIDE, high=charts.LARGEST_SIDE)
        field.edited.connect(lambda: self._soon.start())
        return field

    def _draw(self) -> None:
        box = self.preview.size() * self.devicePixelRatioF()
        self.preview.show_pixels(charts.render_chart(self.chart(), (box.width(), box.height())))

    def _save(self) -> None:
        for side in self.sides:
            side.editingFinished.emit()  # the button takes no focus from a number that is being typed
        bench, suffix = self._bench, self.format.value()
        name = unused_key(self.title.text() or bench.run.ran.name, ())
        if path := bench.inputs.choose_output(self, "Export figure", {suffix: FIGURES[suffix]}, name):
            try:
                charts.save_chart(path, self.chart())
            except VoxelgaitError as error:
                bench.report(error)
            else:
                bench.notify(f"Saved {path}.")
                self.accept()
