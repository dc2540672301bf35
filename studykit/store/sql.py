"""Generated from queries.py by `python -m studykit.store.queries`. Do not edit."""

REVISION = "0001"

FILES = """
SELECT files.path, files.signature, files.faults FROM files
"""

TOPICS = """
SELECT topics."key", topics.id, topics.title, topics.needs, topics.needs_line, topics.lesson, topics.paused,
files.path, files.root FROM topics JOIN files ON files.id = topics.file
"""

PAUSE_TOPICS = """
UPDATE topics SET paused=:paused WHERE topics.id IN (SELECT value FROM json_each(:topics))
"""

STATE = """
SELECT state.value FROM state WHERE state."key" = ?
"""

SET_STATE = """
INSERT OR REPLACE INTO state ("key", value) VALUES (?, ?)
"""

CLEAR_STATE = """
DELETE FROM state WHERE state."key" = ?
"""

CARDS = """
SELECT files.path, files.deck, files.topic, files.root, files.bundled, items.source, items.line, cards.id,
cards.cloze, cards.topic AS topic_1, cards.version, cards.suspended, cards.buried, cards.due, cards.last_day,
cards.stability, cards.difficulty, cards.reps, cards.lapses FROM files, items, cards WHERE cards.id IN (SELECT
value FROM json_each(:cards)) AND items.id = cards.item AND files.id = items.file
"""

CARD_COUNT = """
SELECT count(cards.topic) AS count_1 FROM cards
"""

CARDS_OF_ITEM = """
SELECT cards.id FROM cards, items WHERE cards.item = items.id AND items.name = ? AND cards.topic IS NOT NULL
"""

CARDS_OF_TOPIC = """
SELECT cards.id, cards.problem FROM cards WHERE cards.topic IS NOT NULL AND cards.suspended = 0 AND
cards.topic = ?
"""

TOPICS_IN_ROTATION = """
SELECT DISTINCT cards.topic FROM cards WHERE cards.topic IS NOT NULL AND cards.suspended = 0
"""

CARDS_IN_SCOPE = """
SELECT json_group_array(cards.id) AS json_group_array_1 FROM cards WHERE cards.topic + 0 IN (SELECT value FROM
json_each(:topics)) OR cards.id + 0 IN (SELECT value FROM json_each(:cards))
"""

PROBLEMS_AMONG = """
SELECT cards.id FROM cards WHERE cards.id IN (SELECT value FROM json_each(:cards)) AND cards.problem = 1
"""

PROBLEMS_IN_SCOPE = """
SELECT cards.id, cards.topic FROM cards WHERE cards.topic IS NOT NULL AND cards.suspended = 0 AND (cards.topic
+ 0 IN (SELECT value FROM json_each(:topics)) OR cards.id + 0 IN (SELECT value FROM json_each(:cards))) AND
cards.problem = 1
"""

MEMORIES = """
SELECT cards.id, cards.topic, cards.problem, cards.due, cards.last_day, cards.stability, cards.difficulty,
cards.reps, cards.lapses FROM cards WHERE cards.topic IS NOT NULL AND cards.suspended = 0 AND (cards.topic + 0
IN (SELECT value FROM json_each(:topics)) OR cards.id + 0 IN (SELECT value FROM json_each(:cards))) ORDER BY
cards.position
"""

ANY_RATED = """
SELECT EXISTS (SELECT * FROM cards WHERE cards.topic = ? AND cards.reps > 0 AND cards.problem >= ?) AS anon_1
"""

SUSPEND = """
UPDATE cards SET suspended=:value WHERE cards.id IN (SELECT value FROM json_each(:cards))
"""

BURY = """
UPDATE cards SET buried=:value WHERE cards.id IN (SELECT value FROM json_each(:cards))
"""

MARK_MISSED = """
UPDATE cards SET missed=:day WHERE cards.id IN (SELECT value FROM json_each(:cards))
"""

FLAGS = """
SELECT flags.card, items.name, flags.seed, flags.note FROM flags, items, cards WHERE cards.id = flags.card AND
items.id = cards.item AND flags.card = coalesce(?, flags.card) ORDER BY flags.id
"""

ADD_FLAG = """
INSERT INTO flags (card, seed, note) VALUES (?, ?, ?)
"""

DROP_FLAG = """
DELETE FROM flags WHERE flags.card = ? AND flags.seed IS ?
"""

UNFLAG = """
DELETE FROM flags WHERE flags.card IN (SELECT value FROM json_each(:cards))
"""

TAG = """
INSERT OR IGNORE INTO tags (card, tag) SELECT cards.id, :tag FROM cards WHERE cards.id IN (SELECT value FROM
json_each(:cards))
"""

UNTAG = """
DELETE FROM tags WHERE tags.card IN (SELECT value FROM json_each(:cards)) AND tags.tag = :tag
"""

UNINDEX_ALL = """
INSERT OR IGNORE INTO unindexed (card) SELECT cards.id FROM cards
"""

DUE_COUNT = """
SELECT count(*) AS count_1, count(*) FILTER (WHERE cards.problem) AS anon_1 FROM cards WHERE cards.topic IS
NOT NULL AND cards.suspended = 0 AND (cards.topic + 0 IN (SELECT value FROM json_each(:topics)) OR cards.id +
0 IN (SELECT value FROM json_each(:cards))) AND cards.buried <= :day AND (cards.id NOT IN (SELECT value FROM
json_each(:taken))) AND cards.due <= :day
"""

NEW_COUNT = """
SELECT count(*) AS count_1 FROM (SELECT cards.id AS id, cards.topic AS topic, cards.problem AS problem FROM
cards WHERE cards.topic IS NOT NULL AND cards.suspended = 0 AND (cards.topic + 0 IN (SELECT value FROM
json_each(:topics)) OR cards.id + 0 IN (SELECT value FROM json_each(:cards))) AND cards.buried <= :day AND
(cards.id NOT IN (SELECT value FROM json_each(:taken))) AND cards.due IS NULL AND cards.topic = :topic LIMIT
:limit OFFSET 0) AS anon_1
"""

DUE = """
SELECT cards.id, cards.topic, cards.problem FROM cards WHERE cards.topic IS NOT NULL AND cards.suspended = 0
AND (cards.topic + 0 IN (SELECT value FROM json_each(:topics)) OR cards.id + 0 IN (SELECT value FROM
json_each(:cards))) AND cards.buried <= :day AND (cards.id NOT IN (SELECT value FROM json_each(:taken))) AND
cards.due <= :day ORDER BY cards.due LIMIT :limit OFFSET 0
"""

NEW = """
SELECT cards.id, cards.topic, cards.problem FROM cards WHERE cards.topic IS NOT NULL AND cards.suspended = 0
AND (cards.topic + 0 IN (SELECT value FROM json_each(:topics)) OR cards.id + 0 IN (SELECT value FROM
json_each(:cards))) AND cards.buried <= :day AND (cards.id NOT IN (SELECT value FROM json_each(:taken))) AND
cards.due IS NULL AND cards.topic = :topic ORDER BY cards.position LIMIT :limit OFFSET 0
"""

EARLY = """
SELECT cards.id, cards.topic, cards.problem FROM cards WHERE cards.topic IS NOT NULL AND cards.suspended = 0
AND (cards.topic + 0 IN (SELECT value FROM json_each(:topics)) OR cards.id + 0 IN (SELECT value FROM
json_each(:cards))) AND cards.buried <= :day AND (cards.id NOT IN (SELECT value FROM json_each(:taken))) AND
cards.id IN (SELECT value FROM json_each(:early)) AND (cards.last_day < :day OR cards.due <= :day)
"""

NEXT_DUE = """
SELECT cards.due FROM cards WHERE cards.topic IS NOT NULL AND cards.suspended = 0 AND (cards.topic + 0 IN
(SELECT value FROM json_each(:topics)) OR cards.id + 0 IN (SELECT value FROM json_each(:cards))) AND cards.due
> :day ORDER BY cards.due LIMIT 1 OFFSET 0
"""

ANY_IN_SCOPE = """
SELECT EXISTS (SELECT * FROM cards WHERE cards.topic IS NOT NULL AND cards.suspended = 0 AND (cards.topic + 0
IN (SELECT value FROM json_each(:topics)) OR cards.id + 0 IN (SELECT value FROM json_each(:cards)))) AS anon_1
"""

DUE_IN_OTHER_TOPICS = """
SELECT count(*) AS count_1 FROM cards WHERE cards.topic IS NOT NULL AND cards.suspended = 0 AND cards.due <=
:day AND cards.topic + 0 IN (SELECT value FROM json_each(:active)) AND NOT (cards.topic + 0 IN (SELECT value
FROM json_each(:topics)) OR cards.id + 0 IN (SELECT value FROM json_each(:cards)))
"""

FORGOTTEN = """
SELECT cards.id FROM cards WHERE cards.topic IS NOT NULL AND cards.suspended = 0 AND cards.due = :day AND
cards.last_day = :day
"""

LOADS = """
SELECT cards.id, cards.topic, cards.position, cards.problem, cards.stability, cards.difficulty, cards.last_day
FROM cards WHERE (cards.topic + 0 IN (SELECT value FROM json_each(:topics)) OR cards.id + 0 IN (SELECT value
FROM json_each(:cards))) AND cards.suspended = 0
"""

SCHEDULE = """
UPDATE cards SET version=?, due=?, last_day=?, stability=?, difficulty=?, reps=?, lapses=? WHERE cards.id = ?
AND cards.version = ?
"""

MARKS = """
SELECT cards.missed, cards.numbers FROM cards WHERE cards.id = ?
"""

SET_MARKS = """
UPDATE cards SET missed=?, numbers=? WHERE cards.id = ?
"""

ADD_REVIEW = """
INSERT INTO reviews (card, number, time, day, rating, milliseconds, practice, seed, typed) VALUES (?, ?, ?, ?,
?, ?, ?, ?, ?)
"""

ADD_SLIP = """
INSERT OR IGNORE INTO slips (card, number, name, message) VALUES (?, ?, ?, ?)
"""

ADD_UNDO = """
INSERT INTO undos (card, number, time) VALUES (?, ?, ?)
"""

ADD_TO_DAY = """
INSERT INTO days (day, reviews, practice, rescheduled, new, tested, recalled, milliseconds, problems,
problem_milliseconds) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (day) DO UPDATE SET reviews =
(days.reviews + excluded.reviews), practice = (days.practice + excluded.practice), rescheduled =
(days.rescheduled + excluded.rescheduled), new = (days.new + excluded.new), tested = (days.tested +
excluded.tested), recalled = (days.recalled + excluded.recalled), milliseconds = (days.milliseconds +
excluded.milliseconds), problems = (days.problems + excluded.problems), problem_milliseconds =
(days.problem_milliseconds + excluded.problem_milliseconds)
"""

DAYS = """
SELECT days.day, days.reviews, days.practice, days.rescheduled, days.new, days.tested, days.recalled,
days.milliseconds, days.problems, days.problem_milliseconds FROM days
"""

DAY = """
SELECT days.day, days.reviews, days.practice, days.rescheduled, days.new, days.tested, days.recalled,
days.milliseconds, days.problems, days.problem_milliseconds FROM days WHERE days.day = ?
"""

HISTORY = """
SELECT reviews.time, reviews.day, reviews.rating, reviews.milliseconds, reviews.practice, reviews.seed,
reviews.typed, NOT (NOT (EXISTS (SELECT * FROM undos WHERE undos.card = reviews.card AND undos.number =
reviews.number))) AS anon_1 FROM reviews WHERE reviews.card = ? ORDER BY reviews.day, reviews.number
"""

RATINGS = """
SELECT reviews.card, reviews.time, reviews.day, reviews.rating, reviews.milliseconds FROM reviews WHERE NOT
(EXISTS (SELECT * FROM undos WHERE undos.card = reviews.card AND undos.number = reviews.number)) AND
reviews.practice = 0 AND reviews.rating > 0 ORDER BY reviews.card, reviews.day, reviews.number
"""

VARIANTS = """
SELECT variants.id, variants.numbers, variants.body FROM variants, items WHERE variants.item = items.id AND
items.name = ? ORDER BY variants.id
"""

LAST_NUMBERS = """
SELECT cards.numbers FROM cards, items WHERE cards.item = items.id AND items.name = ? AND cards.numbers IS NOT
NULL
"""

UNCHANGED_ITEM = """
SELECT items.id FROM items WHERE items.name = ? AND items.source = ?
"""

ADD_VARIANT = """
INSERT INTO variants (item, numbers, body) VALUES (?, ?, ?)
"""

DROP_VARIANT = """
DELETE FROM variants WHERE variants.id = ?
"""

PACE = """
SELECT total(days.reviews + days.practice) AS total_1, total(days.milliseconds) AS total_2,
total(days.problems) AS total_3, total(days.problem_milliseconds) AS total_4 FROM days WHERE days.day BETWEEN
? AND ?
"""

TALLIES = """
SELECT cards.topic, count(*) AS count_1, count(cards.due) AS count_2, total(min(cards.stability, :mastery)) AS
total_1, count(*) FILTER (WHERE cards.due <= :day AND cards.suspended = 0 AND cards.buried <= :day) AS anon_1,
count(*) FILTER (WHERE cards.due IS NULL AND cards.suspended = 0 AND cards.buried <= :day) AS anon_2 FROM
cards WHERE cards.topic IS NOT NULL GROUP BY cards.topic
"""

FORECAST = """
SELECT cards.due, count(*) AS count_1 FROM cards WHERE cards.topic IS NOT NULL AND cards.suspended = 0 AND
cards.due < :day GROUP BY cards.due
"""

FORECAST_IN_SCOPE = """
SELECT cards.due, count(*) AS count_1 FROM cards WHERE cards.topic IS NOT NULL AND cards.suspended = 0 AND
cards.due < :day AND (cards.topic + 0 IN (SELECT value FROM json_each(:topics)) OR cards.id + 0 IN (SELECT
value FROM json_each(:cards))) GROUP BY cards.due
"""

FREQUENT_SLIPS = """
SELECT slips.card, items.name, max(slips.message) AS max_1, count(*) AS count_1 FROM slips, items, cards WHERE
cards.id = slips.card AND items.id = cards.item AND cards.topic IS NOT NULL AND (EXISTS (SELECT reviews.card
FROM reviews WHERE reviews.card = slips.card AND reviews.number = slips.number AND reviews.day > ?)) AND NOT
(EXISTS (SELECT undos.card FROM undos WHERE undos.card = slips.card AND undos.number = slips.number)) GROUP BY
slips.card, slips.name ORDER BY count(*) DESC LIMIT 10 OFFSET 0
"""
