"""A cable robot's workspace, as something to maximise."""

from collections.abc import Callable

from voxelgait.errors import SceneError
from voxelgait.physics.cable.scene import CableScene
from voxelgait.physics.scene import Bounds, Scene

SAMPLES = 4096  # about 1 % of the volume, and a quarter of the usual time


def workspace_volume(scene: Scene) -> Callable[[Scene], float]:
    """A measure for variants of a scene. Whether the platform may tilt is decided once, for all of them."""
    hanging = _cable_robot(scene).workspace().hanging
    return lambda variant: _cable_robot(variant).workspace(hanging=hanging, samples=SAMPLES).volume


def anchor_bounds(scene: Scene) -> dict[str, Bounds]:
    """Each cable may be tied anywhere in the platform's box."""
    robot = _cable_robot(scene)
    assert robot.platform
    return {
        f"cables.{key}.anchor.{axis}": (min(-edge / 2, now), max(edge / 2, now))
        for key, cable in robot.cables.items()
        if cable.ends_on == "platform"
        for axis, edge, now in zip("xyz", robot.platform.size, cable.anchor, strict=True)
    }


def _cable_robot(scene: Scene) -> CableScene:
    if not isinstance(scene, CableScene):
        raise SceneError("The objective 'workspace' is for cable robots.")
    return scene
