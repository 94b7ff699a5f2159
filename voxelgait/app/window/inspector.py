"""The settings of whatever is selected, for any kind of robot."""

import shiboken6
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QSizePolicy, QWidget

from voxelgait.app.widgets.basic import (
    STRETCH,
    ElidedLabel,
    Label,
    boxed,
    button,
    clear,
    column,
    icon_button,
    row,
    scrolling,
    tooltip,
)
from voxelgait.app.widgets.form import ParameterForm, entry_title, title_of
from voxelgait.app.window.documents import Documents
from voxelgait.app.window.entries import Entries, words_for
from voxelgait.app.window.readout import Readout
from voxelgait.app.window.source import SourceNotes
from voxelgait.app.window.tree import icon_for
from voxelgait.app.workbench import Workbench
from voxelgait.physics import paths
from voxelgait.physics.model import Model

LINK_ROWS = 14


class Inspector(QFrame):
    def __init__(self, bench: Workbench, entries: Entries, documents: Documents) -> None:
        super().__init__()
        self._bench, self._entries = bench, entries
        self.path = ""  # of the Model or table that is shown
        self._linked: dict[str, str] = {}
        self.setProperty("role", "strip")
        self.setMinimumWidth(200)
        self.title = ElidedLabel(role="title")
        self.about = Label(role="muted", wrap=True)
        self.up = icon_button(
            "arrow-up-left", "Up one level", lambda: bench.select(self.path.rpartition(".")[0])
        )
        self.delete = icon_button("trash-can-outline", "Delete", lambda: bench.remove(self.path))
        self.add = button("Add", lambda: entries.add(self.path), icon="plus")
        self.readout = Readout(bench, entries)
        self.source = SourceNotes(bench, documents)
        self.form = ParameterForm()
        self.links = QListWidget()
        self.links.setProperty("role", "links")
        self.links.setIconSize(QSize(16, 16))
        self.links.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.more = button("More settings", self._show_unused, icon="dots-horizontal")
        self._shows_unused = False
        self.extra: QWidget | None = None
        self._extra_slot = column()
        parts = (
            self.about,
            self.source,
            self.readout,
            self.form,
            self.links,
            self.more,
            self.add,
            self._extra_slot,
        )
        content = boxed(column(*parts, STRETCH, margin=8, spacing=8))
        content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        heading = row(self.title, self.up, self.delete, spacing=0)
        heading.setContentsMargins(8, 4, 4, 0)
        heading.setStretch(0, 1)
        self.title.setMinimumHeight(26)
        self._scroll = scrolling(content)
        self.setLayout(column(heading, self._scroll, spacing=0))

        self.form.edited.connect(self._edit)
        self.links.itemClicked.connect(self._follow_link)
        self.links.itemActivated.connect(self._follow_link)
        bench.opened.connect(lambda: self._show_unused(False))
        bench.scene_changed.connect(self._follow_scene)
        bench.selection_changed.connect(self.show_selection)

    def drop_extra(self) -> None:
        """At once, since it must not outlive its editor."""
        if self.extra:
            shiboken6.delete(self.extra)
            self.extra = None

    def show_selection(self) -> None:
        self._refresh()
        clear(self._extra_slot)
        self.extra = self._entries.editor.inspector_extra(self.path)
        if self.extra:
            self._extra_slot.addWidget(self.extra)
        self._scroll.verticalScrollBar().setValue(0)
        if field := self.form.fields.get(self._bench.selection):
            field.setFocus()

    def _follow_scene(self) -> None:
        """An optional part, such as terrain, can go or come back while its path stays selected."""
        before = self.path
        self._refresh()
        if self.path != before:
            self.show_selection()

    def _refresh(self) -> None:
        scene, path = self._bench.scene, self._bench.selection
        while path and not isinstance(scene.get(path), Model | dict):
            path = path.rpartition(".")[0]
        self.path = path
        node = scene.get(path) if path else scene
        is_entry, is_table = self._entries.is_entry(path), bool(self._entries.sorts(path))
        if not path:
            title, about = scene.name, scene.about
        elif is_entry:
            title, about = (
                entry_title(path.rpartition(".")[2], node),
                f"{words_for(type(node)).capitalize()} at {path}",
            )
        else:
            title, about = title_of(path), paths.describe(scene, path).help
        self.title.setText(title)
        self.about.setText(about)
        self.about.setVisible(bool(about))
        self.up.setVisible(bool(path))
        self.delete.setVisible(is_entry)
        self.add.setVisible(is_table)
        self.source.show_for(None if path else scene)
        self.form.show_model(scene, path, nested=bool(path))
        self.form.setVisible(not is_table)
        self._show_links(node, is_table)

    def _show_unused(self, shown: bool = True) -> None:
        self._shows_unused = shown
        self._refresh()

    def _show_links(self, node: Model | dict[str, Model], is_table: bool) -> None:
        """To what lies below, and has no place in the form."""
        links: dict[str, str] = {}
        for key, child in paths.children(node).items():
            path = f"{self.path}.{key}" if self.path else key
            if is_table:
                links[path] = entry_title(key, child)
            elif isinstance(child, Model | dict) and not paths.describe(self._bench.scene, path).hidden:
                if self._entries.sorts(path):
                    links[path] = f"{title_of(key)}  ({len(paths.children(child))})"
                elif isinstance(child, Model) and not self.path:
                    links[path] = title_of(key)
        unused = [] if self.path or self._shows_unused else self._entries.unused()
        links = {path: title for path, title in links.items() if path not in unused}
        self.more.setVisible(bool(unused))
        self.more.setToolTip(tooltip(f"Not used by this scene: {', '.join(unused)}"))
        if links != self._linked:
            self._linked = links
            self.links.clear()
            for path, title in links.items():
                item = QListWidgetItem(icon_for(path, self._bench.scene.get(path)), title, self.links)
                if not is_table:
                    item.setToolTip(tooltip(paths.describe(self._bench.scene, path).help))
            self.links.ensurePolished()
            self.links.setFixedHeight(min(len(links), LINK_ROWS) * self.links.sizeHintForRow(0) + 8)
        self.links.setVisible(bool(links))

    def _follow_link(self, item: QListWidgetItem) -> None:
        self._bench.select(list(self._linked)[self.links.row(item)])

    def _edit(self, path: str, value: object) -> None:
        is_switched_on = isinstance(value, Model) and self._bench.scene.get(path) is None
        if is_switched_on and self._entries.editor.add_entry(path):
            return
        if not self._bench.set({path: value}):
            self._refresh()
