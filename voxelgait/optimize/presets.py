"""Ready-made experiments."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from voxelgait.errors import SceneError, suggest
from voxelgait.optimize import tasks
from voxelgait.optimize.settings import Settings
from voxelgait.physics import paths
from voxelgait.physics.scene import Scene


@dataclass(frozen=True)
class Preset:
    title: str
    about: str
    changes: dict[str, Any] = field(default_factory=dict)  # to the default settings
    world: str = ""  # the function in bodies.worlds that sets its stage

    @property
    def builds(self) -> bool:
        """It makes a robot of its own, so it needs no scene."""
        return bool(self.world) or self.changes.get("method") in ("gp", "arrange")

    def settings(self, changes: Mapping[str, Any] | None = None) -> Settings:
        return paths.replace(Settings(), self.changes | _flat(changes or {}))

    def stage(self, scene: Scene | None, settings: Settings) -> Scene:
        """The scene that is searched. A task brings its own world, in place of the preset's."""
        staged = self._in_world(scene, settings)
        return tasks.with_brain(staged) if settings.brain else staged

    def _in_world(self, scene: Scene | None, settings: Settings) -> Scene:
        if self.world:
            from voxelgait.optimize.bodies import worlds

            return getattr(worlds, "in_task" if settings.task else self.world)(scene, settings)
        if settings.method == "arrange":
            from voxelgait.optimize.arrangements.kit import cubes_in_a_row

            scene = cubes_in_a_row(scene, settings)
        if scene is None and settings.method == "gp":
            from voxelgait.physics.graph.scene import GraphScene

            return GraphScene(name="Evolved creature", duration=40)
        if scene is None:
            raise SceneError("Name a scene to evolve, or a preset that builds bodies, such as 'walking'.")
        return tasks.in_task(scene, settings) if settings.task else scene


_BODIES = {"method": "afpo", "population": 24, "generations": 100}
PRESETS = {
    "gait": Preset("Gait", "CMA-ES with restarts, on each channel's phase and duty."),
    "robust": Preset(
        "Robust gait",
        "Refines the scene's gait to work on unlike cubes and floors.",
        {"robust": 8, "from_scene": True, "population": 32, "generations": 25},
    ),
    "repertoire": Preset(
        "Repertoire",
        "MAP-Elites: a gait for each heading and turn.",
        {"method": "map-elites", "generations": 30},
    ),
    "sui": Preset(
        "Gait, as Sui et al.",
        "A genetic algorithm on phases alone: 150 individuals for 500 generations.",
        {"method": "ga", "population": 150, "generations": 500},
    ),
    "walking": Preset(
        "Body: walking", "Shape, material and phase, for travel on land.", _BODIES | {"cycles": 6}, "walking"
    ),
    "swimming": Preset(
        "Body: swimming",
        "Shape, material and phase, for travel in water.",
        _BODIES | {"max_tilt": None, "body.size": (8, 4, 3), "body.least_fill": 0.2},
        "swimming",
    ),
    "growing": Preset(
        "Body: growing to a point",
        "The growth and stiffness of a rooted stem, to bring it near a target.",
        _BODIES
        | {"objective": "reach", "target": (0.17, 0.03, 0.17), "max_tilt": None, "generations": 30}
        | {"body.size": (3, 3, 9), "body.traits": ("growth", "stiffness"), "body.growth_range": 0.4},
        "growing",
    ),
    "escaping": Preset(
        "Body: leaving a cage",
        "A bulky body that squeezes through a door smaller than itself.",
        _BODIES
        | {"objective": "escape", "max_tilt": None, "settle_cycles": 0, "cycles": 20}
        | {"body.size": (5, 5, 4), "body.least_fill": 0.5, "body.symmetry": "y"},
        "escaping",
    ),
    "arrange": Preset(
        "Arrangement of cubes",
        "What to build from some cubes with magnets, and its gait. It ends with build sheets.",
        {
            "method": "arrange",
            "population": 64,
            "generations": 66,
            "settle_cycles": 1,
            "cycles": 2,
        },
    ),
    "genes": Preset(
        "Genes of a graph creature",
        "Genetic programming: the program that grows a creature and takes it to its goal.",
        {"method": "gp", "objective": "approach", "population": 200, "generations": 100},
    ),
}


def find_preset(name: str | None, method: str | None = None) -> Preset:
    """Without a name, the plainest one for the method."""
    name = name or {"afpo": "walking", "gp": "genes", "arrange": "arrange"}.get(method or "", "gait")
    if name not in PRESETS:
        raise SceneError(f"There is no preset '{name}'. {suggest(name, PRESETS)}")
    return PRESETS[name]


def nearest_preset(settings: Settings) -> str:
    """The one that these settings most likely came from."""

    def differences(name: str) -> tuple[bool, int]:
        preset = PRESETS[name].settings()
        pairs = zip(paths.walk(preset), paths.walk(settings), strict=True)
        return preset.method != settings.method, sum(a.value != b.value for a, b in pairs)

    return min(PRESETS, key=differences)


def changed(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    return paths.replace(settings, _flat(changes))


def _flat(changes: Mapping[str, Any]) -> dict[str, Any]:
    """body={"size": ...} changes that one setting, and leaves the preset's others. search may be a list."""
    flat: dict[str, Any] = {}
    for name, value in changes.items():
        if name in ("body", "program", "variation") and isinstance(value, Mapping):
            flat |= {f"{name}.{inner}": item for inner, item in value.items()}
        elif name == "search" and isinstance(value, list | tuple):
            flat[name] = dict.fromkeys(map(str, value))
        else:
            flat[name] = value
    return flat
