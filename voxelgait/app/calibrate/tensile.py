"""The virtual tensile test, and fitting a material to a real one."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from voxelgait.app.background import Job
from voxelgait.app.calibrate.table_dialog import StressDialog, TableDialog
from voxelgait.app.widgets.basic import STRETCH, Label, button, column, row
from voxelgait.app.widgets.fields import Choice
from voxelgait.app.widgets.number import NumberField
from voxelgait.app.widgets.plot import Plot
from voxelgait.app.workbench import Workbench
from voxelgait.errors import VoxelgaitError
from voxelgait.io import material_library
from voxelgait.io.measured.reading import FORMATS
from voxelgait.io.measured.table import Table
from voxelgait.jobs import Progress
from voxelgait.optimize.calibration.tensile import (
    MOST_STRAIN,
    MaterialFit,
    TensileCurve,
    fit_material,
    tensile_test,
)
from voxelgait.physics.voxel.scene import VoxelScene


class TensileDialog(QDialog):
    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        super().__init__(parent)
        self.setWindowTitle("Tensile test")
        self.resize(800, 600)
        self._bench = bench
        self._job: Job | None = None
        self._points: TensileCurve | None = None
        self._file = ""
        self.fitted: MaterialFit | None = None
        own = bench.scene.materials if isinstance(bench.scene, VoxelScene) else {}
        library = material_library.entries()
        self._materials = {("scene", key): material for key, material in own.items()}
        self._materials |= {("library", key): entry.material for key, entry in library.items()}
        self.material = Choice(
            {key: f"{each.name or key[1]} ({key[0]})" for key, each in self._materials.items()}
        )
        self.material.setMinimumContentsLength(22)
        self.strain = NumberField(1.0, "", "%", low=1e-4, high=MOST_STRAIN)
        self.strain.setFixedWidth(80)
        self.plot = Plot("Engineering strain (%)", "", "Engineering stress", "Pa")
        self.measured, self.simulated = (
            self.plot.curve("measured", 0, dots=True),
            self.plot.curve("simulated specimen", 1),
        )
        self.simulated.setZValue(1)
        self.errors = QTableWidget()
        self.errors.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.errors.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.errors.verticalHeader().setDefaultSectionSize(22)
        self.errors.setToolTip("The specimen's error in each range of strain. A bias above 0 is too stiff.")
        self.status = Label(wrap=True)
        self.fit = button("Fit the curve", self._fit, role="primary", tip="Up to the strain on the left.")
        self.use = button("Use in the scene", self._use, tip="Give the scene's material this curve.")
        self.keep = button("Add to my library", self._keep)
        controls = row(
            self.material,
            "up to",
            self.strain,
            STRETCH,
            button("Open a measured test…", self._open),
            self.fit,
        )
        closing = row(STRETCH, self.use, self.keep, button("Close", self.accept))
        layout = column(controls, self.plot, self.errors, self.status, closing, margin=12, spacing=8)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.material.edited.connect(self._pull)
        self.strain.edited.connect(self._pull)
        self.finished.connect(self._stop)
        self._pull()

    def _start(self, title: str, work: Callable[[Progress], Any], then: Callable[[Any], None]) -> None:
        self._stop()
        self.status.say(f"{title}…", "muted")
        self._job = self._bench.start_job(title, work, then, self._refuse, quiet=True)

    def _stop(self) -> None:
        if self._job:
            self._job.abandon(wait=0)

    def _refuse(self, error: Exception) -> None:
        self.status.say(str(error), "warning")
        if not isinstance(error, VoxelgaitError):
            self._bench.report(error)

    def _pull(self) -> None:
        material, strain = self._materials[self.material.value()], self.strain.value()
        self._set_fit(None)
        self._start("Pulling", lambda job: tensile_test(material, strain, progress=job), self._show)

    def _show(self, curve: TensileCurve) -> None:
        self.simulated.setData(100 * curve.strain, curve.stress)
        self.status.say("A simulated bar of voxels, pulled slowly between two grips.", "muted")
        if self._points:
            within = self._points.strain <= self.strain.value()
            self.measured.setData(100 * self._points.strain[within], self._points.stress[within])

    def _open(self) -> None:
        if path := self._bench.inputs.choose(self, "Open a tensile test", FORMATS):
            self._start("Reading", lambda _: TableDialog.read(path), lambda read: self._ask(path, *read))

    def _ask(self, path: Path, table: Table, sheets: list[str]) -> None:
        dialog = StressDialog(self, path, table, sheets)
        if dialog.exec():
            self._points, self._file = TensileCurve(*dialog.points), path.name
            reach = self._points.strain[self._points.strain > 0].max(initial=0.01)
            self.strain.set_value(min(float(reach), MOST_STRAIN))
        dialog.deleteLater()
        self._pull()

    def _fit(self) -> None:
        material, strain, points = self._materials[self.material.value()], self.strain.value(), self._points
        if points:
            self._start(
                "Fitting",
                lambda job: fit_material(*points, material, up_to=strain, progress=job),
                self._set_fit,
            )

    def _set_fit(self, fit: MaterialFit | None) -> None:
        self.fitted = fit
        self.fit.setEnabled(self._points is not None)
        self.use.setEnabled(fit is not None and self.material.value()[0] == "scene")
        self.keep.setEnabled(fit is not None)
        self.errors.setVisible(fit is not None)
        if fit:
            self._show(fit.simulated)
            self._show_errors(fit)
            self.status.say(" ".join([*fit.notes, fit.describe()]))

    def _show_errors(self, fit: MaterialFit) -> None:
        (_, *names), *ranges = fit.error_table()
        table = self.errors
        table.setRowCount(len(names))
        table.setColumnCount(len(ranges))
        table.setVerticalHeaderLabels(names)
        table.setHorizontalHeaderLabels([span for span, *_ in ranges])
        for place, (_, *figures) in enumerate(ranges):
            for line, figure in enumerate(figures):
                item = QTableWidgetItem(figure)
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                table.setItem(line, place, item)
        heights = table.horizontalHeader().sizeHint().height() + table.verticalHeader().length()
        table.setFixedHeight(heights + 2 * table.frameWidth())

    def _use(self) -> None:
        if self.fitted and self._bench.set(
            {f"materials.{self.material.value()[1]}": self.fitted.material}, "Fit material"
        ):
            self._materials[self.material.value()] = self.fitted.material
            self.status.say("The scene's material now has this curve.", "good")

    def _keep(self) -> None:
        if fit := self.fitted:
            named = fit.material.model_copy(update={"name": Path(self._file).stem})
            try:
                self.status.say(f"Saved as {material_library.add(named, fit.source(self._file))}.", "good")
            except VoxelgaitError as error:
                self._refuse(error)
