"""A pyqtgraph plot in the window's theme."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont

from voxelgait.app.theme import theme
from voxelgait.app.widgets.basic import tooltip
from voxelgait.io.measured import units

MEASURED, SIMULATED = 0, 1  # their colours, in every panel


class Plot(pg.PlotWidget):
    """Give it SI values: the axes choose mm or kPa. Curves keep following the theme.

    A colour is an index into the theme's series, the name of a theme colour such as "muted", or #rrggbb.
    """

    def __init__(
        self, x: str = "Time", x_unit: str = "s", y: str = "", y_unit: str = "", legend: bool = True
    ) -> None:
        super().__init__(axisItems={side: _Axis(side) for side in ("bottom", "left")}, enableMenu=False)
        self._styles: dict[Any, tuple[int | str, bool, bool]] = {}
        self.setMinimumSize(120, 80)
        self.plotItem.layout.setContentsMargins(2, 8, 10, 2)
        self.showGrid(x=True, y=True, alpha=0.13)
        self.key: Any = self.addLegend(offset=(8, 2), verSpacing=-6, labelTextSize="8pt") if legend else None
        self.label_x(x, x_unit)
        self.label_y(y, y_unit)
        self._restyle()
        theme.changed.connect(self._restyle)

    def label_x(self, name: str, unit: str = "") -> None:
        self.getAxis("bottom").name(name, unit)

    def label_y(self, name: str, unit: str = "") -> None:
        self.getAxis("left").name(name, unit)

    def put_legend_above(self, most_names: int) -> None:
        """In one line, where it hides no curve."""
        self.plotItem.layout.setContentsMargins(2, 18, 10, 2)
        self.key.setColumnCount(most_names)
        self.key.setParentItem(self.plotItem)
        self.key.layout.setContentsMargins(0, 0, 0, 0)
        self.key.anchor((0, 0), (0, 0), (44, -3))

    def curve(
        self,
        name: str = "",
        colour: int | str = 0,
        x: ArrayLike = (),
        y: ArrayLike = (),
        *,
        dashed: bool = False,
        dots: bool = False,
    ) -> Any:
        """Adds a PlotDataItem; update it with setData(x, y). NaN leaves a gap."""
        item = pg.PlotDataItem(np.asarray(x), np.asarray(y), name=tooltip(name) or None, connect="finite")
        item.opts["antialias"] = True
        self._styles[item] = colour, dashed, dots
        self._paint(item)
        self.addItem(item)
        return item

    def remove_curve(self, item: Any) -> None:
        del self._styles[item]
        self.removeItem(item)

    def clear_curves(self) -> None:
        for item in list(self._styles):
            self.remove_curve(item)

    def _paint(self, item: Any) -> None:
        colour, dashed, dots = self._styles[item]
        ink = theme.series(colour) if isinstance(colour, int) else getattr(theme.colours, colour, colour)
        if dots:
            item.setPen(None)
            item.setSymbol("o")
            item.setSymbolSize(5)
            item.setSymbolPen(None)
            item.setSymbolBrush(ink)
        else:  # a wider pen is many times slower to draw
            item.setPen(
                pg.mkPen(ink, width=1, style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
            )

    def _restyle(self) -> None:
        colours = theme.colours
        self.setBackground(colours.panel)
        for side in ("bottom", "left"):
            self.getAxis(side).setPen(colours.muted)
            self.getAxis(side).setTextPen(colours.muted)
        if self.key is not None:
            self.key.setLabelTextColor(colours.text)
            self.key.setBrush(pg.mkBrush(colours.panel + "c0"))
            for _, label in self.key.items:
                label.setText(label.text)
        for item in self._styles:
            self._paint(item)


class _Axis(pg.AxisItem):
    """Names its unit, and changes it to suit the range."""

    def __init__(self, side: str) -> None:
        self._name = self._unit = self._title = ""
        super().__init__(side)
        self.enableAutoSIPrefix(False)
        font = QFont()
        font.setPixelSize(11)
        self.setTickFont(font)
        self.labelStyle["font-size"] = "11px"
        self.setStyle(maxTickLevel=1, maxTextLevel=0 if side == "left" else 1)

    def name(self, name: str, unit: str) -> None:
        self._name, self._unit = name, unit
        self._retitle()

    def setRange(self, low: float, high: float) -> None:
        super().setRange(low, high)
        self._retitle()

    def _retitle(self) -> None:
        reach = max(map(abs, self.range))
        shown, size = (self._unit, 1.0) if self.logMode else units.for_axis(self._unit, reach)
        title = f"{self._name} ({shown})".strip() if shown else self._name
        if title != self._title:
            self._title = title
            self.setScale(1 / size)
            self.setLabel(tooltip(title))
            self.resizeEvent()  # centres the new label
