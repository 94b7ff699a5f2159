"""An input for each sort of value. Each has `edited` and set_value(), as NumberField does."""

import json
from collections.abc import Mapping
from typing import Any, cast, get_args, get_origin

from pydantic_core import to_jsonable_python
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QColorDialog, QComboBox, QLineEdit, QPushButton, QWidget

from voxelgait.app.widgets import annotations
from voxelgait.app.widgets.basic import restyle, row, tooltip
from voxelgait.app.widgets.number import NumberField
from voxelgait.physics.model import rgba
from voxelgait.physics.paths import Parameter


class Switch(QCheckBox):
    edited = Signal(object)

    def __init__(self, text: str = "") -> None:
        super().__init__(text)
        self.clicked.connect(lambda: self.edited.emit(self.isChecked()))

    def value(self) -> Any:
        return self.isChecked()

    def set_value(self, value: Any) -> None:
        self.setChecked(bool(value))


class Choice(QComboBox):
    """One of several values, each with its text."""

    edited = Signal(object)

    def __init__(self, choices: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self._choices: dict[Any, str] = {}
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(5)
        self.setMaxVisibleItems(20)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.set_choices(choices or {})
        self.activated.connect(lambda: self.edited.emit(self.value()))

    def set_choices(self, choices: Mapping[Any, str]) -> None:
        """The present value stays chosen if it is among them."""
        if list(choices.items()) != list(self._choices.items()):
            before, self._choices = self.value(), dict(choices)
            self.clear()
            self.addItems(list(choices.values()))
            if before in choices:
                self.set_value(before)

    def value(self) -> Any:
        return list(self._choices)[self.currentIndex()] if self.currentIndex() >= 0 else None

    def set_value(self, value: Any) -> None:
        self.setCurrentIndex(list(self._choices).index(value) if value in self._choices else -1)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 600))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling through a form must not change it


class TextField(QLineEdit):
    edited = Signal(object)

    def __init__(self, optional: bool = False) -> None:
        super().__init__()
        self._optional = optional
        self._shown = ""
        self.editingFinished.connect(self._commit)

    def set_value(self, value: Any) -> None:
        text = self._format(value)
        if text != self._shown or not (self.isModified() or text == self.text()):
            self._shown = text
            self.setText(text)
            self.setCursorPosition(0)
            restyle(self, "invalid", False)

    def _format(self, value: Any) -> str:
        return value or ""

    def _parse(self, text: str) -> Any:
        return text

    def _commit(self) -> None:
        if not self.isModified():
            return
        try:
            value = None if self._optional and not self.text() else self._parse(self.text())
        except (ValueError, RecursionError):
            restyle(self, "invalid", True)
            return
        self.setModified(False)
        self.edited.emit(value)


class ListField(TextField):
    """Any other value, as it stands in the scene file but without the outer brackets."""

    def __init__(self, optional: bool, is_list: bool) -> None:
        super().__init__(optional)
        self._is_list = is_list
        self.setMaxLength(2**24)
        self.setPlaceholderText("none")

    def _format(self, value: Any) -> str:
        text = "" if value is None else json.dumps(to_jsonable_python(value), ensure_ascii=False)
        return text[1:-1] if self._is_list else text

    def _parse(self, text: str) -> Any:
        return json.loads(f"[{text}]" if self._is_list else text)


class ColourField(QPushButton):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._colour = QColor()
        self.clicked.connect(self._choose)

    def set_value(self, value: str | None) -> None:
        self._colour = QColor(*rgba(value or "#808080"))
        self.setIcon(swatch(value or "#808080"))
        self.setText(value or "automatic")

    def _choose(self) -> None:
        chosen = QColorDialog.getColor(
            self._colour, self, "Colour", QColorDialog.ColorDialogOption.ShowAlphaChannel
        )
        if chosen.isValid():
            self.edited.emit(chosen.name() + ("" if chosen.alpha() == 255 else f"{chosen.alpha():02x}"))


class Several(QWidget):
    """The parts of a vector or pair, side by side."""

    edited = Signal(object)

    def __init__(self, parts: list[Any]) -> None:
        super().__init__()
        self.parts = parts
        self.setLayout(row(*parts, spacing=3))
        for part in parts:
            part.edited.connect(self._commit)

    def set_choices(self, choices: Mapping[Any, str]) -> None:
        for part in self.parts:
            part.set_choices(choices)

    def set_value(self, value: tuple[Any, ...] | None) -> None:
        for part, each in zip(self.parts, value or [None] * len(self.parts), strict=True):
            part.set_value(each)

    def _commit(self) -> None:
        """Emptying one part unsets an optional value, and filling one in sets the others to 0."""
        values = [part.value() for part in self.parts]
        if None in values and isinstance(self.parts[0], NumberField):
            is_emptied = cast(NumberField, self.sender()).value() is None
            self.edited.emit(None if is_emptied else tuple(value or 0 for value in values))
        else:
            self.edited.emit(tuple(values))


def swatch(colour: str) -> QIcon:
    picture = QPixmap(32, 32)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(128, 136, 148, 170), 2))  # so that it shows on a panel of its own colour
        painter.setBrush(QColor(*rgba(colour)))
        painter.drawRoundedRect(3, 3, 26, 26, 6, 6)
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon


def field_for(parameter: Parameter) -> Any:
    """The input that suits a parameter's type. The choices of a reference are left for the caller to set."""
    types, optional = annotations.options(parameter.annotation), annotations.is_optional(parameter.annotation)
    only = types[0] if len(types) == 1 else None
    members = _members(only)

    def number(kind: Any, alone: bool) -> NumberField:
        limits: Any = (
            {
                "low": parameter.low,
                "high": parameter.high,
            }
            if alone
            else {}
        )
        limits["optional"] = optional and (alone or not hasattr(only, "_fields"))  # a vector has a switch
        return NumberField(
            0, parameter.unit, parameter.shown_in, whole=kind is int, show_unit=alone, **limits
        )

    if parameter.refers_to and only is str:
        return Choice()
    if parameter.refers_to and members and all(annotations.options(each) == [str] for each in members):
        return Several([Choice() for _ in members])
    if (words := annotations.literals(parameter.annotation)) and all(map(get_origin, types)):
        return Choice(({None: "automatic"} if optional else {}) | {word: str(word) for word in words})
    if only is bool:
        return Choice({None: "automatic", True: "yes", False: "no"}) if optional else Switch()
    if only in (int, float):
        return number(only, alone=True)
    if only is str:
        return ColourField() if parameter.path.endswith("colour") else TextField(optional)
    if members and all(each in (int, float) for each in members):
        parts = [number(each, alone=False) for each in members]
        for part, name in zip(parts, getattr(only, "_fields", ()), strict=False):
            part.set_label(name)
            part.setToolTip(tooltip(f"{name}. {parameter.help}"))
        return Several(parts)
    return ListField(optional, is_list=get_origin(only) is tuple)


def _members(kind: Any) -> list[Any]:
    """The types within a short tuple of fixed length."""
    if isinstance(kind, type) and hasattr(kind, "_fields"):
        return list(kind.__annotations__.values())
    members = get_args(kind) if get_origin(kind) is tuple else ()
    return list(members) if Ellipsis not in members and len(members) <= 4 else []
