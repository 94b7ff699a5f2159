"""The real recordings that ship: a silicone cantilever by Dubied et al. Each file carries its credit."""

from dataclasses import replace

from voxelgait.io.examples import FOLDER
from voxelgait.io.measured.measurement import Measurement
from voxelgait.io.measured.reading import read_measurement

SCENE, SIGNAL = "real-beam", "region.weight.z"
CREDIT = "Motion capture by Dubied, Michelis, Spielberg and Katzschmann, ETH Zürich (MIT licence)."
# A hand held the beam only roughly level, and let go between two frames.
ALIGN = frozenset({"offset", "shift"})
RINGING = 0.05, 1.5  # s: once the hand is clear of the beam, and while it rings clear of the noise
BOUNDS = {
    "materials.silicone.modulus,materials.end.modulus": (2e5, 3.5e5),
    "materials.silicone.loss_factor,materials.end.loss_factor": (0.005, 0.12),
    "materials.silicone.viscosity,materials.end.viscosity": (100.0, 650.0),
}


def read_take(name: str) -> Measurement:
    """unloaded-a, unloaded-b, 52g-a or 52g-b: how far the tip has moved along z."""
    take = read_measurement(FOLDER.parent / SCENE / f"{name}.csv")
    return replace(take, name=f"{name} (Dubied et al.)", notes=(CREDIT,))


def unloaded() -> Measurement:
    """The mean of the two takes without a weight, which is all that the example is fitted to."""
    first, second = read_take("unloaded-a"), read_take("unloaded-b")
    return replace(first, values=(first.values + second.values) / 2, name="Unloaded (Dubied et al.)")
