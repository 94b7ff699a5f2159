"""Everything that decides the result of a run, apart from its scene."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from voxelgait.physics.model import Model, Vector, parameter

Method = Literal["cmaes", "ga", "map-elites", "afpo", "gp", "arrange"]
Trait = Literal["shape", "material", "phase", "stiffness", "growth"]
Side = Annotated[int, Field(ge=1, le=64)]


class Variation(Model):
    """How much cast cubes and floors differ: standard deviations, relative to each value."""

    strength: float = parameter(0.15, "", "Between cubes, in strain for a given pressure.", ge=0, le=1)
    lag: float = parameter(0.25, "", "Between cubes, in delay and in times to fill and empty.", ge=0, le=1)
    friction: float = parameter(0.2, "", "Between runs, for each material.", ge=0, le=1)


class BodySettings(Model):
    encoding: Literal["cppn", "direct"] = parameter(
        "cppn", help="A network that paints patterns, or one gene for each voxel."
    )
    traits: tuple[Trait, ...] = parameter(("shape", "material", "phase"), help="What evolves.", min_length=1)
    symmetry: Literal["none", "x", "y", "xy"] = parameter("none", help="The axes that bodies mirror along.")
    size: tuple[Side, Side, Side] = parameter(
        (6, 5, 4), "voxels", "The box that bodies fit in. It grows to hold a drawn body with a margin."
    )
    least_fill: float = parameter(0.25, "", "The part of the box that a body must fill.", gt=0, le=1)
    stiffness_range: float = parameter(
        4.0, "", "A voxel can be this many times stiffer or softer than its material.", ge=1, le=100
    )
    growth_range: float = parameter(0.5, "", "How much a voxel's edge can grow or shrink.", gt=0, le=0.9)
    also: tuple[str, ...] = parameter(
        (), help="Further objectives on the Pareto front, such as few-voxels or few-muscles.", max_length=8
    )
    newcomers: int = parameter(2, "", "Random bodies that join each generation.", ge=0, le=10_000)


class ProgramSettings(Model):
    size_penalty: float = parameter(
        0.02, "", "Taken off the fitness for each term of a program, in the objective's unit.", ge=0, le=1e6
    )
    most_terms: int = parameter(400, "", "No program grows larger than this.", ge=20, le=10_000)
    trials: int = parameter(
        8, "", "Lives, each with its own seed, that a fitness is the mean of.", ge=1, le=1000
    )
    chemicals: int = parameter(8, "", "How many a program may use, besides the scene's own.", ge=1, le=32)
    node_limit: int = parameter(
        8, "", "Of creatures that start from scratch. Large ones are slow to score.", ge=2, le=512
    )


class Settings(Model):
    method: Method = parameter(
        "cmaes", help="afpo evolves bodies, gp genes, and arrange joins cubes; the others search parameters."
    )
    objective: str = parameter("distance", help="What to maximise.", max_length=300)
    task: str = parameter(
        "", help="Put the robot in this task: a name, or the file of a scene with one.", max_length=1000
    )
    brain: bool = parameter(False, help="Give the robot a brain, if it has none. A brain's weights evolve.")
    episodes: int = parameter(
        4, "", "In a task, how many seeds each candidate is tried on. The worse half counts.", ge=1, le=1000
    )
    population: int = parameter(64, "", "Candidates in each generation.", ge=3, le=100_000)
    generations: int = parameter(70, "", "How many times the population is scored.", ge=1, le=1_000_000)
    seed: int = parameter(0, "", "The same seed gives the same result.", ge=0, lt=2**63)
    from_scene: bool = parameter(
        False, help="Start from the scene's own gait, body or genes, not from scratch."
    )
    search: dict[str, tuple[float, float] | None] = parameter(
        {}, help="Parameter paths with bounds. Empty: each channel's phase and duty.", hidden=True
    )
    direction: Vector = parameter(Vector(1, 0, 0), "", "The way to go, for the objective 'direction'.")
    target: Vector = parameter(
        Vector(0.2, 0, 0.2), "m", "The point to get near, for the objective 'reach'.", shown_in="mm"
    )
    settle_cycles: int | None = parameter(
        None, "cycles", "Left unscored at the start. Unset: about a second.", ge=0, le=10_000
    )
    cycles: int | None = parameter(
        None, "cycles", "How many are scored. Unset: two, or two seconds' worth.", ge=1, le=10_000
    )
    max_tilt: float | None = parameter(
        math.radians(60), "rad", "A robot that leans further has toppled, and cannot win.", shown_in="°", gt=0
    )
    max_pull: float | None = parameter(None, "N", "What the magnets between two cubes can hold.", gt=0)
    may_shed: bool = parameter(False, help="A robot with magnets may lose modules. Otherwise it then fails.")
    screening: int = parameter(
        8, "", "The most times fewer steps that screening takes; 1 turns it off.", ge=1, le=8
    )
    robust: int = parameter(
        0, "", "Score each gait on this many sets of unlike cubes; 0 uses the scene's own.", ge=0, le=1000
    )
    leaders: int = parameter(
        5, "", "How many of the best may be checked at the end. The best that holds wins.", ge=0, le=1000
    )
    refine: bool = parameter(
        False,
        help="Select for what holds at twice the resolution, or in the hollow model. Many times slower.",
    )
    cubes: int | None = parameter(
        None,
        "",
        "For the method arrange. Unset: the scene's, or the lab's calibrated ones, or six.",
        ge=2,
        le=32,
    )
    layers: int = parameter(2, "", "For the method arrange: how high cubes may be stacked.", ge=1, le=32)
    variation: Variation = parameter(Variation(), help="The differences that a robust gait must bear.")
    body: BodySettings = parameter(BodySettings(), help="For the method afpo.")
    program: ProgramSettings = parameter(ProgramSettings(), help="For the method gp.")

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if not any(self.direction):
            raise ValueError("direction: should not be zero")
        work = {"afpo": "evolves bodies", "gp": "evolves genes"}.get(self.method, "searches parameters")
        if self.method in ("afpo", "gp") and (self.search or self.robust):
            raise ValueError(f"'search' and 'robust' are for gaits, but the method {self.method} {work}")
        if self.method == "gp" and (self.task or self.brain):
            raise ValueError("'task' and 'brain' are for voxel robots, but the method gp evolves genes")
        if self.method == "gp" and self.refine:
            raise ValueError("'refine' needs a finer model, but graph creatures have none")
        if self.method != "arrange" and (
            self.cubes or self.layers != type(self).model_fields["layers"].default
        ):
            raise ValueError(f"'cubes' and 'layers' are for the method arrange, but {self.method} {work}")
        if self.method != "afpo" and self.body != BodySettings():
            raise ValueError(f"'body' is for the method afpo, but {self.method} {work}")
        if self.method != "gp" and self.program != ProgramSettings():
            raise ValueError(f"'program' is for the method gp, but {self.method} {work}")
        return self
