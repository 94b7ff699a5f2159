"""Searches in scenes with other bodies, scenery and timelines."""

import math

import numpy as np
import pytest

import voxelgait as vg
from voxelgait.optimize import voxel_measures
from voxelgait.optimize.bodies import worlds
from voxelgait.optimize.bodies.builder import Builder
from voxelgait.optimize.gaits.variation import draw_trials
from voxelgait.optimize.schedule import Outcome, Schedule
from voxelgait.optimize.settings import BodySettings, Settings, Variation
from voxelgait.optimize.space import playable_space
from voxelgait.physics.voxel.world import CLAMPED, Region


def box(size, at, material):
    return vg.Voxels(np.argwhere(np.ones(size)) + at, material)


@pytest.fixture
def yard():
    """A robot on a clamped slab, against a loose crate."""
    scene = worlds.walking(None, Settings()).replace(
        {
            "voxels": box((3, 3, 2), (0, 0, 1), "muscle"),
            "materials.stone": {},
            "regions.slab": Region(low=(-4, -4, 0), high=(8, 8, 1), fixed=CLAMPED),
        }
    )
    scene = scene.add_body("slab", box((12, 12, 1), (-4, -4, 0), "stone"))
    return scene.add_body("crate", box((2, 2, 2), (3, 0, 1), "counter"))


def apart(voxels):
    return voxels.take(voxels.body.mask("")), voxels.take(~voxels.body.mask(""))


@pytest.mark.parametrize("from_drawn", [False, True])
@pytest.mark.parametrize("symmetry", ["none", "y"])
def test_only_the_robot_evolves(yard, from_drawn, symmetry):
    settings, rng = BodySettings(symmetry=symmetry), np.random.default_rng(0)
    builder = Builder(yard, settings, from_drawn)
    built = [
        builder.build({trait: builder.encoding.random(rng) for trait in settings.traits}) for _ in range(40)
    ]
    parts = [apart(voxels) for voxels in built if voxels is not None]
    assert len({len(robot) for robot, _ in parts}) > 5
    for robot, scenery in parts:
        assert scenery == apart(yard.voxels)[1]
        assert robot.pieces.max() == 0 and "stone" not in robot.material.keys
        assert (scenery.find(robot.cells - (0, 0, 1)) >= 0).any()


def test_a_run_from_the_drawn_robot_starts_with_the_scene_itself(yard):
    builder = Builder(yard, BodySettings(), from_drawn=True)
    assert builder.build({trait: builder.encoding.blank() for trait in ("shape", "material")}) == yard.voxels


def at_rest(scene):
    signals = dict.fromkeys(voxel_measures.surface_signals(scene), np.zeros(2))
    return Outcome(scene, vg.Trace(np.arange(2.0), signals), Schedule(0, 0, 1))


def test_objectives_measure_the_robot_alone(yard):
    run = at_rest(yard)
    assert voxel_measures.count_voxels(run) == voxel_measures.count_muscles(run) == 18
    assert len(voxel_measures.surface_signals(yard, "x")) == 18
    assert voxel_measures.gap(run, np.array([4.5, 0.5, 1.5]) * 0.02) == pytest.approx(0.04)


def test_a_turned_wall_is_where_it_stands(yard):
    def way_out(**wall):
        return voxel_measures.way_out(
            at_rest(yard.replace({"world.obstacles.wall": wall | {"centre": (0.05, 0, 0)}}))
        )

    straight = way_out(size=(0.02, 1, 1))
    assert way_out(size=(1, 0.02, 1), rotation=(0, 0, math.pi / 2)) == pytest.approx(straight)
    assert way_out(shape="cylinder", size=(0.02, 0, 1), rotation=(0, 0, 0.7)) == pytest.approx(straight)


@pytest.mark.parametrize(
    ("timeline", "searched"),
    [
        ([(0, 1), (1, 0)], False),
        ([(0, 1), (1, None), (1, 0)], False),
        ([(0.5, 1), (1, 0)], True),
        ([(0, 1), (1, None)], True),
    ],
)
def test_a_wave_that_never_plays_is_neither_searched_nor_judged(grub, timeline, searched):
    scene = grub.replace({"gait.channels.2.timeline": timeline, "gait.channels.2.duty": 1})
    assert len(playable_space(scene)) == (8 if searched else 6)
    assert bool(scene.playing_faults()) == searched


def test_the_friction_of_scenery_scatters_and_leaves_the_other_draws_alone(grub):
    world = {"obstacles": {"ice": {"friction": 0.1}, "rock": {}}, "terrain": {"friction": 0.7}}
    before, after = (
        draw_trials(scene, Variation(), 4, 0)[0] for scene in (grub, grub.replace({"world": world}))
    )
    assert after.factors.items() > before.factors.items()
    assert after.factors.keys() - before.factors.keys() == {
        "world.obstacles.ice.friction",
        "world.terrain.friction",
    }
