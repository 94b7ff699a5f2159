"""What gets installed is whole, declares what it needs, and runs where it lands."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
# Each of these is released in step with a declared dependency, which fixes its version.
COMPANIONS = {"llvmlite": "numba", "pydantic_core": "pydantic", "shiboken6": "PySide6"}
KERNEL = """
from voxelgait.physics.jit import kernel

@kernel
def double(value):
    return 2 * value

print(double(21), sum(double.stats.cache_hits.values()))
"""


def names(requirements):
    return {re.match(r"[\w.-]+", each)[0].lower().replace("_", "-") for each in requirements} - {"voxelgait"}


def run(folder, *words, **environment):
    kept = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment = kept | {name: str(value) for name, value in environment.items()}
    done = subprocess.run([sys.executable, *words], cwd=folder, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode("ascii")


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    files = (path for path in (ROOT / "voxelgait").rglob("*") if "__pycache__" not in path.parts)
    assert packed == {path.relative_to(ROOT).as_posix() for path in files if path.is_file()}


def test_the_declared_dependencies_are_those_imported():
    imported = set()
    for path in (ROOT / "voxelgait").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    providers = packages_distributions()
    foreign = {COMPANIONS.get(name, name) for name in imported - sys.stdlib_module_names - {"voxelgait"}}
    sources = {name: names(providers[name]) for name in foreign}
    extras = PROJECT["optional-dependencies"]
    declared = names(PROJECT["dependencies"] + extras["cluster"] + extras["learn"])
    assert [name for name in sources if not sources[name] & declared] == []
    assert declared <= set().union(*sources.values())


def test_every_dependency_is_pinned():
    declared = set().union(*map(names, [PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()]))
    assert declared == names(re.findall(r"(?m)^\S+==", (ROOT / "constraints.txt").read_text("utf-8")))


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME moves the user's cache only on Linux")
def test_kernels_cache_in_the_users_folder_if_their_own_cannot_be_written_and_run_without_either(tmp_path):
    (tmp_path / "installed.py").write_text(KERNEL)
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # unlike permissions, a file in the folder's place also stops root
    outputs = [
        run(tmp_path, "installed.py", XDG_CACHE_HOME=cache).split()
        for cache in (tmp_path / "cache", tmp_path / "cache", blocked)
    ]
    assert outputs == [["42", "0"], ["42", "1"], ["42", "0"]]


def test_a_kernel_is_compiled_again_when_what_it_imports_changes_and_only_then(tmp_path):
    package = tmp_path / "voxelgait"
    (package / "physics").mkdir(parents=True)
    (package / "__init__.py").touch()
    shutil.copy(ROOT / "voxelgait/physics/jit.py", package / "physics")
    (package / "near.py").write_text("from voxelgait import (\n    far,\n)\nFACTOR = far.FACTOR")
    (tmp_path / "main.py").write_text("from voxelgait.near import FACTOR" + KERNEL.replace("2 *", "FACTOR *"))
    outputs = []
    for name, factor in ("far", 2), ("unused", 3), ("far", 10):
        (package / f"{name}.py").write_text(f"FACTOR = {factor}")
        outputs.append(run(tmp_path, "main.py").split())
    assert outputs == [["42", "0"], ["42", "1"], ["210", "0"]]


def test_output_survives_a_console_that_lacks_its_characters(tmp_path):
    """As when it is redirected on Windows."""
    text = run(tmp_path, "-m", "voxelgait", "info", "worm", "--set", "name=Wurm-β", PYTHONIOENCODING="ascii")
    assert "Wurm-" in text and "Signals" in text
