"""One small network that every voxel of the robot runs, so that it fits any body.

After Medvet, Bartoli, De Lorenzo and Fidel, "Evolution of Distributed Neural Controllers for Voxel-based Soft
Robots". Voxels work together only by their messages and through the body.
"""

from typing import Any, Self

from pydantic import model_validator

from voxelgait.physics.model import Key, Model, parameter
from voxelgait.physics.voxel.task import Reading

# What a voxel knows of itself. Then come the task's signals, and each message from each of its six faces.
OWN_INPUTS = ("sine", "cosine", "bias", "strain", "touch", "vx", "vy", "vz", "x", "y", "z")
MOST_MESSAGES = 8
WEIGHT_BOUND = 3.0  # of a search
_CLOCK_WEIGHT = 1.5


class Brain(Model):
    """Its outputs are a command for the voxel's muscle, and the messages to its neighbours.

    `weights` has a row for each hidden neuron, over the inputs, and then a row for each output, over the
    inputs and the hidden neurons. Without weights, each muscle follows its own clock, and so plays the gait.
    """

    updates: int = parameter(16, "", "How often it thinks in one cycle of the gait.", ge=2, le=1000)
    messages: int = parameter(
        1, "", "Numbers that a voxel tells its neighbours.", ge=0, le=MOST_MESSAGES, hidden=True
    )
    hidden: int = parameter(0, "", "Neurons between inputs and outputs.", ge=0, le=64, hidden=True)
    signals: dict[Key, Reading] = parameter({}, help="Of the scene, which all voxels hear.", hidden=True)
    weights: tuple[float, ...] = parameter((), hidden=True)

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        if not self.weights:
            weights = [0.0] * self.size
            weights[self.hidden * self.inputs] = _CLOCK_WEIGHT
            vars(self)["weights"] = tuple(weights)
        if len(self.weights) != self.size:
            raise ValueError(
                f"a brain of this shape takes {self.size} weights, not {len(self.weights)}."
                " Give none, [], to start afresh"
            )
        if max(map(abs, self.weights)) > 1e6:
            raise ValueError("weights: each should be between -1e6 and 1e6")
        return self

    @property
    def inputs(self) -> int:
        return len(OWN_INPUTS) + len(self.signals) + 6 * self.messages

    @property
    def size(self) -> int:
        """The length of `weights`."""
        return self.hidden * self.inputs + (1 + self.messages) * (self.inputs + self.hidden)

    def search_space(self) -> dict[str, Any]:
        return {f"brain.weights.{index}": (-WEIGHT_BOUND, WEIGHT_BOUND) for index in range(self.size)}
