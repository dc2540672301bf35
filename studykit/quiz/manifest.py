"""The record of an export: every version's keys, steps, slips, bands and option order, frozen."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from studykit.errors import StudykitError
from studykit.problems.variant import Variant
from studykit.quiz.options import Option
from studykit.quiz.paper import Paper, Question, Slot
from studykit.quiz.plan import Plan
from studykit.quiz.roster import Student
from studykit.text import read_text

FORMAT = 1
NAME = "manifest.json"
_DAMAGE = (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError)


class FrozenQuestion(NamedTuple):
    """`name` tells the question from the quiz's others, whatever its `number` on this paper."""

    number: int
    name: str
    variant: Variant
    slots: tuple[Slot, ...]

    def column(self, slot: Slot) -> str:
        return f"q{self.number}{slot.label}"


class FrozenVersion(NamedTuple):
    code: str
    student: Student | None
    questions: tuple[FrozenQuestion, ...]


@dataclass(frozen=True)
class Manifest:
    """`headings` holds each question's name and heading, in the quiz file's order."""

    title: str
    headings: Mapping[str, str]
    versions: tuple[FrozenVersion, ...]


def version_record(paper: Paper, file: str) -> str:
    student = paper.version.student if paper.version else None
    record = {"code": paper.code, "student": student and student._asdict(), "paper": file}
    return _json(record | {"questions": [_question_record(question) for question in paper.questions]})


def write_manifest(file: TextIO, plan: Plan, versions: Iterable[str], files: Iterable[str]) -> None:
    """A version to a line, so that none has to wait in memory. `files` is read after `versions`."""
    headings = {entry.name: entry.item.heading for entry in plan.entries}
    head = {"format": FORMAT, "title": plan.quiz.title or "Quiz", "seed": plan.seed, "headings": headings}
    file.write(_json(head)[:-1] + ',"versions":[')
    for number, record in enumerate(versions):
        file.write((",\n" if number else "\n") + record)
    file.write(f'\n],"files":{_json(list(files))}}}\n')


def read_manifest(path: Path) -> Manifest:
    """Takes the manifest, or the folder that holds it."""
    path = path / NAME if path.is_dir() else path
    data = _load(path)
    try:
        headings = {str(name): str(heading) for name, heading in data["headings"].items()}
        return Manifest(str(data["title"]), headings, tuple(map(_version, data["versions"])))
    except _DAMAGE as error:
        raise StudykitError(f"{path} is damaged ({error!r}). Export again with the same seed.") from error


def exported_files(folder: Path) -> list[str]:
    """What an earlier export wrote in a folder: nothing, if there is no manifest to say."""
    try:
        return [str(name) for name in _load(folder / NAME)["files"]]
    except (OSError, StudykitError, *_DAMAGE):
        return []


def _load(path: Path) -> dict[str, Any]:
    try:
        data = json.loads(read_text(path, max_megabytes=2000))
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict) or "format" not in data:
        raise StudykitError(f"{path} is not a manifest. Give the {NAME} that `studykit export` wrote.")
    if data["format"] != FORMAT:
        raise StudykitError(
            f"{path} has format {data['format']}, and this studykit reads {FORMAT}. Upgrade it."
        )
    return data


def _json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def _question_record(question: Question) -> dict[str, Any]:
    """The variant has the quiz's own bands, and none of the text, which marking does not need."""
    parts = tuple(
        replace(old, front="", back="", hints=(), keys=tuple(slot.key for slot in part.slots if slot.key))
        for old, part in zip(question.variant.parts, question.parts, strict=True)
    )
    answers = [
        {"label": slot.label, "points": slot.points}
        | ({"options": [option._asdict() for option in slot.options]} if slot.options else {})
        for slot in question.slots
    ]
    variant = replace(question.variant, stem="", parts=parts).to_json()
    return {"number": question.number, "name": question.entry.name, "answers": answers, "variant": variant}


def _version(record: dict[str, Any]) -> FrozenVersion:
    student = record["student"] and Student(str(record["student"]["id"]), str(record["student"]["name"]))
    return FrozenVersion(str(record["code"]), student, tuple(map(_question, record["questions"])))


def _question(record: dict[str, Any]) -> FrozenQuestion:
    variant = Variant.from_json(record["variant"])
    keys = (key for part in variant.parts for key in part.keys or (None,))
    slots = tuple(
        Slot(
            str(answer["label"]),
            float(answer["points"]),
            key,
            tuple(Option(**o) for o in answer.get("options", ())),
        )
        for answer, key in zip(record["answers"], keys, strict=True)
    )
    return FrozenQuestion(int(record["number"]), str(record["name"]), variant, slots)
