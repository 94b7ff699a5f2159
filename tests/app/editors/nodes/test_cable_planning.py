"""A cable robot's workspace and timing, with real mouse events."""

import numpy as np

from voxelgait.io.scenes import load


def test_the_workspace_is_drawn_follows_edits_and_goes_away(draft):
    d = draft("cable-robot")
    panel = d.user.tab(d.window, "Workspace")
    bare = d.user.pixels(d.view)
    d.user.click(panel.shown)
    volume = d.scene.workspace().volume
    d.user.wait(lambda: f"{volume:.3g} m³" in panel.result.text())
    assert (np.abs(d.user.pixels(d.view) - bare).max(2) > 8).mean() > 0.1
    d.bench.set({"platform.mass": 2000})
    d.user.wait(lambda: "2000 kg" in panel.result.text())
    d.keys("Ctrl+Z")
    d.user.click(panel.shown)
    assert (np.abs(d.user.pixels(d.view) - bare).max(2) > 8).mean() < 0.01


def test_a_hasty_path_is_named_and_retimed_by_a_click(draft):
    changes = {"level": "rope", "waypoints.2.time": 10.3, "waypoints.2.position.y": -1.22e-16}
    d = draft(load("cable-robot").replace(changes))
    panel = d.editor.route
    assert panel.waypoints.index(1, 2).data() == "0"
    assert "Too fast on the way to waypoint 2" in panel.note.text()
    d.press("Try in a run")
    d.user.wait(lambda: "goes slack near 10" in panel.note.text() and panel.fastest.isEnabled())
    d.press("Fastest timing")
    d.user.wait(lambda: d.scene.waypoints["2"].time > 10.3)
    assert "Too fast" not in panel.note.text()
    d.keys("Ctrl+Z")
    assert d.scene.waypoints["2"].time == 10.3


def test_the_legend_is_of_the_colour_that_is_chosen(draft):
    d = draft(load("cable-robot").replace({"level": "rope"}))
    choice = d.window.stage.colour_by
    d.play_until(lambda values: True, speed=1)
    assert (choice.currentText(), d.run.frame.legend.name) == ("Tension", "tension")
    d.user.choose(choice, "Plain")
    d.user.wait(lambda: d.run.frame.legend is None)
