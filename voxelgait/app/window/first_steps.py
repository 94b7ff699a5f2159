"""What an empty scene says about how to begin."""

from collections.abc import Sequence

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QWidget

from voxelgait.app.widgets.basic import STRETCH, Label, button, clear, column, row


class FirstSteps(QFrame):
    """A card in the middle of a view."""

    def __init__(self, view: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._steps = column(spacing=5)
        self.setLayout(
            column(Label("This scene is empty. To begin:", "heading"), self._steps, margin=14, spacing=10)
        )
        view.setLayout(column(STRETCH, row(STRETCH, self, STRETCH), STRETCH))
        self.hide()

    def offer(self, commands: Sequence[QAction]) -> None:
        clear(self._steps)
        for command in commands:
            step = button(f" {command.text()}", command.trigger)
            step.setIcon(command.icon())
            step.setAccessibleName(command.text().rstrip("…"))
            step.setStyleSheet("text-align: left")
            self._steps.addWidget(step)
