"""The files that a window has read, which nothing that it exports may replace."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from voxelgait.app.widgets import dialogs
from voxelgait.errors import FileError
from voxelgait.io import files, scenes

if TYPE_CHECKING:
    from voxelgait.app.workbench import Workbench


class Inputs:
    def __init__(self, bench: "Workbench") -> None:
        self._bench = bench
        self._imported: set[Path] = set()

    def choose(self, parent: QWidget, title: str, formats: Mapping[str, str]) -> Path | None:
        """Asks for a file to read besides the scene."""
        if path := dialogs.open_path(parent, title, formats):
            self._imported.add(path)
        return path

    def choose_output(
        self, parent: QWidget, title: str, formats: Mapping[str, str], name: str, origin: Path | None = None
    ) -> Path | None:
        """Asks for a file to write. What was read from `origin` may be saved back there, in its format."""
        path = dialogs.save_path(parent, title, formats, name)
        if path is None or (origin and files.saves_back(path, origin)):
            return path
        return path if self.spared_by([path]) else None

    def spared_by(self, outputs: list[Path]) -> bool:
        """Whether these files may be written. If not, the user is told why."""
        document = scenes.source_files(self._bench.path) if self._bench.path else []
        try:
            files.require_apart(outputs, [*document, *self._imported])
        except FileError as refusal:
            self._bench.report(refusal)
            return False
        return True
