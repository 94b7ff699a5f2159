"""Live values and actions, of the clicked part or of the whole run."""

import math
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QGridLayout

from voxelgait.app.widgets import units
from voxelgait.app.widgets.basic import ElidedLabel, Label, button, clear, column, tooltip
from voxelgait.app.widgets.form import title_of
from voxelgait.app.window.entries import Entries
from voxelgait.app.workbench import Workbench
from voxelgait.physics.simulation import Action

REFRESH_MS = 150
MOST_VALUES = 48
# What a static solution is read for: how far the loaded places moved, and what holds the body.
STATIC_SIGNALS = ("region.", "reaction.")


class Readout(QFrame):
    def __init__(self, bench: Workbench, entries: Entries) -> None:
        super().__init__()
        self._bench, self._entries = bench, entries
        self._shown: tuple[str, tuple[str, ...], tuple[str, ...]] = ("", (), ())
        self.values: dict[str, Label] = {}
        self._units: dict[str, str] = {}
        self.setProperty("role", "card")
        self._body = column(margin=7, spacing=4)
        self.setLayout(self._body)
        self.hide()
        self._soon = QTimer(self, singleShot=True, interval=REFRESH_MS)
        self._soon.timeout.connect(self._refresh)
        for signal in (bench.selection_changed, bench.run.state_changed):
            signal.connect(self._refresh)
        for signal in (bench.run.frame_changed, bench.run.sampled):
            signal.connect(self._refresh_soon)

    def _refresh_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _content(self) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
        """A heading, signals and actions."""
        run, pick_id = self._bench.run, self._bench.pick_id
        if pick_id is not None and (part := run.part(pick_id)):
            return part.label, () if run.at_rest else part.signals[:MOST_VALUES], part.actions
        if run.is_solved:
            names = [name for prefix in STATIC_SIGNALS for name in run.values() if name.startswith(prefix)]
            return "Static solution", tuple(names[:MOST_VALUES]), ()
        if run.actions and not (self._bench.selection or self._entries.editor.offers_run_actions):
            return "This run", (), run.actions
        return "", (), ()

    def _refresh(self) -> None:
        content, run = self._content(), self._bench.run
        if content != self._shown:
            self._shown = content
            self._rebuild(*content)
        values = run.values() if self.values else {}
        known = {name: (values.get(name, math.nan), unit) for name, unit in self._units.items()}
        for name, text in units.readings(known).items():
            self.values[name].setText(text)

    def _rebuild(self, heading: str, signals: tuple[str, ...], actions: tuple[str, ...]) -> None:
        clear(self._body)
        self.setVisible(bool(heading))
        self._body.addWidget(ElidedLabel(heading, "heading"))
        buttons = QGridLayout()
        for index, name in enumerate(actions):
            made = button(title_of(name), partial(self._act, name), tip="Acts on the run, not on the scene")
            buttons.addWidget(made, *divmod(index, 2))
        self._body.addLayout(buttons)
        owners = {name.rpartition(".")[0] for name in signals}
        owner = f"{owners.pop()}." if len(owners) == 1 and len(signals) > 1 else ""  # the heading names it
        grid = QGridLayout()
        grid.setVerticalSpacing(1)
        self.values, self._units = {name: Label() for name in signals}, {}
        for line, (name, value) in enumerate(self.values.items()):
            value.setAlignment(Qt.AlignmentFlag.AlignRight)
            value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            grid.addWidget(ElidedLabel(name.removeprefix(owner)), line, 0)
            grid.addWidget(value, line, 1)
            if signal := self._bench.run.signal(name):
                self._units[name] = signal.unit
                value.setToolTip(tooltip(signal.about))
        self._body.addLayout(grid)

    def _act(self, name: str) -> None:
        self._bench.run.send(Action(name, self._bench.pick_id))
