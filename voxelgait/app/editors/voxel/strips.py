"""The line of options that each tool shows above the view."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtWidgets import QWidget

from voxelgait.app.editors.voxel.brushes import SOLIDS
from voxelgait.app.editors.voxel.cavities import USES
from voxelgait.app.editors.voxel.kit import HELD_PRESSURE, NEW_BODY, NEW_CHANNEL, Kit
from voxelgait.app.editors.voxel.placers import ModuleTool
from voxelgait.app.editors.voxel.pneunet import ask_for_pneunet
from voxelgait.app.editors.voxel.selection import Selection
from voxelgait.app.editors.voxel.selector import SELECTS
from voxelgait.app.widgets.basic import STRETCH, Item, Label, boxed, button, icon_button, row, tooltip
from voxelgait.app.widgets.buttons import Buttons, letter_button
from voxelgait.app.widgets.fields import Choice
from voxelgait.app.widgets.number import NumberField
from voxelgait.physics.voxel.editing import bodies, fixtures, scenery
from voxelgait.physics.voxel.world import FACES

FIGURES = {
    "free": ("gesture", "Freehand"),
    "line": ("vector-line", "Line"),
    "box": ("cube-outline", "Box"),
    "ellipsoid": ("sphere", "Ellipsoid"),
    "cylinder": ("cylinder", "Cylinder"),
    "fill": ("format-color-fill", "Fill"),
}
PAINTS = {"material": "Material", "channel": "Channel", "phase": "Phase", "modulus": "Stiffness"}
LARGEST_BRUSH, DEEPEST = 25, 500


def brush_strip(kit: Kit, paints: bool = False) -> QWidget:
    figure = kit.bind(Buttons({name: icon_button(*about) for name, about in FIGURES.items()}), "figure")
    size = _number(
        kit, "size", "Size", "The brush's diameter, in voxels.", low=1, high=LARGEST_BRUSH, whole=True
    )
    depth = _number(kit, "depth", "Depth", "In voxels.", low=1, high=DEEPEST, whole=True, optional=True)
    depth.setPlaceholderText("auto")
    return _strip(
        *(_paint_options(kit) if paints else ()),
        figure,
        _when(kit, "figure", ("free", "line"), "Size", size),
        _when(kit, "figure", SOLIDS, "Depth", depth),
        _mirrors(kit),
    )


def module_strip(kit: Kit, tool: ModuleTool) -> QWidget:
    name = Label(role="heading")
    kit.changed.connect(lambda: name.setText(kit.choices.stamp.name[:30]))
    name.setText(kit.choices.stamp.name)
    valve = _channels(kit, "valve", {NEW_CHANNEL: "a new valve"})
    return _strip(
        name, "on", valve, icon_button("rotate-left", "Turn it about z (R)", tool.turn), _mirrors(kit)
    )


def select_strip(kit: Kit, selection: Selection) -> QWidget:
    def about_axes(verb: str, act: Any) -> QWidget:
        buttons = [letter_button(letter, f"{verb} {letter}") for letter in "xyz"]
        for axis, letter in enumerate(buttons):
            letter.clicked.connect(lambda _=False, axis=axis: act(axis))
        return boxed(row(Label(verb.split()[0], "muted"), *buttons, spacing=1))

    def count() -> None:
        total.setText(f"{len(selection.cells):,} selected")
        operations.setEnabled(bool(len(selection.cells)))

    total = Label(role="muted")
    operations = boxed(
        row(
            about_axes("Turn about", selection.turn),
            about_axes("Flip along", selection.flip),
            icon_button("format-paint", "Paint the selection", selection.paint),
            icon_button("content-duplicate", "Duplicate", selection.duplicate),
            icon_button("delete-outline", "Delete the selection", selection.delete),
        )
    )
    selection.changed.connect(count)
    count()
    return _strip(_choice(kit, "selects", "A click selects", SELECTS), operations, total)


def region_strip(kit: Kit) -> QWidget:
    presets = _choice(kit, "preset", "Preset", {key: name for key, (name, _) in fixtures.PRESETS.items()})
    amounts = [
        _when(
            kit,
            "preset",
            (key,),
            _number(kit, key, name, "In total.", unit=unit, shown_in=unit.replace("m", "mm", unit == "m")),
        )
        for key, (name, unit) in fixtures.PRESETS.items()
        if unit
    ]
    direction = _choice(kit, "direction", "Direction", {face: face.replace("-", "−") for face in FACES})
    return _strip(
        presets,
        *amounts,
        _when(kit, "preset", ("slide", "force", "torque", "displacement"), "along", direction),
    )


def probe_strip(kit: Kit) -> QWidget:
    return _strip(_choice(kit, "probe", "Probe", fixtures.PROBES))


def cavity_strip(kit: Kit) -> QWidget:
    wall = _number(kit, "wall", "Wall", "Its thickness, in voxels.", low=1, high=LARGEST_BRUSH, whole=True)
    depth = _number(
        kit, "chamber_depth", "Depth", "In voxels.", low=1, high=DEEPEST, whole=True, optional=True
    )
    depth.setPlaceholderText("all")
    supply = _channels(
        kit, "supply", {NEW_CHANNEL: "a new valve", HELD_PRESSURE: "a held pressure", "": "nothing: sealed"}
    )
    pressure = _number(kit, "pressure", "Pressure", "Above the atmosphere.", unit="Pa", shown_in="kPa")
    return _strip(
        _choice(kit, "hollows", "What the tool does", USES),
        _when(kit, "hollows", ("hollow", "chamber"), "Wall", wall),
        _when(kit, "hollows", ("chamber",), "Depth", depth, _mirrors(kit)),
        _when(kit, "hollows", ("wire",), "to", supply, _when(kit, "supply", (HELD_PRESSURE,), pressure)),
        button("PneuNet…", lambda: ask_for_pneunet(kit), tip="Make a bending finger from its numbers."),
    )


def body_strip(kit: Kit) -> QWidget:
    def offered() -> dict[str, str]:
        names = {key: body.name or key for key, body in kit.scene.bodies.items()}
        return {NEW_BODY: "a new body", "": "the robot"} | names

    marks = _choice(kit, "marks", "A click marks", {key: SELECTS[key] for key in SELECTS if key != "body"})
    figure = _choice(kit, "object", "Object", bodies.OBJECTS)
    height = _number(
        kit, "drop_height", "Height", "How far it falls, in voxels.", low=0, high=DEEPEST, whole=True
    )
    return _strip(
        _choice(kit, "drops", "What the tool does", {False: "Mark", True: "Drop"}),
        _when(kit, "drops", (False,), marks, "as", _live_choice(kit, "body", "Body to join", offered)),
        _when(kit, "drops", (True,), figure, "Size", _object_size(kit), "Height", height),
    )


def scenery_strip(kit: Kit) -> QWidget:
    shape = _choice(kit, "scenery", "What to place", scenery.OBSTACLES | scenery.TERRAINS)
    return _strip(shape, _when(kit, "scenery", tuple(scenery.OBSTACLES), "Size", _object_size(kit)))


def _object_size(kit: Kit) -> NumberField:
    return _number(kit, "object_size", "Size", "Its width, in voxels.", low=1, high=LARGEST_BRUSH, whole=True)


def _paint_options(kit: Kit) -> list[QWidget]:
    paints = _choice(kit, "paints", "What to paint", PAINTS)
    paints.edited.connect(lambda name: kit.bench.run.set_field("" if name == "material" else name))
    values = {
        "channel": _channels(kit, "channel", {NEW_CHANNEL: "a new sine", "": "its own"}),
        "phase": _number(
            kit, "phase", "Phase", "The delay behind its sine channel.", unit="cycles", optional=True
        ),
        "modulus": _number(
            kit,
            "modulus",
            "Stiffness",
            "Left empty, the material's.",
            unit="Pa",
            shown_in="kPa",
            low=1e-3,
            high=1e14,
            optional=True,
        ),
    }
    return [paints, *(_when(kit, "paints", (name,), field) for name, field in values.items())]


def _mirrors(kit: Kit) -> QWidget:
    def toggle(axis: int, on: bool) -> None:
        low, high = kit.scene.voxels.bounds()
        mirror = list(kit.choices.mirror)
        mirror[axis] = int(low[axis] + high[axis] - 1) if on else None
        kit.choose(mirror=tuple(mirror))

    def show() -> None:
        for letter, total in zip(buttons, kit.choices.mirror, strict=True):
            letter.setChecked(total is not None)

    buttons = [letter_button(letter, f"Mirror {letter}") for letter in "xyz"]
    for axis, letter in enumerate(buttons):
        letter.setCheckable(True)
        letter.setToolTip(tooltip("Repeat each edit across a plane through the middle of the body."))
        letter.clicked.connect(lambda on, axis=axis: toggle(axis, on))
    kit.changed.connect(show)
    return boxed(row(Label("Mirror ", "muted"), *buttons, spacing=1))


def _channels(kit: Kit, name: str, others: dict[str, str]) -> Choice:
    def offered() -> dict[str, str]:
        return others | {key: each.name or f"channel {key}" for key, each in kit.scene.gait.channels.items()}

    return _live_choice(kit, name, "Channel", offered)


def _live_choice(kit: Kit, name: str, title: str, offered: Callable[[], Mapping[str, str]]) -> Choice:
    """Its entries follow the scene."""
    choice = _choice(kit, name, title, offered())
    kit.scene_changed.connect(lambda: choice.set_choices(offered()))
    return choice


def _choice(kit: Kit, name: str, title: str, choices: Mapping[Any, str]) -> Choice:
    choice = Choice(choices)
    choice.setAccessibleName(title)
    choice.setToolTip(tooltip(title))
    choice.ensurePolished()
    choice.setFixedWidth(min(max(map(choice.fontMetrics().horizontalAdvance, choices.values())), 150) + 32)
    return kit.bind(choice, name)


def _number(kit: Kit, name: str, title: str, tip: str, **how: Any) -> NumberField:
    field = NumberField(0, **how)
    field.setAccessibleName(title)
    field.setToolTip(tooltip(tip))
    field.setFixedWidth(44 if how.get("whole") else 90)
    field.returnPressed.connect(kit.view.setFocus)  # or the next shortcut would be typed into it
    return kit.bind(field, name)


def _when(kit: Kit, name: str, values: tuple[object, ...], *items: Item) -> QWidget:
    """Shown only while a choice has one of these values."""
    widget = boxed(row(*items, spacing=4))
    kit.changed.connect(lambda: widget.setVisible(getattr(kit.choices, name) in values))
    if getattr(kit.choices, name) not in values:
        widget.hide()
    return widget


def _strip(*items: Item) -> QWidget:
    return boxed(row(*items, STRETCH, spacing=7))
