"""What an instructor and their students are shown in the course of a term."""

import re

from click.testing import CliRunner

from studykit.cli.check import command as check
from tests.classroom.conftest import HEAD, OPEN, PRIVATE, write_class
from tests.classroom.test_assignments import regrade


def test_a_student_is_told_of_a_regrade_and_finds_the_question_open_again(hosted):
    hosted.edit("private/zebras.md", PRIVATE.replace("legs = 4 * n", "legs = 3 * n"))
    (work, marking), ada = hosted.assign(), hosted.user("ada")
    legs = 3 * ada.number(f"{work}/1")
    ada.answer(f"{work}/1", legs)
    ada.answer(f"{work}/1", legs + 1)
    assert "Question 1 · done 2 of 2" in (page := ada.read(work))
    assert "regrade" not in page
    hosted.edit("private/zebras.md", PRIVATE)
    regrade(hosted, hosted.user(), marking, corrected="yes")
    assert "Question 1 · -2 by the regrade 0 of 2" in (page := ada.read(work))
    assert "has regraded this" in page


def test_the_gradebook_has_no_zeros_for_homework_that_has_yet_to_open(hosted):
    hosted.assign(opens="2030-03-07")
    instructor = hosted.user()
    assert "possible" not in instructor.get("/gradebook.csv").text
    hosted.at("2030-03-08 12:00")
    assert "possible" in hosted.user().get("/gradebook.csv").text


def test_namesakes_are_told_apart(hosted):
    hosted.edit("roster.csv", "id,name\nada,Ann Lee\nben,Ann Lee\ncy,Cy\n")
    _, marking = hosted.assign()
    hosted.at("2030-03-11 12:00")
    for page in map(hosted.user().read, ("/", marking)):
        assert re.search(r"Ann Lee \(ada\).*Ann Lee \(ben\).*Cy (?!\()", page)


def test_a_slip_in_an_estimator_carries_on_into_the_estimate(hosted):
    hosted.edit("quiz.toml", 'questions = ["estimation/derive-mle"]\n')
    work, _ = hosted.assign()
    for name in ("ada", "ben"):
        (student := hosted.user(name)).read(work)
        [assignment] = hosted.room.offering.assignments.values()
        _, formula, number = hosted.room.papers.work(assignment, name, 1).sheet.question.slots
        if abs(float(number.key.text) - 1) > 0.02:  # An estimate near 1 is its own reciprocal.
            break
    student.do(f"{work}/1", "part", "b")
    student.answer(f"{work}/1", f"1 / ({formula.key.text})")
    student.do(f"{work}/1", "part", "c")
    assert "Follows from your earlier answer" in student.answer(
        f"{work}/1", f"{1 / float(number.key.text):.4f}"
    )


def test_check_reads_a_class_file_and_all_that_its_homework_asks(tmp_path):
    path = write_class(tmp_path)
    tables = '[[assignment]]\nid = "a"\nquiz = "quiz.toml"\ndue = 2030-03-10\n'
    tables += '[[assignment]]\nid = "b"\nmastery = ["doubling"]\ndue = 2030-03-10\n'
    path.write_text(HEAD + tables)
    (tmp_path / "private/zebras.md").write_text(sound := PRIVATE.replace("legs = 4 * n", "legs = 2 * pairs"))

    def run():
        return CliRunner().invoke(check, [str(path), "--variants", "5"])

    assert ((result := run()).exit_code, "Problems: 2." in result.output) == (0, True), result.output
    (tmp_path / "open/doubling.md").write_text(OPEN.replace("d = 2 * n", "d = 2 * n\nverify 3 * n"))
    (tmp_path / "private/zebras.md").write_text(sound.replace("2 * pairs", "2 * pairs\nverify 5 * n"))
    assert (result := run()).exit_code == 1
    assert set(re.findall(r"(\w+)\.md:\d+: (?!unverified|advice)", result.output)) == {"doubling", "zebras"}
    path.write_text(HEAD + tables.replace("due =", "deu =", 1))
    assert "not a known key of a class file" in str(run().exception)
