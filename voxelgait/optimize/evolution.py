"""Running an evolution from start to finish. The window, the command and scripts all call evolve()."""

from collections.abc import Callable, Mapping
from typing import Any

from voxelgait.errors import FileError, SceneError
from voxelgait.io.files import PathLike
from voxelgait.io.scene_file import scene_to_data
from voxelgait.io.scenes import load
from voxelgait.jobs import Progress
from voxelgait.optimize.folder import RunFolder
from voxelgait.optimize.leaders import best_distinct, check_leaders, require_finer_model
from voxelgait.optimize.objectives import FUNCTION, Function
from voxelgait.optimize.presets import changed, find_preset
from voxelgait.optimize.records import Candidate, Checkpoint, Point
from voxelgait.optimize.run import Run, damaged_if_odd, make_search
from voxelgait.optimize.search import Generation, Search
from voxelgait.optimize.settings import Settings
from voxelgait.optimize.workers import Workers
from voxelgait.physics.scene import Scene

HISTORY = ("generation", "id", "parents", "age", "fitness", "screened", "screen_factor", "fault")
RECORDS_KEPT = 100  # in the checkpoint; the folder keeps them all


def evolve(
    scene: Scene | PathLike | None = None,
    out: PathLike = "run",
    *,
    preset: str | None = None,
    objective: str | Function | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    progress: Progress | None = None,
    on_generation: Callable[[Run], None] | None = None,
    **settings: Any,
) -> Run:
    """Evolve a scene's gait, a body or a gene program into the new folder `out`.

    scene      a Scene, a file or an example's name; presets for bodies and genes also work without one
    objective  a name, a signal, or a function of (scene, trace) to maximise
    resume     go on with the run in `out`, if there is one; only `generations` may differ
    settings   changes to the preset, such as task="stairs", brain=True or body={"symmetry": "y"}
    """
    function = objective if callable(objective) else None
    if objective is not None:
        settings["objective"] = FUNCTION if function else objective
    given = scene if scene is None or isinstance(scene, Scene) else load(scene)
    folder, progress = RunFolder(out), progress or Progress()

    # All that can be wrong with the request is found before anything is written.
    resuming = resume and (folder.holds_run() or (given is None and preset is None))
    if resuming:
        search = make_search(*_continued(folder, given, preset, settings), function)
    else:
        folder.require_empty()
        search = make_search(*_planned(given, preset, settings), function)
    if search.settings.objective == FUNCTION and function is None:
        raise SceneError(
            "The objective is a Python function, which a folder cannot hold. "
            "Pass it as voxelgait.evolve(..., objective=your_function)."
        )
    if search.settings.refine:
        require_finer_model(search.scene)

    with Workers(workers, scheduler) as pool, folder.locked():
        if resuming:
            folder.write_settings(search.settings)
        else:
            folder.create(search.scene, search.settings)
        return _Evolution(folder, search, pool, progress).run(on_generation or (lambda run: None))


def _planned(scene: Scene | None, name: str | None, changes: Mapping[str, Any]) -> tuple[Scene, Settings]:
    is_bare_task = scene is None and changes.get("task")
    preset = find_preset(name, changes.get("method") or ("afpo" if is_bare_task else None))
    drawn = {"from_scene": True} if preset.builds and scene is not None else {}
    settings = preset.settings(drawn | dict(changes))
    staged = preset.stage(scene, settings)
    if staged.has_task and "objective" not in changes:
        settings = changed(settings, {"objective": "reward"})
    return staged, settings


def _continued(
    folder: RunFolder, scene: Scene | None, preset: str | None, changes: Mapping[str, Any]
) -> tuple[Scene, Settings]:
    """The saved scene and settings, after checking that nothing asked for now would be ignored."""
    saved_scene, saved, checkpoint = folder.read()
    implied = find_preset(preset).changes | {"generations": saved.generations}
    if saved_scene.has_task:
        implied.pop("objective", None)
    wanted = changed(saved, implied | dict(changes))
    if scene is not None:
        scene = find_preset(preset, wanted.method if wanted.task else None).stage(scene, wanted)
    differing = [name for name, value in wanted if name != "generations" and value != getattr(saved, name)]
    if differing:
        name = differing[0]
        cause = f"was run with {name} = {getattr(saved, name)}, not {getattr(wanted, name)}."
        raise FileError(folder.path, f"{cause} On resuming, only the number of generations can change.")
    if scene is not None and scene_to_data(scene) != scene_to_data(saved_scene):
        raise FileError(folder.path, "was run on another scene. To resume it, leave out the scene.")
    done = checkpoint.generation if checkpoint else 0
    if wanted.generations < done:
        raise FileError(folder.path, f"has already run {done} generations, more than {wanted.generations}.")
    return saved_scene, wanted


class _Evolution:
    def __init__(self, folder: RunFolder, search: Search, workers: Workers, progress: Progress) -> None:
        self._folder, self._search, self._workers, self._progress = folder, search, workers, progress
        self._earlier_simulations = 0  # before it was resumed

    def run(self, announce: Callable[[Run], None]) -> Run:
        total = self._search.settings.generations
        self._checkpoint = self._restored() or self._begun()
        try:
            while True:
                if self._checkpoint.generation >= total:
                    self._name_winner()
                run = Run(self._folder, self._search, self._checkpoint)
                announce(run)
                if run.finished:
                    return run
                best = f", best {run.readable(run.best_fitness)}" if run.records else ""
                self._progress.report(
                    run.generation / total, f"Generation {run.generation + 1} of {total}{best}"
                )
                self._record(self._search.step(run.generation + 1, self._workers, self._progress))
        finally:
            if front := self._checkpoint.front:
                self._folder.write_front(
                    {member.id: self._search.scene_of(member.genome) for member in front}
                )
                if self._search.settings.method == "arrange":
                    self._write_sheets(Run(self._folder, self._search, self._checkpoint))

    def _write_sheets(self, run: Run) -> None:
        self._folder.write_sheets(
            [(f"No. {member.id}: {run.standing(member)}", run.scene_of(member)) for member in run.gallery]
        )

    def _name_winner(self) -> None:
        old, search = self._checkpoint, self._search
        can_check = search.trials_of(search.scene) and not search.scorer.schedule.still
        if can_check and not old.checked and not Run(self._folder, search, old).warning:
            checked = check_leaders(search, old.leaders, self._workers, self._progress)
            self._checkpoint = self._saved(old.model_copy(update={"checked": checked}), [])
        if self._checkpoint.checked:
            self._folder.write_best(Run(self._folder, search, self._checkpoint).best_scene)

    def _restored(self) -> Checkpoint | None:
        checkpoint = self._folder.read()[2]
        if checkpoint:
            with damaged_if_odd(self._folder):
                self._search.restore(checkpoint.search)
            self._earlier_simulations = checkpoint.simulations
            for record in checkpoint.records[-1:]:  # best.json may be from the generation that was cut short
                scene = Run(self._folder, self._search, checkpoint).scene_of(record)
                self._folder.write_record_holder(record.generation, scene)
            if not self._folder.history.exists():
                return self._with_new_history(checkpoint)
            self._folder.rewind_history(checkpoint)
        return checkpoint

    def _begun(self) -> Checkpoint:
        self._progress.report(0, "Scoring the baselines")
        return self._with_new_history(Checkpoint(baselines=self._search.begin(self._workers, self._progress)))

    def _with_new_history(self, checkpoint: Checkpoint) -> Checkpoint:
        checkpoint = checkpoint.model_copy(update={"history_bytes": 0, "history_checksum": 0})
        self._folder.rewind_history(checkpoint)
        return self._saved(checkpoint, [[*HISTORY, *self._search.scorer.features(), *self._search.columns()]])

    def _record(self, generation: Generation) -> None:
        old, candidates = self._checkpoint, generation.candidates
        number, records, curve = old.generation + 1, old.records, old.curve
        leader = max(candidates, key=lambda candidate: candidate.rank, default=None)
        if leader and leader.fitness is not None and (not records or leader.rank > records[-1].rank):
            records = (*records, leader)[-RECORDS_KEPT:]
            self._folder.write_record_holder(number, self._search.scene_of(leader.genome))
        if generation.typical:
            point = Point(
                generation=number,
                best=records[-1].fitness if records else None,
                median=generation.median(),
                screen_factor=generation.screen_factor,
                agreement=generation.agreement,
            )
            curve = (*curve, point)
        contenders = self._search.contenders([*old.leaders, *records, *candidates])
        changes = {
            "generation": number,
            "evaluations": old.evaluations + len(candidates),
            "curve": curve,
            "records": records,
            "front": tuple(self._search.front()),
            "leaders": best_distinct(contenders, self._search.settings.leaders),
            "checked": (),
            "last_fault": leader.score.fault if leader and leader.score else old.last_fault,
        }
        self._checkpoint = self._saved(old.model_copy(update=changes), [self._row(c) for c in candidates])

    def _saved(self, checkpoint: Checkpoint, rows: list[list[Any]]) -> Checkpoint:
        simulations = self._earlier_simulations + self._search.simulations
        changes = {"simulations": simulations, "search": self._search.state()}
        checkpoint = self._folder.extend_history(checkpoint, rows).model_copy(update=changes)
        self._folder.write_checkpoint(checkpoint)
        return checkpoint

    def _row(self, candidate: Candidate) -> list[Any]:
        return [
            candidate.generation,
            candidate.id,
            " ".join(map(str, candidate.parents)),
            candidate.age,
            candidate.fitness,
            candidate.screened,
            candidate.screen_factor,
            " ".join(candidate.score.fault.split()) if candidate.score else "",
            *(candidate.features.get(name) for name in self._search.scorer.features()),
            *(candidate.genome[path] for path in self._search.columns()),
        ]
