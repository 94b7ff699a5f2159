"""What a signal or a parameter is called in a list, a legend or on an axis."""

from collections.abc import Sequence
from typing import NamedTuple

_WORDS = {
    "bend": "bend angle",
    "air": "air used",
    "pull": "pull on a joint",
    "level": "command",
    "volume_ratio": "relative volume",
}
_TABLES = {"regions": "region", "materials": "material", "modules": "module"}
_OF_CHANNELS = ("level", "pressure")


class Name(NamedTuple):
    owner: str  # such as "Probe tip"
    quantity: str  # such as "Bend angle"

    def __str__(self) -> str:
        return (
            f"{self.owner}: {self.quantity[:1].lower()}{self.quantity[1:]}" if self.owner else self.quantity
        )


def name_of(signal: str) -> Name:
    """From the parts of its path, so that every kind of robot has names without listing them."""
    match signal.split("."):
        case ["x" | "y" | "z"]:
            owner, quantity = "centre of mass", signal
        case [_]:
            owner, quantity = "", signal
        case [sort, key] if sort in _OF_CHANNELS:
            owner, quantity = f"channel {key}", sort
        case [sort, key]:
            owner, quantity = "", f"{sort} {key}"
        case ["voxel" | "corner" as sort, cell, quantity]:
            owner = f"{sort} ({cell.replace('_', ', ')})"
        case ["reaction", key, axis]:
            owner, quantity = f"region {key}", f"reaction {axis}"
        case ["contact", key, axis]:
            owner, quantity = f"body {key}", f"contact force {axis}".replace("force normal", "squeeze")
        case ["cavities", key, quantity]:  # a parameter, which would read just as the signal does
            owner = f"set in {key}"
        case [sort, key, *rest]:
            owner, quantity = f"{_TABLES.get(sort, sort)} {key}", " ".join(rest)
    return Name(_capital(owner), _capital(_WORDS.get(quantity, quantity).replace("_", " ")))


def axis_name(signal: str) -> str:
    """Short: without its owner, unless the quantity is only a letter or two."""
    name = name_of(signal)
    return name.quantity if len(name.quantity) > 2 else str(name)


def legend_names(signals: Sequence[str]) -> dict[str, str]:
    """Each leaves out what all of several have in common."""
    names = [name_of(signal) for signal in signals]
    owners, quantities = ({name[part] for name in names} for part in (0, 1))
    if len(names) > 1 and len(quantities) == 1:
        return {signal: name.owner for signal, name in zip(signals, names, strict=True)}
    is_short = len(names) > 1 and len(owners - {""}) < 2
    return {
        signal: name.quantity if is_short else str(name) for signal, name in zip(signals, names, strict=True)
    }


def _capital(words: str) -> str:
    return words[:1].upper() + words[1:] if len(words) > 2 else words
