"""The cubes that are to be arranged, and the scene of each arrangement."""

from typing import Any

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.io import cube_library
from voxelgait.optimize.arrangements import shapes
from voxelgait.optimize.arrangements.shapes import Places
from voxelgait.optimize.settings import Settings
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Scene
from voxelgait.physics.voxel.editing.modules import module_cells
from voxelgait.physics.voxel.magnets import Magnets
from voxelgait.physics.voxel.scene import VoxelScene

USUAL_COUNT = 6


def cubes_in_a_row(scene: Scene | None, settings: Settings) -> VoxelScene:
    """The scene's own cubes, or else the lab's calibrated ones, filled up with standard cubes."""
    given = scene or _labs_cubes(settings.cubes)
    if not isinstance(given, VoxelScene):
        raise SceneError(f"Only pneumatic cubes can be arranged, and '{given.name}' is a {given.kind} robot.")
    own = Kit(given).keys
    if settings.cubes not in (None, len(own)):
        raise SceneError(
            f"'{given.name}' has {len(own)} cubes, not {settings.cubes}. Change it, or leave the scene out."
        )
    lined_up = given.replace(Kit(given).changes(shapes.row(len(own))) or {})
    return lined_up.replace({"magnets": given.magnets or Magnets()})


def _labs_cubes(count: int | None) -> VoxelScene:
    scene, calibrated = VoxelScene(name="Cubes"), list(cube_library.user_library.read().values())
    for number in range(count or (len(calibrated) if len(calibrated) > 1 else USUAL_COUNT)):
        scene = scene.add_module((3 * number, 0, 0))
    for key, cube in zip(scene.modules, calibrated, strict=False):
        scene = cube_library.assign(scene, key, cube)
    return scene


class Kit:
    def __init__(self, scene: VoxelScene) -> None:
        self._scene, robot = scene, scene.voxels.take(scene.voxels.body.mask(""))
        self.keys = [key for key in scene.modules if key in robot.module.keys]
        if len(self.keys) < 2 or "" in robot.module.keys:
            raise SceneError(f"To be arranged, '{scene.name}' must be two or more modules and nothing else.")
        sizes = np.array([np.ptp(module_cells(scene, key), axis=0) + 1 for key in self.keys])
        if (sizes != sizes[0]).any():
            raise SceneError(f"To be arranged, the modules of '{scene.name}' must all be of one size.")
        for key, region in scene.regions.items():
            if region.contains(robot.cells).any():
                raise SceneError(f"The region '{region.name or key}' would not follow its cubes. Delete it.")
        self._size, self._origin = sizes[0], robot.bounds()[0]
        self._corners = np.array([module_cells(scene, key).min(0) for key in self.keys])

    def changes(self, places: Places) -> dict[str, Any] | None:
        """What moves each cube to its place, with its probes and cavities. None if a body is in the way."""
        scene, voxels = self._scene, self._scene.voxels
        moves = dict(zip(self.keys, self._origin + places * self._size - self._corners, strict=True))

        def moved(module: str, cell: Any = (0, 0, 0)) -> Array:
            return np.add(cell, moves.get(module, 0))

        cells = voxels.cells + np.array([moved(key) for key in voxels.module.keys])[voxels.module.codes]
        if len(np.unique(cells, axis=0)) < len(cells):
            return None
        changes: dict[str, Any] = {"voxels": voxels.moved_to(cells)}
        for key, cavity, module in scene.chambers():
            if key in scene.cavities:
                changes[f"cavities.{key}.at"] = moved(module, cavity.at).tolist()
        for key, probe in scene.probes.items():
            name = "cell" if probe.type == "point" else "rides_on"
            if (cell := getattr(probe, name)) is not None:
                changes[f"probes.{key}.{name}"] = moved(voxels.module[voxels.find(cell)[0]], cell).tolist()
        return changes
