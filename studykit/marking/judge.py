"""A typed answer and a key give a verdict."""

from contextlib import suppress
from functools import lru_cache

from studykit.errors import ExpressionError, StudykitError
from studykit.expr.latex import to_latex
from studykit.expr.tree import Text
from studykit.marking.key import Answer, Key, Verdict
from studykit.marking.reading.answers import Reading

_CORRECT = Verdict("correct")


def judge(typed: str, key: Key, *, decimal_comma: bool = False) -> Verdict:
    """Never raises on the learner's text. `decimal_comma` says that 1,234 is a decimal."""
    return _judged(typed, key, decimal_comma)


@lru_cache(maxsize=4096)
def _judged(typed: str, key: Key, decimal_comma: bool) -> Verdict:
    """Remembered, since a class gives many answers alike, and each is marked again beside the later ones."""
    try:
        usual, *others = key.readings(typed, decimal_comma)
        if others:
            right = all(_is_right(reading, key) for reading in (usual, *others))
            return _checked(usual, key) if right else _unclear(usual, others[0])
        verdict = _checked(usual, key)
        if verdict.status == "incorrect" and verdict.slip is None:
            # Nobody is marked wrong for a pair of brackets, as in `x^n-1`, or marked right without them.
            stretched = key.readings(typed, decimal_comma, stretched=True)
            return next((_unclear(usual, other) for other in stretched if _is_right(other, key)), verdict)
        return verdict
    except StudykitError as error:
        return Verdict("invalid", str(error))


def preview(typed: str, key: Key) -> str:
    """LaTeX of how the text is read, or "" if it cannot be. It gives away nothing about the verdict."""
    try:
        usual, *others = key.readings(typed)
    except StudykitError:
        return ""
    return "" if others or isinstance(usual.tree, Text) else to_latex(usual.tree)


def _verdict(answer: Answer, key: Key) -> Verdict:
    if answer.matches(key):
        return _CORRECT
    fitting: dict[str, int] = {}
    for index, slip in enumerate(key.slips):
        with suppress(ExpressionError):
            if answer.matches(slip):
                fitting.setdefault(slip.message, index)
    if fitting:
        message, *others = fitting
        doubt = f"More than one mistake gives that, so check each. {' Or: '.join(fitting)}"
        return Verdict("incorrect", answer.explained(doubt if others else message), fitting[message])
    if objection := answer.objection():
        return Verdict("invalid", objection)
    return Verdict("incorrect", answer.remark())


def _checked(reading: Reading, key: Key) -> Verdict:
    """The verdict on the answer, unless something else that it is said to be would get another."""
    verdict = _verdict(key.answer(reading), key)
    right = verdict.status == "correct"
    if not all(right and _is_right(Reading(twin), key) for twin in reading.asides.twins):
        return Verdict("invalid", "That gives two different answers. Give one.")
    for tree in () if key.numeric or verdict.status == "invalid" else reading.asides.working:
        with suppress(StudykitError):
            other = key.answer(Reading(tree))
            if other.matches(key) != right and not (right and other.objection()):
                return Verdict(
                    "invalid", f"The two sides differ: ${to_latex(tree)}$ is not ${to_latex(reading.tree)}$."
                )
    return verdict


def _is_right(reading: Reading, key: Key) -> bool:
    try:
        return key.answer(reading).matches(key)
    except StudykitError:
        return False


def _unclear(first: Reading, second: Reading) -> Verdict:
    shown = f"${to_latex(first.tree)}$ or ${to_latex(second.tree)}$"
    return Verdict("invalid", f"That could mean {shown}. Type just the one that you mean, with brackets.")
