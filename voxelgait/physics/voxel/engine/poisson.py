"""Poisson coupling: the tension that a bond gets from the strain of its two voxels across it."""

from voxelgait.physics.jit import inlined
from voxelgait.physics.voxel.engine.bond_frames import across, unless_broken
from voxelgait.physics.voxel.engine.data import Model, State
from voxelgait.physics.voxel.engine.lanes import Value, cycled, parts, sqrt, trio, where
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.tables import TRIO, Layout, Table, load, store, width

# Of a voxel: `bulk` and `weight` are constants of the law in use. Of its bonds: each end's strain is its
# share of the bond's. The rest is worked out in each step: `lateral` is what the voxel offers its bonds.
COUPLING = Layout(
    poisson=1,
    bulk=1,
    weight=TRIO,
    near_share=TRIO,
    far_share=TRIO,
    near_strain=TRIO,
    far_strain=TRIO,
    lateral=TRIO,
)
# Of a bond: the constrained modulus over Young's, and its ratio. Of a voxel, in each step: its section and
# heat.
HEAT = Layout(constrained=TRIO, poisson=TRIO, area=TRIO, heat=TRIO)


class Coupling(Struct):
    voxels: Table  # COUPLING


class HeatStress(Struct):
    """Voxelyze's own coupling, in which expansion is the stress of a confined solid."""

    voxels: Table  # HEAT


@inlined
def note_strains(
    model: Model,
    state: State,
    coupling: Coupling,
    heat: HeatStress | None,
    entry: int,
    strain: Value,
    rest: Value,
) -> None:
    if heat is None:
        strain = 0.5 * _narrowing_strain(strain, rest)[0]
    strain = unless_broken(model, state, entry, strain)
    store(coupling.voxels.near_strain, entry, load(coupling.voxels.near_share, entry) * strain)
    store(coupling.voxels.far_strain, entry, load(coupling.voxels.far_share, entry) * strain)


@stage
def stress_voxels(team: Team, model: Model, coupling: Coupling) -> None:
    """Hooke's law in three dimensions, less its part in one, which the bonds' own curves give.

    This is the gradient of an energy, so it cannot feed a vibration. The half of a voxel behind an exposed
    face is free of stress.
    """
    own = coupling.voxels
    for entry in range(team.first, team.last, width(own)):
        weight, poisson = load(own.weight, entry), load(own.poisson, entry)
        strain = load(own.near_strain, entry) + across(model, own.far_strain, entry, 0)
        x, y, z = parts(weight * strain)
        suction = load(own.bulk, entry) * (x + y + z)
        store(own.lateral, entry, weight * (suction - poisson / (1.0 + poisson) * strain))


@inlined
def coupled(model: Model, coupling: Coupling, entry: int, strain: Value, rest: Value) -> tuple[Value, Value]:
    """What the bonds gain in stress and in energy, over their modulus."""
    stress = _mean_of_ends(model, coupling.voxels.lateral, entry)
    narrowing, slope = _narrowing_strain(strain, rest)
    return stress * slope, 0.5 * stress * narrowing


@inlined
def _narrowing_strain(strain: Value, rest: Value) -> tuple[Value, Value]:
    """The measure of strain in which a ratio of 0.5 keeps a pulled bar's volume; and its derivative."""
    pulled = max(strain, 0.0)
    breadth = sqrt(rest / (rest + pulled))
    # That is 2 rest (1 - breadth), without the cancellation.
    return where(
        strain > 0.0, 2.0 * pulled * breadth * breadth / (1.0 + breadth), strain
    ), breadth * breadth * breadth


@inlined
def _mean_of_ends(model: Model, rows: Value, entry: int) -> Value:
    return 0.5 * (load(rows, entry) + across(model, rows, entry, 1))


@stage
def strain_voxels_as_voxelyze(
    team: Team, model: Model, state: State, coupling: Coupling, heat: HeatStress
) -> None:
    """Along an axis whose weight is 0, a voxel narrows freely."""
    own = coupling.voxels
    for entry in range(team.first, team.last, width(own)):
        weight = load(own.weight, entry)
        strain = weight * (load(own.near_strain, entry) + across(model, own.far_strain, entry, 0))
        x, y, z = parts(strain)
        strain = where(weight > 0.0, strain, max(1.0 + x + y + z, 1e-3) ** -load(own.poisson, entry) - 1.0)
        second = cycled(strain)
        third = cycled(second)
        store(own.lateral, entry, second + third)
        store(heat.voxels.area, entry, (1.0 + second) * (1.0 + third))
        stiffness = load(own.bulk, entry) * load(model.nodes.stiffness, entry)
        store(heat.voxels.heat, entry, stiffness * (trio(load(state.nodes.size, entry)) - 1.0))


@inlined
def coupled_as_voxelyze(
    model: Model, state: State, coupling: Coupling, heat: HeatStress, entry: int, strain: Value, stress: Value
) -> Value:
    """The bonds' whole stress over their modulus, from that of their curves."""
    own = heat.voxels
    poisson, lateral = load(own.poisson, entry), _mean_of_ends(model, coupling.voxels.lateral, entry)
    stress += load(own.constrained, entry) * ((1.0 - poisson) * strain + poisson * lateral) - strain
    stress -= _mean_of_ends(model, own.heat, entry) / load(model.bonds.spring, entry)
    return _mean_of_ends(model, own.area, entry) * stress
