"""A recording outlives the program that was making it, and a disk that fills."""

import signal
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

from tests.hardware.robots import wave_worm
from voxelgait import VirtualRig, load, read_rig_recording, record, save
from voxelgait.errors import FileError
from voxelgait.hardware.errors import RigError
from voxelgait.hardware.plan import make_plan, profile_for
from voxelgait.hardware.ports import SerialPort
from voxelgait.hardware.profile import RigProfile, save_profile
from voxelgait.hardware.rig import Rig
from voxelgait.hardware.runs import UNWRITABLE, Run, connect
from voxelgait.io.rig_recording import CUT_SHORT
from voxelgait.jobs import Progress
from voxelgait.workflows.refine import Refinement

CUBE = load("cube")


@pytest.mark.parametrize("death", ["SIGKILL", "SIGTERM", "SIGHUP"])
def test_a_killed_push_leaves_a_recording_that_compare_reads(firmware, cli, tmp_path, death):
    """How long it had played is read from the board's pins."""
    profile, path = RigProfile(pump_pin=7), tmp_path / "run.csv"
    firmware.set_echo(1750)
    firmware.do("free")
    with Rig(SerialPort(firmware.path), profile) as rig:
        rig.write_setup()
    save_profile(profile)
    save(wave_worm().replace({"gait.period": 0.7}), scene := tmp_path / "worm.json")
    command = ["rig", "push", scene, "--port", firmware.path, "--duration", "600", "--trace", path]

    def played():
        firmware.do("free")
        return sum(firmware.time - start for start, _ in firmware.powered(profile.pump_pin))

    def as_from_a_terminal():  # the tests themselves may run under nohup
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    with subprocess.Popen(
        [sys.executable, "-m", "voxelgait", *command], preexec_fn=as_from_a_terminal
    ) as host:
        while played() < 2:
            assert host.poll() is None
            with suppress(subprocess.TimeoutExpired):
                host.wait(0.1)
        host.send_signal(signal.Signals[death])
        lasted = played()
    recording = read_rig_recording(path)
    assert lasted - recording.times[-1] < 1 and np.diff(recording.times).max() < 0.1
    result = cli("compare", path, "--json")
    assert result.json["robots"][0]["count"] == 1 and "cut short" in result.err
    print(f"lost: {lasted - recording.times[-1]:.3f} s")


def test_the_file_so_far_opens_wherever_it_breaks_off(tmp_path):
    path, seen = tmp_path / "run.csv", []
    whole = record(
        CUBE,
        VirtualRig(dropouts=0.2),
        2,
        save_to=path,
        progress=Progress(lambda _: seen.append(path.read_bytes())),
    )
    finished = path.read_bytes()
    assert read_rig_recording(path).ending == "done"
    for data in (seen[-1], finished):
        for end in range(len(data) - 90, len(data)):
            path.write_bytes(data[:end])
            found = read_rig_recording(path)
            assert len(found.times) >= len(whole.times) - 7
            np.testing.assert_allclose(found.ranges, whole.ranges[: len(found.times)], atol=1e-6)
            assert found.levels["1"].tolist() == whole.levels["1"][: len(found.valve_times)].tolist()
            if data is not finished or data[:end].rpartition(b"\n")[2].count(b",") in (1, 2):
                assert found.ending == CUT_SHORT


def test_a_full_disk_stops_the_rig_and_keeps_what_fitted(tmp_path, full_disk):
    path, profile = tmp_path / "run.csv", profile_for(CUBE)
    record(CUBE, "virtual", 3, save_to=path)
    run = Run(make_plan(CUBE, profile), 60)
    with connect("virtual", profile, CUBE) as rig:
        with pytest.raises(FileError, match="holds its first"), full_disk(path.stat().st_size):
            run.play(rig, save_to=path)
        assert rig.state == "IDLE"
    kept = read_rig_recording(path)
    assert kept.ending == UNWRITABLE and run.recording().times[-1] - kept.times[-1] < 0.2 < kept.times[-1]


def test_a_run_that_cannot_be_kept_or_played_does_not_start_and_spares_the_old_file(tmp_path, full_disk):
    path, profile = tmp_path / "run.csv", profile_for(CUBE)
    path.write_text("earlier")
    run = Run(make_plan(CUBE, profile), 5)
    with connect("virtual", profile, CUBE) as rig:
        with pytest.raises(FileError, match="cannot be written"), full_disk(100):
            run.play(rig, save_to=path)
        rig.profile = RigProfile(pump_pin=7)
        with pytest.raises(RigError, match="other pins"):
            run.play(rig, save_to=path)
    assert not run.began and path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]


def test_refining_writes_each_trial_as_it_arrives_and_keeps_one_that_it_repeats(tmp_path):
    worm, endings = wave_worm(), []
    search = Refinement(worm, profile_for(worm), cycles=2, folder=tmp_path)

    class Impatient(Progress):
        def check(self):
            if search.current and search.current.began and len(search.current.recording().times) == 20:
                endings.append(read_rig_recording(tmp_path / "trial-001.csv").ending)
                search.current = None
                raise KeyboardInterrupt

    with connect("virtual", profile_for(worm), worm) as rig:
        for _ in range(2):
            with pytest.raises(KeyboardInterrupt):
                search.run(rig, Impatient())
    assert endings == [CUT_SHORT] * 2
    for name in ("unscored-001-1.csv", "trial-001.csv"):
        kept = read_rig_recording(tmp_path / name)
        assert kept.ending == "stopped" and len(kept.times) >= 20
