"""The tabs along the bottom, with the replay's slider beside them."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QShowEvent
from PySide6.QtWidgets import QScrollArea, QSlider, QSplitter, QTabWidget, QWidget

from voxelgait.app.panel import Panel
from voxelgait.app.panels import PANELS
from voxelgait.app.running.runner import Runner
from voxelgait.app.settings import Settings
from voxelgait.app.theme import theme
from voxelgait.app.widgets.basic import Label, boxed, row, tooltip
from voxelgait.app.workbench import Workbench

# The panels that are watched during a run leave more room to the view.
HEIGHTS = {"plots": 212, "gait": 212, "evolve": 266, "calibrate": 266, "rig": 266}
SLIDER_STEPS = 2000


class BottomTabs(QTabWidget):
    """Each tab remembers its own height."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._heights = dict(HEIGHTS)
        self._shown = ""
        for name, (_, title, icon) in PANELS.items():
            self.addTab(_Page(bench, name), theme.icon(icon, "muted"), title)
        self.tabBar().setProperty("role", "icons")
        self.scrubber = Scrubber(bench.run)
        self.setCornerWidget(self.scrubber)
        self.currentChanged.connect(self._fit)
        bench.panel_requested.connect(self.show_panel)

    def show_panel(self, name: str) -> None:
        self.setCurrentIndex(list(PANELS).index(name))

    def reset_heights(self) -> None:
        self._heights, self._shown = dict(HEIGHTS), ""
        self._fit()

    def save(self, stored: Settings) -> None:
        self._note_height()
        for name, height in self._heights.items():
            stored.setValue(f"layout/{name}", height)

    def restore(self, stored: Settings) -> None:
        self._heights = {
            name: stored.pixels(f"layout/{name}", usual) or usual for name, usual in HEIGHTS.items()
        }

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fit()

    def _note_height(self) -> None:
        if self._shown and self.height():
            self._heights[self._shown] = self.height()

    def _fit(self) -> None:
        splitter = self.parentWidget()
        if isinstance(splitter, QSplitter) and self.isVisible():
            self._note_height()
            self._shown = list(PANELS)[self.currentIndex()]
            height = self._heights[self._shown]
            splitter.setSizes([splitter.height() - splitter.handleWidth() - height, height])


class _Page(QScrollArea):
    """Builds its panel when it is first shown, and scrolls it rather than force the window wider."""

    def __init__(self, bench: Workbench, name: str) -> None:
        super().__init__()
        self._bench, self._name = bench, name
        self.setWidgetResizable(True)

    @property
    def panel(self) -> Panel:
        panel = self._bench.panel(self._name)
        if self.widget() is None:
            self.setWidget(boxed(row(panel)))
        return panel

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.panel.show()


class Scrubber(QWidget):
    """Moves through the last run."""

    def __init__(self, run: Runner) -> None:
        super().__init__()
        self._run = run
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, SLIDER_STEPS)
        self.slider.setSingleStep(SLIDER_STEPS // 200)
        self.slider.setToolTip(tooltip("Drag to look back through the last run. Play goes on from there."))
        self._length = Label(role="muted")
        self._length.setFixedWidth(64)
        self.setLayout(row(Label("Replay", "muted"), self.slider, self._length, margin=4, spacing=8))
        self.slider.valueChanged.connect(self._scrub)
        self._soon = QTimer(self, singleShot=True, interval=60)
        self._soon.timeout.connect(self._refresh)
        for signal in (run.frame_changed, run.sampled):
            signal.connect(self._refresh_soon)
        run.state_changed.connect(self._refresh)
        self._refresh()

    def sizeHint(self) -> QSize:
        return QSize(520, 26)

    def _end(self) -> float:
        return self._run.film.frames[-1].time if self._run.film.frames else 0.0

    def _scrub(self, value: int) -> None:
        self._run.scrub(value / SLIDER_STEPS * self._end())

    def _refresh_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _refresh(self) -> None:
        end = self._end()
        self.slider.setEnabled(end > 0)
        seconds = f"{end:.4g} s" if end < 1 else f"{end:.1f} s"
        self._length.setText(f"{end + 1:.0f} states" if self._run.sweep else seconds)
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(SLIDER_STEPS * self._run.time / end) if end else 0)


class _Slider(QSlider):
    """Jumps to wherever it is pressed, as a video player's does."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(True)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self.setValue(round(self.maximum() * (event.position().x() - 6) / (self.width() - 12)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)
