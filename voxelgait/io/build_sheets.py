"""Pictures from which a robot of cubes can be put together and plumbed."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from voxelgait.io.figures import PAGE, saved_figure
from voxelgait.io.files import PathLike
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.editing.modules import module_cells
from voxelgait.physics.voxel.scene import VoxelScene

_ON_PAPER = np.array([(0.94, -0.2), (0.42, 0.45), (0, 0.95)])  # of x, y and z
_SEEN_FACES = np.array(
    [
        [(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)],
        [(1, 0, 0), (1, 1, 0), (1, 1, 1), (1, 0, 1)],
        [(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)],
    ]
)
_SHADES, EDGE_INK = ("#6fc0ca", "#4a9ba6", "#b5e2e7"), "#17363b"
_COLUMNS = "Cube", "Label", "Valve", "Layer", "Opens at", "Open for"


def write_build_sheet(scene: VoxelScene, title: str, path: PathLike) -> None:
    """A picture with numbered cubes, a plan of each layer, and each cube's valve and its timing."""
    boxes = _boxes(scene)
    floors = sorted({int(low[2]) for low, _ in boxes.values()})
    with saved_figure(path, PAGE, 4 + 0.2 * len(boxes)) as figure:
        figure.suptitle(title, fontsize=11)
        grid = figure.add_gridspec(
            len(floors) + 1, 2, height_ratios=[3.4 / len(floors)] * len(floors) + [0.2 * len(boxes) + 0.3]
        )
        _draw_cubes(figure.add_subplot(grid[:-1, 0]), scene)
        for layer, floor in enumerate(floors):
            _draw_plan(
                figure.add_subplot(grid[len(floors) - 1 - layer, 1]),
                boxes,
                floor,
                f"Layer {layer + 1}, from above",
            )
        rows = []
        for number, (key, (low, _)) in enumerate(boxes.items(), 1):
            module, timing = scene.modules[key], ["", ""]
            if channel := scene.gait.channels.get(module.channel or ""):
                timing = [f"{share * scene.gait.period:.2f} s" for share in (channel.phase % 1, channel.duty)]
            rows.append(
                [number, module.name or key, module.channel or "none", floors.index(low[2]) + 1, *timing]
            )
        table = figure.add_subplot(grid[-1, :])
        table.set_title(f"A cycle lasts {scene.gait.period:g} s.")
        table.table(rows, colLabels=_COLUMNS, cellLoc="center", edges="horizontal", loc="upper center")
        table.set_axis_off()


def write_gallery(scenes: Mapping[str, VoxelScene], path: PathLike) -> None:
    """Side by side, each under its title."""
    with saved_figure(path, 2 * len(scenes), 2) as figure:
        for axes, (title, scene) in zip(
            figure.subplots(1, len(scenes), squeeze=False)[0], scenes.items(), strict=True
        ):
            axes.set_title(title, loc="center")
            _draw_cubes(axes, scene)


def _boxes(scene: VoxelScene) -> dict[str, tuple[Array, Array]]:
    """The lowest cell and the size of each of the robot's modules."""
    in_robot = scene.voxels.module.take(scene.voxels.body.mask("")).keys
    cells = {key: module_cells(scene, key) for key in scene.modules if key in in_robot}
    return {key: (own.min(0), np.ptp(own, axis=0) + 1) for key, own in cells.items()}


def cube_faces(scene: VoxelScene) -> Iterator[tuple[Array, str, str]]:
    """The corners on paper, the colour and the label of each face that looks this way, from back to front."""
    numbered = enumerate(_boxes(scene).values(), 1)
    for number, (low, size) in sorted(numbered, key=lambda item: item[1][0] @ (1, -1, 1)):
        yield from zip(
            (low + _SEEN_FACES * size) @ _ON_PAPER, _SHADES, (f"{number}", "", f"{number}"), strict=True
        )


def _draw_cubes(axes: Any, scene: VoxelScene) -> None:
    for depth, (corners, shade, label) in enumerate(cube_faces(scene)):
        axes.fill(*corners.T, facecolor=shade, edgecolor=EDGE_INK, linewidth=0.7, zorder=2 * depth)
        axes.text(*corners.mean(0), label, ha="center", va="center", color=EDGE_INK, zorder=2 * depth + 1)
    axes.set_aspect("equal", "datalim")
    axes.set_axis_off()


def _draw_plan(axes: Any, boxes: Mapping[str, tuple[Array, Array]], floor: int, title: str) -> None:
    for number, (low, size) in enumerate(boxes.values(), 1):
        corners = (low + _SEEN_FACES[2] * size)[:, :2]
        if low[2] == floor:
            axes.fill(*corners.T, facecolor=_SHADES[2], edgecolor=EDGE_INK, linewidth=0.7)
            axes.text(*corners.mean(0), number, ha="center", va="center", fontsize=11)
        else:
            axes.fill(*corners.T, fill=False, edgecolor="#bbbbbb", linewidth=0.5, linestyle=":", zorder=0)
    axes.set_title(title, loc="center")
    axes.set_aspect("equal", "datalim")
    axes.set_axis_off()
