"""From a gene tree back to text, which parses to the same tree."""

import numpy as np

from voxelgait.physics.graph.genes import Term

INDENT = "  "
WIDTH = 46  # characters, which the gene editor shows without wrapping


def as_line(term: Term) -> str:
    if isinstance(term.head, float):
        return np.format_float_positional(term.head, trim="-")  # the language has no exponents
    if len(term.arguments) == 1 and not term.arguments[0].arguments:
        return f"{term.head} {as_line(term.arguments[0])}"
    if term.arguments:
        return f"{term.head} ( {' '.join(map(as_line, term.arguments))} )"
    return term.head


def as_text(term: Term, indent: str = "") -> str:
    """Laid out for reading: a line for each step of a sequence, and for each argument of a long term."""
    line = indent + as_line(term)
    if not term.arguments or (len(line) <= WIDTH and term.head not in ("PROG2", "PROG3")):
        return f"{line}\n"
    arguments = "".join(as_text(argument, indent + INDENT) for argument in term.arguments)
    return f"{indent}{term.head} (\n{arguments}{indent})\n"
