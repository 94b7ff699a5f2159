"""A picture that does not fit on the disk gets a message, and leaves the old one as it was."""

from functools import partial
from pathlib import Path

import pytest

from voxelgait import compare, load
from voxelgait.errors import FileError
from voxelgait.workflows import export
from voxelgait.workflows.calibration.trials import write_trials

EXAMPLE = Path(__file__).parents[1] / "fixtures" / "cube-synthetic.csv"


@pytest.fixture(scope="module")
def writers():
    frame = load("cube").frame()
    return {
        "figure": partial(write_trials, robots=compare([EXAMPLE])),
        "image": partial(export.save_image, frame=frame, size=(160, 100)),
        "video": partial(export.save_video, frames=[frame] * 3, size=(160, 100)),
    }


@pytest.mark.parametrize(
    "name", ["figure.pdf", "figure.svg", "figure.png", "image.png", "image.jpg", "video.mp4", "video.gif"]
)
def test_a_full_disk_is_named(writers, full_disk, tmp_path, name):
    path = tmp_path / name
    writers[path.stem](path)
    before = path.read_bytes()
    with pytest.raises(FileError, match=f"{name}: cannot be written"), full_disk(len(before) // 3):
        writers[path.stem](path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]
