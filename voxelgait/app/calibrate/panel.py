"""The Calibrate tab: recordings on the left, curves in the middle, parameters on the right."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QStackedWidget

from voxelgait.app.calibrate.cubes import CubesDialog
from voxelgait.app.calibrate.curves import Curves
from voxelgait.app.calibrate.parameters import Parameters
from voxelgait.app.calibrate.recordings import Recordings
from voxelgait.app.calibrate.session import Entry, Session
from voxelgait.app.calibrate.sources import Sources
from voxelgait.app.calibrate.tensile import TensileDialog
from voxelgait.app.panel import Panel
from voxelgait.app.widgets import dialogs
from voxelgait.app.widgets.basic import (
    STRETCH,
    ElidedLabel,
    Hint,
    Label,
    boxed,
    button,
    column,
    icon_button,
    row,
)
from voxelgait.app.widgets.progress import ProgressRow
from voxelgait.app.workbench import Workbench
from voxelgait.errors import VoxelgaitError
from voxelgait.io.files import saves_back
from voxelgait.io.measured.measurement import Measurement
from voxelgait.optimize.calibration.experiment import has_path
from voxelgait.optimize.calibration.result import Calibration
from voxelgait.physics.scene import Scene
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.workflows.calibration import report, trials

LEFT_WIDTH, RIGHT_WIDTH = 250, 540


class CalibratePanel(Panel):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.session = Session(bench, self)
        self.sources = Sources(self.session, self)
        self.recordings = Recordings(self.session)
        self.curves = Curves(self.session)
        self.parameters = Parameters(self.session)
        self.progress = ProgressRow()
        self.subject = Label(role="muted", wrap=True)
        self.outcome = ElidedLabel()
        self.details = icon_button("information-outline", "Show the whole result", self._show_details)
        self.fit = button("Fit", self._fit, icon="target", role="primary", tip="Fit the ticked parameters.")
        self.apply = button(
            "Apply", self.session.apply, tip="Put these values into the scene. Undo takes them back."
        )
        self.revert = icon_button(
            "restore", "Back to the scene's values", lambda: self.session.set_values({})
        )

        opener, recorder, export = (
            _menu_button("Open", "folder-open"),
            _menu_button("Record from rig", "record"),
            _menu_button("Export"),
        )
        self.sources.fill_open_menu(opener.menu())
        recorder.menu().aboutToShow.connect(lambda: self.sources.fill_record_menu(recorder.menu()))
        export.menu().addAction("The plot…", self._export_plot)
        export.menu().addAction("This rig recording…", self.sources.save_recording)
        export.menu().addAction("A report, with curves and scene…", self._export_report)
        export.menu().addAction("Travel of the rig recordings, as tables and figures…", self._export_trials)
        cubes = button(
            "Cubes…", self._open_cubes, tip="Keep calibrated cubes by name, and assign them to modules."
        )
        tensile = button(
            "Tensile test…", self._open_tensile, tip="Pull a material, or fit it to a real test."
        )
        self._for_voxels = recorder, cubes, tensile
        left = boxed(column(row(opener, recorder), self.recordings, STRETCH, row(cubes, tensile), spacing=4))
        left.setFixedWidth(LEFT_WIDTH)
        actions = row(self.parameters.adder, self.fit, self.apply, self.revert, export)
        actions.setStretch(0, 1)
        status = row(self.progress, self.outcome, self.details)
        status.setStretch(0, 1)
        status.setStretch(1, 1)
        right = boxed(column(actions, self.subject, self.parameters, status, spacing=3))
        right.setFixedWidth(RIGHT_WIDTH)
        example = button("Try the example: a real silicone beam", self.sources.open_example)
        advice = "Open a measurement, or record a cube on the rig. Then fit the simulation to it."
        self._pages = QStackedWidget()
        self._pages.addWidget(Hint(advice, "tune-vertical", example))
        self._pages.addWidget(boxed(row(self.curves, right, spacing=8)))
        self.setLayout(row(left, self._pages, margin=6, spacing=10))

        self.sources.added.connect(self._add)
        self.sources.suggested.connect(self.parameters.add)
        self.session.entries_changed.connect(self._refresh)
        self.session.values_changed.connect(self._refresh)
        self._refresh()

    def unsaved_work(self) -> str:
        if any(each.unsaved and not each.unsaved.synthetic for each in self.session.entries):
            return "The Calibrate panel has a recording that was not saved."
        return "The Calibrate panel has values that were not applied." if self.session.values else ""

    def showEvent(self, event: QShowEvent) -> None:
        self.session.wake(True)
        self.parameters.adder.relist()

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.wake(False)

    def _add(self, entry: Entry) -> None:
        """A rig recording brings the parameters of its stage, and sets the other stage's recordings aside."""
        if entry.role == "fit":
            self._set_aside_other_sort(entry)
        entries, stage = self.session.entries, _stage(entry)
        if stage and entry.role == "fit":
            others = [each for each in entries if each.role == "fit" and _stage(each) not in (stage, "")]
            entries = [replace(each, role="off") if each in others else each for each in entries]
            if others:
                self.parameters.untick()
        self.session.set_entries([*entries, entry], len(entries))
        if stage and entry.role == "fit":
            self.parameters.add(stage, [entry.experiment(self.bench.scene)])

    def _set_aside_other_sort(self, entry: Entry) -> None:
        """Synthetic and real data never mix unasked, and real data never inherits values from synthetic."""
        session = self.session
        others = [each for each in session.fitted if each.synthetic != entry.synthetic]
        if not others:
            return
        entries = [replace(each, role="off") if each in others else each for each in session.entries]
        session.set_entries(entries, session.index)
        self.bench.notify(f"Left out of the fit, as synthetic and real data do not mix: {_names(others)}.")
        if not entry.synthetic:
            if self.progress.job:
                self.progress.job.cancel()
            session.set_values({})

    def _refresh(self) -> None:
        session, found = self.session, self.session.calibration
        fitting = bool(self.progress.job and self.progress.job.running)
        self._pages.setCurrentIndex(int(bool(session.entries)))
        self.fit.setEnabled(not fitting)
        used = (
            f"Fit uses {_names(session.fitted)}" if session.fitted else "No recording is marked 'Fit to it'."
        )
        self.subject.say(used, "warning" if _is_mixed(session.fitted) else "muted")
        for tool in self._for_voxels:
            tool.setEnabled(isinstance(self.bench.scene, VoxelScene))
        for control in (self.apply, self.revert):
            control.setEnabled(bool(session.values))
        self.outcome.setVisible(not fitting)
        self.details.setVisible(found is not None and not fitting)
        if session.overtaken:
            self.outcome.say("The scene or the recordings changed during the fit. Fit again.", "warning")
        elif found is None:
            self.outcome.say(
                "These values are on trial until you apply them." if session.values else "", "muted"
            )
        elif found.warnings:
            self.outcome.say("\n".join(found.warnings), "warning")
        else:
            self.outcome.say(report.headline(found), "good")

    def _fit(self) -> None:
        if not (bounds := self.parameters.ticked()):
            self.outcome.say("Add a parameter and tick it first.", "warning")
            return
        fitted = self.session.fitted
        if _is_mixed(fitted):
            text = f"Synthetic and real data are both marked 'Fit to it': {_names(fitted)}."
            if dialogs.ask(self, "Fit them together?", text, "Fit together", "Cancel") == "Cancel":
                return
        self._run(bounds, partial(self._fitted, self.bench.scene, fitted))

    def _run(self, bounds: dict[str, tuple[float, float]], then: Any) -> None:
        try:
            job = self.session.start_fit(bounds)
        except VoxelgaitError as error:
            self.bench.report(error)
            return
        job.succeeded.connect(then)
        job.ended.connect(self._refresh)
        self.bench.opened.connect(job.cancel)
        self.progress.follow(job)
        self._refresh()

    def _fitted(self, scene: Scene, fitted: list[Entry], calibration: Calibration) -> None:
        """`scene` and `fitted` are as the fit began. An edit since then wins over a fitted value."""
        session, now = self.session, self.bench.scene
        if now == scene and session.fitted == fitted:
            session.set_values(session.values | calibration.parameters, calibration)
            return
        found = calibration.parameters.items()
        unedited = {
            path: value for path, value in found if has_path(now, path) and now.get(path) == scene.get(path)
        }
        session.set_values(session.values | unedited, overtaken=True)

    def _show_details(self) -> None:
        if self.session.calibration:
            dialogs.ask(self, "Calibration", "\n".join(report.report_lines(self.session.calibration)))

    def _export_plot(self) -> None:
        self._export(self.bench.inputs.choose_output(self, "Export the plot", report.FIGURES, "fit"))

    def _export_report(self) -> None:
        if folder := dialogs.folder_path(self, "A folder for the report"):
            own = self.bench.path  # the calibrated scene may replace the one that it came from
            outputs = [path for path in report.result_files(folder) if not (own and saves_back(path, own))]
            if self.bench.inputs.spared_by(outputs):
                self._export(folder)

    def _export(self, path: Path | None) -> None:
        def save(calibration: Calibration) -> None:
            if path:
                self.bench.start_job(
                    "Exporting", lambda _: report.save_result(path, calibration), lambda _: self._saved(path)
                )

        if self.session.calibration:
            save(self.session.calibration)
        elif path:
            self._run({}, save)

    def _export_trials(self) -> None:
        runs = [each.data for each in self.session.entries if _stage(each) == "friction"]
        crawls, scene = [run for run in runs if isinstance(run, Measurement)], self.session.scene()
        if not crawls:
            self.bench.warn("Open or record a crawl on the rig first.")
        elif folder := dialogs.folder_path(self, "A folder for the tables and figures"):
            if not self.bench.inputs.spared_by(trials.trial_files(folder)):
                return
            scenes = [scene] * any(run.scene and run.scene.name == scene.name for run in crawls)
            self.bench.start_job(
                "Comparing",
                lambda job: trials.compare(crawls, folder, scenes=scenes, progress=job),
                lambda _: self._saved(folder),
            )

    def _saved(self, path: Path) -> None:
        self.bench.notify(f"Saved {path}")

    def _open_cubes(self) -> None:
        self._open(lambda: CubesDialog(self, self.session))

    def _open_tensile(self) -> None:
        self._open(lambda: TensileDialog(self, self.bench))

    def _open(self, make: Any) -> None:
        try:
            dialog = make()
        except VoxelgaitError as error:  # a damaged library
            self.bench.report(error)
            return
        dialog.exec()
        dialog.deleteLater()


def _is_mixed(entries: list[Entry]) -> bool:
    return len({each.synthetic for each in entries}) > 1


def _names(entries: list[Entry]) -> str:
    return ", ".join(each.name for each in entries)


def _stage(entry: Entry) -> str:
    """The group of parameters that a rig recording serves to fit."""
    played = entry.data.scene if isinstance(entry.data, Measurement) else None
    return "" if not isinstance(played, VoxelScene) else "friction" if played.world.floor else "cube"


def _menu_button(text: str, icon: str = "") -> QPushButton:
    made = button(text, icon=icon)
    made.setMenu(QMenu(made))
    return made
