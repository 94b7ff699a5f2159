"""How a muscular hydrostat is drawn, checked and run."""

from typing import Any

from voxelgait.physics.behaviour import Behaviour
from voxelgait.physics.frame import Frame, Part
from voxelgait.physics.hydrostat import drawing, editing
from voxelgait.physics.hydrostat.layout import Layout
from voxelgait.physics.hydrostat.remarks import find_remarks
from voxelgait.physics.hydrostat.scene import HydrostatScene
from voxelgait.physics.scene import Remark, Signal
from voxelgait.physics.simulation import Simulation


class HydrostatBehaviour(Behaviour[HydrostatScene]):
    @staticmethod
    def simulator() -> type[Simulation[Any]]:
        from voxelgait.physics.hydrostat.simulation import HydrostatSimulation

        return HydrostatSimulation

    def part(self, pick_id: int) -> Part | None:
        return drawing.part(self.scene, pick_id)

    def frame(self, field: str) -> Frame:
        return drawing.Picture(self.scene, Layout(self.scene)).at_rest(field)

    def fields(self) -> dict[str, Signal]:
        return drawing.FIELDS

    def remarks(self) -> list[Remark]:
        return find_remarks(self.scene)

    def stiffened(self, factor: float) -> HydrostatScene:
        scene = self.scene
        paths = ["connective.stiffness", *(f"materials.{key}.modulus" for key in scene.materials)]
        paths += [f"springs.{key}.stiffness" for key, spring in scene.springs.items() if spring.stiffness]
        return scene.replace({path: factor * scene.get(path) for path in paths})

    def pick_id(self, path: str) -> int:
        return drawing.PICKS.id(self.scene, path)

    def scaled(self, factor: float) -> HydrostatScene:
        return editing.scaled(self.scene, factor)

    def with_preset(self, preset: str) -> HydrostatScene:
        return editing.with_preset(self.scene, preset)
