"""How a voxel robot is drawn, checked and run."""

from functools import cache
from typing import Any

from voxelgait.physics.behaviour import Behaviour
from voxelgait.physics.frame import Array, Frame, Part
from voxelgait.physics.scene import Remark, Signal
from voxelgait.physics.simulation import Simulation, require_runnable
from voxelgait.physics.voxel import courses, drawing, staging
from voxelgait.physics.voxel.editing import bodies, recasting, resampling, stiffness
from voxelgait.physics.voxel.remarks import find_faults, find_remarks
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.solid_mechanics import mechanics_of
from voxelgait.physics.voxel.task_remarks import find_task_faults


class VoxelBehaviour(Behaviour[VoxelScene]):
    @staticmethod
    @cache
    def simulator() -> type[Simulation[Any]]:
        from voxelgait.physics.voxel.simulation import VoxelSimulation

        return VoxelSimulation

    def part(self, pick_id: int) -> Part | None:
        return drawing.part(self.scene, pick_id)

    def picks(self, path: str) -> Array:
        return drawing.picks(self.scene, path)

    def frame(self, field: str) -> Frame:
        return drawing.Picture(self.scene).at_rest(field)

    def fields(self) -> dict[str, Signal]:
        return drawing.fields_of(self.scene)

    def remarks(self) -> list[Remark]:
        return find_remarks(self.scene) + self._control_faults()

    def faults(self) -> list[Remark]:
        return [*find_faults(self.scene), *self._control_faults()]

    def time_step(self) -> float:
        require_runnable(self.scene)
        return mechanics_of(self.scene).step

    def refined(self) -> VoxelScene | None:
        """A brain runs in each voxel, so with more of them it is another controller."""
        return None if self.scene.brain else resampling.doubled(self.scene)

    def detailed(self) -> VoxelScene:
        return recasting.as_hollow(self.scene)

    def refined_signals(self, name: str) -> list[str]:
        return resampling.doubled_signals(name)

    def stiffened(self, factor: float) -> VoxelScene:
        return stiffness.stiffened(self.scene, factor)

    def without_body(self, key: str) -> VoxelScene:
        return bodies.without(self.scene, key)

    def with_task(self, task: str | VoxelScene) -> VoxelScene:
        return courses.with_task(self.scene, task)

    def largest_piece(self) -> VoxelScene:
        return staging.largest_piece(self.scene)

    def on_floor(self) -> VoxelScene:
        return staging.on_floor(self.scene)

    def _control_faults(self) -> list[Remark]:
        scene = self.scene
        wiring = scene.network.remarks(scene.signal, scene.actuators()) if scene.network.neurons else []
        return [*wiring, *find_task_faults(scene)]
