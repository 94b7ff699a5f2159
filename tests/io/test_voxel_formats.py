"""MagicaVoxel, EvoGym and NumPy files."""

import io
import json
import struct
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import voxelgait
from voxelgait.errors import FileError


@pytest.fixture
def opened(tmp_path):
    def open_as(suffix, data):
        (path := tmp_path / f"body{suffix}").write_bytes(data)
        return voxelgait.load(path)

    return open_as


def cells(scene):
    return {tuple(cell): scene.voxels.material[row] for row, cell in enumerate(scene.voxels.cells.tolist())}


def ints(*values):
    return struct.pack(f"<{len(values)}i", *values)


def chunk(name, content, children=b""):
    return name + ints(len(content), len(children)) + content + children


def table(**entries):
    texts = (text.encode() for pair in entries.items() for text in pair)
    return ints(len(entries)) + b"".join(ints(len(text)) + text for text in texts)


def transform(number, child, hidden="0", **frame):
    return chunk(b"nTRN", ints(number) + table(_hidden=hidden) + ints(child, -1, 0, 1) + table(**frame))


def vox(*chunks):
    return b"VOX " + ints(150) + chunk(b"MAIN", b"", b"".join(chunks))


BAR = chunk(b"SIZE", ints(2, 2, 2)) + chunk(b"XYZI", ints(2) + bytes([0, 0, 0, 1, 1, 0, 0, 216]))
QUARTER_TURN = str(0b0010001)  # rows (0, -1, 0), (1, 0, 0), (0, 0, 1)
WORLD = vox(
    BAR,
    transform(0, 1),
    chunk(b"nGRP", ints(1) + table() + ints(3, 2, 3, 4)),
    transform(2, 5),
    transform(3, 5, _t="10 0 0", _r=QUARTER_TURN),
    transform(4, 5, hidden="1", _t="0 50 0"),
    chunk(b"nSHP", ints(5) + table() + ints(1, 0) + table()),
)


def test_vox_colours_come_from_the_file_or_the_default_palette(opened):
    assert [m.colour for m in opened(".vox", vox(BAR)).materials.values()] == ["#ffffff", "#ee0000"]
    own = opened(".vox", vox(BAR, chunk(b"RGBA", b"".join(bytes([n, 0, 9, 255]) for n in range(256)))))
    assert [m.colour for m in own.materials.values()] == ["#000009", "#d70009"]


@pytest.mark.filterwarnings("error")
def test_vox_voxels_that_overlap_get_a_note(opened):
    twice = chunk(b"SIZE", ints(1, 1, 1)) + chunk(b"XYZI", ints(2) + bytes([0, 0, 0, 1, 0, 0, 0, 7]))
    scene = opened(".vox", vox(twice))
    assert cells(scene) == {(0, 0, 0): "m7"} and "overlap: 1 " in scene.source.warnings[-1]


def test_vox_models_stand_where_the_scene_puts_them(opened):
    scene = opened(".vox", WORLD)
    assert cells(scene) == {(0, 0, 0): "m1", (1, 0, 0): "m216", (11, 0, 0): "m1", (11, 1, 0): "m216"}
    assert "Hidden" in scene.source.warnings[1]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"PK\3\4", "not a MagicaVoxel"),
        (vox(BAR)[:-3], "cut short"),
        (vox(BAR, transform(0, 0)), "contains itself"),
        (vox(BAR, transform(0, 7)), "missing"),
        (vox(BAR.replace(ints(2, 2, 2), ints(1, 2, 2))), "outside its model"),
        (vox(), "no visible model"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faulty_vox_files_are_refused(opened, data, cause):
    with pytest.raises(FileError, match=cause):
        opened(".vox", data)


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


@pytest.mark.parametrize("form", [np.array, np.asfortranarray, lambda array: array.astype(">f4")])
def test_an_array_is_indexed_x_y_z(opened, form):
    grid = np.zeros((2, 3, 4), int)
    grid[1, 2, 0], grid[0, 1, 3] = 3, 1
    assert cells(opened(".npy", npy(form(grid)))) == {(1, 2, 0): "m3", (0, 1, 3): "m1"}


def test_a_flat_array_is_a_side_view(opened):
    assert cells(opened(".npy", npy([[0, 2], [1, 0]]))) == {(0, 0, 0): "m1", (1, 0, 1): "m2"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (npy(np.array([[{}]])), "not object"),
        (npy([1, 2]), "2 or 3 axes"),
        (npy([[0.5]]), "not 0.5"),
        (npy([[-1]]), "not -1"),
        (npy([[1, 2]])[:-1], "cut short"),
        (npy([[[1]]]).replace(b"(1, 1, 1), }" + b" " * 6, b"(999, 999, 999), }"), "past the limit"),
        (b"1,2,3", "not a NumPy"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faulty_arrays_are_refused(opened, data, cause):
    with pytest.raises(FileError, match=cause):
        opened(".npy", data)


def evogym(**robot):
    robot = {"indices": [5, 6, 9], "types": [3, 4, 1], "neighbors": {5: [6, 9], 6: [5], 9: [5]}} | robot
    objects = {"robot": robot, "ground": {"indices": [0, 1, 2, 3], "types": [5] * 4}}
    return json.dumps({"grid_width": 4, "grid_height": 5, "objects": objects}).encode()


def test_an_evogym_robot_stands_in_place_on_its_fixed_ground(opened):
    scene = opened(".json", evogym())
    ground = {(x, 0, 0): "m5" for x in range(4)}
    assert cells(scene) == ground | {(1, 0, 1): "m3", (2, 0, 1): "m4", (1, 0, 2): "m1"}
    assert scene.voxels.body.counts() == {"": 3, "ground": 4} and scene.remarks() == []
    assert scene.regions["fixed1"].contains(scene.voxels.cells).tolist() == [True] * 4 + [False] * 3
    assert not scene.source.ignored
    assert "neighbors" in opened(".json", evogym(neighbors={5: [6], 6: [5], 9: []})).source.ignored[0]


def evogym_row(**objects):
    """Objects of two voxels each, side by side."""
    row = {
        name: {"indices": [2 * n, 2 * n + 1], "types": [sort] * 2}
        for n, (name, sort) in enumerate(objects.items())
    }
    return json.dumps({"grid_width": 9, "grid_height": 2, "objects": row}).encode()


@pytest.mark.parametrize(
    ("objects", "bodies"),
    [
        ({"Box": 2, "box": 1, "new_object_1": 4}, {"box": "Box", "box-2": "box"}),
        ({"Robot": 2, "lift": 3}, {"lift": "lift"}),
        ({"ground": 5, "box": 2}, {"ground": "ground", "box": "box"}),
        ({"blob": 2}, {}),
    ],
)
def test_each_evogym_object_but_the_robot_is_a_body(opened, objects, bodies):
    scene = opened(".json", evogym_row(**objects))
    assert {key: body.name for key, body in scene.bodies.items()} == bodies
    assert any("no robot" in text for text in scene.source.warnings) == (len(bodies) == len(objects))


@pytest.mark.parametrize(("sort", "stretch"), [(3, [1.2, 1]), (4, [1, 1.2])])
def test_an_evogym_actuator_lengthens_along_its_own_axis(opened, sort, stretch):
    scene = opened(".json", evogym(indices=[9, 10, 13, 14], types=[sort] * 4))
    simulation = scene.replace({"world.gravity": 0, "world.air_drag": 50}).simulation()
    simulation.set_levels(np.full(8, 0.2))
    simulation.advance_to(1)
    spans = np.ptp(simulation.positions()[scene.voxels.body.mask("")], axis=0)
    assert spans[::2] / scene.voxel_size == pytest.approx(stretch, abs=0.002)


@pytest.mark.parametrize(
    ("robot", "cause"),
    [
        ({"types": [1]}, "3 indices but 1"),
        ({"types": [1, 2, 9]}, "type 9"),
        ({"indices": [5, 6, 20]}, "outside"),
    ],
)
def test_faulty_evogym_worlds_are_refused(opened, robot, cause):
    with pytest.raises(FileError, match=f"objects.robot.*{cause}"):
        opened(".json", evogym(**robot))


def test_evogym_objects_that_overlap_are_refused(opened):
    with pytest.raises(FileError, match=r"objects\.ground.*overlaps 'robot' at index 1"):
        opened(".json", evogym(indices=[1, 5, 6]))


@pytest.mark.parametrize(
    ("suffix", "data"),
    [(".vox", WORLD), (".npy", npy([[1, 2]])), (".json", evogym())],
    ids=["vox", "npy", "evogym"],
)
@given(changes=st.dictionaries(st.integers(0, 999), st.sampled_from(b"\0\1\x7f\xff-09e(,"), max_size=3))
def test_no_damage_crashes_a_reader(opened, suffix, data, changes):
    damaged = bytearray(data)
    for place, byte in changes.items():
        damaged[place % len(data)] = byte
    with suppress(FileError):
        assert opened(suffix, damaged).kind == "voxel"
