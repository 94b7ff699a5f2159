"""From a VXA, VXC or VXD file to a scene that behaves as the file does in its own engine."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from voxelgait.errors import FileError, SceneError
from voxelgait.io import arrays, files
from voxelgait.io.files import PathLike
from voxelgait.io.voxcad import dialects, leftovers
from voxelgait.io.voxcad.development import read_development
from voxelgait.io.voxcad.dialects import EVOSORO, VOXCRAFT, WATER, Dialect
from voxelgait.io.voxcad.palette import Palette
from voxelgait.io.voxcad.regions import over_cells, read_regions
from voxelgait.io.voxcad.stopping import with_stop
from voxelgait.io.voxcad.structure import read_grid, read_values
from voxelgait.io.voxcad.tags import Tag, open_document
from voxelgait.physics.control.gait import Channel, Gait
from voxelgait.physics.frame import Array
from voxelgait.physics.scene import Source
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import Voxels
from voxelgait.physics.voxel.world import CLAMPED, Region

MOST_NOTES = 100


def read_scene(path: PathLike, dialect: str | None = None) -> VoxelScene:
    """Without a dialect, the likeliest is assumed; scene.source says which and why."""
    file, root = Path(path), open_document(path)
    if not root / "VXC":
        raise FileError(path, "has no VXC element, which holds the body.")
    if dialect:
        engine, reason = dialects.DIALECTS[dialect], "it was chosen."
    else:
        engine, reason = dialects.detect(root, file.suffix.lower())
    try:
        scene = _Import(root, engine).scene(file)
    except SceneError as error:
        raise FileError(path, str(error)) from None
    leftovers.list_unused(root, engine)
    source = Source(
        format=file.suffix[1:].upper(),
        dialect=engine.name,
        reason=reason,
        ignored=_shortened(root.notes.ignored),
        warnings=_shortened(root.notes.warnings),
        tags=leftovers.kept_tags(root),
    )
    return scene.replace({"source": source})


def read_palette(path: PathLike) -> dict[str, Material]:
    """The plain materials of a VXP palette, or of any other VoxCAD file, as m1, m2... in its order."""
    palette = Palette.of(open_document(path) / "VXC/Palette")
    if not palette.plain():
        raise FileError(path, "holds no materials.")
    return palette.materials(used=set(palette.tags))


def _shortened(notes: list[str]) -> tuple[str, ...]:
    distinct = [note[:300] for note in dict.fromkeys(notes)]
    more = [f"... and {len(distinct) - MOST_NOTES} more."] if len(distinct) > MOST_NOTES else []
    return (*distinct[:MOST_NOTES], *more)


class _Import:
    """One file, read with one engine's defaults and habits."""

    def __init__(self, root: Tag, dialect: Dialect) -> None:
        self.root, self.dialect = root, dialect
        self.simulator, self.environment = root / "Simulator", root / "Environment"
        self.structure, self.thermal = root / "VXC/Structure", root / "Environment/Thermal"
        self.palette = Palette.of(root / "VXC/Palette")
        self.poisson_coupling = (self.simulator / "Features/VolumeEffectsEnabled").flag()
        self.relax = (self.simulator / "EquilibriumMode/EquilibriumModeEnabled").flag()
        # With volume effects, evosoro's engines drive bonds by their materials' temperature instead.
        self.by_material = self.poisson_coupling and not dialect.newer_library

    def scene(self, file: Path) -> VoxelScene:
        grid, edge = read_grid(self.structure), self.voxel_size()
        self.palette.resolve(grid)
        materials = self.materials(grid)
        values = self.layer_values(grid)
        layers, content = dict[str, Array](), dict[str, Any]()
        if self.dialect is EVOSORO:
            content["development"], layers = read_development(self.root, values)
        if "PhaseOffset" in values:
            layers["phase"] = 0.0 - values["PhaseOffset"]  # ours is a delay
        if "Stiffness" in values:
            layers["modulus"] = values["Stiffness"]
        voxels = arrays.numbered(arrays.filled_cells(grid), grid[grid != 0], **layers)
        regions = read_regions(self.environment, voxels.cells, np.array(grid.shape[::-1]), edge)
        regions += self.anchors(voxels)
        period = (self.thermal / "TempPeriod").number(0.1, 0, 1e6)
        content |= {
            "name": file.stem[:200],
            "voxel_size": edge,
            "grid": grid.shape[::-1],
            "voxels": voxels,
            "regions": {f"r{number}": region for number, region in enumerate(regions, 1)},
            "world": self.world(),
            "solver": {"poisson_coupling": self.poisson_coupling, "relax": self.relax},
            "quirks": self.quirks(layers),
            **self.drive(materials, period),
        }
        scene = files.validated(VoxelScene, content, file)
        return with_stop(scene, self.simulator, self.dialect, period)

    def voxel_size(self) -> float:
        lattice = self.root / "VXC/Lattice"
        stretch = (lattice / "X_Dim_Adj").positive(1, high=1e3)
        for tag in (lattice / "Y_Dim_Adj", lattice / "Z_Dim_Adj"):
            if tag.number(1) != stretch:
                tag.ignore("voxels are cubes, so it is taken to equal X_Dim_Adj.")
        return (lattice / "Lattice_Dim").positive(0.001, high=1e3) * stretch

    def layer_values(self, grid: Array) -> dict[str, Array]:
        tags = [tag for name in self.dialect.layers if (tag := self.structure / name)]
        if self.by_material and self.structure / "PhaseOffset" in tags:
            tags.pop(0).ignore("with VolumeEffectsEnabled the engine uses MaterialTempPhase instead.")
        values = {tag.name: read_values(tag, grid) for tag in tags}
        if (softest := values.get("Stiffness", np.ones(0)).min(initial=1)) <= 0:
            raise (self.structure / "Stiffness").error(f"should be above 0 in every voxel, not {softest:g}.")
        return values

    def materials(self, grid: Array) -> dict[str, Material]:
        totals = sum((np.bincount(layer.ravel(), minlength=256) for layer in grid), np.zeros(256, int))
        counts = {number: count for number, count in enumerate(totals.tolist()) if number and count}
        materials = self.palette.materials(used=set(counts))
        for number, count in counts.items():
            if f"m{number}" not in materials:
                self.structure.warn(
                    f"{count} voxels are of material {number}, which the palette does not define."
                    " The scene cannot run until they are repainted."
                )
        if not counts:
            self.structure.warn("it holds no voxels.")
        return materials

    def anchors(self, voxels: Voxels) -> list[Region]:
        """voxcraft-sim can fix a material in space."""
        regions: list[Region] = []
        for number, tag in self.palette.plain().items() if self.dialect is VOXCRAFT else ():
            if (fixed := tag / "Mechanical/Fixed").flag():
                cells = voxels.cells[voxels.material.mask(f"m{number}")]
                regions += over_cells(Region(name=f"Fixed material {number}", fixed=CLAMPED), cells, fixed)
        return regions

    def drive(self, materials: dict[str, Material], period: float) -> dict[str, Any]:
        """Temperature above its base is the level of a sine channel."""
        thermal, dialect = self.thermal, self.dialect
        base = (thermal / "TempBase").number(25)
        amplitude = (thermal / "TempAmplitude").number((thermal / "TempAmp").number(base) - base)
        enabled = (thermal / "TempEnabled").flag(not thermal)
        varies = (thermal / "VaryTempEnabled").flag()
        enabled = enabled or (dialect is VOXCRAFT and varies)
        steady = not varies and (dialect.newer_library or self.by_material)
        if dialect is VOXCRAFT and varies and not period:
            # The engine then sets a temperature of 0 at the start, and never updates it.
            steady, amplitude = True, -base * (thermal / "TempEnabled").flag()
        level = {"amplitude": 0.0} | {"offset" if steady else "amplitude": amplitude if enabled else 0.0}

        keys: dict[float, str] = {}  # of the channel for each phase
        wired = dict(materials)
        for number, tag in self.palette.plain().items():
            if materials[key := f"m{number}"].expansion:
                angle = (tag / "Mechanical/MaterialTempPhase").number() if self.by_material else 0
                channel = keys.setdefault(0.0 - angle / (2 * math.pi), str(len(keys) + 1))
                wired[key] = materials[key].model_copy(update={"channel": channel})
        if period < 1e-6 and keys and level["amplitude"]:
            raise (thermal / "TempPeriod").error(f"should be at least 1e-06, not {period:g}.")
        channels = {
            key: Channel.model_validate({"name": "Temperature", "shape": "sine", "phase": phase, **level})
            for phase, key in keys.items()
        }
        return {"materials": wired, "gait": Gait(period=period if period >= 1e-6 else 0.1, channels=channels)}

    def world(self) -> dict[str, Any]:
        block = self.environment / "Gravity"
        acceleration = (block / "GravAcc").number(-9.81)
        falls = (block / "GravEnabled").flag(not block)
        if self.dialect is VOXCRAFT:
            if acceleration and not falls:
                block.warn("voxcraft-sim ignores GravEnabled, so gravity is on. GravAcc 0 turns it off.")
            falls = True
            collide = (self.simulator / "AttachDetach/EnableCollision").flag(True, words=True)
            (self.simulator / "Collisions").use()
        else:
            collide = (self.simulator / "Collisions/SelfColEnabled").flag()
        world = {
            "gravity": 0.0 - acceleration if falls else 0.0,
            "floor": (block / "FloorEnabled").flag(not block),
            "self_collision": collide,
        }
        if self.dialect is WATER:
            drag = (self.environment / "AggregateDragCoefficient").number(low=0)
            if (self.environment / "FluidEnvironment").flag():
                world |= {"gravity": 0.0, "floor": False, "fluid_drag": drag}
        return world

    def quirks(self, layers: dict[str, Array]) -> dict[str, Any]:
        simulator, environment, dialect = self.simulator, self.environment, self.dialect
        collisions, features = simulator / "Collisions", simulator / "Features"
        longest_move = (features / "MaxVoxVelLimit").number(0.1)
        limited = (features / "MaxVelLimitEnabled").flag() and not self.relax
        if limited and dialect is VOXCRAFT:
            (features / "MaxVelLimitEnabled").warn("it is off, as it always is in voxcraft-sim.")
            limited = False
        quirks: dict[str, Any] = {
            "step_fraction": (simulator / "Integration/DtFrac").positive(0.9),
            "damping_ratios": self.damping(),
            "max_move": longest_move if limited else None,
            "contact_distance": 1.25 if dialect.newer_library else 1.5,
            "contact_horizon": (collisions / "CollisionHorizon").positive(2 if collisions else 3, high=10),
            **dict.fromkeys(("small_angle_bonds", "unbalanced_bonds", "sudden_start", "spring_floor"), True),
        }
        if dialect.newer_library:
            # Only a temperature that varies is clipped.
            clips = dialect is VOXCRAFT and not (simulator / "EnableExpansion").flag()
            contract_only = clips and (self.thermal / "VaryTempEnabled").flag()
            return quirks | {"contact_horizon": 2, "negative_levels_only": contract_only}
        start = (simulator / "StopCondition/InitCmTime").number(low=0)
        quirks |= {"no_bonds_between_fixed": True, "broken_bonds_hold": True}
        quirks |= {"drag_ignores_size": dialect is WATER, "expansion_as_stress": self.by_material}
        quirks["actuation_start"] = 0 if self.by_material else start
        if (simulator / "MinTempFact").peek() == "0.1":  # evosoro always writes it, and both engines agree
            (simulator / "MinTempFact").use()
        if dialect is EVOSORO:
            radius = environment / "FloorRadius"
            quirks |= {
                "min_size": (simulator / "MinTempFact").number(0.1, low=0),
                "max_size": None if self.by_material else 1 + (environment / "GrowthAmplitude").number(),
                "size_sticks_at_limits": not self.by_material,
                "small_voxels_weaken": "initial_size" in layers or "final_size" in layers,
                "modulus_layer_only_in_contacts": True,
                "sticky_floor": (environment / "StickyFloor").flag(),
                "floor_radius": radius.positive() if radius else None,
            }
            if "modulus" in layers:
                text = (
                    "as in this engine, it acts only on floor and contacts; evosoro-water uses it for bonds."
                )
                (self.structure / "Stiffness").warn(text)
        return quirks

    def damping(self) -> dict[str, float]:
        block = self.simulator / "Damping"
        ratios = {
            "bond": (block / "BondDampingZ").number(0.1, low=0),
            "floor": (block / "ColDampingZ").number(1, low=0),
            "world": (block / "SlowDampingZ").number(1 if block else 0.001, low=0),
        }
        if self.relax:
            return ratios | {"bond": 0.1, "world": 0}
        if block and not block / "SlowDampingZ":
            block.warn("without SlowDampingZ the engine takes 1, which is unstable. 0.01 is usual.")
        return ratios
