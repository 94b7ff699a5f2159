"""The scene of a graph creature."""

import re
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from voxelgait.physics.graph.genes import MAX_CHARACTERS, GeneError, Term, parse, slots_used
from voxelgait.physics.graph.signals import node_signal
from voxelgait.physics.model import Key, Model, Vector, parameter
from voxelgait.physics.scene import Scene, Signal

MAX_NODES = 512
NODE_RADIUS = 0.15  # m; to the springs a node is a point, and it rests this far above the floor
Slot = Annotated[str, StringConstraints(pattern=r"^([12]?[0-9]|3[01])$")]
NODE_SIGNAL = re.compile(r"node\.([1-9][0-9]{0,8})\.(\w+)")
TOTAL_SIGNAL = re.compile(r"total\.(p[0-9]+)")
FIRST_GENES = """\
< Every node runs this program once a step. This one fills chemical 0, and divides when it is full. >
GDIVIDE ( ADDPAR ( 0 0.3 ) )
"""


class Node(Model):
    position: Vector = parameter(Vector(0, 0, NODE_RADIUS), "m", "Where its centre starts.")
    chemicals: dict[Slot, Annotated[float, Field(ge=0, le=5)]] = parameter(
        {}, help="P at the start, by slot: slot 3 is P[0.3]. The others are 0."
    )
    diffusion: dict[Slot, Annotated[float, Field(ge=0, le=1)]] = parameter(
        {}, help="D at the start, by slot. The others are 0."
    )


class Edge(Model):
    """A spring. The genes of its nodes set its length."""

    first: Key = parameter(help="One end.", refers_to="nodes")
    second: Key = parameter(help="The other end.", refers_to="nodes")


class Constant(Model):
    """A number that the genes read as $key, and that evolution and calibration can reach."""

    value: float = parameter(0.0, "", "What the genes read.")
    low: float = parameter(0.0, "", "The least value that evolution tries.")
    high: float = parameter(0.0, "", "The greatest. The constant is not searched unless this exceeds low.")


class Physics(Model):
    """Gaits are sensitive to these: the defaults are those at which the published programs work."""

    gravity: float = parameter(9.81, "m/s²", "Downward acceleration.", ge=0, le=1e3)
    stiffness: float = parameter(100.0, "N/m", "Of an edge. A node weighs 1 kg.", gt=0, le=1e5)
    damping: float = parameter(10.0, "N·s/m", "Of an edge.", ge=0, le=1e3)
    repulsion: float = parameter(50.0, "N/m", "Between unjoined nodes that come too close.", ge=0, le=1e4)
    drag: float = parameter(0.1, "1/s", "Slows all motion at this rate.", ge=0, le=100)


class GraphScene(Scene):
    """A creature of nodes and springs. Every node runs the same genes, which grow the body and move it."""

    behaviour = "voxelgait.physics.graph.behaviour:GraphBehaviour"

    kind: Literal["graph"] = parameter("graph", hidden=True)
    duration: float = parameter(100.0, "s", "How long a run lasts unless told otherwise.", gt=0, le=1e7)
    genes: str = parameter(FIRST_GENES, help="The program.", hidden=True, max_length=MAX_CHARACTERS)
    constants: dict[Key, Constant] = parameter({}, help="Numbers that the genes read as $key.")
    goal: Vector = parameter(Vector(10, 0, NODE_RADIUS), "m", "What the nodes smell.")
    node_limit: int = parameter(64, "", "Nodes stop dividing at this count.", ge=1, le=MAX_NODES)
    nodes: dict[Key, Node] = parameter({"1": Node()}, help="The body at the start.", max_length=MAX_NODES)
    edges: dict[Key, Edge] = parameter({}, help="The springs at the start.")
    physics: Physics = parameter(Physics(), help="Springs, gravity and drag.", advanced=True)

    @model_validator(mode="after")
    def _check_edges(self) -> Self:
        joined: dict[frozenset[str], str] = {}
        for key, edge in self.edges.items():
            ends = frozenset((edge.first, edge.second))
            if missing := ends - self.nodes.keys():
                raise ValueError(f"the edge '{key}' names the node '{min(missing)}', which the scene lacks")
            if len(ends) == 1:
                raise ValueError(f"the edge '{key}' joins a node to itself")
            if joined.setdefault(ends, key) != key:
                raise ValueError(f"the edge '{key}' joins the same nodes as the edge '{joined[ends]}'")
        return self

    def program(self) -> Term:
        """The genes as a tree. Raises GeneError, which says where the fault is."""
        return parse(self.genes, self.constants)

    def slots(self) -> list[int]:
        """The chemicals that play a part."""
        used = {int(slot) for node in self.nodes.values() for slot in node.chemicals | node.diffusion}
        with suppress(GeneError):
            used |= slots_used(self.program())
        return sorted(used)

    def remove(self, path: str) -> Self:
        """A node takes its edges with it."""
        table, _, key = path.rpartition(".")
        edges = {k: e for k, e in self.edges.items() if table != "nodes" or key not in (e.first, e.second)}
        return Scene.remove(self.replace({"edges": edges}), path)

    def signals(self) -> dict[str, Signal]:
        totals = {f"total.p{s}": Signal("", f"Chemical P[{s / 10:g}] in all nodes") for s in self.slots()}
        counts = {"nodes": Signal("", "Number of nodes"), "edges": Signal("", "Number of edges")}
        distance = {"goal_distance": Signal("m", "From the centre of mass to the goal")}
        return super().signals() | counts | distance | totals

    def signal(self, name: str) -> Signal | None:
        """Also node.7.p3 and the like. Nodes count from 1 by birth, and read NaN while they do not live."""
        if found := NODE_SIGNAL.fullmatch(name):
            signal = node_signal(found[2])
            return signal and Signal(signal.unit, f"{signal.about} of node {found[1]}")
        if (found := TOTAL_SIGNAL.fullmatch(name)) and (signal := node_signal(found[1])):
            return Signal("", f"{signal.about} in all nodes")  # also of a chemical that the genes do not use
        return super().signal(name)

    def summary(self) -> str:
        return f"{len(self.nodes)} node{'' if len(self.nodes) == 1 else 's'} at the start"

    def facts(self) -> dict[str, Any]:
        return {"nodes": len(self.nodes), "edges": len(self.edges), "genes": self.genes}

    def search_space(self) -> dict[str, tuple[float, float]]:
        return {
            f"constants.{key}.value": (c.low, c.high) for key, c in self.constants.items() if c.low < c.high
        }
