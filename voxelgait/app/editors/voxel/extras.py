"""What the inspector shows under the settings of a module, a cavity, a body, a region or scenery."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from voxelgait.app.editors.voxel.kit import Kit
from voxelgait.app.editors.voxel.selection import Selection
from voxelgait.app.widgets.basic import STRETCH, Label, boxed, button, column, row
from voxelgait.app.widgets.buttons import letter_button
from voxelgait.physics.frame import Array
from voxelgait.physics.voxel.editing import bodies, fixtures, hollowing, modules, scenery
from voxelgait.physics.voxel.world import FACES


def module_extra(kit: Kit, selection: Selection, key: str) -> QWidget:
    def own_valve() -> None:
        kit.edit("Rewire module", partial(modules.rewire, key=key))

    return boxed(
        column(
            Label("Grey times and gains are those under Pneumatics.", "muted", wrap=True),
            _move_button(kit, selection, lambda: modules.module_cells(kit.scene, key)),
            button("Give it its own valve", own_valve, icon="valve", tip="With the timing that it has now."),
        )
    )


def cavity_extra(kit: Kit, key: str) -> QWidget:
    def own_valve() -> None:
        kit.edit("Wire cavity", partial(hollowing.give_own_valve, key=key))

    def seal() -> None:
        kit.edit("Seal cavity", partial(hollowing.supply, key=key))

    return boxed(row(button("Give it a valve", own_valve, icon="valve"), button("Seal it", seal)))


def body_extra(kit: Kit, selection: Selection, key: str) -> QWidget:
    def cells() -> Array:
        return bodies.cells_of(kit.scene, key)

    def give_back() -> None:
        kit.edit(f"Join {key} to the robot", partial(bodies.join, cells=cells()))

    join = button(
        "Join it to the robot", give_back, icon="link-variant", tip="Its voxels stay where they are."
    )
    return boxed(column(_move_button(kit, selection, cells), join))


def _move_button(kit: Kit, selection: Selection, cells: Callable[[], Array]) -> QWidget:
    def take_hold() -> None:
        selection.set(cells())
        kit.tool_wanted.emit("Select voxels")

    return button("Move or turn it", take_hold, icon="cursor-move")


def scenery_extra(kit: Kit, path: str) -> QWidget:
    buttons = [button("Move it in the view", lambda: kit.tool_wanted.emit("Scenery"), icon="cursor-move")]
    if path == scenery.TERRAIN:
        remove = partial(kit.bench.set, {path: None}, "Delete terrain")
        buttons.append(button("Delete the terrain", remove, icon="trash-can-outline"))
    return boxed(column(*buttons))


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
