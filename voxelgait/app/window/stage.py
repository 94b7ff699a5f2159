"""The 3D view, under a strip that has the tool's options or says what is being shown."""

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from voxelgait.app.theme import theme
from voxelgait.app.viewport import Viewport
from voxelgait.app.widgets import units
from voxelgait.app.widgets.basic import ElidedLabel, Label, boxed, button, column, restyle, row, tooltip
from voxelgait.app.widgets.fields import Choice
from voxelgait.app.widgets.form import title_of
from voxelgait.app.window.first_steps import FirstSteps
from voxelgait.app.window.tools import Tools
from voxelgait.app.workbench import Workbench
from voxelgait.errors import VoxelgaitError
from voxelgait.physics.frame import Frame, Spheres, colours_of
from voxelgait.physics.scene import Remark
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.render.picking import Hit

STRIP_HEIGHT, FAULT = 30, "#ff3b30"
SLOW_START_MS = 1500  # longer than loading compiled code takes
COMPILING = "Preparing the simulator. The first time, it is compiled, which can take a minute."


class Stage(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, run = bench, bench.run
        self.viewport = view = Viewport()
        self.tools = Tools(bench, view)
        self.first_steps = FirstSteps(view)
        self.caption = ElidedLabel()
        self.back = button("Back to my scene", bench.end_preview, icon="arrow-left")
        self.colour_by = Choice()
        self.colour_by.setMinimumContentsLength(9)
        self._options: QWidget | None = None
        self._slot = row(self.caption)
        holder = boxed(self._slot)
        holder.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._colour_label = Label("Colour", "muted")
        line = row(holder, self.back, self._colour_label, self.colour_by)
        line.setStretch(0, 1)
        line.setContentsMargins(8, 0, 4, 0)
        self._strip = QFrame()
        self._strip.setFixedHeight(STRIP_HEIGHT)
        self._strip.setLayout(line)
        self.setLayout(column(self._strip, view, spacing=0))

        self._slow_start = QTimer(self, singleShot=True, interval=SLOW_START_MS)
        self._slow_start.timeout.connect(self._refresh_strip)
        self._was_preparing = False
        self.colour_by.edited.connect(run.set_field)
        run.frame_changed.connect(self._show_frame)
        run.loaded.connect(self._show_new_scene)
        run.solved.connect(self._show_solution)
        run.field_changed.connect(self._refresh_fields)
        bench.scene_changed.connect(self._refresh_fields)
        bench.selection_changed.connect(self._highlight)
        for signal in (self.tools.changed, bench.scene_changed):
            signal.connect(self._refresh_strip)
            signal.connect(self._highlight_voxels)
        view.clicked.connect(self._pick)
        view.failed.connect(self._fail)
        theme.changed.connect(self._restyle)
        self._restyle()
        self._show_new_scene()

    def _show_frame(self, frame: Frame) -> None:
        self.viewport.show_frame(frame)
        if self._bench.run.solving:
            self._refresh_strip()

    def _show_new_scene(self) -> None:
        self.viewport.show_frame(self._bench.run.frame, fit=True)
        self._refresh_fields()
        self._refresh_strip()

    def _show_solution(self) -> None:
        run = self._bench.run
        if not run.field and "displacement" in run.scene.fields():
            run.set_field("displacement")
        self._bench.pick(None)

    def _pick(self, hit: Hit | None) -> None:
        self._bench.pick(hit.pick_id if hit else None)

    def _highlight(self) -> None:
        bench = self._bench
        if self.tools.current is self.tools.buttons[self.tools.select]:
            clicked = [] if bench.pick_id is None else [bench.pick_id]
            self.viewport.set_highlight(np.append(clicked, bench.scene.picks(bench.selection)))

    def _highlight_voxels(self) -> None:
        """Their pick ids change with every edit. The other kinds' tools keep a highlight of their own."""
        if isinstance(self._bench.scene, VoxelScene):
            self.viewport.set_highlight()
            self._highlight()

    def point_at(self, remarks: list[Remark]) -> None:
        """Mark the places that they name, such as a leak."""
        places = [remark.place for remark in remarks if remark.place and self._bench.run.at_rest]
        centres = np.array([place.point for place in places], float).reshape(-1, 3)
        radii = np.full(len(places), self._bench.run.frame.spacing / 3)
        spots = Spheres(centres=centres, radii=radii, colours=colours_of(*[FAULT] * len(places)))
        self.viewport.set_overlay("remarks", *[spots] * bool(places), on_top=True)
        self.viewport.set_labels("remarks", *places)

    def _fail(self, advice: str) -> None:
        QTimer.singleShot(0, self, lambda: self._bench.report(VoxelgaitError(advice)))

    def _restyle(self) -> None:
        self.viewport.restyle(dark=theme.dark)

    def _refresh_fields(self) -> None:
        run = self._bench.run
        fields = run.scene.fields()
        self.colour_by.set_choices(
            {"": "Material" if hasattr(run.scene, "materials") else "Plain"}
            | {name: title_of(name.replace(".", " ")) for name in fields}
        )
        self.colour_by.set_value(run.field)
        about = fields[run.field].about if run.field in fields else "What the body's colours show"
        self.colour_by.setToolTip(tooltip(about))
        for widget in (self._colour_label, self.colour_by):
            widget.setVisible(bool(fields))

    def _refresh_strip(self) -> None:
        run = self._bench.run
        if run.preparing and not self._was_preparing:
            self._slow_start.start()
        self._was_preparing = run.preparing
        news = self._news()
        options = None if news else self.tools.current.options
        if options is not self._options:
            if self._options:
                self._options.hide()
                self._slot.removeWidget(self._options)
            if options:
                self._slot.addWidget(options)
                options.show()
            self._options = options
        self.caption.setVisible(options is None)
        self.caption.say(news or self._advice(), "" if news else "muted")
        is_empty = not any(len(shapes.colours) for shapes in run.frame.shapes)
        self.first_steps.setVisible(is_empty and self.tools.select.isChecked())
        self.back.setVisible(bool(self._bench.preview_title))
        restyle(self._strip, "role", "banner" if news else "strip")

    def _news(self) -> str:
        run = self._bench.run
        if run.preparing and not self._slow_start.isActive():
            return COMPILING
        if run.is_twin:
            return "The simulated twin, in step with the rig"
        if run.solving:
            return (
                f"Static solution{_peak(run.frame)}" if run.is_solved else "Seeking the static equilibrium…"
            )
        return f"Preview: {self._bench.preview_title}" if self._bench.preview_title else ""

    def _advice(self) -> str:
        run = self._bench.run
        if run.preparing:
            return "Starting the simulator…"
        if not run.frame.timed:
            return "The Replay slider goes through the states of the sweep. Home goes back to editing."
        if run.at_rest:
            return "Space runs it. Drag to orbit, Shift-drag to pan, scroll to zoom."
        if run.playing and run.live:
            return "Click a part to plot it, or drag it to pull. Changes apply as it runs."
        return "Space plays, and Home goes back to editing."


def _peak(frame: Frame) -> str:
    """The largest value of the field that is shown."""
    values = np.concatenate([[np.nan], *(each.values for each in frame.shapes if each.values is not None)])
    if not frame.legend or frame.legend.categories or np.isnan(values).all():
        return ""
    return (
        f": the largest {frame.legend.name} is {units.quantity(np.nanmax(np.abs(values)), frame.legend.unit)}"
    )
