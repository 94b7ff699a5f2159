"""The rig in the window, with real clicks, on the virtual rig."""

import re
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtWidgets import QDialog, QMenu

from tests.hardware.boards import SteppedPort, Twin
from tests.hardware.robots import wave_worm
from voxelgait.app.rig.pin_map import PinMap
from voxelgait.app.rig.virtual_settings import VirtualSettings
from voxelgait.hardware import ports, runs
from voxelgait.hardware.errors import ConnectionLost
from voxelgait.hardware.profile import RigProfile, load_profile, save_profile
from voxelgait.io.rig_recording import CUT_SHORT, read_rig_recording


@pytest.fixture(autouse=True)
def no_real_ports(monkeypatch):
    monkeypatch.setattr(ports.list_ports, "comports", list)


def connect(panel, user):
    user.choose(panel.toolbar.port, "virtual")
    user.button(panel.toolbar, "Connect")
    user.wait(lambda: panel.control.pings and np.isfinite(panel.control.pings[-1].distance))
    return panel


@pytest.fixture
def offline(bench, qtbot, user, answers):
    """The panel and its toolbar without the rest of the window, which is slow to draw."""
    bench.open(wave_worm())
    panel = bench.panel("rig")
    panel.layout().addWidget(panel.toolbar)
    panel.resize(1500, 230)
    with qtbot.waitExposed(panel, timeout=60_000):
        panel.show()
    return panel


@pytest.fixture
def panel(offline, user):
    return connect(offline, user)


def board(panel):
    return panel.control.rig.port.board


def log(panel):
    return panel.console.log.toPlainText()


def push(panel, user, seconds=600, speed=1):
    panel.control.virtual = panel.control.virtual.model_copy(update={"speed": speed})
    user.type(panel.duration, str(seconds))
    user.click(panel.toolbar.push_button)
    user.wait(lambda: panel.pusher.run and panel.pusher.run.began)


def test_the_twin_keeps_step_and_the_run_goes_to_calibrate(panel, user, bench):
    push(panel, user, seconds=3.2 * bench.scene.gait.period, speed=5)
    user.wait(lambda: bench.run.is_twin and bench.run.time > 0)
    assert bench.run.time <= panel.pusher.run.played + 0.01
    user.wait(lambda: not panel.control.activity and panel.travel.text())
    user.wait(lambda: bench.run.time >= panel.pusher.run.played - 0.01)
    measured, simulated = map(float, re.findall(r"(-?[\d.]+) mm", panel.travel.text()))
    assert "synthetic" in panel.travel.text() and measured == pytest.approx(simulated, rel=0.5)
    user.button(panel, "Calibrate")
    assert len(bench.panel("calibrate").session.entries) == 1


def test_push_the_worm_see_it_move_and_stop(window, user, answers, tmp_path):
    panel = connect(user.tab(window, "Rig console"), user)
    push(panel, user, seconds=60, speed=4)
    user.wait(lambda: any(lamp.lit for lamp in panel.valves.lamps))
    user.wait(lambda: (panel.plot.measured.xData is not None) and panel.plot.measured.xData[-1] > 5)
    ranges = panel.plot.measured.yData
    assert abs(np.median(ranges[-9:]) - np.median(ranges[:9])) > 0.005
    assert not panel.toolbar.push_button.isEnabled()
    user.click(panel.toolbar.stop_button)
    user.wait(panel.toolbar.push_button.isEnabled)
    assert board(panel).state == "IDLE"
    user.wait(lambda: not any(lamp.lit for lamp in panel.valves.lamps))
    assert "> STOP" in log(panel) and "synthetic" in panel.plot.measured.name()
    user.wait(lambda: panel.plot.simulated.xData is not None)

    answers.give(tmp_path / "run.csv")
    user.button(panel, "Save")
    saved = read_rig_recording(tmp_path / "run.csv")
    assert (saved.scene, saved.synthetic, saved.ending) == (panel.bench.scene, True, "stopped")


def test_recording_for_another_tab_shows_the_console_and_the_time_played(window, user):
    panel = connect(user.tab(window, "Rig console"), user)
    user.tab(window, "Plots")
    assert panel.record(panel.bench.scene, 600, print)
    assert panel.isVisible()
    status = window.statusBar().entries["rig"]
    user.wait(lambda: re.fullmatch(r"virtual rig playing, [1-9]\d* of 600 s", status.text()))
    user.click(panel.toolbar.stop_button)
    user.wait(lambda: status.text() == "virtual rig connected")


def test_the_virtual_rig_is_offered_but_not_chosen(offline, user, answers):
    panel = offline
    assert panel.toolbar.port.value() is None and not panel.toolbar.push_button.isEnabled()
    assert panel.record(panel.bench.scene, 1, print) is False
    assert "No rig is connected" in str(panel.bench.errors.pop())
    answers.give("Cancel", "Use the virtual rig")
    user.button(panel, "Connect")
    assert not panel.control.port
    user.button(panel, "Connect")
    user.wait(lambda: panel.control.rig)
    user.button(panel, "Disconnect")
    user.wait(lambda: not panel.control.port)


def test_a_new_board_is_set_up_and_its_run_survives_a_pulled_cable(
    offline, user, answers, monkeypatch, user_folder
):
    class Cable(SteppedPort):
        pulled = threading.Event()

        def read(self):
            if self.pulled.wait(0.002):
                raise ConnectionLost("Check the USB cable.")
            return super().read()

    panel, twin = offline, Twin()
    twin.set_echo(1000)
    monkeypatch.setattr(runs, "SerialPort", lambda name: Cable(twin))
    monkeypatch.setattr(
        ports.list_ports, "comports", lambda: [SimpleNamespace(device="mega", description="", vid=0x2341)]
    )
    user.button(panel, "Connect")
    user.wait(lambda: "holds no pin map" in log(panel))
    user.button(panel, "Pin map")
    answers.give("Write to board")
    user.button(panel.findChild(PinMap), "Write to board")
    user.wait(lambda: "holds the pin map" in log(panel))
    push(panel, user, seconds=6000)
    user.wait(lambda: len(panel.pusher.run.recording().times) > 10)
    (so_far,) = map(read_rig_recording, (user_folder / "recordings").iterdir())
    assert so_far.ending == CUT_SHORT and len(so_far.times) >= 9
    Cable.pulled.set()
    user.wait(lambda: panel.bench.errors)
    assert "USB cable" in str(panel.bench.errors.pop()) and not panel.toolbar.push_button.isEnabled()
    (kept,) = map(read_rig_recording, (user_folder / "recordings").iterdir())
    assert (kept.ending, kept.synthetic) == ("connection lost", False) and len(kept.times) > 10

    Cable.pulled.clear()
    user.button(panel, "Connect")
    user.wait(lambda: panel.control.rig)
    assert twin.board.state == "IDLE"


def test_escape_stops_it_from_a_field_a_modal_dialog_and_a_menu(panel, user):
    dialog, menu = QDialog(panel, modal=True), QMenu(panel)
    menu.addAction("Anything")
    for show, focus in ((panel.console.command.setFocus, panel), (dialog.show, dialog), (menu.show, panel)):
        push(panel, user)
        show()
        user.key(focus, "Esc")
        user.wait(lambda: not panel.control.activity)
        assert board(panel).state == "IDLE"
        panel.pusher.run = None
    assert not dialog.isVisible() and not menu.isVisible()


def test_closing_the_window_stops_it(window, user):
    panel = connect(user.tab(window, "Rig console"), user)
    push(panel, user)
    playing = board(panel)
    user.wait(lambda: playing.inflating)
    window.close()
    user.wait(lambda: playing.state == "IDLE")
    assert playing.take_output() == b"" and not playing.inflating


def test_console_lamps_and_noise(panel, user):
    console, lamp = panel.console, panel.valves.lamps[1]
    user.click(lamp)
    user.wait(lambda: "! VALVES" in log(panel))
    assert "OPEN 2 1600" in log(panel) and "! RANGE" not in log(panel)
    user.type(console.command, "open 3 9000")
    user.wait(lambda: "longest inflation" in log(panel))
    user.key(console.command, "Up")
    assert console.command.text() == "open 3 9000"
    user.type(console.command, "<b>go</b>")
    user.wait(lambda: "'<b>go</b>' is no command" in log(panel))
    user.button(panel, "Noise")
    user.wait(lambda: "with a noise of 0." in log(panel))
    user.click(console.show_routine)
    user.type(console.filter, "! range")
    assert all("! RANGE" in line for line in log(panel).split("\n"))


def test_nothing_is_queued_behind_a_gait(panel, user):
    push(panel, user)
    user.click(panel.valves.lamps[9])
    assert "busy playing" in log(panel)
    user.type(panel.console.command, "stop")
    user.wait(lambda: not panel.control.activity)
    assert "OPEN" not in log(panel)


def test_doubts_are_put_to_the_user_before_anything_is_sent(panel, user, answers):
    panel.bench.set({"gait.period": 20})
    user.click(panel.toolbar.push_button)
    assert "cannot play this gait" in str(panel.bench.errors.pop())
    panel.bench.undo_stack.undo()
    save_profile(RigProfile(inflate_pressure=30e3))
    panel.bench.set({"gait.channels.1.shape": "sine"})
    answers.give("Cancel")
    user.click(panel.toolbar.push_button)
    user.wait(lambda: answers.asked)
    assert "is at 30 kPa" in answers.asked[0] and "Simulated again" in answers.asked[0]
    assert "GAIT" not in log(panel)


def test_the_pin_map_refuses_a_clash_and_writes_to_the_board(panel, user, answers):
    user.button(panel, "Pin map")
    dialog = panel.findChild(PinMap)
    user.type(dialog.count, "6")
    user.type(dialog.cells[1, "fill_pin"], "23")
    assert "pin 23 is used twice" in dialog.fault.text()
    user.type(dialog.cells[2, "fill_pin"], "22")
    user.click(dialog.cells[2, "active_low"])
    user.type(dialog.form.fields["limits.longest_inflation"], "1.4")
    answers.give("Write to board")
    user.button(dialog, "Write to board")
    user.wait(lambda: "holds the pin map" in log(panel))
    assert "PIN 2 22 0 1" in log(panel) and load_profile().longest_ms == 1400
    assert sum(lamp.isVisible() for lamp in panel.valves.lamps) == 6


def test_identify_maps_a_valve_to_the_clicked_cube(panel, user):
    bench, scene = panel.bench, panel.bench.scene
    user.button(panel, "Identify")
    user.wait(lambda: "OPEN 1 300" in log(panel))
    bench.pick(6 * int(np.flatnonzero(scene.voxels.module.mask("cube4"))[0]))
    user.wait(lambda: "OPEN 2 300" in log(panel))
    assert [valve.channel for valve in load_profile().valves[:5]] == ["4", "2", "3", "1", "5"]
    user.button(panel, "Done")
    assert bench.scene is scene and not bench.preview_title


def test_refining_pauses_goes_on_and_applies(panel, user):
    save_profile(RigProfile(travel_limit=0.12))
    user.button(panel, "Virtual rig")
    settings = panel.findChild(VirtualSettings)
    user.type(settings.form.fields["speed"], "1000")
    user.button(settings, "Close")
    user.button(panel, "Refine")
    dialog, pauses = panel.refining, 0
    user.type(dialog.trials, "12")
    user.button(dialog, "Start")
    user.wait(lambda: not dialog.running)
    while not dialog.search.finished:
        assert "Put the robot back" in dialog.status.text()
        user.button(dialog, "Go on")
        user.wait(lambda: not dialog.running)
        pauses += 1
    assert pauses and "synthetic" in dialog.status.text()
    user.button(dialog, "Use this gait")
    refined = dialog.search.best_scene.gait
    assert panel.bench.scene.gait == refined

    panel.bench.undo_stack.undo()
    panel.bench.remove("gait.channels.5")
    dialog.show()
    user.button(dialog, "Use this gait")
    assert panel.bench.scene.gait.channels == {key: refined.channels[key] for key in "1234"}


def test_a_pin_with_a_pull_up_is_warned_of_when_chosen_and_when_connecting(offline, user):
    user.button(offline, "Pin map")
    dialog = offline.findChild(PinMap)
    user.type(dialog.cells[2, "fill_pin"], "21")
    assert "Pin 21 has a pull-up" in dialog.fault.text()
    user.button(dialog, "Save")
    assert "can open valve 2" in log(connect(offline, user))
