from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from voxelgait.errors import VoxelgaitError
from voxelgait.physics.trace import Trace
from voxelgait.workflows.charts import chart_of, save_chart

STEPS = np.linspace(0, 1, 5)
TRACE = Trace(STEPS, {"p": 40e3 * STEPS, "bend": np.pi / 2 * STEPS, "x": 0.02 * STEPS, "z": -0.01 * STEPS})
UNITS = {"p": "Pa", "bend": "rad", "x": "m", "z": "m"}


def test_values_are_in_the_units_that_the_labels_name():
    earlier = Trace(STEPS, {"p": 20e3 * STEPS, "z": 0.005 * STEPS})
    chart = chart_of(TRACE, ["x", "bend", "z"], UNITS, against="p", others={"before": earlier})
    assert [chart.x_label, *(g.label for g in chart.graphs)] == [
        "p (kPa)",
        "Displacement (mm)",
        "Bend angle (°)",
    ]
    assert [curve.label for curve in chart.curves] == ["x", "z", "z, before", ""]
    ends = [(curve.x[-1], curve.y[-1]) for curve in chart.curves]
    np.testing.assert_allclose(ends, [(40, 20), (40, -10), (20, 5), (40, 90)])


def test_labels_stay_text_as_typed(tmp_path):
    typed = ["$5 & <b>$6", "Druck ü", "Weg", "_first", "a_b^2"]
    chart = chart_of(TRACE, ["x", "z"], UNITS).relabelled(typed[2:3], typed[3:])
    chart = replace(chart, title=typed[0], x_label=typed[1], width=0.127, height=0.0508)
    for suffix in ("svg", "pdf", "png"):
        save_chart(tmp_path / f"a.{suffix}", chart)
    assert set(typed) <= {each.text for each in ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")}
    pdf = (tmp_path / "a.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/ToUnicode" in pdf and b"/Type3" not in pdf
    assert Image.open(tmp_path / "a.png").size == (1500, 600)


def test_what_cannot_be_drawn_is_refused(tmp_path):
    chart = chart_of(TRACE, ["x"], UNITS)
    for attempt, cause in (
        (lambda: chart_of(TRACE, [], UNITS), "nothing to plot"),
        (lambda: chart_of(TRACE, ["x"], UNITS, against="q"), "no signal 'q'"),
        (lambda: save_chart(tmp_path / "a.eps", chart), "must end in"),
        (lambda: save_chart(tmp_path / "a.pdf", replace(chart, width=89)), "40 to 500 mm"),
    ):
        with pytest.raises(VoxelgaitError, match=cause):
            attempt()
    assert not list(tmp_path.iterdir())
