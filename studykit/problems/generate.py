"""Drawing a variant of an item from a seed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

from studykit.content.macros import deck_macros
from studykit.content.model import Item
from studykit.errors import ExpressionError, StudykitError
from studykit.expr import show
from studykit.expr.grid import completed
from studykit.expr.operations import PLAIN
from studykit.expr.run import Run, start
from studykit.expr.script import Answer, Script
from studykit.expr.values import Value
from studykit.marking.freeze import freeze
from studykit.marking.key import Key
from studykit.marking.kinds.tables import TableKey
from studykit.problems.proofs import pose
from studykit.problems.sets import derived_seed
from studykit.problems.template import Template, Text, compile_template
from studykit.problems.variant import Variant, VariantPart
from studykit.workers.limits import time_limit
from studykit.workers.pool import isolated

SECONDS = 10
_text = lru_cache(maxsize=4096)(Text)


class TemplateError(StudykitError):
    """A problem that cannot be drawn. `reason` is the message without its place."""

    def __init__(self, message: str, line: int = 0, reason: str = "") -> None:
        super().__init__(message)
        self.line, self.reason = line, reason


def generate(item: Item, seed: int, proof: str | None = None) -> Variant:
    """`proof` is the form in which to ask a proof, as `pose` takes it."""
    if item.kind == "card":
        parts = tuple(VariantPart(part.front, part.back) for part in item.parts)
        return Variant(item.id, seed, item.stem, parts).with_macros(deck_macros(item.root))
    return _drawn(item, seed, proof)


@isolated
def _drawn(item: Item, seed: int, proof: str | None) -> Variant:
    return draw(item, seed, proof)[0]


@isolated
def draw(item: Item, seed: int, proof: str | None = None) -> tuple[Variant, Run]:
    """A problem's variant, and the run of its steps."""
    with _drawing(item):
        run = _started(item, seed)
        return _variant(compile_template(item), run, seed, proof), run


@isolated
def draw_run(item: Item, seed: int) -> Run:
    """The steps alone, without the work of freezing the keys and filling the text."""
    with _drawing(item):
        return _started(item, seed)


@isolated
def redraw(item: Item, old: Variant, proof: str | None = None) -> Variant:
    """Today's item with the very draw that `old` had, which a corrected key's `require` might pass over."""
    kept = old.passed + len(replay(old).rejected) if old.kept is None else old.kept
    with _drawing(item):
        run = _started(item, old.seed, kept)
        return replace(_variant(compile_template(item), run, old.seed, proof), kept=kept)


def _started(item: Item, seed: int, kept: int | None = None) -> Run:
    template = compile_template(item)
    return start(template.script, f"{item.id}:{seed}", template.printed, kept)


@contextmanager
def _drawing(item: Item) -> Iterator[None]:
    try:
        with time_limit(SECONDS, "Drawing this problem"):
            yield
    except StudykitError as error:
        line = getattr(error, "line", None) or item.line
        raise TemplateError(f"{item.file}:{line}: {error}", line, str(error)) from error


@isolated
def replay(variant: Variant) -> Run:
    """The run behind a variant, from the steps frozen in it and not from today's deck."""
    seed = f"{variant.id}:{variant.seed}"
    run = _replayed(script_of(variant.source), seed, variant.printed, variant.kept, variant.passed)
    return Run(run.script, run.values, run.rejected)


@lru_cache(maxsize=8)
def _replayed(script: Script, seed: str, printed: tuple[str, ...], kept: int | None, passed: int) -> Run:
    """The answers to one question are marked one after another."""
    with time_limit(SECONDS):
        return start(script, seed, printed, kept, passed)


@lru_cache(maxsize=256)
def script_of(source: tuple[str, ...]) -> Script:
    """Its lines are numbered on through the blocks, since answers, steps and slips are ordered by them."""
    firsts = accumulate((block.count("\n") + 1 for block in source), initial=1)
    given, *parts = zip(source, firsts, strict=False)
    return Script(given, parts)


def _variant(template: Template, run: Run, seed: int, proof: str | None) -> Variant:
    parts = tuple(_part(template, place, run, seed, proof) for place in range(len(template.parts)))
    data = {name: show.source(run.values[name]) for name in template.printed if _is_data(run.values[name])}
    steps = template.source, template.printed
    variant = Variant(
        template.item.id, seed, template.stem.fill(run), parts, data, *steps, passed=len(run.rejected)
    )
    for file in variant.files:
        data.update(file.columns())
    return variant.with_macros(deck_macros(template.item.root))


def _part(template: Template, place: int, run: Run, seed: int, proof: str | None) -> VariantPart:
    part, block = template.parts[place], template.script.parts[place]
    front, back, hints = part.front.fill(run), part.back.fill(run), tuple(h.fill(run) for h in part.hints)
    if block.proof:
        own_seed, name = derived_seed(template.item.id, seed, place), block.answers[0].name
        posed = pose(block.proof, lambda said: template.sentences[said].fill(run), own_seed, proof)
        key = replace(posed.key, name=name, label=template.labels[name].fill(run))
        texts = (f"{front}\n\n{posed.front}".strip(), f"{posed.back}\n\n{back}".strip())
        return VariantPart(*texts, (key,), hints)
    keys = [key_of(run, answer) for answer in block.answers]
    for number, key in enumerate(keys):
        if isinstance(key, TableKey):
            keys[number] = replace(key, blanks=tuple(blank.fill(run) for blank in part.blanks))
            table = front.rpartition("\n\n")[2]
            back = f"{completed(table, key.shown)}\n\n{back}".strip()
    front = "\n\n".join(filter(None, (front, *(key.task for key in keys))))
    return VariantPart(front, back, tuple(keys), hints)


def _is_data(value: Value) -> bool:
    return all(map(_is_data, value)) if isinstance(value, tuple) else type(value) in PLAIN


def key_of(run: Run, answer: Answer) -> Key:
    try:
        key = freeze(run, answer)
    except StudykitError as error:
        raise ExpressionError(str(error), getattr(error, "line", None) or answer.line) from error
    if any("@{" in slip.message for slip in key.slips):
        slips = (replace(slip, message=_text(slip.message, slip.line).fill(run)) for slip in key.slips)
        key = replace(key, slips=tuple(slips))
    return replace(key, label=_text(answer.label, answer.line).fill(run)) if "@{" in answer.label else key
