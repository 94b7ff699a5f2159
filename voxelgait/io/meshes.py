"""Triangle meshes: STL and OBJ files turned into voxels, and a frame's surface written as STL."""

import io
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from voxelgait.errors import FileError, SceneError
from voxelgait.io import arrays, files, solids
from voxelgait.io.files import PathLike
from voxelgait.io.mesh_survey import Changes, Surface, contents_of, survey
from voxelgait.io.stl import read_stl
from voxelgait.physics.frame import Array, Boxes, Cylinders, Frame, Mesh, Shapes, Spheres
from voxelgait.physics.model import Cell, unused_key
from voxelgait.physics.scene import Scene, Source
from voxelgait.physics.voxel.cavities import Cavity
from voxelgait.physics.voxel.editing.hollowing import with_cavities_listed
from voxelgait.physics.voxel.markers import FIRST_MARKER
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import MAX_VOXELS, Voxels

FORMATS = {".stl": "STL mesh", ".obj": "OBJ mesh"}
MILLIMETRE = 0.001  # meshes name no unit; this is the one that CAD programs and slicers assume
DEFAULT_VOXELS_ALONG = 30
MOST_DEFAULT_VOXELS = 200_000  # a thin wall makes the default finer up to about this many
_SOUNDINGS = 48  # along each side of a cavity's box, to see whether the body is hollow there
REFINEMENTS = (1.0, 0.9, 0.8, 0.7, 0.57, 0.5)  # a slanted wall needs voxels of 1/√3 of its thickness


def mesh_extent(path: PathLike) -> Array:
    """The size along x, y and z, in the file's own units."""
    return _read_triangles(path).max((0, 1))


def voxelise(path: PathLike, voxel_size: float, *, unit: float = MILLIMETRE, material: str = "m1") -> Voxels:
    """The voxels whose centres lie inside a mesh, from cell (0, 0, 0). `unit` is the file's, in metres."""
    return _as_voxels(_filled(_read_triangles(path), voxel_size, unit, path), material, path)


def read_surface(path: PathLike, cavities: Sequence[PathLike] = ()) -> Surface:
    """`cavities` are meshes in the same coordinates. The body may be solid there, or hollow already."""
    body, linings = _read_placed(path), {Path(own): _read_placed(own) for own in cavities}
    low, high = body.min((0, 1)), body.max((0, 1))
    shells = [body]
    for name, lining in linings.items():
        slack = 0.01 * (high - low).max()
        if (lining.min((0, 1)) < low - slack).any() or (lining.max((0, 1)) > high + slack).any():
            raise FileError(
                name, f"reaches outside {Path(path).name}. Export both with one origin and one unit."
            )
        if _lies_in_solid(lining, body, name):
            alike = np.sign(_volume(lining)) == np.sign(_volume(body))
            shells.append((lining[:, ::-1] if alike else lining).clip(low, high))
    placed = tuple((name, lining - low) for name, lining in linings.items())
    return replace(survey(np.concatenate(shells) - low), linings=placed)


def _lies_in_solid(lining: Array, body: Array, path: Path) -> bool:
    low, span = lining.min((0, 1)), np.ptp(lining, axis=(0, 1))
    grid = (_SOUNDINGS,) * 3
    air, solid = (
        solids.inside((own - low) * (_SOUNDINGS / np.where(span, span, 1)), grid) for own in (lining, body)
    )
    if not air.any():
        raise FileError(path, "encloses nothing. A cavity's mesh must be closed.")
    return bool(solid[air].mean() > 0.5)


def _volume(triangles: Array) -> float:
    return float(np.linalg.det(triangles - triangles[0, 0]).sum() / 6)


def read_mesh(
    path: PathLike,
    voxel_size: float | None = None,
    unit: float = MILLIMETRE,
    cavities: Sequence[PathLike] = (),
) -> VoxelScene:
    """A body of voxels with an edge of `voxel_size`, from a file whose `unit` is this many metres.

    By default the voxels are no larger than the thinnest wall. scene.source says what was gained or lost.
    A body with closed chambers, its own or those of the meshes `cavities`, is of solid elements.
    """
    surface = read_surface(path, cavities)
    if voxel_size is None:
        voxel_size = default_voxel(surface, path) * unit
    voxels, named, notes = fill(surface, voxel_size, unit, "m1", path)
    size = " x ".join(f"{side * unit / MILLIMETRE:.4g}" for side in surface.extent)
    note = f"The mesh was taken as {size} mm, and filled with {voxel_size / MILLIMETRE:.3g} mm voxels."
    source = Source(format=Path(path).suffix[1:].upper(), warnings=(note, *notes))
    scene = arrays.shape_scene(path, voxels, voxels.bounds()[1].tolist(), source, voxel_size=voxel_size)
    return with_cavities_listed(scene.replace({"cavities": named}))


def fill(
    surface: Surface, voxel_size: float, unit: float, material: str, path: PathLike
) -> tuple[Voxels, dict[str, Cavity], list[str]]:
    """The voxels, a cavity for each lining, and in words what was gained or lost."""
    filled = _filled(surface.triangles, voxel_size, unit, path)
    notes, inside = _changes(surface, filled, voxel_size, unit).describe(), {}
    for name, lining in surface.linings:
        air = _filled(surface.triangles, voxel_size, unit, name, lining)
        inside[name], plugged = _line(filled, air, name)
        notes += [f"{plugged:,} voxels were added, to close the openings of {name.name}."] * bool(plugged)
    voxels, origin = _as_voxels(filled, material, path), np.argwhere(filled).min(0) if inside else 0
    cavities: dict[str, Cavity] = {}
    for name, cell in inside.items():
        cavities[unused_key(name.stem, cavities)] = Cavity(at=Cell(*(cell - origin).tolist()))
    if voxel_size > 1.01 * (wall := surface.thinnest_wall * unit):
        notes.append(f"The thinnest wall, {wall / MILLIMETRE:.3g} mm, is thinner than a voxel.")
    if not surface.is_closed:
        notes.append("The surface has a hole or a flipped face. Check that the file is whole.")
    return voxels, cavities, notes


def _line(filled: Array, air: Array, path: Path) -> tuple[Array, int]:
    """Empty a cavity's cells, and plug its openings, such as the inlet. Gives a cell and the plugs' count."""
    from scipy import ndimage

    air[[0, -1]] = air[:, [0, -1]] = air[:, :, [0, -1]] = False
    if not air.any():
        raise FileError(path, "encloses no voxel. Choose smaller voxels.")
    filled &= ~air
    spaces = ndimage.label(np.pad(~filled, 1, constant_values=True))[0][1:-1, 1:-1, 1:-1]
    plugs = ndimage.binary_dilation(air) & ~air & (spaces == 1)  # the first space is the outside
    filled |= plugs
    parts = ndimage.label(air)[0]
    return np.argwhere(parts == np.bincount(parts[air]).argmax())[0], int(plugs.sum())


def default_voxel(surface: Surface, path: PathLike) -> float:
    """In the file's units: the largest edge that fits the thinnest wall and keeps what the mesh encloses."""
    extent = surface.extent
    usual = float(extent.max()) / DEFAULT_VOXELS_ALONG
    finest = max(
        (surface.contents.volume / MOST_DEFAULT_VOXELS) ** (1 / 3),
        (surface.area / 2 / MOST_DEFAULT_VOXELS) ** (1 / 2),  # a sheet is one voxel thick, however thin
        (float((extent + usual).prod()) / MAX_VOXELS) ** (1 / 3),
    )
    largest = min(usual, float(f"{surface.thinnest_wall:.3g}"))
    tried = []
    for size in dict.fromkeys(max(share * largest, finest) for share in REFINEMENTS):
        changes = _changes(
            surface, _filled(surface.triangles, size * MILLIMETRE, MILLIMETRE, path), size, 1.0
        )
        if changes.is_faithful:
            return size
        tried.append((not changes.holds_together, round(abs(changes.volume_gain), 2), -size))
    return -min(tried)[2]


def _changes(surface: Surface, filled: Array, voxel_size: float, unit: float) -> Changes:
    mesh = surface.contents._replace(volume=surface.contents.volume * unit**3)
    return Changes(mesh, contents_of(filled, voxel_size))


def stl_losses(scene: Scene) -> list[str]:
    surroundings = arrays.lost_surroundings(scene) if isinstance(scene, VoxelScene) else []
    return ["An STL file holds only the surface, in millimetres.", *surroundings]


def write_stl(frame: Frame, path: PathLike) -> None:
    """The body as the frame shows it, at rest or deformed, in millimetres."""
    import trimesh

    # Beside a mesh, the other shapes are markers.
    shapes = [
        part for part in frame.shapes if isinstance(part, Mesh) and not (part.inside or _is_terrain(part))
    ] or frame.shapes
    surfaces = [surface for part in shapes for surface in _surfaces(part) if len(surface.faces)]
    if not surfaces:
        raise FileError(path, "cannot be written: the scene has no surface.")
    whole = trimesh.util.concatenate(surfaces).apply_scale(1 / MILLIMETRE)
    with files.replacing(path) as draft:
        draft.write_bytes(whole.export(file_type="stl"))


def _is_terrain(mesh: Mesh) -> bool:
    return mesh.ids is not None and bool((mesh.ids >= FIRST_MARKER).any())


def _surfaces(shapes: Shapes) -> list[Any]:
    from trimesh import Trimesh, creation

    match shapes:
        case Mesh():
            return [Trimesh(shapes.vertices, triangulated(shapes.faces), process=False)]
        case Spheres():
            balls = zip(shapes.centres, shapes.radii, strict=True)
            return [creation.icosphere(2, radius).apply_translation(centre) for centre, radius in balls]
        case Cylinders():
            rods = zip(shapes.starts, shapes.ends, shapes.radii, strict=True)
            tubes = [creation.cylinder(radius, segment=(a, b)) for a, b, radius in rods if (a != b).any()]
            for ends in (shapes.starts, shapes.ends) if shapes.rounded else ():
                tubes += _surfaces(Spheres(centres=ends, radii=shapes.radii, colours=shapes.colours))
            return tubes
        case Boxes():
            poses = np.tile(np.eye(4), (len(shapes.centres), 1, 1))
            poses[:, :3, 3] = shapes.centres
            if shapes.rotations is not None:
                poses[:, :3, :3] = shapes.rotations
            return [creation.box(size, pose) for size, pose in zip(shapes.sizes, poses, strict=True)]
    return []


def triangulated(faces: Array) -> Array:
    return faces if faces.shape[1] == 3 else faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _read_triangles(path: PathLike) -> Array:
    """(n, 3, 3), moved so that the lowest corner is the origin."""
    triangles = _read_placed(path)
    return triangles - triangles.min((0, 1))


def _read_placed(path: PathLike) -> Array:
    sort = Path(path).suffix[1:].lower()
    if f".{sort}" not in FORMATS:
        raise FileError(path, "is not a mesh: its name should end in .stl or .obj.")
    triangles = read_stl(path) if sort == "stl" else _read_obj(path)
    if not len(triangles):
        raise FileError(path, f"holds no triangles: it is cut short, or is no {sort.upper()} file.")
    if not (np.abs(triangles) < 1e30).all():
        raise FileError(path, "has a corner that is not a finite number.")
    if not np.ptp(triangles, axis=(0, 1)).any():
        raise FileError(path, "has all its corners in one point.")
    return triangles


def _read_obj(path: PathLike) -> Array:
    import trimesh

    text = io.BytesIO(files.read_text(path).encode())
    try:
        # From memory and without materials, so that the file cannot make us open another.
        mesh = trimesh.load_mesh(text, "obj", process=False, skip_materials=True)
        return np.array(mesh.triangles, float).reshape(-1, 3, 3)
    except Exception as error:  # trimesh lets through whatever its parsing runs into
        raise FileError(path, f"is not a valid OBJ mesh: {error!s:.100}") from None


def _filled(
    triangles: Array, voxel_size: float, unit: float, path: PathLike, other: Array | None = None
) -> Array:
    """For each cell of a grid around the mesh, whether it is inside that, or inside the `other` mesh."""
    if not (1e-9 <= voxel_size < math.inf and 0 < unit < 1e9):
        raise SceneError(f"{path}: a voxel size of {voxel_size:g} m in units of {unit:g} m is not possible.")
    extent = triangles.max((0, 1)) * (unit / voxel_size)
    triangles = (triangles if other is None else other) * (unit / voxel_size)
    shape = [max(round(side), 1) for side in extent.tolist()]
    if fault := arrays.grid_fault(shape, MAX_VOXELS):
        raise FileError(path, f"{fault} Choose larger voxels.")
    # Centred in its grid, a symmetric mesh gives a symmetric body.
    return solids.inside(triangles + (shape - extent) / 2, tuple(shape))


def _as_voxels(filled: Array, material: str, path: PathLike) -> Voxels:
    if not len(cells := np.argwhere(filled)):
        raise FileError(
            path, "encloses no voxel. Choose smaller voxels, and check that the surface is closed."
        )
    return Voxels(cells - cells.min(0), material)
