"""What a user should know about a voxel scene before running it."""

from collections.abc import Iterator

import numpy as np

from voxelgait.jobs import usable_memory
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Remark
from voxelgait.physics.voxel.magnets import Magnets
from voxelgait.physics.voxel.mechanics import simulated_modulus, stable_step
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.solid_remarks import solid_faults, solid_remarks

# Past this ratio of wave speeds, one material costs that many times the steps that the others need.
COSTLY_SPEED_RATIO = 8
_MANY_STEPS_IN_A_SECOND, _MANY_STEPS = 2e6, 1e7
_BYTES_FOR_A_VOXEL, _FEW_VOXELS = 600, 100_000
_SLENDER = 3  # length over thickness, from which a rigid part bends visibly once it is softened


def find_remarks(scene: VoxelScene) -> list[Remark]:
    checks = (
        _no_robot,
        _loose_parts,
        _idle_magnets,
        _idle_parts,
        _costly_material,
        _many_steps,
        _softened_parts,
        solid_remarks,
    )
    return list(find_faults(scene)) or [remark for check in checks for remark in check(scene)]


def find_faults(scene: VoxelScene) -> Iterator[Remark]:
    """The remarks that block a run."""
    voxels = scene.voxels
    if len(voxels) > _FEW_VOXELS and (need := _BYTES_FOR_A_VOXEL * len(voxels)) > (usable := usable_memory()):
        text = (
            f"{len(voxels):,} voxels need about {need / 1e9:.1f} GB of memory, and {usable / 1e9:.1f} GB"
            " can be had. Resample the body with larger voxels."
        )
        yield Remark(text, "voxel_size", blocks_run=True)
    if not len(voxels):
        yield Remark("The scene has no voxels. Add some first.", blocks_run=True)
    for key in voxels.material.keys:
        if key not in scene.materials:
            count = voxels.material.counts()[key]
            text = (
                f"{count} voxels are of the material '{key}', which is not defined. Repaint them or add it."
            )
            yield Remark(text, "materials", blocks_run=True)
    for key, probe in scene.probes.items():
        cell = probe.cell if probe.type == "point" else probe.rides_on
        if cell is not None and voxels.find(cell)[0] < 0:
            text = f"The probe '{key}' sits on the empty cell {tuple(cell)}. Move it or delete it."
            yield Remark(text, f"probes.{key}", blocks_run=True)
    if len(voxels):
        yield from solid_faults(scene)
    if scene.solver.poisson_coupling and not scene.solid:
        for key in voxels.material.keys:
            if key in scene.materials and scene.materials[key].poisson >= 0.5:
                text = f"With Poisson coupling, the ratio of '{key}' must be under 0.5."
                yield Remark(text, f"materials.{key}.poisson", blocks_run=True)


def _no_robot(scene: VoxelScene) -> Iterator[Remark]:
    if first := scene.voxels.body.keys[0]:
        yield Remark(
            f"Every voxel belongs to a named body, so there is no robot. Signals such as x follow '{first}'.",
            f"bodies.{first}",
        )


def _loose_parts(scene: VoxelScene) -> Iterator[Remark]:
    voxels = scene.voxels
    pieces = np.where(voxels.body.mask(""), voxels.pieces, -1)  # other bodies may well be in pieces
    sizes = np.bincount(pieces[pieces >= 0])
    if np.count_nonzero(sizes) > 1:
        loose = voxels.cells[(pieces >= 0) & (pieces != sizes.argmax())]
        count = "1 voxel is" if len(loose) == 1 else f"{len(loose)} voxels are"
        yield Remark(f"{count} not joined to the main body, the first at {tuple(loose[0].tolist())}.")
    centres = (voxels.cells + 0.5) * scene.voxel_size
    if scene.world.terrain and (centres[:, 2] < scene.world.terrain.field().height_at(centres)).any():
        yield Remark("Some voxels start under the terrain, which will push them out.", "world.terrain")
    if scene.world.flat_floor and voxels.cells[0, 2] < 0:
        yield Remark("Some voxels start below the floor, which will push them out.", "world.floor")
    for key, obstacle in scene.world.obstacles.items():
        if obstacle.contains(centres).any():
            text = f"Some voxels start inside the obstacle '{obstacle.name or key}', which may trap them."
            yield Remark(text, f"world.obstacles.{key}")


def _idle_magnets(scene: VoxelScene) -> Iterator[Remark]:
    if scene.magnets and not scene.magnetic:
        yield Remark("Magnets sit in the corners of modules, and this scene has none.", "magnets")
    elif scene.magnets and len(
        plain := scene.voxels.cells[scene.voxels.module.mask("") & scene.voxels.body.mask("")]
    ):
        text = f"{len(plain)} of the robot's voxels are in no module, so nothing joins them to the modules."
        yield Remark(f"{text} The first is at {tuple(plain[0].tolist())}.", "magnets")
    if (
        scene.magnets
        and not scene.magnets.diameter
        and scene.magnets.model_copy(update={"force": None, "reach": None}) != Magnets()
    ):
        yield Remark("The magnets' grade and cover count only with a diameter.", "magnets.diameter")


def _idle_parts(scene: VoxelScene) -> Iterator[Remark]:
    voxels, wiring = scene.voxels, scene.wiring()
    for key, count in voxels.material.take(wiring.mask("")).counts().items():
        if scene.materials[key].expansion:
            text = f"{count} voxels of '{scene.materials[key].name or key}' could expand but have no channel."
            yield Remark(text, f"materials.{key}.channel")
    if "phase" in voxels.layers:
        for key in wiring.take(voxels.layer("phase", 0) != 0).keys:
            if key and scene.gait.channels[key].shape == "valve":
                text = f"Channel {key} is a valve, so the phases of its single voxels do nothing."
                yield Remark(text, f"gait.channels.{key}.shape")
    for key, region in scene.regions.items():
        if not region.contains(voxels.cells).any():
            yield Remark(f"The region '{region.name or key}' contains no voxel.", f"regions.{key}")
        flags, unused = region.fixed.flags(), f"The region '{region.name or key}' has a"
        for axis, shift, fixed in zip("xyz", region.displacement, flags, strict=False):
            if shift and not fixed:
                text = f"{unused} displacement along {axis}, which does nothing until {axis} is fixed."
                yield Remark(text, f"regions.{key}.fixed.{axis}")
        if any(region.rotation) and not all(flags[3:]):
            text = f"{unused} rotation, which does nothing until all three turns are fixed."
            yield Remark(text, f"regions.{key}.rotation")


def _costly_material(scene: VoxelScene) -> Iterator[Remark]:
    used = {key: scene.materials[key] for key in scene.voxels.material.keys}
    speeds = sorted(((m.initial_modulus / m.density) ** 0.5, key) for key, m in used.items() if not m.rigid)
    if len(speeds) > 1 and (ratio := speeds[-1][0] / speeds[-2][0]) > COSTLY_SPEED_RATIO:
        key = speeds[-1][1]
        text = (
            f"'{used[key].name or key}' forces a time step up to {ratio:.0f} times shorter. Mark it as rigid."
        )
        yield Remark(text, f"materials.{key}.rigid")


def _many_steps(scene: VoxelScene) -> Iterator[Remark]:
    """From each material as if it filled the body, which is quick and near enough."""
    used = {key: scene.materials[key] for key in scene.voxels.material.keys}
    steps = {}
    for key, material in used.items():
        per_mass = 16.5 / (material.density * scene.voxel_size**2)  # see Mechanics.stable_steps
        stiffness = simulated_modulus(material, list(used.values())) * material.stiffening
        with np.errstate(all="ignore"):
            steps[key] = 0.8 * stable_step(
                np.array(stiffness * per_mass), np.array(material.viscosity * per_mass)
            )
    key = min(steps, key=steps.__getitem__)
    rate = 1 / max(scene.solver.step or float(steps[key]) * scene.solver.step_scale, 1e-300)
    if rate > _MANY_STEPS_IN_A_SECOND and rate * scene.duration > _MANY_STEPS and not scene.solver.relax:
        cause = f"Check the units of '{used[key].name or key}', which is stiff or viscous for such voxels"
        cause = "Lengthen solver.step, or unset it" if scene.solver.step else cause
        text = f"A simulated second takes about {round(rate / 1e6):,} million steps, which is slow. {cause}."
        yield Remark(text, "solver.step" if scene.solver.step else f"materials.{key}")


def _softened_parts(scene: VoxelScene) -> Iterator[Remark]:
    voxels = scene.voxels
    used = [scene.materials[key] for key in voxels.material.keys]
    for key, material in zip(voxels.material.keys, used, strict=True):
        softening = material.initial_modulus / simulated_modulus(material, used)
        if softening < 1.1 or scene.solver.relax:
            continue
        own = voxels.take(voxels.material.mask(key))
        for region in scene.regions.values():
            if all(region.fixed.flags()[:3]):
                own = own.take(~region.contains(own.cells))
        bears_loads = all(other.rigid for other in used) and len(own) and len(scene.regions)
        if bears_loads or (len(own) and _is_slender(own.cells, own.pieces)):
            text = (
                f"'{material.name or key}' is marked rigid, so a moving run makes it {softening:,.0f} times"
                " softer than it is, and its parts may bend too far. Unmark it for its true stiffness."
            ) + " A static solution always has that." * (not scene.solid)
            yield Remark(text, f"materials.{key}.rigid")


def _is_slender(cells: Array, pieces: Array) -> bool:
    """Whether any piece is. Its thickness is its volume over the area of its box's largest side."""
    order, counts = np.argsort(pieces), np.bincount(pieces)
    starts = np.cumsum(counts) - counts
    sides = np.sort(
        np.maximum.reduceat(cells[order], starts) - np.minimum.reduceat(cells[order], starts) + 1.0
    )
    return bool((sides[:, 2] > _SLENDER * np.maximum(counts / (sides[:, 1] * sides[:, 2]), 1)).any())
