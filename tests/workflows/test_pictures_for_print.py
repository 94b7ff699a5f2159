from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from voxelgait.app.commands.simulate import commands
from voxelgait.errors import VoxelgaitError
from voxelgait.io.recording import Recording, read_recording, write_recording
from voxelgait.io.scenes import load
from voxelgait.physics.frame import Boxes, Frame, Legend
from voxelgait.physics.trace import Trace
from voxelgait.render.camera import Camera
from voxelgait.render.look import Look
from voxelgait.workflows import export

SIZE = 480, 300
CLEAR = Look(ground="transparent", scale=False)


def box(x, colour, **more):
    centres, colours = np.array([[x, 0, 0.5]]), np.array([colour], np.uint8)
    return Boxes(centres=centres, sizes=np.ones((1, 3)), colours=colours, **more)


BODY, SIGN = box(0, (200, 30, 30, 255)), box(2, (30, 200, 30, 96), marker=True)
FRAME = Frame((BODY, SIGN))


def test_a_transparent_picture_laid_on_white_is_the_white_one():
    clear = export.render_image(FRAME, None, CLEAR, SIZE)
    white = export.render_image(FRAME, None, replace(CLEAR, ground="white"), SIZE)
    assert (white[0] == 255).all() and not clear[0, :, 3].any() and clear[..., 3].max() == 255
    alpha = clear[..., 3:] / 255
    assert np.abs(clear[..., :3] * alpha + 255 * (1 - alpha) - white).max() <= 3


def test_a_hidden_marker_leaves_neither_shadow_nor_room():
    hidden = export.render_image(FRAME, None, Look(markers=False), SIZE).astype(int)
    assert np.abs(hidden - export.render_image(Frame((BODY,)), None, Look(), SIZE)).mean() < 0.5
    assert np.abs(hidden - export.render_image(FRAME, None, Look(), SIZE)).mean() > 2


def test_a_recording_remembers_what_is_a_marker(tmp_path):
    write_recording(tmp_path / "a.vgrec", Recording(load("worm"), (FRAME,), Trace(np.zeros(1), {})))
    assert [each.marker for each in read_recording(tmp_path / "a.vgrec").frames[0].shapes] == [False, True]


def test_a_tight_crop_loses_only_ground():
    camera = Camera().framing(*FRAME.bounds(), SIZE, margin=3)
    whole, cropped = (export.render_image(FRAME, camera, CLEAR, SIZE, trim) for trim in (False, True))
    assert cropped.size < whole.size / 3
    assert cropped[..., 3].sum() == whole[..., 3].sum()


def test_a_tight_crop_keeps_the_legend_off_the_body():
    frame = Frame((replace(BODY, values=np.ones(1)),), floor=False, legend=Legend("stress", "Pa"))
    camera = Camera().framing(*frame.bounds(), SIZE, margin=1.1)
    drawn = export.render_image(frame, camera, CLEAR, SIZE, trim=True)[..., 3].any(0)
    assert drawn[-100:].any() and not drawn[-125:-115].any(), "a gap between the two"


def test_a_filmstrip_has_one_legend_beside_its_moments():
    body = replace(BODY, values=np.ones(1))
    frames = [Frame((body,), time, legend=Legend("stress", "Pa")) for time in range(6)]
    strip, bare = (
        export.render_filmstrip(frames, None, replace(CLEAR, legend=legend), size=SIZE)
        for legend in (True, False)
    )
    np.testing.assert_array_equal(strip[:, : bare.shape[1]], bare)
    assert not bare[:150, 420:480, 3].any(), "no legend in a moment's corner"
    assert len(np.unique(strip[:, bare.shape[1] :].reshape(-1, 4), axis=0)) > 100, "a colour bar"


def test_the_command_crops_on_a_transparent_ground(tmp_path):
    options = ["--duration", "0.01", "--ground", "transparent", "--crop", "--no-markers", "--no-scale"]
    result = CliRunner().invoke(commands, ["cube", *options, "--image", str(tmp_path / "a.png")])
    assert result.exit_code == 0, result.exception
    picture = Image.open(tmp_path / "a.png")
    assert picture.width < 1000 and picture.getchannel("A").getextrema() == (0, 255)


def test_what_a_format_cannot_hold_is_refused(tmp_path):
    with pytest.raises(VoxelgaitError, match="only a PNG"):
        export.save_image(tmp_path / "a.jpg", FRAME, look=CLEAR)
    with pytest.raises(VoxelgaitError, match="is a video"):
        export.save_video(tmp_path / "a.mp4", [FRAME], look=CLEAR)
    with pytest.raises(VoxelgaitError, match="from 0 to 1"):
        export.save_image(tmp_path / "a.png", FRAME, look=Look(crop=(0.5, 0, 0.2, 1)))
    assert not list(tmp_path.iterdir())
