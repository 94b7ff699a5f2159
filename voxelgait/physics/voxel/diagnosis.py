"""What to tell the user when a run cannot go on."""

import numpy as np

from voxelgait.physics.voxel.engine.data import CRUSHED, TOO_FAST
from voxelgait.physics.voxel.engine.engine import Engine


def explain_fault(engine: Engine, world: int) -> str:
    blueprint, clock, state = engine.blueprints[world], engine.clocks[world], engine.parts.state
    scene, stable = blueprint.scene, float(blueprint.mechanics.stable_steps().min())
    motion = np.abs([engine.topology.take(rows, world) for rows in (state.nodes.velocity, state.nodes.spin)])
    row = int(np.nan_to_num(motion.max((0, 1)), nan=np.inf).argmax())
    what, ratios = "blew up", scene.quirks.damping_ratios
    if ratios and ratios.world * (scene.quirks.step_fraction or 1) > 0.25:
        advice = "Lower quirks.damping_ratios.world (SlowDampingZ), for instance to 0.01."
    elif blueprint.tick > stable:
        setting = "quirks.step_fraction (DtFrac)" if scene.quirks.step_fraction else "solver.step_scale"
        setting = "solver.step" if scene.solver.step else setting
        advice = (
            f"The time step is {blueprint.tick:.3g} s, and {stable:.3g} s would be stable: lower {setting}."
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
    place = f"voxel {tuple(scene.voxels.cells[row].tolist())} of '{scene.voxels.material[row]}'"
    return f"The simulation {what} at t = {clock['time']:.4g} s, at {place}. {advice}"
