"""Deciding what a scan left, in a real browser, by keyboard."""

import shutil
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from studykit.quiz.decisions import Decision
from studykit.quiz.pile import Pile
from studykit.quiz.review import Review
from tests.scan.test_scan import export, run, scan, table
from tests.web.conftest import sound

WHY = "\nQ: Why?\nA: Because.\n"


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """Everybody left out a sign, and left the rest blank."""
    folder = tmp_path_factory.mktemp("pile")
    sheets = export(folder, more=WHY)
    for sheet, keys in sheets:
        sheet.write("q1a", keys[0].lstrip("-"))
    scan(folder, [page for sheet, _ in sheets for page in sheet.pages])
    return folder


@pytest.fixture
def folder(prepared, tmp_path):
    return shutil.copytree(prepared, tmp_path / "copy")


def totals(folder):
    run("review", folder / "scanned", "--merge", folder / "scanned")
    run("grade", folder / "papers", folder / "scanned/responses.csv", "-o", folder / "marks", "--force")
    return sorted(float(row["total"]) for row in table(folder / "marks/gradebook.csv"))


def press(page, key):
    before = page.query_selector("main")
    page.keyboard.press(key)
    page.wait_for_function("old => !old.isConnected", arg=before)


def test_each_box_takes_one_key_and_is_saved_at_once(folder, serve, page):
    page.goto((server := serve("review", folder / "scanned")).link)
    sound(page)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    sound(page)
    assert "Incorrect" in page.inner_text("#reading")
    assert not any(name in page.content() for name in ("One", "Two", "Three"))
    read = page.input_value("[name=argument]")
    page.keyboard.type(f"-{read}")
    page.wait_for_selector("#reading .correct")
    press(page, "Enter")
    press(page, "ArrowUp")
    press(page, "PageUp")
    press(page, "Enter")
    page.keyboard.press("PageDown")
    working = page.request.get(server.address + page.get_attribute("details .scan", "src")).body()
    name_line = np.asarray(Image.open(BytesIO(working)))[235:290, 200:900]
    assert name_line.std() < 3 and page.is_visible("details .scan")
    with page.expect_navigation():
        page.keyboard.press("ArrowDown")
    server.kill()
    assert totals(folder) == [0, 0, 1]


def test_enter_does_not_make_a_blank_of_what_was_never_read(tmp_path, serve, page):
    table_of_blanks = "\nQ: Fill it in.\n```answer\ntable\n| x | y |\n| ?{a} | ?{2 * a} |\n```\nA: So.\n"
    (sheet, _), *_ = export(tmp_path, more=table_of_blanks)
    scan(tmp_path, sheet.pages)
    page.goto(serve("review", tmp_path / "scanned").link)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    press(page, "Enter")
    assert "Nothing was read" in page.inner_text("main")
    assert Review(Pile(tmp_path / "scanned")).summary() == (3, 4)
    page.keyboard.type("-")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert Review(Pile(tmp_path / "scanned")).summary() == (4, 4)


def test_a_rubric_s_item_can_be_revalued_afterwards(folder, serve, page):
    page.goto((server := serve("review", folder / "scanned")).link)
    page.goto(server.address + "/question/3")
    page.click("#rubric summary")
    page.fill("[aria-label='A new item']", "The idea is there.")
    page.fill("#rubric form:last-of-type [name=points]", "0,5")
    press(page, "Enter")
    sound(page)
    for tick in "21":
        page.keyboard.press(tick)
        press(page, "Enter")
    assert totals(folder) == [0, 0.5, 1]
    page.fill("#rubric form:nth-of-type(2) [name=points]", "0.25")
    press(page, "Enter")
    assert totals(folder) == [0, 0.25, 1]
    assert "The idea is there." in (folder / "scanned/responses.csv").read_text()


def test_assistants_copies_merge_and_a_disagreement_waits(folder):
    other = shutil.copytree(folder / "scanned", folder / "assistant")
    for place, texts in ((folder / "scanned", ["1", "2", None]), (other, ["1", "3", "4"])):
        review = Review(Pile(place))
        for box, text in zip(review.stacks[0].boxes, texts, strict=True):
            if text:
                review.decisions.decide(box.paper.code, box.column, Decision(text), [])
    with next((other / "decisions").iterdir()).open("a") as file:
        file.write('{"half a li')
    run("review", folder / "scanned", "--merge", other)
    assert sorted(row["q1a"] for row in table(folder / "scanned/responses.csv")) == ["", "1", "4"]
    review = Review(Pile(folder / "scanned"))
    (disputed,) = filter(review.waits, review.stacks[0].boxes)
    review.decisions.decide(disputed.paper.code, "q1a", Decision("5"), list(review.standing(disputed)))
    assert review.outcome(disputed).text == "5"
