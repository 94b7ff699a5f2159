"""The parts of the scene as a tree, generated from its fields."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QIcon, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from voxelgait.app.theme import theme
from voxelgait.app.widgets import annotations
from voxelgait.app.widgets.basic import STRETCH, column, icon_button, row, tooltip, two_columns
from voxelgait.app.widgets.fields import swatch
from voxelgait.app.widgets.form import entry_title, title_of
from voxelgait.app.window.entries import SPECIALIST, Entries
from voxelgait.app.workbench import Workbench
from voxelgait.physics.model import Model

PATH = Qt.ItemDataRole.UserRole
ICONS = {
    "": "robot-outline",
    "materials": "palette-outline",
    "modules": "cube-outline",
    "bodies": "shape-outline",
    "cavities": "balloon",
    "pneumatics": "gauge",
    "gait": "chart-timeline",
    "world": "earth",
    "regions": "selection",
    "probes": "radar",
    "sensors": "radar",
    "network": "graph-outline",
    "solver": "calculator-variant-outline",
}


class Branch(NamedTuple):
    path: str
    parent: str
    title: str
    help: str = ""
    size: int | None = None  # of a table
    colour: str = ""


class SceneTree(QWidget):
    def __init__(self, bench: Workbench, entries: Entries) -> None:
        super().__init__()
        self._bench, self._entries = bench, entries
        self._branches: list[Branch] = []
        self.items: dict[str, QTreeWidgetItem] = {}
        self.view = view = two_columns(40)
        self.add = icon_button("plus", "Add an entry", lambda: entries.add(entries.table_of(bench.selection)))
        self.duplicate = icon_button(
            "content-duplicate", "Duplicate", lambda: entries.duplicate(bench.selection)
        )
        self.delete = icon_button("trash-can-outline", "Delete", lambda: bench.remove(bench.selection))
        self.more = icon_button("dots-horizontal", "Show the unused settings too", self._hide_unused)
        self.more.setCheckable(True)
        buttons = row(self.add, self.duplicate, self.delete, STRETCH, self.more, spacing=0)
        self.setLayout(column(view, buttons, margin=4, spacing=2))
        view.currentItemChanged.connect(self._choose)
        bench.scene_changed.connect(self._refresh)
        bench.selection_changed.connect(self._follow_selection)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def event(self, event: QEvent) -> bool:
        """Here, Delete means the entry, whatever it means to the editor."""
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Delete:
            if event.type() == QEvent.Type.KeyPress:
                self.delete.click()
            event.accept()
            return True
        return super().event(event)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self._bench.select(item.data(0, PATH))

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        scene = self._bench.scene
        branches = [Branch("", "", scene.name), *_branches(scene, "")]
        if branches != self._branches:
            self._branches = branches
            self._rebuild()
        self._follow_selection()

    def _rebuild(self) -> None:
        unfolded = [path for path, item in self.items.items() if item.isExpanded()]
        with QSignalBlocker(self.view):
            self.items = {}
            self.view.clear()
            for branch in self._branches:
                parent: Any = self.items[branch.parent] if branch.parent else self.view
                item = self.items[branch.path] = QTreeWidgetItem(parent, [branch.title])
                item.setData(0, PATH, branch.path)
                item.setToolTip(0, tooltip(branch.help))
                if branch.size is not None:
                    item.setText(1, str(branch.size))
                    item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                if branch.colour or not branch.parent:
                    item.setIcon(
                        0, icon_for(branch.path, self._bench.scene.get(branch.path) if branch.path else None)
                    )
            for path in unfolded:
                if path in self.items:
                    self.items[path].setExpanded(True)

    def _hide_unused(self) -> None:
        unused = self._entries.unused()
        selected = self._bench.selection.partition(".")[0]
        self.more.setVisible(bool(unused))
        with QSignalBlocker(self.view):
            for path in self.items.keys() & SPECIALIST:
                self.items[path].setHidden(path in unused and path != selected and not self.more.isChecked())

    def _follow_selection(self) -> None:
        self._hide_unused()
        path = self._bench.selection
        self.add.setEnabled(bool(self._entries.table_of(path)))
        for button in (self.duplicate, self.delete):
            button.setEnabled(self._entries.is_entry(path))
        while path and path not in self.items:
            path = path.rpartition(".")[0]
        if path in self.items:
            with QSignalBlocker(self.view):
                self.view.setCurrentItem(self.items[path])


def icon_for(path: str, node: object) -> QIcon:
    if colour := getattr(node, "colour", ""):
        return swatch(colour)
    usual = (
        "format-list-bulleted"
        if isinstance(node, dict)
        else "circle-small"
        if "." in path
        else "tune-variant"
    )
    return theme.icon(ICONS.get(path, usual), "muted")


def _branches(node: Model, under: str) -> Iterator[Branch]:
    """The scene's own Models, optional ones that are set, every table of Models, and what leads to these."""
    for name, field in type(node).model_fields.items():
        value, path = getattr(node, name), f"{under}.{name}" if under else name
        extra: Any = field.json_schema_extra or {}
        if extra.get("hidden"):
            continue
        if isinstance(value, dict) and annotations.models(annotations.entry_type(field.annotation)):
            yield Branch(path, under, title_of(name), field.description or "", len(value))
            for key, entry in value.items():
                yield Branch(
                    f"{path}.{key}", path, entry_title(key, entry), colour=getattr(entry, "colour", "") or ""
                )
                yield from _branches(entry, f"{path}.{key}")
        elif isinstance(value, Model) and (
            (below := list(_branches(value, path))) or not under or field.default is None
        ):
            yield Branch(path, under, title_of(name), field.description or "")
            yield from below
