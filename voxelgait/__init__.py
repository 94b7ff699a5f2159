"""A workbench for soft robots. The names exported here are the public Python interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Resolved on first use, so that the command line starts without numpy or numba.
_HOMES = {
    "VoxelgaitError": "errors",
    "load": "io.scenes",
    "save": "io.scenes",
    "examples": "io.examples",
    "Scene": "physics.scene",
    "Simulation": "physics.simulation",
    "Trace": "physics.trace",
    "simulate": "physics.runs",
    "simulate_batch": "physics.runs",
    "check": "workflows.check",
    "sweep": "workflows.sweeps",
    "PneuNet": "physics.voxel.editing.pneunet",
    "add_pneunet": "physics.voxel.editing.pneunet",
    "VoxelScene": "physics.voxel.scene",
    "Voxels": "physics.voxel.voxels",
    "hollow_cube": "physics.voxel.pneumatics",
    "HydrostatScene": "physics.hydrostat.scene",
    "CableScene": "physics.cable.scene",
    "read_waypoints": "io.waypoints",
    "GraphScene": "physics.graph.scene",
    "RigidScene": "physics.rigid.scene",
    "Level": "physics.simulation",
    "Pull": "physics.simulation",
    "Action": "physics.simulation",
    "Measurement": "io.measured.measurement",
    "read_measurement": "io.measured.reading",
    "calibrate": "workflows.calibration.calibrate",
    "fit_fast_model": "workflows.calibration.fast_model",
    "compare": "workflows.calibration.trials",
    "library_material": "io.material_library",
    "tensile_test": "optimize.calibration.tensile",
    "fit_material": "optimize.calibration.tensile",
    "record": "hardware.runs",
    "RigProfile": "hardware.profile",
    "VirtualRig": "hardware.virtual.robot",
    "read_rig_recording": "io.rig_recording",
    "evolve": "optimize.evolution",
    "score": "optimize.rating",
    "open_run": "optimize.run",
    "Run": "optimize.run",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:  # the same names, for editors and type checkers
    from voxelgait.errors import VoxelgaitError as VoxelgaitError
    from voxelgait.hardware.profile import RigProfile as RigProfile
    from voxelgait.hardware.runs import record as record
    from voxelgait.hardware.virtual.robot import VirtualRig as VirtualRig
    from voxelgait.io.examples import examples as examples
    from voxelgait.io.material_library import library_material as library_material
    from voxelgait.io.measured.measurement import Measurement as Measurement
    from voxelgait.io.measured.reading import read_measurement as read_measurement
    from voxelgait.io.rig_recording import read_rig_recording as read_rig_recording
    from voxelgait.io.scenes import load as load
    from voxelgait.io.scenes import save as save
    from voxelgait.io.waypoints import read_waypoints as read_waypoints
    from voxelgait.optimize.calibration.tensile import fit_material as fit_material
    from voxelgait.optimize.calibration.tensile import tensile_test as tensile_test
    from voxelgait.optimize.evolution import evolve as evolve
    from voxelgait.optimize.rating import score as score
    from voxelgait.optimize.run import Run as Run
    from voxelgait.optimize.run import open_run as open_run
    from voxelgait.physics.cable.scene import CableScene as CableScene
    from voxelgait.physics.graph.scene import GraphScene as GraphScene
    from voxelgait.physics.hydrostat.scene import HydrostatScene as HydrostatScene
    from voxelgait.physics.rigid.scene import RigidScene as RigidScene
    from voxelgait.physics.runs import simulate as simulate
    from voxelgait.physics.runs import simulate_batch as simulate_batch
    from voxelgait.physics.scene import Scene as Scene
    from voxelgait.physics.simulation import Action as Action
    from voxelgait.physics.simulation import Level as Level
    from voxelgait.physics.simulation import Pull as Pull
    from voxelgait.physics.simulation import Simulation as Simulation
    from voxelgait.physics.trace import Trace as Trace
    from voxelgait.physics.voxel.editing.pneunet import PneuNet as PneuNet
    from voxelgait.physics.voxel.editing.pneunet import add_pneunet as add_pneunet
    from voxelgait.physics.voxel.pneumatics import hollow_cube as hollow_cube
    from voxelgait.physics.voxel.scene import VoxelScene as VoxelScene
    from voxelgait.physics.voxel.voxels import Voxels as Voxels
    from voxelgait.workflows.calibration.calibrate import calibrate as calibrate
    from voxelgait.workflows.calibration.fast_model import fit_fast_model as fit_fast_model
    from voxelgait.workflows.calibration.trials import compare as compare
    from voxelgait.workflows.check import check as check
    from voxelgait.workflows.sweeps import sweep as sweep
else:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'voxelgait' has no attribute {name!r}")
        return getattr(import_module(f"voxelgait.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
