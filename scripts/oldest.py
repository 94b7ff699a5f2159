"""Runs the tests on the oldest releases that pyproject.toml allows.

    python3 scripts/oldest.py [PYTEST ARGUMENTS]

It keeps an environment of its own, in .venv-oldest or in the folder that OLDEST_VENV names.
"""

import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]
CHECKERS = ("voxelgait", "import-linter", "mypy", "ruff")  # of the test extra, but not needed by pytest


def oldest_releases() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    ours = [*project["dependencies"], *(each for name in extras.keys() - {"test"} for each in extras[name])]
    if unbounded := [each for each in ours if ">=" not in each]:
        sys.exit(f"{unbounded[0]} has no lower bound in pyproject.toml.")
    tools = [each for each in extras["test"] if not each.startswith(CHECKERS)]
    return [each.replace(">=", "==") for each in ours] + tools


def main() -> int:
    folder = Path(os.environ.get("OLDEST_VENV", ROOT / ".venv-oldest")).resolve()
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not (folder / "pyvenv.cfg").exists():
        venv.create(folder, with_pip=True)
    for wanted in (oldest_releases(), ["--no-deps", "--editable", str(ROOT)]):
        subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", *wanted], check=True)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    return subprocess.run([python, "-m", "pytest", *sys.argv[1:]], cwd=ROOT, env=environment).returncode


if __name__ == "__main__":
    sys.exit(main())
