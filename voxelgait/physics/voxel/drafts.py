"""A draft of a robot of beams: it moves in much the same way, in fewer and cheaper steps.

The step is limited by ripples from voxel to voxel, which hardly move the robot. They are quickest in the
lightest voxels and where the viscosity is high, so a draft evens out the one and halves the other. A cube's
mass then lies nearer its middle, and a robot on the verge of toppling may stay up.
"""

from collections.abc import Mapping

from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.voxels import Voxels

_CONTACT_LIFE = 8


def draft_changes(voxels: Voxels, materials: Mapping[str, Material], step: float) -> dict[str, float]:
    """Modules that are alike keep their mass."""
    in_modules = voxels.material.take(~voxels.module.mask(""))
    densities = in_modules.map({key: own.density for key, own in materials.items()})
    return (
        {"solver.step": step, "solver.contact_life": _CONTACT_LIFE}
        | {f"materials.{key}.viscosity": own.viscosity / 2 for key, own in materials.items()}
        | {f"materials.{key}.density": float(densities.mean()) for key in in_modules.keys}
    )
