"""How a graph creature's first body is drawn."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from voxelgait.app.editors.nodes.rules import Click, Recipe, Rules, Shelf, Spot, connected, vector
from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array
from voxelgait.physics.graph.drawing import FIRST_EDGE_ID, GOAL_ID
from voxelgait.physics.graph.scene import NODE_RADIUS, Edge, GraphScene, Node
from voxelgait.physics.model import next_number


def add_node(scene: GraphScene, at: Spot) -> tuple[GraphScene, str]:
    if any(np.linalg.norm(at.point - node.position) < NODE_RADIUS for node in scene.nodes.values()):
        raise SceneError("There is a node here already.")
    path = f"nodes.{next_number(scene.nodes)}"
    limit = max(scene.node_limit, len(scene.nodes) + 1)
    return scene.replace({path: Node(position=vector(at.point)), "node_limit": limit}), path


def add_edge(scene: GraphScene, first: Spot, second: Spot) -> tuple[GraphScene, str]:
    """An end in free space gets a new node."""
    key = second.key if second.on else ""
    if key == first.key:
        raise SceneError("An edge needs two different nodes.")
    if any({edge.first, edge.second} == {first.key, key} for edge in scene.edges.values()):
        raise SceneError("These two are joined already.")
    if not key:
        scene, node = add_node(scene, second)
        key = node.removeprefix("nodes.")
    path = f"edges.{next_number(scene.edges)}"
    return scene.replace({path: Edge(first=first.key, second=key)}), path


NODE = Recipe(
    "Node",
    "circle-outline",
    "nodes",
    (Click("Click to place a node.", free=True),),
    add_node,
    lambda scene: NODE_RADIUS,
)
EDGE = Recipe(
    "Edge",
    "vector-line",
    "edges",
    (
        Click("Click two nodes to join them with a spring.", ("nodes",)),
        Click("Click the other node, or free space for a new one; Shift goes upwards.", ("nodes",), True),
    ),
    add_edge,
    lambda scene: NODE_RADIUS,
)


class GraphRules(Rules[GraphScene]):
    shelves = (
        Shelf("Place", "plus-circle-outline", "B", (NODE,)),
        Shelf("Link", "vector-line", "L", (EDGE,)),
    )
    moves_together = "Move all the nodes that are joined"

    def pick_ids(self, scene: GraphScene, path: str) -> list[int]:
        match path.split("."):
            case ["goal", *_]:
                return [GOAL_ID]
            case ["nodes", key, *_] if key in scene.nodes:
                return [1 + list(scene.nodes).index(key)]
            case ["edges", key, *_] if key in scene.edges:
                return [FIRST_EDGE_ID + list(scene.edges).index(key)]
        return []

    def handles(self, scene: GraphScene, selection: str) -> Mapping[str, ArrayLike]:
        return {f"nodes.{key}": node.position for key, node in scene.nodes.items()} | {"goal": scene.goal}

    def position(self, scene: GraphScene, path: str) -> ArrayLike | None:
        return self.handles(scene, "").get(path)

    def moved(self, scene: GraphScene, path: str, to: Array) -> GraphScene:
        return scene.replace({path if path == "goal" else f"{path}.position": vector(to)})

    def shifted_whole(self, scene: GraphScene, path: str, shift: Array) -> GraphScene:
        if path == "goal":
            return super().shifted_whole(scene, path, shift)
        keys = connected(path.removeprefix("nodes."), ((e.first, e.second) for e in scene.edges.values()))
        return scene.replace({f"nodes.{k}.position": vector(shift + scene.nodes[k].position) for k in keys})
