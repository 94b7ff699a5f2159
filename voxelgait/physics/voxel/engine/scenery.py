"""How far a point is from an obstacle or from the terrain."""

import math

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined, sealed
from voxelgait.physics.records import Record, record
from voxelgait.physics.spatial import (
    Axes,
    Vec,
    add,
    along,
    cross,
    dot,
    norm,
    scale,
    sub,
    to_local,
    to_world,
    unit,
    vec,
)
from voxelgait.physics.voxel.engine.structs import Struct

SHAPES = ("box", "sphere", "cylinder")
BOX, SPHERE, CYLINDER = range(3)
# `bounds` is half the box around it in the world. `friction` is NaN if the voxel's own counts.
OBSTACLE = record("friction", whole="shape thin", centre=3, half=3, bounds=3, x=3, y=3, z=3)
NOTHING_NEAR = 1e9
# An obstacle that is thinner than this could slip between the voxels' balls, so it meets their bonds too,
# from up to this far from their centres. Both are in voxels.
THIN = BOND_REACH = 2.0
_HALVINGS = 16
_ON_EDGE = 1e-6  # voxels
_SAME_WALL = 0.999  # the cosine between two normals


class Obstacles(Struct):
    obstacles: Array  # (worlds, obstacles) OBSTACLE


class Ground(Struct):
    """See terrain.HeightField. The outermost cells are as good as endless."""

    xs: Array  # (worlds, x)
    ys: Array  # (worlds, y)
    heights: Array  # (worlds, x, y)
    frictions: Array  # (worlds,)


@inlined
def obstacle_axes(obstacle: Record) -> Axes:
    return vec(obstacle.x), vec(obstacle.y), vec(obstacle.z)


@sealed
def from_obstacle(obstacle: Record, point: Vec) -> tuple[float, Vec]:
    """The distance, which is negative inside, and the outward normal."""
    offset = sub(point, vec(obstacle.centre))
    if obstacle.shape == SPHERE:
        return norm(offset) - obstacle.half[0], unit(offset)
    x, y, z = to_local(obstacle_axes(obstacle), offset)
    out = sub((abs(x), abs(y), abs(z)), vec(obstacle.half))
    first = math.copysign(1.0, x), 0.0, 0.0
    if obstacle.shape == CYLINDER:  # a box with one side, which always faces the point
        radius = math.sqrt(x * x + y * y)
        out = radius - obstacle.half[0], -NOTHING_NEAR, out[2]
        first = (x / radius, y / radius, 0.0) if radius else first
    deepest = max(out[0], out[1], out[2])
    way = max(out[0], 0.0), max(out[1], 0.0), max(out[2], 0.0)
    if deepest <= 0:
        way = 1.0 * (out[0] == deepest), 1.0 * (out[1] == deepest), 1.0 * (out[2] == deepest)
    normal = along((0.0, math.copysign(way[1], y), math.copysign(way[2], z)), first, way[0])
    return norm(way) if deepest > 0 else deepest, to_world(obstacle_axes(obstacle), unit(normal))


@sealed
def under_bond(obstacle: Record, start: Vec, bond: Vec) -> tuple[float, float, Vec]:
    """The share of the way along a bond that is nearest to an obstacle, its distance, and the normal.

    The distance is NOTHING_NEAR if an end is nearest. Obstacles are convex, so its slope changes sign once.
    """
    falling = dot(from_obstacle(obstacle, start)[1], bond) < -_ON_EDGE
    if not falling or dot(from_obstacle(obstacle, add(start, bond))[1], bond) < _ON_EDGE:
        return 0.0, NOTHING_NEAR, bond
    share, stride = 0.5, 0.25
    for _ in range(_HALVINGS):
        share -= math.copysign(stride, dot(from_obstacle(obstacle, along(start, bond, share))[1], bond))
        stride *= 0.5
    distance, normal = from_obstacle(obstacle, along(start, bond, share))
    return share, distance if distance > 0 else NOTHING_NEAR, normal


@inlined
def _cells_within(lines: Array, middle: float, reach: float) -> tuple[int, int]:
    """The first cell that reaches this stretch, and one past the last."""
    low, high = 0, len(lines) - 1
    while high - low > 1:
        half = (low + high) >> 1
        if lines[half] < middle - reach:
            low = half
        else:
            high = half
    while high < len(lines) - 1 and lines[high] <= middle + reach:
        high += 1
    return low, high


@sealed
def highest_near(ground: Ground, world: int, point: Vec, reach: float) -> float:
    first_x, last_x = _cells_within(ground.xs[world], point[0], reach)
    first_y, last_y = _cells_within(ground.ys[world], point[1], reach)
    highest = -NOTHING_NEAR
    for i in range(first_x, last_x + 1):
        for j in range(first_y, last_y + 1):
            highest = max(highest, ground.heights[world, i, j])
    return highest


@inlined
def _triangle(ground: Ground, world: int, i: int, j: int, upper: int) -> tuple[Vec, Vec, Vec]:
    """Anticlockwise from above."""
    xs, ys, heights = ground.xs[world], ground.ys[world], ground.heights[world]
    lowest = xs[i], ys[j], heights[i, j]
    highest = xs[i + 1], ys[j + 1], heights[i + 1, j + 1]
    if upper:
        return lowest, highest, (xs[i], ys[j + 1], heights[i, j + 1])
    return lowest, (xs[i + 1], ys[j], heights[i + 1, j]), highest


@inlined
def _is_over(corners: tuple[Vec, Vec, Vec], normal: Vec, point: Vec) -> bool:
    """Whether a point is inside a triangle, seen along a direction."""
    for side in range(3):
        edge = sub(corners[(side + 1) % 3], corners[side])
        inside = dot(cross(edge, sub(point, corners[side])), normal)
        if inside < 0 and inside * inside > _ON_EDGE**2 * dot(edge, edge):
            return False
    return True


@sealed
def from_ground(ground: Ground, world: int, point: Vec, reach: float) -> tuple[float, Vec, float, Vec]:
    """The distance and normal of the nearest ground within reach; then of a hollow corner's other wall."""
    first_x, last_x = _cells_within(ground.xs[world], point[0], reach)
    first_y, last_y = _cells_within(ground.ys[world], point[1], reach)
    up = 0.0, 0.0, 1.0
    nearest, normal, second, second_normal = NOTHING_NEAR, up, NOTHING_NEAR, up
    foot, buried = point, False
    for for_second in range(2):
        for i in range(first_x, last_x):
            for j in range(first_y, last_y):
                for upper in range(2):
                    corners = _triangle(ground, world, i, j, upper)
                    area = cross(sub(corners[1], corners[0]), sub(corners[2], corners[0]))
                    if not dot(area, area):
                        continue
                    facing = unit(area)
                    height = dot(sub(point, corners[0]), facing)
                    if for_second:
                        middle = scale(add(add(corners[0], corners[1]), corners[2]), 1 / 3)
                        hollow = (
                            dot(facing, normal) < _SAME_WALL and dot(sub(middle, foot), normal) > _ON_EDGE
                        )
                        if (
                            hollow
                            and abs(height) < min(abs(second), reach)
                            and _is_over(corners, facing, point)
                        ):
                            second, second_normal = height, facing
                        continue
                    buried |= height < 0 and facing[2] > 0 and _is_over(corners, up, point)
                    if abs(height) < nearest:
                        away = (
                            scale(facing, height)
                            if _is_over(corners, facing, point)
                            else _from_rim(corners, point)
                        )
                        if norm(away) < nearest:
                            nearest, foot = norm(away), sub(point, away)
                            on_face = nearest - abs(height) < _ON_EDGE**2 or nearest < _ON_EDGE
                            normal = facing if on_face else scale(away, 1 / nearest)
        if buried and not for_second:
            nearest = -nearest
            normal = scale(normal, -1.0) if dot(normal, sub(point, foot)) > 0 else normal
    # In an order that stays the same from step to step, since each keeps its own memory.
    if second < NOTHING_NEAR and dot(sub(second_normal, normal), (0.01, 0.1, 1.0)) > 0:
        return second, second_normal, nearest, normal
    return nearest, normal, second, second_normal


@inlined
def _from_rim(corners: tuple[Vec, Vec, Vec], point: Vec) -> Vec:
    nearest = NOTHING_NEAR, 0.0, 0.0
    for side in range(3):
        edge, offset = sub(corners[(side + 1) % 3], corners[side]), sub(point, corners[side])
        away = along(offset, edge, -min(max(dot(offset, edge) / dot(edge, edge), 0.0), 1.0))
        nearest = away if dot(away, away) < dot(nearest, nearest) else nearest
    return nearest
