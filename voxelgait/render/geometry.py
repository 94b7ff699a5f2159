"""Turns each sort of shape into triangles, so that one shader draws them all."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from voxelgait.physics.frame import Array, Boxes, Cylinders, Lines, Mesh, Shapes, Spheres
from voxelgait.render.camera import box_corners

QUAD = np.array([0, 1, 2, 0, 2, 3])
QUAD_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
BOX_FACES = np.array([(0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6)])
# Larger meshes are rounded without being subdivided: their faces are only a few pixels wide.
MOST_SUBDIVIDED = 4000
LINE_RADIUS, SHAFT_RADIUS, HEAD_RADIUS, HEAD_LENGTH = 0.9, 1.5, 5.5, 14.0  # in pixels

# An outline to be turned about an axis. Each row is a ring: which end it belongs to, its distance
# along the axis from that end, its radius, and its normal's parts along and across the axis.
Profile = tuple[tuple[float, float, float, float, float], ...]


@dataclass(frozen=True, eq=False)
class Triangles:
    """n shapes of k vertices each."""

    positions: Array  # (n, k, 3)
    normals: Array  # (n, k, 3)
    indices: Array  # into one shape's k vertices
    marks: Array | None = None  # (n, k, 3): place in an outlined quadrilateral, and ambient occlusion
    swell: Array | None = None  # (n, k, 4): an offset in pixels, and the most metres that a pixel may span


def triangulate(shapes: Shapes, smooth: bool = False) -> Triangles:
    match shapes:
        case Mesh() if shapes.faces.shape[1] == 3:
            return _shaded(shapes.vertices, shapes.faces, np.arange(3))
        case Mesh():
            return _rounded(shapes) if smooth else _blocky(shapes.vertices, shapes.faces)
        case Boxes():
            return _boxes(shapes)
        case Spheres():
            return _rods(shapes.centres, shapes.centres, shapes.radii, rounded=True)
        case Cylinders():
            # Capsules that meet at a joint share a sphere, which would flicker if both were the same size.
            thinner = 1 - 0.012 * shapes.rounded * (np.arange(len(shapes.radii)) % 2)
            return _rods(shapes.starts, shapes.ends, shapes.radii * thinner, shapes.rounded)
        case Lines():
            return _lines(shapes)
    raise TypeError(f"Cannot draw {type(shapes).__name__}.")


def _blocky(vertices: Array, faces: Array) -> Triangles:
    corners = vertices[faces]
    normals = _face_normals(corners)
    # A corner is in shade as far as the faces that meet there rise above this one.
    around = _vertex_means(corners.mean(1), faces, len(vertices)) - vertices
    rise = np.einsum("nkj,nj->nk", around.astype(np.float32)[faces], normals)
    diagonal = np.linalg.norm((corners[:, 2] - corners[:, 0]).astype(float), axis=1, keepdims=True)
    marks = np.empty(corners.shape, np.float32)
    marks[..., :2], marks[..., 2] = QUAD_CORNERS, np.clip(5 * rise / (diagonal + 1e-30), 0, 1)
    return Triangles(corners, np.broadcast_to(normals[:, None], corners.shape), QUAD, marks)


def _rounded(mesh: Mesh) -> Triangles:
    """Splitting each face in four and averaging is one round of Catmull and Clark's subdivision."""
    vertices, faces, count = mesh.vertices, mesh.faces, len(mesh.faces)
    if count <= MOST_SUBDIVIDED:
        ends = np.sort(np.stack([faces, np.roll(faces, -1, 1)], 2), 2).reshape(-1, 2).astype(np.int64)
        _, first, edge = np.unique(ends @ (len(vertices), 1), return_index=True, return_inverse=True)
        middles = len(vertices) + edge.reshape(-1, 4)
        centres = np.repeat(len(vertices) + len(first) + np.arange(count), 4).reshape(-1, 4)
        vertices = np.concatenate([vertices, vertices[ends[first]].mean(1), vertices[faces].mean(1)])
        faces = np.stack([faces, middles, centres, np.roll(middles, 1, 1)], 2).reshape(-1, 4)
    shaded = _shaded(_vertex_means(vertices[faces].mean(1), faces, len(vertices)), faces, QUAD)
    indices = (QUAD + 4 * np.arange(len(faces) // count)[:, None]).ravel()
    return Triangles(shaded.positions.reshape(count, -1, 3), shaded.normals.reshape(count, -1, 3), indices)


def _shaded(vertices: Array, faces: Array, indices: Array) -> Triangles:
    corners = vertices[faces]
    flat = _face_normals(corners)[:, None]
    blended = _unit(_vertex_means(flat[:, 0], faces, len(vertices)))[faces]
    is_crease = (blended * flat).sum(2, keepdims=True) < 0.75
    return Triangles(corners, np.where(is_crease, flat, blended), indices)


def _boxes(boxes: Boxes) -> Triangles:
    corners = box_corners(-0.5, 0.5)[BOX_FACES.ravel()] * boxes.sizes[:, None]
    normals = np.broadcast_to(np.repeat(np.kron(np.eye(3), [[-1], [1]]), 4, 0), corners.shape)
    if boxes.rotations is not None:
        corners, normals = corners @ boxes.rotations.mT, normals @ boxes.rotations.mT
    marks = np.broadcast_to(np.tile(np.c_[QUAD_CORNERS, np.zeros(4)], (6, 1)), corners.shape)
    return Triangles(
        corners + boxes.centres[:, None], normals, (QUAD + 4 * np.arange(6)[:, None]).ravel(), marks
    )


def _rods(starts: Array, ends: Array, radii: Array, rounded: bool) -> Triangles:
    sides = next((sides for most, sides in ((12, 32), (60, 20), (400, 12)) if len(starts) <= most), 8)
    profile: Profile = _capsule(sides // 4) if rounded else _tube(1.0, 0.0)
    if not rounded and len(starts) > 12 and (5 * radii < np.linalg.norm(ends - starts, axis=1)).all():
        profile, sides = profile[2:4], 6  # cords, such as seams: software OpenGL pays for every triangle
    anchors, offsets, normals, indices = _turned(profile, sides, starts, ends)
    return Triangles(anchors + offsets * np.reshape(radii, (-1, 1, 1)), normals, indices)


def _lines(lines: Lines) -> Triangles:
    profile: Profile = _tube(LINE_RADIUS, 0.0)[2:4]
    most = np.full(len(lines.starts), 1e30)
    if lines.arrows:
        head = ((1, -HEAD_LENGTH, HEAD_RADIUS, along, across) for along, across in ((-1, 0), (0.4, 0.9)))
        profile = (*_tube(SHAFT_RADIUS, -HEAD_LENGTH)[:5], *head, (1, 0, 0, 0.4, 0.9))
        most = np.linalg.norm(lines.ends - lines.starts, axis=1) / (1.5 * HEAD_LENGTH)  # short arrows shrink
    anchors, offsets, normals, indices = _turned(profile, 10 if lines.arrows else 4, lines.starts, lines.ends)
    swell = np.concatenate([offsets, np.broadcast_to(most[:, None, None], (*offsets.shape[:2], 1))], 2)
    return Triangles(anchors, normals, indices, swell=swell)


def _tube(radius: float, cut: float) -> Profile:
    start = (0, 0, 0, -1, 0), (0, 0, radius, -1, 0), (0, 0, radius, 0, 1)
    return *start, (1, cut, radius, 0, 1), (1, cut, radius, 1 if cut == 0 else -1, 0), (1, cut, 0, 1, 0)


@cache
def _capsule(rings: int) -> Profile:
    angles = [(end, (end - 1 + ring / rings) * np.pi / 2) for end in (0, 1) for ring in range(rings + 1)]
    return tuple((end, np.sin(a), np.cos(a), np.sin(a), np.cos(a)) for end, a in angles)


def _turned(profile: Profile, sides: int, starts: Array, ends: Array) -> tuple[Array, Array, Array, Array]:
    """For each vertex: the end that it belongs to, its offset from there and its normal. Then the indices."""
    at_end, offsets, normals, indices = _template(profile, sides)
    along = _unit(ends - starts)
    along[~along.any(1), 2] = 1
    across = _unit(np.cross(along, np.where(np.abs(along[:, 2:]) < 0.9, (0, 0, 1), (1, 0, 0))))
    axes = np.stack([across, np.cross(along, across), along], 1)
    return np.stack([starts, ends], 1).astype(np.float32)[:, at_end], offsets @ axes, normals @ axes, indices


@cache
def _template(profile: Profile, sides: int) -> tuple[Array, Array, Array, Array]:
    end, along, radius, normal_along, normal_across = np.repeat(profile, sides, 0).T
    angle = np.tile(np.arange(sides) * 2 * np.pi / sides, len(profile))
    circle = np.c_[np.cos(angle), np.sin(angle)]
    grid = np.arange(len(angle)).reshape(-1, sides)
    beside = np.roll(grid, -1, 1)
    quads = np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], 2).reshape(-1, 4)
    offsets, normals = (
        np.c_[circle * radius[:, None], along],
        np.c_[circle * normal_across[:, None], normal_along],
    )
    return end.astype(int), offsets.astype(np.float32), normals.astype(np.float32), quads[:, QUAD].ravel()


def _face_normals(corners: Array) -> Array:
    return _unit(np.cross(corners[:, 2] - corners[:, 0], corners[:, -1] - corners[:, 1]))


def _vertex_means(per_face: Array, faces: Array, count: int) -> Array:
    """For each vertex, the mean over the faces that meet there."""
    users = faces.ravel()
    sums = [np.bincount(users, np.repeat(column, faces.shape[1]), count) for column in per_face.T]
    return np.stack(sums, 1) / np.maximum(np.bincount(users, minlength=count), 1)[:, None]


def _unit(vectors: Array) -> Array:
    vectors = vectors.astype(float)  # the squared area of a micrometre's face underflows in float32
    lengths = np.sqrt(np.einsum("...j,...j->...", vectors, vectors))[..., None]
    return (vectors / np.maximum(lengths, 1e-300)).astype(np.float32)
