"""Puts the voxel tools, panels and commands into the window."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from voxelgait.app.editors.base import Editor, ToolButton
from voxelgait.app.editors.network.panel import network_extra
from voxelgait.app.editors.voxel import extras, forms, placers, strips
from voxelgait.app.editors.voxel.bodies import BodyTool, mark
from voxelgait.app.editors.voxel.brushes import Brush, Eyedropper
from voxelgait.app.editors.voxel.cavities import CavityTool
from voxelgait.app.editors.voxel.curve import CurveEditor
from voxelgait.app.editors.voxel.guides import Guides
from voxelgait.app.editors.voxel.kit import Kit
from voxelgait.app.editors.voxel.layers import LayerPanel
from voxelgait.app.editors.voxel.materials import MaterialsPanel
from voxelgait.app.editors.voxel.modules import ModulesPanel
from voxelgait.app.editors.voxel.pneunet import ask_for_pneunet
from voxelgait.app.editors.voxel.scenery import SceneryTool
from voxelgait.app.editors.voxel.selection import Selection
from voxelgait.app.editors.voxel.selector import Selector
from voxelgait.app.viewport import Viewport
from voxelgait.app.widgets.basic import action, boxed, column
from voxelgait.app.workbench import Workbench
from voxelgait.physics.voxel.editing import bodies, modules, palette, placing, scenery
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.scene import VoxelScene

FIGURE_KEYS = dict(zip(strips.FIGURES, ("D", "L", "X", "O", "Y", "G"), strict=True))
TOOLS_OF_TABLES = {
    "modules": "Module",
    "cavities": "Cavity",
    "bodies": "Body",
    "regions": "Region",
    "probes": "Probe",
}


class VoxelEditor(Editor):
    def __init__(self, bench: Workbench, viewport: Viewport) -> None:
        super().__init__(bench, viewport)
        self.kit = kit = Kit(bench, viewport, self)
        self.selection = Selection(kit)
        self.materials, self.modules = MaterialsPanel(kit), ModulesPanel(kit, self.selection)
        self.layers = LayerPanel(kit)
        self.layers.shown.connect(Guides(kit).mark_layer)
        kit.tool_wanted.connect(self.tool_wanted)
        self.tool_wanted.connect(lambda: viewport.setFocus())  # its keys go with a tool

    @classmethod
    def blank_scene(cls, kind: str) -> VoxelScene:
        return palette.blank_scene()

    def tools(self) -> list[ToolButton]:
        kit, selection, module = self.kit, self.selection, placers.ModuleTool(self.kit)
        tools = (
            ("Add", "pencil-plus-outline", "B", Brush(kit, "add"), strips.brush_strip(kit)),
            ("Paint", "brush-variant", "P", Brush(kit, "paint"), strips.brush_strip(kit, paints=True)),
            ("Erase", "eraser", "E", Brush(kit, "erase"), strips.brush_strip(kit)),
            ("Eyedropper", "eyedropper-variant", "I", Eyedropper(kit), None),
            (
                "Select voxels",
                "selection-drag",
                "S",
                Selector(kit, selection),
                strips.select_strip(kit, selection),
            ),
            ("Module", "cube-outline", "M", module, strips.module_strip(kit, module)),
            ("Cavity", "balloon", "H", CavityTool(kit), strips.cavity_strip(kit)),
            ("Body", "shape-plus", "N", BodyTool(kit), strips.body_strip(kit)),
            ("Scenery", "stairs", "T", SceneryTool(kit, selection), strips.scenery_strip(kit)),
            ("Region", "anchor", "K", placers.RegionTool(kit), strips.region_strip(kit)),
            ("Probe", "ruler-square-compass", "J", placers.ProbeTool(kit), strips.probe_strip(kit)),
        )
        return [
            ToolButton(name, icon, key, tool, options=options) for name, icon, key, tool, options in tools
        ]

    def first_steps(self) -> list[QAction]:
        steps = (
            ("Draw voxels", "pencil-plus-outline", partial(self.tool_wanted.emit, "Add")),
            ("Place pneumatic cubes", "cube-outline", partial(self.tool_wanted.emit, "Module")),
            ("Make a hollow finger…", "balloon", partial(ask_for_pneunet, self.kit)),
            ("Import a mesh…", "shape-outline", partial(forms.import_mesh, self.kit, self.selection)),
        )
        return [action(self, text, run, icon=icon) for text, icon, run in steps]

    def panels(self) -> dict[str, QWidget]:
        return {"Materials": self.materials, "Modules": self.modules, "Layers": self.layers}

    def actions(self) -> list[QAction | None]:
        kit, selection = self.kit, self.selection
        of_selection = [
            action(self, "Cut", selection.cut, icon="content-cut", shortcut="Ctrl+X"),
            action(self, "Copy", selection.copy, icon="content-copy", shortcut="Ctrl+C"),
            action(self, "Duplicate", selection.duplicate, icon="content-duplicate", shortcut="Ctrl+D"),
            action(self, "Delete voxels", selection.delete, icon="delete-outline", shortcut="Del"),
            action(self, "Paint the selection", selection.paint, icon="format-paint", shortcut="Shift+P"),
            action(self, "Make the selection a module", self._group),
            action(self, "Make the selection a body", lambda: mark(kit, selection.cells)),
            action(self, "Save the selection as a module…", self.modules.save_selection),
        ]

        def enable() -> None:
            for command in of_selection:
                command.setEnabled(kit.at_rest and bool(len(selection.cells)))

        selection.changed.connect(enable)
        kit.shown_changed.connect(enable)
        enable()
        return [
            *(
                action(
                    self,
                    f"{name} brush",
                    partial(self._choose_figure, figure),
                    icon=icon,
                    shortcut=FIGURE_KEYS[figure],
                )
                for figure, (icon, name) in strips.FIGURES.items()
            ),
            None,
            action(self, "Select all", self._select_all, shortcut="Ctrl+A"),
            action(self, "Select none", selection.clear, shortcut="Ctrl+Shift+A"),
            action(self, "Invert the selection", selection.invert, shortcut="Ctrl+I"),
            None,
            *of_selection[:2],
            action(self, "Paste", selection.paste, icon="content-paste", shortcut="Ctrl+V"),
            *of_selection[2:],
            None,
            action(
                self, "Set the body on the floor", lambda: kit.edit("Set on the floor", placing.set_on_floor)
            ),
            action(self, "Add a PneuNet…", partial(ask_for_pneunet, kit), icon="balloon"),
            action(self, "Resample…", partial(forms.resample_body, kit, selection), icon="grid"),
        ]

    def file_actions(self) -> list[QAction]:
        return [
            action(
                self,
                "Import a mesh…",
                partial(forms.import_mesh, self.kit, self.selection),
                icon="shape-outline",
            ),
            action(self, "Import a palette…", self.materials.import_palette, icon="palette-outline"),
            action(self, "Export the surface as STL…", partial(forms.export_surface, self.kit)),
        ]

    def view_actions(self) -> list[QAction]:
        kit = self.kit
        cut = action(self, "Section", self._toggle_section, icon="box-cutter", shortcut="C", checked=False)
        kit.changed.connect(lambda: cut.setChecked(kit.choices.cut))
        return [
            cut,
            action(self, "Next layer", lambda: kit.choose(layer=kit.choices.layer + 1), shortcut="W"),
            action(self, "Previous layer", lambda: kit.choose(layer=kit.choices.layer - 1), shortcut="Q"),
        ]

    def inspector_extra(self, path: str) -> QWidget | None:
        shown = [each for each in (self._own_extra(path), network_extra(self.bench, path)) if each]
        return boxed(column(*shown)) if len(shown) > 1 else next(iter(shown), None)

    def _own_extra(self, path: str) -> QWidget | None:
        table, _, key = path.partition(".")
        if path == scenery.TERRAIN or path.startswith("world.obstacles."):
            return extras.scenery_extra(self.kit, path)
        if not key or "." in key:
            return None
        if table == "cavities":
            return extras.cavity_extra(self.kit, key)
        if table == "materials":
            return CurveEditor(self.kit, key)
        makers = {"modules": extras.module_extra, "bodies": extras.body_extra, "regions": extras.region_extra}
        make = makers.get(table)
        return make(self.kit, self.selection, key) if make else None

    def add_entry(self, table: str) -> bool:
        """What needs a place is drawn with its tool, unless voxels are selected for it."""
        if table == "materials":
            self.materials.add(Material(name="Material"))
        elif table == "world.obstacles":
            self.kit.create("Add obstacle", scenery.add_obstacle)
        elif table == scenery.TERRAIN:
            self.kit.create("Add terrain", scenery.add_terrain)
        elif table == "regions" and len(self.selection.cells):
            placers.add_region(self.kit, self.selection.cells)
        elif table == "bodies" and len(self.selection.cells):
            mark(self.kit, self.selection.cells)
        elif table in TOOLS_OF_TABLES:
            self.tool_wanted.emit(TOOLS_OF_TABLES[table])
        else:
            return False
        return True

    def duplicate_entry(self, path: str) -> bool:
        """A body is nothing without its voxels."""
        table, _, key = path.partition(".")
        if table != "bodies" or not len(cells := bodies.cells_of(self.kit.scene, key)):
            return False
        self.selection.insert(placing.copy(self.kit.scene, cells), "Duplicate body")
        return True

    def close(self) -> None:
        self.kit.close()

    def _choose_figure(self, figure: str) -> None:
        self.kit.choose(figure=figure)
        self.tool_wanted.emit(self.kit.choices.mode.capitalize())

    def _select_all(self) -> None:
        self.tool_wanted.emit("Select voxels")
        self.selection.select_all()

    def _group(self) -> None:
        self.kit.create("Make module", partial(modules.group, cells=self.selection.cells), "modules")

    def _toggle_section(self) -> None:
        """It starts through the middle, unless the Layers tab has it somewhere already."""
        choices, (low, high) = self.kit.choices, self.kit.scene.voxels.bounds()
        middle = max(int(low[choices.axis] + high[choices.axis] - 1) // 2, int(low[choices.axis]))
        self.kit.choose(
            cut=not choices.cut, layer=choices.layer if choices.cut or self.layers.isVisible() else middle
        )
