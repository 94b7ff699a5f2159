"""Turning a scene into the kernel's arrays."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.spatial import KDTree

from voxelgait.physics.frame import Array
from voxelgait.physics.hydrostat import records
from voxelgait.physics.hydrostat.layout import Layout, enclosed_volume
from voxelgait.physics.hydrostat.parts import FLUID_DENSITIES, Object, Unit
from voxelgait.physics.hydrostat.records import Model, Scratch, State
from voxelgait.physics.hydrostat.scene import HydrostatScene
from voxelgait.physics.records import fill

_OBJECT_ROUNDING = 0.04  # of its least half size
_BUILT_TOUCHING = 1.05  # radii; units that were built nearer than this never collide
# Volume over the product of the half sizes, and mean square coordinates over the square half sizes.
_SHAPES = {
    "box": (8.0, (1 / 3, 1 / 3, 1 / 3)),
    "sphere": (4 * np.pi / 3, (1 / 5, 1 / 5, 1 / 5)),
    "cylinder": (2 * np.pi, (1 / 4, 1 / 4, 1 / 3)),
}


def build_model(scene: HydrostatScene, layout: Layout) -> Model:
    bodies, world = _bodies(scene, layout), scene.world
    settings = np.zeros(1, records.SETTINGS)
    fill(settings[0], step=scene.solver.time_step, contact_stiffness=scene.solver.contact_stiffness)
    fill(settings[0], ambient=world.ambient_pressure, is_gas=world.fluid == "air")
    fill(settings[0], floor=world.floor, self_collision=world.self_collision)
    for name in ("friction", "drag", "largest_suction", "bulk_modulus", "gas_exponent"):
        settings[name] = getattr(world, name)
    links, springs, exempt = _links(scene, layout), _springs(scene, layout), _exempt(len(scene.units), layout)
    return Model(bodies, links, springs, *_lumens(scene, layout), exempt, settings)


def initial_state(model: Model, layout: Layout) -> State:
    motions = np.zeros(len(model.bodies), records.MOTION)
    fill(motions, centre=layout.rest.centres, turn=layout.turns, half=layout.rest.halves, gap=np.inf)
    cavities, points = np.zeros(len(model.lumens), records.CAVITY), layout.nodes()
    fill(cavities, seat=records.OPEN, volume=[enclosed_volume(faces, points) for faces in layout.skins])
    return State(motions, np.zeros(len(model.links) + len(model.springs), records.JOINT), cavities)


def make_scratch(model: Model, contacts: int) -> Scratch:
    """With room for so many contacts."""
    rows = 6 * len(model.links) + 3 * len(model.springs) + len(model.lumens) + 3 * contacts
    return Scratch(
        np.zeros(contacts, records.CONTACT),
        np.zeros(rows, records.ROW),
        np.zeros(14 * rows + 7 * len(model.skin), records.ENTRY),
    )


def _bodies(scene: HydrostatScene, layout: Layout) -> Array:
    bodies = np.zeros(layout.ground + 1, records.BODY)
    fill(bodies, half=layout.rest.halves, rounding=1.0, mass=np.inf)
    bodies[-1]["shape"] = records.PLANE
    parts: list[Unit | Object] = [*scene.units.values(), *scene.objects.values()]
    for body, part in zip(bodies[:-1], parts, strict=True):
        shape = "cylinder" if isinstance(part, Unit) else part.shape
        fullness, spread = _SHAPES[shape]
        volume, squares = fullness * body["half"].prod(), spread * body["half"] ** 2
        if isinstance(part, Unit):
            muscle = scene.materials[part.material]
            mass = muscle.density * volume
            fill(body, is_unit=True, stress=muscle.stress, modulus=muscle.modulus, viscosity=muscle.viscosity)
            if not (part.rigid or part.fixed):  # as under a punch of three quarters its radius
                body["give"] = 1 / (2 * muscle.modulus * part.radius)
        else:
            mass = part.mass
            fill(
                body,
                inertia=mass * (squares.sum() - squares),
                shape=records.BOX if shape == "box" else records.CYLINDER,
            )
            body["rounding"] = 1.0 if shape == "sphere" else _OBJECT_ROUNDING
        body["volume"] = volume
        if not part.fixed:
            weight = (mass - FLUID_DENSITIES[scene.world.fluid] * volume) * scene.world.gravity
            fill(
                body, mass=mass, weight=weight, unknowns=7 if isinstance(part, Unit) and not part.rigid else 6
            )
    order = _solving_order(len(scene.units), layout)
    bodies["first"][order] = np.cumsum(bodies["unknowns"][order]) - bodies["unknowns"][order]
    return bodies


def _solving_order(units: int, layout: Layout) -> Array:
    """Joined units near each other, which keeps the matrix narrow; objects, which may touch any, last."""
    joined = layout.node_bodies[np.vstack([layout.links, layout.springs])]
    a, b = joined[(joined < units).all(1)].T
    graph = coo_array((np.ones(len(a)), (a, b)), shape=(units, units)).tocsr()
    return np.append(reverse_cuthill_mckee(graph), np.arange(units, layout.ground + 1))


def _links(scene: HydrostatScene, layout: Layout) -> Array:
    links, points = np.zeros(len(scene.links), records.LINK), layout.nodes()
    units = list(scene.units.values())
    for link, nodes, given in zip(links, layout.links, scene.links.values(), strict=True):
        a, b = bodies = layout.node_bodies[nodes]
        # Nodes that were built apart are joined half way; an anchor holds the other node where it is.
        point = points[nodes[bodies == bodies.min()] if layout.ground in bodies else nodes].mean(0)
        fill(link, a=a, b=b, on_a=layout.rest.offsets(a, point), on_b=layout.rest.offsets(b, point))
        (*u, s), (*v, t) = layout.turns[a] * (-1, -1, -1, 1), layout.turns[b]
        link["rest"] = (*(np.cross(u, v) + np.multiply(u, t) + np.multiply(v, s)), s * t - np.dot(u, v))
        joined = [units[body] for body in bodies if body < len(units)]
        bending, lag = min(
            (_bending(scene, u) for u in [u for u in joined if not u.fixed] or joined), default=(0, 0)
        )
        fill(link, bending=given.bending * bending, bending_damping=given.bending * bending * lag)
    fill(links, stiffness=scene.connective.stiffness, damping=scene.connective.damping)
    return links


def _bending(scene: HydrostatScene, unit: Unit) -> tuple[float, float]:
    """A unit's E I / L, and the time constant of its tissue."""
    muscle = scene.materials[unit.material]
    return muscle.modulus * np.pi * unit.radius**4 / (4 * unit.length), muscle.viscosity / muscle.modulus


def _springs(scene: HydrostatScene, layout: Layout) -> Array:
    springs, points = np.zeros(len(scene.springs), records.SPRING), layout.nodes()
    for spring, (a, b), given in zip(springs, layout.springs, scene.springs.values(), strict=True):
        fill(spring, a=layout.node_bodies[a], on_a=layout.node_offsets[a], tension_only=given.tension_only)
        fill(spring, b=layout.node_bodies[b], on_b=layout.node_offsets[b])
        spring["length"] = (
            np.linalg.norm(points[a] - points[b]) if given.rest_length is None else given.rest_length
        )
        for name in ("stiffness", "damping"):
            spring[name] = getattr(scene.connective if getattr(given, name) is None else given, name)
    return springs


def _lumens(scene: HydrostatScene, layout: Layout) -> tuple[Array, Array, Array]:
    lumens = np.zeros(len(scene.lumens), records.LUMEN)
    nodes: list[int] = []
    sizes: list[int] = []
    rims: list[int] = []
    for lumen, faces, given in zip(lumens, layout.skins, scene.lumens.values(), strict=True):
        fill(lumen, lip=given.lip, first_corner=len(nodes), first_rim=len(rims))
        nodes += [node for face in faces for node in face]
        sizes += [len(face) for face in faces for _ in face]
        rims += [layout.body[f"units.{key}"] for key in given.rim]
        fill(lumen, end_corner=len(nodes), end_rim=len(rims))
    skin = np.zeros(len(nodes), records.CORNER)
    fill(skin, body=layout.node_bodies[nodes], offset=layout.node_offsets[nodes], corners=sizes)
    return lumens, skin, np.array(rims, np.int64)


def _exempt(units: int, layout: Layout) -> Array:
    linked = layout.node_bodies[layout.links]
    pairs = np.sort(np.vstack([linked[(linked != layout.ground).all(1)], _built_touching(layout, units)]))
    return np.unique(pairs[:, 0] * (layout.ground + 1) + pairs[:, 1]).astype(np.int64)


def _built_touching(layout: Layout, units: int) -> Array:
    """Pairs that overlap at rest, or nearly, going by balls along each axis against the other's cylinder."""
    rest, own = layout.rest, np.arange(units)
    radii, halves = rest.halves[own, 0], rest.halves[own, 2]
    inside = np.outer(np.maximum(1 - radii / halves, 0), (0, 0, 1))
    sizes = np.hypot(radii, halves) + _BUILT_TOUCHING * radii
    near = KDTree(rest.centres[own]).query_pairs(2 * sizes.max(initial=0), output_type="ndarray")
    a, b = np.vstack([near, near[:, ::-1]]).T
    touching = np.zeros(len(a), bool)
    for height in np.linspace(-1, 1, 17):
        local = rest.offsets(b, rest.points(own, height * inside)[a]) * rest.halves[b]
        beyond = np.hypot(local[:, 0], local[:, 1]) - radii[b], np.abs(local[:, 2]) - halves[b]
        touching |= np.hypot(*np.maximum(beyond, 0)) < _BUILT_TOUCHING * radii[a]
    return np.column_stack([a, b])[touching]
