"""From real PDFs, filled in and spoilt, to a response sheet and marks."""

import csv
import json

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from pypdfium2 import PdfDocument

from studykit.cli.main import cli
from tests.scan.paper import Sheet, photographed, scanned

DECK = """\
## Sum {#sum}
```given
a = randint(21, 89)
```
Q: What is @{a} plus 0.5, negated?
```answer
number s = -(a + 0.5)
verify -0.5 - a
```

Q: Is @{a} even?
```answer
choice c = {"Yes": a / 2 == floor(a / 2), "No": a / 2 != floor(a / 2)}
```

Q: Twice @{a}?
```answer
integer d = 2 * a
```
"""
QUIZ = 'seed = 123456789012345\nroster = "roster.csv"\nspace = 9\nquestions = ["deck.md"]\n'


def run(*arguments, code=0):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def export(folder, name="papers", extra="", more=""):
    (folder / "deck.md").write_text(DECK + more)
    (folder / "roster.csv").write_text("id,name\n1,One\n2,Two\n3,Three\n")
    (folder / "quiz.toml").write_text(extra + QUIZ)
    run("export", folder / "quiz.toml", "--to", "pdf", "-o", folder / name)
    versions = json.loads((folder / name / "manifest.json").read_text())["versions"]
    keys = list(csv.DictReader((folder / name / "instructor/keys.csv").open(encoding="utf-8-sig")))
    rng = np.random.default_rng(1)
    return [
        (
            Sheet(folder / name / each["paper"], each["boxes"], rng),
            [k["key"] for k in keys if k["version"] == each["code"]],
        )
        for each in versions
    ]


def scan(folder, pages, name="scans.pdf"):
    rng = np.random.default_rng(2)
    first, *rest = (page if isinstance(page, Image.Image) else scanned(page, rng) for page in pages)
    first.save(folder / name, save_all=bool(rest), append_images=rest)
    said = run("scan", folder / "papers/manifest.json", folder / name, "-o", folder / "scanned")
    return said, {row["student"]: row for row in table(folder / "scanned/responses.csv")}


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("extra", ["", "answer_sheet = true\n"])
def test_only_what_is_certain_is_settled_and_the_rest_waits_for_a_person(tmp_path, extra):
    (one, right), (two, keys), (three, others) = export(tmp_path, extra=extra)
    one.write("q1a", right[0]), one.fill("q1b", right[1]), one.write("q1c", right[2])
    two.write("q1a", keys[0].lstrip("-")), two.fill("q1b", wrong := "AB"[keys[1] == "A"])
    three.write("q1a", others[0], struck=True), three.fill("q1b", others[1], crossed=True)
    three.write("q1c", others[2])
    said, rows = scan(tmp_path, [page for sheet in (two, three, one) for page in sheet.pages][::-1])

    def answers(student):
        return [rows[student][column].lstrip("'") for column in ("q1a", "q1b", "q1c", "unsettled")]

    assert answers("1") == [*right, ""] and "Missing" not in said and "Not used" not in said
    assert answers("2") == ["", wrong, "", "q1a"]
    assert answers("3") == ["", "", others[2], "q1a q1b"]
    run("grade", tmp_path / "papers", tmp_path / "scanned/responses.csv", "-o", tmp_path / "marks")
    assert [row["total"] for row in table(tmp_path / "marks/gradebook.csv")] == ["3", "0", "1"]
    assert (tmp_path / "marks/review.csv").read_text().count("left this for a person") == 3


@pytest.mark.parametrize("extra", ["", "answer_sheet = true\n", 'cover = "Good luck."\n'])
def test_every_paper_says_once_to_write_inside_the_boxes(tmp_path, extra):
    export(tmp_path, extra=extra)
    with PdfDocument(next((tmp_path / "papers/student").glob("*.pdf"))) as paper:
        text = " ".join(page.get_textpage().get_text_range() for page in paper)
    assert text.count("Write each answer inside its box") == 1


def test_missing_repeated_and_foreign_pages_are_named_and_a_later_scan_adds_to_the_folder(tmp_path):
    (foreign, _), *_ = export(tmp_path, "other", 'title = "Another quiz"\n')
    (one, right), _, _ = export(tmp_path)
    one.write("q1a", right[0]), one.write("q1c", right[2])
    assert len(one.pages) == 2
    doodle = np.ones_like(one.pages[0])
    doodle[900:910, 300:1200] = 0
    said, rows = scan(tmp_path, [one.pages[0], foreign.pages[0], one.pages[0], doodle, np.ones_like(doodle)])
    for words in (
        "Missing: page 2 of",
        "every page of",
        "(Two)",
        "page 2. It is from another export",
        "1 blank",
    ):
        assert words in said
    assert "Repeated: scans.pdf, page 3" in said and "page 4. No page code" in said
    assert list(rows) == ["1"] and "q1c" in rows["1"]["unsettled"]
    said, rows = scan(tmp_path, [photographed(one.pages[1], np.random.default_rng(3))], "photo.jpg")
    assert (rows["1"]["q1c"], rows["1"]["unsettled"]) == (right[2], "") and "Missing: page 2" not in said


def test_a_page_whose_box_is_torn_away_is_not_taken_for_a_blank(tmp_path):
    (one, _), *_ = export(tmp_path, extra="answer_sheet = true\n")
    one.pages[0][330:] = 1
    assert scan(tmp_path, one.pages[:1])[1]["1"]["unsettled"] == "q1a q1b q1c"


def test_an_edited_sheet_is_not_replaced_and_an_unreadable_file_is_named(tmp_path):
    (one, _), *_ = export(tmp_path)
    scan(tmp_path, one.pages)
    (tmp_path / "notes.heic").write_bytes(b"not a picture")
    arguments = "scan", tmp_path / "papers", tmp_path / "notes.heic", "-o", tmp_path / "scanned"
    assert "notes.heic cannot be read" in run(*arguments, code=1)
    (sheet := tmp_path / "scanned/responses.csv").write_text("my own work")
    assert "has been edited" in run(*arguments, code=1) and sheet.read_text() == "my own work"
