"""The rig console."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from voxelgait.app.panel import Panel
from voxelgait.app.rig.console import Console
from voxelgait.app.rig.control import RigControl
from voxelgait.app.rig.identify import Identify
from voxelgait.app.rig.pin_map import PinMap
from voxelgait.app.rig.pushing import OnRecorded, Pusher
from voxelgait.app.rig.range_plot import RangePlot
from voxelgait.app.rig.refining import RefineDialog
from voxelgait.app.rig.toolbar import RigToolbar, StopKey
from voxelgait.app.rig.twin import Twin
from voxelgait.app.rig.valves import ValveLamps
from voxelgait.app.rig.virtual_settings import VirtualSettings
from voxelgait.app.widgets import dialogs
from voxelgait.app.widgets.basic import (
    STRETCH,
    ElidedLabel,
    Label,
    action,
    boxed,
    button,
    column,
    row,
    tooltip,
)
from voxelgait.app.widgets.number import NumberField
from voxelgait.app.widgets.units import quantity
from voxelgait.errors import VoxelgaitError
from voxelgait.hardware.runs import RestReading, measure_at_rest
from voxelgait.hardware.sketch import write_sketch
from voxelgait.physics.scene import Scene

if TYPE_CHECKING:
    from voxelgait.app.workbench import Workbench

POLLS_PER_REDRAW = 3


class RigPanel(Panel):
    def __init__(self, bench: "Workbench") -> None:
        super().__init__(bench)
        control = self.control = RigControl(bench, self)
        self.pusher = Pusher(control, self)
        self.twin = Twin(control, self)
        self.toolbar = RigToolbar(control, self.push)
        self.console, self.valves, self.identify = Console(control), ValveLamps(control), Identify(control)
        self.plot, self.reading = RangePlot(), ElidedLabel(role="muted")
        self.travel = ElidedLabel()
        self.travel.hide()
        self.duration = NumberField(None, "s", low=0.01, optional=True)
        self.duration.setToolTip(tooltip("How long a pushed gait plays. Empty is the scene's duration."))
        self.duration.setPlaceholderText("scene's")
        self.duration.setFixedWidth(self.fontMetrics().horizontalAdvance("scene's s") + 32)
        self.refining: RefineDialog | None = None
        self._stop_key = StopKey(control, self)
        self._showing_run, self._polls = False, 0
        self._lay_out()
        control.changed.connect(self._on_changed)
        control.polled.connect(self._on_polled)
        self.pusher.started.connect(self._on_pushed)
        self.pusher.predicted.connect(self._redraw)
        self._on_changed()

    def toolbar_items(self) -> list[QAction | QWidget]:
        return [self.toolbar]

    def menu_actions(self) -> list[QAction | None]:
        return [
            action(self, "Connect or disconnect", self.toolbar.toggle_connection, icon="usb-port"),
            action(self, "Push gait", self.push, icon="upload"),
            action(self, "Stop the rig\tEsc", self.control.stop, icon="stop-circle-outline"),
            None,
            action(self, "Pin map and limits…", self.open_pin_map),
            action(self, "Identify valves", self._start_identify),
            action(self, "Measure the noise", self.measure_noise),
            action(self, "Refine on the rig…", self.open_refining),
            action(self, "Save recording…", self.pusher.save),
            None,
            action(self, "Virtual rig…", self.open_virtual_settings),
            action(self, "Write out the firmware…", self._write_firmware),
        ]

    def shutdown(self) -> None:
        self.control.close(wait=5.0)

    def push(self) -> None:
        self.bench.show_panel("rig")
        self.pusher.push(self.bench.scene, self.duration.value() or self.bench.scene.duration)

    def record(self, scene: Scene, seconds: float, on_done: OnRecorded) -> bool:
        """For other panels: play a scene on the connected rig. False if there is none, or it cannot."""
        self.bench.show_panel("rig")
        return self.pusher.push(scene, seconds, on_done)

    def measure_noise(self) -> None:
        self._showing_run = False
        self.control.attempt(lambda: self.control.do(measure_at_rest, self._on_noise, activity="measuring"))

    def open_pin_map(self) -> None:
        try:
            self._raise(self.findChild(PinMap) or PinMap(self.control, self))
        except VoxelgaitError as error:  # the saved profile cannot be read
            self.bench.report(error)

    def open_virtual_settings(self) -> None:
        self._raise(self.findChild(VirtualSettings) or VirtualSettings(self.control, self))

    def open_refining(self) -> None:
        self.refining = self.refining or RefineDialog(self.control, self)
        self._raise(self.refining)

    def _lay_out(self) -> None:
        self._need_rig = [
            button("Identify", self._start_identify, tip="Pulse each valve, and click the cube that moved."),
            button("Noise", self.measure_noise, tip="Measure the sensor's noise while nothing moves."),
            button("Refine…", self.open_refining, tip="Improve the gait by trials on the rig."),
        ]
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        pin_map = button("Pin map…", self.open_pin_map, tip="The rig's pins, limits and pressures.")
        for index, widget in enumerate([pin_map, *self._need_rig]):
            grid.addWidget(widget, *divmod(index, 2))
        self._tools = boxed(grid)
        middle = boxed(column(Label("Valves", "muted"), self.valves, STRETCH, self._tools, self.identify))
        middle.setFixedWidth(246)
        self._virtual = button("Virtual rig…", self.open_virtual_settings, tip="Its noise, robot and speed.")
        self._save = button("Save…", self.pusher.save, tip="Save the latest run as CSV, with its scene.")
        self._calibrate = button("Calibrate", self._hand_over, tip="Fit the scene to the latest run.")
        below = row(self.reading, "Play for", self.duration, self._virtual, self._save, self._calibrate)
        below.setStretch(0, 1)
        layout = row(
            self.console, middle, column(self.plot, self.travel, below, spacing=4), margin=6, spacing=12
        )
        layout.setStretch(0, 4)
        layout.setStretch(2, 5)
        self.setLayout(layout)

    def _start_identify(self) -> None:
        self.bench.show_panel("rig")
        self.identify.start()

    def _hand_over(self) -> None:
        if self.pusher.run:
            self.bench.show_panel("calibrate")
            self.bench.panel("calibrate").sources.add(self.pusher.run.recording())

    def _write_firmware(self) -> None:
        if folder := dialogs.folder_path(self, "Where the sketch's folder goes"):
            self.control.attempt(
                lambda: self.control.note(f"Open {write_sketch(folder)} in the Arduino IDE.")
            )

    def _on_noise(self, rest: RestReading) -> None:
        noise, distance = (
            quantity(value, "m", "mm", digits) for value, digits in ((rest.noise, 2), (rest.distance, 4))
        )
        strays = f"{rest.missing} of {rest.pings} pings had no echo, and {rest.outliers} were outliers"
        self.control.note(f"At rest the sensor reads {distance} with a noise of {noise}; {strays}.")

    def _on_pushed(self) -> None:
        self._showing_run = True
        self.identify.finish()
        if self.pusher.run:
            self.twin.follow(self.pusher.run)

    def _on_changed(self) -> None:
        control, rig = self.control, self.control.rig
        for widget in self._need_rig:
            widget.setEnabled(rig is not None and not control.activity)
        self.identify.setVisible(bool(self.identify.valve))
        self._tools.setVisible(not self.identify.valve)
        self._virtual.setVisible(rig is not None and rig.synthetic)
        self._save.setEnabled(self.pusher.run is not None)
        self._calibrate.setEnabled(bool(self.pusher.run and self.pusher.run.began and not control.activity))
        self._show_status()
        self._redraw()

    def _show_status(self) -> None:
        control, rig = self.control, self.control.rig
        if rig is None:
            self.bench.set_status("rig", f"connecting to {control.port}…" * control.connecting, "muted")
            return
        name = "virtual rig" if rig.synthetic else f"rig on {control.port}"
        text = f"{name} {control.activity or 'connected'}"
        if control.activity == "playing" and (run := self.pusher.run):
            text += f", {run.played:.0f} of {run.duration:g} s"
        self.bench.set_status("rig", text, "warning" if control.activity else "good")

    def _on_polled(self) -> None:
        control, self._polls = self.control, self._polls + 1
        if control.rig and control.rig.state == "MANUAL":
            self._showing_run = False
        if self._polls % POLLS_PER_REDRAW:
            return
        if control.activity:
            self._show_status()
        if not self.isVisible():
            return
        if control.activity or not self._showing_run:
            self._redraw()
        latest = control.pings[-1].distance if control.rig and control.pings else None
        shown = "no echo" if latest != latest else f"{(latest or 0) * 1000:.1f} mm"
        self.reading.setText("" if latest is None else f"Range: {shown}")

    def _redraw(self) -> None:
        rig, trial = self.control.rig, self.refining and self.refining.running and self.refining.search
        self.travel.setText("" if self.control.activity or not self._showing_run else self.pusher.travels())
        self.travel.setVisible(bool(self.travel.text()))
        if trial and trial.current:
            self._showing_run = False
            self.plot.show_run(trial.current.recording(), None)
        elif self._showing_run and self.pusher.run:
            self.plot.show_run(self.pusher.run.recording(), self.pusher.prediction)
        elif rig:
            self.plot.show_pings(list(self.control.pings), rig.synthetic)

    @staticmethod
    def _raise(dialog: QDialog) -> None:
        dialog.show()
        dialog.raise_()
        dialog.activateWindow()
