"""Why an answer is wrong, where the author foresaw nothing: the usual mistakes are tried on each step."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from studykit.errors import StudykitError
from studykit.expr import show, tree
from studykit.expr.kinds import NUMERIC_KINDS
from studykit.expr.run import Run, unpack
from studykit.expr.script import Slip, Step
from studykit.expr.strict import read
from studykit.marking.follow import follow_through
from studykit.marking.freeze import freeze
from studykit.marking.key import Key, Verdict, figures_text
from studykit.marking.key import Slip as Outcome
from studykit.marking.literals import typed_value
from studykit.marking.mistakes import COUNT, SIGN, SIZE, Mistake, mistakes, shown
from studykit.marking.resemblance import resemblance
from studykit.marking.values import is_number
from studykit.marking.working import title, working
from studykit.stats.numbers.lazy import sympy
from studykit.stats.numbers.scalars import is_symbolic
from studykit.workers.limits import time_limit
from studykit.workers.pool import isolated

_KINDS = (*NUMERIC_KINDS, "set", "formula", "distribution")
_SECONDS, _SECONDS_EACH, _SECONDS_MATCHING = 2, 0.2, 0.6
_MOST_TRIED, _MOST_NAMED = 400, 3
_STOPPED, _REPEATED = "the working stops too soon", "an earlier answer is given again"
_ALGEBRA = {"diff", "integral", "solve", "simplify", "expand", "at", "limit"}
_OWN_NUMBER = re.compile(r"\$(?![-+]1\$|n-1\$)[^$ ]*\d|divisor is \d")
_EXACT, _NEAR = 0.001, 0.005
_REACH = 0.15
_CROWDED = 0.2  # The share of the numbers near an answer that some mistake or other gives.


class _Suspect(NamedTuple):
    cause: str
    detail: str
    step: Step
    part: tree.Node | None = None
    blind: bool = False


Given = Sequence[tuple[Key, str]]


@isolated
def explain(typed: str, key: Key, run: Run, earlier: Given, missed: Given = ()) -> Verdict:
    """The fullest verdict on a wrong answer. If it is a step, `missed` has the tries at where it leads."""
    verdict = follow_through(typed, key, run, earlier)
    if verdict.status != "incorrect" or verdict.follows:
        return verdict
    notes = [verdict.message or (diagnose(typed, key, run) if key.kind in _KINDS else "")]
    if any(follow_through(text, goal, run, [(key, typed)]).follows for goal, text in missed):
        notes.append("This one step accounts for your answer: the rest of your working was right.")
    return replace(verdict, message=" ".join(filter(None, notes)))


def causes(typed: str, key: Key, run: Run) -> list[str]:
    """Every usual mistake that gives this answer, in words that follow "if" and fit every variant."""
    fitting, _ = _search(typed, key, run)
    general = (s._replace(detail=s.cause) if _OWN_NUMBER.search(s.detail) else s for s in fitting)
    return list(dict.fromkeys(_phrase([suspect], key, run) for suspect in general))


def diagnose(typed: str, key: Key, run: Run) -> str:
    """In Markdown, or "" if nothing usual gives that answer. A cause is stated only if no other fits."""
    fitting, by_chance = _search(typed, key, run)
    found = dict.fromkeys(suspect.cause for suspect in fitting)
    phrases = [_phrase([s for s in fitting if s.cause == cause], key, run) for cause in found]
    if len(phrases) > 1:
        return (
            f"More than one mistake gives that, so check each. Perhaps {'; or '.join(phrases[:_MOST_NAMED])}."
        )
    if phrases and by_chance:
        return f"Check whether {phrases[0]}. That would give your answer, though so might another mistake."
    if phrases:
        return f"That is what comes out if {phrases[0]}."
    with suppress(StudykitError), time_limit(_SECONDS):
        return resemblance(typed, key)
    return ""


def _search(typed: str, key: Key, run: Run) -> tuple[list[_Suspect], bool]:
    """The mistakes that fit, and whether one might well fit by chance."""
    if key.kind not in _KINDS:
        return [], False
    try:
        with time_limit(_SECONDS):
            tried = list(islice(_outcomes(key, run), _MOST_TRIED))
            if not (tried := _within_reach(typed, key, tried)):
                return [], True
            # As slips, they get the same room for rounding as the author's own. A line stands for a place.
            step = run.script.defines[key.name]
            wrong = [(Slip(replace(step, line=place), ""), value) for place, (_, value) in enumerate(tried)]
            suspected = freeze(run, run.script.asking(key.name, key.kind), wrong=wrong)
            slips, finished = _matching(typed, suspected)
            fits = [(tried[slip.line][0], _gap(typed, suspected, slip)) for slip in slips]
            easy = _is_easily_hit(typed, suspected)
            exact = [s for s, gap in fits if gap <= _EXACT and _is_credible(s, key, easy)]
            near = [s for s, gap in fits if gap <= _NEAR and not s.blind]
            return _telling(exact or near), easy or not (exact and finished)
    except StudykitError:
        return [], False  # A search that is cut short may have missed a second cause.


def _within_reach(typed: str, key: Key, tried: list[tuple[_Suspect, Any]]) -> list[tuple[_Suspect, Any]]:
    """Without the outcomes that are too far from a typed number to be it, or to crowd it."""
    if not (key.single and key.numeric) or key.power or key.tolerance:
        return tried
    low, high = sorted(_number(typed, key) * (1 + side * _REACH) for side in (-1, 1))
    return [(suspect, value) for suspect, value in tried if is_number(value) and low <= value <= high]


def _matching(typed: str, suspected: Key) -> tuple[list[Outcome], bool]:
    """The outcomes that the answer matches, and whether there was time to try them all."""
    answer, known, found = suspected.understand(typed), dict[str, bool](), []
    with suppress(StudykitError), time_limit(_SECONDS_MATCHING):
        for slip in suspected.slips:
            with suppress(StudykitError):
                if slip.text not in known:
                    known[slip.text] = answer.matches(slip)
                found += [slip] * known[slip.text]
        return found, True
    return found, False


def _number(typed: str, key: Key) -> float:
    return typed_value(next(key.readings(typed)).tree, key.power).value


def _gap(typed: str, suspected: Key, slip: Outcome) -> float:
    """How far a single number is from a mistake's result, as a share of it, unless it just rounds it."""
    if not (suspected.single and suspected.numeric):
        return 0
    number, value = _number(typed, suspected), slip.components[0].value
    return 0 if float(figures_text(value, 3)) == number else abs(number - value) / (abs(value) or 1)


def _is_credible(suspect: _Suspect, key: Key, easily_hit: bool) -> bool:
    """Of so many blind changes, one often fits by chance. Doubling leads from one small count to another."""
    if not (suspect.blind and easily_hit):
        return True
    return key.name in suspect.step.names and (not key.whole or suspect.cause in (COUNT, SIGN))


def _telling(fitting: list[_Suspect]) -> list[_Suspect]:
    """Without those that only restate another.

    To stop before the last step is also to leave that step out, and a wrong value goes back to its own step.
    To be out by the sample size is also to leave out the factor that holds it.
    """
    located = any(suspect.cause == SIZE and not suspect.blind for suspect in fitting)
    made = [s for s in fitting if s.part and not (located and s.cause == SIZE and s.blind)]
    faulty = {tree.Name(name) for suspect in made for name in suspect.step.names}
    return [suspect for suspect in made if suspect.part not in faulty] or fitting


def _is_easily_hit(typed: str, suspected: Key) -> bool:
    """Many workings lead to a number of one or two figures, or to one among a crowd of mistakes."""
    if not (suspected.single and suspected.numeric):
        return suspected.kind == "set" and not suspected.components
    number = _number(typed, suspected)
    nearby = [number * (1 + step / 200) for step in range(-20, 21) if abs(step) > 2]
    hit = sum(any(slip.components[0].accepts(each) for slip in suspected.slips) for each in nearby)
    return suspected.whole or float(f"{number:.2g}") == number or hit > _CROWDED * len(nearby)


def _phrase(alike: list[_Suspect], key: Key, run: Run) -> str:
    """As exactly as holds for all of them, short of giving the key away."""
    first, secret = alike[0], shown(run.values[key.name]).strip()
    one_step = all(suspect.step.line == first.step.line for suspect in alike)
    exact = one_step or all(suspect.detail == first.detail for suspect in alike)
    name = first.step.names[0]
    place = title(run, name) if one_step and name != key.name and "@{" not in title(run, name) else ""
    what = first.detail if exact and not (secret and secret in first.detail) else first.cause
    return what + (place and f", at the step “{place}”")


def _outcomes(key: Key, run: Run) -> Iterator[tuple[_Suspect, Any]]:
    size, last = _sample_size(run), run.script.defines[key.name]
    for earlier in (answer for answer in run.script.answers if answer.line < last.line):
        yield _Suspect(_REPEATED, _REPEATED, last), run.values[earlier.name]
    steps = working(run, key.name)
    yield from (
        (_Suspect(_STOPPED, _STOPPED, s), run.values[name]) for s in steps[:-1] for name in s.names[:1]
    )
    workings = [[replace(step, value=_unsimplified(step.value)) for step in steps]]
    if is_symbolic(formula := run.values[key.name]) and any(step.calls & _ALGEBRA for step in steps):
        # The engine's algebra has no steps to go wrong, but its result shows what a student's had.
        with suppress(StudykitError):
            workings.insert(0, [replace(last, value=read(show.source(formula)))])
    for route in workings:
        for step in (step for step in reversed(route) if len(step.names) == 1):
            for mistake in mistakes(
                step.value, partial(_value, run, step), size, run.values, step is route[-1]
            ):
                for value in _carried(mistake, step, route, run, key.name):
                    yield _Suspect(mistake.cause, mistake.detail, step, mistake.part, mistake.blind), value


def _unsimplified(node: tree.Node) -> tree.Node:
    """Simplifying is slow, and changes no value."""
    return node.args[0] if isinstance(node, tree.Call) and node.function == tree.Name("simplify") else node


def _carried(mistake: Mistake, place: Step, steps: list[Step], run: Run, name: str) -> Iterator[Any]:
    """The answer if the mistake is made once, and if it is made wherever the same thing is written."""
    part, instead = mistake.part, mistake.instead
    once = {place: tree.replaced(place.value, lambda each: instead if each is part else None)}
    holders = [step for step in steps for each in tree.walk(step.value) if each == part]
    always = {s: tree.replaced(s.value, lambda each: instead if each == part else None) for s in holders}
    for changed in (once, always) if len(holders) > 1 else (once,):
        own, moved = Run(run.script, dict(run.values)), set[str]()
        with suppress(StudykitError):
            with time_limit(_SECONDS_EACH):
                for step in steps:
                    if step in changed or moved & step.reads:
                        value = own.value_of(replace(step, value=changed.get(step, step.value)))
                        own.values.update(unpack(step, value))
                        moved.update(step.names)
            if _is_real(value := own.values[name]):
                yield value


def _is_real(value: Any) -> bool:
    parts = value if isinstance(value, tuple) else getattr(value, "parameters", None)
    if parts is not None:
        return all(map(_is_real, parts))
    return not (is_symbolic(value) and value.has(sympy.I, sympy.zoo, sympy.nan))


def _value(run: Run, step: Step, node: tree.Node) -> Any:
    try:
        return run.value_of(replace(step, value=node))
    except StudykitError:
        return None


def _sample_size(run: Run) -> tree.Node | None:
    if "n" in run.values:
        return tree.Name("n")
    given = (run.values[name] for step in run.script.given.steps if step.draws for name in step.names)
    return next((tree.Number(len(v)) for v in given if isinstance(v, tuple) and len(v) > 2), None)
