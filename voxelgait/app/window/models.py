"""Switching a robot of cubes between its hollow model and a fast one that is fitted to it."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from voxelgait.app.widgets import dialogs
from voxelgait.app.widgets.basic import action, finish_typing
from voxelgait.app.workbench import Workbench
from voxelgait.physics.scene import Scene
from voxelgait.physics.voxel.scene import VoxelScene

ADVICE = "Evolve on the fast cubes: the winner is then checked on the hollow ones."


class Models(QObject):
    def __init__(self, bench: Workbench, window: QWidget) -> None:
        super().__init__(window)
        self._bench, self._window = bench, window
        self.fit = action(
            self, "Fit fast cubes to the hollow ones…", self._fit, icon="flash-outline", tip=ADVICE
        )
        self.restore = action(self, "Back to the hollow cubes", self._restore)
        bench.scene_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        scene = self._bench.scene
        self.fit.setEnabled(isinstance(scene, VoxelScene) and scene.solid and bool(scene.modules))
        self.restore.setEnabled(scene.stands_in)

    def _fit(self) -> None:
        from voxelgait.workflows.calibration.fast_model import fit_fast_model

        finish_typing()
        hollow = self._bench.scene
        job = self._bench.start_job(
            "Fitting fast cubes",
            lambda progress: fit_fast_model(hollow, progress=progress),
            lambda found: self._offer(hollow, found.scene, found.lines()),
        )
        self._bench.opened.connect(job.cancel)

    def _offer(self, hollow: Scene, fast: Scene, lines: list[str]) -> None:
        edited = ["Your edits since the fit began are not in it."] * (self._bench.scene != hollow)
        text = "\n".join([*lines, "", *edited, ADVICE])
        if dialogs.ask(self._window, "Fast cubes", text, "Use the fast cubes", "Cancel") != "Cancel":
            self._bench.change(fast, "Use fast cubes")

    def _restore(self) -> None:
        self._bench.edit("Back to the hollow cubes", lambda scene: scene.detailed())
