"""The quiz file that `studykit new` writes."""

from studykit.problems.sets import fresh_seed

_STARTER = """\
# Make the papers with:  studykit export THIS-FILE --to pdf -o papers
# `studykit list` shows the ids of decks, topics and problems.
format = 1
title = "Quiz 1"
subtitle = "Mathematical statistics"
instructions = '''
You have 40 minutes. Show your working, and write each answer in its box.
'''

versions = 4
# roster = "roster.csv"      # One named paper for each student.
seed = SEED            # Keep it secret: whoever has it can make the keys.
paper = "a4"                 # Or "letter".
tables = ["z", "t"]          # Also "chi-square" and "F".
shuffle = false              # Reorder the questions within each section.
space = 3                    # Centimetres for working under each part.
# tolerance = "1%"           # In place of the marker's own rule.

[[section]]
title = "Multiple choice"
questions = ["sampling"]
pick = 2
multiple_choice = true
points = 2
space = 1

[[section]]
title = "Problems"
questions = [
    { pick = 2, from = ["sampling"], points = 6 },
    # { id = "deck/problem", points = [2, 4], multiple_choice = ["b"] },
]
"""


def starter() -> str:
    """Each new file has a seed of its own, so that no student can guess it."""
    return _STARTER.replace("SEED", str(fresh_seed()))
