"""Offering back what a window that crashed had not saved."""

import time

from PySide6.QtWidgets import QWidget

from voxelgait.app.widgets import dialogs
from voxelgait.app.window.autosave import Autosave, Slot
from voxelgait.app.workbench import Workbench
from voxelgait.errors import FileError, VoxelgaitError
from voxelgait.io import scenes
from voxelgait.physics.scene import Scene


def offer_recovery(window: QWidget, bench: Workbench, autosave: Autosave) -> None:
    """Newest first, until one is recovered."""
    for slot in autosave.orphans():
        try:
            scene = scenes.load(slot.path)
        except VoxelgaitError as error:
            _deal_with_damaged(window, bench, slot, error)
            continue
        text = _describe(slot, scene)
        answer = dialogs.ask(window, "Recover your work?", text, "Recover", "Discard", "Ask next time")
        if answer == "Discard":
            slot.delete()
        elif answer == "Recover":
            bench.open(scene, slot.origin, modified=True)
            autosave.adopt(slot)
            return


def _describe(slot: Slot, scene: Scene) -> str:
    text = f"'{scene.name}' ({scene.summary()}) was not saved. There is a copy from {_when(slot)}."
    origin = slot.origin
    if origin is None:
        return f"{text}\n\nIt has no file yet."
    changed = "\n\nThat file has changed since. Save will ask before replacing it."
    return f"{text}\n\nIt was opened from {origin.path}{changed if origin.has_changed() else ''}"


def _deal_with_damaged(window: QWidget, bench: Workbench, slot: Slot, error: VoxelgaitError) -> None:
    whose = f" on {origin.path}" if (origin := slot.origin) else ""
    text = f"The copy of unsaved work{whose}, from {_when(slot)}, cannot be read.\n\n{error}"
    answer = dialogs.ask(window, "Damaged autosave", text, "Keep the file", "Discard", "Ask next time")
    if answer == "Discard":
        slot.delete()
    elif answer == "Keep the file":
        try:
            bench.notify(f"Kept as {slot.set_aside()}")
        except OSError as failure:
            bench.report(FileError(slot.path, f"cannot be renamed: {failure.strerror}."))


def _when(slot: Slot) -> str:
    return time.strftime("%H:%M on %d %B", time.localtime(slot.path.stat().st_mtime))
