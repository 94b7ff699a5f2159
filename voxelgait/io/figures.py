"""The style and the files that all figures for a paper share. matplotlib loads with the first figure."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from voxelgait.errors import FileError
from voxelgait.io.files import PathLike, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES = {".svg": "SVG figure", ".pdf": "PDF figure", ".png": "PNG image"}
COLUMN, PAGE = 3.5, 7.16  # inches
# Okabe and Ito's, which the colour-blind can tell apart.
INKS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "lines.linewidth": 1.0,
    "legend.frameon": False,
    "text.parse_math": False,  # a name with dollars in it stays as it is
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",  # text, not outlines, so that it can be edited
    "savefig.dpi": 300,
}


@contextmanager
def styled_figure(width: float, height: float) -> Iterator["Figure"]:
    """An empty figure, sized in inches. The style holds until the block ends."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(STYLE):
        yield Figure((width, height), layout="constrained")


@contextmanager
def saved_figure(path: PathLike, width: float, height: float) -> Iterator["Figure"]:
    """A styled figure that is written, as SVG, PDF or PNG, when the block ends."""
    if Path(path).suffix.lower() not in FIGURES:
        raise FileError(path, f"a figure's name must end in {', '.join(FIGURES)}.")
    with styled_figure(width, height) as figure:
        yield figure
        # Drawn in memory: after a failed write, matplotlib's PDF writer raises other errors as it closes.
        figure.savefig(drawn := io.BytesIO(), format=Path(path).suffix[1:].lower())
    with replacing(path) as draft:
        draft.write_bytes(drawn.getvalue())
