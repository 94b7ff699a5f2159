from voxelgait import VoxelScene
from voxelgait.physics.voxel.editing.modules import module_cells


def test_a_cube_is_dragged_off_snaps_on_elsewhere_and_is_adopted(build, user):
    cubes = VoxelScene(duration=60).add_module((0, 0, 0)).add_module((3, 0, 0)).add_module((6, 0, 0))
    builder = build(cubes.replace({f"gait.channels.{key}.duty": 0 for key in "123"}))
    run, view, panel = builder.bench.run, builder.view, user.tab(builder.window, "Modules")
    user.click(panel.magnets)
    assert builder.scene.magnetic and builder.bench.selection == "magnets"
    builder.keys("1")
    builder.keys("V", "Space")
    user.wait(lambda: run.time > 0.2)

    def wait(seconds):
        until = run.time + seconds
        user.wait(lambda: run.time > until)

    user.press(view, start := builder.at((7.5, 0, 2.5)))
    # It moves across the view: out, up, and back over the middle cube.
    right, up = view.project((0.19, 0, 0.05)) - start, view.project((0.15, 0, 0.14)) - start
    over = view.project((0.09, 0, 0.14)) - start
    for offset in (right / 2, right, right + up, over, over - up / 5):
        user.move(view, start + offset)
        wait(0.25)
    user.release(view, start + offset)
    wait(0.5)
    user.wait(lambda: len(run.events) >= 2)
    assert run.events[0].text == "cube2 and cube3 parted." and run.events[-1].text.endswith("cube3 joined.")
    user.button(panel, "Adopt arrangement")
    assert run.at_rest and module_cells(builder.scene, "cube3").min(0).tolist() == [3, 0, 3]
