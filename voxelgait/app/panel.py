"""What each tab along the bottom of the window has in common."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from voxelgait.app.workbench import Workbench


class Panel(QWidget):
    """Built when first asked for, by Workbench.panel(). It must fit in 1280 by 230 pixels."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench = bench

    def hasHeightForWidth(self) -> bool:
        return False  # or one label that wraps would make the tab scroll to its preferred height

    def toolbar_items(self) -> list[QAction | QWidget]:
        """For the right end of the toolbar. Asked of the rig's panel only."""
        return []

    def menu_actions(self) -> list[QAction | None]:
        """For its own menu, with None as a separator. Asked of the rig's panel only."""
        return []

    def unsaved_work(self) -> str:
        """A sentence on what closing the window now would lose, if anything."""
        return ""

    def shutdown(self) -> None:
        """The window is closing, perhaps by Ctrl-C. Ask nothing."""
