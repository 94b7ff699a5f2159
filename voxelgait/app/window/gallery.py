"""The examples, as pictures to choose from, grouped by what one wants to do."""

from fnmatch import fnmatch
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPixmap, QResizeEvent
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from voxelgait.app.theme import ASSETS, theme
from voxelgait.app.widgets.basic import STRETCH, Label, button, column, row, tooltip
from voxelgait.io.examples import Example, example_title, examples

KIND_TITLES = {
    "voxel": "Voxel robot",
    "graph": "Graph creature",
    "rigid": "Rigid robot",
    "hydrostat": "Muscular hydrostat",
    "cable": "Cable robot",
}
# Each has the examples that match its patterns, in that order. One that matches none goes with its kind.
PURPOSES = {
    "Crawl and walk": "worm hollow-worm reflex-worm snake quadruped walker stairs",
    "Inflate and grip": "hollow-* finger gripper",
    "Push and carry": "pusher conveyor",
    "Dock and part": "magnet-* docking parting",
    "Learn a task": "task-walk task-goal task-*",
    "Calibrate": "cube real-*",
}
THUMBNAIL = QSize(160, 104)
EXAMPLE, HEADING_HEIGHT = Qt.ItemDataRole.UserRole, 34


def thumbnail_path(name: str, dark: bool) -> Path:
    """scripts/screenshots.py draws them, part of the way into each example's run."""
    return ASSETS / "thumbnails" / f"{name}-{'dark' if dark else 'light'}.png"


def grouped(known: list[Example]) -> dict[str, list[Example]]:
    groups: dict[str, list[Example]] = {}
    left = {example.name: example for example in known}
    for purpose, patterns in PURPOSES.items():
        for pattern in patterns.split():
            for name in [name for name in left if fnmatch(name, pattern)]:
                groups.setdefault(purpose, []).append(left.pop(name))
    for example in left.values():
        title = "More voxel robot" if example.kind == "voxel" else KIND_TITLES.get(example.kind, example.kind)
        groups.setdefault(f"{title}s", []).append(example)
    return groups


class Gallery(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Examples")
        self._examples = {example.name: example for example in examples()}
        self.items: dict[str, QListWidgetItem] = {}
        self._headings: list[QListWidgetItem] = []
        self.list, self.purposes = QListWidget(), QListWidget()
        self.list.setViewMode(QListWidget.ViewMode.IconMode)
        self.list.setMovement(QListWidget.Movement.Static)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setProperty("role", "flat")
        self.list.setIconSize(THUMBNAIL)
        self.purposes.setProperty("role", "links")
        self.purposes.setFixedWidth(170)
        for purpose, own in grouped(list(self._examples.values())).items():
            self.purposes.addItem(purpose)
            self._add_group(purpose, own)
        self._about = Label(wrap=True)
        self._about.setFixedHeight(48)
        self._about.setAlignment(Qt.AlignmentFlag.AlignTop)
        buttons = row(STRETCH, button("Cancel", self.reject), button("Open", self.accept, role="primary"))
        heading = Label("Start from an example", "title")
        self.setLayout(column(heading, row(self.purposes, self.list), self._about, buttons, margin=12))
        self.resize(1090, 700)
        self.purposes.currentRowChanged.connect(self._go_to)
        self.list.currentItemChanged.connect(self._describe)
        self.list.itemActivated.connect(self.accept)
        self.list.setCurrentRow(1)
        self.list.setFocus()

    def chosen(self) -> str:
        return str(self.list.currentItem().data(EXAMPLE))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A heading takes a whole line."""
        for heading in self._headings:
            heading.setSizeHint(QSize(self.list.width() - 30, HEADING_HEIGHT))

    def _add_group(self, purpose: str, own: list[Example]) -> None:
        heading, bold = QListWidgetItem(purpose, self.list), self.font()
        bold.setBold(True)
        heading.setFont(bold)
        heading.setForeground(QColor(theme.colours.accent))
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        heading.setTextAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom)
        self._headings.append(heading)
        for name, _, about in own:
            item = self.items[name] = QListWidgetItem(_thumbnail(name), example_title(name), self.list)
            item.setData(EXAMPLE, name)
            item.setToolTip(tooltip(about))
            item.setSizeHint(THUMBNAIL + QSize(12, 30))

    def _go_to(self, index: int) -> None:
        heading = self._headings[index]
        self.list.setCurrentRow(self.list.row(heading) + 1)
        self.list.scrollToItem(heading, QListWidget.ScrollHint.PositionAtTop)

    def _describe(self) -> None:
        name, kind, about = self._examples[self.chosen()]
        self._about.setText(f"{about}\n{KIND_TITLES.get(kind, kind)}. Commands and Python know it as {name}.")


def _thumbnail(name: str) -> QIcon:
    picture = QPixmap(thumbnail_path(name, theme.dark))
    if picture.isNull():
        return theme.icon("cube-outline", "muted")
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon
