"""A running robot, handled with the mouse and keys."""

import csv
import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF

from voxelgait.app.widgets import units
from voxelgait.app.window.stage import COMPILING
from voxelgait.io.scenes import load
from voxelgait.physics.voxel.materials import Material
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.physics.voxel.voxels import Voxels
from voxelgait.physics.voxel.world import CLAMPED, Region


def play_until(user, window, time, speed="5×"):
    user.choose(window.menus.transport.speed, speed)
    user.button(window, "Play")
    user.wait(lambda: window.bench.run.time >= time)


def pause(user, window):
    """A report or two may still be on its way; an order that comes after them shows when they are in."""
    run = window.bench.run
    user.key(window, "Space")
    assert not run.playing
    run.set_field("strain")
    user.wait(lambda: run.frame.legend)
    run.set_field("")
    user.wait(lambda: not run.frame.legend)


def on_body(window):
    return window.viewport.project(window.bench.run.frame.focus)


def body_pixels(user, window):
    """Rows and columns of what is drawn in the colour of silicone."""
    red, green, blue = user.pixels(window.viewport).transpose(2, 0, 1)
    return np.argwhere((green > red + 50) & (blue > red + 50) & (abs(green - blue) < 30))


def test_watch_the_worm_add_a_cube_play_again_save_and_reopen(window, user, answers, tmp_path):
    bench, run, view = window.bench, window.bench.run, window.viewport
    edge = 3 * bench.scene.voxel_size
    view.follow = False
    at_rest, began = body_pixels(user, window), np.array(run.frame.focus)

    user.key(window, "Space")
    user.wait(lambda: run.time > 0)
    user.choose(window.menus.transport.speed, "2×")
    user.wait(lambda: run.time > 4)
    pause(user, window)
    travel = run.values()["x"]
    assert abs(travel) > 0.15 * edge * 2
    drawn = body_pixels(user, window).mean(0) - at_rest.mean(0)
    expected = view.project(run.frame.focus) - view.project(began)
    assert drawn[1] == pytest.approx(expected.x(), rel=0.35)
    plots = user.tab(window, "Plots")
    user.wait(lambda: len(plots.curves["x"].getOriginalDataset()[1]) == len(run.trace().times))
    assert plots.curves["x"].getOriginalDataset()[1][-1] == pytest.approx(travel, rel=0.05)
    red, _, blue = user.pixels(plots.plots[0]).transpose(2, 0, 1)
    assert (blue > red + 60).any(0).sum() > 200, "the blue curve of x is drawn"
    user.wait(lambda: window.statusBar().clock.text() == f"t = {run.time:.2f} s")

    user.key(window, "M")
    assert run.at_rest
    cells = bench.scene.voxels.cells
    front = cells[cells[:, 0] == cells[:, 0].max()]
    user.click(view, view.project((front.mean(0) + np.array([1, 0.5, 0.5])) * bench.scene.voxel_size))
    assert len(bench.scene.voxels) == 6 * 27 and len(bench.scene.gait.channels) == 6
    assert window.statusBar().summary.text() == "162 voxels"
    assert len(body_pixels(user, window)) > 1.05 * len(at_rest)

    play_until(user, window, 4)
    pause(user, window)
    assert np.ptp(run.trace()["pressure.6"]) > 50e3 and abs(run.values()["x"]) > 0.001

    built = bench.scene
    answers.give(tmp_path / "longer.json")
    user.button(window, "Save")
    user.key(window, "Ctrl+N")
    assert not len(bench.scene.voxels) and not len(body_pixels(user, window))
    answers.give(tmp_path / "longer.json")
    user.button(window, "Open")
    assert bench.scene == built and len(body_pixels(user, window)) > 1000


def test_the_window_answers_while_the_simulator_compiles(window, user, monkeypatch):
    compiled, simulation = threading.Event(), VoxelScene.simulation
    monkeypatch.setattr(VoxelScene, "simulation", lambda *given: compiled.wait() and simulation(*given))
    try:
        user.key(window, "Space")
        user.wait(lambda: window.stage.caption.text() == COMPILING)
        user.type(window.inspector.form.fields["name"], "Patient")
    finally:
        compiled.set()
    user.wait(lambda: window.bench.run.time > 0)
    assert window.stage.caption.text() != COMPILING and window.bench.run.ran.name == "Patient"


def test_step_and_reset(window, user):
    run = window.bench.run
    for steps in (1, 2):
        user.key(window, ".")
        user.wait(lambda steps=steps: run.time > 0.04 * steps - 0.001)
    assert run.time == pytest.approx(0.08, abs=0.002) and not run.playing
    user.key(window, "Home")
    assert run.at_rest and window.viewport.frame.time == 0


def test_a_colour_field_is_kept_for_the_next_robot_of_the_same_kind_only(window):
    bench = window.bench
    bench.run.set_field("strain")
    bench.open(load("cube"))
    assert bench.run.field == "strain"
    assert "face" in bench.panel("plots").plotted, "a held cube goes nowhere, so its probe is plotted"
    bench.open(load("tentacle"))
    assert "strain" in bench.scene.fields() and not bench.run.field


def test_a_gait_bar_is_dragged_while_the_robot_runs(window, user):
    bench, timeline = window.bench, user.tab(window, "Gait").cycle
    bench.set({"gait.channels.2.phase": 0.2, "gait.channels.2.duty": 0.5})
    play_until(user, window, 0.5, "1×")
    film = bench.run.film
    user.drag(timeline, timeline.point_of("2", 0.4), timeline.point_of("2", 0.9))
    user.drag(timeline, timeline.point_of("2", 0.2), timeline.point_of("2", 0.1))
    channel = bench.scene.gait.channels["2"]
    assert (channel.phase, channel.duty) == (0.7, 0.4) and bench.undo_stack.count() == 3
    user.choose(window.menus.transport.speed, "5×")
    then = bench.run.time + 1
    user.wait(lambda: bench.run.time > then + 2)
    trace = bench.run.trace()
    late = trace.times > then
    assert bench.run.film is film
    assert (
        np.mean(trace["level.2"][late] == channel.level(trace.times[late] / bench.scene.gait.period)) > 0.97
    )
    user.button(window, "Together")
    assert {each.phase for each in bench.scene.gait.channels.values()} == {0}


def test_pulling_lifts_the_robot_and_letting_go_drops_it(open_window, user):
    window = open_window(VoxelScene().add_module((0, 0, 0)).replace({"gait.channels.1.duty": 0}))
    run, view = window.bench.run, window.viewport
    view.follow = False
    play_until(user, window, 0.5, "2×")
    grip = on_body(window)
    user.press(view, grip)
    user.move(view, QPointF(grip.x(), 5))
    user.wait(lambda: run.values()["z"] > 0.01)
    user.release(view, QPointF(grip.x(), 5))
    user.wait(lambda: run.values()["z"] < 0.002)
    assert not window.bench.modified


def test_a_clicked_voxel_is_plotted_and_exported_and_a_pinned_run_stays(window, user, answers, tmp_path):
    run, plots = window.bench.run, user.tab(window, "Plots")
    user.click(window.viewport, on_body(window))
    [clicked] = [name for name in plots.plotted if name.startswith("voxel.")]
    user.type(plots.list.filter, "kinetic")
    item = plots.list.view.visualItemRect(plots.list.items["kinetic_energy"])
    user.click(plots.list.view.viewport(), item.center())
    play_until(user, window, 2)
    pause(user, window)
    user.wait(lambda: plots.pin_button.isEnabled())
    assert [plot.isVisible() for plot in plots.plots] == [True, True]
    user.wait(lambda: window.inspector.readout.values[clicked].text().endswith("m"))

    answers.give(tmp_path / "signals.csv")
    user.click(plots.export_button)
    rows = list(csv.DictReader((tmp_path / "signals.csv").read_text().splitlines()))
    np.testing.assert_allclose([float(row[clicked]) for row in rows], run.trace()[clicked], rtol=1e-9)
    assert np.ptp(run.trace()[clicked]) > 1e-3

    first = run.trace()["x"].copy()
    user.click(plots.pin_button)
    user.key(window, "Home")
    window.bench.set({"pneumatics.inflate_pressure": 20e3})
    play_until(user, window, 1)
    [pinned] = [item for item in plots.plots[0].listDataItems() if "pinned" in (item.name() or "")]
    np.testing.assert_array_equal(pinned.getOriginalDataset()[1], first)
    assert run.trace()["x"][90] != first[90]


def test_scrub_back_play_on_and_reopen_the_recording(window, user, answers, tmp_path):
    run, slider = window.bench.run, window.bottom_tabs.scrubber.slider
    user.choose(window.stage.colour_by, "Stress")
    play_until(user, window, 3)
    assert window.viewport.frame.legend.unit == "Pa"
    pause(user, window)
    end = run.time
    user.click(slider, QPoint(slider.width() // 3, slider.height() // 2))
    assert window.viewport.frame.time == pytest.approx(end / 3, rel=0.1) and not run.live
    cursor = window.bench.panel("plots").plots[0].time_cursor
    user.wait(lambda: cursor.value() == run.time and cursor.isVisible())
    shown, x = run.frame, run.values()["x"]

    answers.give(tmp_path / "run.vgrec")
    user.menu(window, "Save the run as a recording")
    user.wait(lambda: window.documents.recent())
    user.key(window, "Space")
    user.wait(lambda: run.time > end and run.live)

    window.bench.open(load("cube"))
    answers.give(tmp_path / "run.vgrec")
    user.key(window, "Ctrl+O")
    user.wait(lambda: window.bench.scene == load("worm") and slider.isEnabled())
    user.click(slider, QPoint(slider.width() // 3, slider.height() // 2))
    np.testing.assert_array_equal(run.frame.shapes[0].vertices, shown.shapes[0].vertices)
    assert run.values()["x"] == x
    user.key(window, "Space")
    user.wait(lambda: not run.playing)
    assert run.time == end


def test_the_static_solution_shows_deflection_and_reactions(open_window, user):
    length, edge, modulus, load_newtons = 8, 0.01, 1e7, 0.05
    beam = VoxelScene(
        voxel_size=edge,
        voxels=Voxels([(x, 0, 3) for x in range(length + 1)], "rubber"),
        materials={"rubber": Material(modulus=modulus)},
        world={"gravity": 0},
        regions={
            "root": Region(low=(0, 0, 3), high=(1, 1, 4), fixed=CLAMPED),
            "tip": Region(low=(length, 0, 3), high=(length + 1, 1, 4), force=(0, 0, -load_newtons)),
        },
    )
    window = open_window(beam)
    user.key(window, "Ctrl+R")
    user.wait(lambda: window.bench.run.is_solved and window.viewport.frame.legend)
    deflection = load_newtons * (length * edge) ** 3 / (3 * modulus * edge**4 / 12)
    shown = {name: label.text() for name, label in window.inspector.readout.values.items()}
    assert units.parse(shown["region.tip.z"], "m") == pytest.approx(-deflection, rel=0.02)
    assert units.parse(shown["reaction.root.z"], "N") == pytest.approx(load_newtons, rel=0.01)
    assert units.parse(window.stage.caption.text().rpartition(" is ")[2], "m") == pytest.approx(
        deflection, rel=0.02
    )
    user.choose(window.stage.colour_by, "Stress")
    user.wait(lambda: "largest stress" in window.stage.caption.text())


def test_a_clicked_part_offers_its_actions(open_window, user):
    window = open_window("hanging-cable")
    run = window.bench.run
    play_until(user, window, 0.2)
    assert run.values()["tension.1"] > 1
    ids = np.concatenate([shapes.ids for shapes in run.frame.shapes if shapes.ids is not None])
    window.bench.pick(next(int(each) for each in ids if "cut" in run.part(int(each)).actions))
    user.button(window.inspector, "Cut")
    user.wait(lambda: run.values()["tension.1"] == 0)
    assert not window.bench.modified
