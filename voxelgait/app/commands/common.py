"""Options and output that the commands share."""

import json
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from voxelgait.errors import SceneError
from voxelgait.jobs import Progress

if TYPE_CHECKING:
    from voxelgait.physics.scene import Scene

COMPILING = "Compiling the simulator, once"
SceneArgument = Annotated[str, typer.Argument(metavar="SCENE", help="A file, or an example's name.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object, in SI units.")]
SeedOption = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
DialectOption = Annotated[
    str | None, typer.Option(help="For VoxCAD files: evosoro, evosoro-water, voxcad or voxcraft.")
]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="PATH=VALUE", help="Change a parameter. Repeatable.")
]


def open_scene(
    source: str, dialect: str | None = None, settings: list[str] | None = None, also_written: bool = False
) -> "Scene":
    """Load a scene, apply --set, and tell the user what an import assumed."""
    from voxelgait.io.scenes import load

    scene = load(source, dialect=dialect)
    if dialect and scene.source.dialect != dialect and not also_written:
        note(f"Ignored: --dialect {dialect}, which is for reading VoxCAD files.")
    return prepared(scene, settings)


def prepared(scene: "Scene", settings: list[str] | None) -> "Scene":
    if scene.source.dialect:
        note(f"Read as {scene.source.dialect}: {scene.source.reason}")
    for warning in scene.source.warnings:
        note(f"Warning: {warning}")
    for ignored in scene.source.ignored:
        note(f"Ignored: {ignored}")
    return scene.replace(dict(_setting(scene, text) for text in settings or ()))


def _setting(scene: "Scene", text: str) -> tuple[str, Any]:
    path, equals, value = text.partition("=")
    if not equals:
        raise SceneError(f"--set takes PATH=VALUE, not '{text}'. 'voxelgait info' lists the paths.")
    path = path.strip()
    if value == "null":
        return path, None
    if value.startswith(("[", "{")) and not isinstance(scene.parameters().get(path), str):
        try:
            return path, json.loads(value)
        except (ValueError, RecursionError):
            raise SceneError(f"{path}: '{value:.60}' is not valid JSON.") from None
    return path, value  # the field's own type parses it


def note(text: str) -> None:
    print(text, file=sys.stderr)


def print_json(result: dict[str, Any]) -> None:
    def plain(value: Any) -> Any:
        value = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        return None if isinstance(value, float) and not math.isfinite(value) else value

    print(json.dumps(plain(result), default=str))


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A bar with the time left, on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield Progress()
        return
    from rich import progress as rich
    from rich.console import Console

    columns = rich.BarColumn(), rich.TaskProgressColumn(), rich.TimeRemainingColumn()
    label = rich.TextColumn("{task.description}", markup=False)
    with rich.Progress(label, *columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=1)
        progress = Progress(
            lambda job: bar.update(task, completed=job.fraction, description=job.message or title)
        )
        with _naming_the_compiler(
            lambda busy: bar.update(task, description=COMPILING if busy else progress.message or title)
        ):
            yield progress


@contextmanager
def _naming_the_compiler(tell: Callable[[bool], None]) -> Iterator[None]:
    """A context in which numba says when it starts and stops. Loading from its cache does not count."""
    from numba.core import event

    class Listener(event.Listener):
        depth = 0  # of the compiler's lock, which it holds from a kernel's first pass to its last

        def on_start(self, started: event.Event) -> None:
            if started.kind == "numba:run_pass":
                tell(True)
            else:
                self.depth += 1

        def on_end(self, ended: event.Event) -> None:
            self.depth -= ended.kind != "numba:run_pass"
            if not self.depth:
                tell(False)

    listener = Listener()
    with (
        event.install_listener("numba:run_pass", listener),
        event.install_listener("numba:compiler_lock", listener),
    ):
        yield
