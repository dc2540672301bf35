"""Running a script: once from a seed, and again with something changed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any

from studykit.errors import ExpressionError, StudykitError
from studykit.expr.evaluator import Scope, evaluate
from studykit.expr.operations import truth, vector
from studykit.expr.script import DRAWS, Script, Slip, Step
from studykit.expr.show import as_printed
from studykit.expr.values import Value

MAX_ATTEMPTS = 1000


@dataclass(frozen=True)
class Run:
    """Every step's value for one variant. `rejected` has the line of each `require` that failed."""

    script: Script
    values: dict[str, Any]
    rejected: tuple[int, ...] = ()
    notes: dict[Any, Any] = field(default_factory=dict, init=False, repr=False, compare=False)
    """What has been worked out for one answer, kept for the later answers that use it."""

    def value_of(self, step: Step, rng: Random | None = None) -> Any:
        """The value of a line that is not one of the steps, such as a `verify`."""
        return compute(step, Scope(self.values, rng))

    def mistake(self, slip: Slip) -> dict[str, Value]:
        """What a slip puts in place of its steps, for `redo`. In a slip, each name has its right value."""
        return unpack(slip.step, self.value_of(slip.step))

    def redo(self, target: str, replace: Mapping[str, Value]) -> dict[str, Value]:
        """All values after fixing some names, and rerunning the steps from them to `target`."""
        values = self.values | dict(replace)
        changed = set(replace)
        scope = Scope(values)
        for step in self.script.behind(target):
            names = [name for name in step.names if name not in replace]
            if names and not changed.isdisjoint(step.reads):
                fresh = unpack(step, compute(step, scope))
                values.update({name: fresh[name] for name in names})
                changed.update(names)
        return values


def start(
    script: Script, seed: str, printed: Collection[str] = (), kept: int | None = None, passed: int = 0
) -> Run:
    """Run a script, drawing again until every `require` holds. `printed` names take their printed values.

    `kept` is the number of the draw to take, whatever any `require` says of it.
    `passed` is how many draws are already known to fail.
    """
    # A `require` that draws must still take its numbers from the stream.
    steps = [step for step in script.steps if kept is None or step.names or step.calls & DRAWS]
    rejected: list[int] = []
    for attempt in range(passed, MAX_ATTEMPTS) if kept is None else [kept]:
        # Random hashes a text seed with SHA-512, and promises the same stream in every version.
        scope = Scope({}, Random(f"{seed}:{attempt}"))
        unmet = next((step for step in steps if not advance(step, scope, printed) and kept is None), None)
        if unmet is None:
            return Run(script, scope.names, tuple(rejected))
        rejected.append(unmet.line)
    message = f"This `require` starves: no variant passed in {MAX_ATTEMPTS:,} draws. Widen it or the draws."
    raise ExpressionError(message, max(set(rejected), key=rejected.count))


def advance(step: Step, scope: Scope, printed: Collection[str] = ()) -> bool:
    """Take one step. Return False if it is a `require` that does not hold."""
    value = compute(step, scope)
    if not step.names:
        return bool(value)
    for name, part in unpack(step, value).items():
        scope.names[name] = as_printed(part) if name in printed else part
    return True


def compute(step: Step, scope: Scope) -> Value:
    try:
        value = evaluate(step.value, scope, formula=step.formula, reads=step.reads)
        return value if step.names else truth(value)
    except StudykitError as error:
        raise ExpressionError(str(error), step.line) from error


def unpack(step: Step, value: Value) -> dict[str, Value]:
    if len(step.names) == 1:
        return {step.names[0]: value}
    if not isinstance(value, tuple) or len(value) != len(step.names):
        count = len(step.names)
        raise ExpressionError(f"{count} names on the left need a list of {count} values.", step.line)
    return dict(zip(step.names, vector(value), strict=True))
