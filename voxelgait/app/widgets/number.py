"""A field for one number, with its unit."""

import math
from typing import Any

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QToolTip

from voxelgait.app.theme import theme
from voxelgait.app.widgets import units
from voxelgait.app.widgets.basic import restyle, tooltip


class NumberField(QLineEdit):
    """Holds an SI value. Takes '2,5', '1e5' or '3 MPa'; the arrow keys step it.

    An optional field may be left empty, which is None. Only the user's changes emit `edited`.
    """

    edited = Signal(object)

    def __init__(
        self,
        value: float | None = 0.0,
        unit: str = "",
        shown_in: str = "",
        *,
        low: float | None = None,
        high: float | None = None,
        whole: bool = False,
        optional: bool = False,
        show_unit: bool = True,
    ) -> None:
        super().__init__()
        self.low, self.high = low, high
        self._whole, self._optional, self._show_unit = whole, optional, show_unit
        self._value = value
        self._inherited: float | None = None
        self._label = ""
        self.setPlaceholderText("unset" if optional else "")
        self.set_unit(unit, shown_in)
        self.editingFinished.connect(self._commit)

    def value(self) -> Any:
        return self._value

    def set_value(self, value: float | None) -> None:
        """What the user is in the middle of selecting or typing stays, unless the value has changed."""
        if value != self._value:
            self._value = value
            self._show()

    def set_unit(self, unit: str, shown_in: str = "") -> None:
        self._unit = unit
        self._shown_in, self._size = units.display_unit(unit, shown_in)
        self._suffix = self._shown_in if self._show_unit else ""
        self._make_room()
        self._show()

    def set_label(self, label: str) -> None:
        """A letter or short word before the number, such as x or min."""
        self._label = label
        self.setAccessibleName(label)
        self._make_room()

    def set_inherited(self, value: float | None, otherwise: str) -> None:
        """What shows in grey while the field is empty: the value that holds then, or else a word."""
        self._inherited = value
        self.setPlaceholderText(otherwise if value is None else self._format(value))

    def sizeHint(self) -> QSize:
        return QSize(64 + self.textMargins().left() + self.textMargins().right(), super().sizeHint().height())

    def event(self, event: QEvent) -> bool:
        # Unless a number is being typed, Space still plays and Undo still means the scene's.
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and not self.isModified()
        ):
            keys = QKeySequence.StandardKey
            if event.key() == Qt.Key.Key_Space or event.matches(keys.Undo) or event.matches(keys.Redo):
                return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._commit()
            self._step(1 if event.key() == Qt.Key.Key_Up else -1)
            return
        super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.colours.muted))
            right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(self.rect().adjusted(0, 0, -5, 0), right, self._suffix)
            painter.drawText(self.rect().adjusted(5, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, self._label)

    def _make_room(self) -> None:
        self.ensurePolished()
        width = self.fontMetrics().horizontalAdvance
        self.setTextMargins(width(self._label) + 2 * bool(self._label), 0, width(self._suffix), 0)

    def _format(self, value: float) -> str:
        return str(value) if self._whole else f"{value / self._size + 0.0:.6g}"

    def _show(self) -> None:
        self.setText("" if self._value is None else self._format(self._value))
        self.setCursorPosition(0)
        restyle(self, "invalid", False)

    def _commit(self) -> None:
        if not self.isModified():
            return
        try:
            value = self._typed()
        except ValueError as fault:
            QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), tooltip(str(fault)), self)
            if self.hasFocus():
                restyle(self, "invalid", True)
            else:
                self._show()
            return
        self._accept(value)

    def _typed(self) -> float | None:
        if self._optional and not self.text().strip():
            return None
        value = units.parse(self.text(), self._unit, self._shown_in)
        if self._whole and value != round(value):
            raise ValueError("This takes a whole number.")
        if self.low is not None and value < self.low:
            raise ValueError(f"The least is {units.quantity(self.low, self._unit, self._shown_in)}.")
        if self.high is not None and value > self.high:
            raise ValueError(f"The most is {units.quantity(self.high, self._unit, self._shown_in)}.")
        return value

    def _step(self, sign: int) -> None:
        """By one in the second digit."""
        shown = (self._inherited or 0.0 if self._value is None else self._value) / self._size
        step = 1 if self._whole else 10 ** (math.floor(math.log10(abs(shown)) + 1e-9) - 1) if shown else 0.1
        value = float(f"{(shown + sign * step) * self._size:.12g}")
        value = value if self.low is None else max(value, self.low)
        self._accept(value if self.high is None else min(value, self.high))

    def _accept(self, value: float | None) -> None:
        before, self._value = self._value, round(value) if self._whole and value is not None else value
        self._show()
        if self._value != before:
            self.edited.emit(self._value)
