"""The same robot of cubes in another design of cube: hollow solids as fast beams, and back."""

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.editing.resampling import regridded
from voxelgait.physics.voxel.pneumatics import ORIFICE, CubeDesign, Module, pneumatic_cube
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.solver import Quirks
from voxelgait.physics.voxel.voxels import Voxels

_HEAVIEST_CORNERS = 0.6  # of a fast cube's mass


def as_beams(scene: VoxelScene) -> VoxelScene:
    """Standard beam cubes of the same size, mass and grip, which remember the hollow design."""
    if not (scene.modules and scene.chambers()):
        raise SceneError(f"'{scene.name}' has no hollow cubes. Open one that has, such as hollow-worm.")
    hollow = design_of(scene)
    fed = scene.replace({"modules": _with_own_air(scene), "cavities": {}})
    return _recast(fed, _beam_design(hollow)).replace({"solver.element": "beam", "hollow_design": hollow})


def as_hollow(scene: VoxelScene) -> VoxelScene:
    """The reverse, with the cubes where they are now."""
    if scene.hollow_design is None:
        raise SceneError(f"'{scene.name}' was not fitted to hollow cubes.")
    changes = {"solver.element": "solid", "hollow_design": None, "quirks.min_size": Quirks().min_size}
    return _recast(scene, scene.hollow_design).replace(changes)


def design_of(scene: VoxelScene, key: str | None = None) -> CubeDesign:
    """Of one module, or of all, which must then be alike."""
    designs = {own: _voxels_of(scene, own) for own in ([key] if key else scene.voxels.module.keys) if own}
    first, voxels = next(iter(designs.items()))
    for other, own in designs.items():
        if own != voxels:
            raise SceneError(f"The modules '{first}' and '{other}' differ. A fast model needs like cubes.")
    materials = {own: scene.materials[own] for own in voxels.material.keys}
    return CubeDesign(voxel_size=scene.voxel_size, voxels=voxels, materials=materials)


def _voxels_of(scene: VoxelScene, key: str) -> Voxels:
    own = scene.voxels.take(scene.voxels.module.mask(key))
    return Voxels(own.cells - own.bounds()[0], **(own.columns() | {"module": "", "channel": "", "body": ""}))


def _with_own_air(scene: VoxelScene) -> dict[str, Module]:
    """Each module takes over what its cavity says, since beams have none."""
    modules, chambers = dict(scene.modules), scene.chambers()
    if sorted(chamber.module for chamber in chambers) != sorted(modules):
        raise SceneError("A fast model needs exactly one cavity in each module, and none elsewhere.")
    for key, cavity, module in chambers:
        if cavity.pressure is not None or cavity.volume_ratio is not None:
            raise SceneError(f"The cavity '{key}' is held, but a fast cube can only follow a channel.")
        own = {name: value for name in ORIFICE if (value := getattr(cavity, name)) is not None}
        modules[module] = modules[module].model_copy(update=own | {"channel": cavity.channel})
    return modules


def _beam_design(hollow: CubeDesign) -> CubeDesign:
    size, stamp = hollow.voxels.bounds()[1], pneumatic_cube()
    if len(set(size.tolist())) > 1:
        raise SceneError(f"The modules are {' × '.join(map(str, size))} voxels, and so no cubes.")
    edge, counts = hollow.voxel_size * size[0] / 3, hollow.voxels.material.counts()
    masses = {
        key: count * hollow.materials[key].density * hollow.voxel_size**3 for key, count in counts.items()
    }
    rubber, corner = max(counts, key=counts.__getitem__), hollow.voxels.material[0]
    mass = sum(masses.values())
    in_corners = min(masses[corner], _HEAVIEST_CORNERS * mass)
    materials = {}
    for key, source, share in (("silicone", rubber, mass - in_corners), ("corner", corner, in_corners)):
        own = {
            name: getattr(hollow.materials[source], name)
            for name in ("colour", "static_friction", "sliding_friction")
        }
        own["density"] = share / (stamp.voxels.material.counts()[key] * edge**3)
        materials[key] = stamp.materials[key].model_copy(update=own)
    return CubeDesign(voxel_size=edge, voxels=stamp.voxels, materials=materials)


def _recast(scene: VoxelScene, design: CubeDesign) -> VoxelScene:
    if "" in scene.voxels.module.keys:
        raise SceneError("Some voxels belong to no module. Only a robot of cubes alone has both models.")
    factor, voxels = scene.voxel_size / design.voxel_size, Voxels()
    for key in scene.voxels.module.keys:
        own = scene.voxels.take(scene.voxels.module.mask(key))
        low, high = (_whole(corner * factor, key) for corner in own.bounds())
        if (high - low != design.voxels.bounds()[1]).any():
            raise SceneError(f"The module '{key}' is not the size of the cube that was fitted.")
        labels = design.voxels.columns() | {"module": key, "body": own.body[0]}
        voxels = voxels.merged(Voxels(design.voxels.cells + low, **labels))
    repainted = scene.replace({"materials": scene.materials | design.materials, "solver.step": None})
    return regridded(repainted, voxels, factor).replace({"materials": design.materials})


def _whole(cell: Array, key: str) -> Array:
    if not np.allclose(cell, np.rint(cell), atol=1e-6):
        raise SceneError(f"The module '{key}' lies between the other model's voxels. Move it by whole cubes.")
    return np.rint(cell).astype(int)
