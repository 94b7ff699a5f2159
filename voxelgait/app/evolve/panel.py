"""The Evolve tab: start a run, watch it improve, and adopt what it finds."""

import time
from pathlib import Path
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QStackedWidget

from voxelgait.app.background import Job
from voxelgait.app.evolve.controls import Setup
from voxelgait.app.evolve.gallery import Gallery
from voxelgait.app.evolve.plots import DisplacementPlot, FitnessPlot, FrontPlot, describe
from voxelgait.app.panel import Panel
from voxelgait.app.theme import theme
from voxelgait.app.widgets import dialogs
from voxelgait.app.widgets.basic import STRETCH, ElidedLabel, Hint, boxed, button, column, icon_button, row
from voxelgait.app.widgets.progress import ProgressRow
from voxelgait.app.workbench import Workbench
from voxelgait.io.build_sheets import write_build_sheet
from voxelgait.io.figures import FIGURES
from voxelgait.io.files import user_folder
from voxelgait.jobs import Progress
from voxelgait.optimize.evolution import evolve
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.run import Run, open_run
from voxelgait.physics.model import unused_key
from voxelgait.physics.scene import Scene
from voxelgait.physics.voxel.scene import VoxelScene

SETUP_WIDTH = 285
SECONDS_BETWEEN_COMPARISONS = 10  # each takes a core from the search for a moment
HINT = (
    "Press Evolve to search for a better gait, or choose a task, or a preset that breeds bodies or genes.\n"
    "Every generation is saved, so a run can be stopped and reopened at any time."
)


class EvolvePanel(Panel):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.run: Run | None = None
        self.job: Job | None = None
        self._chosen: Candidate | None = None  # None follows the best
        self._paused = False
        self._of_this_document = False
        self._accounted_for: Scene | None = None  # the document when the run began, or as last adopted
        self._comparing: Job | None = None
        self._compared: tuple[Candidate | None, float] = None, 0.0  # whom, and when

        self.setup = Setup(bench)
        self._start = button("Evolve", self.start, icon="dna", role="primary", tip="Start a new run.")
        self._pause = button("Pause", self._pause_or_resume)
        self._reopen = button("Open run…", self._choose_run, tip="Look at a saved run, or go on with it.")
        controls = boxed(column(self.setup, STRETCH, row(self._start, self._pause, self._reopen)))
        controls.setFixedWidth(SETUP_WIDTH)

        self.fitness, self.front, self.displacement = FitnessPlot(), FrontPlot(), DisplacementPlot()
        self.gallery = Gallery()
        self.progress = ProgressRow()
        self.progress.cancel.setToolTip("Stop. The run is saved, and can be resumed.")
        self.status = ElidedLabel()
        self._play = button(
            "Play", lambda: self._choose(self._chosen), icon="play", tip="Show it in the view."
        )
        self._adopt = button("Adopt", self.adopt, icon="check", tip="Make it your scene. Undo takes it back.")
        self._sheet = button("Build sheet…", self._save_sheet, tip="Numbered cubes, and the valve for each.")
        self._folder = icon_button("folder-open-outline", "Show the run's folder", self._show_folder)
        self._pages = QStackedWidget()
        self._pages.addWidget(Hint(HINT, "dna"))
        plots = row()
        for plot in (self.fitness, self.front, self.gallery, self.displacement):
            plots.addWidget(plot, stretch=1)
        self._pages.addWidget(boxed(plots))
        footer = row(self.progress, self.status, self._sheet, self._play, self._adopt, self._folder)
        footer.setStretch(0, 1)
        footer.setStretch(1, 1)
        self.setLayout(row(controls, column(self._pages, footer, spacing=2), margin=6, spacing=12))

        self.fitness.chosen.connect(self._choose)
        self.front.chosen.connect(self._choose)
        self.gallery.chosen.connect(self._choose)
        bench.opened.connect(self._forget_document)
        theme.changed.connect(self._refresh)
        self._refresh()

    @property
    def running(self) -> bool:
        return bool(self.job and self.job.running)

    def start(self) -> None:
        request = self.setup.request()
        runs = user_folder() / "runs"
        subject = request["scene"].name if request["scene"] else request["preset"]
        name = f"{time.strftime('%Y-%m-%d %H%M%S')} {subject}"
        self._set_run(None)
        self._of_this_document = True
        self._accounted_for = self.bench.scene
        self._evolve(out=runs / unused_key(name, {folder.name for folder in runs.glob("*")}), **request)

    def open(self, folder: Path) -> None:
        self.bench.start_job("Opening the run", lambda _: _inspected(open_run(folder)), self._opened)

    def adopt(self) -> None:
        run, robot = self.run, self._robot()
        if run is None or robot is None:
            return
        evolved = run.scene_of(robot)
        what = {"afpo": "body", "gp": "program", "arrange": "arrangement"}.get(run.settings.method, "gait")
        is_restaged = run.settings.task or run.settings.brain  # then its values alone would not do
        if (
            what == "gait"
            and not is_restaged
            and self._of_this_document
            and evolved.kind == self.bench.scene.kind
        ):
            self.bench.take_values("evolved gait", robot.genome, run.scene)
        elif self._may_replace_scene(what):
            self._accounted_for = evolved
            self.bench.change(evolved, f"Adopt the evolved {what}")
            self.bench.end_preview()
            self.bench.notify(f"Adopted the evolved {what}. Undo takes it back.")

    def _may_replace_scene(self, what: str) -> bool:
        """Asks if that would drop edits which the run knows nothing of."""
        scene = self.bench.scene
        if scene == self._accounted_for or not (self._of_this_document or self.bench.modified):
            return True
        text = (
            f"The evolved {what} comes with the scene that the run began with. Adopting it replaces "
            f"'{scene.name}', with the edits that you have made to it. Undo brings them back."
        )
        return dialogs.ask(self, "Replace your edits?", text, "Replace", "Cancel") == "Replace"

    def _evolve(self, **request: Any) -> None:
        def work(progress: Progress) -> Run:
            return evolve(**request, progress=progress, on_generation=lambda run: job.post(_inspected(run)))

        request["scheduler"] = self.setup.scheduler or None
        job = self.job = self.bench.start_job("Starting", work, quiet=True)
        job.posted.connect(self._advance)
        job.ended.connect(self._ended)
        self.progress.follow(job)
        self._refresh()

    def _pause_or_resume(self) -> None:
        if self.job and self.running:
            self._paused = not self._paused
            (self.job.progress.pause if self._paused else self.job.progress.resume)()
            self._refresh()
        elif self.run:
            self._evolve(out=self.run.folder, resume=True)

    def _choose_run(self) -> None:
        if folder := dialogs.folder_path(self, "Open a run's folder"):
            self.open(folder)

    def _save_sheet(self) -> None:
        run, robot = self.run, self._robot()
        if (
            run
            and robot
            and (path := dialogs.save_path(self, "Save the build sheet", FIGURES, "build-sheet"))
        ):
            scene, title = run.scene_of(robot), describe(run, robot)
            assert isinstance(scene, VoxelScene)
            self.bench.start_job(
                "Drawing the build sheet",
                lambda _: write_build_sheet(scene, title, path),
                lambda _: self.bench.notify(f"Saved {path}"),
            )

    def _show_folder(self) -> None:
        if self.run:
            QDesktopServices.openUrl(QUrl.fromLocalFile(self.run.folder.resolve()))

    def _opened(self, run: Run) -> None:
        if not self.running:
            self._of_this_document = run.scene == self.bench.scene
            self._accounted_for = run.scene
            self.setup.take_over(run.settings)
            self._set_run(run)

    def _forget_document(self) -> None:
        self._of_this_document = False
        self._refresh()

    def _set_run(self, run: Run | None) -> None:
        if self._comparing:
            self._comparing.cancel()
        self._chosen, self._comparing, self._compared = None, None, (None, 0.0)
        self.displacement.show_traces({})
        self._advance(run)

    def _advance(self, run: Run | None) -> None:
        self.run = run
        self._refresh()
        self._compare()

    def _ended(self) -> None:
        self._paused = False
        self._advance(self.run)

    def _robot(self) -> Candidate | None:
        return self._chosen or (self.run.winner if self.run else None)

    def _choose(self, robot: Candidate | None) -> None:
        self._chosen = robot
        if self.run and (shown := self._robot()):
            self._chosen = shown  # so that Adopt takes the robot that is playing
            self.bench.preview(self.run.scene_of(shown), describe(self.run, shown))
        self._refresh()

    def _compare(self) -> None:
        run, (compared, when) = self.run, self._compared
        if not run or not run.winner or run.winner == compared or self._comparing:
            return
        if self.running and compared and time.monotonic() - when < SECONDS_BETWEEN_COMPARISONS:
            return
        self._compared = run.winner, time.monotonic()
        job = self._comparing = self.bench.start_job("Comparing gaits", run.comparison, quiet=True)
        job.succeeded.connect(self._show_comparison)

    def _show_comparison(self, traces: Any) -> None:
        if self.sender() is self._comparing:
            self._comparing = None
            self.displacement.show_traces(traces)
            self._compare()

    def _refresh(self) -> None:
        run, robot, running = self.run, self._robot(), self.running
        halted = self._paused or bool(run and not running and not run.finished)
        self._pause.setText("Resume" if halted else "Pause")
        self._pause.setIcon(theme.icon("play" if halted else "pause"))
        self._pause.setEnabled(running or halted)
        for control in (self.setup, self._start, self._reopen):
            control.setEnabled(not running)
        for tool in (self._play, self._adopt, self._folder):
            tool.setVisible(run is not None)
            tool.setEnabled(robot is not None or tool is self._folder)
        arranges = bool(run and run.settings.method == "arrange")
        self._sheet.setVisible(arranges and robot is not None)
        self.gallery.setVisible(arranges)
        self.displacement.setVisible(not arranges)
        self._pages.setCurrentIndex(run is not None)
        if run is None:
            self.status.say("")
            return
        self.fitness.show_run(run, self._chosen)
        self.front.setVisible(has_front := run.settings.method in ("afpo", "map-elites"))
        if has_front:
            self.front.show_run(run, self._chosen)
        if arranges:
            self.gallery.show_run(run, self._chosen)
        whose = "" if self._of_this_document else f"A run of {run.scene.name}. "
        check = run.check_of(robot)
        warns = run.warning or (check and not check.holds)
        self.status.say(whose + (run.warning or self._summary(run)), "warning" if warns else "")
        self.status.setVisible(bool(self.status.text()) or not running)  # else the progress has the line

    def _summary(self, run: Run) -> str:
        if self._chosen:
            return describe(run, self._chosen)
        if self._paused:
            return "Paused."
        if self.running or not run.winner or run.best_fitness is None:
            return ""
        state = "Best" if run.finished else f"Stopped after generation {run.generation}. Best"
        wave = run.baselines["wave"]
        gain = f", {run.best_fitness / wave:.2f} times the wave" if wave and wave > 0 else ""
        if (success := run.winner.features.get("success")) is not None:
            gain = f", at the mark in {success:.0%} of its episodes"
        ending = run.doubt or ("It holds." if run.checks else "Click a dot to play that robot.")
        return f"{state}: {run.figures(run.winner)}{gain}. {ending}"


def _inspected(run: Run) -> Run:
    """Finding the warning builds and measures a robot, which is no work for the window's thread."""
    _ = run.warning
    return run
