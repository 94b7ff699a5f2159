"""The dialog that makes a PneuNet from its numbers."""

from voxelgait.app.editors.voxel.forms import PreviewDialog
from voxelgait.app.editors.voxel.kit import Kit
from voxelgait.app.widgets.fields import Choice, Switch
from voxelgait.app.widgets.form import ParameterForm
from voxelgait.app.widgets.number import NumberField
from voxelgait.io import material_library
from voxelgait.physics.voxel.editing import hollowing, palette, placing
from voxelgait.physics.voxel.editing.pneunet import PneuNet, add_pneunet
from voxelgait.physics.voxel.scene import VoxelScene

RUBBER, BASE = "ecoflex-00-30", "dragon-skin-30"
FIRST_PRESSURE = 2.5e3  # Pa; the usual design bends by about 55°


class PneuNetDialog(PreviewDialog):
    """In an empty scene it chooses the voxel size too. Beside a body, its lengths must suit the body's."""

    def __init__(self, kit: Kit) -> None:
        super().__init__(kit, "Add a PneuNet", "Add")
        scene = kit.scene
        self._is_first = not len(scene.voxels)
        self.design = PneuNet()
        if not self._is_first:
            scale = scene.voxel_size / self.design.largest_voxel()
            self.design = self.design.model_copy(
                update={k: v * scale for k, v in self.design.lengths().items()}
            )
        library = {key: material_library.library_material(key) for key in (RUBBER, BASE)}
        self._materials = library | scene.materials
        names = {key: material.name or key for key, material in self._materials.items()}
        self.numbers, self.rubber, self.base = ParameterForm(), Choice(names), Choice(names)
        self.rubber.set_value(RUBBER)
        self.base.set_value(BASE)
        self.fineness = NumberField(1, low=1, high=8, whole=True)
        self.fineness.setToolTip("1 takes the largest voxels that fit every length, and 2 halves them.")
        self.clamped = Switch("Clamp its root")
        self.clamped.setChecked(True)
        self.form.addRow(self.numbers)
        self.form.addRow("Rubber", self.rubber)
        self.form.addRow("Base layer", self.base)
        if self._is_first:
            self.form.addRow("Fineness", self.fineness)
        self.form.addRow(self.clamped)
        self.view.restyle(see_through=True)
        self.numbers.edited.connect(self._change)
        for field in (self.rubber, self.base, self.fineness, self.clamped):
            field.edited.connect(self._update)
        self._update()

    def remarks(self, result: VoxelScene) -> tuple[str, ...]:
        return ("The floor and gravity are switched off.",) * (result.world != self.kit.scene.world)

    def _change(self, name: str, value: object) -> None:
        self.design = self.design.model_copy(update={name: value})
        self._update()

    def _update(self) -> None:
        self.numbers.show_model(self.design)
        scene, design, clamped = self.kit.scene, self.design, self.clamped.value()
        rubber, base = self.rubber.value(), self.base.value()
        scene, keys = palette.adopt_materials(scene, {key: self._materials[key] for key in (rubber, base)})
        changes: dict[str, object] = {}
        if self._is_first:
            changes["voxel_size"] = design.largest_voxel() / self.fineness.value()
            changes |= {"world.floor": False, "world.gravity": 0} if clamped else {}

        def make() -> VoxelScene:
            host = scene.replace(changes)
            at = placing.beside(host, design.voxels(host.voxel_size, rubber, base))
            made, key = add_pneunet(host, design, keys[rubber], keys[base], at, clamped=clamped)
            return hollowing.supply(made, key, pressure=FIRST_PRESSURE)

        self.preview(make)


def ask_for_pneunet(kit: Kit) -> None:
    before = kit.scene
    if scene := PneuNetDialog(kit).chosen():
        kit.bench.change(scene, "Add PneuNet")
        kit.bench.select(f"cavities.{next(key for key in scene.cavities if key not in before.cavities)}")
        kit.view.fit()
