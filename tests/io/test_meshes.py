from pathlib import Path

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

import voxelgait
from voxelgait.errors import FileError
from voxelgait.io import meshes, solids
from voxelgait.physics.frame import Boxes, Frame

INPUTS = Path(__file__).parents[1] / "fixtures" / "inputs"


@pytest.fixture
def saved(tmp_path):
    def save(mesh, sort="stl"):
        data = mesh.export(file_type=sort)
        (path := tmp_path / f"part.{sort[:3]}").write_bytes(
            data if isinstance(data, bytes) else data.encode()
        )
        return path

    return save


@pytest.mark.parametrize("sort", ["stl", "stl_ascii", "obj"])
def test_a_ring_gets_the_cells_that_its_equation_gives(saved, sort):
    path = saved(trimesh.creation.torus(15, 5, 64, 32).apply_translation([100, -30, 7]), sort)
    assert meshes.mesh_extent(path) == pytest.approx([40, 40, 10], 1e-5)
    voxels = meshes.voxelise(path, 0.001)
    cells = np.argwhere(np.ones((40, 40, 10)))
    x, y, z = (cells + 0.5 - [20, 20, 5]).T
    depth = 5 - np.hypot(np.hypot(x, y) - 15, z)
    clear = np.abs(depth) > 0.06  # the facets lie a little within the true ring
    assert ((voxels.find(cells) >= 0) == (depth > 0))[clear].all()


def test_cavities_stay_empty_and_overlaps_stay_full(saved):
    outer, inner = trimesh.creation.box([5, 5, 5]), trimesh.creation.box([3, 3, 3])
    assert len(meshes.voxelise(saved(outer + inner), 0.001)) == 125
    inner.invert()
    assert len(meshes.voxelise(saved(outer + inner), 0.001)) == 125 - 27


@pytest.mark.parametrize("harm", ["hole", "flipped"])
def test_a_faulty_face_does_no_harm(saved, harm):
    ball = trimesh.creation.icosphere(2, 10)
    whole = meshes.voxelise(saved(ball), 0.001)
    faces = ball.faces[1:] if harm == "hole" else np.vstack([ball.faces[:1, ::-1], ball.faces[1:]])
    assert meshes.voxelise(saved(trimesh.Trimesh(ball.vertices, faces, process=False)), 0.001) == whole


def test_an_exported_body_is_closed_and_voxelises_to_itself(tmp_path):
    scene = voxelgait.load("quadruped")
    voxelgait.save(scene, path := tmp_path / "body.stl")
    mesh = trimesh.load_mesh(path)
    assert mesh.is_watertight
    assert mesh.volume == pytest.approx(len(scene.voxels) * (1000 * scene.voxel_size) ** 3, 1e-5)
    cells = meshes.voxelise(path, scene.voxel_size).cells
    assert np.array_equal(cells, scene.voxels.cells - scene.voxels.bounds()[0])


def test_a_frame_without_a_mesh_exports_its_solids(tmp_path):
    boxes = Boxes(centres=np.eye(3), sizes=np.full((3, 3), 0.01), colours=np.zeros((3, 4), np.uint8))
    meshes.write_stl(Frame((boxes,)), tmp_path / "boxes.stl")
    assert trimesh.load_mesh(tmp_path / "boxes.stl").volume == pytest.approx(3000)


def test_faulty_meshes_are_refused(saved, tmp_path):
    path = saved(trimesh.creation.box([10, 10, 10]))
    with pytest.raises(FileError, match="Choose larger voxels"):
        meshes.voxelise(path, 1e-6)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(FileError, match="cut short"):
        voxelgait.load(path)
    for text, cause in (
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", "encloses no"),
        ("v 0 0 0\nf 1 2 9", "not a valid OBJ"),
    ):
        (tmp_path / "flat.obj").write_text(text)
        with pytest.raises(FileError, match=cause):
            voxelgait.load(tmp_path / "flat.obj")


@given(arrays(bool, (4, 3, 3), elements=st.booleans(), fill=st.nothing()))
def test_boxes_cover_each_cell_exactly_once(grid):
    covered = np.zeros(grid.shape, int)
    for box in solids.boxes_covering(np.argwhere(grid)):
        covered[tuple(map(slice, box[:3], box[3:]))] += 1
    assert np.array_equal(covered, grid)


@pytest.mark.parametrize(
    ("name", "cubic_mm", "tolerance"),
    [
        ("stl-last-solid", 3000, 1e-6),
        ("stl-end-solid", 1500, 1e-6),
        ("thin-plate", 40320, 0.05),
        ("thin-wall", 15843, 0.05),
    ],
)
def test_the_default_voxel_keeps_the_volume(name, cubic_mm, tolerance):
    scene = voxelgait.load(INPUTS / f"{name}.stl")
    assert len(scene.voxels) * (1e3 * scene.voxel_size) ** 3 == pytest.approx(cubic_mm, rel=tolerance)
    assert meshes.read_surface(INPUTS / f"{name}.stl").contents.volume == pytest.approx(cubic_mm, rel=0.005)


def hollow(outer, inner):
    inner.invert()
    return outer + inner


@pytest.mark.parametrize("shape", ["box", "slanted box", "ball"])
def test_a_thin_wall_is_found_and_stays_airtight(saved, shape):
    path = INPUTS / "thin-wall.stl"
    if shape == "slanted box":
        turn = trimesh.transformations.rotation_matrix(0.6, [1, 2, 3])
        path = saved(trimesh.load_mesh(path).apply_transform(turn))
    elif shape == "ball":
        path = saved(hollow(trimesh.creation.icosphere(3, 30), trimesh.creation.icosphere(3, 28.5)))
    thinnest = 1.35 if shape == "ball" else 1.499  # facets make a curved wall read a little thin
    assert thinnest < meshes.read_surface(path).thinnest_wall < 1.501
    scene = voxelgait.load(path)
    grid = np.zeros(scene.grid, bool)
    grid[tuple(scene.voxels.cells.T)] = True
    assert scene.voxel_size <= 0.0015
    assert ndimage.binary_fill_holes(grid, np.ones((3, 3, 3))).sum() > 2 * grid.sum()


def test_an_import_says_what_it_gained_and_lost(saved):
    def notes(mesh, voxel_size):
        return " ".join(meshes.read_mesh(saved(mesh), voxel_size).source.warnings)

    def box(sides, at=(0, 0, 0)):
        return trimesh.creation.box(sides).apply_translation(at)

    said = notes(box([120, 60, 5.6]), 0.004)
    assert "The voxels hold 28,800 mm³" in said and "(-28.6%)" in said
    said = notes(box([20, 20, 20]) + box([1, 1, 1], [29.5, 0, 0]), 0.01)
    assert "Pieces: 2 in the mesh, 1 in the voxels" in said
    said = notes(hollow(box([20, 20, 20]), box([4, 4, 4])), 0.01)
    assert "Sealed cavities: 1 in the mesh, 0 in the voxels" in said and "Smaller voxels" in said
    ball = trimesh.creation.icosphere(1, 10)
    assert "has a hole" in notes(trimesh.Trimesh(ball.vertices, ball.faces[1:], process=False), 0.001)


BINARY = trimesh.creation.box([3, 2, 1]).export(file_type="stl")
ASCII = (INPUTS / "stl-end-solid.stl").read_bytes()
STL_FORMS = {
    "a byte more": BINARY + b"\n",
    "two bytes more": BINARY + b"\0\0",
    "no count": BINARY[:80] + bytes(4) + BINARY[84:],
    "binary, called solid": b"solid part".ljust(80) + BINARY[80:] + b"\0",
    "vertex_block": ASCII.replace(b"pad", b"vertex_block"),
    "normal_finger": ASCII.replace(b"pad", b"normal_finger"),
    "a name of keywords": ASCII.replace(b"pad", b"facet vertex 1 2 3"),
    "capitals": ASCII.upper(),
    "one line": ASCII.replace(b"\n", b" "),
    "UTF-16": ASCII.decode().encode("utf-16"),
}


@pytest.mark.parametrize("form", STL_FORMS)
def test_stl_files_as_exporters_write_them(tmp_path, form):
    (path := tmp_path / "part.stl").write_bytes(STL_FORMS[form])
    extent = meshes.mesh_extent(path)
    assert extent.tolist() in ([3, 2, 1], [30, 10, 5])
    assert len(meshes.voxelise(path, 0.001)) == extent.prod()


def test_an_stl_that_would_lose_triangles_is_refused(tmp_path):
    (path := tmp_path / "part.stl").write_bytes(ASCII[: ASCII.rindex(b"vertex")])
    with pytest.raises(FileError, match="cut short"):
        voxelgait.load(path)
    path.write_bytes(BINARY[:80] + (6).to_bytes(4, "little") + BINARY[84:])
    with pytest.raises(FileError, match="states 6 triangles"):
        voxelgait.load(path)


@pytest.mark.parametrize("body", ["solid", "hollow", "open"])
def test_a_second_mesh_becomes_a_cavity(body, tmp_path, cli):
    block, air = (
        trimesh.creation.box(bounds=own) for own in ([(5, 5, 5), (25, 15, 15)], [(7, 7, 7), (13, 13, 13)])
    )
    if body == "hollow":
        block = trimesh.util.concatenate([block, trimesh.Trimesh(air.vertices, air.faces[:, ::-1])])
    block.export(tmp_path / "body.stl")
    if body == "open":  # as it is cast, with an inlet one voxel wide
        cells = np.ones((10, 5, 5), int)
        cells[1:4, 1:4, 1:4] = cells[0, 2, 2] = 0
        voxelgait.save(voxelgait.VoxelScene.from_array(cells, [{}], voxel_size=0.002), tmp_path / "body.stl")
        air.apply_translation((-5, -5, -5))
    air.export(tmp_path / "Lung.stl")
    words = (
        tmp_path / "body.stl",
        tmp_path / "out.json",
        "--cavity",
        tmp_path / "Lung.stl",
        "--voxel-size",
        0.002,
    )
    done, scene = cli("convert", *words), voxelgait.load(tmp_path / "out.json")
    assert ("1 voxels were added" in done.err) == (body == "open")
    assert scene.solid and not scene.faults() and list(scene.cavities) == ["lung"]
    assert scene.hollows().sizes.tolist() == [27] and len(scene.voxels) == 250 - 27


def test_a_cavity_in_other_coordinates_is_refused(tmp_path):
    for name, size in (("body", 10), ("air", 100)):
        trimesh.creation.box((size,) * 3).export(tmp_path / f"{name}.stl")
    with pytest.raises(FileError, match=r"air\.stl.*reaches outside body\.stl"):
        meshes.read_mesh(tmp_path / "body.stl", cavities=[tmp_path / "air.stl"])
