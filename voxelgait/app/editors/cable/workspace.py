"""The Workspace tab: where the platform can be held, as a volume and as a surface in the view."""

from typing import Any

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox

from voxelgait.app.background import Job
from voxelgait.app.editors.nodes.live import LivePanel
from voxelgait.app.viewport import Viewport
from voxelgait.app.widgets.basic import STRETCH, Label, button, column
from voxelgait.app.widgets.fields import Choice
from voxelgait.app.workbench import Workbench
from voxelgait.errors import VoxelgaitError
from voxelgait.jobs import Progress
from voxelgait.physics.frame import Mesh

PLATFORMS = {"auto": "Tilt if under-constrained", "fixed": "Keep its orientation", "hanging": "Hang and tilt"}
HANGING = {"auto": None, "fixed": False, "hanging": True}
COLOUR = (160, 168, 182, 44)  # grey, so that the tensions' colours show through it unchanged in hue
QUIET_MS = 250  # after an edit, so that a drag starts no job at every step
INVITATION = "The workspace is where the cables can hold the platform's centre still."


class WorkspacePanel(LivePanel):
    """While it is switched on it follows every edit, whichever tab is in front."""

    def __init__(self, bench: Workbench, viewport: Viewport) -> None:
        super().__init__(bench)
        self._viewport = viewport
        self._job: Job | None = None
        self.shown, self.platform = QCheckBox("Show the workspace"), Choice(PLATFORMS)
        self.platform.set_value("auto")
        self.result, self.notes = Label(INVITATION, "muted", wrap=True), Label(role="warning", wrap=True)
        self._quiet = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._quiet.timeout.connect(self._compute)
        for signal in (self.shown.toggled, self.platform.edited, bench.scene_changed, bench.preview_changed):
            signal.connect(self._start_over)
        self.setLayout(
            column(
                self.shown,
                Label("Platform", "heading"),
                self.platform,
                self.result,
                self.notes,
                button("Mass and load", lambda: bench.select("platform")),
                button("Tension limits", lambda: bench.select("control")),
                STRETCH,
                margin=8,
            )
        )

    def withdraw(self) -> None:
        """Stop computing, and take the surface out of the view."""
        self._quiet.stop()
        if self._job:
            self._job.abandon(wait=0)
        self._viewport.set_overlay("workspace")

    def _start_over(self) -> None:
        self.withdraw()
        self.notes.setText("")
        self.result.say("Computing…" if self.shown.isChecked() else INVITATION, "muted")
        if self.shown.isChecked():
            self._quiet.start()

    def _compute(self) -> None:
        scene: Any = self.bench.run.scene if self.bench.run.scene.kind == "cable" else self.bench.scene
        hanging = HANGING[self.platform.value()]

        def work(progress: Progress) -> tuple[str, list[str], Mesh]:
            found = scene.workspace(hanging=hanging, progress=progress)
            vertices, faces = found.surface()
            colours = np.tile(np.array(COLOUR, np.uint8), (len(faces), 1))
            return found.summary(), found.notes(), Mesh(vertices=vertices, faces=faces, colours=colours)

        self._job = self.bench.start_job("Workspace", work, self._show, self._fail, quiet=True)

    def _show(self, found: tuple[str, list[str], Mesh]) -> None:
        summary, notes, mesh = found
        self.result.say(summary, "")
        self.notes.setText("\n".join(notes))
        if len(mesh.faces):
            self._viewport.set_overlay("workspace", mesh)

    def _fail(self, error: Exception) -> None:
        self.result.say(str(error), "warning")
        if not isinstance(error, VoxelgaitError):
            self.bench.report(error)
