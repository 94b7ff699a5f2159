"""The gene language: from text to a tree, and from the tree to code for the interpreter.

program = expr
expr    = NUMBER | $CONSTANT | NAME expr... | NAME "(" expr... ")"
comment = "<", anything but ">", ">"
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from voxelgait.errors import SceneError, suggest
from voxelgait.physics.frame import Array
from voxelgait.physics.graph.instructions import INSTRUCTIONS, SLOTS, Op, slot

MAX_CHARACTERS, MAX_TERMS, MAX_DEPTH = 1_000_000, 10_000, 200

_TOKEN = re.compile(r"<[^>]*>?|[()>]|[^\s()<>]+")
_WORDS = {
    "comment": re.compile(r"<[^>]*>"),
    "bracket": re.compile(r"[()]"),
    "number": re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)"),
    "constant": re.compile(r"\$[a-z0-9_-]{1,64}"),
}


class Token(NamedTuple):
    sort: str  # comment, bracket, number, constant, instruction or unknown
    text: str
    start: int  # in characters from the start of the program


class GeneError(SceneError):
    """A fault in a program, at the characters start:end. Lines and columns count from 1."""

    def __init__(self, cause: str, text: str, start: int, end: int) -> None:
        super().__init__(cause, text, start, end)
        self.cause, self.start, self.end = cause, start, end
        self.line, self.column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
        self.place = f"line {self.line}, column {self.column}"

    def __str__(self) -> str:
        return f"Genes, {self.place}: {self.cause}"


@dataclass(frozen=True)
class Term:
    """A number, a $constant, or an instruction with its arguments."""

    head: float | str
    arguments: tuple["Term", ...] = ()
    start: int = field(default=0, compare=False)

    def terms(self) -> Iterator["Term"]:
        waiting = [self]
        while waiting:
            term = waiting.pop()
            waiting.extend(reversed(term.arguments))
            yield term

    @property
    def constant(self) -> str | None:
        return self.head[1:] if isinstance(self.head, str) and self.head.startswith("$") else None


class Code(NamedTuple):
    """A program for a stack machine."""

    ops: Array
    operands: Array  # what a PUSH pushes, and where a jump goes


def tokens(text: str) -> Iterator[Token]:
    """Never fails, so that an editor can colour any text."""
    for found in _TOKEN.finditer(text):
        word = found.group()
        yield Token(_sort_of(word), word, found.start())


def parse(text: str, constants: Collection[str] = ()) -> Term:
    """Raises GeneError. `constants` are the names that may follow a $."""
    program = _parse(text)
    for term in program.terms():
        if term.constant and term.constant not in constants:
            advice = suggest(term.constant, constants) if constants else "Constants are kept in a scene."
            cause = f"the constant {term.head} has no value. {advice}"
            raise GeneError(cause, text, term.start, term.start + len(str(term.head)))
    return program


def assemble(program: Term, constants: Mapping[str, float]) -> Code:
    ops: list[int] = []
    operands: list[float] = []

    def emit(op: str, operand: float = 0.0) -> int:
        ops.append(Op[op])
        operands.append(operand)
        return len(ops) - 1

    def visit(term: Term) -> None:
        if isinstance(term.head, float):
            emit("PUSH", term.head)
        elif term.constant:
            emit("PUSH", constants[term.constant])
        elif term.head in ("IFT", "IFTE"):
            test, then, otherwise, *_ = *term.arguments, Term(0.0)
            visit(test)
            fork = emit("JUMP_UNLESS")
            visit(then)
            leave = emit("JUMP")
            operands[fork] = len(ops)
            visit(otherwise)
            operands[leave] = len(ops)
        elif term.head in ("PROG2", "PROG3"):
            for argument in term.arguments[:-1]:
                visit(argument)
                emit("DROP")
            visit(term.arguments[-1])
        else:
            for argument in term.arguments:
                visit(argument)
            emit(term.head)

    visit(program)
    return Code(np.array(ops, np.int64), np.array(operands, float))


def slots_used(program: Term) -> set[int]:
    """The chemicals that a program touches: all of them, if it computes an index."""
    used = set()
    for term in program.terms():
        names = INSTRUCTIONS[str(term.head)].arguments if term.arguments else ()
        for name, index in zip(names, term.arguments, strict=True):
            if name not in ("i", "j", "k"):
                continue
            while index.arguments and INSTRUCTIONS[str(index.head)].returns_index:
                index = index.arguments[2 if index.head == "SETCOLP" else 0]
            if not isinstance(index.head, float):
                return set(range(SLOTS))
            used.add(slot(index.head))
    return used


@lru_cache(maxsize=1024)
def _sort_of(word: str) -> str:
    if word in INSTRUCTIONS:
        return "instruction"
    return next((sort for sort, pattern in _WORDS.items() if pattern.fullmatch(word)), "unknown")


@lru_cache(maxsize=512)  # a scene is often asked for its signals and remarks; evolution has hundreds at once
def _parse(text: str) -> Term:
    if len(text) > MAX_CHARACTERS:
        raise GeneError(f"the program is longer than the limit of {MAX_CHARACTERS:,} characters.", text, 0, 1)
    return _Parser(text).program()


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = (token for token in tokens(text) if token.sort != "comment")
        self._next = Token("end", "", len(text))
        self._terms = 0
        self._take()

    def program(self) -> Term:
        if self._next.sort == "end":
            raise self._error(self._next, "the program is empty.")
        program = self._term(1)
        if self._next.text == ")":
            raise self._error(self._next, "this ')' closes nothing.")
        if self._next.sort != "end":
            raise self._error(self._next, "the program has ended before this. Join its parts with PROG2.")
        return program

    def _term(self, depth: int) -> Term:
        token = self._next
        self._terms += 1
        if self._terms > MAX_TERMS:
            raise self._error(token, f"the program has more than the limit of {MAX_TERMS:,} terms.")
        if depth > MAX_DEPTH:
            raise self._error(token, f"the program is nested deeper than the limit of {MAX_DEPTH}.")
        if token.sort == "bracket":
            raise self._error(token, "brackets can only enclose the arguments of an instruction.")
        if token.sort == "number" and not np.isfinite(float(token.text)):
            raise self._error(token, "this number is too large.")
        self._take()
        if token.sort != "instruction":
            return Term(float(token.text) if token.sort == "number" else token.text, (), token.start)
        return Term(token.text, self._arguments(token, depth), token.start)

    def _arguments(self, name: Token, depth: int) -> tuple[Term, ...]:
        instruction = INSTRUCTIONS[name.text]
        count = len(instruction.arguments)
        takes = f"{instruction.usage(name.text)} takes {count} argument{'' if count == 1 else 's'}"
        opening = self._take() if self._next.text == "(" else None
        arguments = []
        for given in range(count):
            if self._next.text in (")", ""):
                raise self._error(name, f"{takes}, but has {given}.")
            arguments.append(self._term(depth + 1))
        if opening:
            if self._next.sort == "end":
                raise self._error(opening, f"this '(' of {name.text} is never closed.")
            if self._next.text != ")":
                line = self._text.count("\n", 0, name.start) + 1
                raise self._error(self._next, f"expected ')' here, because on line {line} {takes}.")
            self._take()
        return tuple(arguments)

    def _take(self) -> Token:
        taken, self._next = self._next, next(self._tokens, Token("end", "", len(self._text)))
        if self._next.sort == "unknown":
            raise self._error(self._next, _explain(self._next.text))
        return taken

    def _error(self, token: Token, cause: str) -> GeneError:
        return GeneError(cause, self._text, token.start, token.start + len(token.text))


def _explain(word: str) -> str:
    shown = repr(word[:30])
    if word.startswith("<"):
        return "this comment is never closed with '>'."
    if word == ">":
        return "this '>' closes no comment. Comments do not nest."
    if "," in word:
        return f"{shown} has a comma. Put spaces between arguments, and a point in fractions."
    if word.startswith("$"):
        return f"{shown} is not a constant's name, which is made of a-z, 0-9, _ and -."
    if word[0] in "+-.0123456789":
        return f"{shown} is not a number. Write it like 2, -0.5 or 0.001."
    return f"{shown} is not an instruction. {suggest(word[:30].upper(), INSTRUCTIONS)}"
