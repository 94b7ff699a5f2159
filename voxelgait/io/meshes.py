"""Triangle meshes: STL and OBJ files turned into voxels, and a frame's surface written as STL."""

import io
import math
from pathlib import Path
from typing import Any

import numpy as np

from voxelgait.errors import FileError, SceneError
from voxelgait.io import arrays, files, solids
from voxelgait.io.files import PathLike
from voxelgait.io.mesh_survey import Changes, Surface, contents_of, survey
from voxelgait.io.stl import read_stl
from voxelgait.physics.frame import Array, Boxes, Cylinders, Frame, Mesh, Shapes, Spheres
from voxelgait.physics.scene import Scene, Source
from voxelgait.physics.voxel.drawing import FIRST_MARKER
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import MAX_VOXELS, Voxels

FORMATS = {".stl": "STL mesh", ".obj": "OBJ mesh"}
MILLIMETRE = 0.001  # meshes name no unit; this is the one that CAD programs and slicers assume
DEFAULT_VOXELS_ALONG = 30
MOST_DEFAULT_VOXELS = 200_000  # a thin wall makes the default finer up to about this many
REFINEMENTS = (1.0, 0.9, 0.8, 0.7, 0.57, 0.5)  # a slanted wall needs voxels of 1/√3 of its thickness


def mesh_extent(path: PathLike) -> Array:
    """The size along x, y and z, in the file's own units."""
    return _read_triangles(path).max((0, 1))


def voxelise(path: PathLike, voxel_size: float, *, unit: float = MILLIMETRE, material: str = "m1") -> Voxels:
    """The voxels whose centres lie inside a mesh, from cell (0, 0, 0). `unit` is the file's, in metres."""
    return _as_voxels(_filled(_read_triangles(path), voxel_size, unit, path), material, path)


def read_surface(path: PathLike) -> Surface:
    return survey(_read_triangles(path))


def read_mesh(path: PathLike, voxel_size: float | None = None, unit: float = MILLIMETRE) -> VoxelScene:
    """A body of voxels with an edge of `voxel_size`, from a file whose `unit` is this many metres.

    By default the voxels are no larger than the thinnest wall. scene.source says what was gained or lost.
    """
    surface = read_surface(path)
    if voxel_size is None:
        voxel_size = default_voxel(surface, path) * unit
    voxels, notes = fill(surface, voxel_size, unit, "m1", path)
    size = " x ".join(f"{side * unit / MILLIMETRE:.4g}" for side in surface.extent)
    note = f"The mesh was taken as {size} mm, and filled with {voxel_size / MILLIMETRE:.3g} mm voxels."
    source = Source(format=Path(path).suffix[1:].upper(), warnings=(note, *notes))
    return arrays.shape_scene(path, voxels, voxels.bounds()[1].tolist(), source, voxel_size=voxel_size)


def fill(
    surface: Surface, voxel_size: float, unit: float, material: str, path: PathLike
) -> tuple[Voxels, list[str]]:
    """The voxels, and in words the volume, pieces and cavities that they gained or lost."""
    filled = _filled(surface.triangles, voxel_size, unit, path)
    voxels = _as_voxels(filled, material, path)
    notes = _changes(surface, filled, voxel_size, unit).describe()
    if voxel_size > 1.01 * (wall := surface.thinnest_wall * unit):
        notes.append(f"The thinnest wall, {wall / MILLIMETRE:.3g} mm, is thinner than a voxel.")
    if not surface.is_closed:
        notes.append("The surface has a hole or a flipped face. Check that the file is whole.")
    return voxels, notes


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
        part for part in frame.shapes if isinstance(part, Mesh) and not _is_terrain(part)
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
    sort = Path(path).suffix[1:].lower()
    if f".{sort}" not in FORMATS:
        raise FileError(path, "is not a mesh: its name should end in .stl or .obj.")
    triangles = read_stl(path) if sort == "stl" else _read_obj(path)
    if not len(triangles):
        raise FileError(path, f"holds no triangles: it is cut short, or is no {sort.upper()} file.")
    if not (np.abs(triangles) < 1e30).all():
        raise FileError(path, "has a corner that is not a finite number.")
    if not (triangles := triangles - triangles.min((0, 1))).any():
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


def _filled(triangles: Array, voxel_size: float, unit: float, path: PathLike) -> Array:
    """For each cell of a grid around the mesh, whether it is inside."""
    if not (1e-9 <= voxel_size < math.inf and 0 < unit < 1e9):
        raise SceneError(f"{path}: a voxel size of {voxel_size:g} m in units of {unit:g} m is not possible.")
    triangles = triangles * (unit / voxel_size)
    extent = triangles.max((0, 1))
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
