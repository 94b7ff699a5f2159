"""Choosing what to evolve: a preset, the few settings that people change, and a dialog for the rest."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QWidget

from voxelgait.app.widgets.basic import STRETCH, Label, boxed, button, column, row, scrolling, tooltip
from voxelgait.app.widgets.fields import Choice, Switch
from voxelgait.app.widgets.form import ParameterForm
from voxelgait.app.widgets.number import NumberField
from voxelgait.app.workbench import Workbench
from voxelgait.errors import SceneError
from voxelgait.optimize.objectives import NAMED, objectives_for
from voxelgait.optimize.presets import PRESETS, changed, nearest_preset
from voxelgait.optimize.settings import Settings
from voxelgait.optimize.space import parse_search
from voxelgait.physics.voxel.courses import TITLES
from voxelgait.physics.voxel.scene import VoxelScene


class Setup(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.settings = PRESETS["gait"].settings()
        self.scheduler = ""
        self.preset = Choice({name: preset.title for name, preset in PRESETS.items()})
        self.preset.edited.connect(self._choose_preset)
        self.fields: dict[str, Any] = {
            "task": Choice(),
            "brain": Switch(),
            "objective": Choice(),
            "population": NumberField(whole=True),
            "generations": NumberField(whole=True),
            "from_scene": Switch(),
        }
        for name, field in self.fields.items():
            field.edited.connect(partial(self._edit, name))
            field.setToolTip(tooltip(type(self.settings).model_fields[name].description or ""))
        more = button("More…", self._show_all, tip="Parameters to search, limits, robustness, seed, cluster.")

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(1, 1)
        named = "task", "objective", "population", "generations"
        lines = {"Preset": self.preset} | {name.capitalize(): self.fields[name] for name in named}
        for line, (title, field) in enumerate(lines.items()):
            field.setAccessibleName(title)
            grid.addWidget(Label(title), line, 0)
            grid.addWidget(field, line, 1, 1, 1 if title == "Task" else 2)
        self.fields["brain"].setText("Brain")
        grid.addWidget(self.fields["brain"], list(lines).index("Task"), 2)
        grid.addLayout(row(self.fields["from_scene"], STRETCH, more), len(lines), 0, 1, 3)
        bench.scene_changed.connect(self._show)
        bench.opened.connect(self._suit_scene)
        self._suit_scene()

    def request(self) -> dict[str, Any]:
        """The arguments of evolve(), apart from the folder."""
        from_nothing = PRESETS[self.preset.value()].builds and not self.settings.from_scene
        scene = None if from_nothing and not self._breeds_this_creature() else self._bench.scene
        return {"scene": scene, "preset": self.preset.value()} | self.settings.model_dump()

    def take_over(self, settings: Settings) -> None:
        self.preset.set_value(nearest_preset(settings))
        self.settings = settings
        self._show()

    def change(self, name: str, value: Any) -> str:
        """Returns why the value is refused, if it is."""
        try:
            self.settings = changed(self.settings, {name: value})
        except SceneError as fault:
            return str(fault)
        finally:
            self._show()
        return ""

    def _breeds_this_creature(self) -> bool:
        """Then its goal, physics and first nodes hold, also for programs from scratch."""
        return self.settings.method == "gp" and self._bench.scene.kind == "graph"

    def _edit(self, name: str, value: Any) -> None:
        if fault := self.change(name, value):
            self._bench.warn(fault)
        elif name == "task" or (name == "from_scene" and self._bench.scene.has_task):
            self._suit_objective()

    def _choose_preset(self, name: str) -> None:
        kept = {"task": self.settings.task, "brain": self.settings.brain}
        self.settings = PRESETS[name].settings(kept if name != "genes" else {})
        self._suit_scene()

    def _suit_scene(self) -> None:
        if not self._is_for_voxels():
            self.settings = changed(self.settings, {"task": "", "brain": False})
        self._suit_objective()

    def _suit_objective(self) -> None:
        preset, objective = PRESETS[self.preset.value()], self.settings.objective
        if self._has_task():
            objective = "reward"
        elif not preset.builds:
            objective = next(iter(objectives_for(self._bench.scene)))
        elif objective == "reward":
            objective = preset.settings().objective
        self.change("objective", objective)

    def _is_for_voxels(self) -> bool:
        preset = PRESETS[self.preset.value()]
        return bool(preset.world) or (self._bench.scene.kind == "voxel" and not preset.builds)

    def _own(self, part: str) -> Any:
        """The scene's task or brain, if the search starts from it."""
        is_used = self.settings.from_scene or not PRESETS[self.preset.value()].builds
        return getattr(self._bench.scene, part, None) if is_used else None

    def _has_task(self) -> bool:
        return bool(self.settings.task or self._own("task"))

    def _show_task(self) -> None:
        own, chosen = self._own("task"), self.settings.task
        tasks = {"": f"Its own: {own.name or 'unnamed'}" if own else "None"} | TITLES
        self.fields["task"].set_choices(tasks | {chosen: tasks.get(chosen, chosen)})
        for name in ("task", "brain"):
            self.fields[name].setEnabled(self._is_for_voxels())

    def _show(self) -> None:
        preset, chosen = PRESETS[self.preset.value()], self.settings.objective
        self.preset.setToolTip(tooltip(preset.about))
        scene = self._bench.scene
        if self.settings.method == "arrange":
            scene = VoxelScene().add_module((0, 0, 0))
        elif self.settings.method == "gp" and not self._breeds_this_creature():
            scene = PRESETS["genes"].stage(None, self.settings)
        offered = objectives_for(None if preset.world else scene)
        offered = {name: title for name, title in offered.items() if name != "reward"}
        if self._has_task():
            offered = {"reward": NAMED["reward"]} | offered
        self._show_task()
        self.fields["objective"].set_choices(offered | {chosen: offered.get(chosen, chosen)})
        start = {"afpo": "the drawn body", "gp": "these genes", "arrange": "these cubes"}.get(
            self.settings.method, "this scene"
        )
        self.fields["from_scene"].setText(f"From {start}")
        for name, field in self.fields.items():
            field.set_value(getattr(self.settings, name))
        if self._own("brain"):  # it evolves in any case
            self.fields["brain"].set_value(True)
            self.fields["brain"].setEnabled(False)

    def _show_all(self) -> None:
        dialog = AllSettings(self)
        dialog.exec()
        dialog.deleteLater()


class AllSettings(QDialog):
    """Changes take effect as they are made."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.setWindowTitle("Evolution settings")
        self._setup = setup
        self.form = ParameterForm()
        self.form.edited.connect(self._edit)
        self.fault = Label(role="warning", wrap=True)

        words = (
            path + ("={:g}:{:g}".format(*span) if span else "")
            for path, span in setup.settings.search.items()
        )
        self.search = QLineEdit(" ".join(words), placeholderText="each channel's phase and duty")
        self.search.setToolTip(tooltip("Such as: gait.channels.*.phase gait.period=1:3"))
        self.search.editingFinished.connect(self._edit_search)
        self.scheduler = QLineEdit(setup.scheduler, placeholderText="none: use this machine's cores")
        self.scheduler.setToolTip(tooltip("The address that 'dask scheduler' prints."))
        self.scheduler.textEdited.connect(lambda text: setattr(setup, "scheduler", text.strip()))

        top = "Parameters to search, as PATH or PATH=LOW:HIGH", self.search, "Dask scheduler", self.scheduler
        content = scrolling(boxed(column(*top, self.form, STRETCH, margin=6)))
        done = row(STRETCH, button("Done", self.accept, role="primary"))
        self.setLayout(column(content, self.fault, done, margin=10))
        self.resize(440, 640)
        self.form.show_model(setup.settings)

    def _edit(self, name: str, value: Any) -> None:
        self.fault.setText(self._setup.change(name, value))
        self.form.show_model(self._setup.settings)

    def _edit_search(self) -> None:
        try:
            self._edit("search", parse_search(self.search.text().split()))
        except SceneError as fault:
            self.fault.setText(str(fault))
