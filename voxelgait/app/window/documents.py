"""New, open and save, for scenes and recordings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from voxelgait.app.editors.base import editor_class
from voxelgait.app.origin import Origin
from voxelgait.app.settings import settings
from voxelgait.app.widgets import dialogs
from voxelgait.app.widgets.basic import finish_typing
from voxelgait.app.window import recovery
from voxelgait.app.window.autosave import Autosave
from voxelgait.app.workbench import Workbench
from voxelgait.errors import VoxelgaitError
from voxelgait.io import recording, scenes
from voxelgait.io.examples import example_paths
from voxelgait.jobs import Progress
from voxelgait.physics.model import unused_key
from voxelgait.physics.scene import Scene

MOST_RECENT = 10
LARGE_FILE_BYTES = 500_000  # larger ones are read in the background
RECORDING = {recording.SUFFIX: "voxelgait recording"}
DIALECT_SUFFIXES = (".vxa", ".vxc", ".vxd")


class Documents(QObject):
    def __init__(self, window: QWidget, bench: Workbench, autosave: Autosave) -> None:
        super().__init__(window)
        self._window, self._bench, self._autosave = window, bench, autosave
        bench.example_requested.connect(self.open_example)
        if bench.path:
            self._remember(bench.path)

    def may_discard(self) -> bool:
        """Asks what to do about unsaved work. False if the user would rather stay."""
        finish_typing()
        if not self._bench.modified:
            return True
        text = f"'{self._bench.scene.name}' has changes that are not saved."
        answer = dialogs.ask(self._window, "Save your changes?", text, "Save", "Discard", "Cancel")
        return answer == "Discard" or (answer == "Save" and self.save() and not self._bench.modified)

    def new(self, kind: str) -> None:
        if self.may_discard():
            self._bench.open(editor_class(kind).blank_scene(kind))

    def choose_and_open(self) -> None:
        if path := dialogs.open_path(self._window, "Open", scenes.READABLE | RECORDING):
            self.open(path)

    def open_example(self, name: str) -> None:
        if self.may_discard():
            self._bench.open(scenes.load(example_paths()[name]))

    def open_later(self, path: str) -> None:
        """After a drop has ended: a question during it would hold up the program that it came from."""
        QTimer.singleShot(0, self, lambda: self.open(Path(path)))

    def open(self, path: Path, dialect: str | None = None) -> None:
        """A scene in any readable format, or a recording. A file that cannot be read changes nothing."""
        if path.suffix.lower() == recording.SUFFIX:
            self._read(path, lambda: recording.read_recording(path), self._take_recording)
        else:
            self._read(path, lambda: scenes.load(path, dialect=dialect), self._take_scene)

    @property
    def can_reread(self) -> bool:
        return bool(self._bench.path and self._bench.path.suffix.lower() in DIALECT_SUFFIXES)

    def reread_as(self, dialect: str) -> None:
        if self._bench.path:
            self.open(self._bench.path, dialect)

    def save(self) -> bool:
        """Never writes over another program's file unasked, nor over changes that were made elsewhere."""
        finish_typing()
        origin = self._bench.origin
        if origin is None or not _is_our_scene(origin.path):
            return self.save_as()
        if not origin.has_changed():
            return self._write(origin.path)
        text = (
            f"{origin.path} has changed on disk since this window opened it, perhaps in another window. "
            "Overwriting it loses those changes."
        )
        answer = dialogs.ask(self._window, "The file has changed", text, "Save as", "Overwrite", "Cancel")
        if answer == "Overwrite":
            return self._write(origin.path)
        return answer == "Save as" and self.save_as()

    def save_as(self) -> bool:
        finish_typing()
        opened, name = self._bench.path, f"{self._stem()}.json"
        origin = opened if opened and scenes.can_save_back(opened) else None
        path = self._bench.inputs.choose_output(self._window, "Save as", scenes.WRITABLE, name, origin)
        return path is not None and self._write(path)

    def save_recording(self) -> None:
        run = self._bench.run
        taken = recording.Recording(run.ran, tuple(run.film.frames), run.trace())
        if path := self._bench.inputs.choose_output(
            self._window, "Save the run", RECORDING, self._stem() + recording.SUFFIX
        ):
            self._bench.start_job(
                f"Saving {path.name}",
                lambda progress: recording.write_recording(path, taken, progress),
                lambda _: self._note_saved(path),
            )

    def recent(self) -> list[Path]:
        return settings().paths("recent")

    def offer_recovery(self) -> None:
        recovery.offer_recovery(self._window, self._bench, self._autosave)

    def _read(self, path: Path, read: Callable[[], Any], take: Callable[[Any, Origin], None]) -> None:
        def arrive(found: tuple[Any, Origin]) -> None:
            if self.may_discard():
                take(*found)
                self._remember(path)

        def work(progress: Progress) -> tuple[Any, Origin]:
            origin = Origin.now(path)  # first, so that a change while it is read counts as one
            content = read()
            progress.check()
            return content, origin

        if path.is_file() and path.stat().st_size > LARGE_FILE_BYTES:
            self._bench.start_job(f"Opening {path.name}", work, arrive)
            return
        try:
            found = work(Progress())
        except VoxelgaitError as error:
            self._bench.report(error)
        else:
            arrive(found)

    def _take_scene(self, scene: Scene, origin: Origin) -> None:
        self._bench.open(scene, origin)
        dialect = f" as {scene.source.dialect}" if scene.source.dialect and self.can_reread else ""
        self._bench.notify(f"Opened {origin.path.name}{dialect}.")

    def _take_recording(self, taken: recording.Recording, origin: Origin) -> None:
        self._bench.open(taken.scene)
        self._bench.run.show_recording(taken.frames, taken.trace)
        self._bench.notify(f"Opened the recording {origin.path.name}. Space replays it.")

    def _write(self, path: Path) -> bool:
        try:
            losses = scenes.save(self._bench.scene, path)
        except VoxelgaitError as error:
            self._bench.report(error)
            return False
        if path.suffix.lower() == ".json":
            self._bench.mark_saved(path)
        self._note_saved(path)
        if losses:
            listed = "\n".join(f"• {loss}" for loss in losses)
            text = f"{path.name} is written, but that format cannot hold everything:\n\n{listed}"
            dialogs.ask(self._window, "Saved with losses", f"{text}\n\nSave as .json to keep it all.")
        return True

    def _note_saved(self, path: Path) -> None:
        self._remember(path)
        self._bench.notify(f"Saved {path.name}.")

    def _remember(self, path: Path) -> None:
        paths = dict.fromkeys(map(str, [path.resolve(), *self.recent()]))
        settings().setValue("recent", list(paths)[:MOST_RECENT])

    def _stem(self) -> str:
        return self._bench.path.stem if self._bench.path else unused_key(self._bench.scene.name, ())


def _is_our_scene(path: Path) -> bool:
    """Other programs write JSON too."""
    try:
        with path.open("rb") as file:
            return path.suffix.lower() == ".json" and b'"voxelgait scene"' in file.read(4096)
    except OSError:
        return False
