"""The designs of modules that can be placed, the modules that have been, and the cavities."""

from operator import methodcaller
from pathlib import Path

from PySide6.QtWidgets import QWidget

from voxelgait.app.editors.voxel.cavities import supply_of
from voxelgait.app.editors.voxel.forms import ask_name
from voxelgait.app.editors.voxel.kit import Kit
from voxelgait.app.editors.voxel.lists import KeyedList, Row
from voxelgait.app.editors.voxel.selection import Selection
from voxelgait.app.widgets import dialogs, units
from voxelgait.app.widgets.basic import STRETCH, Label, button, column, icon_button, row, tooltip
from voxelgait.app.widgets.fields import Switch
from voxelgait.errors import VoxelgaitError
from voxelgait.io import module_library
from voxelgait.physics.voxel.editing import hollowing, modules
from voxelgait.physics.voxel.magnets import Magnets
from voxelgait.physics.voxel.pneumatics import Stamp, hollow_cube, pneumatic_cube
from voxelgait.physics.voxel.scene import VoxelScene

STANDARD, HOLLOW = "standard", "hollow"
MOST_CAVITIES, USUAL_WALL = 200, 0.0075  # the wall is in metres


class ModulesPanel(QWidget):
    def __init__(self, kit: Kit, selection: Selection) -> None:
        super().__init__()
        self._kit, self._selection = kit, selection
        self._stamps: dict[str, Stamp] = {}
        self._design = STANDARD
        self.designs, self.placed = KeyedList(), KeyedList()
        self.cavities, self._cavity_heading = KeyedList(), Label("Cavities", "heading")
        self.cavities.chosen.connect(self._select_cavity)
        self.designs.chosen.connect(self._take_design)
        self.placed.chosen.connect(self._select_module)
        save = icon_button("content-save-plus-outline", "Save the selection as a module", self.save_selection)
        self._forget = icon_button("trash-can-outline", "Delete the saved design", self._delete_design)
        self._empty = Label("Choose a design above, then click in the view to place it.", "muted", wrap=True)
        self.magnets = Switch("Joined by magnets")
        self.magnets.setToolTip(
            tooltip("Each module is then a body of its own. Drag one in a run to move it.")
        )
        self.magnets.edited.connect(self._switch_magnets)
        self._adopt = button(
            "Adopt arrangement",
            self._adopt_arrangement,
            tip="Make the modules' places in this run the scene's.",
        )
        layout = column(
            row(Label("Designs", "heading"), STRETCH, save, self._forget, spacing=0),
            self.designs,
            Label("In this robot", "heading"),
            self._empty,
            self.placed,
            self.magnets,
            self._adopt,
            self._cavity_heading,
            self.cavities,
            margin=6,
            spacing=4,
        )
        layout.setStretchFactor(self.designs, 1)
        layout.setStretchFactor(self.placed, 3)
        layout.setStretchFactor(self.cavities, 3)
        self.designs.setFixedHeight(84)
        self.setLayout(layout)
        kit.scene_changed.connect(self._refresh)
        kit.bench.run.state_changed.connect(self._show_magnets)
        kit.bench.selection_changed.connect(self._refresh)
        self._read_designs()
        self._refresh()

    def save_selection(self) -> None:
        kit = self._kit
        if not len(self._selection.cells):
            kit.bench.warn("Select the voxels of the module first (S).")
        elif name := ask_name(self, "Save as a module"):
            try:
                path = module_library.save_module(modules.stamp_of(kit.scene, self._selection.cells, name))
            except VoxelgaitError as fault:
                kit.bench.report(fault)
                return
            self._read_designs()
            self._take_design(str(path))
            kit.bench.notify(f"Saved as {path}. Click to place it.")

    def _read_designs(self) -> None:
        saved, faults = module_library.saved_modules()
        self._stamps = {STANDARD: pneumatic_cube(), HOLLOW: hollow_cube()} | {
            str(path): stamp for path, stamp in saved.items()
        }
        if faults:
            self._kit.bench.warn(str(faults[0]))
        self._show_designs()

    def _show_designs(self) -> None:
        rows = {}
        for key, stamp in self._stamps.items():
            low, high = stamp.voxels.bounds()
            rows[key] = Row(stamp.name, "×".join(map(str, high - low)), "cube-outline")
        self.designs.show_rows(rows, self._design)
        self._forget.setEnabled(self._design not in (STANDARD, HOLLOW))

    def _take_design(self, key: str) -> None:
        if key == HOLLOW and not self._kit.edit("Use solid elements", self._fit_for_hollow_cubes):
            self._show_designs()
            return
        self._design = key
        self._show_designs()
        self._kit.choose(stamp=self._stamps[key])
        self._kit.tool_wanted.emit("Module")

    def _fit_for_hollow_cubes(self, scene: VoxelScene) -> VoxelScene:
        """An empty scene takes their usual voxels. In any other, their wall is the nearest that fits."""
        edge = scene.voxel_size if len(scene.voxels) else USUAL_WALL
        self._stamps[HOLLOW] = hollow_cube(edge, max(round(USUAL_WALL / edge), 1) * edge)
        is_fit = scene.solid and edge == scene.voxel_size
        return scene if is_fit else scene.replace({"voxel_size": edge, "solver.element": "solid"})

    def _delete_design(self) -> None:
        text = f"{self._stamps[self._design].name} leaves your library for good. Placed copies stay."
        if dialogs.ask(self, "Delete the design?", text, "Delete", "Cancel") != "Delete":
            return
        try:
            module_library.delete_module(Path(self._design))
        except VoxelgaitError as fault:
            self._kit.bench.report(fault)
        self._design = STANDARD
        self._kit.choose(stamp=pneumatic_cube())
        self._read_designs()

    def _select_module(self, key: str) -> None:
        self._kit.bench.select(f"modules.{key}")
        if self._kit.at_rest:
            self._selection.set(modules.module_cells(self._kit.scene, key))
            self._kit.tool_wanted.emit("Select voxels")

    def _refresh(self) -> None:
        scene, rows = self._kit.scene, {}
        for key, module in scene.modules.items():
            channel = scene.gait.channels.get(module.channel or "")
            wiring = _brief(channel.name) or f"{channel.shape} {module.channel}" if channel else "unwired"
            rows[key] = Row(module.name or key, wiring, "cube")
        table, _, key = self._kit.bench.selection.partition(".")
        self.placed.show_rows(rows, key.partition(".")[0] if table == "modules" else None)
        self._empty.setVisible(not rows)
        self.placed.setVisible(bool(rows) or not scene.chambers())
        self._show_magnets()
        self._list_cavities(key.partition(".")[0] if table == "cavities" else None)

    def _show_magnets(self) -> None:
        scene, bench = self._kit.scene, self._kit.bench
        self.magnets.setVisible(bool(scene.modules or scene.magnets))
        self.magnets.set_value(scene.magnets)
        self._adopt.setVisible(scene.magnetic and bench.run.live and not bench.preview_title)

    def _switch_magnets(self, on: bool) -> None:
        if (
            self._kit.bench.set({"magnets": Magnets() if on else None}, "Use magnets" if on else "Weld")
            and on
        ):
            self._kit.bench.select("magnets")

    def _adopt_arrangement(self) -> None:
        bench = self._kit.bench
        if bench.edit("Adopt the arrangement", lambda _: bench.run.ask(methodcaller("rearranged"))):
            bench.run.reset()

    def _list_cavities(self, chosen: str | None) -> None:
        """Also the hollows that have no settings yet."""
        scene, rows = self._kit.scene, {}
        for number, (key, cavity, _) in enumerate(scene.chambers()[:MOST_CAVITIES]):
            volume = units.quantity(scene.hollows().sizes[number] * scene.voxel_size**3, "m³", digits=3)
            title = f"{cavity.name or key or 'hollow'}, {volume}"
            rows[key or f" {number}"] = Row(title, supply_of(cavity), "balloon")
        self.cavities.show_rows(rows, chosen)
        for widget in (self._cavity_heading, self.cavities):
            widget.setVisible(bool(rows))

    def _select_cavity(self, key: str) -> None:
        kit = self._kit
        if key in kit.scene.cavities or key in kit.scene.modules:
            kit.bench.select(f"cavities.{key}" if key in kit.scene.cavities else f"modules.{key}")
        else:
            cell = kit.scene.hollows().cell_in(list(self.cavities.rows).index(key))
            kit.edit("List the cavities", hollowing.with_cavities_listed)
            kit.bench.select(f"cavities.{hollowing.cavity_at(kit.scene, cell)}")


def _brief(name: str) -> str:
    return name if len(name) <= 18 else f"{name[:17]}…"
