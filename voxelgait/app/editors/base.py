"""What a kind of robot adds to the window."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from voxelgait.physics.kinds import scene_class
from voxelgait.physics.scene import Scene

if TYPE_CHECKING:
    from voxelgait.app.viewport import Tool, Viewport
    from voxelgait.app.workbench import Workbench


@dataclass(frozen=True)
class ToolButton:
    """A mouse tool, as the toolbar offers it."""

    name: str
    icon: str
    shortcut: str
    tool: "Tool"
    options: QWidget | None = None  # one line of settings, shown above the view while the tool is in use
    while_running: bool = False  # other tools see only the scene at rest: choosing one resets the run


class Editor(QObject):
    """Lives while a scene of its kind is open. As it stands, it leaves all editing to the inspector.

    The window asks once for tools, panels and actions, and deletes them with the editor.
    """

    side_width = 240  # of its panels, in pixels
    offers_run_actions = False  # its panels have buttons for them, so the inspector needs none
    tool_wanted = Signal(str)  # a ToolButton's name: the window chooses it, as if it were clicked

    def __init__(self, bench: "Workbench", viewport: "Viewport") -> None:
        super().__init__()
        self.bench, self.viewport = bench, viewport

    @classmethod
    def blank_scene(cls, kind: str) -> Scene:
        """What File > New starts from."""
        return scene_class(kind).model_validate({"kind": kind})

    def tools(self) -> list[ToolButton]:
        """They follow the window's own tool, which selects a part and pulls on a running robot."""
        return []

    def first_steps(self) -> list[QAction]:
        """What an empty scene offers, besides the examples."""
        return []

    def panels(self) -> dict[str, QWidget]:
        """Tabs on the left, by title. The scene tree comes after them."""
        return {}

    def actions(self) -> list[QAction | None]:
        """For the Edit menu, with None as a separator."""
        return []

    def file_actions(self) -> list[QAction]:
        """For the File menu, such as importing a mesh."""
        return []

    def view_actions(self) -> list[QAction]:
        """For the View menu."""
        return []

    def inspector_extra(self, path: str) -> QWidget | None:
        """A new widget to show under the form of what is selected. The inspector deletes it."""
        return None

    def add_entry(self, table: str) -> bool:
        """Add an entry to a table such as 'regions', or switch on an optional part, and select it.

        False leaves it to the defaults.
        """
        return False

    def duplicate_entry(self, path: str) -> bool:
        """Copy an entry with all that belongs to it. False leaves it to a copy of its settings."""
        return False

    def close(self) -> None:
        """Another kind of scene takes over."""


def editor_class(kind: str) -> type[Editor]:
    """voxelgait.app.editors.<kind>.editor holds <Kind>Editor, if the kind has an editor."""
    module = f"voxelgait.app.editors.{kind}.editor"
    try:
        return getattr(import_module(module), f"{kind.capitalize()}Editor")
    except ModuleNotFoundError as error:
        if error.name not in (module, module.removesuffix(".editor")):
            raise
        return Editor
