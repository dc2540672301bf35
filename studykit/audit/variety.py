"""Whether a template varies enough to be worth meeting again. It is judged on a fixed sample of seeds."""

from collections import Counter
from collections.abc import Iterator, Sequence

from studykit.expr.run import Run
from studykit.expr.script import Script
from studykit.problems.variant import Variant

SAMPLE = 60
LEAST_QUESTIONS = 5
NEARLY_ALWAYS = 0.9
MOST_REDRAWS = 50


def monotony(script: Script, sample: Sequence[tuple[Variant, Run]], line: int) -> Iterator[tuple[int, str]]:
    """The line and message of each fault. `line` is that of the heading."""
    variants = [variant for variant, _ in sample]
    keys = [[key for part in variant.parts for key in part.keys] for variant in variants]
    questions = {
        (variant.stem, *(part.front for part in variant.parts), *(key.options for key in own))
        for variant, own in zip(variants, keys, strict=True)
    }
    if len(questions) < LEAST_QUESTIONS:
        found = f"{len(variants)} variants hold only {len(questions)} different question(s)"
        yield line, f"Too little variety: {found}. Draw more values, or from wider ranges."
    elif script.answers and len({tuple(key.text for key in own) for own in keys}) == 1:
        yield line, "Too little variety: the numbers change, but the answers never do."

    for answer, column in zip(script.answers, zip(*keys, strict=True), strict=True):
        repeats = max(max(Counter(getattr(key, by) for key in column).values()) for by in ("text", "chosen"))
        if column[0].options and repeats > NEARLY_ALWAYS * len(column):
            found = f"The choice {answer.name} has the same answer in {repeats} of {len(column)} variants"
            yield answer.line, f"{found}. Draw values that lead to each option."

    kept = Counter(line for own in keys for line in {slip.line for key in own for slip in key.slips})
    for slip in (slip for block in script.parts for slip in block.slips):
        if (dropped := len(keys) - kept[slip.step.line]) > NEARLY_ALWAYS * len(keys):
            found = f"This slip is dropped in {dropped} of {len(keys)} variants"
            yield slip.step.line, f"{found}: it gives no answer, or one that would be accepted."

    redraws = Counter(line for _, run in sample for line in run.rejected)
    if redraws.total() > MOST_REDRAWS * len(sample):
        found = f"a variant takes {redraws.total() // len(sample)} draws on average"
        yield redraws.most_common(1)[0][0], f"This `require` nearly starves: {found}. Widen it or the draws."
