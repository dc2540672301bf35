"""`studykit list`."""

import click

from studykit.cli.selectors import complete


@click.command("list", epilog="Example: studykit list sampling --json")
@click.argument("selectors", nargs=-1, metavar="[SELECTOR]...", shell_complete=complete)
@click.option("--json", "as_json", is_flag=True, help="Print the items as JSON.")
def command(selectors: tuple[str, ...], as_json: bool) -> None:
    """List cards and problems.

    A SELECTOR is a deck, topic or item id, or the path of a deck. With none, list everything.
    Items with faults are left out and named on stderr.
    """
    import json

    from studykit.content.library import Library
    from studykit.locations import default_home
    from studykit.text import printable

    library = Library(default_home())
    contents = library.select(selectors)
    labels = {(topic.deck, topic.id): library.label(topic.deck, topic.id) for topic in contents.topics}
    rows = [
        {"id": item.id, "deck": item.deck, "topic": labels[item.deck, item.topic], "kind": item.kind}
        for item in contents.items
    ]
    if as_json:
        click.echo(json.dumps(rows))
    elif rows:
        width = min(60, max(len(row["id"]) for row in rows))
        click.echo(printable("\n".join(f"{r['id']:{width}}  {r['kind']:7}  {r['topic']}" for r in rows)))
    for fault in contents.faults:
        click.echo(printable(str(fault)), err=True)
    if contents.faults and not rows:
        raise SystemExit(1)
