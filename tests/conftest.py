import gc
import json
import os
import resource
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "xcb")
os.environ["VOXELGAIT_NO_WARMUP"] = "1"
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def user_folder(tmp_path_factory, monkeypatch):
    """No test touches the real settings, libraries or autosaves."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("VOXELGAIT_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def small_heap():
    """The compiler leaves millions of objects alive, and every later collection would walk them all."""
    gc.collect()
    gc.freeze()


@pytest.fixture
def full_disk():
    """Within `with full_disk(size)`, the system lets no file grow past that many bytes."""

    @contextmanager
    def limited(size):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return limited


@pytest.fixture(scope="session")
def reference():
    """Other people's files, which are not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "reference"
    if not folder.is_dir():
        pytest.skip("needs other people's files in ../shared/reference, which are not ours to ship")
    return folder


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process: cli("info", "worm", "--json").json"""
    from voxelgait.app.cli import main

    def run(*words):
        code, message = 0, ""
        try:
            main([str(word) for word in words])
        except SystemExit as stop:
            code, message = (1, stop.code) if isinstance(stop.code, str) else (stop.code or 0, "")
        out, err = capsys.readouterr()
        parsed = json.loads(out) if "--json" in words and code == 0 else None
        return SimpleNamespace(code=code, out=out, err=err + message, json=parsed)

    return run
