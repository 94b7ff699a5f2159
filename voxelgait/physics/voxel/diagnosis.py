"""What to tell the user about a run: what happened on the way, and why it cannot go on."""

from collections.abc import Iterator

import numpy as np

from voxelgait.physics.simulation import Event
from voxelgait.physics.voxel.engine.data import BURST, CRUSHED, TOO_FAST
from voxelgait.physics.voxel.engine.engine import Engine
from voxelgait.physics.voxel.rubber import rubber_of
from voxelgait.physics.voxel.scene import VoxelScene


def events_of(engine: Engine, world: int) -> list[Event]:
    return sorted([*_overstrains(engine, world), *_joint_changes(engine, world)])


def _joint_changes(engine: Engine, world: int) -> Iterator[Event]:
    if not (joints := engine.parts.joints):
        return
    scene, changes = engine.blueprints[world].scene, int(joints.fields["changes"][world])
    names = [scene.modules[key].name or key for key in scene.magnet_sites().modules]
    for time, number, closed in joints.log[world, :changes].tolist():
        one, other = (names[joints.joints[end][world, number]] for end in ("one", "other"))
        yield Event(time, f"{one} and {other} {'joined' if closed else 'parted'}.")
    if (unlisted := changes - joints.log.shape[1]) > 0:
        yield Event(time, f"After this, joints closed or parted {unlisted:,} more times.")


def _overstrains(engine: Engine, world: int) -> Iterator[Event]:
    """The first of each material."""
    if not engine.parts.solids:
        return
    scene = engine.blueprints[world].scene
    times = engine.topology.take(engine.parts.solids.seen.overstrained, world)
    for key in scene.voxels.material.take(times > 0).keys:
        row = int(np.where((times > 0) & scene.voxels.material.mask(key), times, np.inf).argmin())
        tested = rubber_of(scene.materials[key]).tested
        text = (
            f"At {_place(scene, row)}, the stretch passed what {tested:.0%} strain is in a pulled bar."
            " The material was not tested further, so the rest is a guess."
        )
        yield Event(float(times[row]), text, warns=True)


def _place(scene: VoxelScene, row: int) -> str:
    return f"voxel {tuple(scene.voxels.cells[row].tolist())} of '{scene.voxels.material[row]}'"


def explain_fault(engine: Engine, world: int) -> str:
    blueprint, clock, state = engine.blueprints[world], engine.clocks[world], engine.parts.state
    scene, stable = blueprint.scene, float(blueprint.mechanics.stable_steps().min())
    motion = np.abs([engine.topology.take(rows, world) for rows in (state.nodes.velocity, state.nodes.spin)])
    row = int(np.nan_to_num(motion.max((0, 1)), nan=np.inf).argmax())
    what, ratios = "blew up", scene.quirks.damping_ratios
    if ratios and ratios.world * (scene.quirks.step_fraction or 1) > 0.25:
        advice = "Lower quirks.damping_ratios.world (SlowDampingZ), for instance to 0.01."
    elif (step := blueprint.mechanics.step) > stable:
        setting = "quirks.step_fraction (DtFrac)" if scene.quirks.step_fraction else "solver.step_scale"
        setting = "solver.step" if scene.solver.step else setting
        advice = f"The time step is {step:.3g} s, and {stable:.3g} s would be stable: lower {setting}."
    elif clock["fault"] == BURST:
        limits = np.array([rubber_of(own).limit for own in blueprint.mechanics.materials])[
            scene.voxels.material.codes
        ]
        what, row = "stopped", int((engine.topology.take(engine.survey().strain, world) / limits).argmax())
        advice = f"It is stretched past its limit, which is {limits[row]:.0%} strain in a pulled bar."
        if (air := engine.parts.air) and air.gas["pressure"][world].max() < 0:
            advice += (
                " Under a deep vacuum, thin walls can be drawn through each other at a sharp edge: ease the"
                " vacuum, shorten the emptying, or thicken the walls."
            )
        elif air:
            advice += (
                " A cavity balloons without end above its peak pressure: lower the pressure, shorten the"
                " valve's pulse, or hold the volume instead."
            )
    elif clock["fault"] == CRUSHED and scene.solid:
        what, row = "stopped", int(np.nanargmax(engine.topology.take(engine.survey().pressure, world)))
        advice = (
            "The voxel is about to turn inside out. Use smaller voxels there, or ease the load or the vacuum."
        )
    elif clock["fault"] == CRUSHED:
        what, row = "stopped", int(engine.topology.take(engine.survey().strain, world).argmin())
        advice = (
            "The material is crushed flat there: the impact is faster, or the load larger, than it can bear."
            " Stiffen it, or ease the impact or the load."
        )
    elif clock["fault"] == TOO_FAST:
        what, speed = "stopped", clock["fastest"] * blueprint.edge / (blueprint.tick * clock["last_pace"])
        advice = f"At {speed:.3g} m/s it is too fast for its contacts to be found. Lower solver.step_scale."
    else:
        advice = (
            "Lower solver.step_scale. If that does not help, the material is being crushed or torn there:"
            " stiffen it, ease the loads, impacts or expansion, or give its region a ramp."
        )
    return f"The simulation {what} at t = {clock['time']:.4g} s, at {_place(scene, row)}. {advice}"
