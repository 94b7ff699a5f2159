"""Checking a result from the toolbar, and switching between the two models of a cube."""

from voxelgait import load
from voxelgait.physics.voxel.editing.recasting import as_beams
from voxelgait.workflows.calibration import fast_model


def test_the_button_checks_the_chosen_signal_and_gives_a_verdict(open_window, user):
    window, seen = open_window("cube"), []

    def act(dialog):
        user.choose(dialog.signal, "face")
        user.type(dialog.duration, "0.5")
        user.button(dialog, "Check")
        user.wait(dialog.verdict.text)
        seen.extend([dialog.found, dialog.runs.topLevelItemCount(), dialog.verdict.text()])
        user.button(dialog, "Close")

    user.in_dialog(act)
    user.button(window, "Check the result")
    found, rows, verdict = seen
    assert found.measure.startswith("face,")
    assert (rows, verdict) == (7, found.verdict)


def test_fast_cubes_are_offered_and_the_hollow_ones_come_back(open_window, user, answers, monkeypatch):
    """The fit itself takes a minute, so here the cubes are only swapped."""
    hollow = load("hollow-worm")
    found = fast_model.FastModel(
        as_beams(hollow), 0.2, (fast_model.Prediction("Its own", 0.004, 0.005, True),)
    )
    monkeypatch.setattr(fast_model, "fit_fast_model", lambda scene, progress: found)
    window = open_window(hollow)
    answers.give("Use the fast cubes")
    user.menu(window, "Fit fast cubes to the hollow ones")
    user.wait(lambda: window.bench.scene.stands_in)
    assert "5.0 mm a cycle, against 4.0 when hollow" in answers.asked[0]
    user.menu(window, "Back to the hollow cubes")
    assert window.bench.scene.voxels == hollow.voxels and window.bench.scene.solid
