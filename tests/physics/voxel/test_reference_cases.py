"""Imported scenes behave as in the C++ engines."""

import pytest

from benchmarks.accuracy import OWN_CASES, cases_in, run_case

CASES = cases_in(OWN_CASES)
# The 24 that meet the strict tolerance in float64.
OWN_STRICT = [
    "drop_and_settle", "cantilever_gravity", "cantilever_tip_force", "thermal_bar", "thermal_bar_capped",
    "two_material_bar", "bimorph", "friction_stick", "friction_slide", "self_collision", "drag_terminal",
    "swimmer", "voxel_stiffness", "voxel_stiffness_ignored", "plastic_bar",
]  # fmt: skip
OTHERS_STRICT = [
    "hopper", "land_stiffness_phaseoffset", "quadruped_land", "Example_1", "Example_no_actuation",
    "Example_stickyFloorBC", "Example_withPhaseOffset", "SampleSimulation", "base",
]  # fmt: skip


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_own_case(path):
    outcome = run_case(path, CASES[path])
    assert outcome.physical, outcome


def test_other_peoples_robots(reference):
    cases = {p: case for p, case in cases_in(reference / "voxelyze").items() if p.parent.name == "public"}
    outcomes = {path.stem: run_case(path, case) for path, case in cases.items()}
    assert len(outcomes) == 13
    assert {name: outcome for name, outcome in outcomes.items() if not outcome.physical} == {}


@pytest.mark.parametrize("name", OWN_STRICT)
def test_own_strict_case(name):
    path = OWN_CASES / f"{name}.vxa"
    outcome = run_case(path, CASES[path], "float64")
    assert outcome.strict, outcome


@pytest.mark.parametrize("name", OTHERS_STRICT)
def test_other_peoples_strict_case(reference, name):
    path = reference / "voxelyze" / "public" / f"{name}.vxa"
    outcome = run_case(path, cases_in(reference / "voxelyze")[path], "float64")
    assert outcome.strict, outcome
