"""What is written over a picture: legend, scale bar, axes, time and labels."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from voxelgait.physics.frame import Array
from voxelgait.physics.model import rgba
from voxelgait.render.colours import BADGE_INK, ColourScale, category_colour, round_up, value_limits
from voxelgait.render.look import Shot, Theme

AXIS_COLOURS = ("#e5534b", "#46a758", "#3e8bf0")
PREFIXES = {-4: "p", -3: "n", -2: "µ", -1: "m", 0: "", 1: "k", 2: "M", 3: "G", 4: "T"}
PREFIXED_UNITS = ("m", "Pa", "J", "N", "N·m", "m/s", "W")
MARGIN, TEXT, ROW, BAR_HEIGHT, MOST_ROWS = 12, 12, 18, 130, 12
CAPTION_HEIGHT, EXTREMES_WIDTH, AXES_SIDE, BADGE = 25, 104, 72, 21
NARROWEST = 230  # holds the axes beside the longest scale bar


@dataclass(frozen=True, eq=False)
class Patch:
    """A small picture with see-through parts."""

    rgba: Array

    @property
    def width(self) -> int:
        return self.rgba.shape[1]

    @property
    def height(self) -> int:
        return self.rgba.shape[0]


def lay_out(
    shot: Shot, scale: ColourScale | None, size: tuple[int, int], ratio: float, hint: str = ""
) -> Iterator[tuple[Patch, float, float]]:
    """Each patch, with its left and top in pixels."""
    for label in (*(shot.frame.labels if shot.look.markers else ()), *shot.labels):
        x, y = shot.camera.project(label.point, size)
        if np.isfinite(x) and label.badge is not None:
            patch = _badge(label.text, label.badge, ratio)
            yield patch, x - patch.width / 2, y - patch.height / 2
        elif np.isfinite(x):
            patch = _caption(label.text, shot.look.theme, ratio)
            yield patch, x + 10 * ratio, y - patch.height - 6 * ratio
    left, top, right, bottom = shot.look.kept(size)
    pixel = shot.camera.pixel_size(size[1] / ratio)
    for patch, x, y in _in_corners(shot, scale, (right - left, bottom - top), ratio, pixel, hint):
        yield patch, left + x, top + y


def colour_scale(shot: Shot) -> ColourScale | None:
    legend = shot.frame.legend
    return ColourScale.of(legend, shot.limits or value_limits([shot.frame])) if legend else None


def legend_patch(scale: ColourScale, theme: Theme, ratio: float) -> Patch:
    return (_categories if scale.legend.categories else _colour_bar)(scale, theme, ratio)


def room_needed(shot: Shot, ratio: float) -> Array:
    """For nothing to be written over the bodies: x and y pixels before them, after them, and in all."""
    look, scale = shot.look, colour_scale(shot)
    captions = (look.clock and shot.frame.timed) + bool(shot.frame.status)
    before = np.array([MARGIN, MARGIN + CAPTION_HEIGHT * captions])
    after = np.array([MARGIN, MARGIN + AXES_SIDE * 0.7 * look.scale])
    least = np.array([NARROWEST if look.scale or captions else 0.0, 0.0])
    if scale and look.legend:
        key = legend_patch(scale, look.theme, ratio)
        after[0] += max(key.width / ratio, EXTREMES_WIDTH) + MARGIN
        least[1] = key.height / ratio + 2 * CAPTION_HEIGHT + after[1]
    return np.array([before, after, least]) * ratio


def _in_corners(
    shot: Shot, scale: ColourScale | None, size: tuple[int, int], ratio: float, pixel: float, hint: str
) -> Iterator[tuple[Patch, float, float]]:
    """`pixel` is the length of one, in metres, before `ratio`."""
    (width, height), margin, theme = size, MARGIN * ratio, shot.look.theme
    room = width - 2 * margin
    if scale and shot.look.legend:
        key = legend_patch(scale, theme, ratio)
        room -= key.width + margin
        yield key, width - margin - key.width, margin
        if not scale.legend.categories and not scale.legend.limits and (now := value_limits([shot.frame])):
            least, most = (_quantity(value, scale.legend.unit) for value in now)
            extremes = _caption(f"max {most}\nmin {least}", theme, ratio)
            yield extremes, width - margin - extremes.width, margin + key.height + 2 * ratio
    top = margin
    for text in (
        f"t = {shot.frame.time:.{_decimals(shot.frame.time)}f} s" * (shot.look.clock and shot.frame.timed),
        shot.frame.status,
        hint,
    ):
        if text:
            patch = _caption(text, theme, ratio, int(room / ratio) // 20 * 20)
            yield patch, margin, top
            top += patch.height + 2 * ratio
    if shot.look.scale:
        directions = tuple(map(tuple, shot.camera.axes.T.round(2).tolist()))
        axes = _axes(directions, ratio)
        yield axes, margin / 2, height - margin / 2 - axes.height
        length = round_up(55 * pixel, (1, 2, 5, 10))
        bar = _scale_bar(length, round(length / pixel), theme, ratio)
        yield bar, width - margin - bar.width, height - margin - bar.height


def prefixed(magnitude: float, unit: str) -> tuple[float, str]:
    """The unit in which a magnitude reads best, and how many SI units that is."""
    if unit not in PREFIXED_UNITS or not magnitude > 0:
        return 1.0, unit
    power = min(max(math.floor(math.log10(magnitude) / 3 + 1e-9), min(PREFIXES)), max(PREFIXES))
    return 1000.0**power, PREFIXES[power] + unit


def _quantity(value: float, unit: str) -> str:
    factor, shown_in = prefixed(abs(value), unit)
    return f"{value / factor + 0:.3g} {shown_in}".replace("-", "−").strip()


@cache
def font(size: int) -> ImageFont.FreeTypeFont:
    """DejaVu Sans, which matplotlib ships and which has every unit's letters. Importing it would be slow."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return ImageFont.truetype(
        Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf", size
    )


class _Sheet:
    """Pillow's drawing, in units that do not depend on the display's scale."""

    def __init__(self, width: float, height: float, ratio: float, theme: Theme | None = None) -> None:
        self.ratio = ratio
        size = math.ceil(width * ratio), math.ceil(height * ratio)
        self.image = Image.new("RGBA", size)
        self._pen = ImageDraw.Draw(self.image)
        if theme:
            *sky, opacity = rgba(theme.sky)
            self.box(0, 0, width - 1, height - 1, (*sky, min(opacity, 205)), corner=5)

    def text(self, x: float, y: float, words: str, colour: str, anchor: str = "lm") -> None:
        self._pen.text(
            (x * self.ratio, y * self.ratio), words, colour, font(round(TEXT * self.ratio)), anchor
        )

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        colour: str | tuple[int, ...],
        corner: float = 0,
    ) -> None:
        corners = [round(value * self.ratio) for value in (x, y, x + width, y + height)]
        self._pen.rounded_rectangle(corners, corner * self.ratio, colour)

    def line(self, start: Array, end: Array, colour: str) -> None:
        self._pen.line((np.r_[start, end] * self.ratio).tolist(), colour, round(2 * self.ratio))

    def patch(self) -> Patch:
        return Patch(np.asarray(self.image))


def _width(text: str, ratio: float) -> float:
    return font(round(TEXT * ratio)).getlength(text) / ratio


def _decimals(time: float) -> int:
    return 2 if time == 0 else max(2, 1 - math.floor(math.log10(abs(time))))


@lru_cache(256)
def _caption(text: str, theme: Theme, ratio: float, widest: int = 400) -> Patch:
    lines = []
    for paragraph in text[:400].split("\n"):
        line, *words = paragraph.split(" ")
        for word in words:
            if _width(f"{line} {word}", ratio) + 14 > widest:
                lines.append(line)
                line = word
            else:
                line += f" {word}"
        lines.append(line)
    sheet = _Sheet(max(_width(line, ratio) for line in lines) + 14, 16 * len(lines) + 7, ratio, theme)
    for number, line in enumerate(lines):
        sheet.text(7, 11.5 + 16 * number, line, theme.ink)
    return sheet.patch()


@lru_cache(64)
def _badge(text: str, category: int, ratio: float) -> Patch:
    width = max(_width(text[:8], ratio) + 10, BADGE)
    sheet = _Sheet(width + 1, BADGE + 1, 2 * ratio)  # drawn double, since Pillow's curves are jagged
    sheet.box(0, 0, width, BADGE, "#ffffff", corner=BADGE / 2)
    sheet.box(1.5, 1.5, width - 3, BADGE - 3, category_colour(category), corner=BADGE / 2 - 1.5)
    sheet.text(width / 2 + 0.25, BADGE / 2 + 0.25, text[:8], BADGE_INK, "mm")
    return Patch(np.asarray(sheet.image.reduce(2)))


@lru_cache(16)
def _colour_bar(scale: ColourScale, theme: Theme, ratio: float) -> Patch:
    factor, unit = prefixed(max(-scale.low, scale.high), scale.legend.unit)
    title = _title(scale.legend.name) + (f" ({unit})" if unit else "")
    ticks = [f"{value / factor + 0:.3g}".replace("-", "−") for value in np.linspace(scale.high, scale.low, 5)]
    width = max(_width(title, ratio), 22 + max(_width(tick, ratio) for tick in ticks)) + 16
    sheet = _Sheet(width, BAR_HEIGHT + 46, ratio, theme)
    sheet.text(8, 13, title, theme.ink)
    column = scale.colours(np.linspace(scale.high, scale.low, round(BAR_HEIGHT * ratio)))
    sheet.image.paste(
        Image.fromarray(np.repeat(column[:, None], round(14 * ratio), 1)),
        (round(8 * ratio), round(34 * ratio)),
    )
    for number, tick in enumerate(ticks):
        sheet.text(30, 34 + BAR_HEIGHT * number / 4, tick, theme.ink)
    return sheet.patch()


@lru_cache(16)
def _categories(scale: ColourScale, theme: Theme, ratio: float) -> Patch:
    names = [" ".join(name.split())[:24] for name in scale.legend.categories]
    rows = names if len(names) <= MOST_ROWS else [*names[:MOST_ROWS], f"and {len(names) - MOST_ROWS} more"]
    title = _title(scale.legend.name)
    width = max(_width(title, ratio), 18 + max(_width(row, ratio) for row in rows)) + 16
    sheet = _Sheet(width, ROW * len(rows) + 30, ratio, theme)
    sheet.text(8, 13, title, theme.ink)
    for number, (row, colour) in enumerate(
        zip(rows, scale.colours(np.arange(len(rows))).tolist(), strict=True)
    ):
        if number < MOST_ROWS:
            sheet.box(8, 27 + ROW * number, 11, 11, tuple(colour), corner=2)
        sheet.text(26, 33 + ROW * number, row, theme.ink)
    return sheet.patch()


def _title(name: str) -> str:
    words = " ".join(name.replace("_", " ").split())
    return words[:1].upper() + words[1:40]


@lru_cache(4)
def _axes(directions: tuple[tuple[float, ...], ...], ratio: float) -> Patch:
    """Each of x, y and z as its parts to the right, up and towards the eye."""
    sheet, centre = (
        _Sheet(AXES_SIDE, AXES_SIDE, 2 * ratio),
        np.full(2, AXES_SIDE / 2),
    )  # drawn double, since Pillow's lines are jagged
    for axis in np.argsort([direction[2] for direction in directions]):
        way = np.array(directions[axis][:2]) * (1, -1)
        if (length := np.linalg.norm(way)) > 0.15:
            sheet.line(centre, centre + 22 * way, AXIS_COLOURS[axis])
            x, y = centre + way * (22 + 8 / length)
            sheet.text(x, y, "xyz"[axis], AXIS_COLOURS[axis], "mm")
    return Patch(np.asarray(sheet.image.reduce(2)))


@lru_cache(16)
def _scale_bar(length: float, pixels: int, theme: Theme, ratio: float) -> Patch:
    sheet = _Sheet(pixels + 1, 26, ratio)
    sheet.text(pixels / 2, 9, _quantity(length, "m"), theme.ink, "mm")
    for x, y, width, height in ((0, 21, pixels, 1), (0, 18, 0, 6), (pixels, 18, 0, 6)):
        sheet.box(x, y, width, height, theme.ink)
    return sheet.patch()
