import shutil
from pathlib import Path

import pytest

from voxelgait.app.settings import settings

SAMPLE = Path(__file__).parents[2] / "fixtures" / "formats" / "window-1.ini"


def test_the_saved_sample_still_sets_up_the_window(open_window, user_folder):
    shutil.copy(SAMPLE, user_folder / "window.ini")
    window = open_window("cube")
    assert window.documents.recent() == [Path("robots/worm.json")]
    assert (window.inspector.width(), window.bottom_tabs.height()) == (340, 240)


def test_new_settings_carry_their_version(user_folder):
    settings().sync()
    assert "version=1" in (user_folder / "window.ini").read_text()


@pytest.mark.parametrize(
    "value",
    ["", '"@ByteArray(\\x1\\xd9\\xd0', "@Variant(\\0\\0", "@Invalid()", "1, 2", "-5", "9" * 30, "@Size(1 2)"],
)
def test_damaged_settings_give_the_usual_window_and_are_mended(open_window, user_folder, value):
    usual = open_window("cube")
    lines = [f"[General]\ntheme={value}\nrecent={value}\n[layout]\ncut off"]
    lines += [f"{key}={value}" for key in ("window", "inspector", "plots", f"side-{usual.editor.side_width}")]
    (user_folder / "window.ini").write_text("\n".join(lines))
    window = open_window("cube")
    assert window.inspector.width() == usual.inspector.width()
    assert window.bottom_tabs.height() == usual.bottom_tabs.height()
    assert all(isinstance(path, Path) for path in window.documents.recent())
    window.close()
    assert "window=@ByteArray(" in (user_folder / "window.ini").read_text().replace('"', "")
