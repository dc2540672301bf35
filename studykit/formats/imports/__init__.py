"""Readers of other programs' cards, and the merge of what they read into the learner's decks."""
