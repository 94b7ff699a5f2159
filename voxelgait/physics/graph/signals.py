"""The names and units of what each node of a graph creature offers."""

import re

from voxelgait.physics.scene import Signal

NODE_SIGNALS = {
    "x": Signal("m", "Position along x"),
    "y": Signal("m", "Position along y"),
    "z": Signal("m", "Position along z"),
    "age": Signal("s", "Age"),
    "degree": Signal("", "Number of edges"),
    "length": Signal("m", "Extra edge length"),
    "friction": Signal("", "Sliding friction"),
    "smell": Signal("", "Smell of the goal"),
    "ground": Signal("", "Floor contact"),
}
CHEMICAL = re.compile(r"([pd])([12]?[0-9]|3[01])")


def node_signal(name: str) -> Signal | None:
    """p3 is the chemical P[0.3], and d3 its diffusion coefficient."""
    if chemical := CHEMICAL.fullmatch(name):
        table = "Chemical P" if chemical[1] == "p" else "Diffusion D"
        return Signal("", f"{table}[{int(chemical[2]) / 10:g}]")
    return NODE_SIGNALS.get(name)
