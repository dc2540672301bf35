"""Marking response sheets, against answers worked out from the printed papers."""

import csv
import re
import shutil
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np
import pytest
from scipy import stats

from studykit.quiz.responses import standard_column
from tests.decks import in_parts

HEADER = ("student", "version", "q1a", "q1b1", "q1b2")


class Bottle(NamedTuple):
    t: float
    slip: float
    df: int
    letters: dict

    def cells(self, t=None):
        """The answers of a student who works on rightly from this t."""
        t = float(f"{self.t if t is None else t:.4g}")
        p = 2 * stats.t.sf(abs(t), self.df)
        return [str(t), f"{p:.4g}", self.letters["Reject" if p <= 0.05 else "Retain"]]


def bottles(desk):
    found = []
    for path in sorted((desk.folder / "out/student").glob("*.md")):
        text = path.read_text("utf-8")
        mu, *x = map(float, re.findall(r"\d{3}(?:\.\d)?", re.search(r"A machine.*", text)[0]))
        letters = {label: letter for letter, label in re.findall(r"\*\*(.)\.\*\* (Re\w+)", text)}
        found.append(
            Bottle(stats.ttest_1samp(x, mu).statistic, (fmean(x) - mu) / stdev(x), len(x) - 1, letters)
        )
    return found


def grade(desk, rows, *options, header=HEADER, delimiter=",", status=0):
    with (desk.folder / "sheet.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([header, *rows])
    words = ("grade", "out/manifest.json", "sheet.csv", "-o", "marks", "--force", *options)
    desk.said = desk.run(*words, status=status).stderr
    return [] if status else desk.rows("marks/gradebook.csv")


def totals(gradebook):
    return [row["total"] for row in gradebook]


def problems(desk):
    return [(row["student"], row["column"], row["problem"]) for row in desk.rows("marks/review.csv")]


def test_right_answers_earn_everything_without_the_deck(desk, home):
    desk.quiz('shuffle = true\npoints = 6\nquestions = ["course/bottle"]', versions=8)
    shutil.rmtree(home / "decks")
    rows = [[f"s{n}", f"{n:02}", *bottle.cells()] for n, bottle in enumerate(bottles(desk), 1)]
    assert totals(grade(desk, rows)) == ["6"] * 8 and problems(desk) == []


def test_follow_through_pays_after_a_slip_and_is_otherwise_listed(desk, home):
    desk.export("course/bottle", versions=1)
    shutil.rmtree(home / "decks")
    (bottle,) = bottles(desk)
    right = bottle.cells()
    rows = [
        ["slip", 1, *bottle.cells(bottle.slip)],
        ["zero", 1, "0", "1", ""],
        ["recovers", 1, "99", *right[1:]],
        ["slip and guess", 1, bottle.cells(bottle.slip)[0], "0.9876", ""],
    ]
    assert totals(grade(desk, rows)) == ["2", "0", "2", "0"]
    assert problems(desk) == [("zero", "q1b1", "follow-through")]
    assert desk.rows("marks/items.csv")[0]["slips"].startswith("50%: That divides by")
    assert "That divides by" in (desk.folder / "marks/report.html").read_text("utf-8")


def test_partial_credit(desk):
    desk.quiz('questions = [{ id = "course/interval", points = 4 }, "course/counts"]', versions=1)
    keys = {row["answer"]: row["key"] for row in desk.rows("out/instructor/keys.csv")}
    low = keys["q1a"].strip("()").split(",")[0]
    rows = [
        ["a", 1, f"({low}, 999)", "", "A"],
        ["b", 1, keys["q1a"], keys["q2c2"].replace("1", "0"), "a, c"],
        ["c", 1, "", "", "ABC"],
        ["d", 1, "", "", "B D"],
    ]
    book = grade(desk, rows, header=("student", "version", "q1a", "q2c2", "q2d"))
    assert [[row[column] for column in ("q1a", "q2c2", "q2d")] for row in book] == [
        ["2", "0", "0.5"],
        ["4", "0.75", "1"],
        ["0", "0", "0.5"],
        ["0", "0", "0"],
    ]
    assert ("", "q2a", "missing column") in problems(desk)


def test_multiple_choice_is_marked_by_each_papers_own_letters(desk):
    desk.export("course/tail", "--multiple-choice", versions=6)
    rows = []
    for n, path in enumerate(sorted((desk.folder / "out/student").glob("*.md")), 1):
        text = path.read_text("utf-8").replace(r"\times 10^{", "e")
        p = stats.norm.sf(float(re.search(r"Z>([\d.]+)", text)[1]))
        options = sorted(re.findall(r"\*\*(.)\.\*\* \$([-\d.e]+)", text), key=lambda o: abs(float(o[1]) - p))
        rows += [[f"right{n}", n, f"({options[0][0].lower()})"], [f"wrong{n}", n, options[1][0]]]
    assert totals(grade(desk, rows, header=HEADER[:3])) == ["1", "0"] * 6


def test_the_instructors_points_fill_in_and_override(desk):
    desk.quiz('points = 2\nquestions = ["course/statistic", "course/interval"]', versions=1)
    header = list(desk.rows("out/instructor/responses.csv")[0])
    assert header == ["student", "version", "q1a_points", "q2a"]
    rows = [["a", 1, "1,5", "(0, 1)", "2"], ["b", 1, "", "(0, 1)", ""], ["c", 1, "3", "what", "1"]]
    book = grade(desk, rows, header=[*header, "Q2a points"])
    assert totals(book) == ["3.5", "0", "1"] and book[1]["q1a"] == ""
    assert problems(desk) == [("b", "q1a", "unmarked"), ("c", "q1a", "unmarked")]
    assert "3 is not a number from 0 to 2" in desk.said


def test_what_needs_a_person_is_listed(desk):
    desk.export("course/bottle", versions=1)
    right = bottles(desk)[0].cells()
    rows = [
        ["=cmd()", 1, "<script>", "4-Jan", "Z"],
        ["lost", 9, *right],
        ["twice", 1, "", "", "A"],
        ["Twice", 1, *right],
        ["absent", 1, "", "", ""],
        ["spilt", 1, "2", "31", *right[1:]],
    ]
    book = grade(desk, rows)
    assert [totals(book)[n] for n in (0, 1, 3, 4, 5)] == ["0", "", "3", "", ""]
    assert problems(desk) == [
        *(("'=cmd()", column, "unreadable") for column in HEADER[2:]),
        ("lost", "", "unknown version"),
        ("twice", "", "duplicate student"),
        ("Twice", "", "duplicate student"),
        ("absent", "", "no answers"),
        ("spilt", "", "too many cells"),
    ]
    assert "Marked 2 students" in desk.said and "date" in desk.said
    assert "<script>" not in (desk.folder / "marks/report.html").read_text("utf-8")


def test_a_roster_supplies_versions_and_notices_swaps_and_absences(desk):
    desk.write("roster.csv", "id,name\n007,Ann\n8,Bo\n9,Cy\n")
    desk.export("course/bottle", "--roster", "roster.csv")
    ann, _, cy = bottles(desk)
    code = desk.rows("out/instructor/responses.csv")[2]["version"]
    rows = [["7", "", *ann.cells()], ["bo", code.lower(), *cy.cells()]]
    assert totals(grade(desk, rows)) == ["3", ""] and '--swapped "8"' in desk.said
    book = grade(desk, rows, "--swapped", "8")
    assert [(row["student"], row["name"], row["total"]) for row in book] == [
        ("007", "Ann", "3"),
        ("8", "Bo", "3"),
    ]
    assert problems(desk) == [("8", "", "other version"), ("9", "", "no row")]


def test_a_sheet_from_a_form_tool_with_decimal_commas(desk):
    desk.export("course/bottle", "course/interval", versions=4)
    intervals = [row["key"] for row in desk.rows("out/instructor/keys.csv") if row["answer"] == "q2a"]
    rows = []
    for n, (bottle, interval) in enumerate(zip(bottles(desk), intervals, strict=True), 1):
        cells = [*bottle.cells(bottle.slip if n > 2 else None), interval.replace(",", ";")]
        rows.append(
            ["02.01.2027 10:00", f"s{n}", f"Version {n}", *(cell.replace(".", ",") for cell in cells)]
        )
    header = ("Timestamp", "Student ID", "Version", "Q1 (a)", "1b1: the p-value", "Question 1b2", "q2")
    assert totals(grade(desk, rows, header=header, delimiter=";")) == ["4", "4", "3", "3"]


@pytest.mark.parametrize("title", ["Timestamp", "Total points", "Score", "2027", "1st attempt", "Quiz 1", ""])
def test_other_columns_are_not_answers(title):
    assert standard_column(title) is None


def test_item_statistics_agree_with_numpy(desk):
    desk.quiz('questions = ["course/tail", "course/interval", "course/tail", "course/tail"]', versions=1)
    keys = [row["key"] for row in desk.rows("out/instructor/keys.csv")]
    rng = np.random.default_rng(1)
    scores = (rng.normal(size=(40, 1)) + rng.normal(size=(40, 4)) > [-1, 0, 0.5, 1]).astype(int)
    rows = [
        [f"s{n}", 1, *(k if s else "-" for k, s in zip(keys, row, strict=True))]
        for n, row in enumerate(scores)
    ]
    grade(desk, rows, header=("student", "version", "q1a", "q2a", "q3a", "q4a"))
    for item, column in zip(desk.rows("marks/items.csv"), scores.T, strict=True):
        assert float(item["difficulty"]) == pytest.approx(column.mean(), abs=1e-4)
        rest = scores.sum(axis=1) - column
        assert float(item["discrimination"]) == pytest.approx(np.corrcoef(column, rest)[0, 1], abs=1e-4)
    covariance = np.cov(scores.T)
    alpha = 4 / 3 * (1 - np.trace(covariance) / covariance.sum())
    report = (desk.folder / "marks/report.html").read_text("utf-8")
    assert f"<b>{alpha:.2f}</b><small>reliability" in report and report.count("<svg") == 2


@pytest.mark.parametrize(
    ("name", "left"), [("q1b", 2), ("Q1", 1), ("course/bottle:b2", 3), ("course/tail", 3)]
)
def test_dropping_regrades_the_rest(desk, name, left):
    desk.export("course/bottle", "course/tail", versions=1)
    keys = [row["key"] for row in desk.rows("out/instructor/keys.csv")]
    (row,) = grade(desk, [["a", 1, *keys]], "--drop", name, header=(*HEADER, "q2a"))
    assert (row["total"], row["possible"]) == (str(left), str(left)) and len(
        desk.rows("marks/items.csv")
    ) == left


def test_a_number_cannot_name_a_shuffled_question(desk):
    desk.quiz('shuffle = true\nquestions = ["tests"]', versions=6)
    grade(desk, [["a", 1, "1", "", ""]], "--drop", "q1", status=1)
    assert "differs between versions" in desk.said
    grade(desk, [["a", 1, "1", "", ""]], "--drop", "course/botle", status=1)
    assert "Did you mean course/bottle?" in desk.said


@pytest.mark.parametrize(
    ("text", "message"),
    [("[", "not a manifest"), ('{"format": 2}', "Upgrade"), ('{"format": 1, "headings": 3}', "damaged")],
)
def test_a_bad_manifest_is_explained(desk, text, message):
    desk.export("course/interval", versions=1)
    desk.write("out/manifest.json", text)
    grade(desk, [["a", 1, "1", "", ""]], status=1)
    assert message in desk.said and not (desk.folder / "marks").exists()


def test_results_replace_nothing_unasked(desk):
    desk.export("course/bottle", versions=1)
    assert (
        "no answers"
        in desk.run("grade", "out", "out/instructor/responses.csv", "-o", "marks", status=1).stderr
    )
    grade(desk, [["a", 1, "1", "", ""]])
    assert "--force" in desk.run("grade", "out", "sheet.csv", "-o", "marks", status=1).stderr


def test_a_right_answer_given_in_two_forms_is_right(desk):
    desk.export("course/counts", versions=1)
    key = int(desk.rows("out/instructor/keys.csv")[0]["key"])
    rows = [[n, 1, typed] for n, typed in enumerate([f"{2 * key}/2 or {key}", f"{key} ({2 * key}/2)"])]
    assert totals(grade(desk, rows, header=HEADER[:3])) == ["1", "1"]


@pytest.mark.parametrize("typed", ["(A) (C)", "A) C)", "a. c.", "(A) and (C)", "A. k > 2; C. =k is whole"])
def test_every_letter_of_several_is_read(desk, typed):
    desk.export("course/counts", versions=1)
    assert totals(grade(desk, [["a", 1, typed]], header=("student", "version", "q1d"))) == ["1"]


def test_a_hedge_between_options_earns_nothing_and_is_listed(desk):
    desk.export("course/bottle", versions=1)
    (bottle,) = bottles(desk)
    right = bottle.cells()[2]
    ((word, wrong),) = (pair for pair in bottle.letters.items() if pair[1] != right)
    hedges = [f"({right}) ({wrong})", f"{right}) or {wrong})", f"{right}. {word} H₀"]
    rows = [[n, 1, "", "", typed] for n, typed in enumerate([*hedges, f"{right}. my choice"])]
    assert totals(grade(desk, rows)) == ["0", "0", "0", "1"]
    assert problems(desk) == [(str(n), "q1b2", "unreadable") for n in range(3)]


@pytest.mark.parametrize(
    ("value", "total", "listed"),
    [("at(f, x=3)", "1", []), ("3^2\nfollow b = at(f, x=3)", "1", []), ("3^2", "0", ["slip"])],
)
def test_work_from_a_slipped_formula_is_paid_or_else_listed(desk, value, total, listed):
    given = '```given\nx = symbol("x")\n```\n'
    formula = "```answer\nformula f(x) = x^2\nslip f = x^3: That is the cube.\n```\nA: So.\n\n"
    desk.write(
        "sq.md",
        f"## Sq\n{given}Q: The square?\n{formula}Q: At 3?\n```answer\nnumber b = {value}\n```\nA: So.\n",
    )
    desk.export("sq.md", versions=1)
    rows = [["slip", 1, "x^3", "27"], ["right, then wrong", 1, "x^2", "27"]]
    assert totals(grade(desk, rows, header=["student", "version", "q1a", "q1b"])) == [total, "1"]
    assert problems(desk) == [(student, "q1b", "follow-through") for student in listed]


def test_a_follow_line_pays_another_option_and_never_costs_the_key_its_mark(desk):
    first = "number a = 7\nslip a = -7: Wrong sign."
    options = '{{"Above zero": {0} > 0, "Below zero": {0} < 0}}'
    second = f"choice side = {options.format(7)}\nfollow side = {options.format('a')}"
    text = in_parts(first, second)
    desk.export(desk.write("x.md", f"# X\n## Y\n{text}"), versions=1)
    rows = [["own", 1, "-7", "Below zero"], ["key", 1, "-7", "Above zero"], ["no", 1, "7", "Below zero"]]
    assert totals(grade(desk, rows, header=("student", "version", "q1a", "q1b"))) == ["1", "1", "1"]


@pytest.mark.parametrize(
    ("between", "typed", "marks"),
    [
        ("number p = 10 * d", "70", ["2", "1"]),  # It shows that the slipped step was put right.
        ("number p = 70", "70", ["2", "2"]),  # The student may have decided by either answer.
        ("number p = 70", "-", ["0", "1"]),
    ],
)
def test_the_key_keeps_its_mark_where_a_right_answer_after_the_slip_may_have_led_to_it(
    desk, between, typed, marks
):
    choice = 'choice side = {"Above zero": a > 0, "Below zero": a < 0}'
    parts = ("d = 7\nnumber a = d\nslip d = -7: Wrong sign.", between, choice)
    text = in_parts(*parts)
    desk.export(desk.write("x.md", f"# X\n## Y\n{text}"), versions=1)
    rows = [["key", 1, "-7", typed, "Above zero"], ["own", 1, "-7", typed, "Below zero"]]
    assert totals(grade(desk, rows, header=("student", "version", "q1a", "q1b", "q1c"))) == marks


@pytest.mark.parametrize(
    ("a", "b", "paid"),
    [("7", "-70", "1"), ("-7", "140", "1"), ("-7", "-70", "0"), ("-", "-70", "0"), ("-7", "-", "0")],
)
def test_the_key_loses_its_mark_only_if_each_of_the_student_s_answers_goes_against_it(desk, a, b, paid):
    options = '{{"Above zero": {0} > 0, "Below zero": {0} < 0}}'
    sign = "slip d = -7: Wrong sign."
    parts = (
        f"d = 7\nnumber a = d\n{sign}",
        f"number b = 10 * d\n{sign}\nslip b = 20 * d: Doubled.",
        f"choice side = {options.format('a')}\nfollow side = {options.format('b')}",
    )
    text = in_parts(*parts)
    desk.export(desk.write("x.md", f"# X\n## Y\n{text}"), versions=1)
    (row,) = grade(desk, [["s", 1, a, b, "Above zero"]], header=("student", "version", "q1a", "q1b", "q1c"))
    assert row["q1c"] == paid


@pytest.mark.parametrize(
    ("size", "limit", "paid"),
    [
        ("7.14", "10", ["0", "1"]),  # A slip in the limit turns the decision.
        ("20", "10", ["1", "0"]),  # Their own size turns it back.
        ("no idea", "10", ["1", "1"]),  # What cannot be read may support the key.
        ("-7.14", "5", ["0", "1"]),
        ("-7.14", "-9", ["1", "0"]),
    ],
)
def test_an_option_must_follow_from_all_that_the_student_wrote(desk, size, limit, paid):
    parts = (
        "number size = 50 / 7\nslip size = -size: Wrong sign.",
        "number limit = 5\nslip limit = 10: Doubled.",
        'choice side = {"Over": size > limit, "Under": size <= limit}',
    )
    text = in_parts(*parts)
    desk.export(desk.write("x.md", f"# X\n## Y\n{text}"), versions=1)
    rows = [[side, 1, size, limit, side] for side in ("Over", "Under")]
    book = grade(desk, rows, header=("student", "version", "q1a", "q1b", "q1c"))
    assert [row["q1c"] for row in book] == paid


def test_a_slip_that_gives_zero_earns_no_follow_through(desk):
    steps = "```answer\nnumber a = 7\nslip a = 0: That cancels.\n```\nA: Seven.\n\n"
    desk.write(
        "nil.md", f"## Nil\nQ: First?\n{steps}Q: Twice that?\n```answer\nnumber b = 2 * a\n```\nA: So.\n"
    )
    desk.export("nil.md", versions=1)
    assert totals(grade(desk, [["zeros", 1, "0", "0"]], header=["student", "version", "q1a", "q1b"])) == ["0"]
    assert problems(desk) == [("zeros", "q1b", "follow-through")]


def test_follow_through_carries_on_from_an_answer_that_followed(desk):
    parts = ("number a = k\nslip a = 2 * k: Doubled.", "number b = a / 7", "integer c = round(10000 * b)")
    text = in_parts(*parts)
    desk.export(desk.write("x.md", f"# X\n## Y\n```given\nk = 10\n```\nTake @{{k}}.\n\n{text}"), versions=1)
    rows = [["slip", 1, "20", "2.86", "28600"], ["no slip", 1, "30", "4.29", "42900"]]
    assert totals(grade(desk, rows, header=("student", "version", "q1a", "q1b", "q1c"))) == ["2", "0"]


def test_an_exact_follow_through_is_not_taken_for_the_key_with_too_few_digits(desk):
    parts = ("number a = 7\nslip a = 6: One short.", "number b = a / 20")
    text = in_parts(*parts)
    desk.export(desk.write("x.md", f"# X\n## Y\n{text}"), versions=1)
    rows = [["slip", 1, "6", "0.3"], ["right", 1, "7", "0.3"], ["no slip", 1, "8", "0.4"]]
    assert totals(grade(desk, rows, header=("student", "version", "q1a", "q1b"))) == ["1", "1", "0"]
    assert [who for who, *_ in problems(desk)] == ["right", "no slip"]


def test_a_name_matches_however_its_accents_are_stored(desk):
    desk.write("roster.csv", "name\nJose\u0301\nBo\n")
    desk.export("course/bottle", "--roster", "roster.csv")
    assert totals(grade(desk, [["Jos\u00e9", "", *bottles(desk)[1].cells()]])) == ["3"]


def test_points_for_a_whole_question_need_it_to_have_one_answer(desk):
    desk.quiz('points = 2\nquestions = ["course/interval", "course/bottle"]', versions=1)
    header = [*desk.rows("out/instructor/responses.csv")[0], "Q1 points", "Q2 points"]
    row = ["a", 1, *[""] * (len(header) - 4), "2", "0.5"]
    assert totals(grade(desk, [row], header=header)) == ["2"]
    assert problems(desk) == [("a", "q2_points", "extra answer")]


def test_the_practice_page_gives_away_no_seed(desk, tmp_path):
    desk.export("course/bottle", to="html")
    (page,) = tmp_path.rglob("practice.html")
    assert "seed" not in page.read_text(encoding="utf-8")


FLIP = """## Flip
```given
n = 25
d = 1.1
```
A sample of @{n} has mean @{d} and known SD 2.

Q: Find z for a mean of 0.
```answer
se = 2 / sqrt(n)
number z = d / se
slip se = 2: That divides by the SD.
```
A: So.

Q: Find the p-value, and decide.
```answer
probability p = Normal(0, 1).sf(z)
choice decision = {"Reject": z > 1.96, "Retain": z <= 1.96}
```
A: So.
"""


@pytest.mark.parametrize(
    ("z", "p", "reject", "retain"),
    [
        ("0.55", "", 0, 1),
        ("0.55", "0.291", 0, 1),
        ("0.55", "0.00298", 1, 0),
        ("0.1", "", 1, 0),
        ("", "", 1, 0),
    ],
)
def test_only_one_option_of_a_choice_ever_pays(desk, z, p, reject, retain):
    desk.export(desk.write("flip.md", FLIP), versions=1)
    book = grade(desk, [["a", 1, z, p, "A"], ["b", 1, z, p, "B"]])
    assert [int(row["q1b2"]) for row in book] == [reject, retain]
    assert (("a", "q1b2", "follow-through") in problems(desk)) == (not reject)


def test_the_mean_leaves_out_what_is_unmarked_and_says_so(desk):
    desk.export("course/statistic", "course/tail", versions=1)
    key = desk.rows("out/instructor/keys.csv")[1]["key"]
    rows = [["a", "", key], ["b", "0", key], ["c", "", "what"]]
    grade(desk, rows, header=("student", "q1a_points", "q2a"))
    caveat = "leave out 2 answers waiting for your points. They give 0 for 1 answer that could not be read."
    report = (desk.folder / "marks/report.html").read_text("utf-8")
    assert "mean of 50.0%" in desk.said and caveat in desk.said
    assert "<b>50.0%</b><small>mean" in report and caveat in report


def test_a_slip_is_worded_for_everyone_who_made_it(desk):
    given = "```given\nn = randint(11, 99)\n```\nQ: Halve @{n}.\n"
    answer = "```answer\nnumber h = n / 2\nslip h = n: Divide $n=@{n}$ by 2.\n```\nA: So.\n"
    desk.export(desk.write("x.md", f"## Half\n{given}{answer}"), versions=4)
    rows = [
        [n, k["version"], 2 * float(k["key"])] for n, k in enumerate(desk.rows("out/instructor/keys.csv"))
    ]
    grade(desk, rows, header=HEADER[:3])
    assert desk.rows("marks/items.csv")[0]["slips"] == "100%: Divide n = … by 2."


@pytest.mark.parametrize("typed", ["2027-01-02", "2027-01-02 00:00:00", "1/2/2027", "02.01.2027", "01:02:00"])
def test_what_a_spreadsheet_made_a_date_is_listed(desk, typed):
    desk.export("course/tail", versions=1)
    grade(desk, [["a", 1, typed]], header=HEADER[:3])
    assert "into a date" in desk.said


def test_of_two_numbers_to_choose_from_only_one_pays(desk):
    desk.write(
        "t.md",
        "## a\n```given\nn = randint(20, 90)\n```\nQ: Double @{n}.\n```answer\ninteger a = 2 * n\n"
        "slip a = 3 * n: That triples.\n```\nA: So.\n\nQ: Add 100.\n```answer\ninteger b = a + 100\n"
        "slip b = 3 * n + 100: That triples too.\n```\nA: So.",
    )
    desk.quiz('questions = ["t.md"]\nmultiple_choice = ["b"]\noptions = 2', versions=12)
    keys = [row for row in desk.rows("out/instructor/keys.csv") if row["answer"] == "q1a"]
    sheet = [[row["version"] + b, row["version"], int(row["key"]) * 3 // 2, b] for row in keys for b in "AB"]
    earned = [row["q1b"] for row in grade(desk, sheet, header=("student", "version", "q1a", "q1b"))]
    assert all(sorted(earned[n : n + 2]) == ["0", "1"] for n in range(0, len(earned), 2))
