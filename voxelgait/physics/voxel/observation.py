"""Arrays of what each voxel of one world is doing, in the order of scene.voxels.cells."""

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.physics.rotations import matrices
from voxelgait.physics.voxel.engine.data import BROKEN
from voxelgait.physics.voxel.engine.engine import Engine


class Observer:
    def __init__(self, engine: Engine, world: int = 0) -> None:
        self.engine, self.world, self.blueprint = engine, world, engine.blueprints[world]
        self._nodes = engine.parts.state.nodes

    def centres(self) -> Array:
        """(n, 3) in voxels."""
        return self.blueprint.scene.voxels.cells + 0.5 + self.engine.shifts(self.world)

    def velocities(self) -> Array:
        """(n, 3) in m/s."""
        of_nodes = self.engine.topology.take(self._nodes.velocity, self.world, all_nodes=True).T.astype(float)
        return self.blueprint.mechanics.nodes.at_voxels(of_nodes) * (
            self.blueprint.edge / self.blueprint.tick
        )

    def orientations(self) -> Array:
        """(n, 4) quaternions."""
        if self.blueprint.features.solid:  # its survey finds them
            self.engine.survey()
        return self._take(self._nodes.turn)

    def sizes(self) -> Array:
        """(n, 3) edges at rest, in voxels."""
        return self._take(self._nodes.size)

    def shape(self) -> tuple[Array, Array, Array]:
        """Each voxel's centre, axes and reach to its six faces, in voxels."""
        survey = self.engine.survey()
        reach = np.stack([self._take(survey.behind), self._take(survey.ahead)], 2).reshape(-1, 6)
        return self.centres(), matrices(self.orientations()), reach

    def quantity(self, name: str) -> Array:
        """(n,) one of the survey's numbers, the energy, or what the controller does, in SI units."""
        if name in ("actuation", "command", "message"):
            return self._doing(name)
        survey, newton, edge = self.engine.survey(), self.blueprint.force_unit, self.blueprint.edge
        if name == "energy":
            return (self._take(survey.elastic) + self._take(survey.kinetic)) * (newton * edge)
        return self._take(getattr(survey, name)) * (
            newton / edge**2 if name.endswith(("stress", "pressure")) else 1
        )

    def joints(self) -> tuple[Array, Array]:
        """The (n, 2) pairs of joined modules, and the part of the parting force that each has used up.

        What is left of it is the force with which the two still press on each other.
        """
        assert self.engine.parts.joints
        self.engine.read(["pull"])  # weighs them
        own = self.engine.parts.joints.joints[self.world]
        own = own[own["closed"] > 0]
        pulls = np.linalg.norm(own["pull"], axis=1)
        pressing = -np.einsum("ni,ni->n", own["push"], own["pull"]) / np.maximum(pulls, 1e-30)
        spent = 1 - pressing * self.blueprint.force_unit / self.blueprint.scene.parting_force()
        return np.column_stack([own["one"], own["other"]]), np.where(pulls > 0, spent.clip(0, 1), 0)

    def broken(self) -> Array:
        """(n, 3): which bonds towards +x, +y and +z have let go."""
        if not self.blueprint.features.tears:
            return np.zeros((len(self.blueprint.scene.voxels), 3), bool)
        return np.asarray(self._take(self.engine.parts.state.excess.damage) == BROKEN)

    def _doing(self, name: str) -> Array:
        if name == "actuation":
            strains = self.sizes() - 1
            return np.take_along_axis(strains, np.abs(strains).argmax(1)[:, None], 1)[:, 0]
        nerves, reflexes = self.engine.parts.nerves, self.engine.parts.reflexes
        assert nerves and reflexes, "only a scene with a brain has these fields"
        values = self._take(nerves.drive.command if name == "command" else reflexes.heard.said[0])
        return np.where(self.blueprint.scene.voxels.body.mask(""), values, np.nan)

    def _take(self, rows: Array) -> Array:
        return self.engine.topology.take(rows, self.world).T.astype(float)
