"""The boxes that faint lines part into cells: a matrix's grid, and an interval's two ends."""

import json

import numpy as np

from tests.scan.paper import Sheet
from tests.scan.test_scan import run, scan, table

DECK = """\
## Shapes
Q: Give them.
```answer
matrix m = [[1, 2], [3, 4]]
interval i = [1, 2]
interval j = [3, 4]
```
"""


def test_an_empty_grid_is_blank_and_one_with_writing_is_not(tmp_path):
    (tmp_path / "deck.md").write_text(DECK)
    run("export", tmp_path / "deck.md", "--to", "pdf", "--versions", 3, "-o", tmp_path / "papers")
    pages = []
    for paper in json.loads((tmp_path / "papers/manifest.json").read_text())["versions"]:
        sheet = Sheet(tmp_path / "papers" / paper["paper"], paper["boxes"], np.random.default_rng(1))
        sheet.write("q1a3", "3")
        pages += sheet.pages
    scan(tmp_path, pages)
    rows = (tmp_path / "scanned/responses.csv").read_text().splitlines()[1:]
    assert [row.rpartition(",")[2] for row in rows] == ["q1a3"] * 3


def test_each_cell_is_read_by_itself_and_only_a_right_answer_is_settled(tmp_path):
    deck = DECK.replace("[[1, 2], [3, 4]]", "[[25, 47]]").replace("[1, 2]", "[-5.7, -2.4]")
    (tmp_path / "deck.md").write_text(deck.replace("[3, 4]", "[-5.7, 2.4]"))
    run("export", tmp_path / "deck.md", "--to", "pdf", "--versions", 1, "-o", tmp_path / "papers")
    (paper,) = json.loads((tmp_path / "papers/manifest.json").read_text())["versions"]
    sheet = Sheet(tmp_path / "papers" / paper["paper"], paper["boxes"], np.random.default_rng(1))
    for answer, ends in {"q1a1": ("25", "47"), "q1a2": ("-5.7", "-2.4"), "q1a3": ("-5.7", "-2.4")}.items():
        sheet.write(answer, ends[0])
        sheet.write(answer, ends[1], start=0.55)
    (row,) = scan(tmp_path, sheet.pages)[1].values()
    assert (row["q1a1"], row["q1a2"], row["unsettled"]) == ("[25, 47]", "(-5.7, -2.4)", "q1a3")
    assert '"(-5.7, -2.4)", ""]}' in (tmp_path / "scanned/scan.json").read_text()


def test_a_stroke_along_a_printed_line_is_left_for_a_person(tmp_path):
    (tmp_path / "deck.md").write_text(
        DECK.replace("[1, 2]\n", "[25, 47]\n").replace("[3, 4]\n", "[25, 47]\n")
    )
    run("export", tmp_path / "deck.md", "--to", "pdf", "--versions", 2, "-o", tmp_path / "papers")
    pages, papers = [], json.loads((tmp_path / "papers/manifest.json").read_text())["versions"]
    for paper, spoilt in zip(papers, (False, True), strict=True):
        sheet = Sheet(tmp_path / "papers" / paper["paper"], paper["boxes"], np.random.default_rng(1))
        for answer, share in (("q1a2", 0), ("q1a3", 0.5)):
            sheet.write(answer, "25")
            sheet.write(answer, "47", start=0.55)
            if spoilt:
                sheet.upright(answer, share)
        pages += sheet.pages
    scan(tmp_path, pages)
    assert [row["unsettled"] for row in table(tmp_path / "scanned/responses.csv")] == ["", "q1a2 q1a3"]
