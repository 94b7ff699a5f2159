"""The scenes that ship with voxelgait."""

import json
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parents[1] / "assets" / "examples"


class Example(NamedTuple):
    name: str
    kind: str
    about: str


def example_paths() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.json"), key=lambda path: path.stem)}


def example_title(name: str) -> str:
    return str(json.loads((FOLDER / f"{name}.json").read_bytes()).get("name", name))


def examples() -> list[Example]:
    """What load() accepts in place of a file, voxel robots first."""
    scenes = {name: json.loads(path.read_bytes()) for name, path in example_paths().items()}
    found = [Example(name, scene["kind"], scene["about"]) for name, scene in scenes.items()]
    return sorted(found, key=lambda example: (example.kind != "voxel", example.kind))
