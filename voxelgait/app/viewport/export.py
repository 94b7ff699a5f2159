"""The dialog that saves what a view shows as a picture, a video or a filmstrip."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QDialog, QFormLayout

from voxelgait.app.background import Job
from voxelgait.app.viewport.widget import Viewport
from voxelgait.app.widgets.basic import STRETCH, Label, boxed, button, column, row
from voxelgait.app.widgets.fields import Choice, Switch
from voxelgait.app.widgets.number import NumberField
from voxelgait.app.widgets.preview import Preview
from voxelgait.app.workbench import Workbench
from voxelgait.jobs import Progress
from voxelgait.physics.frame import Array
from voxelgait.physics.model import unused_key
from voxelgait.render.look import WHOLE, Box, Look
from voxelgait.workflows import export

# The title and the suffix of each.
SORTS = {
    "picture": ("Picture (PNG)", ".png"),
    "mp4": ("Video (MP4)", ".mp4"),
    "gif": ("Animation (GIF)", ".gif"),
    "filmstrip": ("Filmstrip (PNG)", ".png"),
}
SIZES = ((640, 400), (1280, 720), (1280, 800), (1920, 1080), (3840, 2160))
GROUNDS = {"view": "As in the view", "light": "Light floor", "white": "White", "transparent": "Transparent"}
CROPS = {"none": "None", "tight": "Around the robot", "box": "The dragged box"}
FORM_WIDTH = 270


class ExportDialog(QDialog):
    def __init__(self, bench: Workbench, view: Viewport) -> None:
        super().__init__(view.window())
        self.setWindowTitle("Export")
        self._bench, self._view, self._frames = bench, view, list(bench.run.film.frames)
        self._has_run = has_run = len(self._frames) > 1
        self._box = WHOLE
        self._drawing: Job | None = None
        self._is_stale = False  # something has changed since that job began
        self.preview = Preview()
        self.sort = Choice({key: title for key, (title, _) in SORTS.items() if has_run or key == "picture"})
        self.pixels = Choice({size: f"{size[0]} × {size[1]}" for size in SIZES})
        self.fps = NumberField(30, "a second", low=1, high=export.FASTEST_GIF, whole=True)
        speed = export.natural_speed(self._frames[-1].time) if has_run else 1.0
        self.speed = NumberField(speed, "× real time", low=1e-9)
        self.count = NumberField(6, low=2, high=24, whole=True)
        self.ground, self.crop = Choice(), Choice()
        self.switches = {  # by the field of the Look that each sets
            "clock": Switch("Time"),
            "markers": Switch("Markers"),
            "legend": Switch("Legend"),
            "scale": Switch("Scale and axes"),
        }
        for name, switch in self.switches.items():
            switch.setChecked(has_run if name == "clock" else getattr(view.look, name))
        self._form = QFormLayout()
        for title, field in (
            ("Export as", self.sort),
            ("Size", self.pixels),
            ("Frames", self.fps),
            ("Speed", self.speed),
            ("Moments", self.count),
            ("Ground", self.ground),
            ("Crop", self.crop),
            *(("", switch) for switch in self.switches.values()),
        ):
            self._form.addRow(title, field)
        self._form.setRowVisible(self.switches["legend"], bool(view.clean_shot().frame.legend))
        self._about = Label(role="muted", wrap=True)
        confirm = button("Export…", self.accept, role="primary")
        confirm.setDefault(True)
        side = boxed(
            column(self._form, self._about, STRETCH, row(STRETCH, button("Cancel", self.reject), confirm))
        )
        side.setFixedWidth(FORM_WIDTH)
        self.setLayout(row(self.preview, side, margin=12, spacing=12))
        self.sort.edited.connect(self._suit_sort)
        self.preview.selected.connect(self._crop_to)
        self.count.edited.connect(self._redraw)
        for choice in (self.pixels, self.ground, self.crop):
            choice.edited.connect(self._redraw)
        for switch in self.switches.values():
            switch.edited.connect(self._redraw)
        self._suit_sort()

    @property
    def is_drawing(self) -> bool:
        """Whether the preview lags behind the choices."""
        return self._drawing is not None

    def work(self, path: Path) -> Callable[[Progress], None]:
        """The export as it is now set, to be run on any thread."""
        view, frames, size, look = self._view, self._frames, self.pixels.value(), self._look()
        if not self._is_video():
            draw = self._still(size)

            def save(progress: Progress) -> None:
                export.require_image(path, look)
                export.save_pixels(path, draw(progress))

            return save
        fps, speed, follow = self.fps.value(), self.speed.value(), view.follow
        camera = view.camera_at_start() if follow else view.camera

        def film(progress: Progress) -> None:
            chosen = export.at_times(frames, export.video_times(path, frames[-1].time, fps, speed))
            export.save_video(path, chosen, fps, camera, look, size, follow, progress)

        return film

    def _is_video(self) -> bool:
        return self.sort.value() in ("mp4", "gif")

    def _look(self) -> Look:
        ground = self.ground.value()
        return replace(
            self._view.look,
            dark=self._view.look.dark and ground == "view",
            ground=ground if ground in ("white", "transparent") else "floor",
            crop=self._box if self.crop.value() == "box" else WHOLE,
            **{name: switch.value() for name, switch in self.switches.items()},
        )

    def _still(self, size: export.Size) -> Callable[[Progress], Array]:
        """Draws the picture or filmstrip, or a video's present moment, on any thread."""
        look, frames, count, trim = (
            self._look(),
            self._frames,
            self.count.value(),
            self.crop.value() == "tight",
        )
        shot = replace(self._view.clean_shot(), look=look)
        if self.sort.value() == "filmstrip":
            return lambda progress: export.render_filmstrip(
                frames, shot.camera, look, count, size, progress, trim
            )
        return lambda _: export.render_shot(shot, size, trim)

    def _suit_sort(self) -> None:
        sort, is_video = self.sort.value(), self._is_video()
        self.pixels.set_value(export.PANEL_SIZE if sort in ("gif", "filmstrip") else export.SIZE)
        self.fps.set_value(25 if sort == "gif" else 30)
        unsuited = {"transparent": is_video, "light": not self._view.look.dark}
        self.ground.set_choices({key: title for key, title in GROUNDS.items() if not unsuited.get(key)})
        self._offer_crops()
        for field in (self.fps, self.speed):
            self._form.setRowVisible(field, is_video)
        self._form.setRowVisible(self.crop, not is_video)
        self._form.setRowVisible(self.count, sort == "filmstrip")
        self._form.setRowVisible(self.switches["clock"], sort != "filmstrip")
        self._redraw()

    def _offer_crops(self) -> None:
        unsuited = {"tight": self._is_video(), "box": self.sort.value() != "picture" or self._box == WHOLE}
        self.crop.set_choices({key: title for key, title in CROPS.items() if not unsuited.get(key)})

    def _crop_to(self, box: Box) -> None:
        self._box = box
        self._offer_crops()
        self.crop.set_value("box")
        self._redraw()

    def _redraw(self) -> None:
        self.preview.selects = False
        self._is_stale = self.is_drawing
        if not self.is_drawing:
            # Above this size a picture only gets finer: its lettering grows with it.
            width, height = (
                round(side / export.lettering(self.pixels.value())) for side in self.pixels.value()
            )
            draw = self._still((width, height))
            self._drawing = self._bench.start_job("Preview", draw, self._show, self._fail, quiet=True)

    def _show(self, pixels: Array) -> None:
        self._drawing = None
        self.preview.show_pixels(pixels)
        self.preview.selects = self.sort.value() == "picture" and self.crop.value() == "none"
        hints = (
            "Drag a box over the preview to crop it." * self.preview.selects,
            "Videos and filmstrips show the last run."
            if self._has_run
            else "Run the scene first to export a video.",
        )
        self._about.setText(" ".join(hints).strip())
        if self._is_stale:
            self._redraw()

    def _fail(self, fault: Exception) -> None:
        self._drawing = None
        self.preview.show_fault(fault)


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
