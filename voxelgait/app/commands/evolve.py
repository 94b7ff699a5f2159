"""The evolve command."""

import json
import logging
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from voxelgait.app.commands.common import (
    DialectOption,
    JsonOption,
    SetOption,
    note,
    open_scene,
    print_json,
    progress_bar,
)
from voxelgait.errors import Cancelled, SceneError, VoxelgaitError

if TYPE_CHECKING:
    from voxelgait.optimize.run import Run

commands = typer.Typer()
_SCENE = "A file, or an example's name. Presets for bodies or genes, and --resume, need none."
_PRESET = (
    "gait (the default), robust, repertoire, sui; for bodies walking, swimming, growing, escaping; "
    "arrange, for cubes; genes."
)
_OBJECTIVE = (
    "distance (the default), a task's reward, speed, direction, left, right, economy, reach, escape, "
    "approach, workspace, or a signal."
)
_TASK = (
    "walk, goal, stairs, rough, gap, bridge, climb, swim, push, carry, throw, escape, or a task's file. "
    "Without a SCENE, bodies evolve for it."
)
_SEARCH = "A parameter to search in place of the phases and duties. Repeatable; * matches any key."
_OPTION = "Any other setting, such as cycles=4 or body.symmetry=y. Repeatable."
_BASELINES = {"scene": "The scene as given", "wave": "Even wave", "random_median": "Median random gait"}


@commands.command()
def evolve(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the run.")],
    source: Annotated[str | None, typer.Argument(metavar="[SCENE]", help=_SCENE)] = None,
    preset: Annotated[str | None, typer.Option(help=_PRESET)] = None,
    method: Annotated[
        str | None, typer.Option(help="cmaes (the default), ga, map-elites, afpo, gp, arrange.")
    ] = None,
    objective: Annotated[str | None, typer.Option(help=_OBJECTIVE)] = None,
    task: Annotated[str | None, typer.Option(metavar="NAME", help=_TASK)] = None,
    brain: Annotated[bool, typer.Option("--brain", help="Evolve a brain that every voxel runs.")] = False,
    population: Annotated[int | None, typer.Option(help="Candidates in each generation.")] = None,
    generations: Annotated[int | None, typer.Option(help="In total, also when resuming.")] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same result.")] = None,
    search: Annotated[list[str] | None, typer.Option(metavar="PATH[=LOW:HIGH]", help=_SEARCH)] = None,
    robust: Annotated[int | None, typer.Option(metavar="N", help="Score on N sets of unlike cubes.")] = None,
    max_pull: Annotated[float | None, typer.Option(help="What a joint's magnets hold, in newtons.")] = None,
    from_scene: Annotated[
        bool | None, typer.Option("--from-scene/--from-scratch", help="Start from the scene's own design.")
    ] = None,
    options: Annotated[list[str] | None, typer.Option("--option", metavar="NAME=VALUE", help=_OPTION)] = None,
    workers: Annotated[int | None, typer.Option(help="Threads; by default one for each core.")] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Score on a Dask cluster. Also takes a scheduler file."),
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in DIR.")] = False,
    dialect: DialectOption = None,
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Evolve a gait, a body, or a graph creature's genes."""
    from voxelgait.optimize import evolution
    from voxelgait.optimize.folder import RunFolder
    from voxelgait.optimize.space import parse_search

    if source is None and (settings or dialect):
        raise SceneError("--set and --dialect apply to a SCENE, but none is named.")
    scene = None if source is None else open_scene(source, dialect, settings)
    named = {"method": method, "objective": objective, "population": population, "generations": generations}
    named |= {"seed": seed, "robust": robust, "from_scene": from_scene, "task": task, "brain": brain or None}
    changes: dict[str, Any] = dict(map(_option, options or ()))
    changes |= {name: value for name, value in [*named.items(), ("max_pull", max_pull)] if value is not None}
    if search:
        changes["search"] = parse_search(search)
    if resume and (source or preset) and not RunFolder(out).holds_run():
        note(f"There is no run in {out} to resume, so one is started.")
    if scheduler:  # a lost connection is reported in our words, not also as Dask's traceback
        logging.getLogger("distributed.client").addFilter(lambda record: not record.exc_info)
    try:
        with progress_bar("Evolving") as progress:
            run = evolution.evolve(
                scene,
                out,
                preset=preset,
                workers=workers,
                scheduler=scheduler,
                resume=resume,
                progress=progress,
                **changes,
            )
    except KeyboardInterrupt:
        raise Cancelled(f"Stopped. Go on with: voxelgait evolve --out {out} --resume") from None
    if run.best_fitness is None:
        raise VoxelgaitError(f"{run.warning} See the column 'fault' of {RunFolder(out).history}.")
    for warning in filter(None, (run.warning, run.doubt)):
        note(f"Warning: {warning}")
    _report(run, RunFolder(out).best, as_json)


def _report(run: "Run", best: Path, as_json: bool) -> None:
    from voxelgait.optimize.folder import RunFolder

    assert run.winner
    success, check = run.winner.features.get("success"), run.check_of(run.winner)
    if as_json:
        print_json(
            {
                "best_fitness": run.best_fitness,
                "unit": run.unit,
                "best_scene": str(best),
                "evaluations": run.evaluations,
                "simulations": run.simulations,
                "generations": run.generation,
                "baselines": run.baselines,
                "front": [
                    {"id": member.id, "fitness": member.fitness} | member.features for member in run.front
                ],
                "holds": check and check.holds,
                "refined_fitness": check and check.finer and check.finer.value,
                "checks": [
                    {"id": leader.id, "holds": own.holds, "runs": list(map(asdict, own.runs))}
                    for leader, own in run.checks
                ],
                "warnings": list(filter(None, (run.warning, run.doubt))),
            }
            | ({} if success is None else {"success": success})
        )
        return
    print(f"{'Best':20} {run.readable(run.best_fitness)}")
    if check and check.finer:
        print(f"{check.finer.change.capitalize():20} {run.readable(check.finer.value)}")
    if check and check.holds:
        print(f"{'Check':20} {check.verdict}")
    if success is not None:
        print(f"{'Meets the mark':20} in {success:.0%} of the search's own episodes")
    for name, title in _BASELINES.items():
        if run.baselines[name] is not None:
            print(f"{title:20} {run.readable(run.baselines[name])}")
    print(f"{run.evaluations:,} candidates in {run.generation} generations. The best is {best}")
    if run.settings.method == "gp":
        print(f"\n{run.best_scene.get('genes')}", end="")
    if run.front:
        print(f"{len(run.front)} more are in {run.folder / 'front'}")
    if run.settings.method == "arrange":
        print(f"They are pictured in {RunFolder(run.folder).gallery}, with their build sheets beside it.")


def _option(text: str) -> tuple[str, Any]:
    from voxelgait.optimize.settings import Settings
    from voxelgait.physics import paths

    name, equals, value = text.partition("=")
    if not equals:
        raise SceneError(f"--option takes NAME=VALUE, not '{text}'.")
    if isinstance(paths.describe(Settings(), name).value, tuple) and not value.startswith("["):
        return name, value.split(",") if value else []
    try:
        return name, json.loads(value)
    except (ValueError, RecursionError):
        return name, value
