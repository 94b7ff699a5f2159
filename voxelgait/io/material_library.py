"""The library of materials: those that ship, each figure with its source, and the user's own."""

from pathlib import Path

from voxelgait.errors import VoxelgaitError, suggest
from voxelgait.io import files
from voxelgait.io.user_library import UserLibrary
from voxelgait.physics.model import Key, Model, parameter
from voxelgait.physics.voxel.materials import Material

SHIPPED = Path(__file__).parents[1] / "assets" / "materials.json"
SORT, VERSION = "material library", 2


class Entry(Model):
    material: Material
    sources: dict[str, str] = parameter({}, help="Where each figure comes from.")
    shipped: bool = parameter(False, exclude=True)

    @property
    def name(self) -> str:
        return self.material.name

    def describe(self) -> str:
        return "\n".join(
            [self.name, *(f"{figure.capitalize()}: {text}" for figure, text in self.sources.items())]
        )


class _Library(Model):
    entries: dict[Key, Entry] = {}  # noqa: RUF012


_USER_LIBRARY: UserLibrary[Entry] = UserLibrary("materials.json", SORT, VERSION, _Library)


def library_path() -> Path:
    """The file that holds the user's own materials."""
    return _USER_LIBRARY.path


def entries() -> dict[str, Entry]:
    """Those that ship, then the user's."""
    return _shipped() | _USER_LIBRARY.read()


def library_material(key: str) -> Material:
    """A material of the library, such as "ecoflex-00-50"."""
    if key not in (known := entries()):
        raise VoxelgaitError(f"The library has no material '{key}'. {suggest(key, known)}")
    return known[key].material


def add(material: Material, source: str = "") -> str:
    """Into the user's library, in place of their entry of the same name. Returns its key."""
    unwired = material.model_copy(update={"channel": None, "name": material.name or "Material"})
    return _USER_LIBRARY.put(
        Entry(material=unwired, sources={"source": source} if source else {}), reserved=_shipped()
    )


def remove(key: str) -> None:
    _USER_LIBRARY.remove(key)


def _shipped() -> dict[str, Entry]:
    read = files.read_record(SHIPPED, SORT, VERSION, _Library).entries
    return {key: entry.model_copy(update={"shipped": True}) for key, entry in read.items()}
