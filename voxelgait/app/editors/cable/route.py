"""The Path tab: the waypoints as a table, which can be typed in, read from a file and saved."""

import pathlib
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from voxelgait.app.background import Job
from voxelgait.app.editors.nodes.live import LivePanel
from voxelgait.app.theme import theme
from voxelgait.app.widgets import dialogs, units
from voxelgait.app.widgets.basic import STRETCH, Label, button, column, icon_button, row
from voxelgait.app.widgets.fields import Choice
from voxelgait.app.workbench import Workbench
from voxelgait.errors import VoxelgaitError
from voxelgait.jobs import Progress
from voxelgait.physics.cable.parts import Waypoint
from voxelgait.physics.cable.path import Path
from voxelgait.physics.cable.path_check import PathCheck, check_path
from voxelgait.physics.cable.remarks import name_waypoints
from voxelgait.physics.cable.retiming import describe_retiming, describe_run, fault_in_a_run

COLUMNS = (("t", "s", "time"), *((axis, "m", f"position.{axis}") for axis in "xyz"))
READABLE = {
    ".csv": "Comma-separated values",
    ".tsv": "Tab-separated values",
    ".txt": "Text",
    ".xlsx": "Excel",
}
BLENDS = {"stop": "Stop at each waypoint", "spline": "Pass through on a spline"}
FAULTS = {  # of a PathCheck, in short: the remarks below the tab give causes and cures
    "unreachable": ("Out of reach: {}.", "danger"),
    "blocked": ("Out of reach on the way to {}.", "danger"),
    "badly_shared": ("Load badly shared near {}.", "warning"),
    "too_fast": ("Too fast on the way to {}.", "warning"),
}
Role = Qt.ItemDataRole
Index = QModelIndex | QPersistentModelIndex


def _short(value: float) -> str:
    """To a millimetre or a millisecond, so that a rounding error such as 1.22e-16 reads as 0."""
    decimals = 3 if abs(value) < 100 else 1
    return f"{value:z.{decimals}f}".rstrip("0").removesuffix(".")


class WaypointTable(QAbstractTableModel):
    """In the order of their times. Those out of reach are red, and those with a fault on the way amber."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.keys: list[str] = []
        self.unreachable: list[str] = []
        self.strained: list[str] = []
        self._waypoints: dict[str, Waypoint] = {}

    def show_scene(self, scene: Any, check: PathCheck) -> None:
        path = Path(scene)
        keys = list(path.keys) if scene.waypoints else []
        self.unreachable, self._waypoints = check.unreachable, scene.waypoints
        self.strained = check.blocked + check.too_fast + check.badly_shared
        if keys != self.keys:
            self.beginResetModel()
            self.keys = keys
            self.endResetModel()
        elif keys:
            self.dataChanged.emit(self.index(0, 0), self.index(len(keys) - 1, len(COLUMNS) - 1))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.keys)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(COLUMNS)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        return (
            "{} ({})".format(*COLUMNS[section])
            if orientation == Qt.Orientation.Horizontal
            else self.keys[section]
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        key = self.keys[index.row()]
        if role in (Role.DisplayRole, Role.EditRole) and (point := self._waypoints.get(key)):
            value = (point.time, *point.position)[index.column()]
            return _short(value) if role == Role.DisplayRole else f"{value:.15g}"
        if role == Role.ForegroundRole and key in self.unreachable:
            return QColor(theme.colours.danger)
        if role == Role.ForegroundRole and key in self.strained:
            return QColor(theme.colours.warning)
        return (
            Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            if role == Role.TextAlignmentRole
            else None
        )

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        _, unit, field = COLUMNS[index.column()]
        if value == self.data(index, Role.EditRole):
            return True
        try:
            number = units.parse(value, unit)
        except ValueError as fault:
            self._bench.warn(str(fault))
            return False
        return self._bench.set({f"waypoints.{self.keys[index.row()]}.{field}": number}, "Change waypoint")


class RoutePanel(LivePanel):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.waypoints, self.table = WaypointTable(bench), QTableView()
        self._shown: object = None
        self._trial: tuple[object, str] = (None, "")  # the scene last tried in a run, and its fault
        self._job: Job | None = None
        self._file: pathlib.Path | None = None  # that the waypoints were read from
        self.table.setModel(self.waypoints)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.setEditTriggers(
            QTableView.EditTrigger.DoubleClicked | QTableView.EditTrigger.EditKeyPressed
        )
        self.table.setCornerButtonEnabled(False)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setDefaultSectionSize(22)
        self.table.verticalHeader().setMaximumWidth(60)
        self.table.selectionModel().currentRowChanged.connect(self._choose)
        self.blend, self.note = Choice(BLENDS), Label(wrap=True)
        self.blend.edited.connect(lambda blend: bench.set({"blend": blend}))
        read = button(
            "Read a table…",
            self.read,
            icon="table-arrow-left",
            tip="Columns t, x, y, z, and perhaps roll, pitch, yaw.",
        )
        save = icon_button("content-save-outline", "Save the waypoints as a table", self.save)
        self.trial = button(
            "Try in a run",
            self.try_path,
            tip="A run also shows swinging and vibration, which the check cannot.",
        )
        self.fastest = button(
            "Fastest timing",
            self.retime,
            icon="timer-outline",
            tip="Give the waypoints the earliest times at which every cable stays taut and within its limit.",
        )
        self.setLayout(
            column(
                row(read, STRETCH, save),
                self.table,
                self.blend,
                row(self.trial, self.fastest),
                self.note,
                margin=6,
            )
        )

    def show_scene(self) -> None:
        scene, table, check = self.scene, self.waypoints, check_path(self.scene)
        if scene is not self._shown:
            self._shown = scene
            table.show_scene(scene, check)
        self.blend.set_value(scene.blend)
        key = self.bench.selection.removeprefix("waypoints.").partition(".")[0]
        if key not in table.keys:
            self.table.selectionModel().clear()
        elif self.table.currentIndex().row() != table.keys.index(key):
            self.table.selectRow(table.keys.index(key))
        self._allow_work()
        if self._trial[0] is scene:
            self.note.say(describe_run(self._trial[1]), "danger" if self._trial[1] else "good")
        elif fault := next((name for name in FAULTS if getattr(check, name)), None):
            text, role = FAULTS[fault]
            self.note.say(text.format(name_waypoints(getattr(check, fault))), role)
        elif scene.platform:
            self.note.say("Drag waypoints in the view (M), add them (B), or double-click a number.", "muted")
        else:
            self.note.say("This scene has no platform, so nothing follows a path.", "muted")

    def try_path(self) -> None:
        scene = self.scene

        def tell(fault: str) -> None:
            if scene is self.scene:
                self._trial = scene, fault
                self.refresh()

        self._start("Trying the path", lambda progress: fault_in_a_run(scene, progress), tell)

    def retime(self) -> None:
        scene: Any = self.scene

        def adopt(retimed: Any) -> None:
            news = describe_retiming(scene, retimed)
            if scene is not self.bench.scene:
                self.bench.warn("The scene changed while its path was retimed. Press Fastest timing again.")
                return
            self.bench.change(retimed, "Retime the path")
            self.bench.notify(news)

        self._start("Retiming", scene.retimed, adopt)

    def _start(self, title: str, work: Callable[[Progress], Any], done: Callable[[Any], None]) -> None:
        self._job = self.bench.start_job(title, work, done)
        self._job.ended.connect(self._allow_work)
        self._allow_work()

    def stop_work(self) -> None:
        if self._job:
            self._job.abandon(wait=0)

    def _allow_work(self) -> None:
        busy = bool(self._job and self._job.running)
        for each in (self.trial, self.fastest):
            each.setEnabled(not busy and bool(self.scene.platform) and len(self.scene.waypoints) > 1)

    def read(self) -> None:
        from voxelgait.io.waypoints import read_waypoints

        if not (path := self.bench.inputs.choose(self, "Read waypoints", READABLE)):
            return
        try:
            waypoints, notes = read_waypoints(path)
            self.bench.change(self.scene.with_waypoints(waypoints), "Read waypoints")
        except VoxelgaitError as error:
            self.bench.report(error)
            return
        self._file = path
        done = f"Read {len(waypoints):,} waypoints from {path.name}."
        self.bench.notify(done)
        if notes:
            dialogs.ask(self, "Waypoints", "\n".join([done, *notes]))

    def save(self) -> None:
        from voxelgait.io.waypoints import write_waypoints

        if path := self.bench.inputs.choose_output(
            self, "Save waypoints", {".csv": READABLE[".csv"]}, "waypoints.csv", self._file
        ):
            try:
                write_waypoints(path, self.bench.scene.get("waypoints"))
            except VoxelgaitError as error:
                self.bench.report(error)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid() and not self.bench.selection.startswith(
            f"waypoints.{self.waypoints.keys[index.row()]}."
        ):
            self.bench.select(f"waypoints.{self.waypoints.keys[index.row()]}")
