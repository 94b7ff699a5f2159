"""A draft of a robot of beams: it moves in much the same way, in fewer and cheaper steps.

The step is limited by ripples from voxel to voxel, which hardly move the robot. They are quickest where the
viscosity is high, so a draft lowers that. Masses and moduli must stay: with evener or softer cubes the step
could be longer still, but a leg on magnets then stays up where the true one folds.
"""

from collections.abc import Mapping

from voxelgait.physics.voxel.materials import Material

_CONTACT_LIFE = 8


def draft_changes(materials: Mapping[str, Material], step: float, factor: float) -> dict[str, float]:
    thinner = {f"materials.{key}.viscosity": own.viscosity / factor**2 for key, own in materials.items()}
    return thinner | {"solver.step": factor * step, "solver.contact_life": _CONTACT_LIFE}
