"""`studykit check`."""

import click


@click.command("check", epilog="Example: studykit check my-deck --variants 50")
@click.argument("selectors", nargs=-1, metavar="[SELECTOR]...")
@click.option(
    "--variants", type=click.IntRange(1, 100_000), default=300, show_default=True, help="Of each problem."
)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def command(selectors: tuple[str, ...], variants: int, as_json: bool) -> None:
    """Proof-read decks and verify their keys. Exit with status 1 if there are faults.

    A SELECTOR is a deck, topic or item id, or the path of a deck. With none, check everything.
    """
    import json

    from studykit.audit.check import check
    from studykit.audit.findings import Finding
    from studykit.cli.progress import progress
    from studykit.content.library import Library
    from studykit.locations import default_home
    from studykit.text import printable

    def row(found: Finding) -> dict[str, object]:
        return found._asdict() | {"file": str(found.file), "message": found.full_message}

    with progress("Checking") as tick:
        report = check(Library(default_home()), selectors, variants, tick)
    if as_json:
        lists = {"faults": list(map(row, report.faults)), "unverified": list(map(row, report.unverified))}
        click.echo(json.dumps(vars(report) | lists))
    else:
        for fault in report.faults:
            click.echo(printable(str(fault)))
        for note in report.unverified:
            click.echo(printable(f"{note.file}:{note.line}: unverified: {note.message}"))
        click.echo(
            f"Problems: {report.templates}. Verified: {report.verified}. Faults: {len(report.faults)}."
        )
    if report.faults:
        raise SystemExit(1)
