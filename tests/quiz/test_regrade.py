"""Regrading, returns and the LMS's files, against answers worked out from the printed papers."""

import json
import re
import shutil
from math import sqrt
from pathlib import Path
from zipfile import ZipFile

import pypdfium2
import pytest

from studykit.quiz.choices import Choices
from studykit.quiz.manifest import read_manifest
from studykit.quiz.responses import Response
from studykit.quiz.scoring import score_paper
from tests.decks import in_parts

DECK = """\
# T
## Standard error {#se}
```given
s = randint(10, 90)
n = randint(5, 30)
```
A sample of @{n} has standard deviation @{s}.

Q: Find the standard error of the mean.
```answer
number se = KEY
require se > 9
slip se = s / n: Take the root.
```
A: Worked: @{se}

Q: Find the margin of three standard errors.
```answer
number m = 3 * se
```
A: @{m}
"""
RIGHT, WRONG = "s / sqrt(n)", "s / sqrt(n - 3)"
ROSTER = "id,name\n" + "".join(f"s{n},Name{n}\n" for n in range(8))


def printed(desk, key=RIGHT, *options, roster=ROSTER, deck=DECK):
    """Each student's id, with the n, s and options that their paper shows."""
    desk.write("d.md", deck.replace("KEY", key))
    desk.export("d.md", "--roster", desk.write("roster.csv", roster), *options, versions=1)
    papers = {}
    for version in desk.manifest()["versions"]:
        text = (desk.folder / "out" / version["paper"]).read_text("utf-8")
        n, s = map(int, re.search(r"sample of (\d+) has standard deviation (\d+)", text).groups())
        shown = re.findall(r"\*\*(.)\.\*\* \$([\d.]+)\$", text)[:4]
        papers[version["student"]["id"]] = n, s, {letter: float(value) for letter, value in shown}
    return papers


def sheet(desk, rows, header="student,q1a,q1b", name="sheet.csv"):
    codes = {each["student"]["id"]: each["code"] for each in desk.manifest()["versions"] if each["student"]}
    lines = (",".join(map(str, (*row, codes[str(row[0])]))) for row in rows)
    return desk.write(name, "\n".join([f"{header},version", *lines]))


def grade(desk, choices=None, *options, sheets=("sheet.csv",), status=0):
    if choices is not None:
        (desk.folder / "marks").mkdir(exist_ok=True)
        desk.write("marks/choices.toml", choices)
    desk.said = desk.run("grade", "out", *sheets, "-o", "marks", "--force", *options, status=status).stderr
    return [] if status else [(row["q1a"], row.get("q1b")) for row in desk.rows("marks/gradebook.csv")]


def working(papers, se, figures=5):
    values = {who: se(n, s) for who, (n, s, _) in papers.items()}
    return [(who, f"{value:.{figures}g}", f"{3 * value:.5g}") for who, value in values.items()]


def right(n, s):
    return s / sqrt(n)


def without_text(desk):
    """As the first release wrote a manifest."""
    data = desk.manifest()
    for variant in (q["variant"] for version in data["versions"] for q in version["questions"]):
        variant.update(stem="", parts=[part | {"front": "", "back": ""} for part in variant["parts"]])
    desk.write("out/manifest.json", json.dumps(data))


@pytest.mark.parametrize("textless", [False, True])
def test_a_corrected_key_keeps_the_numbers_that_its_require_would_now_pass_over(desk, textless):
    papers = printed(desk, "s / sqrt(n - 4) * 2")
    assert any(right(n, s) <= 9 for n, s, _ in papers.values())
    if textless:
        without_text(desk)
    rows = working(papers, right)
    rows[-1] = working(papers, lambda n, s: s / n)[-1]
    sheet(desk, rows)
    assert grade(desk)[:-1] == [("0", "0")] * 7
    desk.write("d.md", DECK.replace("KEY", RIGHT))
    assert grade(desk, 'corrected = ["d.md"]') == [("1", "1")] * 7 + [("0", "1")]
    assert [(row["student"], row["change"]) for row in desk.rows("marks/changes.csv")] == [
        (f"s{n}", "2") for n in range(7)
    ]
    assert ("not the wording" in desk.said) == textless
    grade(desk)
    assert "No mark moved" in desk.said


def test_a_corrected_key_keeps_the_numbers_that_were_drawn_after_a_require_that_draws(desk):
    deck = DECK.replace("```given\n", "```given\nrequire randint(1, 2) == 1\n")
    papers = printed(desk, WRONG, deck=deck)
    sheet(desk, working(papers, right))
    desk.write("d.md", deck.replace("KEY", RIGHT))
    assert grade(desk, 'corrected = ["d.md"]') == [("1", "1")] * 8


@pytest.mark.parametrize(("choices", "paid"), [("", ["0", "1"]), ("follow_through = true", ["1", "0"])])
def test_one_option_pays_after_a_wrong_answer_that_is_no_slip(desk, choices, paid):
    parts = ("number a = 7", 'choice side = {"Above zero": a > 0, "Below zero": a < 0}')
    text = in_parts(*parts)
    roster = desk.write("roster.csv", "id,name\ns0,A\ns1,B\n")
    desk.export(desk.write("d.md", f"# X\n## Y\n{text}"), "--roster", roster, versions=1)
    sheet(desk, [("s0", "-3", "Below zero"), ("s1", "-3", "Above zero")])
    assert [side for _, side in grade(desk, choices)] == paid


def test_points_given_by_the_old_key_stand_and_are_listed(desk):
    rows = working(printed(desk, "2 * s"), right)
    sheet(desk, [(*rows[0], 0), (*rows[1], 1), ("s2", "what", "-", 0)], "student,q1a,q1b,q1a_points")
    desk.write("d.md", DECK.replace("KEY", RIGHT))
    assert [a for a, _ in grade(desk, 'corrected = ["d.md"]')] == ["0", "1", "0"]
    assert [r["student"] for r in desk.rows("marks/review.csv") if r["problem"] == "points by hand"] == ["s0"]


def test_a_manifest_of_the_first_release_is_regraded_and_returned(desk):
    shutil.copytree(Path(__file__).parent / "released", desk.folder, dirs_exist_ok=True)
    desk.write("d.md", (desk.folder / "d.md").read_text("utf-8").replace("(a + b) / 2", "a + b"))
    second = re.findall(r"(\d+) and (\d+)", next(desk.folder.glob("out/student/*-B-*")).read_text("utf-8"))[0]
    sheet(desk, [(1001, 63 + 58), (1002, sum(map(int, second)) / 2)], "student,q1a")
    assert grade(desk, 'corrected = "d.md"', "--returns", "html") == [("1", None), ("0", None)]
    assert [row["change"] for row in desk.rows("marks/changes.csv")] == ["-1", "1"]
    assert "on your paper" in (desk.folder / "marks/returns/Student-A-1001.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("old", "new", "textless"),
    [
        ("randint(5, 30)", "randint(6, 40)", False),
        ("randint(5, 30)", "randint(6, 40)", True),
        ("the mean.", "the total.", False),
        ("3 * se", "3 * se decimals 1", False),
        ("number m = 3 * se", "number m = 3 * se\nnumber k = 4 * se", True),
    ],
)
def test_an_edit_to_what_was_printed_is_refused(desk, old, new, textless):
    sheet(desk, working(printed(desk), right))
    if textless:
        without_text(desk)
    desk.write("d.md", DECK.replace("KEY", RIGHT).replace(old, new))
    grade(desk, 'corrected = ["d.md"]', status=1)
    assert "changes what paper" in desk.said and not (desk.folder / "marks/gradebook.csv").exists()


def test_options_are_judged_as_printed_and_a_paper_with_no_right_one_waits(desk):
    papers = printed(desk, "s / n * 5", "--multiple-choice")
    desk.write("d.md", DECK.replace("KEY", "s / n").replace("se = s / n:", "se = s:").replace("> 9", "> 0"))
    keys = {
        who: next((letter for letter, v in shown.items() if v == float(f"{s / n:.3g}")), "")
        for who, (n, s, shown) in papers.items()
    }
    assert 0 < sum(map(bool, keys.values())) < len(keys)
    sheet(desk, [(who, letter or "A", "-") for who, letter in keys.items()])
    assert [a for a, _ in grade(desk, 'corrected = ["d.md"]')] == [
        "1" if key else "" for key in keys.values()
    ]
    assert "no right option" in desk.said
    sheet(desk, [(who, "-", "-") for who in keys])
    marks = grade(desk, 'corrected = ["d.md"]\n[q1a]\ncredit = "no right option"')
    assert [a for a, _ in marks] == ["0" if key else "1" for key in keys.values()]


@pytest.mark.parametrize(
    ("se", "choices", "marks"),
    [
        (lambda n, s: s / sqrt(n - 3), "", ("0", "0")),
        (lambda n, s: s / sqrt(n - 3), f'[q1a]\naccept = ["{WRONG}"]', ("1", "1")),
        (lambda n, s: s / sqrt(n - 3), f'["d/se:b"]\naccept = {{ "se = {WRONG}" = "25%" }}', ("0", "0.25")),
        (lambda n, s: s / sqrt(n - 3), "follow_through = true", ("0", "1")),
        (lambda n, s: s / sqrt(n - 3), "[q1]\ncredit = true\n[q1b]\ndrop = true", ("1", None)),
        (lambda n, s: s / n, "slips = 0.5", ("0.5", "1")),
        (
            lambda n, s: s / n,
            "slips = 0.5\nfollow_through = false\n[q1]\nslips = { root = 0.2 }",
            ("0.2", "0"),
        ),
    ],
)
def test_each_choice_gives_its_marks(desk, se, choices, marks):
    sheet(desk, working(printed(desk), se))
    assert set(grade(desk, choices)) == {marks}


def test_right_working_from_a_number_that_is_paid_for_with_too_few_digits_is_paid(desk):
    parts = ("number a = 1 / 3", "number b = 10 * a + 1 / 7")
    text = in_parts(*parts)
    roster = desk.write("roster.csv", "id,name\ns0,A\n")
    desk.export(desk.write("d.md", f"# X\n## Y\n{text}"), "--roster", roster, versions=1)
    sheet(desk, [("s0", "0.3", "3.143")])
    assert grade(desk, "few_digits = 0.5") == [("0.5", "1")]


def test_too_few_digits_earn_their_share_and_need_no_file(desk):
    papers = printed(desk)
    coarse = {
        who: p for who, p in papers.items() if abs(float(f"{right(*p[:2]):.2g}") / right(*p[:2]) - 1) > 0.01
    }
    (who, typed, _), *_ = working(coarse, right, figures=2)
    (paper,) = (each for each in read_manifest(desk.folder / "out").versions if each.student.id == who)
    for choices, wanted in ((Choices(), 0), (Choices({"few_digits": 0.75}), 0.75)):
        marks = score_paper(paper.questions, Response.of({"q1a": typed}), choices.rulings([paper]))
        assert [mark.earned for mark in marks] == [wanted, 0]


@pytest.mark.parametrize(
    ("choices", "advice"),
    [
        ("slips = 50", "a share of the points"),
        ("drop = true", "belongs under an answer's heading"),
        ("[q1a]\nacept = 3", "accept"),
        ("[d/se:a]", "between quotes"),
        ("[q7]\ncredit = true", "no answer q7"),
        ('[q1]\naccept = ["s"]', "Name one, as d/se:a"),
        ('[q1a]\naccept = ["sigma / n"]', "sigma"),
        ('[q1a]\nslips = { "one tail" = 0.5 }', "Take the root."),
        ('corrected = ["course"]', "none of this quiz's problems"),
    ],
)
def test_a_faulty_choice_is_refused_with_advice(desk, choices, advice):
    sheet(desk, working(printed(desk), right))
    grade(desk, choices, status=1)
    assert advice in desk.said


def test_the_starter_changes_nothing_and_takes_a_line_under_a_heading(desk):
    sheet(desk, working(printed(desk), lambda n, s: s / sqrt(n - 3)))
    assert grade(desk) == grade(desk)
    starter = (desk.folder / "marks/choices.toml").read_text("utf-8")
    assert set(grade(desk, starter + "credit = true\n")) == {("0", "1")}


def test_the_report_finds_a_mistake_that_nobody_foresaw(desk):
    papers = printed(desk)
    for se, cause in (
        (lambda n, s: s * s / n, "square root is left out"),
        (lambda n, s: 1.37 * right(n, s), "1.37 times"),
    ):
        sheet(desk, working(papers, se))
        grade(desk)
        item = desk.rows("marks/items.csv")[0]
        assert item["unforeseen"].startswith("100%") and cause in item["unforeseen"]
        assert (item["difficulty"], item["lost"]) == ("0", "1")
        assert cause in (desk.folder / "marks/report.html").read_text("utf-8")


def test_sheets_merge_by_student_and_what_is_in_doubt_stays_out_of_the_lms(desk):
    rows = working(printed(desk), right)[:4]
    one = sheet(desk, [row[:2] for row in rows], "student,q1a", "one.csv")
    others = [("Name0", "", rows[0][2]), ("s1", "7", rows[1][2]), ("s2", rows[2][1], rows[2][2])]
    two = desk.write(
        "two.csv", "\n".join(map(";".join, [("student", "q1a", "q1b"), *others])).replace(".", ",")
    )
    assert grade(desk, sheets=(one, two)) == [("1", "1"), ("", "1"), ("1", "1"), ("1", "")]
    assert "conflict" in desk.said and "two.csv, line 3, has 7" in desk.said
    assert desk.rows("marks/moodle.csv") == [{"id": f"s{n}", "name": f"Name{n}", "Quiz": "2"} for n in (0, 2)]
    assert "not final: s1, s3" in desk.said


def test_a_page_holds_what_was_printed_and_nothing_of_another_student(desk):
    papers = printed(desk)
    rows = [(*working(papers, lambda n, s: s / n)[0], "See *me* $5 <b>"), (*working(papers, right)[1], "")]
    rows.append(("s2", f"{right(*papers['s2'][:2]) ** 2:.5g}", "`#panic() $", ""))
    sheet(desk, rows, "student,q1a,q1b,q1b_comment")
    desk.write("d.md", DECK.replace("A sample", "Edited"))
    grade(desk, None, "--returns", "pdf")
    first, second, third = (
        " ".join(
            " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)).split()
        )
        for path in sorted((desk.folder / "marks/returns").iterdir())
    )
    for words in (
        f"A sample of {papers['s0'][0]} ",
        rows[0][1],
        "Take the root.",
        "1 of 2 points",
        "Worked:",
    ):
        assert words in first
    assert "See *me* $5 <b>" in first and "studykit study d/se" in first
    assert "practise" not in second and "Name0" not in second and "See" not in second
    assert "square root is left out" in third and "#panic() $" in third and "not final" in third
    grade(desk)
    assert not (desk.folder / "marks/returns").exists()


def test_canvas_gets_its_own_columns_and_names_with_the_ids_of_user_and_upload(desk):
    header = "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (77),Final Score\n    Points Possible,,,,,9,\n"
    papers = printed(desk, roster=header + '"A, One",501,502,a,S1,,\n"B, Two",502,900,b,S2,,\n')
    sheet(desk, [working(papers, right)[0], working(papers, lambda n, s: s / n)[1]])
    with ZipFile(desk.folder / "submissions.zip", "w") as archive:
        archive.writestr("btwo_LATE_502_8001_my_2_scan.pdf", "")
    grade(desk, None, "--returns", "html", "--lms", "submissions.zip")
    assert (desk.folder / "marks/canvas.csv").read_text("utf-8-sig").splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (77)",
        "Points Possible,,,,,9",
        '"A, One",501,502,a,S1,9',
        '"B, Two",502,900,b,S2,4.5',
    ]
    with ZipFile(desk.folder / "marks/canvas-feedback.zip") as archive:
        (name,) = archive.namelist()
        assert [piece for piece in name.split("_") if piece.isdigit()] == ["502", "8001"]
        assert "B, Two" in archive.read(name).decode()
    assert "no submitted file: 502" in desk.said
    assert "scaled to the 9 points" in desk.said


def test_moodle_gets_its_worksheet_back_and_names_with_the_participants_number(desk):
    papers = printed(desk, roster="id,name,email\n1,A_b One,a@example.org\n2,B Two,b@example.org\n")
    sheet(desk, [working(papers, right)[0], working(papers, lambda n, s: s / n)[1]])
    header = "Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (grade)\n"
    rows = "Participant 31,B Two,B@example.org,,100.00,-\nParticipant 32,A One,a@example.org,,100.00,-\n"
    grade(desk, None, "--returns", "html", "--lms", desk.write("grades.csv", header + rows))
    filled = desk.rows("marks/moodle-worksheet.csv")
    assert {row["Identifier"]: row["Grade"] for row in filled} == {
        "Participant 31": "50",
        "Participant 32": "100",
    }
    with ZipFile(desk.folder / "marks/moodle-feedback.zip") as archive:
        pages = {tuple(name.split("_", 4)[1:4]): archive.read(name).decode() for name in archive.namelist()}
    assert (
        "B Two" in pages["31", "assignsubmission", "file"]
        and "A_b" in pages["32", "assignsubmission", "file"]
    )
