"""The dialog that saves what a view shows as a picture, a video or a filmstrip."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QDialog, QFormLayout

from voxelgait.app.viewport.widget import Viewport
from voxelgait.app.widgets.basic import STRETCH, Label, button, column, row
from voxelgait.app.widgets.fields import Choice, Switch
from voxelgait.app.widgets.number import NumberField
from voxelgait.app.workbench import Workbench
from voxelgait.jobs import Progress
from voxelgait.physics.model import unused_key
from voxelgait.workflows import export

# The title and the suffix of each.
SORTS = {
    "picture": ("Picture (PNG)", ".png"),
    "mp4": ("Video (MP4)", ".mp4"),
    "gif": ("Animation (GIF)", ".gif"),
    "filmstrip": ("Filmstrip (PNG)", ".png"),
}
SIZES = ((640, 400), (1280, 720), (1280, 800), (1920, 1080), (3840, 2160))


class ExportDialog(QDialog):
    def __init__(self, bench: Workbench, view: Viewport) -> None:
        super().__init__(view.window())
        self.setWindowTitle("Export")
        self._view, self._frames = view, list(bench.run.film.frames)
        has_run = len(self._frames) > 1
        self.sort = Choice({key: title for key, (title, _) in SORTS.items() if has_run or key == "picture"})
        self.pixels = Choice({size: f"{size[0]} × {size[1]}" for size in SIZES})
        self.fps = NumberField(30, "a second", low=1, high=export.FASTEST_GIF, whole=True)
        speed = export.natural_speed(self._frames[-1].time) if has_run else 1.0
        self.speed = NumberField(speed, "× real time", low=1e-9)
        self.count = NumberField(6, low=2, high=24, whole=True)
        self.clock, self.light = Switch("Show the time"), Switch("Light ground, for print")
        self.clock.setChecked(has_run)
        self._form = QFormLayout()
        for title, field in (
            ("Export as", self.sort),
            ("Size", self.pixels),
            ("Frames", self.fps),
            ("Speed", self.speed),
            ("Moments", self.count),
            ("", self.clock),
            ("", self.light),
        ):
            self._form.addRow(title, field)
        self._form.setRowVisible(self.light, view.look.dark)
        about = (
            "Videos and filmstrips show the last run."
            if has_run
            else "Run the scene first to export a video."
        )
        confirm = button("Export…", self.accept, role="primary")
        confirm.setDefault(True)
        buttons = row(STRETCH, button("Cancel", self.reject), confirm)
        self.setLayout(column(self._form, Label(about, "muted"), STRETCH, buttons, margin=12, spacing=10))
        self.setMinimumWidth(320)
        self.sort.edited.connect(self._refresh)
        self._refresh()

    def work(self, path: Path) -> Callable[[Progress], None]:
        """The export as it is now set, to be run on any thread."""
        view, frames, sort, size = self._view, self._frames, self.sort.value(), self.pixels.value()
        fps, speed, count, follow = self.fps.value(), self.speed.value(), self.count.value(), view.follow
        shot, start_camera = view.clean_shot(), view.camera_at_start()
        look = replace(
            shot.look, clock=self.clock.isChecked(), dark=shot.look.dark and not self.light.isChecked()
        )

        def run(progress: Progress) -> None:
            if sort == "picture":
                export.save_shot(path, replace(shot, look=look), size)
            elif sort == "filmstrip":
                export.save_filmstrip(path, frames, shot.camera, look, count, size, progress)
            else:
                chosen = export.at_times(frames, export.video_times(path, frames[-1].time, fps, speed))
                export.save_video(
                    path, chosen, fps, start_camera if follow else shot.camera, look, size, follow, progress
                )

        return run

    def _refresh(self) -> None:
        sort = self.sort.value()
        self.pixels.set_value(export.PANEL_SIZE if sort in ("gif", "filmstrip") else export.SIZE)
        self.fps.set_value(25 if sort == "gif" else 30)
        for field in (self.fps, self.speed):
            self._form.setRowVisible(field, sort in ("mp4", "gif"))
        self._form.setRowVisible(self.count, sort == "filmstrip")
        self._form.setRowVisible(self.clock, sort != "filmstrip")


def export_dialog(bench: Workbench, view: Viewport) -> None:
    dialog = ExportDialog(bench, view)
    if dialog.exec():
        title, suffix = SORTS[dialog.sort.value()]
        name = unused_key(bench.run.scene.name, ())
        if path := bench.inputs.choose_output(view, "Export", {suffix: title.partition(" (")[0]}, name):
            bench.start_job(
                f"Exporting {path.name}", dialog.work(path), lambda _: bench.notify(f"Saved {path}.")
            )
    dialog.deleteLater()
