"""Strain and stress from the table of a tensile test."""

import re
from typing import NamedTuple

from voxelgait.errors import FileError, VoxelgaitError
from voxelgait.io.measured.measurement import Choices
from voxelgait.io.measured.table import Column, Table, listed
from voxelgait.physics.frame import Array


class Quantity(NamedTuple):
    name: str
    si: str
    headings: str  # a pattern for the names of its columns


STRAIN = Quantity("engineering strain", "", "strain")
STRESS = Quantity("engineering stress", "Pa", "stress")
STROKE = Quantity("stroke", "m", "^(?!.*strain).*(stroke|extension|elongation|displacement|travel)")
FORCE = Quantity("force", "N", "force|load")
LONGEST_GAUGE, LARGEST_AREA = 2.0, 0.1  # m, m²; more was meant in millimetres


def pick_tensile(
    table: Table, choices: Choices, gauge_length: float | None = None, area: float | None = None
) -> tuple[Array, Array]:
    """Engineering strain, which stands in the place of time in `choices`, and stress in pascals.

    With a `gauge_length` in m, the table holds the stroke. With an `area` in m², it holds the force.
    """
    for name, size, most, unit in (
        ("gauge length", gauge_length, LONGEST_GAUGE, "m"),
        ("area", area, LARGEST_AREA, "m²"),
    ):
        if size is not None and not 0 < size <= most:
            raise VoxelgaitError(
                f"The {name} must be above 0 and at most {most:g} {unit}, not {size:g} {unit}."
            )
    along, load = quantities(gauge_length, area)
    x = _column(table, choices.time_column, along, "--strain-column")
    y = _column(table, choices.column, load, "--column")
    table.check_paired(x, y)
    if along is STRAIN and not choices.time_unit and x.si == STROKE.si:
        raise FileError(table.path, f"{x.label} is a stroke. Give the gauge length (--gauge-length).")
    if load is STRESS and not choices.unit and y.si == FORCE.si:
        raise FileError(table.path, f"{y.label} is a force. Give the specimen's cross-section (--area).")
    strain = table.numbers(x) * table.unit_of(x, along.si, choices.time_unit, "--strain-unit").factor
    stress = table.numbers(y) * table.unit_of(y, load.si, choices.unit, "--unit").factor
    return strain / (gauge_length or 1), stress / (area or 1)


def quantities(gauge_length: float | None, area: float | None) -> tuple[Quantity, Quantity]:
    """What the two columns hold, given what is known of the specimen."""
    return STRAIN if gauge_length is None else STROKE, STRESS if area is None else FORCE


def likely_columns(table: Table, quantity: Quantity) -> list[Column]:
    """Where there is no strain or stress, the stroke or force from which it follows.

    True strain and stress are not what a curve holds, and differ manyfold at large strains.
    """
    names = {column: column.name.lower() for column in table.columns}
    found = [c for c, name in names.items() if re.search(quantity.headings, name) and "true" not in name]
    raw = {STRAIN: STROKE, STRESS: FORCE}.get(quantity)
    return found or (likely_columns(table, raw) if raw else [])


def _column(table: Table, choice: str | int | None, quantity: Quantity, option: str) -> Column:
    if choice is not None:
        return table.column(choice)
    if len(likely := likely_columns(table, quantity)) != 1:
        question = f"which column holds the {quantity.name}?"
        raise FileError(table.path, f"{question} Choose one ({option}) of {listed(likely or table.columns)}.")
    return likely[0]
