"""A run on disk. The checkpoint is the truth: whatever was written after it is redone on resuming."""

import csv
import io
import json
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from voxelgait.errors import FileError
from voxelgait.io import files
from voxelgait.io.build_sheets import write_build_sheet, write_gallery
from voxelgait.io.files import PathLike
from voxelgait.io.scene_file import write_scene
from voxelgait.io.scenes import load
from voxelgait.io.tables import as_cell
from voxelgait.optimize.records import Checkpoint
from voxelgait.optimize.settings import Settings
from voxelgait.physics.scene import Scene
from voxelgait.physics.voxel.scene import VoxelScene

SETTINGS_VERSION, CHECKPOINT_VERSION = 2, 1
LOCK = ".lock"


class RunFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.settings = self.path / "settings.json"
        self.scene = self.path / "scene.json"
        self.checkpoint = self.path / "checkpoint.json"
        self.history = self.path / "history.csv"
        self.best = self.path / "best.json"
        self.gallery = self.path / "gallery.png"

    def holds_run(self) -> bool:
        return self.settings.is_file()

    def require_empty(self) -> None:
        if self.holds_run():
            raise FileError(self.path, "already holds a run. Go on with --resume, or name another folder.")
        with self._explaining_failure():
            if self.path.exists() and any(entry.name != LOCK for entry in self.path.iterdir()):
                raise FileError(self.path, "is not empty. A run needs a new or empty folder.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system lets go of the lock when a process dies, however it dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / LOCK)
        with self._explaining_failure():
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=0)
            except Timeout:
                raise FileError(self.path, "is in use by a run that is still going.") from None
        try:
            yield
        finally:
            lock.release()

    def create(self, scene: Scene, settings: Settings) -> None:
        self.require_empty()
        write_scene(scene, self.scene)
        self.write_settings(settings)

    def write_settings(self, settings: Settings) -> None:
        files.write_record(self.settings, "run settings", SETTINGS_VERSION, settings)

    def read(self) -> tuple[Scene, Settings, Checkpoint | None]:
        if not self.holds_run():
            raise FileError(self.path, f"holds no run: there is no {self.settings.name}.")
        settings = files.read_record(self.settings, "run settings", SETTINGS_VERSION, Settings)
        checkpoint = None
        if self.checkpoint.exists():
            checkpoint = files.read_record(self.checkpoint, "checkpoint", CHECKPOINT_VERSION, Checkpoint)
        return load(self.scene), settings, checkpoint

    def write_checkpoint(self, checkpoint: Checkpoint) -> None:
        content = files.versioned("checkpoint", CHECKPOINT_VERSION, checkpoint.model_dump(mode="json"))
        files.write_text(self.checkpoint, json.dumps(content, separators=(",", ":"), allow_nan=False))

    def rewind_history(self, checkpoint: Checkpoint) -> None:
        """Drop the rows of a generation that never reached its checkpoint, and nothing else."""
        with self._explaining_failure(), self.history.open("a+b") as file:
            file.seek(0)
            if zlib.crc32(file.read(checkpoint.history_bytes)) != checkpoint.history_checksum:
                cause = (
                    "was changed after the last checkpoint. Put the original back, or delete it, to go on."
                )
                raise FileError(self.history, cause)
            file.truncate(checkpoint.history_bytes)

    def extend_history(self, checkpoint: Checkpoint, rows: Iterable[Sequence[object]]) -> Checkpoint:
        """Appends, since a long history is too much to rewrite with each generation."""
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(map(as_cell, row) for row in rows)
        data = text.getvalue().encode()
        with self._explaining_failure(), self.history.open("ab") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        checksum = zlib.crc32(data, checkpoint.history_checksum)
        size = checkpoint.history_bytes + len(data)
        return checkpoint.model_copy(update={"history_bytes": size, "history_checksum": checksum})

    def write_record_holder(self, generation: int, scene: Scene) -> None:
        with self._explaining_failure():
            (self.path / "records").mkdir(exist_ok=True)
        write_scene(scene, self.path / "records" / f"generation-{generation:04}.json")
        self.write_best(scene)

    def write_best(self, scene: Scene) -> None:
        write_scene(scene, self.best)

    def write_front(self, scenes: Mapping[int, Scene]) -> None:
        folder = self.path / "front"
        with self._explaining_failure():
            folder.mkdir(exist_ok=True)
            for number, scene in scenes.items():
                write_scene(scene, folder / f"id-{number}.json")
            for file in folder.glob("id-*.json"):
                if file.stem[3:].isdecimal() and int(file.stem[3:]) not in scenes:
                    file.unlink()

    def write_sheets(self, titled: Sequence[tuple[str, Scene]]) -> None:
        """For robots of cubes, best first: a gallery of them all, and a build sheet for each."""
        robots = {title: scene for title, scene in titled if isinstance(scene, VoxelScene)}
        write_gallery(robots, self.gallery)
        for place, (title, robot) in enumerate(robots.items(), 1):
            write_build_sheet(robot, title, self.path / f"build-sheet-{place}.pdf")
        with self._explaining_failure():  # before a resume, the winner may have had a sheet of its own
            (self.path / f"build-sheet-{len(robots) + 1}.pdf").unlink(missing_ok=True)

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise FileError(
                error.filename or self.path, f"cannot be used: {error.strerror or error}."
            ) from None
