"""`studykit import`."""

from pathlib import Path

import click


@click.command("import", epilog="Example: studykit import statistics.apkg --dry-run")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--deck", metavar="NAME", help="The deck to put new cards in. [default: the source's own name]")
@click.option("--dry-run", is_flag=True, help="Say what would be added, and change nothing.")
@click.option("--separator", metavar="TEXT", help="What is between front and back: tab, comma, or any text.")
@click.option("--row-separator", metavar="TEXT", help="What is between cards, if not a new line.")
@click.option("--header/--no-header", default=None, help="Whether the first row names the columns.")
@click.option("--json", "as_json", is_flag=True, help="Print the counts as JSON.")
def command(
    file: Path,
    deck: str | None,
    dry_run: bool,
    separator: str | None,
    row_separator: str | None,
    header: bool | None,
    as_json: bool,
) -> None:
    """Add cards from Anki, a spreadsheet or hashcards.

    FILE is an Anki package (.apkg, .colpkg), delimited text (Anki's text export, CSV, TSV, Quizlet) or
    hashcards Markdown (.md). Importing a newer edition updates its cards and keeps your history and edits.
    """
    import json
    from dataclasses import asdict

    from studykit.cli.progress import progress
    from studykit.formats.importing import import_file
    from studykit.formats.imports.card_table import Layout
    from studykit.study.collection import Collection
    from studykit.text import printable

    with progress("Importing") as shown, Collection(progress=shown) as collection:
        report = import_file(collection, file, dry_run, deck, shown, Layout(separator, row_separator, header))
    for notice in report.notices:
        click.echo(printable(notice), err=True)
    click.echo(json.dumps(asdict(report)) if as_json else printable(report.summary()))
