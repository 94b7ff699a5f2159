"""The questions that the window asks. They all pass through here."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from voxelgait.app.settings import settings


def ask(parent: QWidget | None, title: str, text: str, *answers: str, details: str = "") -> str:
    """The answer that was chosen. The first is the default; Escape gives the last."""
    box = QMessageBox(parent)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(text)
    box.setDetailedText(details)
    answers = answers or ("OK",)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.ActionRole) for answer in answers]
    buttons[0].setProperty("role", "primary")
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(buttons[-1])
    box.exec()
    box.deleteLater()
    return next((a for a, b in zip(answers, buttons, strict=True) if b is box.clickedButton()), answers[-1])


def open_path(parent: QWidget | None, title: str, formats: Mapping[str, str]) -> Path | None:
    """`formats` maps a suffix to its description."""
    filters = [f"All that can be read ({' '.join('*' + suffix for suffix in formats)})"] * (len(formats) > 1)
    dialog = _dialog(parent, title, [*filters, *_filters(formats), "All files (*)"])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def save_path(parent: QWidget | None, title: str, formats: Mapping[str, str], name: str = "") -> Path | None:
    """A name typed without a suffix gets that of the chosen format."""
    filters = dict(zip(_filters(formats), formats, strict=True))
    dialog = _dialog(parent, title, list(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(formats)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    dialog.selectFile(name)
    return _chosen(dialog)


def folder_path(parent: QWidget | None, title: str) -> Path | None:
    dialog = _dialog(parent, title, [])
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return _chosen(dialog)


def _filters(formats: Mapping[str, str]) -> list[str]:
    return [f"{about} (*{suffix})" for suffix, about in formats.items()]


def _dialog(parent: QWidget | None, title: str, filters: list[str]) -> QFileDialog:
    dialog = QFileDialog(parent, title, settings().text("folder"))
    if filters:
        dialog.setNameFilters(filters)
    return dialog


def _chosen(dialog: QFileDialog) -> Path | None:
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        settings().setValue("folder", str(path.parent))
    return path
