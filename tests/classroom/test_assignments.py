"""Setting, answering and regrading homework."""

import csv
import io
import re
from dataclasses import replace
from pathlib import Path

import pytest

from studykit.classroom.offering import read_offering
from studykit.classroom.sheet import Sheet, Try, Wanted, draw
from studykit.content.model import DeckFile
from studykit.content.reader import parse_item
from studykit.errors import StudykitError
from studykit.quiz.plan import Entry
from studykit.quiz.spec import Settings
from tests.classroom.conftest import HEAD, PRIVATE, words, write_class
from tests.decks import in_parts


def marks(instructor):
    rows = list(csv.reader(io.StringIO(instructor.get("/gradebook.csv").content.decode("utf-8-sig"))))
    return {row[0]: float(row[3]) for row in rows[1:]}


def test_each_student_has_their_own_numbers_and_a_limited_number_of_tries(hosted):
    work, _ = hosted.assign(tries=2)
    ada, ben, cy = map(hosted.user, ("ada", "ben", "cy"))
    herds = [each.number(f"{work}/1") for each in (ada, ben, cy)]
    assert len(set(herds)) > 1
    assert "Not marked" in ada.answer(f"{work}/1", "(3 +")
    assert "1 try left" in ada.answer(f"{work}/1", 7)
    assert "just given" in ada.answer(f"{work}/1", 7)
    assert "Correct" in ada.answer(f"{work}/1", 4 * herds[0])
    assert "2 of 2 points" in ada.answer(f"{work}/1", 4 * herds[0] + 1)
    ben.answer(f"{work}/1", 7)
    assert "No tries are left" in ben.answer(f"{work}/1", 8)
    ben.do(f"{work}/1", "part", "a")
    assert "Correct" not in ben.answer(f"{work}/1", 4 * herds[1])
    assert marks(instructor := hosted.user()) == {"ada": 2, "ben": 0, "cy": 0}
    assert "'=Cy <b>" in instructor.get("/gradebook.csv").text
    assert "Cy <b>" not in instructor.get("/students").text


def test_a_form_sent_twice_counts_once(hosted):
    (work, _), ada = hosted.assign(tries=3), hosted.user("ada")
    turn = ada.turn(f"{work}/1")
    ada.answer(f"{work}/1", 7, turn)
    assert "2 tries left" in ada.answer(f"{work}/1", 8, turn)


def test_a_form_still_counts_after_its_question_has_been_closed_on_the_server(hosted):
    (work, _), ada = hosted.assign(), hosted.user("ada")
    ada.answer(f"{work}/1", 7)
    turn = ada.turn(f"{work}/1")
    herd = ada.number(f"{work}/1")
    ada.read(f"{work}/2")
    assert "1 of 2 points" in ada.answer(f"{work}/1", 4 * herd, turn)


def test_following_on_from_a_slip_pays_and_mending_the_slip_takes_nothing_back(hosted):
    (work, _), ada = hosted.assign(), hosted.user("ada")
    herd = ada.number(question := f"{work}/1")
    ada.answer(question, 2 * herd)
    ada.do(question, "part", "b")
    assert "1 of 2 points" in ada.answer(question, 2 * herd + 1)
    assert "2 of 2 points" in ada.answer(question, 4 * herd)


def assigned(hosted, *parts):
    text = in_parts(*parts)
    hosted.edit("parts.md", f"# X\n## Y\n{text}")
    hosted.edit("parts.toml", 'questions = ["parts.md"]\n')
    return hosted.assign(quiz='"parts.toml"', tries=3)


def choose(student, question, word, part="b"):
    student.do(question, "part", part)
    number = re.search(rf'value="(\d)"(?:(?!value=).)*{word}', student.get(question).text, re.DOTALL)[1]
    return student.answer(question, number)


def test_a_right_option_that_went_against_a_slip_is_paid_once_the_slip_is_mended(hosted):
    choice = 'choice side = {"Above": a > 0, "Below": a < 0}'
    work, _ = assigned(hosted, "number a = 7\nslip a = -7: Wrong sign.", choice)
    ada, ben = map(hosted.user, ("ada", "ben"))
    for student in (ada, ben):
        student.answer(f"{work}/1", -7)
        assert "0 of 2 points" in choose(student, f"{work}/1", "Above")
    assert "2 of 2 points" in ada.answer(f"{work}/1", 7)
    assert "your own working" not in ben.answer(f"{work}/1", 8)
    assert marks(hosted.user()) == {"ada": 2, "ben": 0, "cy": 0}
    hosted.at("2030-03-13 12:00")
    assert "your own working above leads to another option" in hosted.user("ben").read(f"{work}/1")


def test_a_wrong_answer_whose_start_was_redone_does_not_count_against_the_right_option(hosted):
    parts = ("number a = 7", "number b = 2 * a", 'choice side = {"Above": b > 0, "Below": b < 0}')
    (work, marking), ada = assigned(hosted, *parts), hosted.user("ada")
    hosted.user().post(f"{marking}/regrade", choices="follow_through = true").raise_for_status()
    for part, typed in (("a", -3), ("b", -6), ("a", 7)):
        ada.do(f"{work}/1", "part", part)
        ada.answer(f"{work}/1", typed)
    assert "3 of 3 points" in choose(ada, f"{work}/1", "Above", "c")


@pytest.mark.parametrize("tries", [(("b", 10), ("a", 7)), (("a", 1), ("b", 10), ("a", 7))])
def test_a_slip_that_does_not_rest_on_a_later_try_still_carries_on_into_an_option(hosted, tries):
    choice = 'choice side = {"Above": a > b, "Below": a < b}'
    work, _ = assigned(hosted, "number a = 7", "number b = 5\nslip b = 10: Doubled.", choice)
    ada = hosted.user("ada")
    for part, typed in tries:
        ada.do(f"{work}/1", "part", part)
        ada.answer(f"{work}/1", typed)
    assert "2 of 3 points" in choose(ada, f"{work}/1", "Below", "c")


def test_mastery_homework_pays_no_follow_through():
    text = "## P\nQ: First?\n```answer\nnumber a = 7\nslip a = -7: Wrong sign.\n```\nA: So.\n\n"
    text += "Q: Twice that?\n```answer\nnumber b = 2 * a\n```\nA: So.\n"
    entry = Entry(parse_item(text, DeckFile(Path("a.md"), "d", "a", Path())), Settings())
    ((_, question),) = draw([Wanted(1, [entry], 1)])
    for mastery, earned in ((False, 1), (True, 0)):
        sheet = Sheet(question, {}, 2, mastery)
        sheet = replace(sheet, tries=(Try(0, sheet.try_out("a", "-7")),))
        assert sheet.try_out("b", "-14").earned == earned


def test_right_working_from_an_unforeseen_mistake_is_put_to_the_instructor(hosted):
    (work, marking), ada, instructor = hosted.assign(), hosted.user("ada"), hosted.user()
    ada.answer(question := f"{work}/1", 7)
    assert "to look at" not in instructor.read(marking)
    ada.do(question, "part", "b")
    ada.answer(question, 8)
    assert "1 to look at" in instructor.read(marking)
    instructor.post(f"{marking}/attempt?of=ada", answer="1 b", points="1", comment="").raise_for_status()
    assert "to look at" not in instructor.read(marking)


def test_times_are_in_the_named_zone_across_a_change_of_the_clocks(hosted):
    """New York goes from UTC-5 to UTC-4 on the morning of the due date."""
    (work, _), ada = hosted.assign(), hosted.user("ada")
    hosted.at("2030-03-01 04:59")
    assert ada.get(work).status_code == 404
    hosted.at("2030-03-01 05:00")
    herd = ada.number(f"{work}/1")
    hosted.at("2030-03-10 20:59")
    assert "Correct" in ada.answer(f"{work}/1", 4 * herd)
    turn = ada.turn(f"{work}/1")
    hosted.at("2030-03-10 21:01")
    assert "does not count" in ada.answer(f"{work}/1", 4 * herd + 1, turn)
    assert marks(hosted.user())["ada"] == 1


def test_an_extension_keeps_it_open_and_its_solutions_back_for_that_student_alone(hosted):
    work, marking = hosted.assign(extensions='{ "CY" = 2030-03-20 }')
    hosted.user().post(f"{marking}/extend?of=ada", due="2030-03-15T12:00").raise_for_status()
    hosted.at("2030-03-13 12:00")
    ada, ben, cy = map(hosted.user, ("ada", "ben", "cy"))
    assert ["Zebra solution" in each.read(f"{work}/1") for each in (ada, ben, cy)] == [False, True, False]
    for student in (ada, ben, cy):
        student.answer(f"{work}/1", 4 * student.number(f"{work}/1"))
    assert marks(instructor := hosted.user()) == {"ada": 1, "ben": 0, "cy": 1}
    assert instructor.post(f"{marking}/extend?of=ben", due="next week").status_code == 400


def test_what_was_seen_is_frozen_and_what_was_not_follows_an_edit(hosted):
    (work, _), ada = hosted.assign(), hosted.user("ada")
    seen = ada.read(f"{work}/1")
    hosted.edit("private/zebras.md", PRIVATE.replace("1000, 9000", "9991, 9999"))
    assert ada.read(f"{work}/1") == seen
    assert hosted.user("ben").number(f"{work}/1") > 9990


def test_a_fault_in_the_class_file_loses_nothing(hosted):
    (work, _), ada, instructor = hosted.assign(), hosted.user("ada"), hosted.user()
    good = (hosted.folder / "class.toml").read_text()
    hosted.edit("class.toml", good.replace("due =", "duee ="))
    assert "Did you mean due?" in instructor.read("/")
    assert "Correct" in ada.answer(f"{work}/1", 4 * ada.number(f"{work}/1"))
    hosted.edit("class.toml", HEAD)
    assert ada.get(work).status_code == 404
    hosted.edit("class.toml", good + 'title = "Renamed"\n')
    assert re.search("Renamed .* 1 of 3", ada.read("/")) and "Did you mean" not in instructor.read("/")


def test_written_answers_wait_for_the_instructors_points(hosted):
    (work, marking), ada, instructor = hosted.assign(), hosted.user("ada"), hosted.user()
    ada.answer(f"{work}/2", "First thoughts")
    assert "<script>x" not in ada.do(f"{work}/2", "answer", "Flies\r\n<script>x")
    assert "1 to mark" in instructor.read("/")
    attempt = f"{marking}/attempt?of=ada"
    assert "Flies <script>x" in instructor.read(attempt)
    assert instructor.post(attempt, answer="2 a", points="7").status_code == 400
    instructor.post(attempt, answer="2 a", points="0,5", comment="Say more.").raise_for_status()
    assert "0.5 of 1 point. Say more." in ada.read(f"{work}/2")
    assert "Changed" not in ada.answer(f"{work}/2", "Changed")
    assert marks(instructor)["ada"] == 0.5


def test_a_corrected_key_finds_the_right_answer_among_earlier_tries(hosted):
    hosted.edit("private/zebras.md", PRIVATE.replace("legs = 4 * n", "legs = 3 * n"))
    (work, marking), instructor = hosted.assign(), hosted.user()
    ada, ben = hosted.user("ada"), hosted.user("ben")
    ada.answer(f"{work}/1", 4 * ada.number(f"{work}/1"))
    ada.answer(f"{work}/1", 5)
    ben.answer(f"{work}/1", 3 * ben.number(f"{work}/1"))
    hosted.edit("private/zebras.md", PRIVATE.replace("How many legs", "How many ears"))
    assert "changes what students were asked" in words(
        instructor.post(f"{marking}/regrade", corrected="yes").text
    )
    assert marks(instructor) == {"ada": 0, "ben": 1, "cy": 0}
    hosted.edit("private/zebras.md", PRIVATE)
    regrade(hosted, instructor, marking, corrected="yes")
    assert marks(instructor) == {"ada": 1, "ben": 0, "cy": 0}
    assert re.search(r"Ada · \+1 by the regrade .* Ben · -1 by", instructor.read(marking))


def regrade(hosted, instructor, marking, **fields):
    page = instructor.post(f"{marking}/regrade", **fields)
    assert page.url.path == marking, words(page.text)
    while "to go" in instructor.read(marking):
        hosted.room._stopped.wait(0.5)


def test_choices_give_part_marks_now_and_later_and_can_be_undone(hosted):
    (work, marking), instructor = hosted.assign(), hosted.user()
    ada, ben = hosted.user("ada"), hosted.user("ben")
    ada.answer(f"{work}/1", 2 * ada.number(f"{work}/1"))
    assert re.search("1 student Zebra slip", instructor.read(f"{marking}/wrong"))
    assert '["private/herd:a"]' in instructor.read(f"{marking}/regrade")
    assert "No mark has changed" in instructor.post(f"{marking}/regrade", choices="[q9]\ndrop = true").text
    regrade(hosted, instructor, marking, choices='slips = 0.5\n[q1a]\naccept = ["5 * n"]\n[q2]\ndrop = true')
    assert "Correct" in ben.answer(f"{work}/1", 5 * ben.number(f"{work}/1"))
    assert marks(instructor) == {"ada": 0.5, "ben": 1, "cy": 0}
    assert "0.5 of 2" in ada.read("/")
    regrade(hosted, instructor, marking, choices="")
    assert marks(instructor) == {"ada": 0, "ben": 0, "cy": 0}


def test_the_instructor_sees_who_is_behind_and_which_topics_are_weak(hosted):
    (work, marking), ada, ben = hosted.assign(), hosted.user("ada"), hosted.user("ben")
    herd = ada.number(f"{work}/1")
    for student, typed in ((ada, 4 * herd), (ada, 4 * herd + 1), (ben, 1), (ben, 2)):
        student.answer(f"{work}/1", typed)
    hosted.at("2030-03-11 12:00")
    behind, _, topics = (
        (instructor := hosted.user()).read("/").partition("Who is behind")[2].partition("Topics")
    )
    assert re.fullmatch(r" Ben \w+: 0 of 3 =Cy <b> \w+: never opened ", behind)
    assert "Zebras 67% on 3 answers" in topics
    assert "ada,Ada,2" in instructor.get(f"{marking}/lms.csv").text


def test_mastery_needs_a_solved_problem_after_each_gap(hosted):
    work, _ = hosted.assign(mastery='["doubling"]', spacing="[2]", tries=1)
    ada = hosted.user("ada")

    def solve(times):
        question = ada.get(f"{work}/next?on=open:doubling").url.path
        assert "Twice that" not in ada.read(question)
        assert "Twice that" in ada.answer(question, times * ada.number(question))
        return question

    assert solve(3) != solve(2)
    hosted.at("2030-03-07 04:00")  # Still the 6th in New York.
    assert ada.get(f"{work}/next?on=open:doubling").url.path == work
    assert "1 of 2 solved · come back on Thursday 7 March" in ada.read(work)
    hosted.at("2030-03-09 12:00")
    solve(2)
    assert "It holds" in ada.read(work)
    assert marks(instructor := hosted.user()) == {"ada": 2, "ben": 0, "cy": 0}
    assert re.search(r"Ben \w+: too few days left", instructor.read("/"))


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('time_zone = "london"', "Did you mean Europe/London?"),
        ('title = "A"', "`time_zone` is missing"),
        ('time_zone = "UTC"\ndecks = ["."]', "holds the class itself"),
        ('+quiz = "quiz.toml"\ndue = "Friday"', "`due` in assignment 1 must be a date and time"),
        ('+quiz = "quiz.toml"\ndue = 2030-01-05\nsolutions = 2030-01-04', "before it is due"),
        ('+quiz = "quiz.toml"\ndue = 2030-01-05\nopens = 2030-01-06', "must open before"),
        ('+quiz = "quiz.toml"\ndue = 2030-01-05\nextensions = { adda = 2030-01-07 }', "Did you mean ada?"),
        ('+quiz = "gone.toml"\ndue = 2030-01-05', "gone.toml"),
        ("+due = 2030-01-05", "either `quiz`"),
        ('+mastery = ["z-interval"]\ndue = 2030-01-05', "must be among the `decks`"),
        ('+mastery = ["doubling"]\nopens = 2030-01-01\ndue = 2030-01-05', "longer than it is open"),
    ],
)
def test_a_faulty_class_file_says_what_to_mend(tmp_path, text, advice):
    (path := write_class(tmp_path)).write_text(text.replace("+", f'{HEAD}[[assignment]]\nid = "a"\n'))
    with pytest.raises(StudykitError, match=re.escape(advice)):
        read_offering(path, "", lambda path: None)
