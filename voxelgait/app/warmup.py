"""Compiles the simulators ahead of their first use, in a process of its own.

`python -m voxelgait.app.warmup` does it in the foreground, as is worth doing once on a cluster.
"""

import hashlib
import os
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from voxelgait.errors import VoxelgaitError
from voxelgait.io.files import user_folder

PACKAGE = Path(__file__).parents[1]
# Between them, these use the stages that most scenes need.
MOST_USED_FIRST = (
    "worm",
    "walker",
    "hollow-worm",
    "finger",
    "pusher",
    "stairs",
    "gripper",
    "docking",
    "tetrad",
    "sucker",
    "cable-robot",
)
STATIC = ("finger", "cube")
LOWEST_PRIORITY = 19


def start() -> "subprocess.Popen[bytes] | None":
    """None if this release has been compiled already. The process can be killed at any moment."""
    if os.environ.get("VOXELGAIT_NO_WARMUP") or _stamp().exists():
        return None
    quiet = subprocess.DEVNULL
    with suppress(OSError):  # then each is compiled when it is first needed
        return subprocess.Popen(
            [sys.executable, "-m", __name__], cwd=PACKAGE.parent, stdin=quiet, stdout=quiet, stderr=quiet
        )
    return None


def compile_all() -> None:
    import psutil

    from voxelgait.io.examples import example_paths
    from voxelgait.io.scenes import load

    process, parent, known = psutil.Process(), os.getppid(), example_paths()
    process.nice(getattr(psutil, "IDLE_PRIORITY_CLASS", LOWEST_PRIORITY))
    for name, static in [*((name, False) for name in MOST_USED_FIRST), *((name, True) for name in STATIC)]:
        if os.getppid() != parent:  # the window was killed
            return
        if name in known and (scene := load(name).static() if static else load(name)):
            print(f"Compiling for {name}", flush=True)
            simulation = scene.simulation()
            simulation.sample([0, 100 * (scene.time_step() or 1e-4)])
            simulation.frame()
    with suppress(OSError, VoxelgaitError):
        _stamp().parent.mkdir(parents=True, exist_ok=True)
        _stamp().touch()


def _stamp() -> Path:
    """An empty file, named after all that would call for compiling again."""
    newest = max(source.stat().st_mtime for source in (PACKAGE / "physics").rglob("*.py"))
    identity = PACKAGE, newest, version("numba"), sys.version, os.environ.get("NUMBA_CACHE_DIR")
    return user_folder() / "compiled" / hashlib.sha256(repr(identity).encode()).hexdigest()[:16]


if __name__ == "__main__":
    compile_all()
