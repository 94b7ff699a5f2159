"""A lamp for each valve, which is also its manual switch."""

from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QWidget

from voxelgait.app.rig.control import RigControl
from voxelgait.app.theme import theme
from voxelgait.app.widgets.basic import tooltip
from voxelgait.hardware.profile import RigProfile
from voxelgait.hardware.protocol import MAX_VALVES
from voxelgait.hardware.rig import Rig
from voxelgait.render.colours import BADGE_INK, category_colour

PER_ROW = 8


class Lamp(QAbstractButton):
    """Lit by what the board reports, never by the click."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.number, self.lit = number, False
        self.ink = ""  # of its channel's badge, if the scene has that channel
        self.setAccessibleName(f"Valve {number}")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Space plays the simulation; it must not inflate a cube
        self.setFixedSize(QSize(28, 28))

    def light(self, lit: bool) -> None:
        if lit != self.lit:
            self.lit = lit
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            glow = QColor(self.ink or colours.warning)
            painter.setPen(QPen(glow if self.lit or self.ink else QColor(colours.border), 2))
            painter.setBrush(glow if self.lit else QColor(colours.field))
            painter.drawEllipse(QRectF(self.rect()).adjusted(2, 2, -2, -2))
            ink = BADGE_INK if self.lit else colours.text if self.isEnabled() else colours.muted
            painter.setPen(QColor(ink))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, str(self.number))


class ValveLamps(QWidget):
    def __init__(self, control: RigControl) -> None:
        super().__init__()
        self._control = control
        self.lamps = [Lamp(number) for number in range(1, MAX_VALVES + 1)]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        for index, lamp in enumerate(self.lamps):
            grid.addWidget(lamp, *divmod(index, PER_ROW))
            lamp.clicked.connect(partial(self._switch, lamp.number))
        self._show_profile(RigProfile())
        control.changed.connect(self._on_changed)
        control.bench.scene_changed.connect(self._on_changed)
        control.polled.connect(self._light)
        self._on_changed()

    def _switch(self, number: int) -> None:
        # Decided now: if the valve has shut by the time this is sent, it must not open again.
        change = Rig.close_valve if self.lamps[number - 1].lit else Rig.open_valve
        self._control.attempt(self._control.do, lambda rig: change(rig, number))

    def _on_changed(self) -> None:
        rig = self._control.rig
        self.setEnabled(rig is not None)
        if rig:
            self._show_profile(rig.profile)

    def _show_profile(self, profile: RigProfile) -> None:
        for lamp in self.lamps:
            lamp.setVisible(lamp.number <= len(profile.valves))
        channels = list(self._control.bench.scene.actuators())
        for lamp, valve in zip(self.lamps, profile.valves, strict=False):
            lamp.ink = category_colour(channels.index(valve.channel)) if valve.channel in channels else ""
            lamp.update()
            about = f"Valve {lamp.number}: channel {valve.channel}, pin {valve.fill_pin}."
            longest = profile.limits.longest_inflation
            lamp.setToolTip(tooltip(f"{about}\nClick to inflate for up to {longest:g} s, and again to shut."))

    def _light(self) -> None:
        for lamp in self.lamps:
            lamp.light(lamp.number in self._control.lit)
