"""The menu entries that move a view's camera and change its look."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction

from voxelgait.app.viewport.widget import Viewport
from voxelgait.app.widgets.basic import action

VIEW_KEYS = {
    "iso": "0",
    "front": "1",
    "back": "Ctrl+1",
    "right": "3",
    "left": "Ctrl+3",
    "top": "7",
    "bottom": "Ctrl+7",
}
LOOKS = {
    "smooth": ("&Smooth surface", "blur", "Round off the voxels."),
    "see_through": ("See-t&hrough skin", "cube-scan", "Show the cavities inside."),
    "forces": ("Force &arrows", "arrow-top-right-thick", "Draw the loads and reactions of a run."),
    "markers": (
        "&Markers",
        "map-marker-outline",
        "Draw the signs for probes, regions and loads, and the cubes' numbers.",
    ),
    "trail": ("&Trail", "map-marker-path", "Draw the path of the centre of mass."),
    "scale": ("S&cale and axes", "ruler", "The bar is true at the point that the camera circles."),
}


def view_actions(view: Viewport) -> list[QAction]:
    def switch(text: str, read: Callable[[], bool], write: Callable[[bool], None], **how: str) -> QAction:
        made = action(view, text, lambda: write(not read()), checked=read(), **how)
        view.look_changed.connect(lambda: made.setChecked(read()))
        return made

    def look(name: str, text: str, icon: str, tip: str) -> QAction:
        return switch(
            text, lambda: getattr(view.look, name), lambda on: view.restyle(**{name: on}), icon=icon, tip=tip
        )

    def separator() -> QAction:
        made = QAction(view)
        made.setSeparator(True)
        return made

    return [
        action(view, "&Fit to view", view.fit, icon="fit-to-screen-outline", shortcut="F"),
        *(
            action(
                view,
                "From a corner" if name == "iso" else f"From the {name}",
                partial(view.look_from, name),
                shortcut=key,
            )
            for name, key in VIEW_KEYS.items()
        ),
        separator(),
        switch(
            "&Orthographic",
            lambda: view.camera.orthographic,
            lambda on: setattr(view, "camera", replace(view.camera, orthographic=on)),
            icon="perspective-less",
            shortcut="5",
        ),
        switch("Follow the &robot", lambda: view.follow, partial(setattr, view, "follow"), icon="target"),
        *(look(name, *about) for name, about in LOOKS.items()),
    ]
