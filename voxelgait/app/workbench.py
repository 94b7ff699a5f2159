"""The open document, and all that the panels share. It knows no widget's layout."""

from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from voxelgait.app.background import Job
from voxelgait.app.inputs import Inputs
from voxelgait.app.origin import Origin
from voxelgait.app.panels import panel_class
from voxelgait.app.running.runner import Runner
from voxelgait.errors import SceneError, UnknownPath
from voxelgait.jobs import Progress
from voxelgait.physics.frame import Part
from voxelgait.physics.scene import Scene

UNDO_STEPS = 200


class Workbench(QObject):
    """Panels read from here, change the scene through here, and follow these signals."""

    opened = Signal()  # another document; scene_changed follows
    scene_changed = Signal()  # by an edit, undo, redo or opening
    kind_leaving = Signal()  # the scene is about to be of another kind, so its editor must go
    kind_changed = Signal()  # now it is; this comes before opened and scene_changed
    saved = Signal()
    selection_changed = Signal()
    picked = Signal(int, object)  # the pick id and Part that the user clicked in the view
    preview_changed = Signal()
    message = Signal(str, str)  # text and role, for the status bar
    status_changed = Signal(str, str, str)  # owner, text and role
    error = Signal(object)  # an exception to show in a dialog
    job_started = Signal(object)
    panel_requested = Signal(str)
    example_requested = Signal(str)  # the window opens it, after asking about unsaved work

    def __init__(self, scene: Scene, path: Path | None = None) -> None:
        super().__init__()
        self.scene = scene
        self.origin = Origin.now(path) if path else None  # where it came from or was last saved
        self.inputs = Inputs(self)
        self.selection = ""  # a parameter path; empty is the scene itself
        self.pick_id: int | None = None  # set if the selection came from a click in the view
        self.preview_title = ""  # set while the view shows another scene
        self.undo_stack = QUndoStack(self, undoLimit=UNDO_STEPS)
        self.run = Runner(scene, self)
        self.run.failed.connect(self.error)
        self.run.noted.connect(self.notify)
        self.run.catch_up.started.connect(self.job_started)
        self.jobs: list[Job] = []
        self.panels: dict[str, Any] = {}  # those built so far

    # The document

    @property
    def path(self) -> Path | None:
        return self.origin.path if self.origin else None

    @property
    def modified(self) -> bool:
        return not self.undo_stack.isClean()

    def open(self, scene: Scene, origin: Origin | Path | None = None, *, modified: bool = False) -> None:
        """Replace the document, and forget its history."""
        self.origin = Origin.now(origin) if isinstance(origin, Path) else origin
        self.run.unwatch()
        self._start_over(scene)
        self.undo_stack.clear()
        if modified:
            self.undo_stack.resetClean()
        self.opened.emit()
        self.scene_changed.emit()
        self.selection_changed.emit()

    def change(self, scene: Scene, label: str, merge: Hashable = None) -> None:
        """An undoable step. Steps in a row with the same `merge` are one: give each drag a new object()."""
        if scene is not self.scene:
            self.undo_stack.push(_Change(self._adopt, self.scene, scene, label, merge))

    def edit(self, label: str, change: Callable[[Any], Scene], merge: Hashable = None) -> bool:
        """As change(), by a function of the scene. If that refuses, the user is told why."""
        try:
            scene = change(self.scene)
        except SceneError as fault:
            self.warn(str(fault))
            return False
        self.change(scene, label, merge)
        return True

    def set(self, changes: Mapping[str, Any], label: str = "", merge: Hashable = None) -> bool:
        """Change values by parameter path. If they are refused, the user is told why."""
        try:
            scene = self.scene.replace(changes)
        except SceneError as fault:
            self.warn(str(fault))
            return False
        self.change(
            scene, label or f"Change {next(iter(changes), '').rpartition('.')[2].replace('_', ' ')}", merge
        )
        return True

    def take_values(self, what: str, values: Mapping[str, Any], found_for: Scene) -> bool:
        """Put in values that a long job found for `found_for`, and keep whatever was edited meanwhile.

        `what` names them, such as "evolved gait". False if none of them has a place any more.
        """
        kept = {path: value for path, value in values.items() if self._exists(path)}
        if not kept:
            self.warn(f"The {what} is for parts that this scene does not have.")
            return False
        if not self.set(kept, f"Adopt the {what}"):
            return False
        self.end_preview()
        labels = {name: self.scene.get(name) for name in ("name", "about")}
        if self.scene == found_for.replace({**values, **labels}):
            self.notify(f"Adopted the {what}. Undo takes it back.")
        else:
            gone = len(values) - len(kept)
            lost = f" {gone} of its {len(values)} values were for parts that are gone." if gone else ""
            self.warn(f"Adopted the {what}, but the scene has changed since, so it may not do as well.{lost}")
        return True

    def remove(self, path: str) -> bool:
        """Delete an entry of a table, with whatever depends on it."""
        try:
            self.change(self.scene.remove(path), f"Delete {path.rpartition('.')[2]}")
        except SceneError as fault:
            self.warn(str(fault))
            return False
        return True

    def mark_saved(self, path: Path) -> None:
        self.origin = Origin.now(path)
        self.undo_stack.setClean()
        self.saved.emit()

    def _start_over(self, scene: Scene) -> None:
        other_kind = scene.kind != self.scene.kind
        if other_kind:
            self.kind_leaving.emit()
        self.scene, self.selection, self.pick_id = scene, "", None
        self.run.load(scene)
        self._set_preview("")
        if other_kind:
            self.kind_changed.emit()

    def _adopt(self, scene: Scene) -> None:
        selected = self.selection
        if scene.kind != self.scene.kind:  # such as an evolved body in place of a cable robot
            self._start_over(scene)
        self.scene = scene
        while self.selection and not self._exists(self.selection):
            self.selection, self.pick_id = self.selection.rpartition(".")[0], None
        if self.preview_title:
            self.end_preview()
        else:
            self.run.follow(scene)
        self.scene_changed.emit()
        if self.selection != selected:
            self.selection_changed.emit()

    def _exists(self, path: str) -> bool:
        try:
            self.scene.get(path)
        except UnknownPath:
            return False
        return True

    # Selection

    def select(self, path: str, pick_id: int | None = None) -> None:
        """Show what is at a parameter path in the inspector."""
        chosen = path if path and self._exists(path) else "", pick_id
        if chosen != (self.selection, self.pick_id):
            self.selection, self.pick_id = chosen
            self.selection_changed.emit()

    def pick(self, pick_id: int | None) -> Part | None:
        """The user clicked a part of the frame, or nothing: select it, and offer its signals and actions."""
        part = None if pick_id is None else self.run.part(pick_id)
        self.select(part.path if part else "", pick_id if part else None)
        if part:
            self.run.watch(part.signals)
            self.picked.emit(pick_id, part)
        return part

    # Showing another scene

    def preview(self, scene: Scene, title: str, *, play: bool = True) -> None:
        """Show a scene in the view without changing the document, until end_preview() or the next edit."""
        self.run.load(scene)
        self._set_preview(title)
        if play:
            self.run.play()

    def end_preview(self) -> None:
        if self.preview_title:
            self.run.load(self.scene)
            self._set_preview("")

    def _set_preview(self, title: str) -> None:
        if title or self.preview_title:
            self.preview_title = title
            self.preview_changed.emit()

    # Telling the user

    def notify(self, text: str) -> None:
        """A passing line in the status bar."""
        self.message.emit(text, "")

    def warn(self, text: str) -> None:
        self.message.emit(text, "warning")

    def set_status(self, owner: str, text: str, role: str = "") -> None:
        """A lasting entry in the status bar, such as 'virtual rig connected'. Empty text removes it."""
        self.status_changed.emit(owner, text, role)

    def report(self, error: BaseException) -> None:
        """A dialog: the message of a VoxelgaitError, or the details of anything else."""
        self.error.emit(error)

    # Work and panels

    def start_job(
        self,
        title: str,
        work: Callable[[Progress], Any],
        on_success: Callable[[Any], Any] | None = None,
        on_failure: Callable[[Exception], Any] | None = None,
        *,
        quiet: bool = False,
    ) -> Job:
        """Run work(progress) in a thread, once the caller has returned to the event loop.

        The callbacks come on the window's thread; a failure is by default shown in a dialog.
        The status bar shows the progress, unless quiet. Closing the window cancels the job.
        """
        job = Job(title, work)
        if on_success:
            job.succeeded.connect(on_success)
        job.failed.connect(on_failure or self.report)
        self.jobs = [*(other for other in self.jobs if other.running), job]
        if not quiet:
            self.job_started.emit(job)
        return job

    def panel(self, name: str) -> Any:
        """One of the bottom panels, which is built if need be."""
        if name not in self.panels:
            self.panels[name] = panel_class(name)(self)
        return self.panels[name]

    def show_panel(self, name: str) -> None:
        self.panel_requested.emit(name)

    def shutdown(self) -> None:
        self.undo_stack.blockSignals(True)  # it would announce its own destruction as a change
        for job in self.jobs:
            job.cancel()
        try:
            # The rig goes first: its valves matter more than anything else here.
            for name in sorted(self.panels, key=lambda name: name != "rig"):
                self.panels[name].shutdown()
        finally:
            self.run.shutdown()
            for job in self.jobs:
                job.abandon()


class _Change(QUndoCommand):
    """Scenes are immutable and share what is unchanged, so a step simply keeps both."""

    def __init__(
        self, adopt: Callable[[Scene], None], before: Scene, after: Scene, label: str, merge: Hashable
    ) -> None:
        super().__init__(label)
        self._adopt, self._before, self._after, self._merge = adopt, before, after, merge

    def id(self) -> int:
        return -1 if self._merge is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Change) or other._merge != self._merge:
            return False
        self._after = other._after
        self.setObsolete(self._after is self._before)  # a stroke that was taken back
        return True

    def redo(self) -> None:
        self._adopt(self._after)

    def undo(self) -> None:
        if not self.isObsolete():
            self._adopt(self._before)
