"""Signals against time or against each other, as a figure for a paper."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from voxelgait.errors import VoxelgaitError
from voxelgait.io.figures import COLUMN, INKS, saved_figure, styled_figure
from voxelgait.io.files import PathLike
from voxelgait.io.measured import units as unit_names
from voxelgait.physics.frame import Array
from voxelgait.physics.trace import Trace
from voxelgait.workflows.names import axis_name, legend_names

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TIME = ""  # in place of a signal's name, which is never empty
INCH = 0.0254  # m
SMALLEST_SIDE, LARGEST_SIDE = 0.04, 0.5  # m
MOST_DOTS = 40  # a curve of so few samples shows each, since the lines between them are not data
QUANTITIES = {
    "m": "Displacement",
    "Pa": "Pressure, stress",
    "N": "Force",
    "J": "Energy",
    "rad": "Angle",
    "m³": "Volume",
}


@dataclass(frozen=True, eq=False)
class Curve:
    """Its values are in the units that the axes' labels name."""

    label: str  # in the legend; empty leaves it out
    x: Array
    y: Array
    colour: int = 0  # an index into the figures' inks
    dashed: bool = False


@dataclass(frozen=True)
class Graph:
    """Curves that share a y axis."""

    label: str
    curves: tuple[Curve, ...]


@dataclass(frozen=True)
class Chart:
    """Graphs above each other, over one x axis."""

    graphs: tuple[Graph, ...]
    x_label: str
    title: str = ""
    width: float = COLUMN * INCH  # m
    height: float = 0.065  # m

    @property
    def curves(self) -> list[Curve]:
        return [curve for graph in self.graphs for curve in graph.curves]

    def relabelled(self, y_labels: Sequence[str], legend: Sequence[str]) -> Self:
        """With a new label for each graph, and for each of `curves`."""
        renamed = dict(zip(self.curves, legend, strict=True))
        graphs = (
            Graph(label, tuple(replace(curve, label=renamed[curve]) for curve in graph.curves))
            for graph, label in zip(self.graphs, y_labels, strict=True)
        )
        return replace(self, graphs=tuple(graphs))


def chart_of(
    trace: Trace,
    signals: Sequence[str],
    units: Mapping[str, str],
    against: str = TIME,
    others: Mapping[str, Trace] | None = None,
) -> Chart:
    """A graph for each unit among the signals, in the multiple that suits it, such as mm or kPa.

    units    the SI unit of each signal, and of `against`
    against  the signal along the x axis; by default, time
    others   runs to compare with, by name; they are dashed, and drawn where they have the signals
    """
    legend = {k: v for alike in by_unit(signals, units).values() for k, v in legend_names(alike).items()}
    lines = {name: [Curve(legend[name], *points(trace, name, against), n)] for n, name in enumerate(signals)}
    for title, other in (others or {}).items():
        for n, name in enumerate(signals):
            if has_points(other, name, against):
                label = f"{legend[name]}, {title}"
                lines[name].append(Curve(label, *points(other, name, against), n, dashed=True))
    every = [curve for curves in lines.values() for curve in curves]
    if not any(np.isfinite(curve.x + curve.y).any() for curve in every):
        raise VoxelgaitError("There is nothing to plot. Choose a signal, and run the scene.")
    x_name, x_unit = (axis_name(against), units[against]) if against else ("Time", "s")
    x_label, x_size = _axis(x_name, x_unit, (curve.x for curve in every))
    graphs = []
    for unit, names in by_unit(signals, units).items():
        curves = [curve for name in names for curve in lines[name]]
        name = axis_name(names[0]) if len(names) == 1 else QUANTITIES.get(unit, "")
        label, size = _axis(name, unit, (curve.y for curve in curves))
        scaled = (
            replace(c, x=c.x / x_size, y=c.y / size, label=c.label if len(curves) > 1 else "") for c in curves
        )
        graphs.append(Graph(label, tuple(scaled)))
    return Chart(tuple(graphs), x_label, height=0.025 + 0.04 * len(graphs))


def by_unit(signals: Iterable[str], units: Mapping[str, str]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for name in signals:
        grouped.setdefault(units[name], []).append(name)
    return grouped


def has_points(trace: Trace, signal: str, against: str) -> bool:
    return signal in trace.signals and (against == TIME or against in trace.signals)


def points(trace: Trace, signal: str, against: str) -> tuple[Array, Array]:
    return trace.times if against == TIME else trace[against], trace[signal]


def save_chart(path: PathLike, chart: Chart) -> None:
    """As SVG, PDF or PNG at 300 dpi, by the path's suffix. In the first two, text stays text."""
    with saved_figure(path, *_inches(chart)) as figure:
        _draw(chart, figure)


def render_chart(chart: Chart, box: tuple[int, int]) -> Array:
    """(height, width, 4) uint8, as large as fits a box of pixels."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    width, height = _inches(chart)
    with styled_figure(width, height) as figure:
        figure.set_dpi(min(box[0] / width, box[1] / height))
        _draw(chart, figure)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        return np.array(canvas.buffer_rgba())


def _axis(name: str, unit: str, columns: Iterable[Array]) -> tuple[str, float]:
    """Its label, and the size of the unit that the label names."""
    reach = max(np.abs(values[np.isfinite(values)]).max(initial=0.0) for values in columns)
    shown, size = unit_names.for_axis(unit, reach)
    return f"{name} ({shown})".strip() if shown else name, size


def _inches(chart: Chart) -> tuple[float, float]:
    if not all(SMALLEST_SIDE <= side <= LARGEST_SIDE for side in (chart.width, chart.height)):
        raise VoxelgaitError(
            f"A figure's sides must be {SMALLEST_SIDE * 1e3:g} to {LARGEST_SIDE * 1e3:g} mm,"
            f" not {chart.width * 1e3:g} x {chart.height * 1e3:g}."
        )
    return chart.width / INCH, chart.height / INCH


def _draw(chart: Chart, figure: "Figure") -> None:
    stack = figure.subplots(len(chart.graphs), sharex=True, squeeze=False)[:, 0]
    for axes, graph in zip(stack, chart.graphs, strict=True):
        named = {}
        for curve in graph.curves:
            [line] = axes.plot(
                curve.x,
                curve.y,
                color=INKS[curve.colour % len(INKS)],
                linestyle="--" if curve.dashed else "-",
                marker="o" if len(curve.x) <= MOST_DOTS else "",
                markersize=2.5,
            )
            if curve.label:
                named[line] = curve.label
        axes.set_ylabel(graph.label)
        if named:  # above the graph, where it hides no curve
            longest = max(map(len, named.values()))
            columns = max(int(0.8 * chart.width / (0.011 + 0.0016 * longest)), 1)
            axes.legend(
                named, named.values(), loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, borderaxespad=0
            )
    stack[-1].set_xlabel(chart.x_label)
    if chart.title:
        figure.suptitle(chart.title, fontsize=9)
    figure.align_ylabels()
