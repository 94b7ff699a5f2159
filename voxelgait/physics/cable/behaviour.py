"""How a cable robot is drawn, checked and run."""

from collections.abc import Mapping
from typing import Any

from voxelgait.jobs import Progress
from voxelgait.physics.behaviour import Behaviour
from voxelgait.physics.cable import drawing, editing, levels, path_check, retiming, workspace
from voxelgait.physics.cable.parts import Waypoint
from voxelgait.physics.cable.remarks import find_remarks
from voxelgait.physics.cable.scene import CableScene
from voxelgait.physics.cable.stability import stable_steps
from voxelgait.physics.frame import Frame, Part
from voxelgait.physics.scene import Remark, Signal
from voxelgait.physics.simulation import Simulation


class CableBehaviour(Behaviour[CableScene]):
    @staticmethod
    def simulator() -> type[Simulation[Any]]:
        from voxelgait.physics.cable.simulation import CableSimulation

        return CableSimulation

    def part(self, pick_id: int) -> Part | None:
        return drawing.part(self.scene, pick_id)

    def frame(self, field: str) -> Frame:
        return drawing.Picture(self.scene).at_rest(field)

    def fields(self) -> dict[str, Signal]:
        return drawing.FIELDS

    def remarks(self) -> list[Remark]:
        return find_remarks(self.scene)

    def time_step(self) -> float | None:
        if any(remark.blocks_run for remark in self.remarks()):
            return None
        return self.scene.solver.time_step or stable_steps(self.scene).step

    def refined(self) -> CableScene | None:
        if self.scene.level == "rope":
            return None
        return self.scene.replace(
            {"solver.elements": 2 * self.scene.solver.elements, "solver.time_step": None}
        )

    def stiffened(self, factor: float) -> CableScene:
        ropes = self.scene.ropes
        return self.scene.replace(
            {f"ropes.{key}.modulus": factor * rope.modulus for key, rope in ropes.items()}
        )

    def pick_id(self, path: str) -> int:
        return drawing.pick_id(self.scene, path)

    def with_waypoints(self, waypoints: Mapping[str, Waypoint]) -> CableScene:
        return editing.with_waypoints(self.scene, waypoints)

    def workspace(self, **options: Any) -> workspace.Workspace:
        return workspace.find_workspace(self.scene, **options)

    def check_path(self) -> path_check.PathCheck:
        return path_check.check_path(self.scene)

    def retimed(self, progress: Progress | None) -> CableScene:
        return retiming.retime(self.scene, progress)

    def compare_levels(self) -> dict[str, dict[str, float]]:
        return levels.compare_levels(self.scene)
