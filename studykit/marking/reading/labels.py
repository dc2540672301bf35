"""What stands before an answer: `the mean is`, `E[X] =`, and the working that leads to it."""

import re

from studykit.expr.tree import Node
from studykit.marking.reading.functions import variables
from studykit.marking.reading.reader import Read, Reader
from studykit.marking.reading.text import JOIN, outermost, split
from studykit.marking.reading.words import english, is_gloss

NAME = rf"[^\W\d][\w{JOIN}]*(?:_\{{\w+\}})?"
LABEL = re.compile(rf"-?\d* ?(?:l(?:n|og) ?)?{NAME}'*(?:\^\{{?[2*]\}}?)?(?:[(\[][^-+]*[)\]])?")
_MOST_MEMBERS = 8
_EQUALS = r"(?<![<>!])=|[≈∝~]|(?<!\d):|(?<=H[01]):| in (?=[(\[{])| <- "
_EQUALS += r"|\b(?:is|are|equals|be|get|got|need|follows|has)\b:?"
_HEDGE = re.compile(
    r"^(?:(?:about|approx(?:imately|imate)?\b\.?|roughly|around|circa|ca?\.(?= )|nearly|exactly|just|simply"
    r"|equal to|given by|it'?s|i think|maybe|answer|ans|proportional to|prop(?:to|\.? to)?"
    r"|distributed as|converges(?: in distribution)? to|the|an?(?= [\dA-Z]| [a-z]{4})|mle|mom|posterior"
    r"|asymptotic(?:ally)?|prior|estimat(?:or|e)|limit(?:ing)?)(?![a-z])(?! - ),? ?)+",
    re.IGNORECASE,
)


def after_label(text: str, reader: Reader, read: Read) -> Node:
    """The longest end of `the mean is E[X] = 3/2 = 1.5` that is an answer. What it equals is working."""
    signs = outermost(text, _EQUALS)[-_MOST_MEMBERS:]
    signs = [sign for sign in signs if _can_label(text[: sign.start()], reader, read)]
    signs = [sign for sign in signs if sign[0] != ":" or not _is_ratio(text[: sign.start()], reader, read)]
    if not signs and not _HEDGE.match(text):
        return read(text, reader)
    starts = [0, *(sign.end() for sign in signs)]
    members = [text[start : sign.start()].strip() for start, sign in zip(starts, signs, strict=False)]
    members = [_HEDGE.sub("", member) for member in members]
    ends = [text[start:].strip() for start in starts]
    ends = [end if reader.tried(read, end) else _HEDGE.sub("", end) for end in ends]
    place = next((place for place, end in enumerate(ends) if reader.tried(read, end)), len(members))
    if (
        place == len(members) > 0
        and _is_only_a_name(ends[-1], reader, read)
        and reader.tried(read, members[-1])
    ):
        place, ends[-2] = place - 1, members[-1]  # The label comes last, as in `1.12 = s`.
    for member in members[:place]:
        named = LABEL.fullmatch(member) or english(member, reader.names)
        if not named and (tree := reader.tried(read, member)) and variables(tree) <= reader.symbols:
            reader.asides.working.append(tree)
    return read(ends[place], reader)


def _is_only_a_name(text: str, reader: Reader, read: Read) -> bool:
    if reader.tried(read, text, known=True):
        return False
    if english(text, reader.names):
        return is_gloss(text, reader.names) and not re.search(r"\bnot\b|\d", text)
    return bool(LABEL.fullmatch(text))


def _is_ratio(before: str, reader: Reader, read: Read) -> bool:
    return not LABEL.fullmatch(before) and bool(reader.tried(read, before, known=True))


def _can_label(text: str, reader: Reader, read: Read) -> bool:
    """Not `x = 1 or x`, `a = 3, b`, `x > 2` for a set, or `it is not true that p`."""
    text = re.sub(r"^((?:[A-Za-z]{2,}[ (])*)OR\b", r"\1ratio", text)  # The odds ratio.
    if outermost(text, r"\b(?:not|cannot|never|or|if|else|otherwise|unless)\b|n't\b"):
        return False
    *before, last = split(text, r"[,;] |\b(?:and|where|when)\b")
    if outermost(last, "[<>]") and reader.tried(read, last):
        return False
    return not any(outermost(clause, "=") or reader.tried(read, clause) for clause in before)
