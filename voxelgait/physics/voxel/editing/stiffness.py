"""The same body in stiffer or softer stuff."""

import numpy as np

from voxelgait.physics.voxel.scene import VoxelScene


def stiffened(scene: VoxelScene, factor: float) -> VoxelScene:
    """With every stress at a given strain multiplied, however the scene states it."""
    materials = {
        key: material.model_copy(
            update={
                "modulus": factor * material.modulus,
                "curve": tuple((strain, factor * stress) for strain, stress in material.curve),
                "yeoh": material.yeoh and tuple(factor * term for term in material.yeoh),
            }
        )
        for key, material in scene.materials.items()
    }
    voxels = scene.voxels
    if "modulus" in voxels.layers:
        voxels = voxels.painted(np.arange(len(voxels)), modulus=factor * voxels.layers["modulus"])
    return scene.replace({"materials": materials, "voxels": voxels})
