"""What one cell of a response sheet says: a typed answer, or the options that it names."""

import re
from math import isfinite
from statistics import fmean
from typing import NamedTuple

from studykit.marking.judge import judge
from studykit.marking.key import Key, Verdict, choice_text
from studykit.marking.numbers.answers import NumericAnswer, all_accepted
from studykit.quiz.options import means_none
from studykit.quiz.paper import Slot, option_letter
from studykit.render.linear import linear

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
# What a spreadsheet makes of 1/4 or 2.5 unless the cell is formatted as text.
_DATE = re.compile(
    rf"\d+[-. ]+{_MONTH}([-. ]+\d+)?|{_MONTH}[-. ]+\d+"
    r"|(\d\d?([-/.])\d\d?\3(19|20)\d\d|(19|20)\d\d-\d\d-\d\d)([ T]\d\d?:[\d:]+)?|\d\d:\d\d:\d\d",
    re.IGNORECASE,
)


class Reading(NamedTuple):
    """`text` is the answer as the marker reads it, and `share` the part of the points that it earns."""

    text: str
    verdict: Verdict
    share: float = 0.0


def read_cell(typed: str, slot: Slot, key: Key, decimal_comma: bool) -> Reading:
    return _chosen(typed, slot, key) if slot.options else _typed(typed, key, decimal_comma)


def _typed(typed: str, key: Key, decimal_comma: bool) -> Reading:
    if _DATE.fullmatch(typed):
        return Reading(
            typed, Verdict("invalid", "A spreadsheet seems to have turned this answer into a date.")
        )
    verdict = judge(typed, key, decimal_comma=decimal_comma)
    if decimal_comma and (len(key.components) > 1 or not key.numeric):
        # Here a comma may still be what separates the numbers, as in (2,5) or {1,2}.
        separated = judge(typed, key)
        if separated.status == "correct" or verdict.status == "invalid":
            verdict, decimal_comma = separated, False
    if not key.numeric:
        return Reading(typed, verdict)
    text = re.sub(r"(?<=\d),(?=\d)", ".", typed) if decimal_comma else typed
    if verdict.status != "incorrect" or key.single:
        return Reading(text, verdict)
    numbers = NumericAnswer(next(key.readings(typed, decimal_comma)).tree, key).numbers
    # Each finite number of an interval, list or matrix earns its own share, as a gap does in Moodle.
    right = [
        all_accepted([n], [c]) for n, c in zip(numbers, key.components, strict=True) if isfinite(c.value)
    ]
    return Reading(text, verdict, fmean(right) if 0 < sum(right) < len(right) else 0.0)


def _chosen(typed: str, slot: Slot, key: Key) -> Reading:
    places = _places(typed, slot)
    if slot.several and not places and means_none(typed):
        places = {place for place, option in enumerate(slot.options) if option.denies_the_rest}
        if not places:  # Such a paper was printed without that option.
            return Reading(text := choice_text(key, ()), judge(text, key))
    if not places or (len(places) > 1 and not slot.several):
        last = option_letter(len(slot.options) - 1)
        wanted = "letters" if slot.several else "one letter"
        return Reading(
            typed,
            Verdict("invalid", f"Expected {wanted} from A to {last}, of which {slot.letters} is right."),
        )
    options = [slot.options[place] for place in places]
    keyed = {place for place, option in enumerate(slot.options) if option.correct}
    right = places == keyed if slot.several else places <= keyed  # A corrected key may fit two options.
    plain = Verdict("correct" if right else "incorrect")
    if not slot.several:
        # With two options every mistake gives the same answer, which is then no sign of a particular slip.
        slip = options[0].slip if len(slot.options) > 2 else None
        return Reading(options[0].text, Verdict(plain.status, slip=slip))
    named = (option.display for option in options if option.text != choice_text(key, ()))
    text = choice_text(key, sorted(map(key.options.index, named)))
    verdict = judge(text, key)
    # "None of these" beside the right options is not the right answer.
    return Reading(text, verdict if verdict.status == plain.status else plain, slot.share(places))


def _places(typed: str, slot: Slot) -> set[int]:
    """The options that a cell names: by their letters on the paper, or else by their wording."""
    letters = {option_letter(place).casefold(): place for place in range(len(slot.options))}
    numbered = bool(slot.key and slot.key.ordered)
    wordings = {
        _plain(text): place
        for place, option in enumerate(slot.options)
        for text in (linear(option.display), option.text, *[str(place + 1)] * numbered)
    }

    def one(text: str) -> int | None:
        text = _plain(text)
        lettered = re.fullmatch(r"\(?([a-z]+)(?:[.):](?: (.*))?)?", text)
        if not lettered or lettered[1] not in letters:
            return wordings.get(text)
        # What follows a letter may be that option's wording or a remark, but not another option.
        place, rest = letters[lettered[1]], lettered[2] or ""
        words = (word.strip("().:") for word in re.split(r"[,;&+/\s]+", rest))
        named = {wordings[rest]} if rest in wordings else {letters[w] for w in words if w in letters}
        return place if named <= {place} else None

    splits = [
        [typed],
        re.split(r";", typed),
        re.split(r"[,;]", typed),
        re.split(r"[,;&+/\s]+|\band\b", typed),
    ]
    if slot.several:
        splits = [*splits[2:], *splits[:2], list(typed.strip())]
    for pieces in splits:
        places = {one(piece) for piece in pieces if piece.strip()}
        if None not in places:
            return {place for place in places if place is not None}
    return set()


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("−", "-").split())
