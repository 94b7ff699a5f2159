import csv

import numpy as np
import pytest

import voxelgait as vg
from voxelgait.io import cube_library
from voxelgait.jobs import Progress
from voxelgait.optimize import leaders
from voxelgait.optimize.arrangements import shapes
from voxelgait.optimize.arrangements.breeding import Breeder
from voxelgait.optimize.arrangements.kit import Kit
from voxelgait.optimize.arrangements.niche import Niche
from voxelgait.optimize.arrangements.roster import Roster
from voxelgait.optimize.arrangements.search import BATCH, PLACES, ArrangementSearch
from voxelgait.optimize.arrangements.surrogate import promising
from voxelgait.optimize.gaits.evaluation import Evaluator
from voxelgait.optimize.presets import PRESETS
from voxelgait.optimize.records import Candidate
from voxelgait.optimize.scoring import BARRED, Score, Scorer
from voxelgait.optimize.space import Space
from voxelgait.optimize.workers import Workers
from voxelgait.physics.variants import Check, Rerun
from voxelgait.physics.voxel.editing import bodies, modules
from voxelgait.physics.voxel.mechanics import Mechanics

QUICK = {"preset": "arrange", "cubes": 3, "population": 32, "leaders": 0, "cycles": 1}


@pytest.mark.parametrize(("symmetries", "count"), [(shapes.TURNS_AND_MIRRORS, 12), (shapes.TURNS, 18)])
def test_five_cubes_on_a_table_make_the_pentominoes(symmetries, count):
    rng = np.random.default_rng(0)
    assert len({shapes.name_of(shapes.grown(5, 1, rng), symmetries) for _ in range(800)}) == count


def test_what_would_topple_or_is_in_pieces_does_not_stand():
    assert shapes.stands(shapes.read("0,0,0 1,0,0 0,0,1"))
    assert not shapes.stands(shapes.read("0,0,0 0,0,1 1,0,1 2,0,1"))
    assert not shapes.stands(shapes.read("0,0,0 1,1,0"))


def test_only_a_cube_with_air_beneath_it_overhangs():
    assert shapes.overhanging(shapes.read("0,0,0 0,0,1 0,0,2")) == 0
    assert shapes.overhanging(shapes.read("0,0,1 1,0,1 1,0,0 1,1,1 0,0,2")) == 2 / 5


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


def test_shifted_gaits_cross_as_if_they_were_in_step():
    space, rng = Space(vg.load("worm")), np.random.default_rng(0)
    parents = rng.random((200, len(space)))
    mates = space.fold(parents + rng.random((200, 1)) * space.wraps)  # the same gaits, begun later
    children = Breeder(space).crossed(parents, mates, rng)
    assert np.abs(space.offset(parents, children)).max() < 0.2


def test_an_arrangement_remembers_its_best_tries_with_their_heights():
    niche = Niche(places="0,0,0 1,0,0")
    for heights in np.random.default_rng(0).permutation(480).reshape(-1, BATCH):
        niche = niche.knowing(heights[:, None] / 480, heights)
    assert niche.heights == tuple(range(479, 79, -1))
    assert niche.points == tuple((own / 480,) for own in niche.heights)


def test_an_arrangement_contends_with_its_best_gait_and_two_clearly_slower_ones():
    niche = Niche(places="0,0,0 1,0,0")
    for fitness in (10, 20, 30, 25, 36, 37, 39.5, 40):
        niche = niche.offered(Candidate(id=0, generation=1, genome={}, score=Score(fitness=fitness)))
    assert [own.fitness for own in niche.contenders()] == [40, 37, 30]


def penned(row, room):
    """Three cubes, with a wall so far from each end."""
    edge = 3 * row.voxel_size
    ends = {"back": -room - 0.05, "front": 3 * edge + room + 0.05}
    walls = {key: {"centre": (x, edge / 2, 0.05), "size": (0.1, 1, 0.1)} for key, x in ends.items()}
    return row.replace({"world.obstacles": walls})


def history_of(run):
    with (run.folder / "history.csv").open() as history:
        return list(csv.DictReader(history))


@pytest.mark.parametrize(("screening", "factor"), [(8, 2), (1, 1)])
def test_tries_are_drafts_and_scores_are_of_the_true_robot(tmp_path, screening, factor):
    run = vg.evolve(out=tmp_path / "run", generations=1, screening=screening, **QUICK)
    assert {row["screen_factor"] for row in history_of(run)} == {str(factor)}
    assert 0 < sum(bool(row["fitness"]) for row in history_of(run)) < BATCH
    assert (run.best_scene.solver, run.best_scene.materials) == (run.scene.solver, run.scene.materials)


def test_a_draft_has_the_same_masses_and_crawls_alike_in_half_the_steps():
    worm = vg.load("magnet-worm")
    runs = true, draft = worm.simulation(), worm.drafted(2).simulation()
    for run in runs:
        run.advance_to(6)
    assert np.array_equal(Mechanics(draft.scene).mass, Mechanics(worm).mass)
    assert draft.scene.time_step() == 2 * worm.time_step()
    assert draft.steps == pytest.approx(true.steps / 2, rel=0.001)
    assert draft.read(["x", "joints"]) == pytest.approx(true.read(["x", "joints"]), rel=0.15)


def test_a_longer_step_that_is_unstable_is_not_used(tmp_path):
    row = PRESETS["arrange"].stage(None, PRESETS["arrange"].settings({"cubes": 3}))
    row = row.replace({f"materials.{key}.viscosity": 1 for key in row.materials})  # a draft gains no room
    run = vg.evolve(row, tmp_path / "run", generations=1, **QUICK)
    assert run.curve[0].screen_factor == 1 and run.best_fitness > 0


def test_a_try_that_is_already_the_true_run_is_not_repeated(tmp_path):
    run = vg.evolve(out=tmp_path / "run", generations=1, screening=1, objective="left", **QUICK)
    assert run.front and run.simulations == QUICK["population"]


def test_a_run_in_which_every_try_fails_says_why(tmp_path):
    run = vg.evolve(out=tmp_path / "run", generations=1, max_pull=1e-6, **QUICK | {"population": 16})
    assert not run.front and "It pulls on a joint" in run.warning


def test_a_young_arrangement_gets_one_batch_at_a_time_and_an_old_one_several():
    settings = PRESETS["arrange"].settings({"cubes": 2})
    pair = PRESETS["arrange"].stage(None, settings)
    roster, rng = Roster(pair, Kit(pair), settings, travels=True), np.random.default_rng(0)
    row, tower = roster.chosen(2, rng)
    best = Candidate(id=0, generation=1, genome={}, score=Score(fitness=1))
    roster.niches[tower] = roster.niches[tower].offered(best)
    assert roster.chosen(2, rng) == [tower, row]
    roster.niches[tower] = roster.niches[tower].model_copy(update={"batches": 10})
    assert roster.chosen(4, rng) == [tower] * 4


@pytest.mark.parametrize(("travels", "tee_goes"), [(True, True), (False, False)])
def test_more_is_expected_of_a_traveller_that_overhangs(travels, tee_goes):
    settings = PRESETS["arrange"].settings({"cubes": 4})
    row = PRESETS["arrange"].stage(None, settings)
    roster = Roster(row, Kit(row), settings, travels)
    square, tee = "0,0,0 1,0,0 0,0,1 1,0,1", "0,0,1 1,0,1 1,0,0 2,0,1"
    for places, fitness in ((square, 1), (tee, 0.8)):
        best = Candidate(id=0, generation=1, genome={}, score=Score(fitness=fitness))
        roster.niches[places] = Niche(places=places, batches=50, records=(best,))
    roster.niches |= {str(n): Niche(places=square, batches=1) for n in range(20)}  # leaves no room for more
    assert roster.chosen(1, np.random.default_rng(0)) == [tee if tee_goes else square]


def test_the_surrogate_learns_which_tries_deceived():
    settings = PRESETS["arrange"].settings({"cubes": 3, "layers": 1, "population": 16})
    search = ArrangementSearch(penned(PRESETS["arrange"].stage(None, settings), 0.03), settings)
    with Workers(1) as workers:
        gaits = search.step(1, workers, Progress()).candidates
    [niche] = search.state()["niches"].values()
    best_try = max(gaits, key=lambda own: own.screened)
    assert best_try.fitness < 0.8 * best_try.screened
    assert best_try.screened not in niche["heights"]
    assert all(own.screened in niche["heights"] for own in gaits if not own.score)


def test_refine_keeps_from_the_gallery_what_does_not_hold_at_twice_the_resolution(tmp_path, monkeypatch):
    refined = QUICK | {"generations": 1, "refine": True, "population": 16}
    [robot] = vg.evolve(out=tmp_path / "run", **refined).front
    assert robot.score.finer == pytest.approx(robot.fitness, rel=0.25)
    monkeypatch.setattr(leaders, "TOLERANCE", 0.99 * abs(robot.score.finer / robot.fitness - 1))
    strict = vg.evolve(out=tmp_path / "strict", **refined)
    assert robot not in strict.front and "does not hold" in history_of(strict)[robot.id]["fault"]


def test_a_run_ends_with_a_gallery_and_build_sheets_and_resumes_exactly(tmp_path):
    run = vg.evolve(out=tmp_path / "whole", generations=3, **QUICK)
    tried = {row["places"] for row in history_of(run)}
    assert (
        len({shapes.name_of(shapes.read(own), shapes.TURNS_AND_MIRRORS) for own in tried}) == len(tried) > 1
    )
    assert run.front[0] == run.winner and (run.folder / "gallery.png").stat().st_size > 5000
    assert len(list(run.folder.glob("build-sheet-*.pdf"))) == len(run.front)
    trace = run.best_scene.simulation().sample([2, 4, 6, 10], ["x", "y", "pieces"])
    halves = np.linalg.norm(np.diff(np.c_[trace["x"], trace["y"]][[0, 2, 3]], axis=0), axis=1) / 2
    assert halves.min() == pytest.approx(run.best_fitness, rel=0.01)
    assert trace["pieces"].tolist() == [1] * 4
    vg.evolve(out=tmp_path / "halves", generations=1, **QUICK)
    (outdated := tmp_path / "halves" / f"build-sheet-{len(run.front) + 1}.pdf").touch()
    assert vg.evolve(out=tmp_path / "halves", resume=True, generations=3).front == run.front
    assert not outdated.exists()


def test_a_robot_that_stops_after_the_scored_cycles_loses_its_score():
    settings = PRESETS["arrange"].settings({"cubes": 3, "layers": 1, "population": 16})
    row = PRESETS["arrange"].stage(None, settings)

    def best_of_a_generation(scene):
        search = ArrangementSearch(scene, settings)
        with Workers(1) as workers:
            search.step(1, workers, Progress())
        return search.front()[0]

    best = best_of_a_generation(row)
    assert best.fitness > 0.003
    run_up = 6 * best.fitness  # three cycles, and room to swell
    pen = penned(row, run_up)
    gait = {path: value for path, value in best.genome.items() if path != PLACES}
    with Workers(1) as workers:
        [free], [caught] = (
            Evaluator(own, settings, Scorer(own, settings)).simulate([gait], 1, workers, Progress())
            for own in (row, pen)
        )
    assert caught.fitness > 0.99 * free.fitness  # in a try it has not met the wall yet
    for_eight_cycles = run_up / 8
    assert best_of_a_generation(pen).fitness < 1.1 * for_eight_cycles


def test_the_final_check_begins_with_the_gallerys_first_and_its_winner_is_in_the_gallery(tmp_path):
    run = vg.evolve(out=tmp_path / "run", generations=2, **QUICK | {"leaders": 2})
    assert run.checks[0][0] == run.front[0]
    assert len(list(run.folder.glob("build-sheet-*.pdf"))) == len(run.gallery)
    slower = run.front[0].model_copy(update={"id": -1, "score": Score(fitness=0.999 * run.front[0].fitness)})
    run.checks = [(slower, Check("", "", (Rerun("as it is", 1, 0),)))]  # as if only a slower gait held
    assert run.gallery == [run.front[0], slower, *run.front[1:]]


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
