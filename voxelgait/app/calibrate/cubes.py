"""Saving calibrated modules as named cubes, and assigning those to modules."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from voxelgait.app.calibrate.session import Session
from voxelgait.app.widgets import dialogs, units
from voxelgait.app.widgets.basic import STRETCH, Label, button, column, row, tooltip
from voxelgait.app.widgets.fields import Choice
from voxelgait.app.widgets.number import NumberField
from voxelgait.errors import VoxelgaitError
from voxelgait.io import cube_library
from voxelgait.io.cube_library import Cube
from voxelgait.io.measured.measurement import Measurement
from voxelgait.physics import paths
from voxelgait.physics.voxel.scene import VoxelScene

FIGURES = [name for name in Cube.model_fields if name not in ("name", "source")]


class CubesDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("Cubes")
        self.resize(820, 430)
        self._session = session
        self._cubes: dict[str, Cube] = {}
        self.library = QTableWidget(0, 1 + len(FIGURES))
        self.library.setHorizontalHeaderLabels(
            [name.replace("_", " ").capitalize() for name in ("name", *FIGURES)]
        )
        self.library.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.library.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.library.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.library.verticalHeader().hide()
        header = self.library.horizontalHeader()
        header.setSectionResizeMode(header.ResizeMode.Stretch)
        self.module, self.name = Choice(), QLineEdit()
        self.module.setMinimumContentsLength(16)
        self.name.setPlaceholderText("the label on the real cube")
        self.edge = NumberField(0.06, "m", "mm", low=1e-6)
        self.mass = NumberField(None, "kg", "g", low=1e-9, optional=True)
        self.status = Label(wrap=True)
        self.assign = button("Assign to the module", lambda: self._try(self._assign), role="primary")
        self.delete = button("Delete", lambda: self._try(self._delete))
        self.save = button("Save the module as a cube", lambda: self._try(self._save), icon="content-save")
        form = QFormLayout()
        form.addRow("Module", row(self.module, self.assign, STRETCH, self.delete))
        form.addRow("Name", row(self.name, "Measured edge", self.edge, "Mass", self.mass, self.save))
        closing = row(self.status, button("Close", self.accept))
        closing.setStretch(0, 1)
        self.setLayout(
            column(Label("Your cubes", "heading"), self.library, form, closing, margin=12, spacing=8)
        )
        self.module.edited.connect(self._show_module)
        self.library.itemSelectionChanged.connect(self._enable)
        self._refresh()
        self._show_module()
        hint = "Calibrate a module, then save it under the name of the real cube."
        self.status.say(hint if self.module.count() else "This scene has no modules.", "muted")

    def _scene(self) -> VoxelScene:
        scene = self._session.scene()
        return scene if isinstance(scene, VoxelScene) else VoxelScene()

    def _refresh(self) -> None:
        self._cubes = cube_library.user_library.read()
        self.library.setRowCount(len(self._cubes))
        for index, cube in enumerate(self._cubes.values()):
            figures = (paths.describe(cube, name) for name in FIGURES)
            texts = [
                "" if f.value is None else units.quantity(f.value, f.unit, f.shown_in, 3) for f in figures
            ]
            for place, text in enumerate([cube.name, *texts]):
                item = QTableWidgetItem(text)
                item.setToolTip(tooltip(cube.source))
                self.library.setItem(index, place, item)
        modules = self._scene().modules
        self.module.set_choices(
            {key: f"{key}: {each.name}" if each.name else key for key, each in modules.items()}
        )
        self._enable()

    def _enable(self) -> None:
        chosen, placed = bool(self.library.selectedItems()), self.module.count() > 0
        self.assign.setEnabled(chosen and placed)
        self.delete.setEnabled(chosen)
        self.save.setEnabled(placed)

    def _show_module(self) -> None:
        if key := self.module.value():
            module = self._scene().modules[key]
            known = next((cube for cube in self._cubes.values() if cube.name == module.name), None)
            self.name.setText(module.name)
            self.edge.set_value(known.edge if known else cube_library.simulated_edge(self._scene(), key))
            self.mass.set_value(module.mass)

    def _try(self, act: Callable[[], str]) -> None:
        try:
            self.status.say(act(), "good")
            self._refresh()
        except VoxelgaitError as error:
            self.status.say(str(error), "warning")

    def _save(self) -> str:
        key, entries = self.module.value(), self._session.entries
        played = [(each.name, each.data.scene) for each in entries if isinstance(each.data, Measurement)]
        source = ", ".join(
            name for name, scene in played if isinstance(scene, VoxelScene) and [key] == [*scene.modules]
        )
        cube = cube_library.from_module(
            self._scene(), key, self.name.text(), self.edge.value(), self.mass.value(), source
        )
        taken = any(other.name == cube.name for other in self._cubes.values())
        if (
            taken
            and dialogs.ask(self, "Cubes", f"Replace the cube '{cube.name}'?", "Replace", "Cancel")
            != "Replace"
        ):
            return ""
        cube_library.user_library.put(cube)
        return f"Saved {cube.name}."

    def _assign(self) -> str:
        bench, key = self._session.bench, self.module.value()
        cube = list(self._cubes.values())[self.library.currentRow()]
        assert isinstance(bench.scene, VoxelScene)
        bench.change(cube_library.assign(bench.scene, key, cube), f"Assign {cube.name}")
        self._show_module()
        return f"{key} is now {cube.name}."

    def _delete(self) -> str:
        key, cube = list(self._cubes.items())[self.library.currentRow()]
        question = f"Delete '{cube.name}' and its calibration from your library?"
        if dialogs.ask(self, "Cubes", question, "Delete", "Cancel") != "Delete":
            return ""
        cube_library.user_library.remove(key)
        return f"Deleted {cube.name}."
