"""Forms that are generated from the fields of a Model."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import ValidationError
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from voxelgait.app.widgets import annotations, units
from voxelgait.app.widgets.basic import Label, Section, boxed, clear, column, tooltip
from voxelgait.app.widgets.fields import Several, Switch, TextField, field_for
from voxelgait.app.widgets.number import NumberField
from voxelgait.physics import paths
from voxelgait.physics.model import Model
from voxelgait.physics.paths import Parameter
from voxelgait.physics.scene import Scene
from voxelgait.physics.voxel.pneumatics import ORIFICE, RESPONSE
from voxelgait.physics.voxel.scene import VoxelScene

MOST_ROWS = 300
# A cavity fills through an orifice, where a beam cube follows time constants and gains.
_AIR = "pneumatics", "modules."
_FOLDED_IN_SOLIDS = dict.fromkeys(RESPONSE, True) | dict.fromkeys(("delay", *ORIFICE), False)


class ParameterForm(QWidget):
    """Shows the values under one path of a Model, apart from tables of Models.

    It changes nothing itself: on `edited`, the owner makes the change and calls show_model again.
    """

    edited = Signal(str, object)  # the parameter path and its new value

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, Any] = {}  # the inputs, by parameter path
        self.sections: dict[str, Section] = {}
        self._switches: dict[str, Switch] = {}  # of values that may be unset but cannot be left blank
        self._shape: list[Any] = []
        self._unfolded: dict[str, bool] = {}
        self._body = column()
        self.setLayout(self._body)

    def show_model(self, root: Model, path: str = "", *, nested: bool = True) -> None:
        """`nested=False` leaves out the Models within this one."""
        found = {each.path: each for each in _descendants(root, path, nested)}
        shape = [
            (p.path, p.annotation, p.unit, p.advanced, type(p.value) if _is_group(p) else _is_off(p))
            for p in found.values()
        ]
        if shape != self._shape:
            self._shape, self.fields, self.sections, self._switches = shape, {}, {}, {}
            clear(self._body)
            self._body.addWidget(group := self._group(path, found))
            group.show()  # now, or it would be painted once before it has been given room
        for name, field in self.fields.items():
            if found[name].refers_to and hasattr(field, "set_choices"):
                field.set_choices(_references(root, found[name]))
            field.set_value(found[name].value)
            _explain_blank(field, root, found[name])
        for name, switch in self._switches.items():
            switch.set_value(found[name].value is not None)

    def _group(self, path: str, found: dict[str, Parameter]) -> QWidget:
        own = [each for each in found.values() if each.path.rpartition(".")[0] == path]
        plain = [each for each in own if not each.advanced]
        grid = self._grid(plain or own, found)
        if plain and (advanced := [each for each in own if each.advanced]):
            more = self._section(f"{path}/more", "More", boxed(self._grid(advanced, found)), folded=True)
            grid.addWidget(more, grid.rowCount(), 0, 1, 2)
        return boxed(grid)

    def _grid(self, parameters: list[Parameter], found: dict[str, Parameter]) -> QGridLayout:
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        if len(parameters) > 3 and all(_is_short_switch(each) for each in parameters):
            for index, parameter in enumerate(parameters):
                [[switch]] = self._rows(parameter, found)
                switch.setToolTip(_tip(parameter))
                grid.addWidget(switch, *divmod(index, 3))
            return grid
        grid.setColumnStretch(0, 5)
        grid.setColumnStretch(1, 6)
        for parameter in parameters:
            for widgets in self._rows(parameter, found):
                line = grid.rowCount()
                for place, widget in enumerate(widgets):
                    grid.addWidget(widget, line, place, 1, 3 - len(widgets))
                    if not isinstance(widget, Section):
                        widget.setToolTip(_tip(parameter))
                        widget.setSizePolicy(_ignoring_width(widget))
        return grid

    def _rows(self, parameter: Parameter, found: dict[str, Parameter]) -> Iterator[list[QWidget]]:
        path, name = parameter.path, title_of(parameter.path)
        if _has_switch(parameter):
            switch = self._switches[path] = Switch(name)
            switch.edited.connect(partial(self._toggle, parameter))
            yield [switch]
            if parameter.value is None:
                return
        if _is_group(parameter):
            content = self._group(path, found)
            content.setContentsMargins(10, 0, 0, 2)
            yield [content if path in self._switches else self._section(path, name, content, folded=False)]
            return
        field = self.fields[path] = field_for(parameter)
        field.setAccessibleName(name)
        field.edited.connect(partial(self.edited.emit, path))
        if isinstance(field, Switch):
            field.setText(name)
            yield [field]
        elif isinstance(field, Several):
            if path not in self._switches:
                unit = units.display_unit(parameter.unit, parameter.shown_in)[0]
                yield [Label(f"{name} ({unit})" if unit else name)]
            yield [field]
        else:
            yield [Label(name, wrap=True), field]

    def _section(self, key: str, title: str, content: QWidget, folded: bool) -> Section:
        section = self.sections[key] = Section(title, content, folded=not self._unfolded.get(key, not folded))
        section.heading.toggled.connect(partial(self._unfolded.__setitem__, key))
        return section

    def _toggle(self, parameter: Parameter, on: bool) -> None:
        try:
            value = annotations.options(parameter.annotation)[0]() if on else None
        except ValidationError:  # it has no default; the owner will say what is missing
            value = {}
        self.edited.emit(parameter.path, value)


def title_of(path: str) -> str:
    name = path.rpartition(".")[2].replace("_", " ")
    return name if len(name) == 1 else name[:1].upper() + name[1:]


def entry_title(key: str, entry: Any) -> str:
    """What an entry of a table is called."""
    return getattr(entry, "name", "").strip() or (f"{type(entry).__name__} {key}" if key.isdigit() else key)


def _explain_blank(field: QWidget, root: Model, parameter: Parameter) -> None:
    """An empty field says, in grey, what holds in its place."""
    owner, _, name = parameter.path.rpartition(".")
    if isinstance(field, NumberField) and parameter.value is None:
        inherited = root.in_force(parameter.path) if isinstance(root, Scene) else None
        # A value that is worked out while it is unset says so in its help.
        field.set_inherited(inherited, "automatic" if "unset" in parameter.help.lower() else "none")
    elif isinstance(field, TextField) and name == "name" and owner:
        field.setPlaceholderText(entry_title(owner.rpartition(".")[2], paths.describe(root, owner).value))


def _descendants(root: Model, path: str, nested: bool) -> Iterator[Parameter]:
    node = paths.describe(root, path).value if path else root
    for key in list(paths.children(node))[:MOST_ROWS]:
        parameter = paths.describe(root, f"{path}.{key}" if path else key)
        if isinstance(root, VoxelScene) and root.solid and key in _FOLDED_IN_SOLIDS and path.startswith(_AIR):
            parameter = replace(parameter, advanced=_FOLDED_IN_SOLIDS[key])
        if isinstance(node, dict):
            parameter = replace(
                parameter, annotation=annotations.entry_type(parameter.annotation), advanced=False
            )
        if parameter.hidden or annotations.models(annotations.entry_type(parameter.annotation)):
            continue
        if not _is_group(parameter):
            yield parameter
        elif (
            nested or _has_switch(parameter) or isinstance(parameter.value, dict)
        ) and parameter.value != {}:
            yield parameter
            yield from _descendants(root, parameter.path, nested)


def _references(root: Model, parameter: Parameter) -> dict[str | None, str]:
    choices: dict[str | None, str] = {None: "none"} if annotations.is_optional(parameter.annotation) else {}
    for table in parameter.refers_to.split():
        entries = paths.describe(root, table).value
        choices |= {key: getattr(entry, "name", "") or key for key, entry in entries.items()}
    held = parameter.value if isinstance(parameter.value, tuple) else (parameter.value,)
    return choices | {key: key or "none" for key in held if key not in choices}


def _tip(parameter: Parameter) -> str:
    return tooltip(f"{parameter.help}\n{parameter.path}".strip())


def _is_short_switch(parameter: Parameter) -> bool:
    return parameter.annotation is bool and len(title_of(parameter.path)) <= 6


def _is_group(parameter: Parameter) -> bool:
    return isinstance(parameter.value, Model | dict)


def _has_switch(parameter: Parameter) -> bool:
    kinds = annotations.options(parameter.annotation)
    compound = annotations.models(parameter.annotation) or any(hasattr(kind, "_fields") for kind in kinds)
    return bool(compound) and annotations.is_optional(parameter.annotation)


def _is_off(parameter: Parameter) -> bool:
    return parameter.value is None and _has_switch(parameter)


def _ignoring_width(widget: QWidget) -> QSizePolicy:
    """So that a long name cannot push the form wider than its panel."""
    policy = widget.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    return policy
