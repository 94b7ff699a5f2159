"""The convert command."""

from pathlib import Path
from typing import Annotated

import typer

from voxelgait.app.commands.common import (
    DialectOption,
    JsonOption,
    SetOption,
    note,
    open_scene,
    prepared,
    print_json,
)
from voxelgait.errors import SceneError

commands = typer.Typer()


@commands.command()
def convert(
    source: Annotated[str, typer.Argument(metavar="IN", help="A file, or an example's name.")],
    target: Annotated[Path, typer.Argument(metavar="OUT", help="Ends in .json, .vxa, .vxc, .npy or .stl.")],
    dialect: DialectOption = None,
    settings: SetOption = None,
    voxel_size: Annotated[
        float | None, typer.Option(help="From a mesh: the voxels' edge in metres. Default: fits its walls.")
    ] = None,
    mesh_unit: Annotated[str, typer.Option(help="From a mesh: its unit, such as mm or in.")] = "mm",
    cavity: Annotated[
        list[Path] | None, typer.Option(metavar="MESH", help="From a mesh: a cavity's own mesh. Repeatable.")
    ] = None,
    at: Annotated[
        float | None,
        typer.Option(min=0, max=1e7, help="To STL: the deformed surface after this many seconds."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Save a scene in the format that the suffix of OUT names, and say what it loses."""
    from voxelgait.io import files, meshes, scenes
    from voxelgait.io.measured import units

    from_mesh = Path(source).suffix.lower() in meshes.FORMATS
    unit = units.parse(mesh_unit, "m")
    if unit is None or unit.si != "m":
        raise SceneError(f"--mesh-unit takes a length, such as mm, cm, m or in, not '{mesh_unit}'.")
    if not from_mesh and (voxel_size is not None or mesh_unit != "mm"):
        raise SceneError("--voxel-size and --mesh-unit are for STL and OBJ files. Use --set voxel_size=...")
    if cavity and not from_mesh:
        raise SceneError("--cavity is for an IN that is an STL or OBJ file.")
    if at is not None and (at != at or target.suffix.lower() != ".stl"):
        raise SceneError("--at takes a time in seconds, and an OUT that ends in .stl.")
    files.require_apart([target], [*scenes.files_to_spare(source, target), *(cavity or ())])

    if from_mesh:
        scene = prepared(meshes.read_mesh(source, voxel_size, unit.factor, cavity or ()), settings)
    else:
        scene = open_scene(source, dialect, settings, also_written=target.suffix.lower() in (".vxa", ".vxc"))
    if at is None:
        losses = scenes.save(scene, target, dialect=dialect)
    else:
        simulation = scene.simulation()
        simulation.advance_to(at)
        meshes.write_stl(simulation.frame(), target)
        losses = meshes.stl_losses(scene)

    for loss in losses:
        note(f"Lost: {loss}")
    if as_json:
        print_json(
            {"path": target, "losses": losses} | ({"notes": scene.source.warnings} if from_mesh else {})
        )
    else:
        print(f"Wrote {target}: {scene.summary()}")
