from pathlib import Path

import numpy as np
import pytest

import voxelgait

INPUTS = Path(__file__).parents[2] / "fixtures" / "inputs"
SPECIMEN = "--gauge-length", 0.033, "--area", 18e-6


def test_a_pull_to_failure_is_right_at_small_strains(cli):
    words = "tensile", "ecoflex-00-50", INPUTS / "pull-to-failure.csv"
    fit = cli(*words, "--json").json
    assert np.interp([0.25, 1, 8], fit["strain"], fit["stress"]) == pytest.approx(
        [20e3, 85e3, 1.4e6], rel=0.05
    )
    assert [each["high"] for each in fit["ranges"]] == [0.25, 0.5, 1, 2, 5, 8]
    assert "25 to 50%" in cli(*words).out


@pytest.mark.parametrize("grade", [30, 50])
def test_real_ecoflex_is_followed_where_robots_work(cli, reference, grade):
    path = reference / "measured" / f"Ecoflex 00-{grade}.csv"
    strain, stress = np.loadtxt(path, delimiter=";", skiprows=18, usecols=(3, 4), encoding="latin-1").T
    fit = cli("tensile", "ecoflex-00-50", path, "--json").json
    at = np.array([0.25, 0.5, 1])
    measured = pytest.approx(1e6 * np.interp(at, strain, stress), rel=0.15)
    assert np.interp(at, fit["strain"], fit["stress"]) == measured
    stretch, (c10, c20, c30) = 1 + at, fit["yeoh"]
    invariant = stretch**2 + 2 / stretch - 3
    assert 2 * (stretch - stretch**-2) * (c10 + 2 * c20 * invariant + 3 * c30 * invariant**2) == measured


@pytest.mark.parametrize(
    ("name", "words", "c10"),
    [
        ("bluehill-bracket.csv", (), 20e3),
        ("bluehill-bracket.csv", ("--gauge-length", 0.03, "--area", 12e-6), 20e3),
        ("force-stroke.csv", SPECIMEN, 25e3),
        ("force-stroke.csv", ("--strain-column", "Stroke", "--column", "Force", *SPECIMEN), 25e3),
    ],
)
def test_tables_of_tensile_machines(cli, name, words, c10):
    fit = cli("tensile", "ecoflex-00-50", INPUTS / name, *words, "--json").json
    assert fit["yeoh"][0] == pytest.approx(c10, rel=0.002)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "--gauge-length"),
        (("--gauge-length", 0.033), "--area"),
        (("--gauge-length", 33, "--area", 18e-6), "at most 2 m"),
        (("--gauge-length", 0.033, "--area", "nan"), "above 0"),
    ],
)
def test_force_and_stroke_need_the_size_of_the_specimen(cli, words, message):
    done = cli("tensile", "ecoflex-00-50", INPUTS / "force-stroke.csv", *words)
    assert done.code == 1 and message in done.err


def test_the_rows_after_a_specimen_tears_are_left_out():
    stretch = np.linspace(1.05, 4, 60)
    stress = np.where(stretch < 3.51, 4e4 * (stretch - stretch**-2), 10.0)
    fit = voxelgait.fit_material(stretch - 1, stress)
    assert fit.yeoh[0] == pytest.approx(2e4) and "falls after 250% strain" in fit.notes[0]
    assert max(each.relative_rmse for each in fit.ranges) < 0.01
