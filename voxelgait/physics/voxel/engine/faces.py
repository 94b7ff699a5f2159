"""A solid's surface in contact: its nodes touch the exposed faces of other voxels.

A face belongs to its lowest corner, so a node has at most one for each axis. It is the bilinear patch
x(s, t), with s and t from 0 to 1 along the next axis and the last one.
"""

import math

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined, sealed
from voxelgait.physics.spatial import Vec
from voxelgait.physics.voxel.engine.data import Model, State, point_of
from voxelgait.physics.voxel.engine.lanes import wide
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.vectors import components, cross, dot, norm, vector, zero

Four = tuple[int, int, int, int]
# A face answers for a stretch that is shifted a little against it. A node that meets another exactly, as
# between two like cubes, then has one contact and not four. Stretches overlap, so that a bend opens no crack.
_BEFORE, _SEAM, _BEYOND = -0.07, 0.97, 1.07
_DEEPEST = 0.7  # of the wall. A node that is further behind a face is on the wall's other side.
_RIM = 0.15  # voxels from where a face meets one that looks another way
# The largest cosine between the normals of surfaces that touch. At a rim, a side must slide by unhindered.
_FACING, _FACING_AT_RIM = 0.3, -0.3
_OWN_WALL = 2  # voxels


class Faces(Struct):
    exposed: Array  # (places,) 1 for a node on the surface
    sides: Array  # (places, 3) which way along each axis the node's face looks, or 0 if it has none
    outward: Array  # (places, 3) the sum of the normals of all faces around the node, at rest


@inlined
def corners_of(model: Model, owner: int, axis: int) -> Four:
    """At (0, 0), (1, 0), (0, 1) and (1, 1)."""
    along_s, along_t = 2 * ((axis + 1) % 3) + 1, 2 * ((axis + 2) % 3) + 1
    second = wide(model.neighbours[owner, along_s])
    return (
        wide(owner),
        second,
        wide(model.neighbours[owner, along_t]),
        wide(model.neighbours[second, along_t]),
    )


@sealed
def ball_around(model: Model, state: State, faces: Faces, place: int, world: int) -> tuple[Vec, float]:
    """The centre and radius of one that holds a node and its faces, and what counts as touching them."""
    low = high = point_of(model, state, place, world)
    for axis in range(3):
        if faces.sides[place, axis]:
            for corner in corners_of(model, place, axis):
                point = point_of(model, state, corner, world)
                low, high = min(low, point), max(high, point)
    across = (_BEYOND - 0.5) * norm(high - low)
    return components(0.5 * (low + high)), across and math.sqrt(across * across + _DEEPEST**2)


@inlined
def in_own_wall(model: Model, faces: Faces, place: int, owner: int, axis: int) -> bool:
    """Whether the node is in the face's own wall. However thin that is stretched, they never touch."""
    cells, furthest = model.cells, 0
    for way in range(3):
        furthest = max(furthest, abs(cells[place, way] - cells[owner, way]))
    behind = (cells[place, axis] - cells[owner, axis]) * faces.sides[owner, axis] < 0
    own_wall = behind and furthest <= _OWN_WALL and model.groups[place] == model.groups[owner]
    return bool(own_wall or place in corners_of(model, owner, axis))


@sealed
def over_face(
    model: Model, state: State, faces: Faces, point: Vec, owner: int, axis: int, world: int
) -> tuple[float, float, float, Vec, float, bool]:
    """A point's s, t and height, the normal, its way to the face's stretch, and whether it is at a rim."""
    corners = corners_of(model, owner, axis)
    start = point_of(model, state, corners[0], world)
    a = point_of(model, state, corners[1], world) - start
    b = point_of(model, state, corners[2], world) - start
    warp = point_of(model, state, corners[3], world) - start - a - b
    offset = vector(point) - start
    s = t = near_s = near_t = 0.5
    for _ in range(2):  # Gauss-Newton
        near_s, near_t = min(max(s, 0.0), 1.0), min(max(t, 0.0), 1.0)
        by_s, by_t = a + warp * near_t, b + warp * near_s
        left, normal = offset - by_s * near_s - b * near_t, cross(by_s, by_t)
        per_squared_area = 1 / (dot(normal, normal) + 1e-12)
        s = near_s + dot(cross(left, by_t), normal) * per_squared_area
        t = near_t + dot(cross(by_s, left), normal) * per_squared_area
    area = math.sqrt(dot(normal, normal) + 1e-12)
    normal *= faces.sides[owner, axis] * area * per_squared_area
    height = dot(left, normal)
    out_s, in_s = _across(model, faces, owner, axis, (axis + 1) % 3, s, area / norm(by_t))
    out_t, in_t = _across(model, faces, owner, axis, (axis + 2) % 3, t, area / norm(by_s))
    # Rubber keeps its volume, so a stretched face has a thin wall. Near a rim, the face beyond it is nearer.
    inside = min(in_s, in_t)
    deepest = min(_DEEPEST / max(area, 1.0), 0.5 * (inside + _RIM))
    outside = max(max(out_s, out_t), 0.7 * (-height - deepest))
    return s, t, height, components(normal), outside, inside < _RIM


@inlined
def _across(
    model: Model, faces: Faces, owner: int, axis: int, way: int, share: float, length: float
) -> tuple[float, float]:
    """Along one way over a face: how far a point is outside its stretch, and how far inside its rims."""
    behind, ahead = model.neighbours[owner, 2 * way], model.neighbours[owner, 2 * way + 1]
    side, inside, last = faces.sides[owner, axis], math.inf, _SEAM
    if behind < 0 or faces.sides[behind, axis] != side:
        inside = share
    if faces.sides[ahead, axis] != side:
        inside, last = min(inside, 1 - share), _BEYOND
    return max(_BEFORE - share, share - last) * length, inside * length


@sealed
def faces_against(
    model: Model, state: State, faces: Faces, place: int, world: int, normal: Vec, at_rim: bool
) -> bool:
    """Whether the surface at a node looks against this normal. Its own is turned as its edges are."""
    here = point_of(model, state, place, world)
    x = y = z = zero()
    for axis in range(3):
        behind, ahead = model.neighbours[place, 2 * axis], model.neighbours[place, 2 * axis + 1]
        edge = here if ahead < 0 else point_of(model, state, ahead, world)
        edge -= here if behind < 0 else point_of(model, state, behind, world)
        x, y, z = y, z, edge * (1.0 if min(behind, ahead) < 0 else 0.5)
    rest = faces.outward[place]
    own = cross(y, z) * rest[0] + cross(z, x) * rest[1] + cross(x, y) * rest[2]
    return bool(dot(own, vector(normal)) <= (_FACING_AT_RIM if at_rim else _FACING) * norm(own))
