"""What to know before a run, and what happened in the last, kept in view while there is any."""

from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QSizePolicy

from voxelgait.app.background import Job
from voxelgait.app.theme import theme
from voxelgait.app.widgets.basic import Label, column, tooltip
from voxelgait.app.workbench import Workbench
from voxelgait.physics.scene import Remark, Scene

SETTLE_MS = 350
MOST_HEIGHT = 130
BLOCKS, WARNS = ("alert-octagon-outline", "danger"), ("alert-outline", "warning")
TELLS = "information-outline", "muted"


class RemarkList(QFrame):
    """Remarks are found in the background once editing pauses: on a large body that takes a while."""

    changed = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._job: Job | None = None
        self.shown: list[Remark] = []
        self.setProperty("role", "strip")
        self._heading = Label(role="heading")
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setIconSize(QSize(16, 16))
        self.list.setProperty("role", "flat")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setLayout(column(self._heading, self.list, margin=6, spacing=2))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.hide()
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(self._look)
        self._settle.start()
        bench.scene_changed.connect(self._settle.start)
        bench.run.happened.connect(self._fill)
        self.list.itemClicked.connect(self._go_to)

    def _look(self) -> None:
        if self._job and self._job.running:
            self._settle.start()
            return
        scene = self._bench.scene
        self._job = self._bench.start_job(
            "Checking", lambda _: _remarks(scene), partial(self._show, scene), quiet=True
        )

    def _show(self, scene: Scene, remarks: list[Remark]) -> None:
        if scene is not self._bench.scene or remarks == self.shown:
            return
        self.shown = remarks
        self.changed.emit()
        self._fill()

    def _fill(self) -> None:
        """The newest event comes first."""
        events = self._bench.run.events[::-1]
        lines = [(f"{own.time:.3g} s: {own.text}", WARNS if own.warns else TELLS) for own in events]
        lines += [(own.text, BLOCKS if own.blocks_run else WARNS) for own in self.shown]
        self._heading.setText("In this run" if events else "Before a run")
        self.list.clear()
        for text, icon in lines:
            QListWidgetItem(theme.icon(*icon), text, self.list).setToolTip(tooltip(text))
        metrics, room = self.list.fontMetrics(), max((self.parentWidget() or self).width() - 50, 100)
        heights = (
            metrics.boundingRect(0, 0, room, 0, Qt.TextFlag.TextWordWrap, text).height() for text, _ in lines
        )
        self.list.setFixedHeight(min(sum(heights) + 8 * len(lines), MOST_HEIGHT))
        self.setVisible(bool(lines))

    def _go_to(self, item: QListWidgetItem) -> None:
        index, events = self.list.row(item), self._bench.run.events[::-1]
        if index < len(events):
            self._bench.run.scrub(events[index].time)
        else:
            self._bench.select(self.shown[index - len(events)].path)


def _remarks(scene: Scene) -> list[Remark]:
    remarks = scene.remarks()
    if count := len(scene.source.ignored):
        settings = (
            "1 setting of the imported file is"
            if count == 1
            else f"{count} settings of the imported file are"
        )
        remarks = [*remarks, Remark(f"{settings} not honoured.")]
    return remarks
