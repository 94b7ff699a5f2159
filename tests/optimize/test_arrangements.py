import csv
import json

import numpy as np
import pytest

import voxelgait as vg
from voxelgait.io import cube_library
from voxelgait.jobs import Progress
from voxelgait.optimize.arrangements import shapes
from voxelgait.optimize.arrangements.niche import Niche
from voxelgait.optimize.arrangements.search import BATCH, PLACES, ArrangementSearch
from voxelgait.optimize.arrangements.surrogate import promising
from voxelgait.optimize.gaits.evaluation import Evaluator
from voxelgait.optimize.presets import PRESETS
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.scoring import BARRED, Score, Scorer
from voxelgait.optimize.space import Space
from voxelgait.optimize.workers import Workers
from voxelgait.physics.voxel.editing import bodies, modules

QUICK = {"preset": "arrange", "cubes": 3, "population": 32, "leaders": 0, "cycles": 1}


@pytest.mark.parametrize(("symmetries", "count"), [(shapes.TURNS_AND_MIRRORS, 12), (shapes.TURNS, 18)])
def test_five_cubes_on_a_table_make_the_pentominoes(symmetries, count):
    rng = np.random.default_rng(0)
    assert len({shapes.name_of(shapes.grown(5, 1, rng), symmetries) for _ in range(800)}) == count


def test_what_would_topple_or_is_in_pieces_does_not_stand():
    assert shapes.stands(shapes.read("0,0,0 1,0,0 0,0,1"))
    assert not shapes.stands(shapes.read("0,0,0 0,0,1 1,0,1 2,0,1"))
    assert not shapes.stands(shapes.read("0,0,0 1,1,0"))


def test_narrow_arrangements_are_all_those_of_one_upright_plane():
    rng = np.random.default_rng(0)
    grown = {shapes.name_of(shapes.grown(4, 2, rng, narrow=True), shapes.TURNS) for _ in range(400)}
    assert len(grown) == 7  # the tetrominoes I, O and S, and L and T either way up


@pytest.mark.parametrize("seed", range(3))
def test_the_surrogate_climbs_a_peak_faster_than_by_chance(seed):
    space, rng = Space(vg.load("worm")), np.random.default_rng(seed)
    peak = np.where(space.wraps, 0.98, 0.4)  # its phases lie where they wrap round

    def heights(points):
        return -np.linalg.norm(space.offset(points, peak), axis=1)

    points = rng.random((32, len(space)))
    for _ in range(8):
        ranks = np.where(points[:, 1] > 0.8, BARRED, heights(points))
        points = np.vstack([points, promising(space, points, ranks, 16, rng)])
    assert heights(points).max() > max(-0.15, heights(rng.random((10_000, len(space)))).max())


def test_a_climb_that_stalls_starts_again_and_keeps_its_best():
    def after(niche, fitness):
        tried = [Candidate(id=0, generation=1, genome={}, score=Score(fitness=fitness))] * BATCH
        return niche.knowing(np.zeros((BATCH, 2)), tried)

    niche = Niche(places="0,0,0 1,0,0")
    for batches, fitness in enumerate([-1, 1, 1.01, 0.5, 1.03, 1.04, 1.04, 1, 1], 1):  # small gains add up
        niche = after(niche, fitness)
        assert len(niche.points) == batches * BATCH
    niche = after(niche, 1.05)
    assert (niche.points, niche.best.fitness) == ((), 1.05)
    for batches, fitness in enumerate([0.1, 0.2, 0.3, 0.4, 0.5, 0.6], 1):  # the next need not beat it at once
        niche = after(niche, fitness)
        assert (len(niche.points), niche.best.fitness) == (batches * BATCH, 1.05)


def test_a_run_ends_with_a_gallery_and_build_sheets_and_resumes_exactly(tmp_path):
    run = vg.evolve(out=tmp_path / "whole", generations=3, **QUICK)
    with (run.folder / "history.csv").open() as history:
        tried = {row["places"] for row in csv.DictReader(history)}
    assert (
        len({shapes.name_of(shapes.read(own), shapes.TURNS_AND_MIRRORS) for own in tried}) == len(tried) > 1
    )
    assert run.front[0] == run.winner and (run.folder / "gallery.png").stat().st_size > 5000
    assert len(list(run.folder.glob("build-sheet-*.pdf"))) == len(run.front)
    trace = run.best_scene.simulation().sample([2, 4, 6, 10], ["x", "y", "pieces"])
    way = np.c_[trace["x"], trace["y"]]
    scored, *halves = np.linalg.norm(way[1:] - way[[0, 0, 2]], axis=1) / (1, 2, 2)
    assert min(scored, *halves) == pytest.approx(run.best_fitness, rel=0.01)
    assert trace["pieces"].tolist() == [1] * 4
    vg.evolve(out=tmp_path / "halves", generations=1, **QUICK)
    assert vg.evolve(out=tmp_path / "halves", resume=True, generations=3).front == run.front


def test_a_robot_that_stops_after_the_scored_cycles_loses_its_score():
    settings = PRESETS["arrange"].settings({"cubes": 3, "layers": 1, "population": 16})
    row = PRESETS["arrange"].stage(None, settings)

    def first_generation(scene):
        search = ArrangementSearch(scene, settings)
        with Workers(1) as workers:
            tuned = search.step(1, workers, Progress()).typical
        return sorted(own.fitness for own in tuned), search.front()

    free, [best] = first_generation(row)
    assert best.fitness == free[-1] > 0.003
    edge, run_up = 3 * row.voxel_size, 6 * best.fitness  # three cycles, and room to swell
    ends = {"back": -run_up - 0.05, "front": 3 * edge + run_up + 0.05}
    walls = {key: {"centre": (x, edge / 2, 0.05), "size": (0.1, 1, 0.1)} for key, x in ends.items()}
    pen = row.replace({"world.obstacles": walls})
    gait = {path: value for path, value in best.genome.items() if path != PLACES}
    with Workers(1) as workers:
        [short] = Evaluator(pen, settings, Scorer(pen, settings)).simulate([gait], 1, workers, Progress())
    assert short.fitness > 0.99 * best.fitness  # it has not met the wall yet
    penned, [best] = first_generation(pen)
    assert best.fitness == penned[-1] < 1.1 * run_up / 8  # what keeps going for eight cycles in the pen


def test_the_final_check_goes_down_the_gallery(tmp_path):
    run = vg.evolve(out=tmp_path / "run", generations=2, **QUICK | {"leaders": 2})
    leaders = json.loads((run.folder / "checkpoint.json").read_text())["leaders"]
    assert [own["id"] for own in leaders] == [own.id for own in run.front[:2]]
    assert run.check_of(run.front[0]) and run.winner in run.front[:2]


def test_a_body_that_lies_where_the_row_would_leaves_the_other_arrangements(tmp_path):
    scene = vg.VoxelScene().add_module((0, 0, 0)).add_module((0, 3, 0)).add_module((3, 0, 0))
    scene, _ = bodies.separate(scene, modules.module_cells(scene, "cube3"), "Loose")
    run = vg.evolve(scene, tmp_path / "run", generations=1, **QUICK | {"cubes": 2, "population": 16})
    assert run.winner.genome["places"] != "0,0,0 1,0,0"


def test_the_labs_own_cubes_are_used():
    for name, gain in (("Ada", 2e-6), ("Bo", 4e-6)):
        own = vg.load("cube").replace({"pneumatics.inflate_gain": gain})
        cube_library.user_library.put(cube_library.from_module(own, "cube1", name))
    preset = PRESETS["arrange"]
    assert len(preset.stage(None, preset.settings()).modules) == 2
    modules = preset.stage(None, preset.settings({"cubes": 3})).modules.values()
    assert [(own.name, own.inflate_gain) for own in modules] == [("Ada", 2e-6), ("Bo", 4e-6), ("", None)]


@pytest.mark.parametrize(
    ("scene", "settings", "reason"),
    [
        ("walker", {}, "two or more modules and nothing else"),
        ("worm", {"cubes": 6}, "has 5 cubes, not 6"),
        ("tentacle", {}, "Only pneumatic cubes"),
        ("worm", {"preset": "gait", "cubes": 5}, "for the method arrange"),
    ],
)
def test_what_cannot_be_arranged_is_refused(scene, settings, reason, tmp_path):
    with pytest.raises(vg.VoxelgaitError, match=reason):
        vg.evolve(scene, tmp_path / "run", **{"preset": "arrange"} | settings)
