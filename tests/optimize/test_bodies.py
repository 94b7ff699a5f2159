import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import voxelgait as vg
from voxelgait.errors import SceneError
from voxelgait.optimize.bodies import pareto, worlds
from voxelgait.optimize.bodies.builder import Builder
from voxelgait.optimize.bodies.encodings import ENCODINGS
from voxelgait.optimize.settings import BodySettings, Settings

TRAITS = ("shape", "material", "phase", "stiffness", "growth")
each_encoding = pytest.mark.parametrize("encoding", ENCODINGS)


def bodies(scene, count, from_drawn=False, **settings):
    builder, rng = Builder(scene, BodySettings(**settings), from_drawn), np.random.default_rng(0)
    traits = settings.get("traits", BodySettings().traits)
    built = (builder.build({trait: builder.encoding.random(rng) for trait in traits}) for _ in range(count))
    return [body for body in built if body is not None]


@pytest.fixture
def palette():
    return worlds.walking(None, Settings())


@each_encoding
@given(seed=st.integers(0, 2**32), size=st.tuples(*[st.integers(1, 4)] * 3))
def test_mutation_keeps_genes_plain_and_in_range_and_spares_the_parent(encoding, seed, size):
    coder, rng = ENCODINGS[encoding](size), np.random.default_rng(seed)
    genes = coder.random(rng) if seed % 2 else coder.blank()
    for _ in range(20):
        saved, parent = json.dumps(genes), genes
        genes = coder.mutated(parent, rng)
        assert json.dumps(parent) == saved
    field = coder.express(json.loads(json.dumps(genes)))
    assert field.shape == size and np.abs(field).max() <= 1


@each_encoding
def test_bodies_are_whole_grounded_large_enough_and_varied_in_every_trait(palette, encoding):
    made = bodies(palette, 40, encoding=encoding, traits=TRAITS)
    assert len(made) > 10
    for body in made:
        assert body.pieces.max() == 0 and body.cells[:, 2].min() == 0 and len(body) >= 30
        assert {"muscle", "counter"} & set(body.material.keys)
    for layer, low, high in [("phase", 0, 1), ("modulus", 5e3, 3.2e5), ("final_size", 0.5, 1.5)]:
        values = np.concatenate([body.layers[layer] for body in made])
        assert low <= np.nanmin(values) < np.nanmax(values) <= high


@each_encoding
@pytest.mark.parametrize("symmetry", ["x", "y", "xy"])
def test_symmetry_mirrors_every_trait(palette, encoding, symmetry):
    made = bodies(palette, 20, encoding=encoding, symmetry=symmetry, traits=TRAITS)
    assert made
    for body in made:
        for axis in ("xy".index(name) for name in symmetry):
            cells = body.cells.copy()
            cells[:, axis] = cells[:, axis].max() - cells[:, axis]
            assert body.moved_to(cells) == body


@each_encoding
def test_blank_genes_give_the_drawn_body_and_others_reshape_it(grub, encoding):
    builder = Builder(grub, BodySettings(encoding=encoding), from_drawn=True)
    assert builder.build({trait: builder.encoding.blank() for trait in BodySettings().traits}) == grub.voxels
    assert any((grub.voxels.find(body.cells) < 0).any() for body in bodies(grub, 10, True, encoding=encoding))


def test_selection_keeps_the_pareto_front_and_the_fittest():
    fitness_and_youth = np.array([[5, -9], [3, -2], [1, 0], [2, -2], [4, -9], [0, -9]])
    assert pareto.dominators(fitness_and_youth).tolist() == [0, 0, 0, 1, 1, 5]
    assert pareto.survivors(fitness_and_youth, 4) == [0, 1, 2, 4]


def test_no_body_is_scored_twice_even_when_they_run_out(script, tmp_path):
    batches = script(lambda scene, cycles: {"x": len(scene.voxels) * cycles})
    body = {"size": (3, 1, 1), "traits": ["shape", "material"], "encoding": "direct"}
    vg.evolve(out=tmp_path, preset="walking", body=body, population=8, generations=3, leaders=0)
    run = vg.evolve(out=tmp_path, resume=True, generations=14)
    scored = [scene.voxels for batch in batches for scene in batch]
    assert 40 < len(scored) == len(set(scored)) == run.evaluations <= 2 + 12 + 56  # those with a muscle


def test_the_front_trades_fitness_against_age_and_size(script, history, tmp_path):
    script(lambda scene, cycles: {"x": len(scene.voxels) ** 0.5 * cycles})
    run = vg.evolve(out=tmp_path, method="afpo", body={"also": ["few-voxels"]}, population=10, generations=8)
    assert len({member.features["few-voxels"] for member in run.front}) > 3
    assert max(member.fitness for member in run.front) == run.best_fitness
    rows = {row["id"]: row for row in history(run)}
    founded = {name: int(row["generation"]) - int(row["age"]) for name, row in rows.items()}
    assert all(founded[name] == founded[row["parents"]] for name, row in rows.items() if row["parents"])
    assert set(founded.values()) == set(range(1, 9))


def test_a_run_on_a_drawn_body_starts_with_that_body(grub, script, tmp_path):
    batches = script(lambda scene, cycles: {"x": cycles})
    vg.evolve(grub, tmp_path, preset="swimming", population=4, generations=1, workers=1)
    first = batches[0][0]
    assert first.voxels == grub.voxels and first.world.fluid_drag and not first.world.floor


def test_what_cannot_evolve_is_explained(grub, tmp_path):
    with pytest.raises(SceneError, match="Only voxel bodies"):
        vg.evolve("hanging-cable", tmp_path, preset="walking")
    with pytest.raises(SceneError, match="no body could move"):
        vg.evolve(grub.replace({"materials.soft.expansion": 0}), tmp_path, preset="walking")
    with pytest.raises(SceneError, match="for the method afpo"):
        vg.evolve(grub, tmp_path, body={"symmetry": "y"})
