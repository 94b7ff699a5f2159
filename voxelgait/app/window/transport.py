"""The commands that drive a run."""

import math

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QInputDialog, QToolBar, QToolButton, QWidget

from voxelgait.app.theme import theme
from voxelgait.app.widgets.basic import action, finish_typing, tooltip
from voxelgait.app.widgets.fields import Choice
from voxelgait.app.window.models import Models
from voxelgait.app.window.sweeping import ask_and_sweep
from voxelgait.app.workbench import Workbench

SPEEDS = {speed: f"{speed:g}×" for speed in (0.001, 0.01, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0)} | {
    math.inf: "Max"
}
SHORT_RUN_SECONDS = 0.3  # a scene that is over in less opens in slow motion


class Transport(QObject):
    def __init__(self, bench: Workbench, window: QWidget) -> None:
        super().__init__(window)
        self._window, self._bench, self._run = window, bench, bench.run
        run = bench.run
        self.play = action(self, "Play", self._toggle, shortcut="Space", tip="Run the scene, or pause it.")
        self.step = action(self, "Step", run.step, icon="skip-next", shortcut=".", tip="On by one frame.")
        self.reset = action(
            self, "Reset", run.reset, icon="restore", shortcut="Home", tip="Back to the scene at rest."
        )
        self.solve = action(
            self, "Solve for static deflection", run.solve, icon="scale-balance", shortcut="Ctrl+R"
        )
        self.check = action(
            self,
            "Check the result…",
            self._open_check,
            icon="check-decagram-outline",
            tip="See whether it survives finer voxels, a shorter step and small changes of material.",
        )
        self.sweep = action(
            self,
            "Sweep static states…",
            lambda: ask_and_sweep(bench, window),
            icon="chart-bell-curve-cumulative",
            shortcut="Ctrl+Shift+R",
        )
        self._models = Models(bench, window)
        self._slower = action(self, "Slower", lambda: self._shift_speed(-1), shortcut="[")
        self._faster = action(self, "Faster", lambda: self._shift_speed(1), shortcut="]")
        self._stops = action(self, "Pause at the scene's duration", self._set_stop, checked=False)
        self._seed = action(self, "Seed…", self._ask_seed)
        self.speed = Choice(SPEEDS)
        self.speed.setToolTip(tooltip("Speed  ([ and ])\nSimulated seconds for each real one."))
        self.speed.setFixedWidth(70)
        self.speed.edited.connect(self._set_speed)
        self._slowed = False
        run.state_changed.connect(self._refresh)
        bench.opened.connect(self._suit_scene)
        self._set_speed(1.0)
        self._suit_scene()

    def menu_entries(self) -> list[QAction | None]:
        return [
            self.play,
            self.step,
            self.reset,
            None,
            self._slower,
            self._faster,
            self._stops,
            self._seed,
            None,
            self.solve,
            self.sweep,
            self.check,
            None,
            self._models.fit,
            self._models.restore,
        ]

    def add_to(self, bar: QToolBar) -> None:
        bar.addActions([self.play, self.step, self.reset])
        bar.addWidget(self.speed)
        bar.addAction(self.check)
        button = bar.widgetForAction(self.play)
        assert isinstance(button, QToolButton)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        button.setFixedWidth(72)

    def _toggle(self) -> None:
        finish_typing()
        self._run.toggle()

    def _open_check(self) -> None:
        from voxelgait.app.window.check import CheckDialog

        finish_typing()
        self._run.pause()
        dialog = CheckDialog(self._window, self._bench)
        dialog.exec()
        dialog.deleteLater()

    def _suit_scene(self) -> None:
        duration = self._run.scene.duration
        if duration < SHORT_RUN_SECONDS:
            self._set_speed(max((speed for speed in SPEEDS if speed <= duration), default=min(SPEEDS)))
            self._slowed = True
        elif self._slowed:
            self._set_speed(1.0)
        self._refresh()

    def _refresh(self) -> None:
        playing = self._run.playing
        self.play.setText("Pause" if playing else "Play")
        self.play.setIcon(theme.icon("pause", "warning") if playing else theme.icon("play", "good"))
        self.reset.setEnabled(not self._run.at_rest)

    def _set_speed(self, speed: float) -> None:
        self._slowed = False
        self._run.set_speed(speed)
        self.speed.set_value(speed)

    def _shift_speed(self, by: int) -> None:
        self._set_speed(list(SPEEDS)[min(max(self.speed.currentIndex() + by, 0), len(SPEEDS) - 1)])

    def _set_stop(self) -> None:
        self._run.stops_at_duration = self._stops.isChecked()
        if self._run.playing:
            self._run.play()

    def _ask_seed(self) -> None:
        seed, accepted = QInputDialog.getInt(
            self._window, "Seed", "The same seed gives the same run.", self._run.seed, 0
        )
        if accepted:
            self._run.seed = seed
            self._run.reset()
