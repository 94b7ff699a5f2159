"""Edits that touch several parts of a hydrostat at once. Each returns a new scene."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from voxelgait.errors import SceneError, suggest
from voxelgait.physics import paths
from voxelgait.physics.frame import Array
from voxelgait.physics.hydrostat.layout import Layout
from voxelgait.physics.hydrostat.parts import (
    Anchor,
    Connective,
    Group,
    Link,
    Muscle,
    ObjectNode,
    Spring,
    Unit,
    UnitNode,
)
from voxelgait.physics.hydrostat.scene import HydrostatScene
from voxelgait.physics.model import Vector, next_number

Point = Sequence[float] | Array


class Preset(NamedTuple):
    name: str
    muscle: Muscle
    connective: Connective


PRESETS = {
    "muscle": Preset("Muscle and collagen", Muscle(), Connective()),
    # Grasso and Setlur give the rubber but not the polymer, whose values are our choice.
    "polymer": Preset(
        "Polymer actuator and rubber",
        Muscle(
            name="Polymer actuator", colour="#5fb0a5", stress=1e6, modulus=1.5e6, viscosity=1e5, density=1100
        ),
        Connective(),
    ),
}
# The power of length in each unit, for the same materials and the same pace.
_DIMENSIONS = {"m": 1, "m/s": 1, "N/m": 1, "N·s/m": 1, "N": 2, "m³": 3, "kg": 3}


def add_unit(scene: HydrostatScene, start: Point, end: Point, **settings: Any) -> tuple[HydrostatScene, str]:
    """With a node at each end, KEY-start and KEY-end. Unless told otherwise it joins the first group."""
    taken = {*scene.units, *(key.rpartition("-")[0] for key in scene.nodes)}
    key = next_number(taken, "unit-")
    defaults = {
        "material": next(iter(scene.materials), "muscle"),
        "group": next(iter(scene.groups), "muscles"),
    }
    unit = {"start": _vector(start), "end": _vector(end)} | defaults | settings
    changes: dict[str, Any] = {
        f"units.{key}": unit,
        f"nodes.{key}-start": UnitNode(unit=key, offset=Vector(0, 0, -1)),
        f"nodes.{key}-end": UnitNode(unit=key, offset=Vector(0, 0, 1)),
    }
    if not scene.materials:
        changes["materials.muscle"] = Muscle()
    if unit["group"] and unit["group"] not in scene.groups:
        changes[f"groups.{unit['group']}"] = Group()
    return scene.replace(changes), key


def add_node(scene: HydrostatScene, point: Point, on: str = "") -> tuple[HydrostatScene, str]:
    """At a point in space, carried by the unit or object with the path `on`; without one, an anchor."""
    if not on:
        key = next_number(scene.nodes, "anchor-")
        return scene.replace({f"nodes.{key}": Anchor(position=_vector(point))}), key
    key, offset, carrier = next_number(scene.nodes, "node-"), _offset(scene, on, point), on.partition(".")[2]
    on_unit = isinstance(scene.get(on), Unit)
    node = UnitNode(unit=carrier, offset=offset) if on_unit else ObjectNode(object=carrier, offset=offset)
    return scene.replace({f"nodes.{key}": node}), key


def join(scene: HydrostatScene, a: str, b: str, *, spring: bool = False) -> tuple[HydrostatScene, str]:
    """With a link or a spring between two nodes."""
    if a == b:
        raise SceneError("A node cannot be joined to itself. Choose a second one.")
    table, sort = ("springs", Spring) if spring else ("links", Link)
    key = next_number(getattr(scene, table), f"{table[:-1]}-")
    return scene.replace({f"{table}.{key}": sort(a=a, b=b)}), key


def position(scene: HydrostatScene, path: str) -> Vector:
    """Of a node, or of the centre of a unit, object, link or spring, at rest."""
    entry, layout = scene.get(path), Layout(scene)
    if path in layout.body:
        return _vector(layout.rest.centres[layout.body[path]])
    keys = [path.partition(".")[2]] if path.startswith("nodes.") else [entry.a, entry.b]
    return _vector(layout.nodes()[[layout.node[key] for key in keys]].mean(0))


def moved(scene: HydrostatScene, path: str, to: Point) -> HydrostatScene:
    """With a node, or the centre of a unit or object, at another point. A body takes its nodes along."""
    entry = scene.get(path)
    if isinstance(entry, UnitNode | ObjectNode):
        carrier = f"{entry.type}s.{getattr(entry, entry.type)}"
        return scene.replace({f"{path}.offset": _offset(scene, carrier, to)})
    places = [name for name in ("start", "end", "centre", "position") if hasattr(entry, name)]
    shift = np.subtract(to, position(scene, path))
    return scene.replace({f"{path}.{name}": _vector(shift + getattr(entry, name)) for name in places})


def with_preset(scene: HydrostatScene, preset: str) -> HydrostatScene:
    """With every material, and the connective tissue, taken from one of PRESETS."""
    if preset not in PRESETS:
        raise SceneError(f"There is no preset '{preset}'. {suggest(preset, PRESETS)}")
    _, muscle, connective = PRESETS[preset]
    return scene.replace({"materials": dict.fromkeys(scene.materials, muscle), "connective": connective})


def scaled(scene: HydrostatScene, factor: float) -> HydrostatScene:
    """About the origin. Densities, stresses and times stay, and the controller's limits follow."""
    if not 0 < factor < np.inf:
        raise SceneError(f"The scale must be a positive number, not {factor}.")
    units = {
        found.path: found.unit for found in paths.walk(scene) if found.value and found.path != "world.depth"
    }
    for path, condition in scene.controller.conditions().items():
        if signal := scene.signal(condition.signal):
            units[f"controller.{path}.value"] = signal.unit
    powers = {path: _DIMENSIONS[unit] for path, unit in units.items() if unit in _DIMENSIONS}
    return scene.replace({path: _tidy(scene.get(path) * factor**power) for path, power in powers.items()})


def _offset(scene: HydrostatScene, body: str, point: Point) -> Vector:
    layout = Layout(scene)
    if body not in layout.body:
        raise SceneError(f"'{body}' is not a unit or an object. {suggest(body, layout.body)}")
    return _vector(layout.rest.offsets(layout.body[body], np.array(point, float)))


def _vector(point: Point) -> Vector:
    return Vector(*(round(float(value), 12) + 0.0 for value in point))


def _tidy(value: float) -> float:
    """Without the noise in the last digits, which would show in the saved file."""
    return float(f"{value:.12g}")
