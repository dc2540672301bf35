"""Each shortcut for simple text gives just what the general route does."""

from pathlib import Path
from random import Random

import pytest

from studykit.content import cloze, reader
from studykit.content.model import DeckFile, Part
from studykit.content.writer import card_body, pair_body
from studykit.formats.imports import card_html, plain_text
from studykit.formats.imports.source import Source

WORDS = ["a", "b c", "é", " ", " ", "1", ".", ")", "(", ":", "-", "#", "²", "\u2003", "[", "]", "{", "|", "!"]
FORMULAS = [r"\(x\)", r"\(E[X] \le 2\)", r"\(\frac{a}{b_1}\)", r"\( x\)", r"\(x  y\)", r"\(5%\)", r"\(a\\\)"]
FORMULAS += [r"\(a<b\)", r"\(\def\a{b}\)", r"\(", r"\)", "$", "*", "\n", "`"]
TAGS = [
    "<div>",
    "</div>",
    "<br>",
    "&nbsp;",
    "<b>a</b>",
    "<i>b c</i>",
    "<b>a.</b>",
    "<i>1. a</i>",
    "<b>",
    "&lt;",
]
LINES = [
    "\n",
    "\n",
    "\nA: ",
    "\nQ: ",
    "\ntags: t",
    "\n## ",
    "\n```",
    "\n---",
    " ",
    "a",
    "b c",
    "{{c1::x}}",
    "`",
]


def texts(pieces, count=20_000, longest=7):
    rng = Random(1)
    return ["".join(rng.choices(pieces, k=rng.randint(1, longest))) for _ in range(count)]


@pytest.mark.parametrize("tags", [[], TAGS * 2])
def test_simple_fields(tags):
    media, taken = Source.empty().media, 0
    for text in map(str.strip, texts(WORDS + FORMULAS + tags)):
        if (quick := card_html.simple_markdown(text)) is not None:
            taken += 1
            assert quick == card_html.converted(text, media), text
        if (quick := plain_text.simple_markdown(text)) is not None:
            assert quick == plain_text.converted(text), text
    assert taken > 2000


def test_cloze_numbers():
    for text in texts(
        ["{{c1::", "{{c2,3::", "{{c4::a}}", "{{c5::b::c}}", "}}", "}", "{", "\\", "a", "::"], 5000
    ):
        try:
            expected = {number for found in cloze.walk(cloze.parse(text)) for number in found.numbers}
        except cloze.DeckError:
            with pytest.raises(cloze.DeckError):
                cloze.numbers(text)
        else:
            assert cloze.numbers(text) == expected, text


def test_a_pair_is_written_as_any_card_is():
    sides = [text.strip() for text in texts([*LINES, "~~~", "```"], 2000, 3)]
    for front, back in zip(sides[::2], sides[1::2], strict=True):
        assert pair_body(front, back, ["t"]) == card_body("", [Part(front, back)], ["t"])


def test_cards_as_an_import_writes_them_are_read_as_any_others(tmp_path):
    file = DeckFile(tmp_path / "t.md", "d", "t", Path())
    sides = texts(LINES + ["a"] * 8, 3000, 3)
    sound = 0
    for number, (front, back) in enumerate(zip(sides[::2], sides[1::2], strict=True)):
        text = f"## {{#x}}\n{'tags: u, v' + chr(10) if number % 2 else ''}Q: {front}\nA: {back}\n"
        # A space after the id changes nothing but the route.
        expected = reader.parse(text.replace("{#x}", "{#x} "), file)
        assert reader.parse(text, file) == expected, text
        file.path.write_text(text, encoding="utf-8")
        assert reader.read_entries(file, file.path)[1] == [
            (item.id, item.file, item.line, item.tags, item.source, item.clozes, False)
            for item in expected.items
        ]
        sound += bool(expected.items)
    assert sound > 500
