"""The menus and the toolbar."""

from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import QObject, QSize, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QToolBar, QWidget

from voxelgait.app.editors.base import Editor
from voxelgait.app.panels import PANELS
from voxelgait.app.settings import settings
from voxelgait.app.theme import theme
from voxelgait.app.viewport.actions import view_actions
from voxelgait.app.widgets.basic import STRETCH, action, boxed, menu_text, row, tooltip
from voxelgait.app.window import help
from voxelgait.app.window.documents import Documents
from voxelgait.app.window.gallery import KIND_TITLES, Gallery
from voxelgait.app.window.stage import Stage
from voxelgait.app.window.transport import Transport
from voxelgait.app.workbench import Workbench
from voxelgait.physics.kinds import KINDS

Entry = QAction | QMenu | None


class Menus(QObject):
    panels_toggled = Signal(bool)
    layout_reset = Signal()

    def __init__(self, window: QMainWindow, bench: Workbench, documents: Documents, stage: Stage) -> None:
        super().__init__(window)
        self._window = window
        self._bench = bench
        self._documents = documents
        self._stage = stage
        self._menus = {
            name: window.menuBar().addMenu(f"&{name}")
            for name in ("File", "Edit", "View", "Simulate", "Rig", "Help")
        }
        self.transport = Transport(bench, window)

        self._new = QMenu("New", window)
        for kind in KINDS:
            shortcut = "Ctrl+N" if kind == "voxel" else ""
            title = f"New {KIND_TITLES.get(kind, kind).lower()}"
            self._new.addAction(action(self, title, partial(documents.new, kind), shortcut=shortcut))
        self._recent = QMenu("Open recent", window)
        self._recent.aboutToShow.connect(self._list_recent)
        self._examples = action(
            self, "Examples…", self._show_gallery, icon="view-grid-outline", shortcut="Ctrl+G"
        )
        self._open = action(
            self, "Open…", documents.choose_and_open, icon="folder-open-outline", shortcut="Ctrl+O"
        )
        self._save = action(self, "Save", documents.save, icon="content-save-outline", shortcut="Ctrl+S")
        self._save_as = action(self, "Save as…", documents.save_as, shortcut="Ctrl+Shift+S")
        self._record = action(
            self, "Save the run as a recording…", documents.save_recording, icon="record-rec"
        )
        self._export = action(
            self, "Export picture or video…", self._export_view, icon="camera-outline", shortcut="Ctrl+E"
        )
        self._signals = action(
            self, "Export signals as CSV…", lambda: bench.panel("plots").export(), icon="table-arrow-right"
        )
        self._figure = action(
            self,
            "Export plots as a figure…",
            lambda: bench.panel("plots").export_figure(),
            icon="file-chart-outline",
        )
        self._quit = action(self, "Quit", window.close, shortcut="Ctrl+Q")
        self._undo = action(self, "Undo", bench.undo_stack.undo, icon="undo", shortcut="Ctrl+Z")
        self._redo = action(self, "Redo", bench.undo_stack.redo, icon="redo", shortcut="Ctrl+Shift+Z; Ctrl+Y")
        self._tool_menu = QMenu("Tools", window)
        self._tools_shown: list[QAction] = []
        self._after_tools = QAction(self)
        self._after_tools.setSeparator(True)
        self._camera = view_actions(stage.viewport)
        self._layout = self._layout_actions()

        rig = bench.panel("rig")
        _fill(self._menus["Simulate"], self.transport.menu_entries())
        _fill(self._menus["Rig"], rig.menu_actions())
        shortcuts = action(
            self, "Keys and mouse", lambda: help.show_shortcuts(window, self.by_menu()), shortcut="F1"
        )
        _fill(
            self._menus["Help"],
            [shortcuts, action(self, "About voxelgait", partial(help.show_about, window))],
        )
        self.toolbar = self._build_toolbar(rig.toolbar_items())

        for signal in (bench.undo_stack.indexChanged, bench.opened, bench.run.sampled):
            signal.connect(self._refresh)
        self._refresh()

    def take_editor(self, editor: Editor) -> None:
        tools = list(self._stage.tools.buttons)
        opening: list[Entry] = [self._new, self._examples, self._open, self._recent, *editor.file_actions()]
        saving = self._save, self._save_as, None, self._record, self._export, self._figure, self._signals
        _fill(self._menus["File"], [*opening, None, *saving, None, self._quit])
        _fill(self._tool_menu, tools)
        _fill(self._menus["Edit"], [self._undo, self._redo, None, self._tool_menu, None, *editor.actions()])
        _fill(self._menus["View"], [*self._camera, None, *editor.view_actions(), None, *self._layout])
        self._stage.first_steps.offer([*(editor.first_steps() or tools[1:3]), self._examples])
        for old in self._tools_shown:
            self.toolbar.removeAction(old)
        self.toolbar.insertActions(self._after_tools, tools)
        self._tools_shown = tools

    def by_menu(self) -> dict[str, list[QAction]]:
        return {name: list(_commands(menu)) for name, menu in self._menus.items()}

    def _layout_actions(self) -> list[Entry]:
        tabs = QMenu("Go to tab", self._window)
        for number, (name, (_, title, icon)) in enumerate(PANELS.items(), 1):
            show = partial(self._bench.show_panel, name)
            tabs.addAction(action(self, f"{title} tab", show, icon=icon, shortcut=f"Alt+{number}"))
        panels = action(self, "Panels", shortcut="Ctrl+L", checked=True)
        panels.toggled.connect(self.panels_toggled)
        dark = action(self, "Dark theme", checked=theme.dark)
        dark.toggled.connect(_choose_theme)
        return [tabs, panels, action(self, "Reset the layout", lambda: self.layout_reset.emit()), dark]

    def _build_toolbar(self, rig_items: list[QAction | QWidget]) -> QToolBar:
        bar = QToolBar()
        bar.setIconSize(QSize(20, 20))
        for group in ((self._examples, self._open, self._save), (self._undo, self._redo)):
            bar.addActions(group)
            bar.addSeparator()
        bar.addAction(self._after_tools)
        self.transport.add_to(bar)
        # A bar of its own, which never shrinks: in a narrow window the tools give way, and STOP stays.
        rig_bar = QToolBar()
        rig_bar.setIconSize(bar.iconSize())
        for item in rig_items:
            rig_bar.addAction(item) if isinstance(item, QAction) else rig_bar.addWidget(item)
        rig_bar.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        holder = self._window.addToolBar("Toolbar")
        holder.setMovable(False)
        holder.addWidget(boxed(row(bar, STRETCH, rig_bar, spacing=0)))
        return bar

    def _refresh(self) -> None:
        stack, run = self._bench.undo_stack, self._bench.run
        for command, possible, step in (
            (self._undo, stack.canUndo(), stack.undoText()),
            (self._redo, stack.canRedo(), stack.redoText()),
        ):
            command.setEnabled(possible)
            command.setToolTip(
                tooltip(f"{command.text()}  ({command.shortcut().toString()})\n{step}".strip())
            )
        self._record.setEnabled(len(run.film.frames) > 1 and not run.sweep)
        for command in (self._figure, self._signals):
            command.setEnabled(len(run.samples) > 0)

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in self._documents.recent():
            self._recent.addAction(menu_text(str(path)), partial(self._documents.open_later, str(path)))
        if self._recent.isEmpty():
            self._recent.addAction("Nothing yet").setEnabled(False)

    def _show_gallery(self) -> None:
        gallery = Gallery(self._window)
        name = gallery.chosen() if gallery.exec() else None
        gallery.deleteLater()
        if name:
            self._documents.open_example(name)

    def _export_view(self) -> None:
        from voxelgait.app.viewport.export import export_dialog

        self._bench.run.pause()
        export_dialog(self._bench, self._stage.viewport)


def _choose_theme(dark: bool) -> None:
    theme.apply(dark)
    settings().setValue("theme", "dark" if dark else "light")


def _fill(menu: QMenu, entries: Sequence[Entry]) -> None:
    for old in menu.actions():
        menu.removeAction(old)
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        elif isinstance(entry, QMenu):
            menu.addMenu(entry)
        else:
            entry.setIconVisibleInMenu(not entry.isCheckable())  # it would take the place of the tick
            menu.addAction(entry)


def _commands(menu: QMenu) -> Iterator[QAction]:
    for entry in menu.actions():
        if inner := QMenu.menuInAction(entry):
            yield from _commands(inner)
        elif not entry.isSeparator():
            yield entry
