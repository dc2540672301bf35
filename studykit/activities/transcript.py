"""A question and the work on it so far, as blocks."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import takewhile

from studykit.activities.view import Block, Role
from studykit.activities.wording import answer_label, stated_key
from studykit.expr.kinds import WORDED_KINDS
from studykit.problems.variant import Stage, Variant, VariantPart
from studykit.study.attempt import Answered, Attempt, earns_mark

_AGAIN = ("Have another go, or ask for the steps.", "Have another go.")


def has_steps(attempt: Attempt) -> bool:
    """No working leads to a proof or to a term."""
    return attempt.can_step and attempt.key is not None and attempt.key.kind not in WORDED_KINDS


def _front(variant: Variant, index: int) -> Iterator[Block]:
    if index == 0 and variant.stem:
        yield Block("text", variant.stem, markdown=True)
    if front := variant.parts[index].front:
        label = f"({chr(ord('a') + index) if index < 26 else index + 1})"
        yield Block("text", front, label if len(variant.parts) > 1 else "", True)


def _back(part: VariantPart) -> Iterator[Block]:
    if part.back:
        yield Block("solution", part.back, "Solution" if part.keys else "Answer", True)


def _given(role: Role, label: str, answer: Answered, part: VariantPart) -> Block:
    """A choice is submitted as `#2`, or `{}` for none, and shown by its label."""
    key, typed = answer.key, answer.typed
    if typed is None:
        return Block(role, label="Left blank")
    if key.rubric:
        return Block(role, "your own marking", label)
    if key.options and typed == "{}":
        return Block(role, "none of these", label)
    if key.options and all(piece.strip()[1:].isdecimal() for piece in typed.split(";")) and typed[0] == "#":
        return Block(
            role, "; ".join(key.options[int(n.strip("# ")) - 1] for n in typed.split(";")), label, True
        )
    return Block(role, typed if key.by_lines else answer_label(key, part) + typed, label)


def _marked(answer: Answered, part: VariantPart, exam: bool) -> Iterator[Block]:
    right = answer.verdict.status == "correct"
    if answer.role == "step":  # Its label stands on the line above.
        answer = answer._replace(key=replace(answer.key, label="", arguments=()))
        part = replace(part, keys=(answer.key,))
    if answer.typed is None and not exam:
        yield Block("shown", stated_key(answer.key, part), "Worked" if right else "Shown", True)
        return
    role: Role = "shown" if answer.typed is None else "correct" if right else "incorrect"
    if exam and not right and earns_mark(answer):
        yield _given("shown", "Follows", answer, part)
    else:
        yield _given(role, role.title(), answer, part)
    if not right and answer.role != "miss":
        yield Block("key", stated_key(answer.key, part), "Answer", True)
    if answer.verdict.message:
        yield Block("remark", answer.verdict.message, markdown=True)


def _hints(attempt: Attempt, part: int, place: int) -> Iterator[Block]:
    number = 0
    for hint in (hint for hint in attempt.hints if hint.part == part):
        number += not hint.is_rule
        if hint.place == place:
            yield Block("hint", hint.text, "Hint" if hint.is_rule else f"Hint {number}", True)


def _steps_before(attempt: Attempt, place: int) -> tuple[tuple[Stage, ...], list[Answered]]:
    """The steps to the answer that is being worked towards at that place, and the work on them until then."""
    before = attempt.work[:place]
    keys = [key for part in attempt.variant.parts for key in part.keys]
    goal = keys[sum(done.role == "answer" for done in before) :][:1]
    steps = list(takewhile(lambda done: done.role == "step", reversed(before)))
    return attempt.stages.get(goal[0].name, ()) if goal else (), steps


def _invitation(attempt: Attempt, place: int, checking: Collection[int]) -> Iterator[Block]:
    """What the tutor says before the answer at that place in the work, which may be yet to come."""
    done = attempt.work[place] if place < len(attempt.work) else None
    stages, steps = _steps_before(attempt, place)
    if done.role == "step" if done else attempt.stage:
        yield Block("step", stages[len(steps)].key.label, f"Step {len(steps) + 1} of {len(stages) + 1}", True)
    elif steps:
        yield Block("step", "Now the answer itself.", f"Step {len(steps) + 1} of {len(stages) + 1}")
    elif (
        place
        and attempt.work[place - 1].role == "miss"
        and place - 1 not in checking
        and (done or attempt.key)
    ):
        yield Block("step", _AGAIN[attempt.work[place - 1].key.kind in WORDED_KINDS], "Try again")


def _about_step(attempt: Attempt, place: int) -> Iterator[Block]:
    done, (stages, steps) = attempt.work[place], _steps_before(attempt, place)
    if done.role != "step" or (done.typed is not None and not done.wrong):
        return
    hinted = any(hint.is_rule and hint.place == place for hint in attempt.hints)
    if (rule := stages[len(steps)].rule) and not hinted:
        yield Block("rule", rule, "From", True)
    if done.typed is not None and not any(step.wrong for step in steps):
        yield Block("remark", "This is where your working parts from ours. Go on from our value.")


def so_far(
    attempt: Attempt, checking: Collection[int] = (), *, feedback: bool = True, exam: bool = False
) -> tuple[list[Block], int]:
    """The blocks, and the index of the one to read next. `checking` has answers that await a verdict."""
    variant, blocks, latest = attempt.variant, list[Block](), 0
    for index, part in enumerate(variant.parts[: attempt.index + 1]):
        latest = len(blocks)
        blocks += _front(variant, index)
        for place, answer in enumerate([*attempt.work, None]):
            here = (answer.part if answer else attempt.index) == index
            news = list(_invitation(attempt, place, checking)) if here else []
            news += _hints(attempt, index, place)
            latest, blocks = len(blocks) if news else latest, blocks + news
            for number, line in enumerate(attempt.lines if here and answer is None else (), 1):
                latest = len(blocks)
                blocks.append(Block("line" if feedback else "given", line, f"Line {number}"))
            if answer is None or not here:
                continue
            latest = len(blocks)
            if not feedback:
                blocks.append(_given("given", "Given", answer, part))
            elif place in checking and any(earlier.role != "miss" for earlier in attempt.work[:place]):
                blocks.append(_given("checking", "Checking", answer, part))
            else:
                blocks += [*_marked(answer, part, exam), *_about_step(attempt, place)]
        if feedback and (index < attempt.index or attempt.phase in ("solution", "done")):
            latest = latest if part.keys else len(blocks)
            blocks += _back(part)
    return blocks, latest


def solved(variant: Variant, *, for_author: bool = False) -> Iterator[Block]:
    """Every part with its answers and its solution. An author sees the hints and slips too."""
    for index, part in enumerate(variant.parts):
        yield from _front(variant, index)
        yield from (Block("hint", hint, "Hint", True) for hint in part.hints if for_author)
        for key in part.keys:
            yield Block("answer", stated_key(key, part), "Answer", True)
            for slip in key.slips if for_author else ():
                yield Block("slip", f"{slip.display or slip.text}: {slip.message}", "Slip", True)
        yield from _back(part)
