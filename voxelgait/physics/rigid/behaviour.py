"""How a world of rigid robots is drawn, checked and run."""

from typing import Any

from voxelgait.physics.behaviour import Behaviour
from voxelgait.physics.frame import Frame, Part
from voxelgait.physics.rigid import drawing
from voxelgait.physics.rigid.scene import RigidScene
from voxelgait.physics.scene import Remark, Signal
from voxelgait.physics.simulation import Simulation


class RigidBehaviour(Behaviour[RigidScene]):
    @staticmethod
    def simulator() -> type[Simulation[Any]]:
        from voxelgait.physics.rigid.simulation import RigidSimulation

        return RigidSimulation

    def part(self, pick_id: int) -> Part | None:
        return drawing.part(self.scene, pick_id)

    def frame(self, field: str) -> Frame:
        return drawing.Picture(self.scene).at_rest(field)

    def fields(self) -> dict[str, Signal]:
        return drawing.FIELDS

    def remarks(self) -> list[Remark]:
        scene = self.scene
        listed = scene.signals()
        remarks = scene.network.remarks(
            lambda name: listed.get(name) or scene.signal(name), scene.actuators()
        )
        if not scene.bodies:
            remarks.append(Remark("The world has no body yet.", "bodies"))
        lit = any(body.light for body in scene.bodies.values())
        for key, sensor in scene.sensors.items():
            if sensor.type == "light" and not lit:
                remarks.append(Remark(f"The sensor '{key}' reads 0: no body is a light.", f"sensors.{key}"))
            if sensor.type == "proprioceptive" and scene.joints[sensor.joint].type == "fixed":
                remarks.append(Remark(f"The sensor '{key}' reads 0: its joint is fixed.", f"sensors.{key}"))
        groups = {body.group for body in scene.bodies.values()}
        for key, pair in scene.world.collisions.items():
            if empty := {pair.first, pair.second} - groups:
                remarks.append(Remark(f"No body is in the group '{min(empty)}'.", f"world.collisions.{key}"))
        return remarks
