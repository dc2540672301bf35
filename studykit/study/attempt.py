"""Working through one variant, part by part. It has no interface of its own, and saves nothing."""

import re
from dataclasses import astuple, dataclass, replace
from typing import Any, Literal, NamedTuple

from studykit.errors import StudykitError
from studykit.marking.key import Key, Slip, Verdict
from studykit.problems.variant import Stage, Variant, VariantPart
from studykit.study.scheduling.memory import Rating
from studykit.workers.typed import on_typed

Phase = Literal["answer", "steps", "recall", "solution", "done"]
# A miss is a wrong answer that leaves the question open, with its key hidden.
Role = Literal["answer", "miss", "step"]
_TRIES = 2
_WORKED = Verdict("correct")  # Of what an example gives away, which has no typed text.


class Answered(NamedTuple):
    part: int
    key: Key
    typed: str | None  # None after "show me".
    verdict: Verdict
    role: Role = "answer"

    @property
    def slip(self) -> Slip | None:
        return None if self.verdict.slip is None else self.key.slips[self.verdict.slip]

    @property
    def wrong(self) -> bool:
        return self.verdict.status != "correct"


def earns_mark(answer: Answered) -> bool:
    """In an exam, follow-through does, unless it is a bare 0: anyone can write that in every blank."""
    zero = answer.key.numeric and not answer.key.options and not re.search("[1-9]", answer.typed or "")
    return answer.verdict.status == "correct" or (answer.verdict.follows and not zero)


class Hint(NamedTuple):
    part: int
    place: int  # How much work had been done when it was taken.
    text: str
    is_rule: bool = False  # Of a step, where the others are the author's hints.


@dataclass(frozen=True)
class FollowUp:
    """What more can be said of a wrong answer. Calling it loads the engine; it can be pickled."""

    index: int  # In `Attempt.work`.
    variant: Variant
    typed: str
    key: Key
    earlier: tuple[tuple[Key, str], ...]
    missed: tuple[tuple[Key, str], ...] = ()  # For a step, the wrong answers that it may account for.

    def __call__(self) -> Verdict | None:
        from studykit.marking.diagnosis import explain
        from studykit.problems.generate import replay

        try:
            return explain(self.typed, self.key, replay(self.variant), self.earlier, self.missed)
        except StudykitError:
            return None


@dataclass(frozen=True)
class StepFinder:
    """The steps to an answer, for `Attempt.take_steps`. Calling it loads the engine; it can be pickled."""

    variant: Variant
    name: str

    def __call__(self) -> tuple[Stage, ...]:
        from studykit.problems.steps import stages

        return stages(self.variant, self.name)


class Attempt:
    """`phase` says what comes next.

    answer: `submit` an answer to `key`, take a `hint`, `ask_for_steps`, or `reveal` the solution ("show me").
    steps: call the `step_finder`, and `take_steps`. Each is then the `key` in turn, and the answer last.
    recall: the part has nothing to type, so `reveal` its back.
    solution: the part's back is showing; `advance` to the next part.
    done: the last part's back is showing, and the question can be rated.

    Only a tutored attempt has a second try at each answer, and after that its steps.
    In an `exam`, too few digits are not asked for again, which would tell that the answer is near the key.
    """

    def __init__(self, variant: Variant, *, tutored: bool = False, exam: bool = False) -> None:
        self.variant, self.tutored, self._exam = variant, tutored, exam
        self.index = 0
        self.work: list[Answered] = []  # In the order in which it was done.
        self.hints: list[Hint] = []  # Those taken.
        self.stages: dict[str, tuple[Stage, ...]] = {}  # Of the answers that went step by step, by name.
        self.lines: list[str] = []  # Of the derivation that is being asked for.
        self.is_example = self._revealed = self._wants_steps = False

    @staticmethod
    def example(variant: Variant, name: str) -> "Attempt":
        """The variant worked up to the named answer or else its last, with just the end left to do."""
        keys = [(index, key) for index, part in enumerate(variant.parts) for key in part.keys]
        count = next((n for n, (_, key) in enumerate(keys) if key.name == name), len(keys) - 1)
        index, last = keys[count]
        part = variant.parts[index]
        part = replace(part, keys=part.keys[: part.keys.index(last) + 1])
        attempt = Attempt(replace(variant, parts=(*variant.parts[:index], part)), tutored=True)
        attempt.work = [Answered(place, key, None, _WORKED) for place, key in keys[:count]]
        attempt.index, attempt.is_example, attempt._wants_steps = index, True, True
        return attempt

    def to_json(self) -> dict[str, Any]:
        return {
            "variant": self.variant.to_json(),
            "place": (self.index, self._revealed),
            "answers": [(done.typed, *astuple(done.verdict)) for done in self.work],
            "roles": [done.role for done in self.work],
            "stages": {name: [(s.key.to_json(), s.rule) for s in each] for name, each in self.stages.items()},
            "lines": self.lines,
            "tutor": (self.tutored, self._wants_steps, self.hints),
        }

    @staticmethod
    def from_json(saved: dict[str, Any]) -> "Attempt":
        from studykit.marking.kinds.registry import key_from_json

        attempt = Attempt(Variant.from_json(saved["variant"]))
        attempt.index, attempt._revealed = saved["place"]
        attempt.tutored, attempt._wants_steps, hints = saved.get("tutor", (False, False, []))
        attempt.lines = list(saved.get("lines", ()))
        attempt.hints = list(map(Hint._make, hints))
        for name, stages in saved.get("stages", {}).items():
            attempt.stages[name] = tuple(Stage(key_from_json(key), rule) for key, rule in stages)
        keys = [(index, key) for index, part in enumerate(attempt.variant.parts) for key in part.keys]
        roles = saved.get("roles") or ["answer"] * len(saved["answers"])
        for role, (typed, *verdict) in zip(roles, saved["answers"], strict=True):
            index, key = keys[len(attempt.answers)]
            asked = attempt.stages[key.name][len(attempt._latest("step"))].key if role == "step" else key
            attempt.work.append(Answered(index, asked, typed, Verdict(*verdict), role))
        return attempt

    @property
    def part(self) -> VariantPart:
        return self.variant.parts[self.index]

    @property
    def answers(self) -> list[Answered]:
        """One for each key that is done with."""
        return [done for done in self.work if done.role == "answer"]

    @property
    def phase(self) -> Phase:
        if self._revealed:
            return "solution" if self.index + 1 < len(self.variant.parts) else "done"
        return "steps" if self._wants_steps else "answer" if self.part.keys else "recall"

    @property
    def goal(self) -> Key | None:
        """The answer that is being worked towards."""
        return self.part.keys[len(self.answers_to(self.index))] if self.phase in ("answer", "steps") else None

    @property
    def stage(self) -> Stage | None:
        """The step that is being asked for."""
        stages = self.stages.get(goal.name, ()) if (goal := self.goal) else ()
        return next(iter(stages[len(self._latest("step")) :]), None)

    @property
    def key(self) -> Key | None:
        """The answer, or the step to it, that is being asked for."""
        return None if self._wants_steps else stage.key if (stage := self.stage) else self.goal

    @property
    def can_step(self) -> bool:
        key = self.key
        if key is None or key.rubric:  # To mark one's own proof again would be no second try.
            return False
        return self.tutored and key is self.goal and key.name not in self.stages

    @property
    def hints_left(self) -> int:
        return len(self._hints_left())

    def _hints_left(self) -> list[Hint]:
        here, stage = (self.index, len(self.work)), self.stage
        rules = [Hint(*here, stage.rule, True)] if stage and stage.rule else []
        taken = sum(hint.part == self.index and not hint.is_rule for hint in self.hints)
        left = rules + [Hint(*here, text) for text in self.part.hints[taken:]]
        given = [hint.text for hint in self.hints]
        leads = key.leads if self.tutored and (key := self.key) else ()
        left += [Hint(*here, text, True) for text in leads if text not in given]
        return [] if self._revealed else [hint for hint in left if not (hint.is_rule and hint in self.hints)]

    @property
    def rating(self) -> Rating | None:
        """What the marking suggests so far, or None if there is nothing to mark."""
        misses = [done.key for done in self.work if done.role == "miss" and done.wrong]
        # A second pick among options may be a guess by elimination.
        guessed = any(key.options or misses.count(key) > 1 for key in misses)
        if guessed or any(done.wrong for done in self.work if done.role != "miss"):
            return "again"
        if misses or self.stages or self.hints:
            return "hard"
        return "good" if self.work else None

    def answers_to(self, part: int) -> list[Answered]:
        return [answer for answer in self.answers if answer.part == part]

    def _latest(self, role: Role) -> list[Answered]:
        """Of the work towards the present answer."""
        start = max((place + 1 for place, done in enumerate(self.work) if done.role == "answer"), default=0)
        return [done for done in self.work[start:] if done.role == role]

    def submit(self, typed: str, *, follow: bool = True) -> Verdict:
        """An invalid answer changes nothing. With `follow` off, see `follow_up`."""
        from studykit.marking.judge import judge
        from studykit.marking.numbers.answers import ask_for_digits

        if (key := self.key) is None:
            raise StudykitError("No answer is being asked for.")
        verdict = on_typed(judge, typed, key)
        if self._exam and verdict == Verdict("invalid", ask_for_digits(key)):
            verdict = Verdict("incorrect", f"That has too few digits. It was wanted {key.precision}.")
        if verdict.status == "invalid":
            return verdict
        missed = verdict.status == "incorrect" and self.can_step
        self._add(
            Answered(
                self.index, key, typed, verdict, "step" if self.stage else "miss" if missed else "answer"
            )
        )
        self._wants_steps = missed and len(self._latest("miss")) >= _TRIES
        if follow and (follow_up := self.follow_up()):
            self.settle(follow_up, follow_up())
        return self.work[-1].verdict

    def add_line(self, typed: str, *, checked: bool = True, follow: bool = True) -> Verdict | None:
        """Go on with a derivation. It is submitted once a line is wrong or the target is reached.

        Gives None if the line is kept and another is wanted. Unless `checked`, any that can be read is kept.
        """
        from studykit.marking.kinds.derivations import DerivationKey

        if not isinstance(key := self.key, DerivationKey):
            raise StudykitError("No derivation is being asked for.")
        progress = on_typed(key.progress, working := "\n".join([*self.lines, typed]), checked=checked)
        if progress.standing in ("unread", "jump"):
            return Verdict("invalid", progress.message)
        if progress.standing != "open":
            return self.submit(working, follow=follow)
        self.lines = key.lines_of(working)
        return None

    def _add(self, done: Answered) -> None:
        self.work.append(done)
        self.lines = [] if done.role == "answer" else self.lines
        self._revealed = len(self.answers_to(self.index)) == len(self.part.keys)

    def follow_up(self) -> FollowUp | None:
        """The check that the latest answer deserves, to be called anywhere and handed to `settle`."""
        if not self.work:
            return None
        *before, last = self.work
        if last.typed is None or last.verdict.status != "incorrect":
            return None
        earlier = tuple((d.key, d.typed) for d in before if d.typed is not None and d.role != "miss")
        if last.key.by_lines:
            return None  # It starts from what is given, and its verdict names the line.
        if not earlier and (last.key.options or (last.slip and last.role != "step")):
            return None
        misses = self._latest("miss") if last.role == "step" else []
        missed = tuple((miss.key, miss.typed or "") for miss in misses if not miss.key.options)
        return FollowUp(len(before), self.variant, last.typed, last.key, earlier, missed)

    def settle(self, follow_up: FollowUp, verdict: Verdict | None) -> None:
        """Following from a mistake never raises the rating, since the mistake itself stands."""
        if verdict is None or verdict.status == "invalid":
            return
        done = self.work[follow_up.index] = self.work[follow_up.index]._replace(verdict=verdict)
        if done is self.work[-1] and done.role == "miss" and not done.wrong:
            self._let_stand()

    def _let_stand(self) -> None:
        """The latest miss is the answer after all."""
        self._wants_steps = False
        self._add(self.work.pop()._replace(role="answer"))

    def ask_for_steps(self) -> None:
        self._wants_steps = self._wants_steps or self.can_step

    @property
    def step_finder(self) -> StepFinder | None:
        return StepFinder(self.variant, goal.name) if self._wants_steps and (goal := self.goal) else None

    def take_steps(self, stages: tuple[Stage, ...]) -> None:
        goal, self._wants_steps = self.goal, False
        assert goal
        if stages:
            self.stages[goal.name] = stages
            worked = stages[: max(len(stages) - 1, 1)] if self.is_example else ()
            self.work += [Answered(self.index, stage.key, None, _WORKED, "step") for stage in worked]
        elif len(self._latest("miss")) >= _TRIES:
            self._let_stand()
        elif self.is_example and not self.work:
            self._add(Answered(self.index, goal, None, _WORKED))

    def hint(self) -> str | None:
        self.hints += (taken := self._hints_left()[:1])
        return taken[0].text if taken else None

    def reveal(self) -> None:
        """Show the step that is asked for, or else the part's back. What was not given counts as wrong."""
        if stage := self.stage:
            self.work.append(Answered(self.index, stage.key, None, Verdict("incorrect"), "step"))
            return
        missing = self.part.keys[len(self.answers_to(self.index)) :]
        self.work += [Answered(self.index, key, None, Verdict("incorrect")) for key in missing]
        self._revealed, self._wants_steps, self.lines = True, False, []

    def advance(self) -> None:
        if self.phase == "solution":
            self.index += 1
            self._revealed = False
