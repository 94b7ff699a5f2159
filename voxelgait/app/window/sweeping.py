"""The dialog that starts a sweep of static states."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from voxelgait.app.widgets.basic import STRETCH, Label, button, column, finish_typing, row, tooltip
from voxelgait.app.widgets.fields import Choice
from voxelgait.app.widgets.number import NumberField
from voxelgait.app.workbench import Workbench
from voxelgait.errors import SceneError
from voxelgait.jobs import Progress
from voxelgait.physics.frame import Frame
from voxelgait.physics.scene import Scene
from voxelgait.workflows import sweeps
from voxelgait.workflows.names import name_of

ABOUT = "Finds where the body comes to rest at each value. The results go to Plots, and the states to Replay."
TYPED: tuple[str, ...] = ()


class SweepDialog(QDialog):
    def __init__(self, bench: Workbench, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Sweep")
        self._bench, scene = bench, bench.scene
        self.vary = Choice(_offers(scene) | {TYPED: "Another parameter"})
        self.path = QLineEdit(placeholderText="such as materials.soft.modulus")
        self.path.setToolTip(tooltip("Each field of the inspector gives its path in its tooltip."))
        self.start, self.end = NumberField(0), NumberField(None, optional=True)
        self.steps = NumberField(sweeps.USUAL_STEPS, low=2, high=sweeps.MOST_STEPS, whole=True)
        self.block = Choice({None: "no"} | {key: f"at the probe {key}" for key in sweeps.point_probes(scene)})
        self.block.setToolTip(tooltip("Also find the force that holds a point probe in place. Takes longer."))
        self.message = Label(ABOUT, "muted", wrap=True)
        self.message.setMinimumSize(360, 54)
        self._form = QFormLayout()
        for title, field in (
            ("Vary", self.vary),
            ("Path", self.path),
            ("From", self.start),
            ("To", self.end),
            ("States", self.steps),
            ("Blocked force", self.block),
        ):
            self._form.addRow(title, field)
        buttons = row(
            STRETCH, button("Cancel", self.reject), button("Sweep", self.start_sweep, role="primary")
        )
        self.setLayout(column(self._form, self.message, buttons, margin=12, spacing=10))
        self.vary.edited.connect(self._suit_parameter)
        self.path.editingFinished.connect(self._suit_parameter)
        self._suited: tuple[str, ...] = ()
        self._suit_parameter()

    def _paths(self) -> tuple[str, ...]:
        return self.vary.value() or (self.path.text().strip(),)

    def _suit_parameter(self) -> None:
        self._form.setRowVisible(self.path, not self.vary.value())
        if self._paths() in (self._suited, ("",)):
            return
        try:
            parameter = sweeps.describe(self._bench.scene, self._paths()[0])
        except SceneError as fault:
            self.message.say(str(fault), "warning")
            return
        self._suited = self._paths()
        self.message.say(ABOUT, "muted")
        for field, value in zip((self.start, self.end), sweeps.usual_range(parameter), strict=True):
            field.set_unit(parameter.unit, parameter.shown_in)
            field.set_value(value)

    def start_sweep(self) -> None:
        finish_typing()
        bench, scene = self._bench, self._bench.scene
        if self._suited != self._paths():
            self.message.say("Name a parameter of this scene to vary.", "warning")
        elif self.end.value() is None:
            self.message.say("Say where the sweep ends.", "warning")
        else:
            values = np.linspace(self.start.value(), self.end.value(), self.steps.value())
            solve = partial(sweeps.sweep, scene, self._paths(), values, block=self.block.value())
            field = bench.run.field

            def work(progress: Progress) -> tuple[sweeps.Sweep, list[Frame]]:
                result = solve(progress=progress)
                return result, [result.frame(index, field) for index in range(len(result.values))]

            bench.run.pause()
            bench.start_job("Sweeping", work, lambda found: _show(bench, scene, field, *found))
            self.accept()


def ask_and_sweep(bench: Workbench, parent: QWidget) -> None:
    if not hasattr(bench.scene, "regions"):
        bench.warn("This kind of robot has no static solver.")
        return
    dialog = SweepDialog(bench, parent)
    dialog.exec()
    dialog.deleteLater()


def _offers(scene: Scene) -> dict[tuple[str, ...], str]:
    """Cavities, and the loads and displacements that regions have."""
    offers = {}
    for supply in ("pressure", "volume_ratio"):
        paths = sweeps.cavity_paths(scene, supply)
        if len(paths) > 1:
            offers[tuple(paths)] = f"{name_of(paths[0]).quantity} in all cavities"
        offers |= {(path,): f"{name_of(path).quantity} in {path.split('.')[1]}" for path in paths}
    for path, value in scene.parameters().items():
        match path.split("."):
            case ["regions", _, "force" | "torque" | "displacement", _] if value:
                offers[path,] = str(name_of(path))
    return offers


def _show(bench: Workbench, scene: Scene, field: str, result: sweeps.Sweep, frames: list[Frame]) -> None:
    bench.end_preview()
    if bench.scene != scene:
        bench.preview(scene, "the scene as it was when the sweep began", play=False)
    bench.run.set_field(field)
    bench.run.show_recording(frames, result.trace(), result)
    bench.show_panel("plots")
    if trouble := " ".join([result.error, *result.warnings]).strip():
        bench.warn(trouble)
