import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import NullPool, create_engine, select

from benchmarks import faults
from studykit import Collection
from studykit.store import backups, migrate, queries, sql, tables
from studykit.store.restoring import restore

FIXTURES = Path(__file__).with_name("collections")
REVISIONS = [script.revision for script in ScriptDirectory(migrate.SCRIPTS).walk_revisions()]


def test_the_migrations_make_the_tables_that_queries_expect(home):
    Collection(home, bundled=None).close()
    with create_engine(f"sqlite:///{home / 'collection.db'}", poolclass=NullPool).connect() as connection:
        options = {"include_name": lambda name, kind, _: kind != "table" or not name.startswith("search")}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, tables.metadata) == []
        assert context.get_current_revision() == tables.REVISION == REVISIONS[0]


def test_the_compiled_statements_are_current():
    stored = {name: " ".join(text.split()) for name, text in vars(sql).items() if name.isupper()}
    assert stored == queries.compiled() | {"REVISION": tables.REVISION}, "python -m studykit.store.queries"


def test_no_compiled_insert_pays_for_returning_its_key():
    assert [name for name, text in queries.compiled().items() if "RETURNING" in text] == []


def test_the_first_built_statement_leaves_an_open_transaction_alone(home):
    Collection(home, bundled=None).close()
    with Collection(home, bundled=None) as collection:
        with collection.database.writing:
            collection.state.set("kept", 1)
            assert collection.database.rows(select(tables.state)) == [("kept", "1")]
        assert collection.state.get("kept") == 1


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_collection_of_each_schema_opens(home, revision):
    restore(home, FIXTURES / f"{revision}.zip")
    with Collection(home, bundled=None, clock=lambda: datetime(2027, 3, 1, 12)) as collection:
        figures = collection.statistics()
        assert (figures.cards, figures.reviews, figures.practice, figures.target_retention) == (4, 7, 1, 0.85)
        assert [slip.message for slip in figures.slips] == ["That is the difference."]
        (flag,) = collection.cards.flags()
        assert collection.log.history(flag.card)[0].seed == flag.seed
        assert len(collection.browser.search("tag:exam is:suspended")) == 1
        sitting = collection.study()
        assert sitting.counts == (0, 3, 0)
        while question := sitting.next():
            sitting.rate(question, "good")


def test_an_upgrade_is_preceded_by_a_backup(home):
    acknowledged = faults.prepare(home)
    with faults.next_release(home):
        faults.verify(home, acknowledged)
    (backup,) = backups.folder(home).glob("*-before-upgrade.zip")
    with zipfile.ZipFile(backup) as archive:
        archive.extractall(home.with_name("old"))
    faults.verify(home.with_name("old"), acknowledged)
