"""Follow-through: a later answer, marked from the learner's own earlier ones."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from studykit.errors import StudykitError
from studykit.expr.run import Run
from studykit.expr.script import Script, Slip
from studykit.marking.freeze import freeze
from studykit.marking.judge import judge
from studykit.marking.key import Key, Verdict
from studykit.marking.literals import typed_value
from studykit.marking.numbers.bands import as_wide
from studykit.workers.limits import time_limit
from studykit.workers.pool import isolated

SECONDS = 3

Given = list[tuple[Key, str, Verdict]]
Values = dict[str, Any]


class _Own(NamedTuple):
    """What a learner has to work from, among the names that some steps use."""

    rounded: Values
    """Their right numbers, as they wrote them."""
    held: Values
    """Our value of each answer that they got right."""
    wrong: Values
    blamed: list[str]
    """The prompts of the wrong answers."""
    slipped: list[tuple[Values, str]]
    """What each of their slips puts in a step's place, with the prompt of the answer that showed it."""

    @property
    def written(self) -> Values:
        return self.held | self.rounded | self.wrong

    @property
    def everything(self) -> Values:
        """What they wrote stands, whatever a slip would give in its place."""
        return {name: value for values, _ in self.slipped for name, value in values.items()} | self.written


def follow_through(
    typed: str, key: Key, run: Run, earlier: Sequence[tuple[Key, str]], *, decimal_comma: bool = False
) -> Verdict:
    """The verdict on `typed`, given the keys and texts of the answers before it.

    An answer that follows from a wrong one stays incorrect, with `follows` set. One that follows from
    accepted answers, whose rounding has grown, is correct.
    """
    return _marked([*earlier, (key, typed)], run, decimal_comma)[-1][2]


@isolated
def leads_away(key: Key, run: Run, earlier: Sequence[tuple[Key, str]]) -> bool:
    """Whether every way on from the learner's own answers misses the key, so that to pick it is a guess."""
    script, given = run.script, _standing(_marked(earlier, run, False), run.script)
    written = [asked.name for asked, _, verdict in given if not (asked.options or verdict.follows)]
    if not script.leads_to(key.name).issuperset(written[-1:]):
        return False  # They may have gone by that answer, as a test can be decided by its interval.
    with suppress(StudykitError), time_limit(SECONDS):
        for way in script.ways:
            own = _own(run, given, way.used_by(key.name), False)
            unread = way.used_by(key.name).intersection(written) - own.written.keys()
            if unread or judge(key.text, _key_from(own.everything, key, run, way)).status == "correct":
                return False
        return True
    return False


def _marked(answers: Sequence[tuple[Key, str]], run: Run, decimal_comma: bool) -> Given:
    given: Given = []
    for asked, text in answers:
        verdict = judge(text, asked, decimal_comma=decimal_comma)
        # Too few digits for the key may be all the digits that the learner's own values give.
        doubted = verdict.status == "incorrect" or (verdict.status == "invalid" and asked.numeric)
        if doubted and not asked.task:  # A printed task starts from our values.
            verdict = _followed(text, asked, run, given, decimal_comma) or verdict
        given.append((asked, text, verdict))
    return given


@isolated
def _followed(typed: str, key: Key, run: Run, given: Given, decimal_comma: bool) -> Verdict | None:
    with suppress(StudykitError), time_limit(SECONDS):
        number = _plain_number(typed, key, decimal_comma)
        for own, blamed in _own_keys(key, run, given, decimal_comma, number):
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
    key: Key, run: Run, given: Given, decimal_comma: bool, number: float | None
) -> Iterator[tuple[Key, list[str]]]:
    """Each key that the learner's own answers lead to, with the prompts of the wrong ones among them."""
    guessable = bool(key.options) and not key.several
    given = _standing(given, run.script) if guessable else given
    distinct = {way.behind(key.name): way for way in run.script.ways}
    for way in distinct.values():
        theirs = _own(run, given, way.used_by(key.name), decimal_comma)
        for fixed, blamed in _whole_working(theirs) if guessable else _starting_points(theirs):
            try:
                own = _key_from(fixed, key, run, way, number)
            except StudykitError:
                continue
            if key.tolerance:
                own = own.with_tolerance(key.tolerance)
            elif blamed:
                own = replace(own, components=as_wide(key, own.components))
            yield own, blamed


def _key_from(fixed: Values, key: Key, run: Run, way: Script, number: float | None = None) -> Key:
    values = Run(way, run.values).redo(key.name, fixed)
    return freeze(Run(way, values), run.script.asking(key.name, key.kind), fixed, number=number)


def _standing(given: Given, script: Script) -> Given:
    """The answers less each mistake that the learner got past, by a right answer that is built on it.

    A number that fits the mistake shows that it was used. An option that does may be a guess.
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


def _own(run: Run, given: Given, used: set[str], decimal_comma: bool) -> _Own:
    own = _Own({}, {}, {}, [], [])
    for key, text, verdict in given:
        right = verdict.status == "correct"
        # A slip in a shared step, such as a standard error, carries on even if that answer is not used.
        slip = None if verdict.slip is None else _slip_of(key, verdict.slip, run.script)
        if slip and used.intersection(slip.step.names):
            own.slipped.append((run.mistake(slip), key.prompt))
        if key.name not in used:
            continue
        if right:
            own.held[key.name] = run.values[key.name]
        if key.components or not right:
            with suppress(StudykitError):
                value = key.understand(text, decimal_comma).value(run.values)
                (own.rounded if right else own.wrong)[key.name] = value
                own.blamed.extend([] if right else [key.prompt])
    return own


def _starting_points(own: _Own) -> Iterator[tuple[Values, list[str]]]:
    """The values that the learner may have worked from, with the prompts of the wrong ones among them."""
    if own.rounded:
        yield own.rounded, []
    if own.wrong:
        yield own.wrong, own.blamed
    # A right formula or law stands as it was given, though a wrong answer before it would lead to another.
    if own.held and own.wrong:
        yield own.written, own.blamed
    yield from ((values, [prompt]) for values, prompt in own.slipped)


def _whole_working(own: _Own) -> Iterator[tuple[Values, list[str]]]:
    """An option that fits only a part of what the learner wrote may be a guess."""
    if own.rounded or own.wrong:
        yield own.written, own.blamed
    if own.slipped:
        yield own.everything, list(dict.fromkeys([*own.blamed, *(prompt for _, prompt in own.slipped)]))
