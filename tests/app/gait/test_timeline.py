"""Timed points in the Gait tab."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from voxelgait import load
from voxelgait.app.gait.tracks import tracks_of
from voxelgait.physics.voxel.world import Freedoms, Region

LIFT = Region(name="Lift", high=(8, 5, 4), low=(0, 0, 3), fixed=Freedoms(z=True), displacement=(0, 0, 0.02))
SINE, REGION = "gait.channels.1", "regions.lift"


def open_timeline(open_window, user, scene):
    window = open_window(scene)
    panel = user.tab(window, "Gait")
    user.click(panel.views, panel.views.tabRect(1).center())
    return window, panel


def add(user, timeline, path, time, level):
    at = timeline.mapTo(timeline.window(), timeline.point_of(path, time, level).toPoint())
    QTest.mouseDClick(timeline.window().windowHandle(), Qt.MouseButton.LeftButton, pos=at)


def test_points_are_added_dragged_typed_and_deleted(open_window, user):
    window, panel = open_timeline(open_window, user, load("worm").replace({"duration": 10}))
    bench, timeline, path = window.bench, panel.timeline, "gait.channels.2"

    def points():
        return bench.scene.get(path).timeline

    for time, level in ((6, 0), (2, 1), (8, 1)):
        add(user, timeline, path, time, level)
    assert points() == ((2, 1), (6, 0), (8, 1)) and bench.selection == path
    assert panel.faults.isVisible() and "channel 2 inflates for 4 s" in panel.faults.text()
    user.type(panel.level, "")
    user.drag(timeline, timeline.point_of(path, 2, 1), timeline.point_of(path, 7, 1))
    assert points() == ((6, 1), (6, 0), (8, None)), "it stops at its neighbour"
    user.type(panel.time, "1500 ms")
    user.key(window, "Ctrl+Z")
    user.key(window, "Ctrl+Z")
    assert points() == ((2, 1), (6, 0), (8, None))
    user.click(timeline, timeline.point_of(path, 6, 0), button=Qt.MouseButton.RightButton)
    window.editor.selection.select_all()
    user.click(timeline, timeline.point_of(path, 2, 1))
    user.key(window, "Del")
    assert points() == ((8, None),) and len(bench.scene.voxels)
    user.button(panel, "Clear row")
    assert points() == () and not panel.faults.text()


def test_close_lift_release_is_drawn_and_played(open_window, user):
    scene = load("walker").replace({REGION: LIFT, "duration": 2})
    window, panel = open_timeline(open_window, user, scene)
    run, timeline = window.bench.run, panel.timeline
    for path, time, level in ((SINE, 0, 0), (SINE, 0.4, 0.1), (REGION, 0.5, 0), (REGION, 1, 1)):
        add(user, timeline, path, time, level)
    user.drag(timeline, timeline.point_of(REGION, 1, 1), timeline.point_of(REGION, 1.5, 0.5))
    assert window.bench.scene.get(REGION).timeline == ((0.5, 0), (1.5, 0.5))
    (_, start), (_, closed) = window.bench.scene.get(SINE).timeline
    assert (start, closed) == pytest.approx((0, 0.1), abs=0.011)
    run.watch(["region.lift.z"])
    user.key(window, "Space")
    user.wait(lambda: run.time > 1.6)
    user.click(timeline, QPointF(timeline.x_of(0.5), 8))
    assert run.time == pytest.approx(1, abs=0.15) and timeline.playhead == pytest.approx(run.time / 2)
    trace = run.trace()
    assert np.interp([0.4, 1, 1.55], trace.times, trace["region.lift.z"]) == pytest.approx(
        [0, 0.005, 0.01], abs=1e-4
    )


def test_a_point_that_is_added_during_a_run_is_played(open_window, user):
    window, panel = open_timeline(open_window, user, load("walker"))
    run = window.bench.run
    user.key(window, "Space")
    user.wait(lambda: run.time > 0.1)
    add(user, panel.timeline, SINE, 0.05, 0)
    user.wait(lambda: run.time > 0.2 and len(run.trace().times) > 9 and not run.trace()["level.1"][-9:].any())
    assert run.playing


def test_a_scene_opens_on_the_view_that_it_uses(window, user):
    panel, walker = user.tab(window, "Gait"), load("walker")
    for scene, is_timed in (
        (walker.replace({REGION: LIFT}).remove(SINE), True),
        (walker, False),
        (load("tentacle"), False),
        (walker.replace({f"{SINE}.timeline": ((1, 0),)}), True),
    ):
        window.bench.open(scene)
        assert panel.timeline.isVisible() == is_timed


@pytest.mark.parametrize("name", ["walker", "worm"])
def test_the_curve_is_what_the_simulator_plays(name):
    points = ((0.3, 0.1), (0.5, 0.6), (0.5, 0.0), (0.7, 0.1), (0.9, None), (1.2, 0.05))
    scene = load(name).replace({f"{SINE}.timeline": points})
    trace = scene.simulation().sample(np.arange(0.33, 1.5, 0.05), ["level.1"])
    assert tracks_of(scene)[0].levels(trace.times)[0] == pytest.approx(trace["level.1"], abs=0.01)


def test_one_gait_is_made_to_follow_another(open_window, user, answers):
    window, worm = open_window("worm"), load("worm").gait
    panel = user.tab(window, "Gait")

    def two_cycles(dialog):
        user.type(dialog.cycles, "2")
        user.button(dialog, "Start from a copy")

    user.in_dialog(two_cycles)
    user.button(panel, "Then")
    assert window.bench.scene.gait == worm.then(worm, 2) and panel.timeline.isVisible()
    assert not panel.faults.text()
