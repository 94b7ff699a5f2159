"""The Genes tab: the program, what is wrong with it, and its file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QMenu

from voxelgait.app.editors.graph.source import GeneSource, explain
from voxelgait.app.editors.nodes.live import LivePanel
from voxelgait.app.widgets.basic import STRETCH, Label, boxed, button, column, icon_button, row, tooltip
from voxelgait.app.workbench import Workbench
from voxelgait.errors import VoxelgaitError
from voxelgait.io import files
from voxelgait.io.genes import read_gene_text
from voxelgait.physics.graph.genes import GeneError, parse, tokens
from voxelgait.physics.graph.instructions import INSTRUCTIONS
from voxelgait.physics.graph.scene import Constant

PAUSE_MS = 500  # in typing, after which the text is checked and taken
FORMATS = {".gene": "Gene program", ".txt": "Text"}
ABOUT = "Every node runs this program once a step.\nPut the cursor on an instruction to read what it does."


class GenePanel(LivePanel):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.file: Path | None = None  # that Reload reads
        self.fault: GeneError | None = None
        self._genes: str | None = None  # the scene's, as they were when the text was last in step with them
        self._missing = ""  # the constant that the fault is about
        self._typing = object()  # what is typed in one go is one step to undo
        self.source = GeneSource()
        self.source.installEventFilter(self)
        self.help, self.complaint = Label(ABOUT, "muted", wrap=True), Label(role="danger", wrap=True)
        self.help.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self._place = Label(role="muted")
        self._define = button("Define it", self._add_constant, tip="Add this constant to the scene.")
        go = icon_button(
            "target", "Go to the fault", lambda: self.source.go_to(self.fault.start if self.fault else 0)
        )
        complaint = row(self.complaint, self._define, go)
        complaint.setStretch(0, 1)
        self._fault_row = boxed(complaint)
        insert = button("Insert", icon="plus", tip="An instruction, at the cursor.")
        insert.setMenu(self._instruction_menu())
        commands = row(
            button("Regrow", self.regrow, icon="sprout-outline", tip="Run these genes from the start. (F5)"),
            insert,
            STRETCH,
            self._place,
            icon_button("folder-open-outline", "Load genes from a file", self.load),
            icon_button("file-refresh-outline", "Reload the gene file and regrow (Shift+F5)", self.reload),
            icon_button("content-save-outline", "Save the genes as a file", self.save),
            spacing=3,
        )
        self.setLayout(column(commands, self.source, self._fault_row, self.help, margin=6, spacing=4))

        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._take_if_harmless)
        self.source.document().contentsChange.connect(self._note_typing)
        self.source.cursorPositionChanged.connect(self._show_help)
        bench.opened.connect(self._take_document)
        bench.saved.connect(self._own_up)
        self._take_document()

    def show_scene(self) -> None:
        if self.scene.genes != self._genes:
            self._genes = self.scene.genes
            scrolled = self.source.verticalScrollBar().value()
            self.source.setPlainText(self.scene.genes)
            self.source.verticalScrollBar().setValue(scrolled)
            self.source.document().setModified(False)
        self._check()

    def show_run(self, values: dict[str, float]) -> None:
        if self.bench.run.at_rest and not self._pause.isActive():
            self.take()  # a faulty text was held back while the run lasted

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.window().installEventFilter(self)  # for its closing

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.source.highlighter.rehighlight()
        super().changeEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Whatever else the user turns to, such as Save, sees what was typed."""
        saving = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Save)
        leaving = event.type() == QEvent.Type.FocusOut and not self.source.completing
        if saving or leaving or event.type() == QEvent.Type.Close:
            self.take()
            self._typing = object()
        return False

    def take(self) -> None:
        """Put the text into the scene, faults and all."""
        document = self.source.document()
        if document.isModified():
            document.setModified(False)
            self._genes = self.source.toPlainText()
            if not self.bench.set({"genes": self._genes}, "Edit genes", self._typing):
                self._genes = self.scene.genes

    def regrow(self) -> None:
        self.take()
        self.bench.end_preview()
        self.bench.run.reset()
        self._check()
        if self.fault:
            self.source.go_to(self.fault.start)
            self.bench.warn(str(self.fault))
        else:
            self.bench.run.play()

    def load(self) -> None:
        if path := self.bench.inputs.choose(self, "Load genes", FORMATS):
            self._read(path)

    def reload(self) -> None:
        """For those who write genes in an editor of their own."""
        path = self.file or self.bench.inputs.choose(self, "Load genes", FORMATS)
        if path and self._read(path):
            self.regrow()

    def save(self) -> None:
        self.take()
        name = self.file.name if self.file else ""
        if path := self.bench.inputs.choose_output(self, "Save the genes", FORMATS, name, self.file):
            try:
                files.write_text(path, self.bench.scene.get("genes"))
            except VoxelgaitError as error:
                self.bench.report(error)
            else:
                self.file = path

    def _read(self, path: Path) -> bool:
        try:
            text = read_gene_text(path)
        except VoxelgaitError as error:
            self.bench.report(error)
            return False
        self.take()
        self.file = path
        self.bench.notify(f"Read the genes from {path.name}.")
        return text == self.bench.scene.get("genes") or self.bench.set({"genes": text}, "Load genes")

    def _take_document(self) -> None:
        path = self.bench.path
        self.file = path if path and path.suffix.lower() in FORMATS else None
        self._genes = None
        self.source.document().setModified(False)

    def _own_up(self) -> None:
        """The toolbar's Save takes no focus, and so comes unannounced."""
        if self.source.document().isModified():
            self.take()
            self.bench.warn("The last change to the genes was not saved. Save again to keep it.")

    def _note_typing(self, position: int, removed: int, added: int) -> None:
        self._pause.start()

    def _take_if_harmless(self) -> None:
        """A running creature takes new genes as it goes, but half a program would end its run."""
        self._check()
        if not (self.fault and self.bench.run.live):
            self.take()

    def _check(self) -> None:
        text = self.source.toPlainText()
        try:
            parse(text, self.scene.constants)
            self.fault, self._missing = None, ""
        except GeneError as fault:
            word = next(tokens(text[fault.start : fault.end]), None)
            unknown = word and word.sort == "constant" and word.text[1:] not in self.scene.constants
            self.fault, self._missing = fault, word.text[1:] if word and unknown else ""
            self.complaint.setText(f"{fault.place.capitalize()}: {fault.cause}")
        self.source.mark(self.fault)
        self._fault_row.setVisible(bool(self.fault))
        self._define.setVisible(bool(self._missing))

    def _add_constant(self) -> None:
        path = f"constants.{self._missing}"
        if self.bench.set({path: Constant()}, "Add constant"):
            self.take()
            self.bench.select(path)

    def _show_help(self) -> None:
        name, cursor = self.source.instruction, self.source.textCursor()
        self.help.say(*((explain(name), "") if name else (ABOUT, "muted")))
        self._place.setText(f"{cursor.blockNumber() + 1}:{cursor.positionInBlock() + 1} ")

    def _instruction_menu(self) -> QMenu:
        menu = QMenu(self)
        groups = {
            group: menu.addMenu(group.capitalize()) for group in {i.group: 0 for i in INSTRUCTIONS.values()}
        }
        for name, instruction in INSTRUCTIONS.items():
            group = groups[instruction.group]
            group.setToolTipsVisible(True)
            entry = group.addAction(instruction.usage(name), partial(self.source.insert_instruction, name))
            entry.setToolTip(tooltip(explain(name)))
        return menu
