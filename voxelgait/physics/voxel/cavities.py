"""What is done with the air in a solid's hollows."""

from collections.abc import Mapping
from typing import NamedTuple, Self

from pydantic import model_validator

from voxelgait.physics.model import Cell, Key, parameter
from voxelgait.physics.voxel.hollows import Hollows
from voxelgait.physics.voxel.pneumatics import ATMOSPHERE, ORIFICE, Module, Orifice, Pneumatics
from voxelgait.physics.voxel.voxels import Labels


class Cavity(Orifice):
    """A hollow with at most one of channel, pressure and volume_ratio. With none it is sealed."""

    name: str = parameter("", max_length=200)
    at: Cell = parameter(Cell(), "voxels", "Any cell inside it.")
    channel: Key | None = parameter(
        None,
        help="Its valve. A sine sets its pressure, as a part of the supply's.",
        refers_to="gait.channels",
    )
    pressure: float | None = parameter(
        None, "Pa", "Held by a regulator, above the atmosphere.", shown_in="kPa", ge=-ATMOSPHERE, le=1e9
    )
    volume_ratio: float | None = parameter(
        None, "", "Held by a syringe: its volume over that at rest.", gt=0, le=1e3
    )
    ramp: float = parameter(0.5, "s", "A held pressure or volume is reached over this time.", ge=0)

    @model_validator(mode="after")
    def _check_one_supply(self) -> Self:
        given = [name for name in SUPPLIES if getattr(self, name) is not None]
        if len(given) > 1:
            raise ValueError(f"a cavity has either {given[0]} or {given[1]}: unset one of them")
        return self


SUPPLIES = ("channel", "pressure", "volume_ratio")


class Chamber(NamedTuple):
    """A hollow as it is simulated."""

    key: str  # empty for a sealed one that the scene does not list
    cavity: Cavity
    module: str

    def air(self, shared: Pneumatics, modules: Mapping[str, Module]) -> Pneumatics:
        """Without a valve, it has no tube and no leak but its own."""
        air = modules[self.module].response(shared) if self.module else shared
        own = {} if self.cavity.channel else {"dead_volume": 0.0, "leak": 0.0}
        own |= {name: value for name in ORIFICE if (value := getattr(self.cavity, name)) is not None}
        return air.model_copy(update=own)


def chambers_of(
    hollows: Hollows, cavities: Mapping[str, Cavity], modules: Mapping[str, Module], of_voxels: Labels
) -> list[Chamber]:
    """One for each hollow. One that is not listed is on the valve of the module around it, or else sealed."""
    listed = {hollows.at(cavity.at): key for key, cavity in cavities.items()}
    chambers, taken = [], set(cavities)
    for number, row in enumerate(hollows.rows):
        module = of_voxels[row]
        if module and not of_voxels.mask(module)[(hollows.beyond == number).any(1)].all():
            module = ""  # it lies between modules
        if key := listed.get(number):
            chambers.append(Chamber(key, cavities[key], module))
            continue
        cavity = Cavity(
            at=Cell(*hollows.cell_in(number)), channel=modules[module].channel if module else None
        )
        chambers.append(Chamber("" if module in taken else module, cavity, module))
        taken.add(module)
    return chambers
