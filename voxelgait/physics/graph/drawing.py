"""Pictures of a graph creature, and what their pick ids stand for."""

import numpy as np

from voxelgait.physics.frame import Array, Cylinders, Frame, Legend, Part, Spheres
from voxelgait.physics.graph.creature import STEP, STEPS, Creature
from voxelgait.physics.graph.scene import NODE_RADIUS, GraphScene
from voxelgait.physics.graph.signals import node_signal
from voxelgait.physics.model import Vector, rgba

# The pick id of a node is its number. Edges can be picked only before the run, since they have no state.
GOAL_ID, FIRST_EDGE_ID = 0, 2**30
NODE_COLOUR, EDGE_COLOUR, GOAL_COLOUR = "#3fa7a0", "#9aa5b1", "#f2b134"
DARKEST = 0.2  # so that a node without pigment still shows its shape


def frame(scene: GraphScene, creature: Creature, field: str = "", at_rest: bool = False) -> Frame:
    size = creature.size
    centres = creature.position[:size].copy()
    first, second = creature.edges()
    edge_ids = None
    if at_rest:
        rows = {key: row for row, key in enumerate(scene.nodes)}
        first = np.array([rows[edge.first] for edge in scene.edges.values()], int)
        second = np.array([rows[edge.second] for edge in scene.edges.values()], int)
        edge_ids = FIRST_EDGE_ID + np.arange(len(first), dtype=np.int32)
    signal = node_signal(field)
    values = creature.values(field) if signal else None
    nodes = Spheres(
        centres=centres,
        radii=np.full(size, NODE_RADIUS),
        colours=_node_colours(creature.colour[:size]),
        ids=creature.number[:size].astype(np.int32),
        values=values,
    )
    edges = Cylinders(
        starts=centres[first],
        ends=centres[second],
        radii=np.full(len(first), NODE_RADIUS * (0.25 if len(first) <= 6 * size else 0.08)),
        colours=_plain(EDGE_COLOUR, len(first)),
        ids=edge_ids,
    )
    goal = Spheres(
        centres=creature.goal[None].copy(),
        radii=np.array([1.6 * NODE_RADIUS]),
        colours=_plain(GOAL_COLOUR, 1),
        ids=np.array([GOAL_ID], np.int32),
    )
    return Frame(
        (nodes, edges, goal),
        time=int(creature.tally[STEPS]) * STEP,
        focus=Vector(*(centres.mean(0) if size else creature.goal).tolist()),
        spacing=0.5,
        legend=Legend(signal.about, signal.unit) if signal else None,
        status="" if at_rest else f"{size} node{'' if size == 1 else 's'}",
    )


def part(scene: GraphScene, pick_id: int) -> Part | None:
    """Any node number has an answer, so that a replay can name the nodes that were born in it."""
    if pick_id == GOAL_ID:
        return Part("Goal", "goal", ("goal_distance",))
    if 0 < pick_id < FIRST_EDGE_ID:
        path = f"nodes.{list(scene.nodes)[pick_id - 1]}" if pick_id <= len(scene.nodes) else ""
        signals = tuple(f"node.{pick_id}.{name}" for name in scene.fields())
        return Part(f"Node {pick_id}", path, signals, ("kill",))
    if 0 <= pick_id - FIRST_EDGE_ID < len(scene.edges):
        key = list(scene.edges)[pick_id - FIRST_EDGE_ID]
        return Part(f"Edge {key}", f"edges.{key}")
    return None


def _node_colours(pigments: Array) -> Array:
    colours = _plain(NODE_COLOUR, len(pigments))
    painted = pigments[:, 0] >= 0
    colours[painted, :3] = np.round(255 * (DARKEST + (1 - DARKEST) * pigments[painted]))
    return colours


def _plain(colour: str, count: int) -> Array:
    return np.tile(np.array(rgba(colour), np.uint8), (count, 1))
