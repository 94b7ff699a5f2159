"""From a scene to a VXA or VXC file that the original engines run, with a list of what is lost."""

import base64
import math
from pathlib import Path
from typing import Any

import numpy as np

from voxelgait.errors import FileError
from voxelgait.io import arrays, files, solids
from voxelgait.io.files import PathLike
from voxelgait.io.voxcad import leftovers, palette, regions, stopping
from voxelgait.io.voxcad.body import Entry, translate
from voxelgait.io.voxcad.dialects import DIALECTS, EVOSORO, MARK, VOXCAD, VOXCRAFT, WATER, Dialect
from voxelgait.io.voxcad.losses import find_losses
from voxelgait.io.voxcad.markup import Attributed, Verbatim, document
from voxelgait.io.voxcad.reader import read_scene
from voxelgait.physics.frame import Array
from voxelgait.physics.model import rgba
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.solver import DampingRatios
from voxelgait.physics.voxel.world import Region

MOST_MATERIALS = 127  # the engines' numbers are signed bytes
MOST_READABLE = 44  # the next character is "]", which could end the CDATA section
# evosoro caps sizes at 1 + GrowthAmplitude and weakens small voxels by its inverse. This does neither.
NO_CAP = 1000.0


def write_scene(scene: VoxelScene, path: PathLike, dialect: str | None = None) -> list[str]:
    """Without a dialect: the one that the scene came from, or else the evosoro engine that suits it."""
    whole = Path(path).suffix.lower() == ".vxa"
    export = _Export(scene, DIALECTS[dialect] if dialect else _suited(scene))
    if fault := arrays.grid_fault(export.grid.tolist()):
        raise FileError(path, f"cannot be written: {fault}")
    if (count := max(len(export.body.palette), export.body.numbers.max(initial=0))) > MOST_MATERIALS:
        raise FileError(path, f"cannot be written: it needs {count} materials; VoxCAD has {MOST_MATERIALS}.")
    with files.replacing(path) as draft:
        text = document("VXA", export.vxa()) if whole else document("VXC", export.vxc())
        draft.write_text(text, encoding="utf-8", newline="\n")
        try:  # what is lost is found by reading the file back
            reopened = read_scene(draft, export.dialect.name)
        except FileError as error:
            raise FileError(path, f"cannot be written: {error.place} {error.cause}") from None
    return list(dict.fromkeys([*export.losses, *find_losses(scene, reopened, whole)]))


def _suited(scene: VoxelScene) -> Dialect:
    if scene.source.dialect in DIALECTS:
        return DIALECTS[scene.source.dialect]
    return WATER if scene.world.fluid_drag or "modulus" in scene.voxels.layers else EVOSORO


class _Export:
    def __init__(self, scene: VoxelScene, dialect: Dialect) -> None:
        self.scene, self.dialect = scene, dialect
        self.by_material = scene.solver.poisson_coupling and not dialect.newer_library
        self.body = translate(
            scene, self.by_material, can_be_steady=self.by_material or dialect.newer_library
        )
        self.losses = list(self.body.losses)
        low, size = np.array(scene.workspace())
        self.low = np.append(low[:2], min(low[2], 0))  # the height above the floor is kept
        self.grid = np.maximum(low + size - self.low, 1)
        if low[2] < 0:
            self.losses.append("The body is lifted until its lowest voxel rests on the floor.")
        self.birth = scene.quirks.actuation_start
        if self.by_material:
            self.birth = self.kept("Simulator/StopCondition/InitCmTime", self.birth)
        afterlife = self.kept("Simulator/StopCondition/AfterlifeTime", 0) if dialect is EVOSORO else 0
        self.afterlife = afterlife if afterlife < scene.duration else 0
        self.growth = NO_CAP if scene.quirks.max_size is None else scene.quirks.max_size - 1

    def kept(self, path: str, default: float) -> float:
        return leftovers.kept_number(self.scene.source, path, default)

    def vxa(self) -> Attributed:
        content = {"Simulator": self.simulator(), "Environment": self.environment(), "VXC": self.vxc()}
        for path in leftovers.KEPT:
            *parents, name = path.split("/")
            block: Any = content
            for parent in parents:
                block = block.get(parent, {})
            if path in self.scene.source.tags and block.get(name) is None and "StopCondition" not in parents:
                block[name] = self.scene.source.tags[path]
        return Attributed(content, {"Version": "1.1", MARK: self.dialect.name})

    def simulator(self) -> dict[str, Any]:
        scene, quirks, damping = self.scene, self.scene.quirks, self.damping()
        block: dict[str, Any] = {
            "Integration": {"DtFrac": (quirks.step_fraction or 0.9) * scene.solver.step_scale},
            "Damping": {
                "BondDampingZ": damping.bond,
                "ColDampingZ": damping.floor,
                "SlowDampingZ": damping.world,
            },
            "Collisions": {
                "SelfColEnabled": scene.world.self_collision,
                "ColSystem": 3,
                "CollisionHorizon": quirks.contact_horizon,
            },
            "Features": {
                "VolumeEffectsEnabled": scene.solver.poisson_coupling,
                "MaxVelLimitEnabled": bool(quirks.max_move) and self.dialect is not VOXCRAFT,
                "MaxVoxVelLimit": quirks.max_move,
            },
            "EquilibriumMode": {"EquilibriumModeEnabled": scene.solver.relax},
            "StopCondition": self.stop_condition(),
        }
        if self.dialect is VOXCRAFT:
            block["AttachDetach"] = {"EnableCollision": scene.world.self_collision}
            block["EnableExpansion"] = not quirks.negative_levels_only
        elif not self.dialect.newer_library:
            name = scene.source.tags.get("Simulator/GA/FitnessFileName", "fitness.xml")
            block["GA"] = {"WriteFitnessFile": 1, "FitnessFileName": name}
            block["MinTempFact"] = quirks.min_size if self.dialect is EVOSORO else None
        return block

    def damping(self) -> DampingRatios:
        """A new scene's viscosity and air drag, as the ratios that give about the same rates."""
        scene = self.scene
        if scene.quirks.damping_ratios:
            return scene.quirks.damping_ratios
        counts = {k: n for k, n in scene.voxels.material.counts().items() if k in scene.materials}
        main = scene.materials[max(counts, key=counts.__getitem__)] if counts else Material()
        impedance = scene.voxel_size * math.sqrt(main.initial_modulus * main.density)
        drag = scene.world.air_drag * scene.voxel_size**2 * main.density / (2 * impedance)
        # Within these bounds the engines are stable.
        return DampingRatios(
            bond=min(max(main.viscosity / impedance, 0.1), 1), world=min(max(drag, 0.001), 0.1)
        )

    def stop_condition(self) -> dict[str, Any]:
        scene, solver = self.scene, self.scene.solver
        if self.dialect is VOXCRAFT:
            return {"StopConditionFormula": {"mtSUB": {"mtVAR": "t", "mtCONST": scene.duration}}}
        sort, value = stopping.TIME, scene.duration - self.afterlife
        if (solver.stop_when, solver.stop_below, self.dialect) == ("motion-low", stopping.AT_REST, EVOSORO):
            sort, value = stopping.TIME_OR_REST, scene.duration
        elif solver.stop_when != "never":
            sort = next(number for number, rule in stopping.SETTLING.items() if rule == solver.stop_when)
            value = solver.stop_below * 1000
        return {
            "StopConditionType": sort,
            "StopConditionValue": value,
            "InitCmTime": None if self.dialect is VOXCAD else self.birth,
            "AfterlifeTime": self.afterlife or None,
            "MidLifeFreezeTime": scene.development.pause_time or None,
        }

    def environment(self) -> dict[str, Any]:
        scene, world = self.scene, self.scene.world
        parts = [part for region in scene.regions.values() for part in self.region(region)]
        block: dict[str, Any] = {
            "Boundary_Conditions": {"NumBCs": len(parts), "FRegion": parts},
            "Gravity": {
                "GravEnabled": bool(world.gravity),
                # voxcraft-sim reads only this one.
                "GravAcc": 0.0 - (world.gravity if self.dialect is VOXCRAFT else world.gravity or 9.81),
                "FloorEnabled": world.floor or world.terrain is not None,
            },
            "Thermal": {
                "TempEnabled": bool(self.body.temperature),
                "TempBase": self.kept("Environment/Thermal/TempBase", 25),
                "TempAmplitude": self.body.temperature,
                "VaryTempEnabled": not self.body.steady,
                "TempPeriod": scene.gait.period,
            },
        }
        if self.dialect is WATER:
            block |= {
                "FluidEnvironment": bool(world.fluid_drag),
                "AggregateDragCoefficient": world.fluid_drag,
            }
        elif self.dialect is EVOSORO:
            block["GrowthAmplitude"] = self.growth
            block |= {"StickyFloor": scene.quirks.sticky_floor, "FloorRadius": scene.quirks.floor_radius}
        return block

    def region(self, region: Region) -> list[dict[str, Any]]:
        low, high = np.sort([region.low, region.high], 0) - self.low
        along = np.array([region.shape.endswith(f"-{axis}") for axis in "xyz"])
        radii = ((high - low) / 2)[~along]
        if region.ramp and not region.timeline:
            self.losses.append("The ramps of regions: their loads act in full from the start.")
        if region.shape == "box":
            # Inset, so that rounding cannot add a layer.
            first, last = np.ceil(low - 0.5 - 1e-9), np.floor(high + 0.5 + 1e-9)
            sort, start, size, radius = regions.BOX, first + 0.25, last - first - 0.5, 0.0
        elif np.ptp(radii) > 1e-9:
            cells = self.scene.voxels.cells[region.contains(self.scene.voxels.cells)]
            boxes = solids.as_boxes(region, solids.boxes_covering(cells))
            return [part for box in boxes for part in self.region(box)]
        else:
            margin = 1e-6  # takes in the centres that lie exactly on the surface
            start, size = np.where(along, low - margin, (low + high) / 2), along * (high - low + 2 * margin)
            sort = regions.CYLINDER if along.any() else regions.SPHERE
            radius = radii[0] + margin - (0 if along.any() else regions.HALF_DIAGONAL)
        vectors = {"": start / self.grid, "d": size / self.grid}
        vectors |= {prefix: getattr(region, name) for name, prefix in regions.LOADS.items()}
        tags = {"PrimType": sort, "Radius": radius / self.grid.max()}
        tags["DofFixed"] = sum(fixed << bit for bit, fixed in enumerate(region.fixed.flags()))
        for prefix, vector in vectors.items():
            tags |= {prefix + axis: part for axis, part in zip("XYZ", vector, strict=True)}
        return [tags | {"R": 0.4, "G": 0.6, "B": 0.4, "alpha": 1}]

    def vxc(self) -> Attributed:
        numbers = self.dense(self.body.numbers.astype(np.uint8))
        readable = numbers.max() <= MOST_READABLE
        data = [
            (layer + 48).tobytes() if readable else base64.b64encode(layer.tobytes()) for layer in numbers
        ]
        structure: dict[str, Any] = {f"{axis}_Voxels": n for axis, n in zip("XYZ", self.grid, strict=True)}
        structure["Data"] = {"Layer": [Verbatim(layer.decode()) for layer in data]}
        for name, values in self.layers().items():
            rows = (", ".join(map(repr, layer.ravel().tolist())) for layer in self.dense(values + 0.0))
            structure[name] = {"Layer": list(map(Verbatim, rows))}
        entries = [Attributed(self.material(e), {"ID": n}) for n, e in enumerate(self.body.palette, 1)]
        content = {
            "Lattice": {"Lattice_Dim": self.scene.voxel_size},
            "Voxel": {"Vox_Name": "BOX"},
            "Palette": {"Material": entries},
            "Structure": Attributed(structure, {"Compression": "ASCII_READABLE" if readable else "BASE64"}),
        }
        return Attributed(content, {"Version": "0.94"})

    def dense(self, values: Array) -> Array:
        grid = np.zeros(self.grid[::-1], values.dtype)
        grid[tuple((self.scene.voxels.cells - self.low).T[::-1])] = values
        return grid

    def layers(self) -> dict[str, Array]:
        voxels, body = self.scene.voxels, self.body
        phase = body.phases + voxels.layer("phase", 0)
        layers = {}
        if (phase.any() or "phase" in voxels.layers) and not self.by_material:
            layers["PhaseOffset"] = -phase
            if "PhaseOffset" not in self.dialect.layers and phase.any():
                self.losses.append("All phases: VoxCAD gives every voxel the same temperature.")
        if "modulus" in voxels.layers:
            moduli = np.array([entry.material.initial_modulus for entry in body.palette] + [1.0])
            layers["Stiffness"] = voxels.layer("modulus", moduli[np.minimum(body.numbers, len(moduli)) - 1])
        return layers | (self.development() if self.dialect is EVOSORO else {})

    def development(self) -> dict[str, Array]:
        voxels, timing = self.scene.voxels, self.scene.development
        initial, amplitude = voxels.layer("initial_size", 1), voxels.layer("amplitude", 1)
        final_phase = self.body.phases + voxels.layer("final_phase", voxels.layer("phase", 0))
        candidates = {
            "amplitude": ("TempAmpDamp", amplitude),
            "final_amplitude": ("FinalTempAmpDamp", voxels.layer("final_amplitude", amplitude)),
            "final_phase": ("FinalPhaseOffset", -final_phase),
        }
        if self.growth > 0:
            candidates["initial_size"] = "InitialVoxelSize", (initial - 1) / self.growth
            candidates["final_size"] = (
                "FinalVoxelSize",
                (voxels.layer("final_size", initial) - 1) / self.growth,
            )
        layers = dict(layer for name, layer in candidates.items() if name in voxels.layers)
        life = self.stop_condition()["StopConditionValue"]
        start, time = voxels.layer("growth_start", timing.start), voxels.layer("growth_time", timing.time)
        left = np.maximum(life - start - timing.pause_time, 1e-9)
        usual = "FinalVoxelSize" in layers and np.allclose(start, self.birth) and np.allclose(time, left)
        if any(tag.startswith("Final") for tag in layers) and not usual:
            layers["StartGrowthTime"] = (start - self.birth) / max(life - self.birth, 1e-9)
            layers["GrowthTime"] = time / left
        return layers

    def material(self, entry: Entry) -> dict[str, Any]:
        material = entry.material
        colour = {
            name: part / 255 for name, part in zip(palette.COLOUR_TAGS, rgba(material.colour), strict=True)
        }
        mechanical = {
            **self.stress_and_strain(material),
            "Density": material.density,
            "Poissons_Ratio": material.poisson,
            "CTE": material.expansion,
            "MaterialTempPhase": -2 * math.pi * entry.phase,
            "uStatic": material.static_friction,
            "uDynamic": material.sliding_friction,
        }
        return {"MatType": palette.PLAIN, "Name": material.name, "Display": colour, "Mechanical": mechanical}

    def stress_and_strain(self, material: Material) -> dict[str, Any]:
        curve, failure = material.curve, material.failure_strain
        tags: dict[str, Any] = {"MatModel": palette.LINEAR, "Elastic_Mod": material.initial_modulus}
        if len(curve) == 2 and curve[1][1] >= curve[0][1] and failure != curve[1][0]:
            slope = (curve[1][1] - curve[0][1]) / (curve[1][0] - curve[0][0])
            tags |= {"MatModel": palette.BILINEAR, "Yield_Stress": curve[0][1], "Plastic_Mod": slope}
            failure = failure or palette.UNBREAKABLE  # the engines take 0 for failing at once
        elif len(curve) > 1:
            strains, stresses = map(list, zip((0, 0), *curve, strict=True))
            table = {
                "NumDataPts": len(strains),
                "StrainData": {"Strain": strains},
                "StressData": {"Stress": stresses},
            }
            tags |= {"MatModel": palette.MEASURED, "SSData": table}
            if failure != strains[-1]:
                self.losses.append(f"'{material.name}' fails where its curve ends.")
        elif failure:
            tags["MatModel"] = palette.BRITTLE
        return tags | ({"FailModel": 1, "Fail_Strain": failure} if failure else {})
