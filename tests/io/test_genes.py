import json

import pytest

from voxelgait import load, save
from voxelgait.errors import FileError
from voxelgait.physics.graph.genes import MAX_CHARACTERS, parse

PROGRAM = "< Größe >\nGDIVIDE (\n  ADDPAR ( 0 1 )\n)\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_gene_file_opens_as_a_scene_that_saves_whole(tmp_path, encoding):
    path = tmp_path / "mine.txt"
    path.write_text(PROGRAM, encoding, newline="\r\n")
    scene = load(path)
    assert (scene.kind, scene.name, scene.genes) == ("graph", "mine", PROGRAM)
    save(scene, tmp_path / "mine.json")
    assert load(tmp_path / "mine.json") == scene


@pytest.mark.parametrize(
    "given", [{}, {"physics": {"drag": 0.2}}, {"physics": {"stiffness": 50, "damping": 2}}]
)
def test_a_scene_file_keeps_the_springs_of_its_format(tmp_path, given):
    path = tmp_path / "old.json"
    path.write_text(json.dumps({"format": "voxelgait scene", "version": 1, "kind": "graph"} | given))
    assert (load(path).physics.stiffness, load(path).physics.damping) == (50, 2)


def test_comments_may_be_in_any_encoding(tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text("< 細胞分裂 > GDIVIDE 0", "shift_jis")
    assert load(path).program() == parse("GDIVIDE 0")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("PROG2 (\n  SMELL\n  SMEL )", r"bad.txt, line 3, column 3: 'SMEL' is not an instruction"),
        ("GETP $rate", "line 1, column 6: .* Constants are kept in a scene"),
        (" " * (MAX_CHARACTERS + 1), "longer than the limit"),
    ],
    ids=["unknown", "constant", "long"],
)
def test_a_fault_names_the_file_and_the_place(tmp_path, text, message):
    (tmp_path / "bad.txt").write_text(text)
    with pytest.raises(FileError, match=message):
        load(tmp_path / "bad.txt")
