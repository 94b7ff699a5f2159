"""The register of the tabs along the bottom of the window."""

from importlib import import_module
from typing import Any

# A panel's name is also its folder, whose panel.py holds the class. Then come its title and icon.
PANELS = {
    "plots": ("PlotsPanel", "Plots", "chart-line"),
    "gait": ("GaitPanel", "Gait", "chart-timeline"),
    "evolve": ("EvolvePanel", "Evolve", "dna"),
    "calibrate": ("CalibratePanel", "Calibrate", "tune-vertical"),
    "rig": ("RigPanel", "Rig console", "console-line"),
}


def panel_class(name: str) -> Any:
    """A subclass of Panel. It is found by name, since panels import the workbench that builds them."""
    return getattr(import_module(f"voxelgait.app.{name}.panel"), PANELS[name][0])
