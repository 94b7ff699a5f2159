"""Puts the tools, sliders and presets of hydrostats into the window."""

from functools import partial

from PySide6.QtGui import QAction, QCursor
from PySide6.QtWidgets import QMenu, QWidget

from voxelgait.app.editors.base import ToolButton
from voxelgait.app.editors.hydrostat.controls import ControlPanel
from voxelgait.app.editors.hydrostat.rules import HydrostatRules
from voxelgait.app.editors.nodes.editor import NodeEditor
from voxelgait.app.viewport import Viewport
from voxelgait.app.widgets import units
from voxelgait.app.widgets.basic import STRETCH, Label, action, boxed, button, column, menu_text, row
from voxelgait.app.widgets.number import NumberField
from voxelgait.app.workbench import Workbench
from voxelgait.physics.control.state_machine import Command
from voxelgait.physics.hydrostat import editing
from voxelgait.physics.hydrostat.parts import Group
from voxelgait.physics.model import next_number


class HydrostatEditor(NodeEditor):
    rules = HydrostatRules()
    offers_run_actions = True

    def __init__(self, bench: Workbench, viewport: Viewport) -> None:
        super().__init__(bench, viewport)
        self.controls = ControlPanel(bench)
        self.factor = NumberField(2.0, low=1e-3, high=1e3)
        self.factor.setAccessibleName("Scale factor")

    def tools(self) -> list[ToolButton]:
        cut = self.action_tool("Cut", "content-cut", "K", "Click a link or a spring to cut it in this run.")
        return [*super().tools(), cut]

    def panels(self) -> dict[str, QWidget]:
        return {"Control": self.controls, "Tissue": self._tissue_panel()}

    def actions(self) -> list[QAction | None]:
        presets = [action(self, p.name, partial(self._use_preset, key)) for key, p in editing.PRESETS.items()]
        return [*super().actions(), None, *presets]

    def inspector_extra(self, path: str) -> QWidget | None:
        unit = self.canvas.scene.units.get(path.removeprefix("units.")) if "." in path else None
        if unit and not (unit.fixed or unit.rigid):
            return button("Give it its own slider", partial(self._own_group, path), icon="tune-variant")
        return None

    def add_entry(self, table: str) -> bool:
        """A state's commands go by the keys of the groups that they drive."""
        if not (table.startswith("controller.states.") and table.endswith(".commands")):
            return super().add_entry(table)
        scene, menu = self.canvas.scene, QMenu(self.controls)
        for key, group in scene.groups.items():
            if key not in scene.get(table):
                menu.addAction(menu_text(group.name or key), partial(self._add_command, f"{table}.{key}"))
        if menu.isEmpty():
            self.bench.warn("There is no group left to command. Add a group first.")
        else:
            menu.popup(QCursor.pos())
        return True

    def _tissue_panel(self) -> QWidget:
        presets = [
            button(
                preset.name,
                partial(self._use_preset, key),
                tip=f"Active stress {units.quantity(preset.muscle.stress, 'Pa')}, "
                f"modulus {units.quantity(preset.muscle.modulus, 'Pa')}.",
            )
            for key, preset in editing.PRESETS.items()
        ]
        return boxed(
            column(
                Label("Make it of", "heading"),
                *presets,
                Label(
                    "This replaces every material, and the tissue of links and springs.", "muted", wrap=True
                ),
                Label("Size", "heading"),
                row("Times", self.factor, button("Scale", self._scale, icon="resize")),
                Label(
                    "Densities, stresses and timing stay; masses and stiffnesses follow.", "muted", wrap=True
                ),
                STRETCH,
                margin=8,
            )
        )

    def _use_preset(self, key: str) -> None:
        if self.bench.edit("Change tissue", partial(editing.with_preset, preset=key)):
            self.bench.select(next((f"materials.{each}" for each in self.canvas.scene.materials), ""))

    def _scale(self) -> None:
        self.factor.editingFinished.emit()  # the button takes no focus from a number that is being typed
        self.bench.run.reset()
        if self.bench.edit("Scale", partial(editing.scaled, factor=self.factor.value())):
            self.viewport.fit()

    def _own_group(self, path: str) -> None:
        key = next_number(self.canvas.scene.groups, "group-")
        name = self.canvas.scene.get(path).name or path.removeprefix("units.")
        self.bench.set({f"groups.{key}": Group(name=name), f"{path}.group": key}, "Add group")

    def _add_command(self, path: str) -> None:
        if self.bench.set({path: Command()}, "Add command"):
            self.bench.select(path)
