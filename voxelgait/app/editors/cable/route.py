"""The Path tab: the waypoints as a table, which can be typed in, read from a file and saved."""

import pathlib
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from voxelgait.app.editors.nodes.live import LivePanel
from voxelgait.app.theme import theme
from voxelgait.app.widgets import dialogs, units
from voxelgait.app.widgets.basic import STRETCH, Label, button, column, icon_button, row
from voxelgait.app.widgets.fields import Choice
from voxelgait.app.workbench import Workbench
from voxelgait.errors import VoxelgaitError
from voxelgait.physics.cable.parts import Waypoint
from voxelgait.physics.cable.path import Path
from voxelgait.physics.cable.remarks import unholdable

COLUMNS = (("t", "s", "time"), *((axis, "m", f"position.{axis}") for axis in "xyz"))
READABLE = {
    ".csv": "Comma-separated values",
    ".tsv": "Tab-separated values",
    ".txt": "Text",
    ".xlsx": "Excel",
}
BLENDS = {"stop": "Stop at each waypoint", "spline": "Pass through on a spline"}
Role = Qt.ItemDataRole
Index = QModelIndex | QPersistentModelIndex


class WaypointTable(QAbstractTableModel):
    """In the order of their times. Those that no tensions can hold are red."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.keys: list[str] = []
        self.unreachable: list[str] = []
        self._waypoints: dict[str, Waypoint] = {}

    def show_scene(self, scene: Any) -> None:
        path = Path(scene)
        keys = list(path.keys) if scene.waypoints else []
        self.unreachable, self._waypoints = unholdable(scene, path), scene.waypoints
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
            return f"{value:.4g}" if role == Role.DisplayRole else f"{value:.15g}"
        if role == Role.ForegroundRole and key in self.unreachable:
            return QColor(theme.colours.danger)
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
        self.setLayout(column(row(read, STRETCH, save), self.table, self.blend, self.note, margin=6))

    def show_scene(self) -> None:
        scene, table = self.scene, self.waypoints
        if scene is not self._shown:
            self._shown = scene
            table.show_scene(scene)
        self.blend.set_value(scene.blend)
        key = self.bench.selection.removeprefix("waypoints.").partition(".")[0]
        if key not in table.keys:
            self.table.selectionModel().clear()
        elif self.table.currentIndex().row() != table.keys.index(key):
            self.table.selectRow(table.keys.index(key))
        if table.unreachable:
            count, control = len(table.unreachable), scene.control
            which = f"waypoint {table.unreachable[0]}" if count == 1 else "the red waypoints"
            tensions = f"{control.min_tension:g} to {control.max_tension:g} N"
            self.note.say(f"Out of reach: no tensions from {tensions} hold {which}.", "danger")
        elif scene.platform:
            self.note.say("Drag waypoints in the view (M), add them (B), or double-click a number.", "muted")
        else:
            self.note.say("This scene has no platform, so nothing follows a path.", "muted")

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
