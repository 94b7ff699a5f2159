"""Graph creatures and their genes, with real mouse events."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from voxelgait.physics.graph.scene import NODE_RADIUS


def test_kill_a_node_of_the_tetrad_and_see_it_grow_back(draft):
    d = draft("tetrad")
    d.play_until(lambda now: now["nodes"] == 4 and d.run.time > 20, speed=20)
    d.user.wait(lambda: d.run.time == d.run.film.frames[-1].time)
    d.keys("F")
    nodes = d.run.frame.shapes[0]
    row = nodes.centres[:, 2].argmax()
    victim = int(nodes.ids[row])
    d.click(nodes.centres[row])
    d.user.wait(lambda: f"node.{victim}.p3" in d.window.inspector.readout.values)

    d.keys("K")
    d.click(d.run.frame.shapes[0].centres[row])
    d.user.wait(lambda: len(d.run.frame.shapes[0].ids) == 3)
    assert victim not in d.run.frame.shapes[0].ids
    d.play_until(lambda now: len(d.run.frame.shapes[0].ids) == 4, speed=20)
    assert d.run.frame.shapes[0].ids.max() == 5
    assert d.run.frame.shapes[1].starts.shape == (6, 3), "a whole tetrahedron again"

    time = d.run.time
    d.press("Goal")
    here = np.array([*d.run.frame.focus[:2], NODE_RADIUS])
    d.drag(here, np.add(here, (1, 0, 0)))
    assert d.scene.goal == pytest.approx(np.add(here, (1, 0, 0)), abs=0.15)
    d.user.wait(lambda: np.allclose(d.run.frame.shapes[2].centres[0], d.scene.goal))
    assert d.run.time >= time, "the run goes on"


def test_draw_a_graph(draft):
    d = draft("graph")
    a, b, c = [(x, y, NODE_RADIUS) for x, y in ((0, 0), (2, 0), (1, 2))]
    d.keys("B")
    d.click(b)
    d.keys("L")
    d.click(a, b, b, c)  # the last click, in free space, makes a node too
    d.drag(c, a)
    assert [(edge.first, edge.second) for edge in d.scene.edges.values()] == [
        ("1", "2"),
        ("2", "3"),
        ("3", "1"),
    ]
    d.click(a, b)
    assert len(d.scene.edges) == 3 and "joined already" in d.said[-1]
    d.keys("Esc", "E")
    d.click(c)
    assert (len(d.scene.nodes), len(d.scene.edges)) == (2, 1)


def test_genes_are_coloured_explained_and_faulted_in_place(draft):
    d = draft("graph")
    panel, source = d.editor.genes, d.editor.genes.source
    d.user.click(source)
    d.keys("Ctrl+A")
    source.insertPlainText("< 🐛\nGETP > PROG2 (\n  SMEL 1 )")
    d.user.wait(lambda: panel.fault)
    assert panel.complaint.text().startswith("Line 3, column 3") and "SMELL" in panel.complaint.text()
    assert "SMEL" in [mark.cursor.selectedText() for mark in source.extraSelections()]
    comment, instruction, *_ = source.document().findBlockByNumber(1).layout().formats()
    assert (comment.start, comment.length, instruction.start, instruction.length) == (0, 6, 7, 5)
    assert comment.format.foreground() != instruction.format.foreground()
    assert panel.help.text().startswith("PROG2 ( a b )")

    d.keys("Ctrl+A")
    QTest.keyClicks(source, "ADDPAR ( 0 $rate )")
    d.user.wait(lambda: panel.fault and "$rate" in panel.fault.cause)
    d.press("Define it")
    assert panel.fault is None and not d.scene.remarks()
    assert d.scene.genes == "ADDPAR ( 0 $rate )"


def test_half_typed_genes_do_not_end_a_run_and_reload_reads_the_file(draft, answers, tmp_path):
    d = draft("divider")
    panel, original = d.editor.genes, d.scene.genes
    d.play_until(lambda now: True, speed=1)
    d.user.click(panel.source)
    panel.source.appendPlainText("(")
    d.user.wait(lambda: panel.fault)
    d.keys("Ctrl+End", "Space", "G", "D")
    d.user.wait(lambda: panel.source.completing)
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Return)
    assert panel.source.toPlainText().endswith("( GDIVIDE (  )")
    assert d.run.live and d.scene.genes == original

    file = tmp_path / "mine.gene"
    answers.give(file)
    d.press("Save the genes as a file")
    assert file.read_text().endswith("GDIVIDE (  )")
    file.write_text("SETP ( 0.7 2 )")
    d.keys("Shift+F5")
    assert panel.source.toPlainText() == d.scene.genes == "SETP ( 0.7 2 )"
    d.user.wait(lambda: d.run.values().get("total.p7") == 2)
