import json
import random
import re
import tomllib
from pathlib import Path

import pytest

import studykit

CASES = Path(__file__).parent.parent / "cases"
VERDICTS = {
    "correct": ["correct"],
    "incorrect": ["incorrect"],
    "invalid": ["invalid"],
    "refused": ["incorrect", "invalid"],
}
QUESTION = ("key", "kind", "assume", "up_to", "arguments", "sample")
SPELLINGS = tomllib.loads((CASES / "spellings.toml").read_text(encoding="utf-8"))["case"]


@pytest.mark.parametrize(
    "name", ["typed-answers", "theory-answers", "more-answers", "sample-answers", "derivations"]
)
def test_labelled_answers(name):
    missed = []
    for row in map(json.loads, (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()):
        question = {field: row[field] for field in QUESTION if field in row}
        if studykit.mark(row["response"], **question).status not in row["status"]:
            missed.append(row["response"][:80])
    assert missed == []


def test_no_label_or_remark_changes_a_verdict():
    labels = [f"{letter} = " for letter in "bfgnpqtuzBFGNPTUZ"] + ["E[X] = ", "MLE: ", "the answer is ", "≈ "]
    remarks = [" (by the delta method)", ", by symmetry", ".", " since the sample is iid", " (simplified)"]
    rng, changed = random.Random(1), []
    for row in map(json.loads, (CASES / "theory-answers.jsonl").read_text(encoding="utf-8").splitlines()):
        if row["status"] in (["correct"], ["incorrect"]) and not re.search(
            "[=~,]|[a-z]{3} [a-z]", row["response"]
        ):
            question = {field: row[field] for field in QUESTION if field in row}
            for text in (rng.choice(labels) + row["response"], row["response"] + rng.choice(remarks)):
                changed += [text] * ([studykit.mark(text, **question).status] != row["status"])
    assert changed == []


@pytest.mark.parametrize("case", SPELLINGS, ids=lambda case: ascii(case["key"]))
def test_spellings(case):
    question = {name: value for name, value in case.items() if name not in VERDICTS}
    verdicts = [
        (response, studykit.mark(response, **question), allowed)
        for label, allowed in VERDICTS.items()
        for response in case.get(label, [])
    ]
    assert [
        (response, verdict) for response, verdict, allowed in verdicts if verdict.status not in allowed
    ] == []
    assert all(verdict.message for _, verdict, _ in verdicts if verdict.status == "invalid")


@pytest.mark.parametrize("case", SPELLINGS, ids=lambda case: ascii(case["key"]))
def test_a_key_marks_itself_correct_with_no_other_argument(case):
    assert studykit.mark(case["key"], case["key"], kind=case["kind"]).status == "correct"


@pytest.mark.parametrize(
    ("typed", "key", "status"),
    [
        ("OR = 4.96", "4.96", "correct"),
        ("the OR is 4.96", "4.96", "correct"),
        ("log OR = 1.6", "4.96", "incorrect"),
        ("x = 3 OR x = 4.96", "4.96", "invalid"),
        ("4.37 percentage points", "4.37", "correct"),
        ("4.37pp", "0.0437", "correct"),
        ("437 pp", "4.37", "incorrect"),
    ],
)
def test_an_odds_ratio_and_percentage_points(typed, key, status):
    assert studykit.mark(typed, key, "number").status == status
