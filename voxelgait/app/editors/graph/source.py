"""A text field for gene programs: colours, matching brackets, faults in place, and help."""

import re

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QHelpEvent,
    QKeyEvent,
    QResizeEvent,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QCompleter, QPlainTextEdit, QTextEdit, QToolTip

from voxelgait.app.theme import theme
from voxelgait.app.widgets.basic import tooltip
from voxelgait.physics.graph.genes import GeneError, Token, tokens
from voxelgait.physics.graph.instructions import INSTRUCTIONS
from voxelgait.physics.graph.writing import INDENT

SERIES = {"control": 4, "logic": 0, "chemistry": 2, "body": 3, "sense": 5, "number": 1, "constant": 6}
IN_COMMENT = 1
WORD_SO_FAR = re.compile(r"(?<![^\s()>])[A-Za-z][A-Za-z0-9]*$")


def explain(name: str) -> str:
    instruction = INSTRUCTIONS[name]
    ours = " An extension: no published program uses it." * instruction.ours
    return f"{instruction.usage(name)}\n{instruction.help}{ours}"


class Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        opening = "<" * (self.previousBlockState() == IN_COMMENT)
        self.setCurrentBlockState(0)
        for token in tokens(opening + text):
            sort = INSTRUCTIONS[token.text].group if token.sort == "instruction" else token.sort
            if sort == "unknown" and token.text.startswith("<"):
                self.setCurrentBlockState(IN_COMMENT)
            elif sort == "unknown":
                continue
            start, end = (_units(text, max(i - len(opening), 0)) for i in _span(token))
            colour = theme.series(SERIES[sort]) if sort in SERIES else theme.colours.muted
            self.setFormat(start, end - start, QColor(colour))


class GeneSource(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.setAccessibleName("Genes")
        self.highlighter = Highlighter(self.document())
        self.instruction = ""  # that the cursor is on, or within the brackets of
        self._fault: list[QTextEdit.ExtraSelection] = []
        self._brackets: list[QTextEdit.ExtraSelection] = []
        self._completer = QCompleter(sorted(INSTRUCTIONS), self)
        self._completer.setWidget(self)
        self._completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._completer.activated.connect(self._complete)
        self.cursorPositionChanged.connect(self._follow_cursor)

    @property
    def completing(self) -> bool:
        popup = self._completer.popup()
        return popup is not None and popup.isVisible()

    def mark(self, fault: GeneError | None) -> None:
        self._fault = []
        if fault:
            wave, line = QTextCharFormat(), QTextCharFormat()
            wave.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            wave.setUnderlineColor(QColor(theme.colours.danger))
            wave.setForeground(QColor(theme.colours.danger))
            tint = QColor(theme.colours.danger)
            tint.setAlpha(36)
            line.setBackground(tint)
            line.setProperty(QTextCharFormat.Property.FullWidthSelection, True)
            self._fault = [
                self._marked(fault.start, fault.start, line),
                self._marked(fault.start, fault.end, wave),
            ]
        self.setExtraSelections(self._fault + self._brackets)

    def go_to(self, index: int) -> None:
        self.setTextCursor(self._cursor(index, index))
        self.setFocus()

    def insert_instruction(self, name: str) -> None:
        """With its brackets, and the cursor between them."""
        cursor, takes = self.textCursor(), bool(INSTRUCTIONS[name].arguments)
        cursor.insertText(f"{name} (  )" if takes else name)
        cursor.movePosition(QTextCursor.MoveOperation.Left, n=2 * takes)
        self.setTextCursor(cursor)
        self.setFocus()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            cursor = self.cursorForPosition(self.viewport().mapFromGlobal(event.globalPos()))
            token, _ = self._context(cursor.position())
            text = explain(token.text) if token and token.sort == "instruction" else ""
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.hasFocus() and event.size().height() < event.oldSize().height():
            self.ensureCursorVisible()  # the report of a fault has taken some of its room

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        if self.completing and event.key() in (key.Key_Return, key.Key_Enter, key.Key_Tab, key.Key_Escape):
            event.ignore()  # the list of completions takes it
        elif event.key() == key.Key_Tab:
            self.insertPlainText(INDENT)
        elif event.key() in (key.Key_Return, key.Key_Enter):
            line = self._line_so_far()
            depth = line[: len(line) - len(line.lstrip())] + INDENT * line.rstrip().endswith("(")
            self.insertPlainText(f"\n{depth}")
        else:
            super().keyPressEvent(event)
            self._offer_completions(event.text().isalnum() or self.completing)

    def _line_so_far(self) -> str:
        cursor = self.textCursor()
        cursor.clearSelection()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
        return cursor.selectedText()

    def _offer_completions(self, typing: bool) -> None:
        popup, word = self._completer.popup(), WORD_SO_FAR.search(self._line_so_far())
        assert popup
        token = self._context(self.textCursor().position())[0] if typing and word else None
        if token and token.sort == "unknown" and len(token.text) > 1 and word and token.text == word[0]:
            self._completer.setCompletionPrefix(token.text)
            popup.setCurrentIndex(self._completer.completionModel().index(0, 0))
            place = self.cursorRect()
            place.setWidth(110)
            self._completer.complete(place)
        else:
            popup.hide()

    def _complete(self, name: str) -> None:
        cursor, typed = self.textCursor(), len(self._completer.completionPrefix())
        cursor.movePosition(QTextCursor.MoveOperation.Left, QTextCursor.MoveMode.KeepAnchor, typed)
        self.setTextCursor(cursor)
        self.insert_instruction(name)

    def _context(self, position: int) -> tuple[Token | None, tuple[Token, ...]]:
        """The word at a position, and what there is of the instruction and brackets that enclose it."""
        text = self.toPlainText()
        index = len(text.encode("utf-16-le", "replace")[: 2 * position].decode("utf-16-le", "ignore"))
        word, last = None, Token("", "", 0)
        unclosed: list[tuple[Token, Token]] = []
        for token in tokens(text):
            if token.sort != "bracket" and token.start <= index <= _span(token)[1]:
                word = token
            if token.text == "(":
                unclosed.append((last, token))
            elif token.text == ")" and unclosed:
                name, opening = unclosed.pop()
                if opening.start <= index <= token.start + 1:
                    return word, (name, opening, token)
            last = last if token.sort == "comment" else token
        return word, next((pair for pair in reversed(unclosed) if pair[1].start < index), ())

    def _follow_cursor(self) -> None:
        word, enclosing = self._context(self.textCursor().position())
        named = [token.text for token in (word, *enclosing[:1]) if token and token.sort == "instruction"]
        self.instruction = named[0] if named else ""
        look = QTextCharFormat()
        look.setBackground(QColor(theme.colours.selected))
        look.setForeground(QColor(theme.colours.text))
        self._brackets = [self._marked(*_span(token), look) for token in enclosing[1:]]
        self.setExtraSelections(self._fault + self._brackets)

    def _cursor(self, start: int, end: int) -> QTextCursor:
        cursor, text = QTextCursor(self.document()), self.toPlainText()
        cursor.setPosition(_units(text, start))
        cursor.setPosition(_units(text, end), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _marked(self, start: int, end: int, look: QTextCharFormat) -> QTextEdit.ExtraSelection:
        selection = QTextEdit.ExtraSelection()
        selection.cursor, selection.format = self._cursor(start, end), look
        return selection


def _span(token: Token) -> tuple[int, int]:
    return token.start, token.start + len(token.text)


def _units(text: str, index: int) -> int:
    """Qt counts in UTF-16 units, and Python in characters."""
    return min(index, len(text)) if text.isascii() else len(text[:index].encode("utf-16-le", "replace")) // 2
