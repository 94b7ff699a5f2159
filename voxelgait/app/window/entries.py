"""Adding, copying and deleting the entries of a scene's tables, such as regions or probes."""

import re
from functools import partial
from typing import Any

from pydantic import ValidationError
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu

from voxelgait.app.editors.base import Editor
from voxelgait.app.widgets import annotations
from voxelgait.app.workbench import Workbench
from voxelgait.physics import paths
from voxelgait.physics.control.gait import Channel
from voxelgait.physics.model import Model, next_number
from voxelgait.physics.voxel.scene import VoxelScene

# Parts of a scene that few robots need.
SPECIALIST = ("network", "development", "quirks")


class Entries:
    def __init__(self, bench: Workbench, editor: Editor) -> None:
        self._bench = bench
        self.editor = editor

    def sorts(self, path: str) -> list[type[Model]]:
        """What the table at a path can hold; nothing if it is not a table of Models."""
        found = paths.describe(self._bench.scene, path) if path else None
        if found is None or not isinstance(found.value, dict):
            return []
        return annotations.models(annotations.entry_type(found.annotation))

    def is_entry(self, path: str) -> bool:
        return bool(self.sorts(path.rpartition(".")[0]))

    def unused(self) -> list[str]:
        """The specialist parts that this scene leaves as they come, which a first look can do without."""
        scene = self._bench.scene
        fields = type(scene).model_fields
        unused = [name for name in SPECIALIST if name in fields and scene.get(name) == fields[name].default]
        layers = scene.voxels.layers if isinstance(scene, VoxelScene) else {}
        grows = any(layer.startswith(("initial_", "final_")) for layer in layers)  # even on the usual timing
        return [name for name in unused if not (name == "development" and grows)]

    def table_of(self, path: str) -> str:
        """The table that a path names or is an entry of, if any."""
        return path if self.sorts(path) else path.rpartition(".")[0] if self.is_entry(path) else ""

    def add(self, table: str) -> None:
        """Asks which sort, if the table holds several."""
        if self.editor.add_entry(table):
            return
        sorts = self.sorts(table)
        if len(sorts) == 1:
            self.add_sort(table, sorts[0])
            return
        self._menu = QMenu()
        for sort in sorts:
            self._menu.addAction(words_for(sort).capitalize(), partial(self.add_sort, table, sort))
        self._menu.popup(QCursor.pos())

    def add_sort(self, table: str, sort: type[Model]) -> None:
        try:
            entry = sort(**self._first_references(sort))
        except ValidationError:
            self._bench.warn(f"A {words_for(sort)} has no defaults. Draw one with a tool, or duplicate one.")
            return
        self._insert(table, entry, "Add")

    def duplicate(self, path: str) -> None:
        if self.editor.duplicate_entry(path):
            return
        entry = self._bench.scene.get(path)
        if name := getattr(entry, "name", ""):
            entry = entry.model_copy(update={"name": f"{name[:150]} copy"})
        self._insert(path.rpartition(".")[0], entry, "Duplicate")

    def _insert(self, table: str, entry: Model, verb: str) -> None:
        words = words_for(type(entry))
        # Channels are plain numbers, as the rig's valves are.
        prefix = "" if isinstance(entry, Channel) else words.replace(" ", "-")
        path = f"{table}.{next_number(self._bench.scene.get(table), prefix)}"
        if self._bench.set({path: entry}, f"{verb} {words}"):
            self._bench.select(path)

    def _first_references(self, sort: type[Model]) -> dict[str, Any]:
        """For each field that must name an entry of another table, one that is not named yet."""
        chosen: dict[str, Any] = {}
        for name, field in sort.model_fields.items():
            extra: Any = field.json_schema_extra or {}
            if field.is_required() or field.default == "":
                keys = [
                    key
                    for table in extra.get("refers_to", "").split()
                    for key in self._bench.scene.get(table)
                ]
                if free := [key for key in keys if key not in chosen.values()]:
                    chosen[name] = free[0]
        return chosen


def words_for(sort: type[Model]) -> str:
    """RangeSensor is a 'range sensor'."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", sort.__name__).lower()
