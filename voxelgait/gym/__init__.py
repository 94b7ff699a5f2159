"""The tasks as Gymnasium environments. Importing this registers voxelgait/Walk-v0 and the other eleven."""

try:
    import gymnasium
except ModuleNotFoundError as error:
    advice = "voxelgait.gym needs Gymnasium: pip install 'voxelgait[learn]'."
    raise ModuleNotFoundError(advice, name=error.name) from error

from voxelgait.gym.environments import TaskEnv, TaskVectorEnv
from voxelgait.physics.voxel.courses import TASKS

__all__ = ["TaskEnv", "TaskVectorEnv"]

for _name in TASKS:
    gymnasium.register(
        f"voxelgait/{_name.capitalize()}-v0",
        entry_point="voxelgait.gym:TaskEnv",
        vector_entry_point="voxelgait.gym:TaskVectorEnv",
        kwargs={"task": _name},
    )
