"""Shows the simulated robot in step with the board, while a gait is pushed."""

from PySide6.QtCore import QObject

from voxelgait.app.rig.control import RigControl
from voxelgait.app.running.history import Film
from voxelgait.hardware.runs import Run


class Twin(QObject):
    """It lets go of the view as soon as the user plays, resets or opens anything."""

    def __init__(self, control: RigControl, parent: QObject) -> None:
        super().__init__(parent)
        self._control, self._bench = control, control.bench
        self._following: tuple[Run, Film] | None = None
        control.polled.connect(self._keep_up)

    def follow(self, run: Run) -> None:
        bench = self._bench
        bench.end_preview()
        if run.plan.scene != bench.scene:
            bench.preview(run.plan.scene, "the simulated twin of what the rig plays", play=False)
        bench.run.reset()
        bench.run.is_twin = True
        bench.run.step_to(0.0)
        self._following = run, bench.run.film

    def _keep_up(self) -> None:
        if self._following is None:
            return
        (run, film), runner = self._following, self._bench.run
        is_ours = runner.film is film and runner.live and not runner.playing
        if is_ours:
            runner.step_to(run.played)
        if not (is_ours and self._control.activity):
            self._following, runner.is_twin = None, False
            runner.state_changed.emit()
