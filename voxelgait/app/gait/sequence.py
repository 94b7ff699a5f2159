"""Asking which gait is to follow the present one, and when."""

from PySide6.QtWidgets import QDialog, QWidget

from voxelgait.app.widgets import dialogs
from voxelgait.app.widgets.basic import STRETCH, Label, button, column, row
from voxelgait.app.widgets.number import NumberField
from voxelgait.app.workbench import Workbench
from voxelgait.errors import VoxelgaitError
from voxelgait.io.scenes import load
from voxelgait.physics.control.gait import MOST_CYCLES, Gait
from voxelgait.physics.scene import Scene

ABOUT = (
    "The present gait is written out on the timeline for some cycles. "
    "From then on, the next gait plays, and the Cycle view edits that one."
)


class NextGait(QDialog):
    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        super().__init__(parent)
        self._bench = bench
        self.setWindowTitle("Let another gait follow")
        self.cycles = NumberField(4, whole=True, low=1, high=MOST_CYCLES)
        copy = button("Start from a copy", lambda: self._add(bench.scene), role="primary")
        buttons = row(
            STRETCH, button("Cancel", self.reject), button("Take it from a scene…", self._open), copy
        )
        self.setLayout(
            column(
                Label(ABOUT, wrap=True), row("Cycles", self.cycles, STRETCH), buttons, margin=12, spacing=12
            )
        )

    def _open(self) -> None:
        if path := dialogs.open_path(self, "The scene with the next gait", {".json": "voxelgait scene"}):
            try:
                self._add(load(path))
            except VoxelgaitError as fault:
                self._bench.report(fault)

    def _add(self, source: Scene) -> None:
        following, cycles = getattr(source, "gait", None), int(self.cycles.value())
        if not isinstance(following, Gait) or not following.channels:
            self._bench.warn(f"'{source.name}' has no gait.")
            return
        if source is self._bench.scene:
            following = following.waves()

        def sequenced(scene: Scene) -> Scene:
            gait = scene.get("gait").then(following, cycles)
            return scene.replace(
                {"gait": gait, "duration": max(scene.duration, gait.timeline_end() + cycles * gait.period)}
            )

        if self._bench.edit("Let another gait follow", sequenced):
            self.accept()
