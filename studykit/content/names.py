"""Ids made from headings and titles."""

import re
import unicodedata

_NOT_WORD = re.compile(r"\W+")
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d|readme")


def slug(text: str) -> str:
    """Lower-case words joined by hyphens, in any script. Ids depend on this, so it must never change."""
    text = unicodedata.normalize("NFC", text).lower()
    return _NOT_WORD.sub("-" if text.isascii() else _joiner, text).strip("-")


def _joiner(gap: re.Match[str]) -> str:
    # Vowel signs, as in Hindi and Thai, belong to their word although \w leaves them out.
    kept = "".join(c if unicodedata.category(c)[0] == "M" else " " for c in gap[0])
    return re.sub(" +", "-", kept)


def file_name(text: str, fallback: str = "cards") -> str:
    """A slug that every platform accepts as the name of a deck's folder or a topic's file."""
    name = slug(text).encode()[:120].decode(errors="ignore").strip("-") or fallback
    return f"{name}-{fallback}" if _RESERVED.fullmatch(name) else name
