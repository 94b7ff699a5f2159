"""Genes for one trait of a body. They express a field: a number from -1 to 1 for each cell of the box.

Genes are plain JSON data, and are never changed in place.
"""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.brain import WEIGHT_BOUND

Rng = np.random.Generator


class Encoding(Protocol):
    def blank(self) -> Any:
        """Genes that express 0 everywhere."""

    def random(self, rng: Rng) -> Any: ...

    def mutated(self, genes: Any, rng: Rng) -> Any: ...

    def express(self, genes: Any) -> Array: ...


class Direct:
    """One gene for each cell. A mutation changes one cell or a small patch."""

    def __init__(self, size: tuple[int, ...]) -> None:
        self._size = size

    def blank(self) -> list[float]:
        return self._genes(np.zeros(self._size))

    def random(self, rng: Rng) -> list[float]:
        from scipy.ndimage import gaussian_filter

        field = gaussian_filter(rng.standard_normal(self._size), 0.7)  # or bodies would be crumbs
        return self._genes(0.5 * field / np.sqrt((field**2).mean()))

    def mutated(self, genes: list[float], rng: Rng) -> list[float]:
        offsets = np.moveaxis(np.indices(self._size), 0, -1) - rng.integers(self._size)
        patch = np.exp(-(offsets**2).sum(-1) / rng.uniform(0.3, 1.5) ** 2)
        return self._genes(self.express(genes) + rng.normal(0, 0.7) * patch)

    def express(self, genes: list[float]) -> Array:
        return np.reshape(genes, self._size)

    def _genes(self, field: Array) -> list[float]:
        return field.clip(-1, 1).round(2).ravel().tolist()


ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "sine": lambda x: np.sin(np.pi * x),
    "sigmoid": np.tanh,
    "bump": lambda x: 2 * np.exp(-2 * x * x) - 1,
    "abs": lambda x: np.minimum(np.abs(x), 2) - 1,
    "line": lambda x: x.clip(-2, 2),
}
INPUTS = 5  # x, y, z, the distance from the middle, and 1
MOST_NODES = 24
Network = list[list[Any]]


class Cppn:
    """A compositional pattern-producing network (Stanley, 2007), read at the position of each cell.

    Its genes list the nodes in order, the output last. A node is the name of its activation, then a
    weight for each input and each earlier node; 0 is no link. So the network can never form a loop.
    """

    def __init__(self, size: tuple[int, ...]) -> None:
        self._size = size
        axes = [np.linspace(-1, 1, side) * (side > 1) for side in size]
        x, y, z = (grid.ravel() for grid in np.meshgrid(*axes, indexing="ij"))
        self._inputs = [x, y, z, 2 * np.sqrt((x * x + y * y + z * z) / 3) - 1, np.ones_like(x)]

    def blank(self) -> Network:
        return [["sigmoid", *[0.0] * INPUTS]]

    def random(self, rng: Rng) -> Network:
        network: Network = [["sigmoid", *(_weight(rng) * (rng.random() < 0.7) for _ in range(INPUTS))]]
        for _ in range(rng.integers(1, 5)):
            _add_node(network, rng, strength=1.0)
            _toggle_link(network, rng)
        return network

    def mutated(self, genes: Network, rng: Rng) -> Network:
        network = [list(node) for node in genes]
        changes: list[Callable[[Network, Rng], None]]
        changes = [_nudge_weight, _toggle_link, _add_node, _remove_node, _change_activation]
        changes[rng.choice(len(changes), p=[0.55, 0.2, 0.12, 0.05, 0.08])](network, rng)
        return network

    def express(self, genes: Network) -> Array:
        values = list(self._inputs)
        for activation, *weights in genes:
            total = np.zeros_like(values[0])
            for weight, value in zip(weights, values, strict=True):
                if weight:
                    total += weight * value
            values.append(ACTIVATIONS[activation](total))
        return values[-1].reshape(self._size)


def _weight(rng: Rng, spread: float = 0.8) -> float:
    return round(rng.normal(0, spread), 3)


def _nudge_weight(network: Network, rng: Rng) -> None:
    links = [(node, place) for node in network for place in range(1, len(node)) if node[place]]
    if not links:
        _toggle_link(network, rng)
        return
    node, place = links[rng.integers(len(links))]
    node[place] = round(node[place] + _weight(rng, rng.choice([0.1, 0.5])), 3)


def _toggle_link(network: Network, rng: Rng) -> None:
    node = network[rng.integers(len(network))]
    place = rng.integers(1, len(node))
    node[place] = 0.0 if node[place] else _weight(rng)


def _add_node(network: Network, rng: Rng, strength: float = 0.4) -> None:
    if len(network) >= MOST_NODES:
        return
    position = int(rng.integers(len(network)))
    weights = [0.0] * (INPUTS + position)
    for source in rng.choice(len(weights), 2, replace=False):
        weights[source] = _weight(rng, 1.0)
    reader = rng.integers(position, len(network))
    for later in range(position, len(network)):
        network[later].insert(1 + INPUTS + position, _weight(rng, strength) if later == reader else 0.0)
    network.insert(position, [str(rng.choice(list(ACTIVATIONS))), *weights])


def _remove_node(network: Network, rng: Rng) -> None:
    if len(network) > 1:
        position = rng.integers(len(network) - 1)
        del network[position]
        for node in network[position:]:
            del node[1 + INPUTS + position]


def _change_activation(network: Network, rng: Rng) -> None:
    if len(network) > 1:  # the output stays a sigmoid, which keeps the field in range
        network[rng.integers(len(network) - 1)][0] = str(rng.choice(list(ACTIVATIONS)))


def mutated_weights(weights: Sequence[float], rng: Rng) -> list[float]:
    """Of a brain. A few at a time, so that most of what suited the parent's body stays."""
    chosen = rng.random(len(weights)) < rng.choice([0.05, 0.3])
    chosen[rng.integers(len(weights))] = True
    steps = rng.normal(0, rng.choice([0.1, 0.5]), len(weights))
    return (weights + chosen * steps).clip(-WEIGHT_BOUND, WEIGHT_BOUND).round(3).tolist()


ENCODINGS: dict[str, Callable[[tuple[int, ...]], Encoding]] = {"cppn": Cppn, "direct": Direct}
