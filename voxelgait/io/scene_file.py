"""Our own scene format: readable, versioned JSON."""

from typing import Any

from voxelgait.errors import FileError, SceneError
from voxelgait.io import files
from voxelgait.io.files import PathLike
from voxelgait.physics.kinds import scene_class
from voxelgait.physics.scene import Scene

VERSION = 2
# What a file that was written by hand means by leaving these out. New scenes have other defaults.
FORMER_GRAPH_PHYSICS = {"stiffness": 50.0, "damping": 2.0}


def scene_to_data(scene: Scene) -> dict[str, Any]:
    """Every value is written, so that a later change of default cannot change a saved scene."""
    return files.versioned("scene", VERSION, scene.model_dump(mode="json"))


def scene_from_data(data: Any, path: PathLike) -> Scene:
    """`path` only names the source in messages."""
    content = files.unversioned(data, "scene", VERSION, path)
    try:
        model = scene_class(str(content.get("kind")))
    except SceneError as error:
        raise FileError(path, str(error), "kind") from None
    if content["kind"] == "graph" and isinstance(physics := content.get("physics", {}), dict):
        content["physics"] = FORMER_GRAPH_PHYSICS | physics
    return files.validated(model, content, path)


def write_scene(scene: Scene, path: PathLike) -> None:
    text = files.readable_json(scene_to_data(scene)) + "\n"
    files.check_json_size(text, path)  # never save what would not open again
    files.write_text(path, text)
