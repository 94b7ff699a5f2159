"""The main window: where everything stands, and what happens when it closes."""

from pathlib import Path
from typing import Any

import shiboken6
from PySide6.QtCore import QMargins, QRect, QSize, Qt
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QIcon,
    QShowEvent,
)
from PySide6.QtWidgets import QApplication, QMainWindow, QSplitter, QTabWidget, QWidget

from voxelgait.app.editors.base import Editor, editor_class
from voxelgait.app.settings import settings
from voxelgait.app.theme import ASSETS, theme
from voxelgait.app.widgets import dialogs
from voxelgait.app.widgets.basic import boxed, column
from voxelgait.app.window.autosave import Autosave
from voxelgait.app.window.documents import Documents
from voxelgait.app.window.entries import Entries
from voxelgait.app.window.errors import ErrorReporter
from voxelgait.app.window.inspector import Inspector
from voxelgait.app.window.menus import Menus
from voxelgait.app.window.remarks import RemarkList
from voxelgait.app.window.stage import Stage
from voxelgait.app.window.status import StatusBar
from voxelgait.app.window.tabs import BottomTabs
from voxelgait.app.window.tree import SceneTree
from voxelgait.app.workbench import Workbench
from voxelgait.physics.scene import Scene

SIZE = 1280, 800
WINDOW_FRAME = QMargins(0, 40, 0, 8)  # room for a title bar, whose size is not known until it is shown
INSPECTOR_WIDTH = 264


class MainWindow(QMainWindow):
    def __init__(self, scene: Scene, path: Path | None = None) -> None:
        super().__init__()
        theme.apply(settings().text("theme", _system_theme()) == "dark")
        self.setWindowIcon(QIcon(str(ASSETS / "window" / "icon.svg")))
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._closed = False

        self.bench = bench = Workbench(scene, path)
        bench.setParent(self)
        self.autosave = Autosave(bench)
        self.errors = ErrorReporter(self, bench, self.autosave)
        self.documents = Documents(self, bench, self.autosave)
        self.stage = Stage(bench)
        self.viewport = self.stage.viewport
        self.editor = Editor(bench, self.viewport)
        self.entries = Entries(bench, self.editor)
        self.tree = SceneTree(bench, self.entries)
        self.inspector = Inspector(bench, self.entries, self.documents)
        self.remarks = RemarkList(bench)
        for signal in (self.remarks.changed, bench.run.state_changed):
            signal.connect(lambda: self.stage.point_at(self.remarks.shown))
        self.side_tabs = QTabWidget(usesScrollButtons=False)
        self.side_tabs.addTab(self.tree, "Scene")
        self._left = boxed(column(self.side_tabs, self.remarks, spacing=4))
        self._across = _splitter(Qt.Orientation.Horizontal, self._left, self.stage, self.inspector, grows=1)
        self.bottom_tabs = BottomTabs(bench)
        self._down = _splitter(Qt.Orientation.Vertical, self._across, self.bottom_tabs, grows=0)
        self.setCentralWidget(self._down)
        self.setStatusBar(StatusBar(bench))
        self.menus = Menus(self, bench, self.documents, self.stage)
        self.menus.panels_toggled.connect(self.show_panels)
        self.menus.layout_reset.connect(self.reset_layout)

        self._editor_parts: list[Any] = []
        self._across.splitterMoved.connect(self._remember_sides)
        bench.kind_leaving.connect(self._drop_editor)
        bench.kind_changed.connect(self._make_editor)
        bench.opened.connect(self.stage.tools.select.trigger)
        for signal in (bench.saved, bench.scene_changed, bench.undo_stack.cleanChanged):
            signal.connect(self._retitle)
        self._make_editor()
        self._retitle()
        self._restore_layout()
        self.viewport.setFocus()

    def commands(self) -> list[QAction]:
        """Every entry of every menu."""
        return [command for commands in self.menus.by_menu().values() for command in commands]

    def show_panels(self, shown: bool) -> None:
        for panel in (self._left, self.inspector, self.bottom_tabs):
            panel.setVisible(shown)

    def reset_layout(self) -> None:
        settings().remove("layout")
        self._fit_sides()
        self.bottom_tabs.reset_heights()

    def shut_down(self, keep_autosave: bool = False) -> None:
        """Stop the rig and all threads, without a question."""
        if self._closed:
            return
        self._closed = True
        try:
            self.bench.shutdown()
        finally:
            self.editor.close()
            self.autosave.close(keep=keep_autosave)
            self._save_layout()

    def abandon(self) -> None:
        """For Ctrl-C: unsaved work is offered back at the next start."""
        self.shut_down(keep_autosave=True)
        QApplication.exit()

    def showEvent(self, event: QShowEvent) -> None:
        self._fit_sides()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._closed or (self._may_drop_panel_work() and self.documents.may_discard()):
            self.shut_down()
        else:
            event.ignore()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.documents.open_later(
            next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        )

    def _may_drop_panel_work(self) -> bool:
        losses = "\n".join(filter(None, (panel.unsaved_work() for panel in self.bench.panels.values())))
        return not losses or dialogs.ask(self, "Close voxelgait?", losses, "Close", "Cancel") == "Close"

    def _drop_editor(self) -> None:
        self.stage.tools.offer([])
        self.inspector.drop_extra()
        self.editor.close()
        while self.side_tabs.count() > 1:
            self.side_tabs.removeTab(0)
        # At once: left until later, they would hear of a scene that is not of their kind.
        for part in (*self._editor_parts, self.editor):
            if shiboken6.isValid(part):
                shiboken6.delete(part)
        self.editor = self.entries.editor = Editor(self.bench, self.viewport)

    def _make_editor(self) -> None:
        self.editor = self.entries.editor = editor_class(self.bench.scene.kind)(self.bench, self.viewport)
        self.editor.tool_wanted.connect(self.stage.tools.choose_by_name)
        panels = self.editor.panels()
        for index, (title, panel) in enumerate(panels.items()):
            self.side_tabs.insertTab(index, panel, title)
        self.side_tabs.setCurrentIndex(0)
        tools = self.editor.tools()
        self.stage.tools.offer(tools)
        self.menus.take_editor(self.editor)
        self.inspector.show_selection()
        self._fit_sides()
        self._editor_parts = [*panels.values(), *(tool.options for tool in tools if tool.options)]

    def _fit_sides(self) -> None:
        """Editors that ask for different widths are remembered apart."""
        stored = settings()
        left = stored.pixels(f"layout/side-{self.editor.side_width}", self.editor.side_width)
        right = stored.pixels("layout/inspector", INSPECTOR_WIDTH)
        self._across.setSizes([left, self.width() - left - right - 2 * self._across.handleWidth(), right])

    def _remember_sides(self) -> None:
        left, _, right = self._across.sizes()
        settings().setValue(f"layout/side-{self.editor.side_width}", left)
        settings().setValue("layout/inspector", right)

    def _retitle(self) -> None:
        name = self.bench.path.name if self.bench.path else self.bench.scene.name
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – voxelgait")
        self.setWindowModified(self.bench.modified)

    def _restore_layout(self) -> None:
        stored = settings()
        room = self.screen().availableGeometry().marginsRemoved(WINDOW_FRAME)
        self.resize(QSize(*SIZE).boundedTo(room.size()))
        if self.size() != QSize(*SIZE):  # with no room to spare, it matters where it stands
            self.setGeometry(QRect(room.topLeft(), self.size()))
        self.restoreGeometry(stored.blob("layout/window"))  # does nothing with what it cannot read
        self.bottom_tabs.restore(stored)

    def _save_layout(self) -> None:
        stored = settings()
        stored.setValue("layout/window", self.saveGeometry())
        self.bottom_tabs.save(stored)


def _splitter(orientation: Qt.Orientation, *parts: QWidget, grows: int) -> QSplitter:
    splitter = QSplitter(orientation)
    for part in parts:
        splitter.addWidget(part)
    splitter.setStretchFactor(grows, 1)
    splitter.setCollapsible(grows, False)
    return splitter


def _system_theme() -> str:
    return "light" if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light else "dark"
