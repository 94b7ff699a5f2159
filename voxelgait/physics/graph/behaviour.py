"""How a graph creature is drawn, checked and run."""

from typing import Any

from voxelgait.physics.behaviour import Behaviour
from voxelgait.physics.frame import Frame, Part
from voxelgait.physics.graph import drawing
from voxelgait.physics.graph.creature import hatch
from voxelgait.physics.graph.genes import GeneError
from voxelgait.physics.graph.scene import GraphScene
from voxelgait.physics.graph.signals import NODE_SIGNALS, node_signal
from voxelgait.physics.scene import Remark, Signal
from voxelgait.physics.simulation import Simulation


class GraphBehaviour(Behaviour[GraphScene]):
    @staticmethod
    def simulator() -> type[Simulation[Any]]:
        from voxelgait.physics.graph.simulation import GraphSimulation

        return GraphSimulation

    def part(self, pick_id: int) -> Part | None:
        return drawing.part(self.scene, pick_id)

    def frame(self, field: str) -> Frame:
        return drawing.frame(self.scene, hatch(self.scene, len(self.scene.nodes)), field, at_rest=True)

    def fields(self) -> dict[str, Signal]:
        names = [f"{table}{slot}" for table in "pd" for slot in self.scene.slots()]
        names += [name for name in NODE_SIGNALS if name not in ("x", "y", "z")]
        return {name: signal for name in names if (signal := node_signal(name))}

    def stiffened(self, factor: float) -> GraphScene:
        return self.scene.replace({"physics.stiffness": factor * self.scene.physics.stiffness})

    def remarks(self) -> list[Remark]:
        scene = self.scene
        remarks = []
        if not scene.nodes:
            remarks.append(Remark("The creature has no node. Place one.", "nodes", blocks_run=True))
        if len(scene.nodes) > scene.node_limit:
            text = f"The creature starts with {len(scene.nodes)} nodes, but its limit is {scene.node_limit}."
            remarks.append(Remark(text, "node_limit", blocks_run=True))
        try:
            read = {term.constant for term in scene.program().terms()}
        except GeneError as error:
            return [*remarks, Remark(str(error), "genes", blocks_run=True)]
        unread = [key for key in scene.constants if key not in read]
        return remarks + [Remark(f"The genes never read ${key}.", f"constants.{key}") for key in unread]
