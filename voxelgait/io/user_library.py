"""A file of named entries in the user's folder."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from voxelgait.errors import FileError, suggest
from voxelgait.io import files
from voxelgait.physics.model import unused_key


class _Named(Protocol):
    @property
    def name(self) -> str: ...


E = TypeVar("E", bound=_Named)


@dataclass(frozen=True)
class UserLibrary(Generic[E]):
    file_name: str
    sort: str
    version: int
    model: Any  # a Model with the one field `entries`

    @property
    def path(self) -> Path:
        return files.user_folder() / self.file_name

    def read(self) -> dict[str, E]:
        """A damaged file is an error rather than an empty library, which the next save would write over."""
        if not self.path.exists():
            return {}
        return dict(files.read_record(self.path, self.sort, self.version, self.model).entries)

    def put(self, entry: E, reserved: Collection[str] = ()) -> str:
        """In place of the entry of the same name, or under a new key, which is returned."""
        entries = self.read()
        key = next((key for key, other in entries.items() if other.name == entry.name), None)
        key = key or unused_key(entry.name, {*entries, *reserved})
        self._write(entries | {key: entry})
        return key

    def remove(self, key: str) -> None:
        entries = self.read()
        if entries.pop(key, None) is None:
            raise FileError(self.path, f"has no entry '{key}'. {suggest(key, entries)}")
        self._write(entries)

    def _write(self, entries: dict[str, E]) -> None:
        files.make_folder(self.path.parent)
        files.write_record(self.path, self.sort, self.version, self.model(entries=entries))
