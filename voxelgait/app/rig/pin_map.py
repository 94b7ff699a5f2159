"""The dialog that edits the rig profile. It is not modal, so STOP stays within reach."""

import itertools
from functools import partial
from typing import Any

from pydantic import ValidationError
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from voxelgait.app.rig.control import RigControl
from voxelgait.app.widgets import dialogs
from voxelgait.app.widgets.basic import STRETCH, Label, boxed, button, clear, column, row, scrolling, tooltip
from voxelgait.app.widgets.fields import field_for
from voxelgait.app.widgets.form import ParameterForm, title_of
from voxelgait.app.widgets.number import NumberField
from voxelgait.errors import VoxelgaitError
from voxelgait.hardware.profile import FIRST_PIN, RigProfile, Valve
from voxelgait.hardware.protocol import MAX_VALVES
from voxelgait.hardware.rig import Rig
from voxelgait.physics import paths
from voxelgait.physics.model import explain

WRITE = "Write to board"
WRITE_WARNING = (
    "Turn the air off first. From now on the board drives these pins whenever it has power, and with "
    "the wrong polarity a valve inflates while it should be shut."
)


class PinMap(QDialog):
    """The draft may be invalid on the way, as when two pins are swapped. Only a valid one is saved."""

    def __init__(self, control: RigControl, parent: QWidget) -> None:
        self._draft = control.profile()
        super().__init__(parent)
        self._control = control
        self.setWindowTitle("Pin map and limits")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(760, 600)
        self.cells: dict[tuple[int, str], Any] = {}  # by valve number and field
        self.count = NumberField(len(self._draft.valves), low=1, high=MAX_VALVES, whole=True)
        self.count.setMaximumWidth(60)
        self.count.edited.connect(self._resize_table)
        self._table = QGridLayout()
        self._table.setVerticalSpacing(2)
        self.form = ParameterForm()
        self.form.edited.connect(self._set)
        self.fault = Label(wrap=True)
        self._save = button("Save", self._on_save, tip="Keep the profile on this computer.")
        self._write = button(WRITE, self._on_write, tip="Save it, and store it on the board.", role="primary")
        valves = column(row("Valves", self.count, STRETCH), scrolling(boxed(column(self._table, STRETCH))))
        halves = row(valves, scrolling(boxed(column(self.form, STRETCH))), spacing=16)
        halves.setStretch(0, 5)
        halves.setStretch(1, 4)
        buttons = row(self.fault, self._save, self._write, button("Cancel", self.close))
        buttons.setStretch(0, 1)
        self.setLayout(column(halves, buttons, margin=12, spacing=10))
        control.changed.connect(self._check)
        self._show_table()

    def _show_table(self) -> None:
        clear(self._table)
        self.cells = {}
        for place, name in enumerate(Valve.model_fields, 1):
            self._table.addWidget(Label(title_of(name), "muted"), 0, place)
        for number, valve in enumerate(self._draft.valves, 1):
            self._table.addWidget(Label(str(number), "muted"), number, 0)
            for place, parameter in enumerate(paths.walk(valve), 1):
                cell = self.cells[number, parameter.path] = field_for(parameter)
                cell.set_value(parameter.value)
                cell.setToolTip(tooltip(parameter.help))
                cell.edited.connect(partial(self._set_valve, number, parameter.path))
                self._table.addWidget(cell, number, place)
        self._check()

    def _resize_table(self, count: int) -> None:
        valves = list(self._draft.valves[:count])
        taken = {pin for valve in valves for pin in (valve.fill_pin, valve.empty_pin)}
        taken |= {self._draft.trigger_pin, self._draft.echo_pin, self._draft.pump_pin}
        free = (pin for pin in itertools.count(FIRST_PIN) if pin not in taken)
        for number in range(len(valves) + 1, count + 1):
            valves.append(Valve(channel=str(number), fill_pin=next(free), active_low=valves[-1].active_low))
        self._draft = self._draft.model_copy(update={"valves": tuple(valves)})
        self._show_table()

    def _set_valve(self, number: int, name: str, value: Any) -> None:
        valves = list(self._draft.valves)
        valves[number - 1] = valves[number - 1].model_copy(update={name: value})
        self._set("valves", tuple(valves))

    def _set(self, path: str, value: Any) -> None:
        name, _, within = path.partition(".")
        if within:
            value = getattr(self._draft, name).model_copy(update={within: value})
        self._draft = self._draft.model_copy(update={name: value})
        self._check()

    def _check(self) -> RigProfile | None:
        self.form.show_model(self._draft)
        try:
            profile, fault = RigProfile.model_validate(self._draft.model_dump()), ""
        except ValidationError as error:
            profile, fault = None, explain(error)
        self.fault.say(fault or "\n".join(self._draft.warnings), "danger" if fault else "warning")
        self._save.setEnabled(not fault and not self._control.activity)
        self._write.setEnabled(self._save.isEnabled() and self._control.rig is not None)
        return profile

    def _on_save(self) -> bool:
        if (profile := self._check()) is None:
            return False
        try:
            self._control.set_profile(profile)
        except VoxelgaitError as error:
            self.fault.say(str(error), "danger")
            return False
        return self.close()

    def _on_write(self) -> None:
        control = self._control
        if dialogs.ask(self, WRITE, WRITE_WARNING, WRITE, "Cancel") == WRITE and self._on_save():
            control.attempt(
                control.do, Rig.write_setup, lambda _: control.note("The board holds the pin map.")
            )
