"""The list in which signals are ticked for plotting."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from voxelgait.app.theme import theme
from voxelgait.app.widgets import units
from voxelgait.app.widgets.basic import column, tooltip, two_columns
from voxelgait.app.widgets.fields import swatch
from voxelgait.physics.scene import Signal as SignalInfo
from voxelgait.workflows.names import name_of

NAME = Qt.ItemDataRole.UserRole


class SignalList(QWidget):
    toggled = Signal(str, bool)

    def __init__(self) -> None:
        super().__init__()
        self._signals: dict[str, SignalInfo] = {}
        self._plotted: set[str] = set()
        self.items: dict[str, QTreeWidgetItem] = {}
        self._groups: dict[str, QTreeWidgetItem] = {}  # by owner
        self.filter = QLineEdit(placeholderText="Find a signal", clearButtonEnabled=True)
        self.view = view = two_columns(80)
        view.setRootIsDecorated(False)
        view.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        view.setItemsExpandable(False)
        view.setIndentation(8)
        self.setLayout(column(self.filter, view, spacing=3))
        self.filter.textChanged.connect(self._apply_filter)
        view.itemClicked.connect(self._toggle)

    def show_signals(self, signals: dict[str, SignalInfo], plotted: dict[str, int]) -> None:
        """`plotted` gives each ticked signal's colour."""
        if list(signals.items()) != list(self._signals.items()):
            self._signals = signals
            self.view.clear()
            self.items, self._groups = {}, {}
            for name in signals:
                owner, quantity = name_of(name)
                if owner and owner not in self._groups:
                    self._groups[owner] = QTreeWidgetItem(self.view, [owner])
                    self._groups[owner].setForeground(0, QColor(theme.colours.muted))
                    self._groups[owner].setFirstColumnSpanned(True)
                    self._groups[owner].setExpanded(True)
                parent: Any = self._groups.get(owner, self.view)
                item = self.items[name] = QTreeWidgetItem(parent, [quantity])
                item.setData(0, NAME, name)
                item.setToolTip(0, tooltip(f"{name}\n{signals[name].about}"))
                item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self._apply_filter()
        blank = theme.icon("checkbox-blank-outline", "muted")
        for name, item in self.items.items():
            item.setIcon(0, swatch(theme.series(plotted[name])) if name in plotted else blank)
        self._plotted = set(plotted)

    def show_values(self, values: dict[str, float]) -> None:
        known = {
            name: (values[name], signal.unit) for name, signal in self._signals.items() if name in values
        }
        texts = units.readings(known, digits=3)
        for name, item in self.items.items():
            item.setText(1, texts.get(name, ""))

    def _toggle(self, item: QTreeWidgetItem) -> None:
        if name := item.data(0, NAME):
            self.toggled.emit(name, name not in self._plotted)

    def _apply_filter(self) -> None:
        wanted = self.filter.text().lower()
        for name, item in self.items.items():
            item.setHidden(wanted not in f"{name} {name_of(name)} {self._signals[name].about}".lower())
        found = {name_of(name).owner for name, item in self.items.items() if not item.isHidden()}
        for owner, group in self._groups.items():
            group.setHidden(owner not in found)
