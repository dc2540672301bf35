"""`studykit grade`."""

from __future__ import annotations

import gc
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from studykit.cli.layout import layout_options
from studykit.cli.progress import progress
from studykit.errors import StudykitError
from studykit.text import counted, printable

if TYPE_CHECKING:
    from studykit.quiz.analysis import Analysis
    from studykit.quiz.changes import Change
    from studykit.quiz.grading import Grades
    from studykit.quiz.manifest import Manifest
    from studykit.sheets import Layout

_MOST_OF_A_KIND, _MOST_MOVED = 3, 10
_CHOICES = "choices.toml"


@click.command(epilog="Example: studykit grade quiz1/manifest.json responses.csv -o marks")
@click.argument("manifest", type=click.Path(path_type=Path))
@click.argument("responses", type=click.Path(path_type=Path), nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The folder to write.")
@click.option(
    "--choices",
    type=click.Path(path_type=Path),
    help="Corrected keys, part marks and the like. [default: choices.toml in the output folder]",
)
@click.option(
    "--returns",
    type=click.Choice(("pdf", "html"), case_sensitive=False),
    help="Write a page for each student.",
)
@click.option(
    "--lms",
    type=click.Path(path_type=Path),
    multiple=True,
    help="A download from the LMS: its class list, Moodle's grading worksheet, or Canvas's submissions.zip.",
)
@click.option(
    "--drop", multiple=True, metavar="QUESTION", help="Leave out q2, q2b, deck/problem or deck/problem:b."
)
@click.option(
    "--swapped", multiple=True, metavar="STUDENT", help="Mark a student who sat a paper made for another."
)
@click.option("--force", is_flag=True, help="Replace earlier results in that folder.")
@layout_options
def command(
    manifest: Path,
    responses: tuple[Path, ...],
    output: Path,
    choices: Path | None,
    returns: str | None,
    lms: tuple[Path, ...],
    drop: tuple[str, ...],
    swapped: tuple[str, ...],
    force: bool,
    layout: Layout,
) -> None:
    """Mark response sheets against an export's manifest, and analyse the results.

    A sheet, a CSV or workbook, has the columns student, version, q1a, q1b and so on. A column such as
    q1b_points gives your own points for that answer. Several sheets are merged by student.

    To regrade, edit choices.toml in the output folder, and run this again with --force.
    """
    from studykit.exporters import gradebook
    from studykit.exporters.lms.marks import Lms
    from studykit.exporters.output import new_folder
    from studykit.exporters.returns import write_returns
    from studykit.quiz.analysis import analyse
    from studykit.quiz.changes import changes
    from studykit.quiz.choices import Choices
    from studykit.quiz.choices_file import read_choices, starter
    from studykit.quiz.grading import grade
    from studykit.quiz.manifest import read_manifest
    from studykit.quiz.merging import together
    from studykit.quiz.responses import read_responses

    replaced = _replaced(output, (*responses, *lms), force)
    choices = choices or (output / _CHOICES if (output / _CHOICES).exists() else None)
    chosen = read_choices(choices) if choices else Choices()
    with _kept():
        printed = read_manifest(manifest)
        sheets = together([(str(path), read_responses(path, layout)) for path in dict.fromkeys(responses)])
    system = Lms(printed, lms)
    frozen, notes = _corrected(printed, chosen.corrected, choices)
    dropped = [name.strip() for names in drop for name in names.split(",")]
    with progress("Marking") as report:
        grades = grade(frozen, sheets, chosen.dropping(dropped), swapped, report)
        before = gradebook.earlier_lines(output)
        if before is None and any(chosen):
            before = gradebook.gradebook_lines(grade(printed, sheets, Choices(), swapped, report))
    moved = None if before is None else changes(before, gradebook.gradebook_lines(grades))
    grades = grades._replace(notes=(*grades.notes, *notes))
    analysis = analyse(frozen, grades.results)
    with new_folder(output, replacing=replaced) as folder:
        gradebook.write_results(folder, frozen.title, grades, analysis, moved)
        said = [*_moved(moved, output / gradebook.CHANGES), *system.write_totals(folder, grades.results)]
        if returns:
            with progress("Writing pages") as report:
                pages = write_returns(folder, returns, frozen, grades.results, report)
            said += [f"Each student's page is in {output / 'returns'}.", *system.write_pages(folder, pages)]
        elif any(name.startswith("returns/") for name in replaced):
            said.append("The students' pages of the earlier run were removed. --returns writes them again.")
        if not choices:
            (folder / _CHOICES).write_text(starter(frozen), encoding="utf-8")
            said.append(f"To correct a key or give part marks, edit {output / _CHOICES}.")
    click.echo(printable(_summary(grades, analysis, output, said)), err=True)


@contextmanager
def _kept() -> Iterator[None]:
    """A large manifest is millions of objects and no garbage, so the collector need not search it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
    click.get_current_context().call_on_close(gc.unfreeze)


def _replaced(output: Path, given: Sequence[Path], force: bool) -> list[str]:
    """The earlier results in the folder. The file of choices is the instructor's own, and stays."""
    from studykit.exporters import gradebook, returns
    from studykit.exporters.lms import marks

    pages = (path for form in ("pdf", "html") for path in (output / returns.FOLDER).glob(f"*.{form}"))
    names = [*gradebook.FILES, *marks.FILES, *(f"{returns.FOLDER}/{path.name}" for path in pages)]
    found = [name for name in names if (output / name).exists()]
    for path in (output / name for name in found):
        if same := next((each for each in given if path.samefile(each)), None):
            raise StudykitError(f"The results would replace {same}. Choose another folder.")
        if not force:
            raise StudykitError(f"{path} already exists. Add --force to replace the results in {output}.")
    return found


def _corrected(printed: Manifest, selectors: Sequence[str], file: Path | None) -> tuple[Manifest, list[str]]:
    """A path starts from the folder of the file that names it, or else from the current one."""
    if not (selectors and file):
        return printed, []
    from studykit.content.library import Library
    from studykit.locations import default_home
    from studykit.quiz.correction import corrected_items, corrected_manifest, correction_notes

    items = corrected_items(printed, selectors, Library(default_home()), file.parent)
    with progress("Correcting") as report:
        frozen = corrected_manifest(printed, items, report)
    return frozen, list(correction_notes(printed, frozen, items))


def _moved(moved: Sequence[Change] | None, file: Path) -> Iterator[str]:
    if moved:
        up, down = sum(change.share > 0 for change in moved), sum(change.share < 0 for change in moved)
        yield f"Marks moved for {counted(len(moved), 'student')}: {up:,} up and {down:,} down. See {file}."
        yield from (f"  {change}" for change in moved[:_MOST_MOVED])
        yield from ["  ..."] * (len(moved) > _MOST_MOVED)
    elif moved is not None:
        yield "No mark moved."


def _summary(grades: Grades, analysis: Analysis, output: Path, said: Sequence[str]) -> str:
    scores, students = analysis.percentages, sum(result.counted for result in grades.results)
    mean = f", with a mean of {sum(scores) / len(scores):.1f}%" if scores else ""
    lines = [f"Marked {counted(students, 'student')}{mean}. See {output / 'report.html'}."]
    lines += filter(None, (analysis.caveat, *grades.notes, *said))
    if grades.concerns:
        kinds = Counter(concern.kind for concern in grades.concerns)
        lines.append(f"For you to look at, in {output / 'review.csv'}:")
        lines.append("  " + ", ".join(f"{kind} ({count:,})" for kind, count in kinds.most_common()))
        shown = grades.some_concerns(_MOST_OF_A_KIND)
        lines += (f"  {concern}" for concern in shown)
        lines += ["  ..."] * (len(grades.concerns) > len(shown))
    return "\n".join(lines)
