"""Where the panel's recordings come from: files, other simulations and the rig."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from voxelgait.app.calibrate.session import Entry, Role, Session
from voxelgait.app.calibrate.table_dialog import MeasurementDialog, TableDialog
from voxelgait.app.widgets import dialogs
from voxelgait.app.widgets.basic import menu_text
from voxelgait.errors import VoxelgaitError
from voxelgait.hardware.runs import record
from voxelgait.hardware.stand import on_stand
from voxelgait.io import scenes
from voxelgait.io.measured.measurement import Measurement
from voxelgait.io.measured.reading import FORMATS, read_measurement
from voxelgait.io.measured.table import Table
from voxelgait.io.rig_recording import RigRecording, is_rig_recording, write_rig_recording
from voxelgait.jobs import Progress
from voxelgait.optimize.calibration.experiment import has_path
from voxelgait.physics.runs import sample_times
from voxelgait.physics.scene import Scene
from voxelgait.physics.trace import Trace
from voxelgait.physics.voxel.scene import VoxelScene
from voxelgait.workflows.calibration import example
from voxelgait.workflows.calibration.setups import another_gait, make_experiment

STAND_CYCLES, CRAWL_CYCLES = 30, 6


class Sources(QObject):
    added = Signal(object)  # the Entry
    suggested = Signal(object)  # parameters to fit, with their bounds

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._bench, self._parent = session, session.bench, parent

    def fill_open_menu(self, menu: QMenu) -> None:
        menu.addAction("A table or rig recording…", self.open_file)
        menu.addAction("Another scene's simulation…", self.open_scene)
        menu.addAction("This scene's simulation, as it is now", lambda: self.simulate(self._session.scene()))
        menu.addAction("The example: a real silicone beam", self.open_example)

    def fill_record_menu(self, menu: QMenu) -> None:
        menu.clear()
        scene = self._bench.scene
        if not isinstance(scene, VoxelScene) or not scene.gait.channels:
            menu.addAction("The rig drives voxel robots with a gait").setEnabled(False)
            return
        for key, module in scene.modules.items():
            menu.addAction(menu_text(f"{module.name or key} on the stand"), partial(self.record_cube, key))
        if scene.world.floor:
            menu.addSeparator()
            menu.addAction("A crawl, to fit friction", lambda: self.record(scene, CRAWL_CYCLES))
            menu.addAction(
                "A crawl with another gait, to check it",
                lambda: self.record(another_gait(scene), CRAWL_CYCLES, "check"),
            )

    def open_file(self) -> None:
        if not (path := self._bench.inputs.choose(self._parent, "Open a measurement", FORMATS)):
            return
        if is_rig_recording(path):
            self._bench.start_job("Reading", lambda _: read_measurement(path), self.add)
        else:
            self._bench.start_job(
                "Reading", lambda _: TableDialog.read(path), lambda read: self._ask(path, *read)
            )

    def open_example(self) -> None:
        """It brings its scene, unless the user would rather keep unsaved work."""
        beam = scenes.load(example.SCENE)
        if self._bench.scene.name != beam.name:
            self._bench.example_requested.emit(example.SCENE)
        if self._bench.scene.name == beam.name:
            take = example.unloaded()
            self._add(Entry(take.name, take, example.SIGNAL, example.ALIGN, span=example.RINGING))
            self.suggested.emit(example.BOUNDS)
            self._bench.notify(example.CREDIT)

    def open_scene(self) -> None:
        if path := self._bench.inputs.choose(self._parent, "Compare with a scene", scenes.READABLE):
            self._bench.start_job("Reading", lambda _: scenes.load(path), self.simulate)

    def simulate(self, scene: Scene) -> None:
        def run(progress: Progress) -> Trace:
            return scene.simulation().sample(sample_times(scene.duration), None, progress)

        def add(trace: Trace) -> None:
            # The first that swings freely, rather than one that stands still or counts states.
            moving = [name for name, values in trace.signals.items() if len(np.unique(values.round(7))) > 20]
            signal = next((name for name in [self._usual_signal(), *moving] if name in moving), "x")
            settled = scene.get("settling") if has_path(scene, "settling") else 0
            span = (settled, scene.duration) if 0 < settled < scene.duration else None
            self._add(Entry(f"{scene.name} (simulated)", trace, signal, span=span))

        self._bench.start_job(f"Simulating {scene.name}", run, add)

    def record_cube(self, key: str) -> None:
        scene = self._bench.scene
        assert isinstance(scene, VoxelScene)
        self.record(on_stand(scene, key), STAND_CYCLES)

    def record(self, scene: VoxelScene, cycles: int, role: Role = "fit") -> None:
        def done(recording: RigRecording) -> None:
            self._bench.show_panel("calibrate")
            self.add(recording, role=role)

        rig, seconds = self._bench.panel("rig"), cycles * scene.gait.period
        if rig.control.rig is not None:
            rig.record(scene, seconds, done)
            return
        question = "No rig is connected. Choose a port in the toolbar, or try the virtual rig (synthetic)."
        if (
            dialogs.ask(self._parent, "Record from rig", question, "Use the virtual rig", "Cancel")
            != "Cancel"
        ):
            virtual = rig.control.virtual.model_copy(update={"speed": None})
            self._bench.start_job(
                "Recording", lambda job: record(scene, virtual, seconds, progress=job), done
            )

    def save_recording(self) -> None:
        entry = self._session.entry
        if not (entry and entry.unsaved):
            self._bench.notify("Only a recording that was just made on the rig needs saving.")
        elif path := self._bench.inputs.choose_output(
            self._parent, "Save the recording", {".csv": "Rig recording"}, entry.name
        ):
            try:
                write_rig_recording(path, entry.unsaved)
            except VoxelgaitError as error:
                self._bench.report(error)
                return
            self._session.edit(unsaved=None)
            self._bench.notify(f"Saved {path}")

    def add(self, data: Measurement | RigRecording, signal: str | None = None, role: Role = "fit") -> None:
        try:
            experiment = make_experiment(self._bench.scene, data, signal)
        except VoxelgaitError as error:
            self._bench.report(error)
            return
        measurement, unsaved = experiment.measurement, data if isinstance(data, RigRecording) else None
        self._add(
            Entry(measurement.label, measurement, experiment.signal, experiment.align, None, role, unsaved)
        )

    def _add(self, entry: Entry) -> None:
        names, name, number = {each.name for each in self._session.entries}, entry.name, 1
        while name in names:
            name = f"{entry.name} {(number := number + 1)}"
        self.added.emit(replace(entry, name=name))

    def _ask(self, path: Path, table: Table, sheets: list[str]) -> None:
        signals = self._bench.scene.signals()
        named = [each.name for each in table.columns if each.name in signals]
        usual = self._usual_signal()
        signal = usual if usual in named or not named else named[0]
        dialog = MeasurementDialog(self._parent, path, table, sheets, signals, signal)
        if dialog.exec() and dialog.measurement:
            self.add(dialog.measurement, dialog.signal.value())
        dialog.deleteLater()

    def _usual_signal(self) -> str:
        """The one in use, or else the first that is particular to the scene."""
        signals, entry = list(self._bench.scene.signals()), self._session.entry
        return entry.signal if entry and entry.signal in signals else signals[min(3, len(signals) - 1)]
