"""Text for the small decks that tests write."""


def in_parts(*blocks):
    """A part of a problem for each `answer` block."""
    return "".join(f"Q: Next?\n```answer\n{block}\n```\nA: So.\n\n" for block in blocks)
