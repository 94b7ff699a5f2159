"""A save never wipes out changes that were made elsewhere, and a crash loses nothing."""

import os

import pytest

from voxelgait.app.settings import settings
from voxelgait.io.scenes import load, save


@pytest.fixture
def path(tmp_path):
    save(load("cube"), tmp_path / "mine.json")
    return tmp_path / "mine.json"


@pytest.fixture
def editing(open_window, path):
    def make(name):
        window = open_window("cube")
        window.documents.open(path)
        window.bench.set({"name": name})
        return window

    return make


def test_the_second_of_two_windows_asks_before_it_overwrites(editing, user, answers, path):
    first, second = editing("First"), editing("Second")
    user.key(first, "Ctrl+S")
    assert not answers.asked
    answers.give("Cancel")
    user.key(second, "Ctrl+S")
    answers.give("Save", "Cancel")
    assert not second.close()
    assert load(path).name == "First" and str(path) in answers.asked[0]

    answers.give("Overwrite")
    user.key(second, "Ctrl+S")
    second.bench.set({"name": "Second again"})
    user.key(second, "Ctrl+S")
    answers.give("Save as", path.with_name("other.json"))
    user.key(first, "Ctrl+S")
    assert (load(path).name, load(path.with_name("other.json")).name) == ("Second again", "First")


def test_the_content_counts_and_not_the_clock(editing, answers, path):
    window = editing("Mine")
    os.utime(path, (4e9, 4e9))
    assert window.documents.save() and not answers.asked
    save(load("worm"), path)
    os.utime(path, (0, 0))
    answers.give("Cancel")
    assert not window.documents.save() and load(path) == load("worm")


def test_recovered_work_names_its_file_and_asks_if_that_has_changed(editing, open_window, answers, path):
    editing("Unsaved").shut_down(keep_autosave=True)
    save(load("worm"), path)
    window = open_window("cube")
    answers.give("Recover", "Cancel")
    window.documents.offer_recovery()
    assert str(path) in answers.asked[0] and "has changed since" in answers.asked[0]
    assert not window.documents.save()
    assert window.bench.scene.name == "Unsaved" and load(path) == load("worm")


def test_an_autosave_that_noted_only_the_path_of_its_file_asks(window, answers, path):
    window.autosave.folder.mkdir(exist_ok=True)
    save(load("worm"), window.autosave.folder / "old.json")
    settings().setValue("autosave/old", str(path))
    answers.give("Recover", "Overwrite")
    window.documents.offer_recovery()
    assert window.documents.save() and load(path) == load("worm") and not answers.queue


@pytest.mark.parametrize(("answer", "left"), [("Discard", []), ("Keep the file", ["cut.damaged"])])
def test_a_damaged_autosave_is_asked_about_once(window, answers, path, answer, left):
    window.autosave.folder.mkdir(exist_ok=True)
    (window.autosave.folder / "cut.json").write_bytes(path.read_bytes()[:200])
    answers.give(answer)
    for _ in range(2):
        window.documents.offer_recovery()
    assert len(answers.asked) == 1 and "cut.json" in answers.asked[0]
    assert [file.name for file in window.autosave.folder.iterdir()] == left
