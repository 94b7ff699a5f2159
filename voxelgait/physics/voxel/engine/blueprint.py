"""One scene as the engine takes it: its mechanics, its units and its choice of equations."""

import copy
import math
from typing import NamedTuple

from voxelgait.physics.voxel.curves import is_linear
from voxelgait.physics.voxel.engine.data import NO_FLOOR, RIGID_FLOOR, SPRING_FLOOR
from voxelgait.physics.voxel.lines import lines_of
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.solid_mechanics import mechanics_of
from voxelgait.physics.voxel.terrain import HeightField

_GROWTH_LAYERS = {"initial_size", "final_size", "final_phase", "final_amplitude"}
# Voxels this few bonds apart meet at most at a corner, so they need no contact. A solid can fold flat.
_KIN_HOPS = 3
_ENDLESS = 1e6  # voxels of level ground around the terrain


class Features(NamedTuple):
    """What decides the stages of a step. Worlds in one engine have the same."""

    solid: bool
    magnets: bool
    floor: int
    holds: bool
    swells: bool
    directional: bool
    grows: bool
    nonlinear: bool
    tears: bool
    viscoelastic: bool
    poisson_coupling: bool
    buoyancy: bool
    drag: bool
    self_collision: bool
    kin_hops: int
    obstacles: int
    relaxes: bool
    lopsided: bool  # the two ends of some unbalanced bond may have different dampers
    # Quirks of the same names
    sticky_floor: bool
    small_angle_bonds: bool
    unbalanced_bonds: bool
    size_sticks_at_limits: bool
    drag_ignores_size: bool
    expansion_as_stress: bool
    max_move: bool
    floor_radius: bool
    contact_distance: bool


class Blueprint:
    def __init__(self, scene: VoxelScene) -> None:
        self.scene, self.mechanics = scene, mechanics_of(scene)
        self.chambers, solid = scene.chambers(), scene.solid
        self.lines = lines_of(scene, self.mechanics.channels, self.chambers)
        self.edge, self.tick = scene.voxel_size, self.mechanics.tick
        self.mass_unit = float(self.mechanics.inertia.max())
        self.spring_unit = self.mass_unit / self.tick**2
        self.force_unit = self.spring_unit * self.edge
        world, quirks, materials = scene.world, scene.quirks, self.mechanics.materials
        self.up = math.sin(world.slope), 0.0, math.cos(world.slope)
        self.gravity = tuple(-world.gravity * self.tick**2 / self.edge * part for part in self.up)
        self.ground = _ground_of(scene)
        grows = not _GROWTH_LAYERS.isdisjoint(scene.voxels.layers)
        resized = quirks.min_size > 1 or (quirks.max_size or 1) < 1
        coupled = scene.solver.poisson_coupling and not solid
        hops = 0 if solid else _KIN_HOPS
        self.features = Features(
            solid=solid,
            magnets=scene.magnetic,
            floor=(SPRING_FLOOR if quirks.spring_floor else RIGID_FLOOR) if world.flat_floor else NO_FLOOR,
            holds=self.mechanics.holds,
            swells=grows or resized or any(material.expansion for material in materials),
            directional=any(own.expansion and own.expansion_axes != (1, 1, 1) for own in materials),
            grows=grows,
            nonlinear=coupled or not (solid or all(map(is_linear, materials))),
            tears=not (solid or quirks.broken_bonds_hold)
            and any(material.failure_strain for material in materials),
            viscoelastic=self.mechanics.loss_factors is not None,
            poisson_coupling=coupled,
            buoyancy=world.fluid_density > 0,
            drag=world.fluid_drag > 0,
            self_collision=world.self_collision,
            kin_hops=int(1.5 * quirks.contact_horizon) if quirks.contact_distance else hops,
            obstacles=len(world.obstacles),
            relaxes=scene.solver.relax,
            lopsided=quirks.unbalanced_bonds and bool(self.mechanics.inertia.min() < self.mass_unit),
            sticky_floor=quirks.sticky_floor,
            small_angle_bonds=quirks.small_angle_bonds,
            unbalanced_bonds=quirks.unbalanced_bonds,
            size_sticks_at_limits=quirks.size_sticks_at_limits,
            drag_ignores_size=quirks.drag_ignores_size,
            expansion_as_stress=quirks.expansion_as_stress and coupled,
            max_move=quirks.max_move is not None,
            floor_radius=quirks.floor_radius is not None,
            contact_distance=quirks.contact_distance is not None,
        )

    def amid(self, scene: VoxelScene) -> "Blueprint":
        """For a scene that differs only in its scenery, without working out the bodies again."""
        other = copy.copy(self)
        other.scene, other.ground = scene, _ground_of(scene)
        return other

    @property
    def shape(self) -> tuple[object, ...]:
        """Scenes of equal shape can be the worlds of one engine."""
        voxels, network = self.scene.voxels, self.scene.network
        arrays = (
            voxels.cells,
            voxels.body.codes,
            self.mechanics.nodes.groups,
            self.mechanics.bonded,
            self.lines.of_voxel,
            *(self.scene.magnet_sites().rows if self.features.magnets else ()),
        )
        sensed = tuple(neuron.signal for neuron in network.sensors().values())
        return (
            tuple(array.tobytes() for array in arrays),
            (len(self.lines.names), tuple(network.neurons), len(network.synapses), sensed),
            self.ground and self.ground.heights.shape,
            self.features,
            self.mechanics.dtype,
        )


def _ground_of(scene: VoxelScene) -> HeightField | None:
    """In voxels."""
    if not (terrain := scene.world.terrain):
        return None
    return HeightField(*(part / scene.voxel_size for part in terrain.field())).extended(_ENDLESS)
