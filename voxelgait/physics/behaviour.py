"""How a scene is drawn, checked and run: all that needs more than the scene's own data."""

from abc import ABC, abstractmethod
from typing import Any, Generic

import numpy as np

from voxelgait.physics.frame import Array, Frame, Part
from voxelgait.physics.scene import Remark, Signal
from voxelgait.physics.simulation import S, Simulation


class Behaviour(ABC, Generic[S]):
    """The top of a kind's folder, as its scene is the bottom.

    A scene names its subclass in `behaviour`, and hands on to it the methods below, which Scene describes.
    """

    def __init__(self, scene: S) -> None:
        self.scene = scene

    @staticmethod
    @abstractmethod
    def simulator() -> type[Simulation[Any]]:
        """Import it here, on demand: compilers and engines are slow to load."""

    @abstractmethod
    def frame(self, field: str) -> Frame: ...

    @abstractmethod
    def part(self, pick_id: int) -> Part | None: ...

    def picks(self, path: str) -> Array:
        return np.empty(0, int)

    def fields(self) -> dict[str, Signal]:
        return {}

    def remarks(self) -> list[Remark]:
        return []

    def faults(self) -> list[Remark]:
        """A kind overrides this if its other remarks are slow to find."""
        return [remark for remark in self.scene.remarks() if remark.blocks_run]

    def time_step(self) -> float | None:
        return None

    def refined(self) -> S | None:
        return None

    def refined_signals(self, name: str) -> list[str]:
        return [name]

    def stiffened(self, factor: float) -> S | None:
        return None
