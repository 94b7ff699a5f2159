"""The dialog that asks whether a result survives a finer model."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from voxelgait.app.theme import theme
from voxelgait.app.widgets.basic import STRETCH, Label, button, column, row, tooltip
from voxelgait.app.widgets.fields import Choice
from voxelgait.app.widgets.number import NumberField
from voxelgait.app.widgets.progress import ProgressRow
from voxelgait.app.widgets.units import percent_change, quantity
from voxelgait.app.workbench import Workbench
from voxelgait.errors import VoxelgaitError
from voxelgait.physics.scene import LONGEST_DURATION
from voxelgait.physics.variants import TOLERANCE, Check
from voxelgait.workflows.check import STATISTICS, check

ABOUT = (
    "Reruns the scene at half the step, at twice the resolution, and with small changes to stiffness and"
    f" friction. A result holds if none of them moves it by more than {TOLERANCE:.0%}."
)
STATIC = "static"


class CheckDialog(QDialog):
    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        super().__init__(parent)
        self.setWindowTitle("Check the result")
        self.resize(600, 420)
        self._bench, self._scene = bench, bench.run.scene
        self.found: Check | None = None
        self.signal = Choice({"": "Displacement"} | {name: name for name in self._scene.signals()})
        self.signal.setMinimumContentsLength(14)
        statics = {STATIC: "static"} if self._scene.static() else {}
        self.statistic = Choice({"": "automatic"} | {name: name for name in STATISTICS} | statics)
        self.statistic.setMinimumContentsLength(9)
        self.statistic.setToolTip(tooltip("Automatic: the last value, or the mean or range if it swings."))
        self.duration = NumberField(self._scene.duration, "s", low=1e-9, high=LONGEST_DURATION)
        self.duration.setFixedWidth(70)
        self.start = button("Check", self._start, role="primary")
        self.measure = Label(ABOUT, "muted", wrap=True)
        self.runs = _table()
        self.verdict = Label(wrap=True)
        self.progress = ProgressRow()
        controls = row(
            "Signal", self.signal, "Value", self.statistic, "over", self.duration, STRETCH, self.start
        )
        closing = row(self.progress, STRETCH, button("Close", self.accept))
        closing.setStretch(0, 10)
        self.setLayout(column(controls, self.measure, self.runs, self.verdict, closing, margin=12, spacing=8))
        self.finished.connect(self._stop)

    def _start(self) -> None:
        self._stop()
        self.found = None
        self.runs.clear()
        self.measure.setText(ABOUT)
        self.verdict.say("")
        scene, signal, seed = self._scene, self.signal.value() or None, self._bench.run.seed
        static = self.statistic.value() == STATIC
        statistic = None if static else self.statistic.value() or None
        duration = None if static else self.duration.value()
        job = self._bench.start_job(
            "Checking",
            lambda progress: check(
                scene,
                signal,
                duration=duration,
                statistic=statistic,
                static=static,
                seed=seed,
                progress=progress,
            ),
            self._show,
            self._refuse,
            quiet=True,
        )
        self.progress.follow(job)

    def _stop(self) -> None:
        if self.progress.job:
            self.progress.job.abandon(wait=0)

    def _show(self, found: Check) -> None:
        self.found = found
        self.measure.setText(f"{found.measure}.")
        for run in found.runs:
            first, within = run is found.runs[0], run.within(found.tolerance)
            moved = "" if first else percent_change(run.relative_change)
            item = QTreeWidgetItem(
                self.runs, [run.change.capitalize(), quantity(run.value, found.unit), moved]
            )
            mark = theme.icon("check", "good") if within else theme.icon("alert-outline", "warning")
            item.setIcon(0, theme.icon("circle-small", "muted") if first else mark)
            item.setToolTip(0, tooltip(run.error))
            _align_figures(item)
        self.verdict.say(found.verdict, "good" if found.holds else "warning")

    def _refuse(self, error: Exception) -> None:
        self.verdict.say(str(error), "warning")
        if not isinstance(error, VoxelgaitError):
            self._bench.report(error)


def _table() -> QTreeWidget:
    table = QTreeWidget()
    table.setHeaderLabels(["Run", "Value", "Change"])
    table.setRootIsDecorated(False)
    table.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
    table.header().setStretchLastSection(False)
    table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    _align_figures(table.headerItem())
    return table


def _align_figures(item: QTreeWidgetItem) -> None:
    for place in (1, 2):
        item.setTextAlignment(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
