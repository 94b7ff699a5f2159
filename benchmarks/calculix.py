"""Inflates the 60 mm cube with 5 mm walls in a CalculiX that the user supplies."""

import math
import resource
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path

import numpy as np

# A C3D20R's nodes in half steps of the grid: corners, and then the middles of edges.
_CORNERS = np.array([(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0), (0, 0, 2), (2, 0, 2), (2, 2, 2), (0, 2, 2)])
_EDGES = np.array(
    [(0, 1), (1, 2), (2, 3), (3, 0), (4, 5), (5, 6), (6, 7), (7, 4), (0, 4), (1, 5), (2, 6), (3, 7)]
)
_NODES = np.concatenate([_CORNERS, _CORNERS[_EDGES].sum(1) // 2])
_FACES = ("P6", "P4"), ("P3", "P5"), ("P1", "P2")  # behind and ahead, along each axis
_BULK = 40  # over the shear modulus, as in ours


def inflate_cube(
    program: str, yeoh: Mapping[str, float], kilopascals: float, across: int, whole: bool
) -> tuple[float, float]:
    """The face centre's displacement in mm, or NaN if it gave up, and the CPU seconds.

    The wall is one quadratic element thick, and half the cavity is `across` of them wide.
    """
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cube.inp").write_text("\n".join(_deck(yeoh, kilopascals, across, whole)) + "\n")
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        said = subprocess.run(
            [program, "cube"], cwd=folder, check=False, capture_output=True, text=True
        ).stdout
        spent = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
        if "*ERROR" in said:
            return math.nan, spent
        return float(Path(folder, "cube.dat").read_text().split()[-3]), spent


def _deck(yeoh: Mapping[str, float], kilopascals: float, across: int, whole: bool) -> Iterator[str]:
    """In mm and kPa."""
    span = range(-across - 1 if whole else 0, across + 1)
    cells = [cell for cell in product(span, repeat=3) if max(cell) == across or min(cell) < -across]
    numbers: dict[tuple[int, ...], int] = {}
    elements = [
        [numbers.setdefault(tuple(node), len(numbers) + 1) for node in (2 * np.array(cell) + _NODES).tolist()]
        for cell in cells
    ]
    yield "*NODE"
    for node, number in numbers.items():
        place = np.sign(node) * np.interp(np.abs(node), (0, 2 * across, 2 * across + 2), (0, 25, 30))
        yield f"{number}," + ",".join(f"{part:.8f}" for part in place)
    yield "*ELEMENT,TYPE=C3D20R,ELSET=ALL"
    for number, nodes in enumerate(elements, 1):
        yield ",".join(map(str, [number, *nodes[:15]])) + ",\n" + ",".join(map(str, nodes[15:]))
    c10, c20, c30 = (yeoh[name] / 1e3 for name in ("C10", "C20", "C30"))
    yield f"*NSET,NSET=PROBE\n{numbers[2 * across + 2, 0, 0]}\n*MATERIAL,NAME=RUBBER\n*HYPERELASTIC,YEOH"
    yield f"{c10:g},{c20:g},{c30:g},{1 / (_BULK * c10):g},1e9,1e9"
    yield "*SOLID SECTION,ELSET=ALL,MATERIAL=RUBBER\n*BOUNDARY"
    yield from (
        f"{number},{axis + 1}" for node, number in numbers.items() for axis in range(3) if not node[axis]
    )
    yield "*STEP,NLGEOM,INC=1000\n*STATIC\n0.1,1\n*DLOAD"
    for number, cell in enumerate(cells, 1):
        outer = [axis for axis in range(3) if not -across <= cell[axis] < across]
        if len(outer) == 1:
            yield f"{number},{_FACES[outer[0]][cell[outer[0]] < 0]},{kilopascals}"
    yield "*NODE PRINT,NSET=PROBE\nU\n*END STEP"
