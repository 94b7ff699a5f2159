"""A copy of unsaved work that outlives a crash."""

import secrets
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from voxelgait.app.origin import Origin
from voxelgait.app.settings import settings
from voxelgait.app.workbench import Workbench
from voxelgait.io.files import user_folder
from voxelgait.io.scene_file import write_scene
from voxelgait.physics.scene import Scene

DELAY_MS = 1000


@dataclass
class Slot:
    """An ordinary scene file, and a lock that shows whether its window still lives."""

    path: Path

    def __post_init__(self) -> None:
        self.lock = QLockFile(str(self.path.with_suffix(".lock")))
        self.lock.setStaleLockTime(0)  # only the death of its process frees it
        self._path_key = f"autosave/{self.path.stem}"
        self._digest_key = f"autosave/{self.path.stem}-digest"

    @property
    def origin(self) -> Origin | None:
        """The file that the work was opened from."""
        stored = settings()
        paths = stored.paths(self._path_key)
        return Origin(paths[0], stored.text(self._digest_key)) if paths else None

    @origin.setter
    def origin(self, origin: Origin | None) -> None:
        stored = settings()
        if origin:
            stored.setValue(self._path_key, str(origin.path.absolute()))
            stored.setValue(self._digest_key, origin.digest)
        else:
            stored.remove(self._path_key)
            stored.remove(self._digest_key)

    def set_aside(self) -> Path:
        """Keep the file under a name that is not offered again."""
        kept = self.path.rename(self.path.with_suffix(".damaged"))
        self.delete()
        return kept

    def delete(self) -> None:
        with suppress(OSError):
            self.path.unlink()
        self.origin = None
        self.lock.unlock()


class Autosave(QObject):
    """Writes within a second of each edit, in the background."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._bench = bench
        self.folder = user_folder() / "autosave"
        self.slot = self._new_slot()
        self._writer = ThreadPoolExecutor(1, "autosave")  # one thread, so that writes keep their order
        self._writing: Future[None] | None = None
        self._written: Scene | None = None
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._tend)
        for signal in (bench.scene_changed, bench.saved):
            signal.connect(self._schedule)

    def orphans(self) -> list[Slot]:
        """Work whose window is gone, newest first. Each is locked, so no other window offers it too."""
        slots = [Slot(path) for path in self.folder.glob("[!.]*.json") if path != self.slot.path]
        free = [slot for slot in slots if slot.lock.tryLock(0) and slot.path.exists()]
        return sorted(free, key=lambda slot: -slot.path.stat().st_mtime)

    def adopt(self, slot: Slot) -> None:
        """Go on in a recovered slot, so that the work is never without a copy."""
        self._finish_writing()
        self.slot.delete()
        self.slot, self._written = slot, self._bench.scene

    def save_now(self) -> None:
        self._finish_writing()
        self._tend()
        self._finish_writing()

    def close(self, keep: bool) -> None:
        if keep:
            self.save_now()
        self._timer.timeout.disconnect()
        self._writer.shutdown()
        self.slot.lock.unlock() if keep else self.slot.delete()

    def _new_slot(self) -> Slot:
        return Slot(self.folder / f"{secrets.token_hex(6)}.json")

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _tend(self) -> None:
        if self._writing and not self._writing.done():
            self._timer.start()
            return
        self._finish_writing()
        if not self._bench.modified:
            if self._written:
                self.slot.delete()
            self._written = None
        elif self._bench.scene is not self._written:
            with suppress(OSError):  # the write then fails too, and says why
                self.folder.mkdir(parents=True, exist_ok=True)
            if not self.slot.lock.isLocked():
                self.slot.lock.tryLock(0)
            self.slot.origin, self._written = self._bench.origin, self._bench.scene
            self._writing = self._writer.submit(write_scene, self._written, self.slot.path)
            self._timer.start()

    def _finish_writing(self) -> None:
        writing, self._writing = self._writing, None
        if writing and (error := writing.exception()):
            self._bench.warn(f"Autosave failed. {error}")
