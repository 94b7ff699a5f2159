"""Frames of a running voxel robot."""

import numpy as np

from voxelgait.physics.frame import Array, Frame, Lines, colours_of
from voxelgait.physics.voxel.drawing import Picture
from voxelgait.physics.voxel.joint_drawing import joint_beads
from voxelgait.physics.voxel.markers import HELD, LOADED
from voxelgait.physics.voxel.observation import Observer
from voxelgait.physics.voxel.surface import Surface
from voxelgait.physics.voxel.voxels import DIRECTIONS

_LONGEST_ARROW = 3  # voxels


class Frames:
    def __init__(self, observer: Observer, cut: int | None = None) -> None:
        """`cut` is the pick id of a voxel's face. What lies beyond that face's plane is left out."""
        self._observer, self._blueprint, self._cut = observer, observer.blueprint, cut
        self._fixed_values: dict[str, Array | None] = {}
        self._redraw()

    def frame(self, field: str) -> Frame:
        clock = self._observer.engine.clocks[self._observer.world]
        if clock["tears"] != self._tears:
            self._redraw()
        centres, vertices = self._shape()
        robot = self._blueprint.scene.voxels.body.codes == 0
        middle = (
            np.average(centres, axis=0, weights=self._blueprint.mechanics.mass * robot) * self._blueprint.edge
        )
        values = self._values(field) if field else None
        frame = self._picture.frame(
            vertices, middle, float(clock["time"]), field, values, self._forces(centres)
        )
        if not self._blueprint.features.magnets:
            return frame
        return frame.with_shapes(joint_beads(self._blueprint.scene, centres, *self._observer.joints()))

    def _shape(self) -> tuple[Array, Array]:
        """The voxels' centres, in voxels, and the surface's vertices, in metres."""
        surface, nodes = self._picture.surface, self._blueprint.mechanics.nodes
        if self._blueprint.features.solid:
            corners = nodes.cells + self._observer.engine.node_shifts(self._observer.world)
            return nodes.at_voxels(corners), corners[surface.among(nodes.of_voxels)] * self._blueprint.edge
        centres, axes, reach = self._observer.shape()
        return centres, surface.deformed(centres, axes, reach) * self._blueprint.edge

    def _redraw(self) -> None:
        voxels = self._blueprint.scene.voxels
        self._tears = int(self._observer.engine.clocks["tears"][self._observer.world])
        joined = self._blueprint.scene.joined().copy()
        near, axis = np.nonzero(self._observer.broken() & (joined[:, 1::2] >= 0))
        joined[joined[near, 2 * axis + 1], 2 * axis] = joined[near, 2 * axis + 1] = -1
        if self._cut is not None:
            beyond = (voxels.cells - voxels.cells[self._cut // 6]) @ DIRECTIONS[self._cut % 6] > 0
            joined = np.where(beyond[joined], -1, joined)
            joined[beyond] = np.flatnonzero(beyond)[:, None]  # bonded to itself, a voxel shows no face
        surface = Surface(voxels.cells, joined, torn=len(near) > 0, bodies=self._blueprint.scene.groups())
        self._picture = Picture(self._blueprint.scene, surface)

    def _values(self, field: str) -> Array:
        if field not in self._fixed_values:
            self._fixed_values[field] = self._picture.fixed_values(field)
        if (fixed := self._fixed_values[field]) is not None:
            return fixed
        if field == "displacement":
            shifts = self._observer.engine.shifts(self._observer.world)
            return np.asarray(np.linalg.norm(shifts, axis=1) * self._blueprint.edge)
        return self._observer.quantity(field)

    def _forces(self, centres: Array) -> Lines | None:
        """The regions' loads and the holds' reactions on each voxel, to one scale."""
        engine, blueprint = self._observer.engine, self._blueprint
        if not blueprint.mechanics.regions:
            return None
        loads = np.zeros_like(centres)
        for key, rows in blueprint.mechanics.regions.items():
            region = blueprint.scene.regions[key]
            share = np.interp(engine.clocks["time"][self._observer.world], *np.transpose(region.shares()))
            loads[rows] += np.multiply(region.force, share / (max(len(rows), 1) * blueprint.force_unit))
        reactions = np.zeros_like(centres)
        if blueprint.features.holds:
            nodes = blueprint.mechanics.nodes
            held = engine.topology.take(
                engine.parts.state.holds.reaction, self._observer.world, all_nodes=True
            )
            reactions = nodes.at_voxels((held / nodes.shares(np.ones(len(centres)))).T)
        forces = np.concatenate([loads, reactions])
        sizes = np.linalg.norm(forces, axis=1)
        if not sizes.any():
            return None
        shown = sizes > 0.02 * sizes.max()
        starts = np.tile(centres, (2, 1))[shown]
        ends = starts + forces[shown] * (_LONGEST_ARROW / sizes.max())
        colours = np.repeat(colours_of(LOADED, HELD), len(centres), 0)
        return Lines(
            starts=starts * blueprint.edge, ends=ends * blueprint.edge, colours=colours[shown], arrows=True
        )
