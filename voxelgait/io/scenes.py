"""Opening and saving a scene in whichever format its suffix names."""

from contextlib import suppress
from pathlib import Path

from voxelgait.errors import FileError, SceneError, suggest
from voxelgait.io import files
from voxelgait.io.examples import example_paths
from voxelgait.io.files import PathLike
from voxelgait.io.scene_file import scene_from_data, write_scene
from voxelgait.physics.scene import Scene

DIALECTS = ("evosoro", "evosoro-water", "voxcad", "voxcraft")
# Suffix to description, for file dialogs and messages.
READABLE = {
    ".json": "voxelgait scene or EvoGym world",
    ".vxa": "VoxCAD simulation",
    ".vxc": "VoxCAD body",
    ".vxd": "voxcraft-sim robot",
    ".vxp": "VoxCAD palette",
    ".vox": "MagicaVoxel model",
    ".npy": "NumPy array",
    ".stl": "STL mesh",
    ".obj": "OBJ mesh",
    ".gene": "Gene program",
    ".txt": "Gene program",
}
WRITABLE = {".json": "voxelgait scene"} | {end: READABLE[end] for end in (".vxa", ".vxc", ".npy", ".stl")}


def load(source: PathLike, *, dialect: str | None = None) -> Scene:
    """Open a file in any readable format, or an example by name. scene.source says what was assumed."""
    _check_dialect(dialect)
    path = _located(source)
    match path.suffix.lower():
        case ".json":
            return _read_json(path)
        case ".vxa" | ".vxc" | ".vxd" | ".vxp":
            from voxelgait.io.voxcad import read_scene

            return read_scene(path, dialect)
        case ".vox":
            from voxelgait.io.magicavoxel import read_vox

            return read_vox(path)
        case ".npy":
            from voxelgait.io.arrays import read_array

            return read_array(path)
        case ".stl" | ".obj":
            from voxelgait.io.meshes import read_mesh

            return read_mesh(path)
        case ".gene" | ".txt":
            from voxelgait.io.genes import read_genes

            return read_genes(path)
    raise FileError(
        path, f"is of no format that can be opened. Its name should end in {', '.join(READABLE)}."
    )


def save(scene: Scene, path: PathLike, *, dialect: str | None = None) -> list[str]:
    """Save in the format that the suffix names. Returns what the scene loses in that format."""
    _check_dialect(dialect)
    suffix = Path(path).suffix.lower()
    if suffix not in WRITABLE:
        raise FileError(path, f"cannot be written: its name should end in {', '.join(WRITABLE)}.")
    if suffix == ".json":
        write_scene(scene, path)
        return []
    if suffix == ".stl":
        from voxelgait.io.meshes import stl_losses, write_stl

        write_stl(scene.frame(), path)
        return stl_losses(scene)

    from voxelgait.io import arrays, voxcad
    from voxelgait.physics.voxel.scene import VoxelScene

    if not isinstance(scene, VoxelScene):
        raise FileError(path, f"cannot be written: a {suffix} file holds voxels, not a {scene.kind} scene.")
    return arrays.write_array(scene, path) if suffix == ".npy" else voxcad.write_scene(scene, path, dialect)


def source_files(source: PathLike) -> list[Path]:
    """The files that load() reads for a source."""
    path = _located(source)
    return [path, path.with_name("base.vxa")] if path.suffix.lower() == ".vxd" else [path]


def can_save_back(path: Path) -> bool:
    """Whether saving puts in this file what it held: a scene. A mesh, array or EvoGym world would be lost."""
    if path.suffix.lower() == ".json":
        with suppress(FileError):
            return not _is_evogym(files.parse_json(files.read_text(path), path))
    return path.suffix.lower() in (".json", ".vxa", ".vxc")


def files_to_spare(source: PathLike, target: PathLike) -> list[Path]:
    """The source's files that saving its scene as `target` must not replace."""
    read = source_files(source)
    return read[1:] if files.saves_back(target, source) and can_save_back(read[0]) else read


def _located(source: PathLike) -> Path:
    path = Path(source)
    if path.is_file() or path.suffix:
        return path
    known = example_paths()
    if str(source) not in known:
        raise FileError(source, f"is neither a file nor an example. {suggest(str(source), known)}")
    return known[str(source)]


def _is_evogym(data: object) -> bool:
    return isinstance(data, dict) and "format" not in data and "objects" in data


def _check_dialect(dialect: str | None) -> None:
    if dialect and dialect not in DIALECTS:
        raise SceneError(f"There is no dialect '{dialect}'. {suggest(dialect, DIALECTS)}")


def _read_json(path: Path) -> Scene:
    data = files.parse_json(files.read_text(path), path)
    if _is_evogym(data):
        from voxelgait.io.evogym import scene_from_evogym

        return scene_from_evogym(data, path)
    return scene_from_data(data, path)
