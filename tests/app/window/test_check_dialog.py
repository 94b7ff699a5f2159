"""Checking a result from the toolbar."""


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
