"""Viscoelasticity: Maxwell branches on each of an element's generalised stresses.

After Simo, "On a fully three-dimensional finite-strain viscoelastic damage model" (1987). Where the elastic
law gives the stress s, a branch has relaxed to r and adds g (s - r), with dr/dt = (s - r) / τ. The r live at
half steps, like velocities, so the trapezoidal rule moves them at second order and is stable for any τ.
"""

from voxelgait.physics.jit import inlined
from voxelgait.physics.voxel.engine.data import State
from voxelgait.physics.voxel.engine.lanes import Value, parts, trio, where
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.tables import ONE_REGISTER, Layout, Table, load, store
from voxelgait.physics.voxel.relaxation import BRANCHES

# `rate` is 1 / τ, and `leak` the part of s - r that this step relaxes.
RATES = Layout(ONE_REGISTER, rate=BRANCHES, leak=BRANCHES)
# A place has three bonds with six stresses each, or one solid with five trios of them.
BOND_STRESSES = 6
BOND_BRANCHES = Layout(stiffness=3 * BRANCHES), Layout(stress=3 * BOND_STRESSES * BRANCHES)
SOLID_BRANCHES = Layout(stiffness=BRANCHES), Layout(stress=15 * BRANCHES)


class Maxwell(Struct):
    rates: Table  # RATES, one register
    branches: Table  # each g, by element and then by branch
    relaxed: Table  # each r over the spring's stiffness, by stress and then by branch


@stage
def time_branches(team: Team, state: State, maxwell: Maxwell) -> None:
    for branch in range(0 if team.thread else BRANCHES):
        elapsed = load(maxwell.rates.rate[branch], 0) * load(state.timing.kick, 0)
        store(maxwell.rates.leak[branch], 0, elapsed / (1.0 + 0.5 * elapsed))


@inlined
def overstress(
    maxwell: Maxwell, entry: int, element: int, slot: int, stress: Value, relaxing: Value
) -> Value:
    """What the branches add to one stress. They move on by a step in the lanes of `relaxing` alone."""
    total = 0.0 * stress
    for branch in range(BRANCHES):
        row = maxwell.relaxed.stress[slot * BRANCHES + branch]
        before = load(row, entry)
        change = where(relaxing, (stress - before) * load(maxwell.rates.leak[branch], 0), 0.0)
        store(row, entry, before + change)
        stiffness = load(maxwell.branches.stiffness[element * BRANCHES + branch], entry)
        total += stiffness * (stress - before - 0.5 * change)
    return total


@inlined
def solid_overstress(maxwell: Maxwell, entry: int, slot: int, stresses: Value, relaxing: Value) -> Value:
    """The same for one of a solid's trios."""
    x, y, z = parts(stresses)
    return trio(
        (
            overstress(maxwell, entry, 0, 3 * slot, x, relaxing),
            overstress(maxwell, entry, 0, 3 * slot + 1, y, relaxing),
            overstress(maxwell, entry, 0, 3 * slot + 2, z, relaxing),
        )
    )


@inlined
def total_stiffness(maxwell: Maxwell, entry: int) -> Value:
    """Of a solid's branches, over its spring's."""
    total = load(maxwell.branches.stiffness[0], entry)
    for branch in range(1, BRANCHES):
        total += load(maxwell.branches.stiffness[branch], entry)
    return total
