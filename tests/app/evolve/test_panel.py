import numpy as np
import pytest
from PySide6.QtCore import QPointF

import voxelgait as vg
from voxelgait.io.evogym import robot_from_array


@pytest.fixture
def panel(user, window):
    return user.tab(window, "Evolve")


def set_size(user, panel, population, generations, leaders=0):
    panel.setup.change("leaders", leaders)
    user.type(panel.setup.fields["population"], str(population))
    user.type(panel.setup.fields["generations"], str(generations))


def click_dot(user, plot, index):
    x, y = (values[index] for values in plot.dots.getData())
    user.pixels(plot)  # the axes fit themselves when drawn
    user.click(plot.viewport(), plot.mapFromScene(plot.plotItem.vb.mapViewToScene(QPointF(x, y))))


def test_evolve_compare_play_adopt_and_undo(user, window, panel):
    bench = window.bench
    set_size(user, panel, 8, 2, leaders=1)
    user.button(panel, "Evolve")
    bench.set({"name": "Renamed meanwhile"})
    before = bench.scene
    user.wait(lambda: not panel.running and len(panel.displacement.listDataItems()) == 3)
    assert [item.name() for item in panel.displacement.listDataItems()][1].count("wave") == 1
    assert panel.fitness.best.getData()[1][-1] == pytest.approx(panel.run.best_fitness * 1e3)
    assert len(panel.fitness.median.getData()[1]) == 2 and "times the wave" in panel.status.text()
    assert "twice the resolution" in panel.status.text()

    click_dot(user, panel.fitness, -1)
    assert bench.run.scene == panel.run.best_scene and bench.scene is before
    user.button(panel, "Adopt")
    assert bench.scene.gait == panel.run.best_scene.gait != before.gait
    assert bench.scene.name == "Renamed meanwhile" and not bench.preview_title
    user.key(window, "Ctrl+Z")
    assert bench.scene is before


def test_bodies_pause_stop_and_resume_and_the_front_plays(user, window, panel):
    user.choose(panel.setup.preset, "Body: walking")
    set_size(user, panel, 6, 100_000)
    user.button(panel, "Evolve")
    user.wait(lambda: panel.run and panel.run.front and "left" in panel.progress.label.text())
    user.button(panel, "Pause")
    assert panel.status.text() == "Paused."
    paused_at = panel.run.generation
    user.button(panel, "Resume")
    user.wait(lambda: panel.run.generation > paused_at + 1)
    user.click(panel.progress.cancel)
    user.wait(lambda: not panel.running)
    stopped_at = panel.run.generation
    assert vg.open_run(panel.run.folder).generation == stopped_at and "Stopped" in panel.status.text()

    click_dot(user, panel.front, 0)
    assert window.bench.run.scene == panel.run.scene_of(panel.run.front[0])
    user.button(panel, "Resume")
    user.wait(lambda: panel.run.generation > stopped_at)


def test_a_saved_run_reopens_with_its_warning(user, panel, answers, tmp_path):
    limp = vg.load("worm").replace({"materials.silicone.expansion": 0})
    vg.evolve(limp, tmp_path, preset="repertoire", population=3, generations=1)
    answers.give(tmp_path.parent)
    user.button(panel, "Open run")
    user.wait(lambda: answers.asked)
    assert "holds no run" in answers.asked[0]
    answers.give(tmp_path)
    user.button(panel, "Open run")
    user.wait(lambda: panel.run)
    assert "Nothing moves" in panel.status.text() and panel.front.isVisible()
    assert panel.setup.preset.currentText() == "Repertoire" and panel.setup.settings.population == 3


def test_the_dialog_reaches_every_setting_and_refuses_bad_ones(user, panel):
    def edit(dialog):
        user.type(dialog.form.fields["max_pull"], "2.5")
        dialog.search.setText("gait.period=soon")
        dialog.search.editingFinished.emit()
        assert "LOW:HIGH" in dialog.fault.text()
        dialog.search.setText("gait.period=1:3 *.phase")
        dialog.search.editingFinished.emit()
        user.button(dialog, "Done")

    user.in_dialog(edit)
    user.button(panel, "More")
    request = panel.setup.request()
    assert request["max_pull"] == 2.5 and request["search"] == {"gait.period": (1, 3), "*.phase": None}


def test_the_objective_follows_the_task_of_the_scene(bench):
    setup = bench.panel("evolve").setup
    for name, objective in [("sucker", "final:lift"), ("cable-robot", "-mean:error"), ("worm", "distance")]:
        bench.open(vg.load(name))
        assert setup.request()["objective"] == setup.fields["objective"].value() == objective


def test_a_cube_that_was_deleted_meanwhile_stays_deleted_and_the_warning_stays_up(user, window, panel):
    set_size(user, panel, 4, 1)
    user.button(panel, "Evolve")
    for path in ("modules.cube5", "gait.channels.5"):
        window.bench.remove(path)
    edited = window.bench.scene
    user.wait(lambda: not panel.running)
    user.button(panel, "Adopt")
    evolved = panel.run.best_scene.gait.channels
    assert window.bench.scene == edited.replace({"gait.channels": {key: evolved[key] for key in "1234"}})
    assert "2 of its 10 values" in window.statusBar().message.text()


def test_a_body_replaces_edits_only_when_told_to(user, window, panel, answers):
    user.choose(panel.setup.preset, "Body: walking")
    set_size(user, panel, 3, 1)
    user.button(panel, "Evolve")
    window.bench.remove("modules.cube5")
    edited = window.bench.scene
    user.wait(lambda: not panel.running)
    answers.give("Cancel")
    user.button(panel, "Adopt")
    assert window.bench.scene is edited
    answers.give("Replace")
    for _ in range(2):  # the second time there are no edits to ask about
        user.button(panel, "Adopt")
    assert window.bench.scene == panel.run.best_scene and len(answers.asked) == 2


def test_an_evolved_program_opens_in_the_gene_editor_with_nothing_cut_off(user, open_window):
    window = open_window(vg.load("roller").replace({"duration": 5, "goal.y": 3}))
    source, before = window.editor.genes.source, window.bench.scene
    assert source.horizontalScrollBar().maximum() == 0
    panel = user.tab(window, "Evolve")
    user.choose(panel.setup.preset, "Genes of a graph creature")
    set_size(user, panel, 10, 2)
    user.button(panel, "Evolve")
    user.wait(lambda: not panel.running)
    user.button(panel, "Adopt")
    user.wait(lambda: source.toPlainText() == panel.run.best_scene.genes != before.genes)
    assert window.bench.scene.goal == before.goal and not window.bench.scene.remarks()
    user.key(window, "Ctrl+Z")
    assert window.bench.scene is before


def test_a_task_and_a_brain_are_chosen_evolved_and_adopted(user, window, panel):
    window.bench.change(robot_from_array(np.full((3, 2, 1), 3)), "Draw")
    user.choose(panel.setup.fields["task"], "Throw")
    user.click(panel.setup.fields["brain"])
    assert panel.setup.fields["objective"].currentText() == "The task's reward"
    set_size(user, panel, 3, 1)
    user.button(panel, "Evolve")
    user.wait(lambda: not panel.running and "at the mark" in panel.status.text())
    user.button(panel, "Adopt")
    assert window.bench.scene == panel.run.best_scene
    assert window.bench.scene.task.name == "throw" and window.bench.scene.brain
    assert panel.setup.fields["brain"].isChecked() and not panel.setup.fields["brain"].isEnabled()
    user.choose(panel.setup.preset, "Genes of a graph creature")
    assert not panel.setup.fields["task"].isEnabled() and panel.setup.settings.objective == "approach"


def test_cubes_are_arranged_and_the_gallery_gives_a_build_sheet(user, window, panel, answers, tmp_path):
    user.choose(panel.setup.preset, "Arrangement of cubes")
    panel.setup.change("cubes", 3)
    set_size(user, panel, 48, 2, leaders=1)
    user.button(panel, "Evolve")
    user.wait(lambda: panel.run and panel.run.finished and not panel.running)
    assert panel.gallery.count() == len(panel.run.gallery) > 1
    holds = panel.run.check_of(panel.run.front[0]).holds
    assert panel.gallery.item(0).text().endswith("Passed the check" if holds else "Failed the check")
    user.click(panel.gallery.viewport(), panel.gallery.visualItemRect(panel.gallery.item(1)).center())
    assert window.bench.run.scene == panel.run.scene_of(panel.run.gallery[1])
    answers.give(sheet := tmp_path / "sheet.png")
    user.button(panel, "Build sheet")
    user.wait(sheet.exists)
    user.button(panel, "Adopt")
    assert len(window.bench.scene.modules) == 3 and window.bench.scene.magnetic
