import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QTreeWidget

from voxelgait.app.theme import theme
from voxelgait.app.widgets import dialogs
from voxelgait.app.window.gallery import thumbnail_path
from voxelgait.io.examples import examples
from voxelgait.io.scenes import load, save
from voxelgait.physics.kinds import KINDS

REAL_ASK, REAL_SAVE_PATH = dialogs.ask, dialogs.save_path


def test_save_asks_for_a_name_once_and_the_file_is_then_recent(window, user, answers, tmp_path):
    path = tmp_path / "mine.json"
    window.bench.set({"gait.period": 3.0})
    answers.give(path)
    user.key(window, "Ctrl+S")
    user.click(field := window.inspector.form.fields["duration"])
    for key in ("Ctrl+A", "7", "Ctrl+S"):  # saved with the number still being typed
        user.key(field, key)
    assert (load(path).gait.period, load(path).duration) == (3, 7) and not window.isWindowModified()
    assert window.documents.recent() == [path] and "mine.json" in window.windowTitle()


def test_unsaved_work_is_asked_about(window, user, answers, tmp_path):
    window.bench.set({"name": "Precious"})
    answers.give("Cancel")
    user.key(window, "Ctrl+N")
    answers.give("Save", None)  # and then the file dialog is cancelled
    assert not window.close()
    answers.give("Save", tmp_path / "no such folder" / "a.json")
    assert not window.close() and "cannot be written" in answers.asked[-1]
    assert window.bench.scene.name == "Precious"
    answers.give("Save", tmp_path / "a.json")
    assert window.close()
    assert load(tmp_path / "a.json").name == "Precious"


def test_the_real_dialogs_answer(window, user, monkeypatch, tmp_path):
    monkeypatch.setattr(dialogs, "ask", REAL_ASK)
    monkeypatch.setattr(dialogs, "save_path", REAL_SAVE_PATH)
    window.bench.set({"name": "Precious"})

    def name_the_file(dialog):
        dialog.selectFile(str(tmp_path / "plain"))
        dialog.accept()

    def answer(box):
        next(button for button in box.buttons() if button.text() == "Save").click()
        user.in_dialog(name_the_file)

    user.in_dialog(answer)
    assert window.documents.may_discard()
    assert load(tmp_path / "plain.json").name == "Precious"


def test_a_dropped_file_opens_and_a_bad_one_changes_nothing(window, user, answers, tmp_path):
    def drop(path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        for sort in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(window, sort(QPointF(600, 300), *how))

    save(load("snake"), tmp_path / "snake.json")
    (tmp_path / "bad.json").write_text("{")
    drop(tmp_path / "snake.json")
    user.wait(lambda: window.bench.path)
    drop(tmp_path / "bad.json")
    user.wait(lambda: answers.asked)
    assert "bad.json, line 1" in answers.asked[0]
    assert window.bench.scene == load("snake")


def test_an_import_shows_its_dialect_and_what_is_ignored_and_saving_shows_losses(
    window, user, answers, tmp_path
):
    path = tmp_path / "worm.vxa"
    answers.give(path)
    user.menu(window, "Save as")
    assert answers.asked[-1].startswith("Saved with losses") and "•" in answers.asked[-1]

    extra = "<Environment><WindSpeed>3</WindSpeed>"
    path.write_text(path.read_text().replace("<Environment>", extra))
    written = path.read_bytes()
    answers.give(path)
    user.key(window, "Ctrl+O")
    notes, source = window.inspector.source, window.bench.scene.source
    assert notes.isVisible() and notes.dialect.currentText() == source.dialect != "evosoro-water"
    assert notes.reason.text().lower() == source.reason.lower() != ""
    assert "WindSpeed" in notes.ignored.text()
    user.wait(lambda: any("not honoured" in remark.text for remark in window.remarks.shown))

    user.choose(notes.dialect, "evosoro-water")
    assert window.bench.scene == load(path, dialect="evosoro-water")
    answers.give(tmp_path / "worm.json")
    user.key(window, "Ctrl+S")
    assert path.read_bytes() == written and (tmp_path / "worm.json").exists()


def test_a_new_scene_of_each_kind_opens_and_no_two_commands_share_a_key(window, user):
    for kind in [*KINDS, "voxel"]:
        window.documents.new(kind)
        assert window.bench.scene.kind == kind
        for path in user.tab(window, "Scene").items:
            window.bench.select(path)
        keys = [key.toString() for command in set(window.commands()) for key in command.shortcuts()]
        assert sorted(keys) == sorted(set(keys)), kind


def test_an_undoable_step_may_change_the_kind_of_scene(window, user):
    voxel_editor = type(window.editor)
    window.bench.select("materials.silicone")
    window.bench.change(load("hanging-cable"), "Adopt")
    assert type(window.editor) is not voxel_editor and "cables" in user.tab(window, "Scene").items
    user.key(window, "Ctrl+Z")
    assert type(window.editor) is voxel_editor and user.tab(window, "Materials").isVisible()


def test_the_gallery_opens_an_example(window, user):
    def choose(gallery):
        assert gallery.items.keys() == {example.name for example in examples()}
        user.click(gallery.list.viewport(), gallery.list.visualItemRect(gallery.items["snake"]).center())
        user.button(gallery, "Open")

    user.in_dialog(choose)
    user.button(window, "Examples")
    assert window.bench.scene == load("snake")


@pytest.mark.parametrize("dark", [False, True])
def test_every_example_has_a_thumbnail(dark):
    missing = [example.name for example in examples() if not thumbnail_path(example.name, dark).is_file()]
    assert not missing, "run scripts/screenshots.py thumbnails"


def test_the_shortcuts_are_listed(window, user):
    listed = {}

    def read(dialog):
        everywhere = Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive
        listed.update(
            (item.text(0), item.text(1)) for item in dialog.findChild(QTreeWidget).findItems("", everywhere)
        )
        dialog.accept()

    user.in_dialog(read)
    user.key(window, "F1")
    assert listed["Play"] == "Space" and listed["Save"] == "Ctrl+S" and listed["Zoom"] == "Wheel"


def test_theme_and_layout_are_remembered(open_window, user):
    window = open_window()
    assert user.pixels(window).mean() < 90
    user.menu(window, "Dark theme")
    assert user.pixels(window).mean() > 190 and user.pixels(window.viewport).mean() > 170
    width, handle = window.inspector.width(), window.inspector.parentWidget().handle(2)
    grip = handle.mapTo(window, handle.rect().center())
    user.drag(window, grip, grip - QPoint(60, 0))
    assert window.inspector.width() == pytest.approx(width + 60, abs=2)
    window.close()
    again = open_window()
    assert again.inspector.width() == pytest.approx(width + 60, abs=2) and not theme.dark


def test_an_unexpected_error_shows_details_once_and_keeps_the_work(window, user, answers):
    window.bench.set({"name": "Precious"})
    answers.give("Copy details")
    for _ in range(2):
        job = window.bench.start_job("Dividing", lambda progress: 1 / 0)
        user.wait(lambda job=job: not job.running)
    [shown] = answers.asked
    assert "ZeroDivisionError" in shown and "Traceback" in QApplication.clipboard().text()
    assert load(window.autosave.slot.path).name == window.bench.scene.name == "Precious"
    answers.asked.clear()
