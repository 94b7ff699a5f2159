"""The palette: the scene's materials, where more come from, and mixes of two."""

from functools import partial

from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from voxelgait.app.editors.voxel.kit import Kit
from voxelgait.app.editors.voxel.lists import KeyedList, Row
from voxelgait.app.widgets import dialogs, units
from voxelgait.app.widgets.basic import STRETCH, Label, boxed, column, icon_button, menu_text, row, tooltip
from voxelgait.app.widgets.fields import Choice, swatch
from voxelgait.app.widgets.number import NumberField
from voxelgait.errors import VoxelgaitError
from voxelgait.io import material_library
from voxelgait.physics.voxel.editing import palette, strokes
from voxelgait.physics.voxel.editing.mixes import PATTERNS
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.solver import Solver

PALETTES = {
    ".vxp": "VoxCAD palette",
    ".vxa": "VoxCAD scene",
    ".vxc": "VoxCAD body",
    ".json": "voxelgait scene",
}


class MaterialsPanel(QWidget):
    def __init__(self, kit: Kit) -> None:
        super().__init__()
        self._kit = kit
        self.list = KeyedList()
        self.list.chosen.connect(self._choose)
        self._empty = Label("No materials yet. Add one with +.", "muted", wrap=True)
        self.menu = QMenu(self)
        self.menu.setToolTipsVisible(True)
        self.menu.aboutToShow.connect(self._offer_materials)
        add = icon_button("plus", "Add a material")
        add.setMenu(self.menu)
        add.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._of_chosen = [
            icon_button("content-duplicate", "Duplicate the material", self._duplicate),
            icon_button("trash-can-outline", "Delete the material", self._delete),
            icon_button("bookshelf", "Keep the material in my library", self._keep),
        ]
        buttons = row(
            add,
            *self._of_chosen,
            STRETCH,
            icon_button("import", "Import a palette", self.import_palette),
            spacing=0,
        )

        self.pattern = kit.bind(Choice({"": "None"} | PATTERNS), "pattern")
        self.pattern.setToolTip(tooltip("Let the brush lay down two materials together."))
        self.pattern.edited.connect(self._find_partner)
        self.second = kit.bind(Choice(), "second")
        self._share = kit.bind(NumberField(0, "", "%", low=0, high=1), "share")
        self._share.setToolTip(tooltip("How much of the mix is the second material."))
        self._pitch = kit.bind(NumberField(2, "voxels", low=2, high=1000, whole=True), "pitch")
        self._pitch.setToolTip(tooltip("The pattern repeats after this many voxels."))
        self._share.setFixedWidth(66)
        self._pitch.setFixedWidth(72)
        self._mixed = boxed(row("with", self.second, self._share, self._pitch))
        mix = row("Mix", self.pattern)
        mix.setStretch(1, 1)
        self.elements = Choice({"beam": "Beams: fast", "solid": "Solids: hold air"})
        self.elements.setToolTip(tooltip(Solver.model_fields["element"].description or ""))
        self.elements.edited.connect(lambda element: kit.bench.set({"solver.element": element}))
        elements = row("Elements", self.elements)
        elements.setStretch(1, 1)
        self.setLayout(
            column(buttons, self._empty, self.list, mix, self._mixed, elements, margin=6, spacing=4)
        )
        kit.changed.connect(self._refresh)
        kit.scene_changed.connect(self._refresh)
        self._refresh()

    def add(self, material: Material) -> None:
        if key := self._kit.create(
            "Add material", partial(palette.add_material, material=material), "materials"
        ):
            self._kit.choose(material=key)

    def import_palette(self) -> None:
        from voxelgait.io import scenes, voxcad

        if not (path := self._kit.bench.inputs.choose(self, "Import a palette", PALETTES)):
            return
        try:
            materials = (
                getattr(scenes.load(path), "materials", {})
                if path.suffix.lower() == ".json"
                else voxcad.read_palette(path)
            )
        except VoxelgaitError as fault:
            self._kit.bench.report(fault)
            return
        before = len(self._kit.scene.materials)
        self._kit.edit("Import palette", partial(palette.import_materials, materials=materials))
        added = len(self._kit.scene.materials) - before
        self._kit.bench.notify(f"{added} of the {len(materials)} materials of {path.name} were new.")

    def _refresh(self) -> None:
        scene, choices = self._kit.scene, self._kit.choices
        counts = scene.voxels.material.counts()
        rows = {
            key: Row(
                each.name or key, f"{counts[key]:,}" if key in counts else "", each.colour, _about(key, each)
            )
            for key, each in scene.materials.items()
        }
        self.list.show_rows(rows, choices.material)
        self._empty.setVisible(not rows)
        self.elements.set_value(scene.solver.element)
        for button in self._of_chosen:
            button.setEnabled(bool(rows))
        self.second.set_choices({key: row.title for key, row in rows.items()})
        self.second.set_value(choices.second)
        self._mixed.setVisible(bool(choices.pattern))
        self._share.setVisible(choices.pattern == "dither")
        self._pitch.setVisible(choices.pattern != "dither")

    def _choose(self, key: str) -> None:
        if self._kit.choices.paints != "material" and self._kit.bench.run.at_rest:
            self._kit.bench.run.set_field("")
        self._kit.choose(material=key, paints="material")
        self._kit.bench.select(f"materials.{key}")

    def _find_partner(self) -> None:
        first, second = self._kit.choices.material, self._kit.choices.second
        if second == first:
            self._kit.choose(second=next((key for key in self._kit.scene.materials if key != first), first))

    def _offer_materials(self) -> None:
        self.menu.clear()
        for material in palette.STARTERS.values():
            self._offer(material, "A working value to start from, not a measurement.")
        self.menu.addSeparator()
        try:
            for entry in material_library.entries().values():
                self._offer(entry.material, entry.describe())
        except VoxelgaitError as fault:
            self._kit.bench.warn(str(fault))

    def _offer(self, material: Material, tip: str) -> None:
        entry = self.menu.addAction(
            swatch(material.colour), menu_text(material.name), partial(self.add, material)
        )
        entry.setToolTip(tooltip(tip))

    def _duplicate(self) -> None:
        copy = partial(palette.duplicate_material, key=self._kit.choices.material)
        if key := self._kit.create("Duplicate material", copy, "materials"):
            self._kit.choose(material=key)

    def _delete(self) -> None:
        scene, key = self._kit.scene, self._kit.choices.material
        cells = scene.voxels.cells[scene.voxels.material.mask(key)]
        heir = next((other for other in scene.materials if other != key), None)
        repaint = f"Repaint with {menu_text(scene.materials[heir].name or heir):.30}" if heir else ""
        answer = ""
        if len(cells):
            text = f"{len(cells):,} voxels are of {scene.materials[key].name or key}."
            answer = dialogs.ask(
                self, "Delete the material?", text, *filter(None, (repaint, "Erase them", "Cancel"))
            )

        def delete(scene: VoxelScene) -> VoxelScene:
            scene = (
                strokes.paint(scene, cells, heir)
                if heir and answer == repaint
                else strokes.erase(scene, cells)
            )
            return scene.remove(f"materials.{key}").without_idle_channel(scene.materials[key].channel)

        if answer != "Cancel":
            self._kit.edit("Delete material", delete)

    def _keep(self) -> None:
        key = self._kit.choices.material
        material = self._kit.scene.materials[key]
        try:
            material_library.add(material.model_copy(update={"name": material.name or key}))
        except VoxelgaitError as fault:
            self._kit.bench.report(fault)
            return
        self._kit.bench.notify(f"{material.name or key} is in your library, under +.")


def _about(key: str, material: Material) -> str:
    facts = [units.quantity(material.initial_modulus, "Pa"), f"{material.density:g} kg/m³"]
    facts += ["rigid"] * material.rigid + ["expands"] * bool(material.expansion)
    return f"{material.name or key}\n{', '.join(facts)}"
