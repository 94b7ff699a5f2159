from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import voxelgait
from voxelgait.errors import FileError
from voxelgait.physics.control.gait import Channel, Gait
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import Voxels
from voxelgait.physics.voxel.world import Region

ROW = [(0, 0, 0), (1, 0, 0), (2, 0, 0)]


@pytest.fixture
def again(tmp_path):
    def save_and_open(scene, name="robot.vxa", dialect=None):
        losses = voxelgait.save(scene, tmp_path / name, dialect=dialect)
        return voxelgait.load(tmp_path / name), "\n".join(losses)

    return save_and_open


def block(size, **rest):
    return VoxelScene(materials={"a": Material()}, voxels=Voxels(np.argwhere(np.ones(size)), "a"), **rest)


def strains(scene, time):
    """What each voxel is told, by the definition of a gait."""
    wiring, voxels = scene.wiring(), scene.voxels
    return [
        scene.materials[voxels.material[row]].expansion
        * scene.gait.channels[wiring[row]].level(time / scene.gait.period - voxels.layer("phase", 0)[row])
        if wiring[row]
        else 0
        for row in range(len(voxels))
    ]


@given(arrays(np.uint8, array_shapes(min_dims=3, max_dims=3, max_side=4), elements=st.integers(0, 60)))
def test_any_body_comes_back_cell_for_cell(again, grid):
    keys = {number: f"m{number}" for number in range(1, grid.max() + 1)}
    voxels = Voxels.from_grid(grid, keys, phase=grid / 7)
    scene = VoxelScene(materials=dict.fromkeys(keys.values(), Material()), voxels=voxels, grid=grid.shape)
    assert again(scene, "body.vxc")[0].voxels == voxels


@pytest.mark.parametrize("dialect", ["evosoro", "evosoro-water", "voxcraft"])
def test_many_channels_become_one_temperature(again, dialect):
    channels = {
        "1": Channel(shape="sine", amplitude=0.2, phase=0.1),
        "2": Channel(shape="sine", amplitude=-0.05),
    }
    scene = VoxelScene(
        materials={"muscle": Material(expansion=0.5)},
        gait=Gait(period=0.4, channels=channels),
        voxels=Voxels(ROW, "muscle", ["1", "2", ""], phase=[0.2, 0.3, 0]),
    )
    reopened, _ = again(scene, dialect=dialect)
    assert reopened.source.dialect == dialect
    for time in (0.03, 0.17):
        assert strains(reopened, time) == pytest.approx(strains(scene, time))
    assert (reopened.quirks.max_size or 2) > 1.1 and not reopened.quirks.negative_levels_only


def test_a_valve_becomes_a_sine_that_peaks_in_mid_inflation(again):
    quick = {f"pneumatics.{name}": 1e-9 for name in ("delay", "fill_time", "empty_time")}
    scene = (
        VoxelScene()
        .add_module((0, 0, 0))
        .replace(quick | {"gait.channels.1.phase": 0.1, "modules.cube1.mass": 0.3})
    )
    reopened, losses = again(scene)
    swing = (3.2e-6 * 63.2e3 + 1.3e-6 * 63.4e3) / 2
    assert max(strains(reopened, 0.35 * scene.gait.period)) == pytest.approx(swing)
    densities = reopened.voxels.material.map({key: m.density for key, m in reopened.materials.items()})
    assert densities.sum() * scene.voxel_size**3 == pytest.approx(0.3)
    assert "Valves" in losses and "rigid material 'corner'" in losses


@pytest.mark.parametrize(
    ("shape", "high"),
    [("box", (3.5, 4, 2.4)), ("ellipsoid", (5, 5, 5)), ("ellipsoid", (6, 3, 4)), ("cylinder-y", (5, 2, 5))],
)
def test_regions_load_the_same_voxels(again, shape, high):
    def forces(scene):
        masks = [(region.contains(scene.voxels.cells), region) for region in scene.regions.values()]
        return sum(mask * region.force.z / mask.sum() for mask, region in masks)

    scene = block((6, 5, 7), regions={"push": Region(shape=shape, high=high, force=(0, 0, 3))})
    assert forces(again(scene)[0]) == pytest.approx(forces(scene))


def test_growth_keeps_its_sizes_and_times(again):
    layers = {
        "initial_size": [0.5, 1, 1],
        "final_size": [1.4, 0.8, 1],
        "growth_start": [1, 2, 3],
        "growth_time": [4, 5, 6],
    }
    reopened, _ = again(block((3, 1, 1)).replace({"voxels": Voxels(ROW, "a", **layers)}))
    for name, values in layers.items():
        assert reopened.voxels.layers[name] == pytest.approx(values)


def test_a_body_keeps_its_height_above_the_floor(again):
    reopened, _ = again(block((1, 1, 1)).replace({"voxels": Voxels([(-40, 7, 3)], "a")}))
    assert reopened.voxels.cells.tolist() == [[0, 0, 3]]


@pytest.mark.parametrize(
    ("changes", "dialect", "loss"),
    [
        ({"world.slope": 0.1}, None, "world.slope becomes 0, not 0.1"),
        ({"world.obstacles.wall": {}}, None, "Obstacles"),
        ({"world.fluid_drag": 750}, None, "world.gravity becomes 0"),
        ({"world.fluid_drag": 750}, "evosoro", "world.fluid_drag becomes 0"),
        ({"materials.a.curve": [(0.1, 1e4), (1, 2e4), (2, 5e4)]}, None, "becomes plastic"),
        ({"voxels": Voxels(ROW, "a", final_size=1.2)}, "voxcraft", "final_size"),
        ({"voxels": Voxels(ROW, "a", phase=0.2)}, "voxcad", "All phases"),
        ({"regions.pull": {"ramp": 1}}, None, "ramps"),
    ],
)
def test_what_is_lost_is_said(again, changes, dialect, loss):
    assert loss in again(block((3, 1, 1)).replace(changes), dialect=dialect)[1]
    assert loss not in again(block((3, 1, 1)), dialect=dialect)[1]


def test_names_stay_text(again):
    name = "</Name><QhullTmpFile>a & b ]]> é"
    assert again(block((1, 1, 1)).replace({"materials.a.name": name}))[0].materials["m1"].name == name


def test_tags_that_the_engines_paste_into_commands_are_never_written(vxa, tmp_path):
    scene = vxa.load(simulator=vxa.tags(GA=vxa.tags(FitnessFileName="out.xml", QhullTmpFile="a; b")))
    scene = scene.replace(
        {"source": dict(scene.source) | {"tags": scene.source.tags | {"Simulator/GA/QhullTmpFile": "c"}}}
    )
    voxelgait.save(scene, tmp_path / "copy.vxa")
    text = (tmp_path / "copy.vxa").read_text()
    assert "out.xml" in text and "Qhull" not in text


def test_what_cannot_be_written_leaves_no_file(tmp_path):
    far = block((1, 1, 1)).replace({"voxels": Voxels([(0, 0, 0), (900, 900, 900)], "a")})
    many = block((1, 1, 1)).replace({"materials": {key: Material() for key in ["a", *map(str, range(127))]}})
    for scene, cause in (
        (far, "past the limit"),
        (many, "128 materials"),
        (voxelgait.load("tentacle"), "holds voxels"),
    ):
        with pytest.raises(FileError, match=cause):
            voxelgait.save(scene, tmp_path / "robot.vxa")
    assert not list(tmp_path.iterdir())


def test_voxcraft_is_told_of_no_gravity_and_a_steady_level_in_its_own_terms(vxa, tmp_path):
    thermal = vxa.tags(Thermal=vxa.tags(TempEnabled=1, TempAmplitude=14))
    scene = vxa.load(environment=thermal, dialect="voxcraft")
    scene = scene.replace({"world.gravity": 0, "quirks.max_move": 0.1})
    losses = voxelgait.save(scene, path := tmp_path / "out.vxa")
    written = {tag.tag: tag.text for tag in ElementTree.parse(path).iter()}
    expected = {"GravAcc": 0, "MaxVelLimitEnabled": 0, "VaryTempEnabled": 0, "TempAmplitude": 14}
    assert {name: float(written[name]) for name in expected} == expected
    assert losses == ["quirks.max_move becomes unset, not 0.1."]
