"""What a brain or a learning agent commands: each muscle voxel of the robot, and each of its valves.

A command runs from -1 to 1, and acts as a motor neuron does. A muscle's level becomes its channel's offset
plus amplitude times the command, so it is as strong as in the gait. A valve inflates above 0. The voxels
that swell with it command it, or the walls of the cavities that it feeds.
"""

import numpy as np

from voxelgait.physics.control.gait import Channel
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.scene import VoxelScene

_UNWIRED = Channel(shape="sine")


class Actuators:
    """Muscles come first, in the order of the scene's voxels, and then valves in that of its channels."""

    def __init__(self, scene: VoxelScene) -> None:
        voxels, numbers = scene.voxels, scene.channel_numbers()
        channels = [*scene.gait.channels.values(), _UNWIRED]
        swells = voxels.material.map({key: bool(own.expansion) for key, own in scene.materials.items()})
        swells &= voxels.body.mask("")
        is_valve = np.array([channel.shape == "valve" for channel in channels])
        self.is_muscle = swells & ~is_valve[numbers]
        self.muscles = int(self.is_muscle.sum())
        feeds = np.where(swells, numbers, _channels_of_walls(scene))
        on_valve = is_valve[feeds] & voxels.body.mask("")
        fed, places = np.unique(feeds[on_valve], return_inverse=True)
        self.valves = [list(scene.gait.channels)[number] for number in fed]
        self.of_voxel = np.full(len(voxels), -1, np.int32)
        self.of_voxel[self.is_muscle] = np.arange(self.muscles)
        self.of_voxel[on_valve] = self.muscles + places
        waves = np.array([(own.offset, own.amplitude, own.phase) for own in channels])[numbers]
        self.offset, self.amplitude, self.phase = waves.T + np.outer((0, 0, 1), voxels.layer("phase", 0))

    def __len__(self) -> int:
        return self.muscles + len(self.valves)


def _channels_of_walls(scene: VoxelScene) -> Array:
    """For each voxel, the channel of a cavity beside it, or -1. One between two has that above it."""
    numbers = np.full(len(scene.voxels), -1)
    if chambers := scene.chambers():
        keys = {key: number for number, key in enumerate(scene.gait.channels)}
        of_hollow = np.array([*(keys.get(own.cavity.channel or "", -1) for own in chambers), -1])
        for beyond in of_hollow[scene.hollows().beyond.T]:
            numbers = np.where(beyond >= 0, beyond, numbers)
    return numbers
