import subprocess
import sys

import pytest

from studykit import Collection
from studykit.errors import StaleError, StudykitError
from studykit.study.attempt import earns_mark
from tests.decks import in_parts

BROKEN = "## Broken\nQ: What?\n```answer\nnumber x = 1 / 0\n```\nA: Nothing.\n"


@pytest.fixture
def collection(desk):
    for topic in "abc":
        problems = (desk.problem.replace("Scaled mean", f"{topic}{n}") for n in range(2))
        desk.write(f"d/{topic}.md", desk.cards(f"card{topic}", 2) + "".join(problems))
    return desk.open()


def answer(paper, index, *offsets):
    attempt = paper.attempt(index)
    for offset in offsets:
        attempt.advance()
        attempt.submit(str(int(attempt.key.text) + offset), follow=False)
    paper.save(index, attempt)


def sat(desk, problem, answers):
    """The marked paper of one problem. Each answer must be taken."""
    desk.write("e/t.md", f"# T\n## P\n{problem}")
    paper = desk.open().mock.start(minutes=5)
    attempt = paper.attempt(0)
    for typed in answers:
        attempt.advance()
        assert attempt.submit(typed, follow=False).status != "invalid"
    paper.save(0, attempt)
    paper.hand_in()
    return paper.mark()


def test_a_paper_is_mixed_marked_and_drilled(desk, collection):
    paper = collection.mock.start(minutes=15)
    assert sorted(variant.id[2] for variant in paper.variants) == ["a", "b", "c"]
    answer(paper, 0, 0, 0)
    answer(paper, 1, 1, 2)
    with pytest.raises(StudykitError, match="handed in"):
        paper.mark()
    paper.hand_in()
    marked = desk.open().mock.paper.mark()
    assert marked.scores == [(2, 2), (1, 2), (0, 2)] and marked.attempts[1].answers[1].verdict.follows
    missed = [variant.id for variant in paper.variants[1:]]
    assert {question.id for question in desk.work(collection.practice(focus="mistakes"))} == set(missed)
    assert desk.ids(paper.drill(marked)) == missed
    assert not list(collection.log)


def test_work_from_a_slipped_formula_earns_its_mark_where_the_key_takes_a_short_cut(desk):
    parts = ("formula f(x) = x^k\nslip f = x^(k + 1): Too high.", "number y = 3^k\nfollow y = at(f, x=3)")
    problem = "```given\nk = 2\nsymbol x\n```\nTake @{k}.\n\n" + in_parts(*parts)
    assert sat(desk, problem, ("x^3", "27")).total == (1, 2)


@pytest.mark.parametrize(
    ("typed", "marks"),
    [(("1", "Small"), 1), (("1", "Large"), 0), (("7", "Large"), 1), (("7", "Small"), 0), (("6", "Large"), 2)],
)
def test_only_one_option_earns_the_mark_after_a_mistake(desk, typed, marks):
    parts = ("integer y = 3 * k", 'choice size = {"Large": y > 4, "Small": y <= 4}')
    assert sat(desk, "```given\nk = 2\n```\nTake @{k}.\n\n" + in_parts(*parts), typed).total == (marks, 2)


@pytest.mark.parametrize(("first", "marks"), [("3.14", 0), ("3.00", 1)])
def test_too_few_digits_are_taken_without_a_word_and_paid_only_if_they_follow_exactly(desk, first, marks):
    parts = ("number a = pi", "number b = a / 10")
    last = sat(desk, in_parts(*parts), (first, "0.3")).attempts[0].answers[1]
    assert (earns_mark(last), "too few digits" in last.verdict.message) == (marks, not marks)


def test_running_out_of_time_hands_it_in(collection):
    paper = collection.mock.start(minutes=5)
    paper.spend(299)
    assert collection.mock.under_way and collection.mock.paper.seconds_left == 1
    paper.spend(2)
    with pytest.raises(StudykitError, match="handed in"):
        answer(paper, 0, 0)
    assert not collection.mock.under_way and paper.mark().total == (0, 2)


def test_it_survives_a_kill_and_the_loss_of_its_deck(desk, collection):
    variants = collection.mock.start(minutes=10).variants
    script = (
        "import os, sys, studykit; p = studykit.Collection(sys.argv[1], bundled=None).mock.paper;"
        "a = p.attempt(0); a.submit(a.key.text); p.save(0, a); p.spend(70); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, desk.home]).returncode == 9
    for file in (desk.home / "decks/d").iterdir():
        file.unlink()
    paper = desk.open().mock.paper
    assert (paper.variants, paper.seconds_left) == (variants, 530)
    paper.hand_in()
    assert paper.mark().total == (1, 4) and paper.drill(paper.mark()).next() is None


def test_a_second_window_cannot_overwrite_answers(desk, collection):
    first, second = collection.mock.start(minutes=10), desk.open().mock.paper
    answer(first, 0, 0)
    with pytest.raises(StaleError):
        answer(second, 1, 0)
    assert collection.mock.paper.typed == first.typed


def test_broken_templates_are_left_out(desk):
    desk.write("d/a.md", BROKEN)
    desk.write("d/b.md", desk.problem)
    desk.write("d/c.md", desk.cards("c", 1))
    mock = desk.open().mock
    assert [variant.id for variant in mock.start().variants] == ["d/scaled-mean"]
    for topic, message in (("a", "None of those"), ("c", "have none")):
        with pytest.raises(StudykitError, match=message):
            mock.start(topic)
    assert mock.under_way


def test_every_paper_is_kept_with_its_marks_and_reaches_another_device(desk, collection, tmp_path):
    for offsets in ((0, 0), (1, 2), (1, 1)):
        paper = collection.mock.start(minutes=5)
        answer(paper, 0, *offsets)
        paper.hand_in()
        paper.mark()
        desk.wait(days=1)
    collection.mock.start(minutes=5)
    collection.sync(tmp_path / "folder")
    with Collection(tmp_path / "other", bundled=None) as other:
        other.sync(tmp_path / "folder")
        results = other.mock.results()
        assert [(r.date.day, r.total) for r in results] == [(3, (0, 2)), (2, (1, 2)), (1, (2, 2))]
        assert other.mock.open(results[1]).mark().attempts[0].answers[1].verdict.follows
        assert other.mock.under_way


def test_a_zero_in_every_blank_earns_nothing(collection):
    paper = collection.mock.start(minutes=5)
    attempt = paper.attempt(0)
    for _ in range(2):
        attempt.advance()
        attempt.submit("0")
    paper.save(0, attempt)
    paper.hand_in()
    assert paper.mark().total == (0, 2)


def test_a_short_paper_favours_the_topics_of_most_weight(desk, collection):
    path = desk.write("d/course.toml", "[weights]\nb = 8\n")
    collection = desk.open()
    collection.plan.follow(path)
    firsts = [collection.mock.draft(minutes=5).orders[0][1].item.topic for _ in range(200)]
    assert firsts.count("b") == pytest.approx(160, abs=20)
