"""The scene of a voxel robot."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from voxelgait.errors import SceneError
from voxelgait.physics.control.gait import Channel, Gait
from voxelgait.physics.control.network import Network
from voxelgait.physics.frame import Array
from voxelgait.physics.model import Cell, Key, next_number, parameter
from voxelgait.physics.scene import Bounds, Scatter, Scene, Signal
from voxelgait.physics.voxel import signal_names, varying
from voxelgait.physics.voxel.brain import Brain
from voxelgait.physics.voxel.cavities import Cavity, Chamber, chambers_of
from voxelgait.physics.voxel.drafts import draft_changes
from voxelgait.physics.voxel.hollows import Hollows, hollows_of
from voxelgait.physics.voxel.magnets import Law, Magnets, Sites, law_of, sites_of
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.pneumatics import (
    CUBES,
    ORIFICE,
    CubeDesign,
    Module,
    Pneumatics,
    Stamp,
    pneumatic_cube,
)
from voxelgait.physics.voxel.solver import Development, Quirks, Solver
from voxelgait.physics.voxel.task import Task
from voxelgait.physics.voxel.voxels import Labels, Voxels
from voxelgait.physics.voxel.world import Body, PointProbe, RangeSensor, Region, World

Probe = Annotated[PointProbe | RangeSensor, Field(discriminator="type")]
_MOST_STATIC_STEPS, _STATIC_RAMP_STEPS = 500_000, 8  # the second for each voxel of the body's length


class VoxelScene(Scene):
    """A soft body of voxels. scene.add_module((0, 0, 0)) places a pneumatic cube."""

    behaviour = "voxelgait.physics.voxel.behaviour:VoxelBehaviour"

    kind: Literal["voxel"] = parameter("voxel", hidden=True)
    voxel_size: float = parameter(0.02, "m", "The edge of one voxel.", shown_in="mm", ge=1e-9, le=1e3)
    grid: Cell = parameter(Cell(), "voxels", "The workspace of an imported file.", hidden=True)
    materials: dict[Key, Material] = parameter({}, help="The palette.")
    modules: dict[Key, Module] = parameter({}, help="The placed modules.")
    bodies: dict[Key, Body] = parameter({}, help="Objects and scenery. The other voxels are the robot.")
    cavities: dict[Key, Cavity] = parameter({}, help="What fills the hollows of a solid.")
    magnets: Magnets | None = parameter(
        None,
        help="They join the modules, else welded. Force and reach are working values until you set them.",
    )
    pneumatics: Pneumatics = parameter(Pneumatics(), help="Pressures, and how modules follow them.")
    gait: Gait = parameter(Gait(), help="What drives the robot.")
    network: Network = parameter(Network(), help="Closes the loop: a motor neuron takes over its channel.")
    brain: Brain | None = parameter(None, help="One network in every voxel, which takes over from the gait.")
    task: Task | None = parameter(None, help="What the robot is asked to do, and how it is rewarded.")
    world: World = parameter(World(), help="Gravity, floor, water and obstacles.")
    regions: dict[Key, Region] = parameter({}, help="Fixed, forced and displaced parts of the body.")
    probes: dict[Key, Probe] = parameter({}, help="Each adds a signal of its own name.")
    development: Development = parameter(Development(), help="The timing of growth.", advanced=True)
    solver: Solver = parameter(Solver(), help="Time step, precision and stopping.", advanced=True)
    quirks: Quirks = parameter(Quirks(), help="Habits of other engines.", advanced=True)
    hollow_design: CubeDesign | None = parameter(None, help="What its cubes were fitted to.", hidden=True)
    voxels: Voxels = parameter(Voxels(), hidden=True)

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        # An undefined material is a remark instead: files in the wild have them, and must open.
        wired = {f"materials.{key}": material.channel for key, material in self.materials.items()}
        wired |= {f"modules.{key}": module.channel for key, module in self.modules.items()}
        wired |= {f"cavities.{key}": cavity.channel for key, cavity in self.cavities.items()}
        for user, channel in [*wired.items(), *(("a voxel", key) for key in self.voxels.channel.keys)]:
            if channel and channel not in self.gait.channels:
                raise ValueError(f"{user} is wired to the channel '{channel}', which the gait lacks")
        for label, table in (("module", self.modules), ("body", self.bodies)):
            for key in getattr(self.voxels, label).keys:
                if key and key not in table:
                    raise ValueError(f"a voxel belongs to the {label} '{key}', which the scene lacks")
        if taken := self.probes.keys() & signal_names.reserved(self):
            raise ValueError(f"a probe cannot be called '{taken.pop()}': that signal exists")
        return self

    @classmethod
    def from_array(
        cls,
        array: ArrayLike,
        materials: Mapping[Any, Material | Mapping[str, Any]] | Sequence[Material | Mapping[str, Any]],
        **settings: Any,
    ) -> Self:
        """A scene from material numbers on a grid, indexed [x, y, z], with 0 empty.

        `materials` is a list or a table by key, whose first entry is number 1, or else a table by number.
        `settings` are other fields of the scene, such as voxel_size or gait. A channel that a material
        names and the gait lacks is added as a sine.
        """
        table = materials if isinstance(materials, Mapping) else dict(enumerate(materials, 1))
        keys = {
            place if isinstance(key, str) else int(key): key if isinstance(key, str) else f"m{key}"
            for place, key in enumerate(table, 1)
        }
        palette = dict(zip(keys.values(), table.values(), strict=True))
        unwired = cls().replace({"gait": settings.pop("gait", Gait())})
        named = (own.channel if isinstance(own, Material) else own.get("channel") for own in palette.values())
        sines = {key: Channel(shape="sine") for key in named if key and key not in unwired.gait.channels}
        body = {"voxels": Voxels.from_grid(array, keys), "grid": np.shape(array), "materials": palette}
        return unwired.replace({"gait.channels": unwired.gait.channels | sines} | body | settings)

    def to_array(self) -> Array:
        """The material numbers of all voxels, indexed [x, y, z] from the lowest cell of the workspace."""
        low, size = self.workspace()
        numbers = self.material_numbers()
        if undefined := set(self.voxels.material.keys) - numbers.keys():
            raise SceneError(f"The material '{min(undefined)}' is not defined, so it has no number.")
        array = np.zeros(size, int)
        array[tuple((self.voxels.cells - low).T)] = self.voxels.material.map(numbers)
        return array

    def material_numbers(self) -> dict[str, int]:
        """Each material's place in the palette, from 1; or its own number, if the keys are m1, m2, ...."""
        used = self.voxels.material.keys
        if all(re.fullmatch(r"m[1-9]\d{0,8}", key) for key in used):
            return {key: int(key[1:]) for key in used}
        return {key: number for number, key in enumerate(self.materials, 1)}

    def add_body(self, key: str, voxels: Voxels) -> Self:
        """With these voxels as a separate body, which touches the others but is not bonded to them."""
        if not isinstance(voxels, Voxels):
            raise SceneError(f"A body is made of Voxels, not of {type(voxels).__name__}.")
        if key in self.bodies:
            raise SceneError(f"There is a body '{key}' already.")
        if (taken := self.voxels.find(voxels.cells) >= 0).any():
            cell = tuple(voxels.cells[taken][0].tolist())
            raise SceneError(f"The body '{key}' needs the cell {cell}, which is filled.")
        placed = Voxels(voxels.cells, **(voxels.columns() | {"body": key}))
        return self.replace({"bodies": self.bodies | {key: Body()}, "voxels": self.voxels.merged(placed)})

    def add_module(
        self, at: tuple[int, int, int], channel: str | None = None, stamp: Stamp | None = None
    ) -> Self:
        """With a module whose lowest corner is at a cell: by default a pneumatic cube on a new valve."""
        stamp = stamp or pneumatic_cube()
        key = next_number(self.modules, "cube" if stamp.name in CUBES else "module")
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
        """Also erases the voxels of a material, module or body, and unwires what a channel drove."""
        self.get(path)
        table, _, key = path.rpartition(".")
        changes: dict[str, Any] = {}
        if table == "network.neurons":
            return self.replace({"network": self.network.without([key])})
        if table == "bodies":
            return self._behaviour().without_body(key)
        if label := {"materials": "material", "modules": "module"}.get(table):
            left = self.voxels.take(~getattr(self.voxels, label).mask(key))
            return Scene.remove(self.replace({"voxels": left}), path).without_emptied(self.voxels)
        if table == "gait.channels":
            changes["voxels"] = self.voxels.painted(self.voxels.channel.mask(key), channel="")
            changes["network"] = self.network.without(actuators=[key])
            for users in ("materials", "modules", "cavities"):
                changes |= {
                    f"{users}.{k}.channel": None for k, u in self.get(users).items() if u.channel == key
                }
        return Scene.remove(self.replace(changes), path)

    @property
    def solid(self) -> bool:
        return self.solver.element == "solid"

    @property
    def stands_in(self) -> bool:
        return self.hollow_design is not None

    def groups(self) -> Array:
        """A number for each voxel. Those with the same one are bonded where they touch."""
        return self.voxels.groups(self.magnetic)

    def joined(self) -> Array:
        """(n, 6) the row that each voxel is bonded to across each face, or -1."""
        return self.voxels.joined_within(self.groups()) if self.magnetic else self.voxels.joined

    def hollows(self) -> Hollows:
        return hollows_of(self.voxels, self.magnetic)

    @property
    def magnetic(self) -> bool:
        return self.magnets is not None and any(self.voxels.module.keys)

    def magnet_sites(self) -> Sites:
        return sites_of(self.voxels, frozenset(key for key, own in self.materials.items() if own.rigid))

    def magnet_law(self) -> Law:
        sites = self.magnet_sites()
        first = self.voxels.material.take(self.voxels.module.mask(sites.modules[0])).counts()
        used = [(self.materials.get(key, Material()), count) for key, count in first.items()]
        masses = np.array([own.density * count * self.voxel_size**3 for own, count in used])
        grip = np.average([own.static_friction for own, _ in used], weights=masses)
        weight = World().gravity * (self.modules[sites.modules[0]].mass or masses.sum())
        return law_of(self.magnets or Magnets(), sites, self.voxel_size, grip * weight)

    def parting_force(self) -> float:
        """Of two modules like the first, joined face to face by their magnets."""
        return self.magnet_sites().face_to_face(self.magnet_law(), self.voxel_size)

    def chambers(self) -> list[Chamber]:
        """What is in each of the hollows. Only solids hold air."""
        return (
            chambers_of(self.hollows(), self.cavities, self.modules, self.voxels.module) if self.solid else []
        )

    def without_emptied(self, before: Voxels) -> Self:
        """Without the bodies and modules whose last voxel has gone, and the channels that fed only them."""
        scene = self
        for key in sorted(self.bodies.keys() & set(before.body.keys) - set(self.voxels.body.keys)):
            scene = Scene.remove(scene, f"bodies.{key}")
        for key in sorted(self.modules.keys() & set(before.module.keys) - set(self.voxels.module.keys)):
            scene = Scene.remove(scene, f"modules.{key}").without_idle_channel(self.modules[key].channel)
        return scene

    def without_idle_channel(self, channel: str | None) -> Self:
        used = {
            user.channel for users in (self.modules, self.materials, self.cavities) for user in users.values()
        }
        if not channel or channel in used or channel in self.voxels.channel.keys:
            return self
        return self.remove(f"gait.channels.{channel}")

    def with_task(self, task: "str | VoxelScene") -> Self:
        """Its robot in a task, by name or from another scene. That task's world replaces this one's."""
        return self._behaviour().with_task(task)

    def largest_piece(self) -> Self:
        """Without the robot's voxels that are not joined to its main part."""
        return self._behaviour().largest_piece()

    def on_floor(self) -> Self:
        """With the robot raised or lowered until it just clears the floor or the terrain."""
        return self._behaviour().on_floor()

    def wiring(self) -> Labels:
        """Each voxel's channel: its own, or else its module's, or else its material's."""
        return Labels(["", *self.gait.channels], self.channel_numbers() + 1)

    def channel_numbers(self) -> Array:
        """The same as places among the gait's channels, with -1 for none."""
        voxels, places = self.voxels, {key: place for place, key in enumerate(self.gait.channels)}

        def numbers_by(labels: Labels, channel_of: Mapping[str, str | None]) -> Array:
            chosen = [places.get(channel_of.get(key) or "", -1) for key in labels.keys]
            return np.array(chosen, np.int32).take(labels.codes)

        numbers = numbers_by(voxels.material, {key: own.channel for key, own in self.materials.items()})
        if any(voxels.module.keys):
            own = numbers_by(voxels.module, {key: own.channel for key, own in self.modules.items()})
            numbers = np.where(own >= 0, own, numbers)
        if any(voxels.channel.keys):
            own = numbers_by(voxels.channel, {key: key for key in places})
            numbers = np.where(own >= 0, own, numbers)
        return numbers

    def workspace(self) -> tuple[Cell, Cell]:
        """The lowest cell and the size of a box that holds both the declared grid and every voxel."""
        low, high = self.voxels.bounds()
        if any(self.grid):
            low, high = np.minimum(low, 0), np.maximum(high, self.grid)
        return Cell(*low.tolist()), Cell(*(high - low).tolist())

    def signals(self) -> dict[str, Signal]:
        return super().signals() | signal_names.listed(self)

    def signal(self, name: str) -> Signal | None:
        return signal_names.unlisted(self, name) or super().signal(name)

    def summary(self) -> str:
        return f"{len(self.voxels):,} voxel{'' if len(self.voxels) == 1 else 's'}"

    def facts(self) -> dict[str, Any]:
        numbers = self.material_numbers()
        per_material = {str(numbers.get(key, key)): n for key, n in self.voxels.material.counts().items()}
        return {
            "grid": list(self.workspace()[1]),
            "voxels": len(self.voxels),
            "voxels_per_material": per_material,
        }

    @property
    def has_task(self) -> bool:
        return self.task is not None

    def actuators(self) -> dict[str, str]:
        return {key: channel.name or f"Channel {key}" for key, channel in self.gait.channels.items()}

    def cycle(self) -> float | None:
        return self.gait.period if self.gait.channels else None

    def search_space(self) -> dict[str, tuple[float, float]]:
        driven = {motor.actuator for motor in self.network.motors().values()}
        driven |= {key for key, channel in self.gait.channels.items() if not channel.plays_wave}
        played = {
            path: span for path, span in self.gait.search_space().items() if path.split(".")[2] not in driven
        }
        if self.brain:  # a phase still sets the clocks of its voxels
            return {
                path: span for path, span in played.items() if "phase" in path
            } | self.brain.search_space()
        return played | self.network.search_space()

    def playable_bounds(self, bounds: dict[str, Bounds]) -> dict[str, Bounds]:
        return varying.playable_bounds(self.gait, self.pneumatics.limits, bounds)

    def playing_faults(self) -> list[str]:
        return self.pneumatics.limits.faults(self.gait)

    def even_wave(self, backwards: bool = False) -> dict[str, float]:
        return self.gait.even_wave(self.search_space(), backwards)

    def scatter(self) -> list[Scatter]:
        own = (
            varying.of_modules(self.modules, self.solid)
            + self.gait.scatter()
            + varying.of_materials(self.materials)
        )
        grips = [f"world.obstacles.{key}.friction" for key in self.world.obstacles]
        grips += ["world.terrain.friction"] if self.world.terrain else []
        return own + [Scatter("friction", (path,)) for path in grips if self.get(path)]

    def in_force(self, path: str) -> Any:
        """A module without a response of its own has the shared one."""
        value, name = self.get(path), path.rpartition(".")[2]
        if value is None and path.startswith("cavities.") and name in ORIFICE:
            own = [chamber for chamber in self.chambers() if chamber.key == path.split(".")[1]]
            return getattr(own[0].air(self.pneumatics, self.modules), name) if own else None
        if value is None and path in ("magnets.force", "magnets.reach") and self.magnetic:
            return self.parting_force() if name == "force" else self.magnet_law().reach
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
        """Its weight, its regions' loads and its held pressures and volumes, with every channel at rest."""
        at_once = {
            key: own.model_copy(update={"ramp": 0, "timeline": ()}) for key, own in self.regions.items()
        }
        still = {key: Body(name=body.name) for key, body in self.bodies.items()}
        idle = {"network": Network(), "brain": None, "task": None}
        scene = self.replace(idle | {"regions": at_once, "bodies": still})
        for key in self.gait.channels:
            scene = scene.remove(f"gait.channels.{key}")
        solver = Solver(
            element=self.solver.element,
            precision="float64",
            poisson_coupling=self.solver.poisson_coupling,
            relax=True,
            stop_when="motion-low",
            stop_below=(3e-7 if self.solid else 1e-8) * self.voxel_size,
        )
        scene = scene.replace({"solver": solver})
        step = scene.time_step()
        # A wall must not be flung faster than the rubber can follow.
        ramp = _STATIC_RAMP_STEPS * step * float(np.ptp(self.voxels.bounds(), axis=0).max())
        ramps = {
            f"cavities.{key}.ramp": ramp * max(own.volume_ratio or 1, 1) for key, own in self.cavities.items()
        }
        return scene.replace({"duration": min(_MOST_STATIC_STEPS * step, 1e7)} | ramps)

    def drafted(self, factor: float) -> Self | None:
        if self.solid or self.solver.relax or self.quirks.step_fraction:
            return None
        return self.replace(draft_changes(self.materials, self.time_step(), factor))

    def sped_up(self, factor: float) -> Self | None:
        """Shortens the period, every lag and the drag alike. Sound while the gait is slow for the body."""
        timed = any(own.timeline for own in self.gait.channels.values())
        timed |= any(own.timeline for own in self.regions.values())
        reacts = self.network.neurons or self.brain or self.task or self.magnets
        if not self.gait.channels or self.world.fluid_drag or reacts or timed or self.chambers():
            return None
        shortened = ["gait.period", "quirks.actuation_start", "world.air_drag"]
        for owner in ("pneumatics", *(f"modules.{key}" for key in self.modules)):
            shortened += [f"{owner}.{name}" for name in ("delay", "fill_time", "empty_time")]
        if self.quirks.damping_ratios:
            shortened.append("quirks.damping_ratios.world")
        return self.replace({path: value / factor for path in shortened if (value := self.get(path))})
