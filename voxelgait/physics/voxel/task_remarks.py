"""What keeps a scene's task or brain from running."""

from collections.abc import Iterator

from voxelgait.errors import SceneError, suggest
from voxelgait.physics.scene import Remark
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.task import TALLIES, Spread


def find_task_faults(scene: VoxelScene) -> Iterator[Remark]:
    task, brain = scene.task, scene.brain
    if not (task or brain):
        return
    if len(scene.voxels) and "" not in scene.voxels.body.keys:
        yield _fault("A task or a brain needs a robot, but every voxel belongs to another body.", "bodies")
    if brain and scene.network.motors():
        yield _fault(
            "The brain drives every muscle, so no motor neuron can. Take one of the two out.", "brain"
        )
    needed = [(own.signal, "brain") for own in brain.signals.values()] if brain else []
    known = scene.signals() | (task.signals() if task else {})
    for signal, path in [*needed, *(task.needed_signals() if task else ())]:
        if signal not in known and scene.signal(signal) is None:
            yield _fault(f"{path}: there is no signal '{signal}'. {suggest(signal, known)}", path)
        elif signal in TALLIES and path != "brain":
            yield _fault(f"{path}: the task works '{signal}' out, so it cannot also read it.", path)
    if not task:
        return
    if task.goal and task.goal.body and task.goal.body not in scene.voxels.body.keys:
        yield _fault(f"The goal moves with the body '{task.goal.body}', which has no voxels.", "task.goal")
    for key, spread in task.varied.items():
        if cause := _cannot_vary(scene, spread):
            yield _fault(f"task.varied.{key}: {cause}", f"task.varied.{key}")


def _cannot_vary(scene: VoxelScene, spread: Spread) -> str:
    ends = (spread.low, spread.high, *((-spread.low, -spread.high) if spread.either_way else ()))
    try:
        value = scene.get(spread.path)
        if type(value) not in (int, float) or spread.path in ("duration", "task.interval"):
            return f"'{spread.path}' is no number that a seed can vary."
        for added in min(ends), max(ends):
            scene.replace({spread.path: value + (round(added) if isinstance(value, int) else added)})
    except SceneError as error:
        return str(error)
    return ""


def _fault(text: str, path: str) -> Remark:
    return Remark(text, path, blocks_run=True)
