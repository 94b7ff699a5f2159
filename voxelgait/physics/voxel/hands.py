"""The user's hands on a running robot: tethers from voxels to where they are dragged."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.physics.frame import Array
from voxelgait.physics.records import fill
from voxelgait.physics.voxel.engine.engine import Engine
from voxelgait.physics.voxel.engine.regions import TETHER
from voxelgait.physics.voxel.observation import Observer

Places = Mapping[int, Sequence[float]]  # in metres, by row
_PULL_FREQUENCY = 2 * math.pi * 3  # of the whole body on the tether
_FIRMNESS = 4  # a hand on a module pulls with up to this many times the magnets' force


class Hands:
    """A module with magnets is taken by its corners, and a second hand holds the other modules still."""

    def __init__(self, targets: Iterable[Any] = (), grasped: Iterable[Any] = ()) -> None:
        self._targets: dict[int, Sequence[float]] = dict(targets)
        self._grasped: dict[int, Sequence[float]] = dict(grasped)  # where voxels were when a module was taken

    def notes(self) -> list[Any]:
        """What builds it again."""
        return [list(self._targets.items()), list(self._grasped.items())]

    def pull(self, observer: Observer, row: int, target: Sequence[float] | None) -> None:
        scene = observer.blueprint.scene
        if target is None:
            self._targets.pop(row, None)
            self._grasped = self._grasped if self._grasped.keys() & self._targets.keys() else {}
            return
        if not 0 <= row < len(scene.voxels):
            raise SceneError("Only voxels can be pulled.")
        if scene.magnetic and scene.voxels.module[row] and row not in self._targets:
            rows = np.concatenate([[row], *scene.magnet_sites().rows])
            places = observer.centres()[rows] * scene.voxel_size
            self._grasped = dict(zip(rows.tolist(), places.tolist(), strict=True)) | self._grasped
        self._targets[row] = target

    def tethers(self, engine: Engine) -> Array:
        if not (self._grasped and engine.blueprints[0].features.magnets):
            return _on_voxels(engine, self._targets)
        plain = {row: target for row, target in self._targets.items() if row not in self._grasped}
        return np.concatenate([_on_voxels(engine, plain), self._on_modules(engine)])

    def _on_modules(self, engine: Engine) -> Array:
        blueprint, scene = engine.blueprints[0], engine.blueprints[0].scene
        rows, modules = np.concatenate(scene.magnet_sites().rows), scene.voxels.module.codes
        moves = np.zeros((len(scene.voxels.module.keys), 3))
        for row in self._targets.keys() & self._grasped.keys():
            moves[modules[row]] = np.subtract(self._targets[row], self._grasped[row])
        starts = np.array([self._grasped[row] for row in rows.tolist()])
        shares = 1 / np.bincount(modules[rows])[modules[rows]]
        whole = np.bincount(modules, blueprint.mechanics.mass)[modules[rows]]
        most = (_FIRMNESS * scene.parting_force() + whole * abs(scene.world.gravity)) / blueprint.force_unit
        stiffness = most * blueprint.edge / scene.magnet_law().parts_at
        most *= np.where(moves[modules[rows]].any(1), 1, 2)  # the hand that holds is the stronger
        targets = starts + moves[modules[rows]]
        return _tethers(engine, rows, targets, shares * stiffness, shares * whole, shares * most)


def _on_voxels(engine: Engine, targets: Places) -> Array:
    """Each is too weak to tear its voxel out."""
    blueprint, rows = engine.blueprints[0], np.array(list(targets), int)
    bodies = blueprint.scene.voxels.body.codes
    whole = np.bincount(bodies, blueprint.mechanics.mass)[bodies[rows]]
    stiffness = whole / blueprint.mass_unit * (_PULL_FREQUENCY * blueprint.tick) ** 2
    most = blueprint.mechanics.modulus[rows] * blueprint.edge / blueprint.spring_unit
    return _tethers(engine, rows, np.reshape(list(targets.values()), (-1, 3)), stiffness, whole, most)


def _tethers(
    engine: Engine, rows: Array, targets: Array, stiffness: Array, carried: Array, most: Array
) -> Array:
    """Each is made soft enough for its one voxel's step, and is damped for the kilograms that it carries."""
    blueprint, mechanics = engine.blueprints[0], engine.blueprints[0].mechanics
    mass, split = mechanics.mass[rows] / blueprint.mass_unit, mechanics.least_split
    stiffness = np.minimum(stiffness, 0.05 * mass * split**2)
    nodes = mechanics.nodes.of_voxels[rows].T  # each takes its share
    off_centre = (
        mechanics.nodes.cells[nodes] + mechanics.nodes.offset - 0.5 - blueprint.scene.voxels.cells[rows]
    )
    tethers = np.zeros(nodes.shape, TETHER)
    fill(
        tethers,
        place=engine.topology.places[nodes],
        target=targets / blueprint.edge + off_centre,
        stiffness=stiffness / len(nodes),
        damping=np.minimum(np.sqrt(stiffness * carried / blueprint.mass_unit), 0.15 * mass * split)
        / len(nodes),
        most=np.minimum(most, 0.1 * mass * split**2) / len(nodes),
    )
    return tethers.ravel()
