"""Which line drives each voxel. A sine channel is one line; a valve has one for each module that it feeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.cavities import Chamber
from voxelgait.physics.voxel.scene import VoxelScene


class Lines(NamedTuple):
    names: tuple[tuple[str, str], ...]  # channel and module; every channel has at least one
    of_voxel: Array  # indices into names, or -1

    def of_channel(self, channel: str) -> list[int]:
        return [index for index, name in enumerate(self.names) if name[0] == channel]

    def feeding(self, channel: str, module: str) -> int:
        return (
            self.names.index((channel, module))
            if (channel, module) in self.names
            else self.of_channel(channel)[0]
        )


def lines_of(scene: VoxelScene, channels: Array, chambers: Sequence[Chamber]) -> Lines:
    """`channels` are the scene's channel_numbers(), and `chambers` its chambers()."""
    modules = scene.voxels.module
    if all(channel.shape != "valve" for channel in scene.gait.channels.values()):
        return Lines(tuple((key, "") for key in scene.gait.channels), channels)
    fed = np.zeros((len(scene.gait.channels) + 1, len(modules.keys)), bool)
    fed[channels, modules.codes] = True
    for _, cavity, module in chambers:
        if cavity.channel and module in modules.keys:
            fed[list(scene.gait.channels).index(cavity.channel), modules.keys.index(module)] = True
    numbers = np.full(fed.shape, -1, np.int32)
    names: list[tuple[str, str]] = []
    for index, (key, channel) in enumerate(scene.gait.channels.items()):
        numbers[index] = len(names)
        if channel.shape == "valve" and len(codes := np.flatnonzero(fed[index])):
            numbers[index, codes] += np.arange(len(codes), dtype=np.int32)
            names += [(key, modules.keys[code]) for code in codes]
        else:
            names.append((key, ""))
    return Lines(tuple(names), numbers[channels, modules.codes])
