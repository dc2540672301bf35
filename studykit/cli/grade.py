"""`studykit grade`."""

from collections import Counter
from pathlib import Path

import click

from studykit.cli.progress import progress
from studykit.errors import StudykitError
from studykit.text import counted, printable

_SHOWN = 15


@click.command(epilog="Example: studykit grade quiz1/manifest.json responses.csv -o marks")
@click.argument("manifest", type=click.Path(path_type=Path))
@click.argument("responses", type=click.Path(path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The folder to write.")
@click.option(
    "--drop", multiple=True, metavar="QUESTION", help="Leave out q2, q2b, deck/problem or deck/problem:b."
)
@click.option("--force", is_flag=True, help="Replace earlier results in that folder.")
def command(manifest: Path, responses: Path, output: Path, drop: tuple[str, ...], force: bool) -> None:
    """Mark a response sheet against an export's manifest, and analyse the results.

    The sheet has the columns student, version, q1a, q1b and so on. A column such as q1b_points gives
    your own points for that answer.
    """
    from studykit.formats.gradebook import FILES, write_results
    from studykit.formats.output import new_folder
    from studykit.quiz.grading import grade
    from studykit.quiz.manifest import read_manifest
    from studykit.quiz.responses import read_responses

    for path in (output / name for name in FILES):
        if path.exists() and path.samefile(responses):
            raise StudykitError(f"The results would replace {responses}. Choose another folder.")
        if path.exists() and not force:
            raise StudykitError(f"{path} already exists. Add --force to replace the results in {output}.")
    frozen = read_manifest(manifest)
    names = [name.strip() for names in drop for name in names.split(",")]
    with progress("Marking") as report:
        grades = grade(frozen, read_responses(responses), names, report)
    with new_folder(output, replacing=FILES) as folder:
        write_results(folder, frozen, grades)
    scores = [result.percent for result in grades.results if result.counted]
    mean = f", with a mean of {sum(scores) / len(scores):.1f}%" if scores else ""
    lines = [f"Marked {counted(len(scores), 'student')}{mean}. See {output / 'report.html'}."]
    if grades.concerns:
        kinds = Counter(concern.kind for concern in grades.concerns)
        lines.append(f"For you to look at, in {output / 'review.csv'}:")
        lines.append("  " + ", ".join(f"{kind} ({count:,})" for kind, count in kinds.most_common()))
        # Rare kinds first, so that a student with no score is not lost among unreadable answers.
        rarest = sorted(grades.concerns, key=lambda concern: kinds[concern.kind])
        lines += (f"  {concern}" for concern in rarest[:_SHOWN])
        lines += ["  ..."] * (len(grades.concerns) > _SHOWN)
    click.echo(printable("\n".join(lines)), err=True)
