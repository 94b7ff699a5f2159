"""The scene of a cable robot."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import model_validator

from voxelgait.jobs import Progress
from voxelgait.physics.cable.parts import Cable, Control, Platform, Rope, Solver, Waypoint, Winch, World
from voxelgait.physics.cable.signals import OF_CABLE, OF_PLATFORM
from voxelgait.physics.model import Key, parameter
from voxelgait.physics.scene import Scene, Signal

MOST_WAYPOINTS = 20_000


class CableScene(Scene):
    """A platform hung from winches by cables, and the path that it is to follow; or cables alone."""

    behaviour = "voxelgait.physics.cable.behaviour:CableBehaviour"

    kind: Literal["cable"] = parameter("cable", hidden=True)
    level: Literal["rope", "lumped", "beam"] = parameter(
        "beam", help="A cable is one massless spring, a chain of masses, or a chain of beams."
    )
    ropes: dict[Key, Rope] = parameter({"steel": Rope()}, help="What cables are made of.")
    cables: dict[Key, Cable] = parameter({}, help="From the frame to the platform.", max_length=200)
    platform: Platform | None = parameter(Platform(), help="What the cables carry.")
    winch: Winch = parameter(Winch(), help="The drum and motor of every driven cable.")
    control: Control = parameter(Control(), help="How the winches follow the path.")
    waypoints: dict[Key, Waypoint] = parameter(
        {"1": Waypoint()}, help="The path, in the order of their times.", max_length=MOST_WAYPOINTS
    )
    blend: Literal["stop", "spline"] = parameter(
        "stop", help="Go straight and come to rest at each waypoint, or pass through them on a spline."
    )
    settling: float = parameter(0.0, "s", "Comparisons between levels leave out the run until then.", ge=0)
    world: World = parameter(World(), help="Gravity, floor and drag.")
    solver: Solver = parameter(Solver(), help="Elements and time step.")

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        for key, cable in self.cables.items():
            if cable.rope not in self.ropes:
                raise ValueError(f"cables.{key} is made of '{cable.rope}', which is not among the ropes")
        return self

    @property
    def elements(self) -> int:
        """In each cable, at this level."""
        return 1 if self.level == "rope" else self.solver.elements

    def remove(self, path: str) -> Self:
        """Removing a rope also removes the cables made of it."""
        table, _, key = path.rpartition(".")
        kept = {k: cable for k, cable in self.cables.items() if (table, key) != ("ropes", cable.rope)}
        return Scene.remove(self.replace({"cables": kept}), path)

    def with_waypoints(self, waypoints: Mapping[str, Waypoint]) -> "CableScene":
        """With a new path. Waypoints that are mostly under a second apart are joined by a spline."""
        return self._behaviour().with_waypoints(waypoints)

    def workspace(self, **options: Any) -> Any:
        """Where tensions within the control's limits hold the platform still, as a `Workspace`.

        payload: kg added to the platform's mass.
        orientation: roll, pitch and yaw in rad; by default the first waypoint's.
        hanging: whether the platform may turn from that as it must; by default, if it is under-constrained.
        max_tilt: rad that a hanging platform may turn; by default 45°.
        lowest: the height in m below which nothing counts; by default the floor's.
        samples: how many points are tried for the volume.
        progress: a Progress, to cancel it by.
        """
        return self._behaviour().workspace(**options)

    def check_path(self) -> Any:
        """The waypoints and legs that are out of reach or too fast, as a `PathCheck`."""
        return self._behaviour().check_path()

    def retimed(self, progress: Progress | None = None) -> "CableScene":
        """With the fastest times at which a run keeps every cable taut and within its limit.

        Pauses keep their length. The feed-forward is turned on if a cable would be slack without it even at
        rest. Raises SceneError if no timing will do.
        """
        return self._behaviour().retimed(progress)

    def compare_levels(self) -> dict[str, dict[str, float]]:
        """The relative RMSE of each tension and winch angle, at the rope and lumped levels against beams."""
        return self._behaviour().compare_levels()

    def signals(self) -> dict[str, Signal]:
        names = [f"tension.{key}" for key in self.cables]
        names += [f"angle.{key}" for key, cable in self.cables.items() if cable.driven]
        names += [f"sag.{key}" for key in self.cables]
        of_cables = {name: signal for name in names if (signal := self.signal(name))}
        return super().signals() | (OF_PLATFORM if self.platform else {}) | of_cables

    def signal(self, name: str) -> Signal | None:
        quantity, _, key = name.partition(".")
        if quantity not in OF_CABLE or key not in self.cables:
            return super().signal(name)
        return Signal(OF_CABLE[quantity].unit, f"{OF_CABLE[quantity].about} (cable {key})")

    def pick_id(self, path: str) -> int:
        """Of `platform`, `waypoints.KEY`, `cables.KEY`, `cables.KEY.exit` or `cables.KEY.anchor`."""
        return self._behaviour().pick_id(path)

    def summary(self) -> str:
        return f"{len(self.cables)} cable{'' if len(self.cables) == 1 else 's'}, {self.level} level"

    def facts(self) -> dict[str, Any]:
        return {"cables": len(self.cables), "waypoints": len(self.waypoints), "level": self.level}

    def search_space(self) -> dict[str, tuple[float, float]]:
        """The gains, within a factor of four."""
        gains = {"control.kp": self.control.kp, "control.kd": self.control.kd}
        driven = any(cable.driven for cable in self.cables.values())
        return {path: (gain / 4, gain * 4) for path, gain in gains.items() if gain and driven}

    def with_time_step(self, step: float) -> Self:
        return self.replace({"solver.time_step": step})
