"""The Control tab: a slider for each group of muscles, and the controller's states as it passes them."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from voxelgait.app.editors.nodes.live import LivePanel
from voxelgait.app.editors.nodes.slider import SignedSlider
from voxelgait.app.widgets.basic import (
    STRETCH,
    ElidedLabel,
    Label,
    boxed,
    button,
    clear,
    column,
    icon_button,
    menu_text,
    restyle,
    row,
    scrolling,
    tooltip,
)
from voxelgait.app.widgets.form import title_of
from voxelgait.app.workbench import Workbench
from voxelgait.physics.simulation import Action, Level

ROOM = 216  # pixels for a row of buttons
NO_GROUPS = "Draw a muscle unit (B). Its group then gets a slider here."
HOW_TO_DRIVE = "Left shortens a group and right lengthens it. Moving a slider starts the run."


class GroupRow(QWidget):
    """The slider follows the group's level until the user takes hold of it."""

    def __init__(self, bench: Workbench, key: str, name: str, colour: str) -> None:
        super().__init__()
        self._bench, self._key = bench, key
        self.held = False
        self.slider, self._value = SignedSlider(), Label(role="muted")
        self.slider.colour = colour[:7]
        self.slider.setAccessibleName(name)
        self.slider.setToolTip(tooltip(HOW_TO_DRIVE))
        self.slider.edited.connect(self._hold)
        self._release = icon_button(
            "hand-back-right-off-outline", f"Let go of {name}", lambda: self._hold(None)
        )
        self._release.setIconSize(QSize(12, 12))
        self._release.hide()
        title = ElidedLabel(name)
        title.setMinimumHeight(self._release.sizeHint().height())
        heading = row(title, self._release, self._value, spacing=2)
        heading.setStretch(0, 1)
        self.setLayout(column(heading, self.slider, spacing=0))

    def show_level(self, level: float) -> None:
        run = self._bench.run
        self.slider.setEnabled(run.live or run.at_rest)
        if not (self.held and run.live):
            self.slider.set_value(level)
            self._value.say(f"{round(level, 2) + 0.0:+.2f}", "muted")

    def forget_hold(self) -> None:
        self.held = False
        self._release.hide()

    def _hold(self, level: float | None) -> None:
        self._bench.run.send(Level(self._key, level))
        self.held = level is not None
        self._release.setVisible(self.held)
        if level is not None:
            self._value.say(f"{level:+.2f}")


class ControlPanel(LivePanel):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.rows: dict[str, GroupRow] = {}
        self.states: dict[str, QPushButton] = {}
        self.orders: dict[str, QPushButton] = {}
        self._groups_shown: object = None
        self._states_shown: object = None
        self._controller, self._sliders = column(spacing=4), column(spacing=2)
        self._hint = Label(role="muted", wrap=True)
        content = column(
            self._controller, Label("Muscles", "heading"), self._sliders, self._hint, STRETCH, margin=8
        )
        self.setLayout(column(scrolling(boxed(content))))
        bench.run.state_changed.connect(self._forget_holds)

    def show_scene(self) -> None:
        groups = {
            key: (group.name or title_of(key), group.colour or "") for key, group in self.scene.groups.items()
        }
        if groups != self._groups_shown:
            self._groups_shown, held = groups, [key for key, each in self.rows.items() if each.held]
            clear(self._sliders)
            self.rows = {key: GroupRow(self.bench, key, *look) for key, look in groups.items()}
            for key, each in self.rows.items():
                self._sliders.addWidget(each)
                if key in held:
                    self.bench.run.send(Level(key, None))
            self._hint.setText(HOW_TO_DRIVE if groups else NO_GROUPS)
        machine = self.scene.controller
        # Numbered as the signal "state" counts them, which also tells a state from the order of its name.
        numbered = enumerate(machine.states.items(), 1)
        states = {key: f"{number}. {state.name or title_of(key)}" for number, (key, state) in numbered}
        if (states, machine.orders()) != self._states_shown:
            self._states_shown = states, machine.orders()
            self._build_controller(states, machine.orders())

    def show_run(self, values: dict[str, float]) -> None:
        for key, each in self.rows.items():
            each.show_level(values.get(f"level.{key}", self.scene.groups[key].level))
        present = dict(enumerate(self.states, 1)).get(int(values.get("state", 0)))
        for key, chip in self.states.items():
            restyle(chip, "role", "primary" if key == present else "")
        ways = self.scene.controller.states[present].transitions.values() if present else ()
        for name, order in self.orders.items():
            order.setEnabled(self.bench.run.live and any(way.order == name for way in ways))

    def _build_controller(self, states: dict[str, str], orders: tuple[str, ...]) -> None:
        clear(self._controller)
        tip = "Lit while the controller is in this state. Click for its settings."
        self.states = {
            key: button(menu_text(name), partial(self.bench.select, f"controller.states.{key}"), tip=tip)
            for key, name in states.items()
        }
        tip = "Give this order. It can be given in the states that wait for it."
        self.orders = {name: button(title_of(name), partial(self._order, name), tip=tip) for name in orders}
        for title, buttons in (("State", self.states), ("Orders", self.orders)):
            if buttons:
                widest = max(self.fontMetrics().horizontalAdvance(each.text()) for each in buttons.values())
                across = max(ROOM // (widest + 23), 1)
                grid = QGridLayout()
                grid.setSpacing(3)
                for index, each in enumerate(buttons.values()):
                    each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                    grid.addWidget(each, *divmod(index, across), Qt.AlignmentFlag.AlignTop)
                self._controller.addWidget(Label(title, "heading"))
                self._controller.addLayout(grid)

    def _order(self, name: str) -> None:
        self.bench.run.send(Action(name))

    def _forget_holds(self) -> None:
        if self.bench.run.at_rest:
            for each in self.rows.values():
                each.forget_hold()
