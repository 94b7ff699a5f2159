"""Genetic programming. That it finds creatures which reach their goal is for benchmarks.programs to show."""

import json

import numpy as np
import pytest

import voxelgait as vg
from voxelgait.errors import FileError, SceneError
from voxelgait.optimize.programs.breeding import Breeder, places, with_values
from voxelgait.physics.graph.genes import Term, parse
from voxelgait.physics.graph.writing import as_line, as_text

SMALL = {"preset": "genes", "population": 12, "program": {"trials": 2}}
GROWS = "GDIVIDE SETP 0.2 1"
HOMING = f"PROG3 {GROWS} ELENGTH SETP 0 GT GETP 0.1 SMELL SETD SETP 0.1 SMELL 1"
BLIND = f"PROG2 {GROWS} ELENGTH SETP 0 GROUND"


def creature(genes=GROWS, duration=3):
    return vg.GraphScene(genes=genes, duration=duration, node_limit=8)


def test_whatever_is_bred_is_written_as_text_that_reads_back_the_same():
    breeder = Breeder(np.random.default_rng(0), range(4))
    tetrad = vg.load("tetrad")
    pool = [with_values(tetrad.program(), dict.fromkeys(tetrad.constants, 1e-7)), Term(0.0), Term("SMELL")]
    for step in range(300):
        mother, father = pool[step % len(pool)], pool[-1]
        pool += [breeder.program(), breeder.mutated(mother), breeder.crossed(mother, father)]
    assert all(parse(as_text(program)) == parse(as_line(program)) == program for program in pool)
    assert len(set(pool)) > 700


def test_crossover_invents_nothing_and_keeps_chemicals_in_their_places():
    breeder = Breeder(np.random.default_rng(0), range(4))
    mother, father = parse("SETP 0.1 7"), parse("PROG2 ADDPAR 0.2 8 SETD 0.3 9")
    children = [breeder.crossed(mother, father) for _ in range(200)]
    numbers = {(p.role, p.term.head) for child in children for p in places(child) if not p.term.arguments}
    assert numbers == {("chemical", n) for n in (0.1, 0.2, 0.3)} | {("value", n) for n in (7, 8, 9)}


def test_the_files_are_the_same_with_any_workers_and_after_resuming(tmp_path):
    request = SMALL | {"from_scene": False}
    vg.evolve(creature(), tmp_path / "whole", generations=4, workers=1, **request)
    vg.evolve(creature(), tmp_path / "parts", generations=2, workers=3, **request)
    vg.evolve(out=tmp_path / "parts", resume=True, generations=4)
    for name in ("history.csv", "best.json", "checkpoint.json"):
        assert (tmp_path / "whole" / name).read_bytes() == (tmp_path / "parts" / name).read_bytes()


def test_fitness_is_the_objective_less_the_size_penalty_and_the_winner_earns_it_again(tmp_path, history):
    limits = {"size_penalty": 0.25, "most_terms": 25, "trials": 1}
    request = SMALL | {"objective": "nodes", "program": limits, "from_scene": False}
    run = vg.evolve(creature(), tmp_path, generations=5, **request)
    best = vg.load(tmp_path / "best.json")
    terms = len(list(best.program().terms()))
    assert run.best_fitness == vg.simulate(best)["nodes"][-1] - 0.25 * terms > 1
    assert all(len(list(parse(row["genes"]).terms())) == int(row["terms"]) <= 25 for row in history(run))


def test_a_creature_that_follows_its_nose_beats_a_blind_runner_that_is_aimed_at_the_goal(tmp_path):
    def fitness(name, scene):
        run = vg.evolve(scene, tmp_path / name, generations=1, **SMALL | {"population": 3})
        return run.baselines["scene"]

    runner = creature(BLIND, 20)
    path = vg.simulate(runner)
    way = np.array([path["x"][-1], path["y"][-1]])
    aimed = runner.replace({"goal": (*(10 * way / np.linalg.norm(way)).tolist(), 0.15)})
    assert vg.simulate(aimed)["goal_distance"].min() < 5
    assert fitness("blind", aimed) < 3 and fitness("homing", creature(HOMING, 20)) > 8


def test_selection_improves_on_random_programs_for_a_chemical_that_most_of_them_lack(tmp_path):
    request = SMALL | {"objective": "total.p2", "from_scene": False, "population": 30}
    run = vg.evolve(creature(), tmp_path, generations=8, **request)
    assert run.curve[0].median < 1 and run.curve[-1].median > 4


def test_a_scene_is_the_start_with_its_constants_as_numbers(tmp_path, history):
    roller = vg.load("roller").replace({"duration": 2})
    run = vg.evolve(roller, tmp_path, generations=1, **SMALL)
    first = roller.replace({"genes": history(run)[0]["genes"], "constants": {}})
    assert np.array_equal(vg.simulate(first, 10)["x"], vg.simulate(roller, 10)["x"])
    assert (run.best_scene.physics, run.best_scene.node_limit) == (roller.physics, roller.node_limit)


@pytest.mark.parametrize(
    ("scene", "request_", "message"),
    [
        ("worm", {"method": "gp"}, "Only graph creatures have genes"),
        ("tetrad", {"method": "gp", "program": {"most_terms": 50}}, "program.most_terms is 50"),
        ("tetrad", {"program": {"trials": 2}}, "'program' is for the method gp"),
        ("tetrad", {"method": "gp", "robust": 2}, "the method gp evolves genes"),
        ("worm", {"objective": "approach"}, "needs the signal 'goal_distance'"),
    ],
)
def test_a_request_that_cannot_work_is_refused_before_anything_is_written(tmp_path, scene, request_, message):
    with pytest.raises(SceneError, match=message):
        vg.evolve(scene, tmp_path / "run", **request_)
    assert not (tmp_path / "run").exists()


def test_a_damaged_program_in_the_checkpoint_is_reported(tmp_path):
    vg.evolve(creature(), tmp_path, generations=1, **SMALL)
    saved = json.loads((tmp_path / "checkpoint.json").read_text())
    saved["search"]["population"][3]["genome"]["genes"] = "PROG2 ("
    (tmp_path / "checkpoint.json").write_text(json.dumps(saved))
    with pytest.raises(FileError, match="is damaged"):
        vg.evolve(out=tmp_path, resume=True, generations=2)
