"""The parameters in play: a tick, a slider and bounds for each."""

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QSlider, QWidget

from voxelgait.app.calibrate.session import Session
from voxelgait.app.widgets.basic import (
    STRETCH,
    ElidedLabel,
    Label,
    boxed,
    column,
    icon_button,
    row,
    scrolling,
    tooltip,
)
from voxelgait.app.widgets.fields import Switch
from voxelgait.app.widgets.number import NumberField
from voxelgait.errors import VoxelgaitError
from voxelgait.optimize.calibration.bounds import Bounds, can_fit, make_bounds
from voxelgait.optimize.calibration.experiment import Experiment, has_path
from voxelgait.optimize.calibration.result import Estimate
from voxelgait.physics import paths
from voxelgait.workflows.calibration import groups, report

NOTCHES = 1000
GROUP_TITLES = {
    "cube": "Cube response: how it follows its valve",
    "orifice": "Orifice: flows, tube and leak",
    "friction": "Friction on the floor",
}
VALUE_WIDTH, BOUND_WIDTH, INTERVAL_WIDTH = 100, 86, 48


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling through the list must not change it


class ParameterRow(QWidget):
    moved = Signal(object)  # values by path
    removed = Signal(str)

    def __init__(self, parameter: paths.Parameter, bounds: Bounds) -> None:
        super().__init__()
        self.path, self.followers, low, high = bounds.path, bounds.followers, bounds.low, bounds.high
        self.tick = Switch()
        self.tick.setToolTip(tooltip("Let Fit change it."))
        name = ElidedLabel(" ".join(self.path.split(".")[self.path.count(".") > 0 :]).replace("_", " "))
        following = [f"{path} keeps its ratio to it." for path, _ in self.followers]
        name.setToolTip(tooltip("\n".join([self.path, parameter.help, *following])))
        name.setFixedWidth(124)
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, NOTCHES)
        self.slider.setSingleStep(5)
        self.slider.setPageStep(50)
        self.slider.setMinimumWidth(60)

        def field(value: float, width: int) -> NumberField:
            unit, shown_in, with_unit = parameter.unit, parameter.shown_in, width == VALUE_WIDTH
            made = NumberField(
                value, unit, shown_in, low=parameter.low, high=parameter.high, show_unit=with_unit
            )
            made.setFixedWidth(width)
            return made

        self.value, self.low, self.high = (
            field(low, VALUE_WIDTH),
            field(low, BOUND_WIDTH),
            field(high, BOUND_WIDTH),
        )
        for bound, label, side in ((self.low, "min", "lower"), (self.high, "max", "upper")):
            bound.set_label(label)
            bound.setToolTip(
                tooltip(f"The {side} bound of the slider and of the fit, in the unit of the value.")
            )
            bound.edited.connect(self._place_slider)
        self.interval = Label(role="muted")
        self.interval.setFixedWidth(INTERVAL_WIDTH)
        remove = icon_button("close", "Take it off the list", lambda: self.removed.emit(self.path))
        self.setLayout(
            row(
                self.tick,
                name,
                self.low,
                self.slider,
                self.high,
                self.value,
                self.interval,
                remove,
                spacing=3,
            )
        )
        self.slider.valueChanged.connect(self._slid)
        self.value.edited.connect(lambda value: self.moved.emit(self.bounds.with_followers(value)))

    @property
    def bounds(self) -> Bounds:
        return Bounds(self.path, self.low.value(), self.high.value(), self.followers)

    def show_value(self, value: float | None, estimate: Estimate | None, about: str) -> None:
        self.value.set_value(None if value is None else float(f"{value:.4g}"))
        if not self.slider.isSliderDown():
            self._place_slider()
        share = (
            (estimate.high - estimate.low) / 2 / abs(estimate.value) if estimate and estimate.value else None
        )
        text = "" if estimate is None else "± ?" if share is None or share > 1 else f"±{100 * share:.2g}%"
        self.interval.say(text, "muted" if share is not None and share < 0.25 else "warning")
        self.interval.setToolTip(tooltip(about))

    def _place_slider(self) -> None:
        bounds = self.bounds
        self.slider.setEnabled(bounds.low < bounds.high)
        if bounds.low < bounds.high:
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(NOTCHES * bounds.place(self.value.value())))

    def _slid(self, notch: int) -> None:
        self.moved.emit(self.bounds.with_followers(self.bounds.value(notch / NOTCHES)))


class Parameters(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows: dict[str, ParameterRow] = {}
        self._list = column(spacing=1)
        self._hint = Label("Add the parameters to tune by hand or to fit.", "muted", wrap=True)
        self.setLayout(column(scrolling(boxed(column(self._list, self._hint, STRETCH, spacing=0)))))
        self.adder = _Adder(session)
        self.adder.chosen.connect(self.add)
        session.values_changed.connect(self._refresh)
        session.entries_changed.connect(self._refresh)

    def ticked(self) -> dict[str, tuple[float, float]]:
        bounds = (each.bounds for each in self.rows.values() if each.tick.isChecked())
        return {",".join(each.with_followers(0)): (each.low, each.high) for each in bounds}

    def add(self, name: groups.Wanted, experiments: Iterable[Experiment] | None = None) -> None:
        """A path or a group, ticked."""
        session, scene = self._session, self._session.bench.scene
        try:
            if experiments is None:
                experiments = [each.experiment(session.scene()) for each in session.fitted]
            wanted = groups.expand(scene, name, list(experiments))
            # Bounds around a fitted value have more digits than their fields can show.
            found = [
                make_bounds(scene, key, *(float(f"{end:.3g}") for end in ends))
                for key, ends in wanted.items()
            ]
        except VoxelgaitError as error:
            session.bench.warn(str(error))
            return
        for place, bounds in enumerate(found):
            # A path that gets a row of its own stops following another.
            for other in [each for each in self.rows.values() if bounds.path in dict(each.followers)]:
                other.followers = tuple(each for each in other.followers if each[0] != bounds.path)
            if bounds.path not in self.rows:
                added = self.rows[bounds.path] = ParameterRow(paths.describe(scene, bounds.path), bounds)
                added.followers = tuple(each for each in added.followers if each[0] not in self.rows)
                added.moved.connect(self._move)
                added.removed.connect(self.remove)
                self._list.insertWidget(place, added)  # on top, where it is seen without scrolling
            self.rows[bounds.path].tick.setChecked(True)
        self._refresh()

    def untick(self) -> None:
        for each in self.rows.values():
            each.tick.setChecked(False)
        self._refresh()

    def remove(self, path: str) -> None:
        gone = self.rows.pop(path)
        gone.hide()
        gone.deleteLater()
        self._hint.setVisible(not self.rows)
        values, own = self._session.values, gone.bounds.with_followers(0)
        if values.keys() & own:
            self._session.set_values({key: value for key, value in values.items() if key not in own})

    def _move(self, values: dict[str, float]) -> None:
        self._session.set_values(self._session.values | values)

    def _refresh(self) -> None:
        session, scene = self._session, self._session.bench.scene
        for path in [path for path in self.rows if not has_path(scene, path)]:
            self.remove(path)
        estimates = (
            {each.bounds.path: each for each in session.calibration.estimates} if session.calibration else {}
        )
        setup = session.setup()
        for path, each in self.rows.items():
            value, estimate = session.values.get(path, scene.in_force(path)), estimates.get(path)
            each.show_value(value, estimate, report.describe_estimate(scene, estimate) if estimate else "")
            each.setVisible(has_path(setup, path) or each.tick.isChecked())
        self._hint.setVisible(not self.rows)


class _Adder(QComboBox):
    """Offers every real number of the scene; typing narrows the list."""

    chosen = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._listed: object = None
        self.setEditable(True)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(14)
        self.setMaxVisibleItems(20)
        self.view().setMinimumWidth(340)
        line, completer = self.lineEdit(), self.completer()
        assert line and completer
        line.setPlaceholderText("Add a parameter…")
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
        self.activated.connect(self._choose)
        session.values_changed.connect(self.relist)
        session.entries_changed.connect(self.relist)

    def relist(self) -> None:
        scene = self._session.bench.scene
        if scene is self._listed or not self._session.awake:
            return
        self._listed = scene
        self.clear()
        for group, title in GROUP_TITLES.items():
            if groups.group_paths(scene, group, []):
                self.addItem(title, group)
        for parameter in filter(can_fit, paths.walk(scene)):
            self.addItem(parameter.path, parameter.path)
        self.setCurrentIndex(-1)

    def _choose(self, index: int) -> None:
        name = self.itemData(index)
        self.setCurrentIndex(-1)
        if name:
            self.chosen.emit(name)
