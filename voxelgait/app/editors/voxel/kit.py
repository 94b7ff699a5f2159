"""What the voxel tools and panels share: the document, the view and the user's present choices."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal

from voxelgait.app.viewport import Viewport
from voxelgait.app.workbench import Workbench
from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.editing.figures import Mirror
from voxelgait.physics.voxel.editing.mixes import Mix
from voxelgait.physics.voxel.pneumatics import Stamp, pneumatic_cube
from voxelgait.physics.voxel.scene import VoxelScene

Field = TypeVar("Field", bound=Any)
NEW_CHANNEL = NEW_BODY = "+"  # not a possible key
HELD_PRESSURE = "="  # nor is this


@dataclass(frozen=True)
class Choices:
    mode: str = "add"  # of the last brush tool: add, paint or erase
    figure: str = "free"
    size: int = 1
    depth: int | None = None  # of a box, ellipsoid or cylinder; None suits the figure
    mirror: Mirror = (None, None, None)

    material: str = ""
    second: str = ""  # mixed with the first, if there is a pattern
    pattern: str = ""
    share: float = 0.5
    pitch: int = 2

    paints: str = "material"  # or channel, phase or modulus
    channel: str = NEW_CHANNEL
    phase: float | None = 0.25
    modulus: float | None = 1e6

    stamp: Stamp = field(default_factory=pneumatic_cube)
    valve: str = NEW_CHANNEL
    selects: str = "part"
    preset: str = "clamp"
    direction: str = "-z"
    force: float = 0.1
    torque: float = 0.001
    displacement: float = 0.005
    probe: str = "point"

    hollows: str = "hollow"  # what the Cavity tool does
    wall: int = 1
    chamber_depth: int | None = None  # None goes through to the far wall
    supply: str = NEW_CHANNEL  # or a channel, HELD_PRESSURE, or "" to seal
    pressure: float = 2e3

    drops: bool = False  # the Body tool drops an object, or else marks voxels
    marks: str = "piece"
    body: str = NEW_BODY
    object: str = "box"
    object_size: int = 3  # also of an obstacle
    drop_height: int = 0
    scenery: str = "box"

    axis: int = 2  # of the layer view and the section
    layer: int = 0
    cut: bool = False
    hides_above: bool = True

    @property
    def filling(self) -> str | Mix:
        if self.pattern and self.second:
            return Mix(self.material, self.second, self.pattern, self.share, self.pitch)
        return self.material

    def shown(self, cells: Array) -> Array:
        """Which of these cells the section leaves in view."""
        beyond = (cells[:, self.axis] - self.layer) * (1 if self.hides_above else -1)
        return beyond <= 0 if self.cut else np.ones(len(cells), bool)


class Kit(QObject):
    """Its signals stop when the editor closes, so lambdas may be connected to them."""

    changed = Signal()  # the choices
    scene_changed = Signal()
    shown_changed = Signal()  # the frame at rest, or whether the view shows it at all
    selection_changed = Signal()  # the workbench's
    tool_wanted = Signal(str)

    def __init__(self, bench: Workbench, view: Viewport, parent: QObject) -> None:
        super().__init__(parent)
        self.bench, self.view = bench, view
        self.choices = Choices()
        self.scene = VoxelScene()
        self.at_rest = False  # the view shows the document as it is edited
        self._open = True
        bench.opened.connect(self._start_afresh)
        bench.scene_changed.connect(self._follow_scene)
        bench.selection_changed.connect(self.selection_changed)
        for signal in (bench.run.state_changed, bench.run.field_changed, bench.preview_changed):
            signal.connect(self._follow_view)
        self._follow_scene()

    def close(self) -> None:
        self._open, self.at_rest = False, False
        self.choose(cut=False)
        self.shown_changed.emit()
        self.blockSignals(True)

    def choose(self, **changes: Any) -> None:
        if (choices := replace(self.choices, **changes)) != self.choices:
            self.choices = choices
            self.changed.emit()

    def bind(self, widget: Field, name: str) -> Field:
        """Keep an input and one of the choices in step."""
        widget.set_value(getattr(self.choices, name))
        widget.edited.connect(lambda value: self.choose(**{name: value}))
        self.changed.connect(lambda: widget.set_value(getattr(self.choices, name)))
        return widget

    def edit(self, label: str, change: Callable[[VoxelScene], VoxelScene], merge: Hashable = None) -> bool:
        """One undoable step. If it is refused, the user is told why."""
        return self.bench.edit(label, change, merge)

    def create(
        self, label: str, make: Callable[[VoxelScene], tuple[VoxelScene, str]], table: str = ""
    ) -> str:
        """As edit(), for a function that also returns a new entry's key or path. The inspector shows it."""
        try:
            scene, key = make(self.scene)
        except SceneError as fault:
            self.bench.warn(str(fault))
            return ""
        self.bench.change(scene, label)
        self.bench.select(f"{table}.{key}" if table else key)
        return key

    def _start_afresh(self) -> None:
        self.choose(mirror=(None, None, None), cut=False, layer=0, pattern="")

    def _follow_scene(self) -> None:
        if not (self._open and isinstance(self.bench.scene, VoxelScene)):
            return
        scene = self.scene = self.bench.scene
        first, choices = next(iter(scene.materials), ""), self.choices
        gone = {
            name: first for name in ("material", "second") if getattr(choices, name) not in scene.materials
        }
        for name in ("channel", "valve", "supply"):
            if getattr(choices, name) not in ("", HELD_PRESSURE, *scene.gait.channels):
                gone[name] = NEW_CHANNEL
        if choices.body not in ("", *scene.bodies):
            gone["body"] = NEW_BODY
        self.choices = replace(choices, **gone)  # type: ignore[arg-type]
        self.scene_changed.emit()
        if self.choices != choices:
            self.changed.emit()
        self._follow_view()

    def _follow_view(self) -> None:
        self.at_rest = self._open and self.bench.run.at_rest and self.bench.run.scene is self.scene
        self.shown_changed.emit()
