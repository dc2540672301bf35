"""A typed answer and a key give a verdict."""

from typing import Protocol

from studykit.errors import ExpressionError, StudykitError
from studykit.expr.latex import to_latex
from studykit.expr.lenient_answers import equated, read_formula, read_supported, restatements
from studykit.expr.lenient_laws import read_law
from studykit.expr.lenient_sets import read_set
from studykit.expr.lenient_text import MAX_CHARACTERS, normalize
from studykit.expr.tree import Node
from studykit.marking import numeric
from studykit.marking.choices import ChoiceAnswer, choice_text
from studykit.marking.key import Key, Slip, Verdict
from studykit.marking.sets import SetAnswer
from studykit.marking.texts import reader_for

__all__ = ["choice_text", "judge", "preview", "read", "understand"]

_CORRECT = Verdict("correct")
_SINGLE = ("number", "integer", "probability")


class Answer(Protocol):
    """A typed answer that has been read, and found to be of the right kind."""

    def matches(self, target: Key | Slip) -> bool: ...

    def objection(self) -> str:
        """For an answer that does not match: why it deserves another try, or "" if it is just wrong."""


def judge(typed: str, key: Key, *, decimal_comma: bool = False) -> Verdict:
    """Never raises on the learner's text. `decimal_comma` says that 1,234 is a decimal."""
    try:
        answer = understand(typed, key, decimal_comma=decimal_comma)
        if answer.matches(key):
            return _CORRECT
        for index, slip in enumerate(key.slips):
            if answer.matches(slip):
                return Verdict("incorrect", slip.message, index)
        if objection := answer.objection():
            return Verdict("invalid", objection)
        return Verdict("incorrect", getattr(answer, "remark", str)())
    except StudykitError as error:
        return _CORRECT if _right_twice(typed, key, decimal_comma) else Verdict("invalid", str(error))


def _right_twice(typed: str, key: Key, decimal_comma: bool) -> bool:
    """Two values are no answer, unless each of them is the right one."""
    try:
        forms = restatements(normalize(typed)) if key.kind in _SINGLE else []
        return len(forms) == 2 and all(
            understand(f, key, decimal_comma=decimal_comma).matches(key) for f in forms
        )
    except StudykitError:
        return False


def preview(typed: str, key: Key) -> str:
    """LaTeX of how the text is read, or "" if it cannot be. It gives away nothing about the verdict."""
    if key.kind in ("choice", "choices"):
        return ""
    try:
        return to_latex(read(typed, key))
    except StudykitError:
        return ""


def understand(typed: str, key: Key, *, decimal_comma: bool = False) -> Answer:
    if not typed.strip():
        raise ExpressionError(f"Type {key.form}.")
    if key.kind in ("choice", "choices"):
        return ChoiceAnswer(typed[: max(MAX_CHARACTERS, len(key.text))], key)
    tree = read(typed, key, decimal_comma=decimal_comma)
    if key.numeric:
        working = equated(normalize(typed), reader_for((), decimal_comma)) if key.kind in _SINGLE else ()
        return numeric.NumericAnswer(tree, key, working)
    if key.kind == "set":
        return SetAnswer(tree, key)
    from studykit.marking.symbolic import FormulaAnswer, LawAnswer  # these load mpmath

    if key.kind == "distribution":
        return LawAnswer(tree, key)
    supported = read_supported(normalize(typed), reader_for(key.symbols, decimal_comma))
    return FormulaAnswer(tree, key, supported=supported)


def read(typed: str, key: Key, *, decimal_comma: bool = False) -> Node:
    text = normalize(typed)
    reader = reader_for(() if key.kind == "set" else key.symbols, decimal_comma)
    if key.numeric:
        return numeric.read(text, key, reader)
    return {"set": read_set, "formula": read_formula, "distribution": read_law}[key.kind](text, reader)
