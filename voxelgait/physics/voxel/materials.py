"""What voxels are made of."""

from itertools import pairwise
from typing import Self

from pydantic import model_validator

from voxelgait.physics.model import Colour, Key, Model, Vector, parameter


class Material(Model):
    name: str = parameter("", help="Shown in the palette in place of the key.", max_length=500)
    colour: Colour = parameter("#8fb8de", help="How it is drawn.")
    modulus: float = parameter(1e5, "Pa", "Young's modulus.", shown_in="kPa", gt=0, le=1e14)
    density: float = parameter(1000.0, "kg/m³", "Mass over a voxel's whole volume.", gt=0, le=1e12)
    poisson: float = parameter(0.35, "", "Poisson's ratio.", ge=0, le=0.5)
    viscosity: float = parameter(20.0, "Pa·s", "Internal damping: stress over strain rate.", ge=0, le=1e12)
    loss_factor: float = parameter(
        0.0,
        "",
        "Rubber's damping and creep: tan δ from 0.1 to 30 Hz. The modulus is then that at rest.",
        ge=0,
        le=0.5,
    )
    static_friction: float = parameter(1.0, "", "The grip of a voxel at rest.", ge=0, le=1e6)
    sliding_friction: float = parameter(0.8, "", "The drag of a voxel that slides.", ge=0, le=1e6)
    expansion: float = parameter(0.0, "", "Strain for each unit of its channel's level; 0 is passive.")
    expansion_axes: Vector = parameter(
        Vector(1.0, 1.0, 1.0), "", "Factors on the expansion along the voxel's own x, y and z.", advanced=True
    )
    channel: Key | None = parameter(
        None, help="Drives the voxels that have no module or channel of their own.", refers_to="gait.channels"
    )
    rigid: bool = parameter(
        False, help="Simulate it only as stiff as it takes to act as rigid, which saves many steps."
    )
    curve: tuple[tuple[float, float], ...] = parameter(
        (),
        "Pa",
        "Engineering stress against strain in tension, without (0, 0). Its first slope replaces the modulus.",
        advanced=True,
        max_length=2000,
    )
    plastic: bool = parameter(
        False, help="Unload from the curve along its first slope, so that it stays stretched.", advanced=True
    )
    failure_strain: float | None = parameter(
        None, "", "A bond breaks when stretched this far. In a solid, the run stops.", gt=0, advanced=True
    )
    yeoh: tuple[float, float, float] | None = parameter(
        None,
        "Pa",
        "Solids: C10, C20 and C30. Unset, they follow from the curve or the modulus.",
        advanced=True,
    )
    tested_strain: float | None = parameter(
        None,
        "",
        "Solids: a run says when it passes this strain. Unset, it is the curve's.",
        gt=0,
        advanced=True,
    )

    @model_validator(mode="after")
    def _check_curve(self) -> Self:
        for number, (before, after) in enumerate(pairwise(((0.0, 0.0), *self.curve)), 1):
            if after[0] <= before[0] or after[1] <= 0:
                raise ValueError(f"curve point {number}: strain must rise and stress must be above 0")
        if self.yeoh and not 0 < self.yeoh[0] <= 1e14:
            raise ValueError("yeoh: C10 must be above 0 and at most 1e14 Pa")
        return self

    @property
    def initial_modulus(self) -> float:
        return self.curve[0][1] / self.curve[0][0] if self.curve else self.modulus

    @property
    def stiffening(self) -> float:
        """The curve's steepest slope over its first."""
        points = pairwise(((0.0, 0.0), *self.curve))
        slopes = [(after[1] - before[1]) / (after[0] - before[0]) for before, after in points]
        return max(slopes, default=self.modulus) / self.initial_modulus
