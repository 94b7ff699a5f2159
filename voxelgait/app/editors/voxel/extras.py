"""What the inspector shows under the settings of a module or a region."""

from functools import partial

from PySide6.QtWidgets import QWidget

from voxelgait.app.editors.voxel.kit import Kit
from voxelgait.app.editors.voxel.selection import Selection
from voxelgait.app.widgets.basic import STRETCH, Label, boxed, button, column, row
from voxelgait.app.widgets.buttons import letter_button
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.editing import fixtures, modules
from voxelgait.physics.voxel.world import FACES


def module_extra(kit: Kit, selection: Selection, key: str) -> QWidget:
    def take_hold() -> None:
        selection.set(modules.module_cells(kit.scene, key))
        kit.tool_wanted.emit("Select voxels")

    def own_valve() -> None:
        kit.edit("Rewire module", partial(modules.rewire, key=key))

    return boxed(
        column(
            Label("Grey times and gains are those under Pneumatics.", "muted", wrap=True),
            button("Move or turn it", take_hold, icon="cursor-move"),
            button("Give it its own valve", own_valve, icon="valve", tip="With the timing that it has now."),
        )
    )


def region_extra(kit: Kit, selection: Selection, key: str) -> QWidget:
    def fit(cells: Array) -> None:
        if len(cells):
            kit.edit("Fit region", partial(fixtures.fit_region, key=key, cells=cells))
        else:
            kit.bench.warn("There are no voxels to fit it to. Select some first (S).")

    sides = [letter_button(face.replace("-", "−"), f"The body's {face} side") for face in FACES]
    for face, side in zip(FACES, sides, strict=True):
        side.clicked.connect(lambda _=False, face=face: fit(fixtures.side(kit.scene, face)))
    return boxed(
        column(
            Label("Fit it to", "heading"),
            row(*sides, STRETCH, spacing=1),
            row(
                button("The selection", lambda: fit(selection.cells)),
                button("The body", lambda: fit(kit.scene.voxels.cells)),
            ),
        )
    )
