"""A folder of papers: `student/` to hand out, `instructor/` to keep, and the manifest to grade by."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from shutil import rmtree
from typing import NamedTuple

from studykit.errors import StudykitError
from studykit.formats.answer_sheet import KEY_COLUMNS, key_row
from studykit.formats.output import files_in, new_folder
from studykit.parallel import spread
from studykit.quiz import manifest
from studykit.quiz.paper import Paper, draw_paper
from studykit.quiz.plan import Plan, Version
from studykit.quiz.responses import POINTS, blank_sheet, has_answers
from studykit.render.images import Asset
from studykit.sheets import write_csv

SUFFIXES = {"pdf": ".pdf", "html": ".html", "latex": ".tex", "markdown": ".md"}
_SHEET = "instructor/responses.csv"
_SCRATCH = "scratch"
_QUESTIONS_IN_A_BATCH = 100


class _Job(NamedTuple):
    plan: Plan
    to: str
    folder: Path
    number: int
    versions: Sequence[Version]
    digits: int


class _Done(NamedTuple):
    records: list[str]
    columns: set[str]
    by_hand: set[str]


def write_folder(
    target: Path,
    plan: Plan,
    versions: Sequence[Version],
    to: str,
    force: bool,
    progress: Callable[[int, int], None],
) -> list[str]:
    """Write the papers, and return what the instructor should know."""
    columns: set[str] = set()
    by_hand: set[str] = set()
    with new_folder(target, replacing=_replaceable(target, force)) as folder:
        for name in ("student", "instructor", _SCRATCH):
            (folder / name).mkdir()
        jobs = list(_jobs(plan, versions, to, folder))

        def records() -> Iterator[str]:
            for job, done in zip(jobs, spread(_batch, jobs), strict=True):
                columns.update(done.columns)
                by_hand.update(done.by_hand)
                progress(job.number + len(job.versions), len(versions))
                yield from done.records
            write_csv(folder / _SHEET, blank_sheet(versions, columns))
            _finish(plan, to, folder)

        def files() -> Iterator[str]:
            yield from files_in(folder)

        with (folder / manifest.NAME).open("w", encoding="utf-8", newline="\n") as file:
            manifest.write_manifest(file, plan, records(), files())
    notes = [f"For you to mark: {', '.join(sorted(by_hand))}."] if by_hand else []
    if to == "latex" and any(re.search("[^ -\u017f]", v.student.name) for v in versions if v.student):
        notes.append("pdflatex prints ? for letters beyond the Latin alphabet. --to pdf has fonts for more.")
    return notes


def _replaceable(target: Path, force: bool) -> list[str]:
    if not target.is_dir() or not any(target.iterdir()):
        return []
    if not force:
        raise StudykitError(f"{target} is not empty. Add --force to replace an earlier export in it.")
    earlier = manifest.exported_files(target)
    if _SHEET in earlier and (target / _SHEET).exists() and has_answers(target / _SHEET):
        raise StudykitError(
            f"{target / _SHEET} has been filled in. Move it elsewhere before you export again."
        )
    return earlier


def _jobs(plan: Plan, versions: Sequence[Version], to: str, folder: Path) -> Iterator[_Job]:
    questions = sum(len(entries) for _, entries in plan.sections())
    size = max(1, min(20, _QUESTIONS_IN_A_BATCH // questions))
    digits = max(2, len(str(len(versions))))
    for first in range(0, len(versions), size):
        yield _Job(plan, to, folder, first, versions[first : first + size], digits)


def _batch(job: _Job) -> _Done:
    papers = [draw_paper(job.plan, version) for version in job.versions]
    stems = [_stem(version, job.digits) for version in job.versions]
    (_write_pdf if job.to == "pdf" else _write_text)(job, papers, stems)
    answers = [
        (paper, question, slot) for paper in papers for question in paper.questions for slot in question.slots
    ]
    with (job.folder / _SCRATCH / f"keys-{job.number:06}.csv").open(
        "w", encoding="utf-8", newline=""
    ) as file:
        write_csv(file, (key_row(*answer) for answer in answers))
    files = (f"student/{stem}{SUFFIXES[job.to]}" for stem in stems)
    return _Done(
        list(map(manifest.version_record, papers, files)),
        {question.column(slot) + ("" if slot.key else POINTS) for _, question, slot in answers},
        {f"{question.entry.name} ({slot.label})" for _, question, slot in answers if slot.key is None},
    )


def _stem(version: Version, digits: int) -> str:
    """A file name that is safe on every system, whatever the roster says."""
    if not version.student:
        return f"version-{version.code:0>{digits}}"
    words = re.findall(r"[^\W_]+", version.student.name or version.student.id)
    return f"{'-'.join(words)[:40].strip('-') or 'student'}-{version.code}"


def _write_pdf(job: _Job, papers: list[Paper], stems: list[str]) -> None:
    from studykit.formats import pdf, pdf_pages

    # A batch is set as one file and then cut up, so that the merged file needs no second setting.
    tables = [pdf.tables_markup(papers[0])] if job.plan.quiz.tables else []
    handouts = pdf.to_pdf([*map(pdf.paper_markup, papers), *tables], tagged=False)
    pdf_pages.split(handouts, [job.folder / f"student/{stem}.pdf" for stem in stems], appendix=bool(tables))
    solutions = pdf.to_pdf(map(pdf.solutions_markup, papers), tagged=False)
    pdf_pages.split(solutions, [job.folder / f"instructor/{stem}-solutions.pdf" for stem in stems])
    for name, content in (("print", handouts), ("keys", pdf.to_pdf([pdf.keys_markup(papers)], tagged=False))):
        (job.folder / _SCRATCH / f"{name}-{job.number:06}.pdf").write_bytes(content)


def _write_text(job: _Job, papers: list[Paper], stems: list[str]) -> None:
    from studykit.formats import html, latex, markdown

    for paper, stem in zip(papers, stems, strict=True):
        if job.to == "html":
            texts = html.paper_page(paper), html.solutions_page(paper)
        else:
            module = latex if job.to == "latex" else markdown
            texts = (
                module.paper_text(paper, partial(_store, job.folder / "student")),
                module.solutions_text(paper, partial(_store, job.folder / "instructor")),
            )
        for name, text in zip((f"student/{stem}", f"instructor/{stem}-solutions"), texts, strict=True):
            (job.folder / (name + SUFFIXES[job.to])).write_text(text, encoding="utf-8", newline="\n")


def _store(folder: Path, asset: Asset) -> str:
    (folder / "figures").mkdir(exist_ok=True)
    (folder / "figures" / asset.name).write_bytes(asset.data)
    return f"figures/{asset.name}"


def _key_rows(scratch: Path) -> Iterator[Sequence[str]]:
    yield KEY_COLUMNS
    for path in sorted(scratch.glob("keys-*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            yield from csv.reader(file)


def _finish(plan: Plan, to: str, folder: Path) -> None:
    scratch = folder / _SCRATCH
    write_csv(folder / "instructor/keys.csv", _key_rows(scratch))
    if to == "pdf":
        from studykit.formats.pdf_pages import merge

        merge(
            sorted(scratch.glob("print-*.pdf")),
            folder / "instructor/all-papers.pdf",
            appendix=bool(plan.quiz.tables),
            duplex=plan.quiz.duplex,
        )
        merge(sorted(scratch.glob("keys-*.pdf")), folder / "instructor/keys.pdf")
    if to == "html":
        from studykit.formats.practice import practice_page

        # Its numbers are its own, so it can be handed out before the quiz.
        paper = draw_paper(plan, Version("practice")).as_problem_set()
        (folder / "practice.html").write_text(
            practice_page(paper, f"{paper.title}: practice"), encoding="utf-8"
        )
    rmtree(scratch)
