"""Follow-through: a later answer, marked from the learner's own earlier ones."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any

from studykit.errors import StudykitError
from studykit.expr.run import Run
from studykit.expr.script import Script, Slip
from studykit.marking.freeze import freeze
from studykit.marking.judge import judge
from studykit.marking.key import Key, Verdict, choice_text
from studykit.marking.literals import typed_value
from studykit.marking.numbers.bands import as_wide
from studykit.workers.limits import time_limit
from studykit.workers.pool import isolated

SECONDS = 3

Given = list[tuple[Key, str, Verdict]]


def follow_through(
    typed: str,
    key: Key,
    run: Run,
    earlier: Sequence[tuple[Key, str]],
    *,
    decimal_comma: bool = False,
    any_way: bool = True,
) -> Verdict:
    """The verdict on `typed`, given the keys and texts of the answers before it.

    An answer that follows from a wrong one stays incorrect, with `follows` set. One that follows from
    accepted answers, whose rounding has grown, is correct. Without `any_way`, it follows only where
    the key's own steps are the one way that the learner can have taken.
    """
    ways = len(run.script.ways) if any_way else 1
    given: Given = []
    for asked, text in (*earlier, (key, typed)):
        verdict = judge(text, asked, decimal_comma=decimal_comma)
        if asked is key and not any_way and _has_another_way(key, given, run.script):
            break
        # Too few digits for the key may be all the digits that the learner's own values give.
        doubted = verdict.status == "incorrect" or (verdict.status == "invalid" and asked.numeric)
        if doubted and not asked.task:  # A printed task starts from our values.
            verdict = _followed(text, asked, run, ways, given, decimal_comma) or verdict
        given.append((asked, text, verdict))
    return verdict


def rival_option(key: Key, run: Run, earlier: Sequence[tuple[Key, str]]) -> int | None:
    """The wrong option that the learner's own mistake must lead to, if there is one."""
    for place in range(len(key.options)) if not key.several else ():
        if place not in key.chosen:
            verdict = follow_through(choice_text(key, [place]), key, run, earlier, any_way=False)
            if verdict.follows and verdict.status == "incorrect":
                return place
    return None


def _has_another_way(key: Key, given: Given, script: Script) -> bool:
    """Whether the last mistake was followed by a right answer that the key's steps pass by.

    A test may be decided by its interval, though the author decides it by its statistic.
    """
    since = takewhile(lambda each: each[2].status == "correct", reversed(given))
    return any(not k.options and k.name not in script.used_by(key.name) for k, _, _ in since)


@isolated
def _followed(typed: str, key: Key, run: Run, ways: int, given: Given, decimal_comma: bool) -> Verdict | None:
    with suppress(StudykitError), time_limit(SECONDS):
        number = _plain_number(typed, key, decimal_comma)
        for own, blamed in _own_keys(key, run, ways, given, decimal_comma, number):
            if judge(typed, own, decimal_comma=decimal_comma).status != "correct":
                continue
            if not blamed:
                return Verdict("correct", "Right from your own rounded values.", follows=True)
            message = (
                f"That follows from your answer for {' and '.join(blamed)}, so this step was done right."
            )
            return Verdict("incorrect", message, follows=True)
    return None


def _own_keys(
    key: Key,
    run: Run,
    ways: int,
    given: Given,
    decimal_comma: bool,
    number: float | None,
) -> Iterator[tuple[Key, list[str]]]:
    """Each key that the learner's own answers lead to, with the prompts of the wrong ones among them."""
    answer = run.script.asking(key.name, key.kind)
    if key.options and not key.several:
        given = _standing(given, run.script)
    distinct = {way.behind(key.name): way for way in run.script.ways[:ways]}
    for steps, way in distinct.items():
        for fixed, blamed in _starting_points(run, given, way.used_by(key.name), decimal_comma):
            try:
                values = Run(way, run.values).redo(key.name, fixed)
                own = freeze(Run(way, values), answer, fixed, number=number)
            except StudykitError:
                continue
            if key.tolerance:
                own = own.with_tolerance(key.tolerance)
            elif blamed and steps != run.script.behind(key.name):
                # A `follow` line shows no working to round, so it is given the room that the key's has.
                own = replace(own, components=as_wide(type(key), own.components, key.components))
            yield own, blamed


def _standing(given: Given, script: Script) -> Given:
    """The answers less each wrong one that the learner got past, by a right one that is built on it,
    or on the step that slipped.

    A number that fits the wrong one shows that it was used. An option that does may be a guess.
    """
    standing: Given = []
    passed: set[str] = set()
    for key, text, verdict in reversed(given):
        slipped = () if verdict.slip is None else _slip_of(key, verdict.slip, script).step.names
        if verdict.status == "correct" or passed.isdisjoint((key.name, *slipped)):
            standing.insert(0, (key, text, verdict))
        if verdict.status == "correct" and not key.options:
            passed |= script.leads_to(key.name)
    return standing


def _slip_of(key: Key, place: int, script: Script) -> Slip:
    """A replayed run numbers its lines afresh, so slips are matched by their order."""
    lines = sorted((*key.dropped, *(slip.line for slip in key.slips)))
    return script.asking(key.name, key.kind).slips[lines.index(key.slips[place].line)]


def _plain_number(typed: str, key: Key, decimal_comma: bool) -> float | None:
    """The answer, if it is one number that the usual bands will judge, with no working beside it."""
    if key.single and key.numeric and not (key.tolerance or key.power):
        with suppress(StudykitError):
            reading = next(key.readings(typed, decimal_comma))
            return None if reading.asides.working else typed_value(reading.tree).value
    return None


def _starting_points(
    run: Run, given: Given, used: set[str], decimal_comma: bool
) -> Iterator[tuple[dict[str, Any], list[str]]]:
    """The values that the learner may have worked from, with the prompts of the wrong ones among them."""
    right: dict[str, Any] = {}
    wrong: dict[str, Any] = {}
    blamed = []
    for key, text, verdict in given:
        rounded = verdict.status == "correct" and key.components
        if key.name in used and (rounded or verdict.status == "incorrect"):
            try:
                (right if rounded else wrong)[key.name] = key.understand(text, decimal_comma).value(
                    run.values
                )
            except StudykitError:
                continue
            blamed += [] if rounded else [key.prompt]
    if right:
        yield right, []
    if wrong:
        yield wrong, blamed
    # A right formula or law stands as it was given, though a wrong answer before it would lead to another.
    held = {k.name: run.values[k.name] for k, _, said in given if k.name in used and said.status == "correct"}
    if held and wrong:
        yield held | right | wrong, blamed
    for key, _, verdict in given:
        # A slip in a shared step, such as a standard error, carries on even if that answer is not used.
        if verdict.slip is not None:
            slip = _slip_of(key, verdict.slip, run.script)
            if used.intersection(slip.step.names):
                yield run.mistake(slip), [key.prompt]
