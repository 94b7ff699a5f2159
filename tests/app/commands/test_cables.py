"""The commands for cable robots."""

import pytest

import voxelgait

HASTY = ["cable-robot", "--set", "level=rope", "--set", "waypoints.2.time=10.3"]


def answer(cli, *words):
    return cli(*words, "--json").json


def test_workspace_gives_the_volume_for_a_payload_and_an_orientation(cli):
    found = answer(cli, "workspace", "cable-robot", "--payload", "34", "--orientation", "0", "0", "-9")
    expected = voxelgait.load("cable-robot").workspace(payload=34, orientation=(0, 0, -0.15708))
    assert (found["mass"], found["hanging"]) == (400, False)
    assert found["volume"] == pytest.approx(expected.volume, rel=1e-3)


def test_a_path_that_fails_its_check_passes_once_retimed(cli, tmp_path):
    before = answer(cli, "check-path", *HASTY)
    assert (before["ok"], before["too_fast"]) == (False, ["2"]) and before["in_a_run"]
    assert answer(cli, "retime", *HASTY, "--out", str(tmp_path / "fast.json"))["times"]["2"] > 10.3
    assert answer(cli, "check-path", str(tmp_path / "fast.json"))["ok"]


@pytest.mark.parametrize("command", ["workspace", "check-path", "retime"])
@pytest.mark.parametrize(
    ("scene", "message"), [("worm", "for cable robots"), ("hanging-cable", "a platform")]
)
def test_other_scenes_are_refused(cli, command, scene, message):
    done = cli(command, scene)
    assert done.code and message in done.err
