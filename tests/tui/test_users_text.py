"""What a deck or a file's name holds is shown, and never obeyed."""

import os

import pytest

from tests.tui.decks import CARDS


async def test_brackets_in_a_name_are_not_markup_in_the_palette(deck, start):
    deck(**{"[Old] means": CARDS})
    async with start() as user:
        await user.press("ctrl+p")
        await user.type("study old")
        await user.sees("The topic course:[Old] means")


async def test_the_editor_shows_an_escape_sequence(deck, start):
    deck(t="# T\n\n## A\nQ: Clear \x1b[2J it?\nA: No.\n")
    async with start([]) as user:
        await user.press("e")
        await user.sees("Q: Clear")
        assert "\x1b" not in user.screen and "Q: Clear \u241b[2J" in user.screen


@pytest.mark.skipif(os.name == "nt", reason="Windows terminals do not escape names")
@pytest.mark.parametrize(
    "typed", [r"Ann\'s\ words\ \(2\).csv ", r"'Ann'\''s words (2).csv'", "Ann's words (2).csv"]
)
async def test_a_dropped_file_is_found_however_the_terminal_escapes_it(start, tmp_path, monkeypatch, typed):
    (tmp_path / "Ann's words (2).csv").write_text("Mean?,Average\n")
    monkeypatch.chdir(tmp_path)
    async with start() as user:
        await user.press("i")
        await user.answer(typed)
        await user.sees("Added 1 card")
