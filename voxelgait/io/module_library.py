"""The designs of modules that a user has saved, one file each."""

from pathlib import Path

from voxelgait.errors import FileError, SceneError
from voxelgait.io import files
from voxelgait.physics.model import unused_key
from voxelgait.physics.voxel.pneumatics import Stamp

VERSION = 2


def folder() -> Path:
    return files.user_folder() / "modules"


def read_module(path: files.PathLike) -> Stamp:
    stamp = files.read_record(path, "module", VERSION, Stamp)
    if not len(stamp.voxels):
        raise FileError(path, "holds no voxels.")
    if undefined := set(stamp.voxels.material.keys) - stamp.materials.keys():
        raise FileError(path, f"the material '{undefined.pop()}' is not defined.", "voxels")
    if wired := [key for key, material in stamp.materials.items() if material.channel]:
        raise FileError(path, "a module is wired when it is placed.", f"materials.{wired[0]}.channel")
    if any(stamp.voxels.body.keys):
        raise FileError(path, "a module belongs to no body until it is placed.", "voxels")
    return stamp


def saved_modules() -> tuple[dict[Path, Stamp], list[FileError]]:
    """Those that can be read, and what is wrong with the others."""
    stamps, faults = {}, []
    for path in sorted(folder().glob("[!.]*.json")):
        try:
            stamps[path] = read_module(path)
        except FileError as fault:
            faults.append(fault)
    return stamps, faults


def save_module(stamp: Stamp) -> Path:
    """Never in place of another. A design taken from one body is saved free of it."""
    if len(stamp.voxels.body.keys) > 1:
        raise SceneError("A module is one piece, but these voxels belong to several bodies. Select one.")
    stamp = stamp.model_copy(update={"voxels": stamp.voxels.painted(stamp.voxels.body.codes == 0, body="")})
    try:
        folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(folder(), f"cannot be made: {error.strerror or error}.") from None
    path = folder() / f"{unused_key(stamp.name, {each.stem for each in folder().iterdir()})}.json"
    files.write_record(path, "module", VERSION, stamp)
    return path


def delete_module(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(path, f"cannot be deleted: {error.strerror or error}.") from None
