"""The scene of a voxel robot."""

import re
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from voxelgait.physics.control.gait import Channel, Gait
from voxelgait.physics.control.network import Network
from voxelgait.physics.model import Cell, Key, next_number, parameter
from voxelgait.physics.scene import Bounds, Scatter, Scene, Signal
from voxelgait.physics.voxel import varying
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.pneumatics import Module, Pneumatics, Stamp, pneumatic_cube
from voxelgait.physics.voxel.solver import Development, Quirks, Solver
from voxelgait.physics.voxel.voxels import Labels, Voxels
from voxelgait.physics.voxel.world import PointProbe, RangeSensor, Region, World

Probe = Annotated[PointProbe | RangeSensor, Field(discriminator="type")]
VOXEL_SIGNAL = re.compile(r"voxel\.(-?\d{1,5})_(-?\d{1,5})_(-?\d{1,5})\.(x|y|z|strain|stress|touch)")
_MOST_STATIC_STEPS = 500_000
_VOXEL_QUANTITIES = {"strain": ("", "Strain"), "stress": ("Pa", "Stress"), "touch": ("", "Touch (1 or 0)")}
_BODY_SIGNALS = {
    "heading": Signal("rad", "How far the body has turned left, seen from above"),
    "tilt": Signal("rad", "How far the body leans from upright"),
    "kinetic_energy": Signal("J", "Energy of motion"),
    "elastic_energy": Signal("J", "Energy stored in the bonds"),
    "potential_energy": Signal("J", "Work done against gravity"),
}


class VoxelScene(Scene):
    """A soft body of voxels. scene.add_module((0, 0, 0)) places a pneumatic cube."""

    behaviour = "voxelgait.physics.voxel.behaviour:VoxelBehaviour"

    kind: Literal["voxel"] = parameter("voxel", hidden=True)
    voxel_size: float = parameter(0.02, "m", "The edge of one voxel.", shown_in="mm", ge=1e-9, le=1e3)
    grid: Cell = parameter(Cell(), "voxels", "The workspace of an imported file.", hidden=True)
    materials: dict[Key, Material] = parameter({}, help="The palette.")
    modules: dict[Key, Module] = parameter({}, help="The placed modules.")
    pneumatics: Pneumatics = parameter(Pneumatics(), help="Pressures, and how modules follow them.")
    gait: Gait = parameter(Gait(), help="What drives the robot.")
    network: Network = parameter(Network(), help="Closes the loop: a motor neuron takes over its channel.")
    world: World = parameter(World(), help="Gravity, floor, water and obstacles.")
    regions: dict[Key, Region] = parameter({}, help="Fixed, forced and displaced parts of the body.")
    probes: dict[Key, Probe] = parameter({}, help="Each adds a signal of its own name.")
    development: Development = parameter(Development(), help="The timing of growth.", advanced=True)
    solver: Solver = parameter(Solver(), help="Time step, precision and stopping.", advanced=True)
    quirks: Quirks = parameter(Quirks(), help="Habits of other engines.", advanced=True)
    voxels: Voxels = parameter(Voxels(), hidden=True)

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        # An undefined material is a remark instead: files in the wild have them, and must open.
        wired = {f"materials.{key}": material.channel for key, material in self.materials.items()}
        wired |= {f"modules.{key}": module.channel for key, module in self.modules.items()}
        for user, channel in [*wired.items(), *(("a voxel", key) for key in self.voxels.channel.keys)]:
            if channel and channel not in self.gait.channels:
                raise ValueError(f"{user} is wired to the channel '{channel}', which the gait lacks")
        for key in self.voxels.module.keys:
            if key and key not in self.modules:
                raise ValueError(f"a voxel belongs to the module '{key}', which the scene lacks")
        if taken := self.probes.keys() & {"t", "x", "y", "z", "air", "pull", *_BODY_SIGNALS}:
            raise ValueError(f"a probe cannot be called '{taken.pop()}': that signal exists")
        return self

    def add_module(
        self, at: tuple[int, int, int], channel: str | None = None, stamp: Stamp | None = None
    ) -> Self:
        """With a module whose lowest corner is at a cell: by default a pneumatic cube on a new valve."""
        stamp = stamp or pneumatic_cube()
        key = next_number(self.modules, "cube" if stamp == pneumatic_cube() else "module")
        channel = channel or next_number(self.gait.channels)
        cells = stamp.voxels.cells - stamp.voxels.bounds()[0] + at
        placed = Voxels(cells, **(stamp.voxels.columns() | {"module": key, "channel": ""}))
        missing = {
            name: material.model_copy(update={"channel": None})
            for name, material in stamp.materials.items()
            if name not in self.materials
        }
        return self.replace(
            {
                "materials": self.materials | missing,
                f"modules.{key}": Module(channel=channel),
                f"gait.channels.{channel}": self.gait.channels.get(channel, Channel()),
                "voxels": self.voxels.merged(placed),
            }
        )

    def remove(self, path: str) -> Self:
        """Also erases the voxels of a material or module, and unwires what a channel drove."""
        self.get(path)
        table, _, key = path.rpartition(".")
        changes: dict[str, Any] = {}
        if table == "network.neurons":
            return self.replace({"network": self.network.without([key])})
        if table in ("materials", "modules"):
            changes["voxels"] = self.voxels.take(~getattr(self.voxels, table[:-1]).mask(key))
        elif table == "gait.channels":
            changes["voxels"] = self.voxels.painted(self.voxels.channel.mask(key), channel="")
            changes["network"] = self.network.without(actuators=[key])
            for users in ("materials", "modules"):
                changes |= {
                    f"{users}.{k}.channel": None for k, u in self.get(users).items() if u.channel == key
                }
        return Scene.remove(self.replace(changes), path)

    def wiring(self) -> Labels:
        """Each voxel's channel: its own, or else its module's, or else its material's."""
        voxels, keys = self.voxels, ["", *self.gait.channels]
        codes = np.zeros(len(voxels), int)
        for labels, channel_of in (
            (voxels.material, {key: material.channel for key, material in self.materials.items()}),
            (voxels.module, {key: module.channel for key, module in self.modules.items()}),
            (voxels.channel, {key: key for key in keys}),
        ):
            chosen = labels.map({key: keys.index(channel_of.get(key) or "") for key in labels.keys})
            codes = np.where(chosen > 0, chosen, codes).astype(int)
        return Labels(keys, codes)

    def workspace(self) -> tuple[Cell, Cell]:
        """The lowest cell and the size of a box that holds both the declared grid and every voxel."""
        low, high = self.voxels.bounds()
        if any(self.grid):
            low, high = np.minimum(low, 0), np.maximum(high, self.grid)
        return Cell(*low.tolist()), Cell(*(high - low).tolist())

    def signals(self) -> dict[str, Signal]:
        signals = super().signals()
        for key, probe in self.probes.items():
            about = "Range to the nearest surface" if probe.type == "range" else "Outward move of a face"
            signals[key] = Signal("m", probe.name or about)
        signals |= _BODY_SIGNALS
        for key, channel in self.gait.channels.items():
            signals[f"level.{key}"] = Signal("", f"What channel {key} is told to do")
            if channel.shape == "valve":
                signals[f"pressure.{key}"] = Signal("Pa", f"Pressure on channel {key}")
                signals["air"] = Signal("m³", "Air drawn from the compressor, at atmospheric pressure")
        if len(self.modules) > 1:
            signals["pull"] = Signal("N", "The largest pull across a joint between two modules")
        for key, region in self.regions.items():
            for axis, fixed in zip("xyz", region.fixed.flags(), strict=False):
                signals[f"region.{key}.{axis}"] = Signal("m", f"Mean displacement of {key} along {axis}")
                if fixed:
                    signals[f"reaction.{key}.{axis}"] = Signal("N", f"Force that holds {key} along {axis}")
        return signals | self.network.signals()

    def signal(self, name: str) -> Signal | None:
        found = VOXEL_SIGNAL.fullmatch(name)
        if not found:
            return super().signal(name)
        *cell, quantity = found.groups()
        if self.voxels.find([int(index) for index in cell])[0] < 0:
            return None
        unit, what = _VOXEL_QUANTITIES.get(quantity, ("m", f"Displacement along {quantity}"))
        return Signal(unit, f"{what} of voxel ({', '.join(cell)})")

    def summary(self) -> str:
        return f"{len(self.voxels):,} voxel{'' if len(self.voxels) == 1 else 's'}"

    def facts(self) -> dict[str, Any]:
        numbers = {key: str(number) for number, key in enumerate(self.materials, 1)}
        counts = self.voxels.material.counts()
        if all(re.fullmatch(r"m\d+", key) for key in counts):  # imported: the key is the file's number
            numbers = {key: key[1:] for key in counts}
        per_material = {numbers.get(key, key): count for key, count in counts.items()}
        return {
            "grid": list(self.workspace()[1]),
            "voxels": len(self.voxels),
            "voxels_per_material": per_material,
        }

    def actuators(self) -> dict[str, str]:
        return {key: channel.name or f"Channel {key}" for key, channel in self.gait.channels.items()}

    def cycle(self) -> float | None:
        return self.gait.period if self.gait.channels else None

    def search_space(self) -> dict[str, tuple[float, float]]:
        driven = {motor.actuator for motor in self.network.motors().values()}
        played = {
            path: span for path, span in self.gait.search_space().items() if path.split(".")[2] not in driven
        }
        return played | self.network.search_space()

    def playable_bounds(self, bounds: dict[str, Bounds]) -> dict[str, Bounds]:
        return varying.playable_bounds(self.gait, self.pneumatics.limits, bounds)

    def playing_faults(self) -> list[str]:
        return self.pneumatics.limits.faults(self.gait)

    def even_wave(self, backwards: bool = False) -> dict[str, float]:
        return self.gait.even_wave(self.search_space(), backwards)

    def scatter(self) -> list[Scatter]:
        return varying.of_modules(self.modules) + self.gait.scatter() + varying.of_materials(self.materials)

    def in_force(self, path: str) -> Any:
        """A module without a response of its own has the shared one."""
        value, name = self.get(path), path.rpartition(".")[2]
        if value is None and path.startswith("modules."):
            return getattr(self.pneumatics, name, None)
        return value

    def idle_time(self) -> float:
        return self.quirks.actuation_start

    def time_step(self) -> float:
        return self._behaviour().time_step()

    def with_time_step(self, step: float) -> Self:
        return self.replace({"solver.step": step})

    def static(self) -> Self:
        """Its weight and its regions' loads, with every channel at rest."""
        scene = self.replace({"network": Network()} | {f"regions.{key}.ramp": 0 for key in self.regions})
        for key in self.gait.channels:
            scene = scene.remove(f"gait.channels.{key}")
        solver = Solver(
            precision="float64",
            poisson_coupling=self.solver.poisson_coupling,
            relax=True,
            stop_when="motion-low",
            stop_below=1e-8 * self.voxel_size,
        )
        scene = scene.replace({"solver": solver})
        return scene.replace({"duration": min(_MOST_STATIC_STEPS * scene.time_step(), 1e7)})

    def sped_up(self, factor: float) -> Self | None:
        """Shortens the period, every lag and the drag alike. Sound while the gait is slow for the body."""
        if not self.gait.channels or self.world.fluid_drag or self.network.neurons:
            return None
        shortened = ["gait.period", "quirks.actuation_start", "world.air_drag"]
        for owner in ("pneumatics", *(f"modules.{key}" for key in self.modules)):
            shortened += [f"{owner}.{name}" for name in ("delay", "fill_time", "empty_time")]
        if self.quirks.damping_ratios:
            shortened.append("quirks.damping_ratios.world")
        return self.replace({path: value / factor for path in shortened if (value := self.get(path))})
