"""The editor's dialogs: a name, resampling, and importing a mesh."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from voxelgait.app.background import Job
from voxelgait.app.editors.voxel.kit import Kit
from voxelgait.app.editors.voxel.selection import Selection
from voxelgait.app.viewport import Viewport
from voxelgait.app.widgets import units
from voxelgait.app.widgets.basic import STRETCH, Label, boxed, button, column, row
from voxelgait.app.widgets.fields import Choice
from voxelgait.app.widgets.number import NumberField
from voxelgait.errors import VoxelgaitError
from voxelgait.io import meshes
from voxelgait.io.mesh_survey import TOO_COARSE, Surface
from voxelgait.physics.scene import Source
from voxelgait.physics.voxel.editing import hollowing, palette
from voxelgait.physics.voxel.editing.resampling import resample
from voxelgait.physics.voxel.scene import VoxelScene

MESH_UNITS = {1e-3: "millimetres", 1e-2: "centimetres", 1.0: "metres", 0.0254: "inches", 1e-6: "micrometres"}


def ask_name(parent: QWidget, title: str) -> str:
    dialog, name = QDialog(parent), QLineEdit(maxLength=60)
    dialog.setWindowTitle(title)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(row("Name", name), buttons, margin=12, spacing=12))
    text = name.text().strip() if dialog.exec() else ""
    dialog.deleteLater()
    return text


class PreviewDialog(QDialog):
    """Settings beside a 3D view of the body that they give, which is worked out in the background."""

    def __init__(self, kit: Kit, title: str, verb: str) -> None:
        super().__init__(kit.view.window())
        self.setWindowTitle(title)
        self.kit = kit
        self.scene: VoxelScene | None = None
        self._job: Job | None = None
        self._waiting: Callable[[], VoxelScene] | None = None
        self.view = Viewport()
        self.view.restyle(dark=kit.view.look.dark)
        self.view.setMinimumSize(480, 360)
        self.form = QFormLayout()
        self.summary = Label(role="muted", wrap=True)
        self.confirm = button(verb, self.accept, role="primary")
        side = boxed(
            column(
                self.form, self.summary, STRETCH, row(STRETCH, button("Cancel", self.reject), self.confirm)
            )
        )
        side.setFixedWidth(270)
        self.setLayout(row(self.view, side, margin=10, spacing=12))

    def preview(self, make: Callable[[], VoxelScene]) -> None:
        """Of requests that come during the work, only the last is done."""
        self.scene, self._waiting = None, make
        self.confirm.setEnabled(False)
        self.summary.say("Working…", "muted")
        if not (self._job and self._job.running):
            self._waiting = None
            self._job = self.kit.bench.start_job(
                "Preview", lambda _: make(), self._finish, self._finish, quiet=True
            )

    def remarks(self, result: VoxelScene) -> tuple[str, ...]:
        """What to say of a result beside its size."""
        return ()

    def chosen(self) -> VoxelScene | None:
        """Show the dialog until the user decides."""
        scene = self.scene if self.exec() else None
        if self._job:
            self._job.abandon(wait=0)
        self.deleteLater()
        return scene

    def _finish(self, result: VoxelScene | Exception) -> None:
        if self._waiting:
            self.preview(self._waiting)
        elif isinstance(result, VoxelScene):
            self.scene, (low, high) = result, result.voxels.bounds()
            self.view.show_frame(result.frame(), fit=True)
            size = " × ".join(f"{side * result.voxel_size * 1e3:.4g}" for side in high - low)
            facts = f"{result.summary()}, {' × '.join(map(str, high - low))}\n{size} mm"
            remarks = self.remarks(result)
            self.summary.say("\n\n".join([facts, *remarks]), "warning" if TOO_COARSE in remarks else "muted")
            self.confirm.setEnabled(True)
        elif isinstance(result, VoxelgaitError):
            self.summary.say(str(result), "warning")
        else:
            self.kit.bench.report(result)


class ResampleDialog(PreviewDialog):
    def __init__(self, kit: Kit) -> None:
        super().__init__(kit, "Resample the body", "Resample")
        edge = kit.scene.voxel_size
        self.voxel_size = NumberField(edge / 2, "m", "mm", low=1e-9, high=1e3)
        self.voxel_size.edited.connect(self._update)
        self.form.addRow("Voxel size now", Label(units.quantity(edge, "m", "mm")))
        self.form.addRow("New voxel size", self.voxel_size)
        self.form.addRow(
            row(button("Finer", lambda: self._scale(0.5)), button("Coarser", lambda: self._scale(2)))
        )
        self._update()

    def _scale(self, factor: float) -> None:
        self.voxel_size.set_value(self.voxel_size.value() * factor)
        self._update()

    def _update(self) -> None:
        scene, size = self.kit.scene, self.voxel_size.value()
        self.preview(lambda: resample(scene, scene.voxel_size / size))


class MeshDialog(PreviewDialog):
    """An empty scene takes the voxel size that is chosen here. Beside a body, a mesh gets the body's."""

    def __init__(self, kit: Kit, path: Path, surface: Surface, default_voxel: float) -> None:
        super().__init__(kit, f"Import {path.name}", "Import")
        self._path, self._longest, scene = path, float(surface.extent.max()), kit.scene
        self._surface, self._default_voxel = surface, default_voxel
        self._is_first = not len(scene.voxels)
        self.unit = Choice(MESH_UNITS)
        self.length = NumberField(0, "m", "mm", low=1e-9, high=1e6)
        self.voxel_size = NumberField(scene.voxel_size, "m", "mm", low=1e-9, high=1e3)
        self.voxel_size.setEnabled(self._is_first)
        self.unit.edited.connect(self._take_unit)
        for field in (self.length, self.voxel_size):
            field.edited.connect(self._update)
        self.form.addRow("The file is in", self.unit)
        self.form.addRow("Longest side", self.length)
        self.form.addRow("Voxel size", self.voxel_size)
        self._cavities: list[Path] = []
        tip = "A second file, in the same coordinates, whose inside is air."
        self.form.addRow(button("Add a cavity's mesh…", self._add_cavity, tip=tip))
        if not self._is_first:
            self.form.addRow(
                Label("The scene has a body, so the mesh takes its voxel size.", "muted", wrap=True)
            )
        self._take_unit(meshes.MILLIMETRE)

    def _add_cavity(self) -> None:
        def read(_: object) -> tuple[Surface, float]:
            surface = meshes.read_surface(self._path, cavities)
            return surface, meshes.default_voxel(surface, self._path)

        def take(found: tuple[Surface, float]) -> None:
            self._cavities, (self._surface, self._default_voxel) = cavities, found
            self.view.restyle(see_through=True)
            self._take_unit(self.length.value() / self._longest)

        if path := self.kit.bench.inputs.choose(self, "A cavity's mesh", meshes.FORMATS):
            cavities = [*self._cavities, path]
            self._job = self.kit.bench.start_job("Reading", read, take, self._finish, quiet=True)

    def _take_unit(self, unit: float) -> None:
        self.length.set_value(self._longest * unit)
        if self._is_first:
            self.voxel_size.set_value(float(f"{self._default_voxel * unit:.12g}"))
        self._update()

    def _update(self) -> None:
        path, size, unit = self._path, self.voxel_size.value(), self.length.value() / self._longest
        key = self.kit.choices.material or "soft"
        material = self.kit.scene.materials.get(key, palette.STARTERS["soft"])
        empty = VoxelScene(materials={key: material.model_copy(update={"channel": None})})

        def filled() -> VoxelScene:
            voxels, cavities, notes = meshes.fill(self._surface, size, unit, key, path)
            body = {"voxel_size": size, "voxels": voxels, "cavities": cavities}
            return hollowing.with_cavities_listed(
                empty.replace(body | {"source": Source(warnings=tuple(notes))})
            )

        self.preview(filled)

    def remarks(self, result: VoxelScene) -> tuple[str, ...]:
        return result.source.warnings


def resample_body(kit: Kit, selection: Selection) -> None:
    if not len(kit.scene.voxels):
        kit.bench.warn("There is no body to resample.")
    elif scene := ResampleDialog(kit).chosen():
        selection.clear()  # selection, mirrors and section count in voxels of the old size
        kit.choose(mirror=(None, None, None), cut=False)
        kit.bench.change(scene, "Resample")


def import_mesh(kit: Kit, selection: Selection) -> None:
    def read(path: Path) -> tuple[Path, Surface, float]:
        surface = meshes.read_surface(path)
        return path, surface, meshes.default_voxel(surface, path)

    def choose(mesh: tuple[Path, Surface, float]) -> None:
        if clip := MeshDialog(kit, *mesh).chosen():
            selection.insert(clip, "Import mesh")

    if path := kit.bench.inputs.choose(kit.view, "Import a mesh", meshes.FORMATS):
        kit.bench.start_job(f"Reading {path.name}", lambda _: read(path), choose)


def export_surface(kit: Kit) -> None:
    """As the view shows it: at rest, or deformed."""
    frame = kit.bench.run.frame
    if path := kit.bench.inputs.choose_output(
        kit.view, "Export the surface", {".stl": "STL mesh, in millimetres"}, "surface"
    ):
        kit.bench.start_job(
            "Exporting", lambda _: meshes.write_stl(frame, path), lambda _: kit.bench.notify(f"Saved {path}.")
        )
