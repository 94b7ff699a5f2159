"""Puts the tools, path and winches of cable robots into the window."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from voxelgait.app.editors.base import ToolButton
from voxelgait.app.editors.cable.route import RoutePanel
from voxelgait.app.editors.cable.rules import CableRules
from voxelgait.app.editors.cable.winches import WinchPanel
from voxelgait.app.editors.cable.workspace import WorkspacePanel
from voxelgait.app.editors.nodes import ghosts
from voxelgait.app.editors.nodes.editor import NodeEditor
from voxelgait.app.viewport import Viewport
from voxelgait.app.widgets.basic import action
from voxelgait.app.workbench import Workbench
from voxelgait.physics.cable.drawing import PICKS
from voxelgait.physics.frame import Label, Spheres
from voxelgait.physics.model import Vector

MOST_LABELS = 16


class CableEditor(NodeEditor):
    rules = CableRules()
    side_width = 290

    def __init__(self, bench: Workbench, viewport: Viewport) -> None:
        super().__init__(bench, viewport)
        self.route, self.winches = RoutePanel(bench), WinchPanel(bench)
        self.workspace = WorkspacePanel(bench, viewport)
        bench.opened.connect(self._colour_by_tension)
        self._colour_by_tension()
        for signal in (self.canvas.changed, bench.run.state_changed, bench.preview_changed):
            signal.connect(self._mark_waypoints)
        self._mark_waypoints()

    def tools(self) -> list[ToolButton]:
        return [
            *super().tools(),
            self.action_tool("Lock", "lock-outline", "W", "Click a cable to lock its winch in this run."),
            self.action_tool("Cut", "content-cut", "K", "Click a cable to cut it in this run."),
        ]

    def panels(self) -> dict[str, QWidget]:
        return {"Path": self.route, "Cables": self.winches, "Workspace": self.workspace}

    def file_actions(self) -> list[QAction]:
        return [
            action(self, "Read waypoints…", self.route.read, icon="table-arrow-left"),
            action(self, "Save waypoints…", self.route.save),
        ]

    def close(self) -> None:
        super().close()
        self.workspace.withdraw()
        self.workspace.shown.setChecked(False)
        self.route.stop_work()
        self.viewport.set_overlay("waypoints")
        self.viewport.set_labels("waypoints")

    def _colour_by_tension(self) -> None:
        if self.bench.run.scene.kind == "cable":
            self.bench.run.set_field("tension")

    def _mark_waypoints(self) -> None:
        """At rest they have names, and lie in front of the platform so that a click can reach them."""
        scene, names = self.canvas.scene, defaultdict[Vector, list[str]](list)
        shown = self.canvas.at_rest and scene.platform is not None
        if shown and len(scene.waypoints) <= MOST_LABELS:
            for key, waypoint in scene.waypoints.items():
                names[waypoint.position].append(key)
        self.viewport.set_labels("waypoints", *(Label(", ".join(k), np.array(at)) for at, k in names.items()))
        shapes = ghosts.only(self.bench.run.frame, PICKS.ids(scene, "waypoints")) if shown else []
        larger = [replace(each, radii=1.6 * each.radii) for each in shapes if isinstance(each, Spheres)]
        self.viewport.set_overlay("waypoints", *larger, on_top=True)
