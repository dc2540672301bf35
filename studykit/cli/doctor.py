"""`studykit doctor`"""

import click


@click.command(epilog="Example: studykit doctor")
@click.option("--mend", is_flag=True, help="Make cards that were rated under a wrong clock due today.")
def command(mend: bool) -> None:
    """Check the database, the decks and the backups, and say how to mend what is wrong."""
    from studykit.cli.progress import progress
    from studykit.study import doctor
    from studykit.study.collection import Collection
    from studykit.text import printable

    with progress("Reading decks") as report, Collection(progress=report) as collection:
        if mend:
            click.echo(f"Cards made due today: {doctor.mend(collection):,}.", err=True)
        findings = list(doctor.examine(collection))
    for finding in findings:
        click.echo(printable(f"{'Fault' if finding.fault else 'Note'}: {finding.what}"))
        if finding.remedy:
            click.echo(printable(f"  {finding.remedy}"))
    if any(finding.fault for finding in findings):
        raise SystemExit(1)
    click.echo(f"The collection in {collection.home} is sound.")
