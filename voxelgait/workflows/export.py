"""Pictures and films of frames. None of this needs a display."""

import io
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import Image

from voxelgait.errors import FileError, VoxelgaitError
from voxelgait.io.files import PathLike, replacing
from voxelgait.jobs import Progress
from voxelgait.physics.frame import Array, Frame
from voxelgait.physics.model import rgba
from voxelgait.render import annotations
from voxelgait.render.camera import Camera
from voxelgait.render.colours import value_limits
from voxelgait.render.cropping import trimmed
from voxelgait.render.history import History, roomy_bounds
from voxelgait.render.look import WHOLE, Look, Shot
from voxelgait.render.offscreen import Offscreen

Size = tuple[int, int]
# A camera, or the name of a standard view from which to fit the scene into the picture.
Viewpoint = Camera | str | None
SIZE, PANEL_SIZE, PLAIN = (1280, 800), (640, 400), Look()
SMALLEST_SIDE, LARGEST_SIDE = 16, 8192
IMAGE_SUFFIXES, VIDEO_SUFFIXES = (".png", ".jpg", ".jpeg"), (".mp4", ".gif")
# A GIF's delays are hundredths of a second, and viewers stretch any that is shorter than two.
FASTEST_GIF, FASTEST_MP4 = 50, 240
MOST_VIDEO_FRAMES = 20_000
MOST_ACROSS, GAP = 4, 4  # a filmstrip's panels in a row, and the pixels between them


def render_image(
    frame: Frame, camera: Viewpoint = None, look: Look = PLAIN, size: Size = SIZE, trim: bool = False
) -> Array:
    """(height, width, 3) uint8, or 4 deep on a transparent ground.

    Without a camera, the frame is fitted into the picture. `trim` crops it to what it shows.
    """
    [shot] = _shots([frame], camera, look, size)
    return render_shot(shot, size, trim)


def render_shot(shot: Shot, size: Size = SIZE, trim: bool = False) -> Array:
    [pixels] = _pictures([shot], size, trim)
    return pixels


def save_image(
    path: PathLike,
    frame: Frame,
    camera: Viewpoint = None,
    look: Look = PLAIN,
    size: Size = SIZE,
    trim: bool = False,
) -> None:
    require_image(path, look)
    save_pixels(path, render_image(frame, camera, look, size, trim))


def save_shot(path: PathLike, shot: Shot, size: Size = SIZE, trim: bool = False) -> None:
    require_image(path, shot.look)
    save_pixels(path, render_shot(shot, size, trim))


def save_pixels(path: PathLike, pixels: Array) -> None:
    sort = "PNG" if require_suffix(path, IMAGE_SUFFIXES) == ".png" else "JPEG"
    # Encoded in memory: on a full disk, Pillow cuts a JPEG short and says nothing.
    Image.fromarray(pixels).save(encoded := io.BytesIO(), sort, quality=95)
    with replacing(path) as draft:
        draft.write_bytes(encoded.getvalue())


def save_video(
    path: PathLike,
    frames: Iterable[Frame],
    fps: float = 30,
    camera: Viewpoint = None,
    look: Look = PLAIN,
    size: Size = SIZE,
    follow: bool = True,
    progress: Progress | None = None,
) -> None:
    """An MP4 or a looping GIF, one picture for each frame. A generator's frames are not kept."""
    import av

    _require_rate(path, fps)
    require_video(path, look)
    is_gif = Path(path).suffix.lower() == ".gif"
    size = size if is_gif else (size[0] // 2 * 2, size[1] // 2 * 2)  # H.264 stores colour in blocks of 2 x 2
    require_size(size)
    with replacing(path) as draft, av.open(str(draft.absolute()), "w") as film:
        stream = film.add_stream("gif" if is_gif else "h264", Fraction(fps).limit_denominator(1000))
        assert isinstance(stream, av.VideoStream)
        (stream.width, stream.height), stream.pix_fmt = size, "pal8" if is_gif else "yuv420p"
        stream.options = {} if is_gif else {"crf": "18", "preset": "veryfast"}
        shots = _shots(frames, camera, look, size, follow)
        for number, pixels in enumerate(_pictures(shots, size)):
            picture = av.VideoFrame.from_ndarray(
                *((_indexed(pixels), "pal8") if is_gif else (pixels, "rgb24"))
            )
            picture.pts = number
            film.mux(stream.encode(picture))
            if progress and isinstance(frames, Sequence):
                progress.report((number + 1) / len(frames))
            elif progress:
                progress.check()
        film.mux(stream.encode())


def save_filmstrip(
    path: PathLike,
    frames: Sequence[Frame],
    camera: Viewpoint = None,
    look: Look = PLAIN,
    count: int = 6,
    size: Size = PANEL_SIZE,
    progress: Progress | None = None,
    trim: bool = False,
) -> None:
    require_image(path, look)
    save_pixels(path, render_filmstrip(frames, camera, look, count, size, progress, trim))


def render_filmstrip(
    frames: Sequence[Frame],
    camera: Viewpoint = None,
    look: Look = PLAIN,
    count: int = 6,
    size: Size = PANEL_SIZE,
    progress: Progress | None = None,
    trim: bool = False,
) -> Array:
    """Evenly spaced moments from one fixed camera, each of `size` and with its time, beside one legend.

    A camera gives the side to look from; its distance is chosen to keep the whole run in view.
    `trim` crops all the moments alike, to what any of them shows.
    """
    _require_frames(frames)
    chosen = at_times(frames, np.linspace(frames[0].time, frames[-1].time, min(count, len(frames))))
    each = replace(look, clock=True, legend=False)
    shots = list(_shots(chosen, _overview(chosen, camera, each, size), each, size))
    panels = []
    for pixels in _pictures(shots, size, trim):
        panels.append(Image.fromarray(pixels))
        if progress:
            progress.report(len(panels) / len(shots))
    sheet = _tiled(panels)
    if look.legend and (scale := annotations.colour_scale(shots[-1])):
        # The sheet is printed smaller than one of its panels would be.
        ratio = max(lettering(size), min(lettering(sheet.size), 1.5 * lettering(size)))
        key = annotations.legend_patch(scale, look.theme, ratio)
        sheet = _beside(sheet, Image.fromarray(key.rgba), look.theme.sky)
    return np.asarray(sheet)


def video_times(path: PathLike, duration: float, fps: float, speed: float | None = None) -> Array:
    """The simulated time of each picture of a video that plays `speed` times faster than real time."""
    _require_rate(path, fps)
    speed = natural_speed(duration) if speed is None else speed
    if not 0 < speed < math.inf:
        raise VoxelgaitError(f"A video's speed must be above 0, not {speed:g}.")
    if (count := duration / speed * fps) > MOST_VIDEO_FRAMES:
        raise VoxelgaitError(
            f"A video can have {MOST_VIDEO_FRAMES:,} frames, not {count:,.0f}. Raise its speed."
        )
    return np.linspace(0, duration, max(round(count), 1) + 1)


def natural_speed(duration: float) -> float:
    """Real time, unless that would be too brief or too long to watch."""
    return 1.0 if 1 <= duration <= 60 else duration / 10


def at_times(frames: Sequence[Frame], times: Array) -> list[Frame]:
    """The frame nearest to each time."""
    known = np.array([frame.time for frame in frames])
    return [frames[index] for index in np.searchsorted((known[1:] + known[:-1]) / 2, times).tolist()]


def require_suffix(path: PathLike, suffixes: Sequence[str]) -> str:
    if (suffix := Path(path).suffix.lower()) not in suffixes:
        raise FileError(path, f"should end in {' or '.join(suffixes)}.")
    return suffix


def require_image(path: PathLike, look: Look) -> None:
    if require_suffix(path, IMAGE_SUFFIXES) != ".png" and look.ground == "transparent":
        raise FileError(path, "cannot have a transparent ground: only a PNG can.")


def require_video(path: PathLike, look: Look) -> None:
    if look.ground == "transparent" or look.crop != WHOLE:
        raise FileError(path, "is a video, which cannot be cropped or have a transparent ground.")


def require_size(size: Size) -> None:
    if not all(SMALLEST_SIDE <= side <= LARGEST_SIDE for side in size):
        raise VoxelgaitError(
            f"A picture's sides must be {SMALLEST_SIDE} to {LARGEST_SIDE} pixels, not {size[0]} x {size[1]}."
        )


def lettering(size: Size) -> float:
    """How much larger than on the screen a picture's text and lines are."""
    return max(1.0, min(size[0] / 960, size[1] / 600))


def _pictures(shots: Iterable[Shot], size: Size, trim: bool = False) -> Iterator[Array]:
    require_size(size)
    with Offscreen() as screen:
        for shot in trimmed(screen, list(shots), size, lettering(size)) if trim else shots:
            left, top, right, bottom = shot.look.kept(size)
            if not (0 <= left < right <= size[0] and 0 <= top < bottom <= size[1]):
                raise VoxelgaitError(
                    f"A crop is left, top, right and bottom, from 0 to 1, not {shot.look.crop}."
                )
            yield screen.draw(shot, size, lettering(size))


def _shots(
    frames: Iterable[Frame], camera: Viewpoint, look: Look, size: Size, follow: bool = False
) -> Iterator[Shot]:
    require_size(size)
    known = frames if isinstance(frames, Sequence) else ()
    limits = value_limits(known)  # one colour scale throughout, where the whole run is at hand
    rest = iter(frames)
    first = [frame for frame in [next(rest, None)] if frame]
    _require_frames(first)
    history = History(first[0])
    if not isinstance(camera, Camera):
        camera = _overview(first if follow else known or first, camera, look, size)
    whole = size if history.is_in_view(camera, size) else None  # a close-up stays one
    for frame in chain(first, rest):
        history.add(frame)
        camera = history.following(camera, whole) if follow else camera
        shot = history.shot(camera, look)
        yield replace(shot, limits=limits or shot.limits)


def _tiled(panels: Sequence[Image.Image]) -> Image.Image:
    rows = math.ceil(len(panels) / MOST_ACROSS)
    columns = math.ceil(len(panels) / rows)
    width, height = (side + GAP for side in panels[0].size)
    sheet = Image.new(panels[0].mode, (columns * width - GAP, rows * height - GAP), "#ffffff00")
    for number, panel in enumerate(panels):
        sheet.paste(panel, (number % columns * width, number // columns * height))
    return sheet


def _beside(sheet: Image.Image, legend: Image.Image, ground: str) -> Image.Image:
    margin = annotations.MARGIN
    size = sheet.width + legend.width + 2 * margin, max(sheet.height, legend.height)
    wider = Image.new("RGBA", size, rgba(ground))
    wider.paste(sheet)
    wider.alpha_composite(legend, (sheet.width + margin, (wider.height - legend.height) // 2))
    return wider.convert(sheet.mode)


def _overview(frames: Sequence[Frame], camera: Viewpoint, look: Look, size: Size) -> Camera:
    if not isinstance(camera, Camera):
        camera = Camera(orthographic=camera not in (None, "iso")).looking_from(camera or "iso")
    margin = 1.6 if frames[0].legend and look.legend else 1.3  # a legend must not cover the body
    bounds = np.array([roomy_bounds(frame if look.markers else frame.without_markers()) for frame in frames])
    return replace(camera, up=frames[0].up).framing(bounds.min((0, 1)), bounds.max((0, 1)), size, margin)


def _require_rate(path: PathLike, fps: float) -> None:
    fastest = FASTEST_GIF if require_suffix(path, VIDEO_SUFFIXES) == ".gif" else FASTEST_MP4
    if not 0.1 <= fps <= fastest:
        raise VoxelgaitError(f"The frame rate must be from 0.1 to {fastest} a second, not {fps:g}.")


def _require_frames(frames: Sequence[Frame]) -> None:
    if not frames:
        raise VoxelgaitError("There is nothing to export. Run the simulation first.")


def _indexed(pixels: Array) -> tuple[Array, Array]:
    """In 256 colours: each pixel's index, and the palette as alpha, red, green, blue."""
    image = Image.fromarray(pixels).quantize(256, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
    colours = np.reshape(image.getpalette() or [], (-1, 3))
    palette = np.full((256, 4), 255, np.uint8)
    palette[: len(colours), 1:] = colours
    return np.asarray(image), palette
