"""How a voxel scene is stepped, including the habits of other engines that imported scenes rely on."""

from typing import Literal

from voxelgait.physics.model import Model, parameter


class Solver(Model):
    element: Literal["beam", "solid"] = parameter(
        "beam", help="Beams are fast. Solids are rubber that keeps its volume, and can hold air."
    )
    step: float | None = parameter(
        None, "s", "The time step; unset, a stable one is chosen.", shown_in="µs", gt=0
    )
    step_scale: float = parameter(
        1.0, "", "Multiplies the chosen step; 0.5 checks convergence.", gt=0, le=100
    )
    contact_life: float = parameter(
        1.0,
        "",
        "Multiplies how long contacts and magnets go unmeasured. Longer is quicker and rougher.",
        gt=0,
        le=10,  # surfaces may then close in by a tenth of a voxel unseen
        advanced=True,
    )
    precision: Literal["auto", "float32", "float64"] = parameter(
        "auto", help="auto takes float64 where the step is only microseconds."
    )
    poisson_coupling: bool = parameter(False, help="Stretching narrows the material. Slower.")
    relax: bool = parameter(False, help="Drain all motion, to reach the static solution quickly.")
    stop_when: Literal["never", "energy-steady", "kinetic-energy-low", "motion-low"] = parameter(
        "never", help="End the run before its duration once this has held for 10,000 steps."
    )
    stop_below: float = parameter(
        0.0, "", "The limit for stop_when: joules for each voxel, or metres in a step.", ge=0
    )


class Development(Model):
    """The timing of growth, for voxels with layers such as final_size."""

    birth_time: float = parameter(0.0, "s", "Voxels reach their initial size over this time.", ge=0)
    start: float = parameter(0.0, "s", "When growth starts, unless a voxel has its own growth_start.", ge=0)
    time: float = parameter(10.0, "s", "How long it lasts, unless a voxel has its own growth_time.", gt=0)
    pause_start: float = parameter(0.0, "s", "When growth pauses.", ge=0)
    pause_time: float = parameter(0.0, "s", "How long it pauses.", ge=0)


class DampingRatios(Model):
    """Voxelyze's damping, as fractions of each voxel's critical damping."""

    bond: float = parameter(1.0, "", "Within the body (BondDampingZ).", ge=0)
    floor: float = parameter(0.8, "", "Against the floor (ColDampingZ).", ge=0)
    world: float = parameter(0.01, "", "Against still space, which slows even a fall (SlowDampingZ).", ge=0)


class Quirks(Model):
    """Departures from sound physics. Importers set them, so that a file behaves as in its own engine."""

    step_fraction: float | None = parameter(
        None, "", "Take this part of the stiffest bond's 1/(2π ω) as the step (DtFrac).", gt=0
    )
    damping_ratios: DampingRatios | None = parameter(None, help="Replace the materials' viscosity.")
    small_angle_bonds: bool = parameter(False, help="Linearise bonds while they are nearly straight.")
    unbalanced_bonds: bool = parameter(
        False, help="Fixed lever arms and lopsided damping, which do not conserve momentum."
    )
    no_bonds_between_fixed: bool = parameter(False, help="Leave out bonds between two clamped voxels.")
    broken_bonds_hold: bool = parameter(False, help="A failed bond is marked but keeps its load.")
    sudden_start: bool = parameter(False, help="Sine channels start at full strength, with a jolt.")
    spring_floor: bool = parameter(
        False, help="The floor is a spring, and static friction holds only what is exactly at rest."
    )
    sticky_floor: bool = parameter(False, help="A voxel on the floor never slides.")
    floor_radius: float | None = parameter(
        None, "m", "The floor is a disc under the middle of the grid.", shown_in="mm", gt=0
    )
    contact_distance: float | None = parameter(
        None, "voxels", "Voxels repel as frictionless balls from this distance between centres.", gt=0, le=3
    )
    contact_horizon: float = parameter(
        2.0,
        "voxels",
        "With contact_distance: voxels within 1.5 times as many bonds never collide.",
        gt=0,
        le=10,
    )
    actuation_start: float = parameter(0.0, "s", "Channels act only from this time (InitCmTime).", ge=0)
    negative_levels_only: bool = parameter(False, help="A channel's level is clipped to 0 and below.")
    min_size: float = parameter(0.1, "", "The smallest relative edge of a voxel.", ge=0)
    max_size: float | None = parameter(None, "", "The largest; at 1, muscles only contract.", gt=0)
    size_sticks_at_limits: bool = parameter(
        False, help="A size past a limit is refused rather than clipped, so the last one stays."
    )
    small_voxels_weaken: bool = parameter(False, help="A voxel that is born small actuates less.")
    modulus_layer_only_in_contacts: bool = parameter(False, help="Bonds ignore the per-voxel modulus.")
    drag_ignores_size: bool = parameter(False, help="Water acts on voxels as if they kept their size.")
    expansion_as_stress: bool = parameter(
        False, help="Voxelyze's Poisson coupling: expansion is a confined solid's stress, even at free faces."
    )
    max_move: float | None = parameter(None, "voxels", "Clip a voxel's move in one step.", gt=0)
