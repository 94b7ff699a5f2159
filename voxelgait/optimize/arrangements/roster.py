"""The arrangements that a search has met, and which of them get the next tries."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from voxelgait.errors import SceneError
from voxelgait.optimize.arrangements import shapes
from voxelgait.optimize.arrangements.breeding import Rng
from voxelgait.optimize.arrangements.kit import Kit
from voxelgait.optimize.arrangements.niche import Niche
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.scoring import BARRED
from voxelgait.optimize.settings import Settings
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.world import World

GALLERY = 5
_OPTIMISM = 1.25  # after one batch, an arrangement is taken to have this many times the best score to gain
# A traveller's overhanging cubes can drop on their magnets and become legs. It then starts slowly and ends
# fast, so one whose cubes all overhung would have this many times as much to gain. It was tuned on six cubes.
_FOR_OVERHANG = 30
_YOUTH = 8  # batches, which an arrangement gets one at a time, so that each learns from the last
_BREADTH = 5  # arrangements, over the fourth root of all batches so far
_ROW_SHARE = 1 / 16  # of the batches at least, for travel. A poor row would flatter the others.
_ATTEMPTS = 200


class Roster:
    def __init__(self, scene: VoxelScene, kit: Kit, settings: Settings, travels: bool) -> None:
        self._name, self._kit, self._settings, self._travels = scene.name, kit, settings, travels
        self._symmetries = _symmetries(scene, settings)
        self.niches: dict[str, Niche] = {}

    def gallery(self) -> list[Candidate]:
        bests = (own.records[-1] for own in self.niches.values() if own.records)
        return sorted(bests, key=lambda best: -best.rank)[:GALLERY]

    def bar(self, name: str) -> float:
        """The rank that a gait of this arrangement must beat to enter the gallery."""
        return max(self.niches[name].rank, self._lowest_shown())

    def chosen(self, count: int, rng: Rng) -> list[str]:
        """One for each batch: ever fewer new arrangements, the row, and those that may yet be the best."""
        known = sorted(self.niches, key=lambda name: -self._standing(name))
        best, chosen = next((abs(own.rank) for own in self.gallery()), 0.0), list[str]()
        optimism = self._optimism()

        def hope(name: str) -> tuple[bool, float, int]:
            batches = self.niches[name].batches
            may_go = batches > _YOUTH or name not in chosen
            to_gain = best * optimism.get(name, _OPTIMISM) / math.sqrt(batches)
            return may_go, self._standing(name) + to_gain, -batches

        for _ in range(count):
            batches = [niche.batches for niche in self.niches.values()]
            has_room = len(batches) <= _BREADTH * sum(batches) ** 0.25
            if self._travels and batches and batches[0] < _ROW_SHARE * sum(batches):
                name = next(iter(self.niches))
            else:
                name = (has_room and self._founded(known, rng)) or max(self.niches, key=hope)
            niche = self.niches[name]
            self.niches[name] = niche.model_copy(update={"batches": niche.batches + 1})
            chosen.append(name)
        return chosen

    def _optimism(self) -> dict[str, float]:
        """Of travellers, by how much more they overhang than the others."""
        if not (self._travels and self.niches):
            return {}
        shares = np.array([shapes.overhanging(shapes.read(own.places)) for own in self.niches.values()])
        return dict(zip(self.niches, _OPTIMISM * _FOR_OVERHANG ** (shares - shares.mean()), strict=True))

    def _lowest_shown(self) -> float:
        return max((best.rank for best in self.gallery()[GALLERY - 1 :]), default=BARRED)

    def _standing(self, name: str) -> float:
        """Below the gallery nothing is scored in full, so there the best try counts."""
        niche = self.niches[name]
        return max(niche.rank, min(max(niche.heights, default=BARRED), self._lowest_shown()))

    def _founded(self, known: Sequence[str], rng: Rng) -> str:
        """A new arrangement, if one is found."""
        for places in self._proposals(known, rng):
            name = shapes.name_of(places, self._symmetries)
            if name not in self.niches and shapes.stands(places) and self._kit.changes(places):
                self.niches[name] = Niche(places=shapes.written(places))
                return name
        if not self.niches:
            raise SceneError(f"The other bodies of '{self._name}' leave no room to arrange its cubes.")
        return ""

    def _proposals(self, known: Sequence[str], rng: Rng) -> Iterator[shapes.Places]:
        """The row is first. What is one cube wide goes straight, so for travel such come next.

        The others are a good one with a cube moved, or are grown at random.
        """
        count, layers = len(self._kit.keys), self._settings.layers
        if not self.niches:
            yield shapes.row(count)
        if self._travels and rng.random() < 0.9:
            narrow = [shapes.grown(count, layers, rng, narrow=True) for _ in range(_ATTEMPTS)]
            yield from sorted(narrow, key=shapes.overhanging, reverse=True) if rng.random() < 0.5 else narrow
        for _ in range(_ATTEMPTS):
            if not known or rng.random() < 0.3:
                yield shapes.grown(count, layers, rng)
            else:
                parent = self.niches[known[min(rng.geometric(0.3), len(known)) - 1]]
                yield shapes.with_one_moved(shapes.read(parent.places), layers, rng)


def _symmetries(scene: VoxelScene, settings: Settings) -> list[Array]:
    """Those that leave the world and the objective as they are."""
    is_plain = scene.world.model_copy(update={"gravity": World().gravity}) == World() and not scene.bodies
    every = shapes.TURNS_AND_MIRRORS if is_plain and not scene.task else shapes.TURNS[:1]
    match settings.objective:
        case "distance" | "speed" | "economy":
            return every
        case "left" | "right":
            return every[: len(shapes.TURNS)]
        case "direction":
            return [own for own in every if np.allclose(own @ settings.direction, settings.direction)]
    return every[:1]
