"""What a brain and a task add to one world's snapshot."""

import math
from collections.abc import Mapping

from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.engine.step import Parts
from voxelgait.physics.voxel.engine.topology import Topology

_NOT_BY_VOXEL = ("clock", "contacts", "named", "tally", "reflex")


def save(parts: Parts, topology: Topology, world: int) -> dict[str, Array]:
    saved = {}
    if parts.referee:
        saved["tally"] = parts.tallies[world].copy()
    if parts.nerves:
        saved["drive"] = topology.take(parts.nerves.drive.array, world)
    if parts.reflexes:
        saved["messages"] = topology.take(parts.reflexes.heard.array, world)
        saved["reflex"] = parts.reflexes.thoughts[world : world + 1].copy()
    return saved


def load(parts: Parts, topology: Topology, world: int, saved: Mapping[str, Array]) -> None:
    """A brain that is new, or that thinks at another rate, joins in at the present time."""
    if parts.referee:
        parts.tallies[world] = saved["tally"]
    if parts.nerves:
        topology.put(parts.nerves.drive.array, world, saved.get("drive", 0))
    if parts.reflexes:
        topology.put(parts.reflexes.heard.array, world, saved.get("messages", 0))
        thought = parts.reflexes.thoughts[world]
        if "reflex" in saved and saved["reflex"]["interval"][0] == thought["interval"]:
            thought["updates"] = saved["reflex"]["updates"][0]
        else:
            thought["updates"] = math.ceil(parts.state.clocks[world]["time"] / thought["interval"])


def of_voxels(saved: Mapping[str, Array], rows: Array) -> dict[str, Array]:
    """A snapshot of these voxels alone. Its contacts forget whether they were sticking."""
    kept = {name: own[..., rows] for name, own in saved.items() if name not in _NOT_BY_VOXEL and own.size}
    return {**saved, **kept, "contacts": saved["contacts"][:0]}
