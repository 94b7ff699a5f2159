"""Random gene programs, mutation and crossover.

The language has one type, so any tree runs, but most do nothing. As in Montana's "Strongly Typed Genetic
Programming" (1995), each place in a tree is given a role, and is filled only with what suits that role.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from voxelgait.physics.graph.genes import Term
from voxelgait.physics.graph.instructions import INSTRUCTIONS

# An action is run for its effect. A drive is a chemical that acts on the body; an operand is for arithmetic.
Role = Literal["action", "chemical", "drive", "value", "operand", "test"]
Path = tuple[int, ...]  # which argument to follow at each level
T = TypeVar("T")

NUMBER = "number"
CHEMICALS = ("chemical", "drive")
SEQUENCES = ("PROG2", "PROG3")
ROLE_OF_ARGUMENT: dict[str, Role] = {
    "i": "chemical",
    "j": "chemical",
    "k": "chemical",
    "v": "value",
    "test": "test",
}
# How often each head is drawn. A command returns its chemical, so it can stand in for one: ELENGTH SETP i v.
HEADS: dict[Role, dict[str, float]] = {
    "action": {
        "SETP": 3,
        "SETD": 1.5,
        "ADDPAR": 1,
        "SUBPAR": 0.5,
        "ADDDIF": 0.2,
        "SUBDIF": 0.2,
        "IMPULSE": 0.5,
    }
    | {"GDIVIDE": 1.5, "TDIVIDE": 1.5, "ELENGTH": 3, "DYNFRIC": 2, "DIFFRIC": 0.5, "IFT": 0.5, "IFTE": 0.5},
    "chemical": {NUMBER: 10, "SETP": 1, "ADDPAR": 0.5, "SUBPAR": 0.2, "IMPULSE": 0.2},
    "drive": {NUMBER: 2, "SETP": 5, "ADDPAR": 2, "SUBPAR": 0.5, "IMPULSE": 0.5},
    "value": {NUMBER: 2, "GETP": 1.5, "GETD": 0.2, "SMELL": 3, "GROUND": 1}
    | {"ADD": 0.3, "SUB": 0.5, "MUL": 0.5, "LT": 2, "GT": 2, "NOT": 0.5},
    "operand": {
        NUMBER: 1.5,
        "GETP": 4,
        "GETD": 0.2,
        "SMELL": 3,
        "GROUND": 0.5,
        "ADD": 0.2,
        "SUB": 0.2,
        "MUL": 0.2,
    },
    "test": {"LT": 3, "GT": 3, "GROUND": 1, "GETP": 1, "AND": 0.5, "OR": 0.5, "NOT": 0.5},
}
LEAVES = (NUMBER, "SMELL", "GROUND", "GETP")
DEPTH = 4  # of a new subtree, below which only leaves are drawn
FURTHER_ACTIONS = 2  # at most, in a random program
DIGITS = 3


class Place(NamedTuple):
    path: Path
    role: Role
    term: Term


def places(term: Term, role: Role = "action", path: Path = ()) -> Iterator[Place]:
    """Every subtree, parents first."""
    yield Place(path, role, term)
    for index, argument in enumerate(term.arguments):
        yield from places(argument, _roles(str(term.head), role)[index], (*path, index))


def grafted(tree: Term, path: Path, branch: Term) -> Term:
    """The tree with `branch` in place of what is at `path`."""
    if not path:
        return branch
    arguments = list(tree.arguments)
    arguments[path[0]] = grafted(arguments[path[0]], path[1:], branch)
    return Term(tree.head, tuple(arguments))


def with_values(term: Term, constants: Mapping[str, float]) -> Term:
    """Numbers in place of $constants, so that they mutate like any other."""
    if term.constant:
        return Term(constants[term.constant])
    return Term(term.head, tuple(with_values(argument, constants) for argument in term.arguments))


@dataclass(frozen=True)
class Breeder:
    rng: np.random.Generator
    slots: Sequence[int]  # the chemicals that new terms name

    def program(self) -> Term:
        """It has a division and a change of length, since without both no lone node ever travels."""
        needed = self._one_of(["GDIVIDE", "TDIVIDE"]), "ELENGTH"
        actions = [Term(head, (self._subtree("drive", DEPTH - 1),)) for head in needed]
        actions += [self._subtree("action") for _ in range(self.rng.integers(FURTHER_ACTIONS, endpoint=True))]
        return self._supplied(_sequence(actions), set())

    def crossed(self, mother: Term, father: Term) -> Term:
        """A subtree of the father replaces one of the mother's, or joins it if both are actions."""
        gift = self._one_of(list(places(father)))
        suitable = [place for place in places(mother) if place.role == gift.role]
        if not suitable:
            return mother
        place = self._one_of(suitable)
        joins = gift.role == "action" and self.rng.random() < 0.5
        return grafted(mother, place.path, self._beside(place.term, gift.term) if joins else gift.term)

    def mutated(self, program: Term) -> Term:
        everywhere = list(places(program))
        role = self._one_of(sorted({place.role for place in everywhere}))  # or leaves would get most changes
        place = self._one_of([place for place in everywhere if place.role == role])
        mutation = self._one_of([self._regrown, self._tweaked, self._extended, self._pruned])
        return self._supplied(grafted(program, place.path, mutation(place)), _never_made(program))

    def _supplied(self, program: Term, known: set[float]) -> Term:
        """A chemical that nothing makes reads 0 for ever, so a new use of one comes with a random source."""
        for index in sorted(_never_made(program) - known):
            source = Term("SETP", (Term(index), self._subtree("value", 1)))
            program = _sequence([*_steps(program), source])
        return program

    def _regrown(self, place: Place) -> Term:
        return self._subtree(place.role)

    def _tweaked(self, place: Place) -> Term:
        """A nearby number, or another instruction on the same arguments."""
        term, role = place.term, place.role
        if isinstance(term.head, float):
            if role in CHEMICALS or not term.head:
                return self._number(role)
            return Term(float(f"{term.head * self.rng.lognormal(0, 0.4):.{DIGITS}g}"))
        roles = _roles(term.head, role)
        alike = [
            head for head in HEADS[role] if head not in (NUMBER, term.head) and _roles(head, role) == roles
        ]
        return Term(self._one_of(alike), term.arguments) if alike else term

    def _extended(self, place: Place) -> Term:
        """A further action, or a new instruction around the term."""
        if place.role == "action":
            return self._beside(place.term, self._subtree("action"))
        outer = self._subtree(place.role)
        holes = [hole.path for hole in places(outer, place.role) if hole.role == place.role]
        return grafted(outer, self._one_of(holes[1:] or holes), place.term)

    def _pruned(self, place: Place) -> Term:
        """One action fewer, or a part of the term in place of the whole."""
        if place.term.head == "PROG3":
            arguments = list(place.term.arguments)
            del arguments[self.rng.integers(len(arguments))]
            return _sequence(arguments)
        parts = [part.term for part in places(place.term, place.role) if part.role == place.role]
        return self._one_of(parts[1:] or parts)

    def _beside(self, old: Term, new: Term) -> Term:
        actions = _steps(old)
        actions.insert(self.rng.integers(len(actions) + 1), new)
        return _sequence(actions)

    def _subtree(self, role: Role, depth: int = DEPTH) -> Term:
        heads = HEADS[role]
        if depth <= 0:
            heads = {head: weight for head, weight in heads.items() if head in LEAVES} or {"SETP": 1}
        weights = np.cumsum(list(heads.values()))
        head = list(heads)[weights.searchsorted(self.rng.uniform(0, weights[-1]))]
        if head == NUMBER:
            return self._number(role)
        return Term(head, tuple(self._subtree(inner, depth - 1) for inner in _roles(head, role)))

    def _number(self, role: Role) -> Term:
        if role in CHEMICALS:
            return Term(self._one_of(self.slots) / 10)
        return Term(int(self.rng.integers(0, 10, endpoint=True)) / 10)

    def _one_of(self, choices: Sequence[T]) -> T:
        return choices[int(self.rng.integers(len(choices)))]


def _roles(head: str, role: Role) -> list[Role]:
    """Those of an instruction's arguments, where it has this role itself."""
    instruction = INSTRUCTIONS[head]
    if head in SEQUENCES:
        actions: list[Role] = ["action"] * (len(instruction.arguments) - 1)
        return [*actions, role]
    if instruction.group == "body" and head != "SETCOLP":
        return ["drive"]
    if instruction.group == "logic":
        role = "test" if head in ("AND", "OR", "NOT") else "operand"
    return [ROLE_OF_ARGUMENT.get(name, role) for name in instruction.arguments]


def _never_made(program: Term) -> set[float]:
    """The chemicals that are read, or act on the body, but that no instruction fills."""
    used, made = set(), set()
    for term in program.terms():
        if term.arguments and isinstance(index := term.arguments[0].head, float):
            if term.head in ("SETP", "ADDPAR"):
                made.add(index)
            elif term.head == "GETP" or _roles(str(term.head), "action") == ["drive"]:
                used.add(index)
    return used - made


def _steps(action: Term) -> list[Term]:
    """As a sequence that has room for one more."""
    return list(action.arguments) if action.head == "PROG2" else [action]


def _sequence(actions: list[Term]) -> Term:
    if len(actions) > len(INSTRUCTIONS["PROG3"].arguments):
        half = len(actions) // 2
        actions = [_sequence(actions[:half]), _sequence(actions[half:])]
    return Term(f"PROG{len(actions)}", tuple(actions))
