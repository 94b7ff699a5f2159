"""What a user should know about a hydrostat before running it."""

from collections.abc import Iterator

import numpy as np

from voxelgait.errors import suggest
from voxelgait.physics.hydrostat.layout import Layout, enclosed_volume
from voxelgait.physics.hydrostat.scene import HydrostatScene
from voxelgait.physics.scene import Remark

LARGEST_STRAIN = 4.0  # logarithmic: 55 times the length at rest


def find_remarks(scene: HydrostatScene) -> list[Remark]:
    layout = Layout(scene)
    return list(_faults(scene, layout)) or list(_doubts(scene, layout))


def _faults(scene: HydrostatScene, layout: Layout) -> Iterator[Remark]:
    if not scene.units:
        yield Remark("The scene has no muscle units. Add one first.", "units", blocks_run=True)
    for key, channel in scene.gait.channels.items():
        if channel.timeline:
            text = f"Channel {key} has a timeline, which only voxel robots play. Use the controller's states."
            yield Remark(text, f"gait.channels.{key}", blocks_run=True)
    for path, condition in scene.controller.conditions().items():
        if scene.signal(condition.signal) is None:
            text = f"The controller watches the signal '{condition.signal}', which the scene lacks."
            yield Remark(f"{text} {suggest(condition.signal, scene.signals())}", f"controller.{path}", True)
    points = layout.nodes()
    for key, faces in zip(scene.lumens, layout.skins, strict=True):
        size = np.ptp(points[np.concatenate(faces)], axis=0).max()
        if enclosed_volume(faces, points) <= 1e-6 * size**3:
            text = (
                f"The lumen '{key}' encloses no volume. Its rings must lie apart and run the same way round."
            )
            yield Remark(text, f"lumens.{key}", blocks_run=True)


def _doubts(scene: HydrostatScene, layout: Layout) -> Iterator[Remark]:
    for table, pairs in (("links", layout.links), ("springs", layout.springs)):
        for key, (a, b) in zip(getattr(scene, table), layout.node_bodies[pairs], strict=True):
            if a == b and (table == "links" or a >= len(scene.units)):
                yield Remark(
                    f"The {table[:-1]} '{key}' joins a body to itself and does nothing.", f"{table}.{key}"
                )
    driven = [unit for unit in scene.units.values() if unit.group and not (unit.fixed or unit.rigid)]
    if not driven:
        yield Remark("No unit that can change shape is in a group, so no command moves anything.", "groups")
    for key in dict.fromkeys(unit.material for unit in driven):
        muscle = scene.materials[key]
        if muscle.stress / muscle.modulus > LARGEST_STRAIN:
            text = f"The stress of '{key}' is so far above its modulus that a full command will end the run."
            yield Remark(text, f"materials.{key}.stress")
    if scene.world.floor:
        rest = layout.rest
        for path, body in layout.body.items():
            if not scene.get(path).fixed and rest.centres[body, 2] < 0.99 * rest.halves[body].min():
                yield Remark(f"{path} starts in the floor, which will push it out.", path)
                break
