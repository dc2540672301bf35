"""The first schema."""

from alembic import op

revision = "0001"
down_revision = None

_SCHEMA = """
CREATE TABLE files (
    id INTEGER NOT NULL PRIMARY KEY, path TEXT NOT NULL, deck TEXT NOT NULL, topic TEXT NOT NULL,
    root TEXT NOT NULL, bundled BOOLEAN NOT NULL DEFAULT 0, signature TEXT NOT NULL,
    shadowed BOOLEAN NOT NULL DEFAULT 0, faults TEXT NOT NULL, UNIQUE (path));
CREATE TABLE topics (
    id INTEGER NOT NULL PRIMARY KEY, "key" TEXT NOT NULL, file INTEGER, title TEXT NOT NULL,
    needs TEXT NOT NULL, needs_line INTEGER NOT NULL, paused BOOLEAN NOT NULL DEFAULT 0,
    lesson TEXT NOT NULL, UNIQUE ("key"));
CREATE TABLE items (
    id INTEGER NOT NULL PRIMARY KEY, name TEXT NOT NULL, file INTEGER, line INTEGER NOT NULL,
    tags TEXT NOT NULL, source TEXT NOT NULL, UNIQUE (name));
CREATE INDEX items_by_file ON items (file);
CREATE TABLE variants (
    id INTEGER NOT NULL PRIMARY KEY, item INTEGER NOT NULL, numbers INTEGER NOT NULL, body TEXT NOT NULL);
CREATE INDEX variants_by_item ON variants (item);
CREATE TABLE unindexed (card INTEGER NOT NULL PRIMARY KEY);
CREATE VIRTUAL TABLE search USING fts5 (text, tokenize = 'trigram case_sensitive 1', columnsize = 0);
CREATE VIRTUAL TABLE search_terms USING fts5vocab (search, instance);
CREATE TABLE cards (
    id INTEGER NOT NULL PRIMARY KEY, item INTEGER NOT NULL, cloze INTEGER NOT NULL, topic INTEGER,
    position INTEGER NOT NULL DEFAULT 0, problem BOOLEAN NOT NULL DEFAULT 0,
    suspended BOOLEAN NOT NULL DEFAULT 0, buried INTEGER NOT NULL DEFAULT 0,
    version INTEGER NOT NULL DEFAULT 0, due INTEGER, last_day INTEGER, stability FLOAT, difficulty FLOAT,
    reps INTEGER NOT NULL DEFAULT 0, lapses INTEGER NOT NULL DEFAULT 0, missed INTEGER, numbers INTEGER);
CREATE UNIQUE INDEX cards_by_item ON cards (item, cloze);
CREATE INDEX cards_by_topic ON cards (topic);
CREATE INDEX cards_by_due ON cards (due, topic, position, buried, problem)
    WHERE topic IS NOT NULL AND suspended = 0;
CREATE TABLE reviews (
    card INTEGER NOT NULL, number INTEGER NOT NULL, time INTEGER NOT NULL, day INTEGER NOT NULL,
    rating INTEGER NOT NULL, milliseconds INTEGER NOT NULL, practice BOOLEAN NOT NULL DEFAULT 0,
    seed INTEGER, typed TEXT, PRIMARY KEY (card, number)) WITHOUT ROWID;
CREATE TABLE undos (
    card INTEGER NOT NULL, number INTEGER NOT NULL, time INTEGER NOT NULL,
    PRIMARY KEY (card, number)) WITHOUT ROWID;
CREATE TABLE slips (
    card INTEGER NOT NULL, number INTEGER NOT NULL, name TEXT NOT NULL, message TEXT NOT NULL,
    PRIMARY KEY (card, number, name)) WITHOUT ROWID;
CREATE TABLE days (
    day INTEGER NOT NULL PRIMARY KEY, reviews INTEGER NOT NULL DEFAULT 0,
    practice INTEGER NOT NULL DEFAULT 0, rescheduled INTEGER NOT NULL DEFAULT 0,
    new INTEGER NOT NULL DEFAULT 0, tested INTEGER NOT NULL DEFAULT 0, recalled INTEGER NOT NULL DEFAULT 0,
    milliseconds INTEGER NOT NULL DEFAULT 0, problems INTEGER NOT NULL DEFAULT 0,
    problem_milliseconds INTEGER NOT NULL DEFAULT 0);
CREATE TABLE flags (
    id INTEGER NOT NULL PRIMARY KEY, card INTEGER NOT NULL, seed INTEGER, note TEXT NOT NULL);
CREATE INDEX flags_by_card ON flags (card);
CREATE TABLE tags (card INTEGER NOT NULL, tag TEXT NOT NULL, PRIMARY KEY (card, tag)) WITHOUT ROWID;
CREATE TABLE state ("key" TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL)
"""


def upgrade() -> None:
    for statement in _SCHEMA.split(";"):
        op.execute(statement)
    for change in ("update", "delete"):
        op.execute(
            f"CREATE TRIGGER reviews_refuse_{change} BEFORE {change} ON reviews "
            "BEGIN SELECT raise(ABORT, 'reviews are append-only'); END"
        )
