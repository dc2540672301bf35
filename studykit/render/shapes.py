"""Converting once for all the variants of a problem, whose texts differ only in their numbers."""

import re
from collections.abc import Callable
from functools import lru_cache

# Digits with a meaning to the parser stay: list markers, x^2, \frac12, #1, \\[2pt], [1] in a definition.
_NUMBER = re.compile(
    r"([0-9](?<![\w^#.].)(?<![\\}]\[.)"
    r"(?!(?:(?<![^\n].)|(?<=[\n >*+.)-] .)|(?<=\A .)|(?<=[>\t].))[0-9.]*[.)](?:\s|$))[0-9]*+(?:\.[0-9]+)?)"
)
_STAND_IN = re.compile(r"97([0-9]{3})3")
_MOST = 1000


def shape_of(markdown: str) -> tuple[str, ...]:
    """The text between the numbers."""
    return tuple(_NUMBER.split(markdown)[::2])


def by_shape(convert: Callable[[str], str]) -> Callable[[str], str]:
    """Wrap a conversion that has no side effects and that copies numbers through as they are.

    A shape is converted with a stand-in for each number. If any stand-in fails to come through
    whole, its digits mattered, and texts of that shape are converted one by one.
    """

    @lru_cache(maxsize=4096)
    def template(shape: tuple[str, ...]) -> str | None:
        if len(shape) > _MOST or any(map(_STAND_IN.search, shape)):
            return None
        probe = "".join(f"{part}97{number:03}3" for number, part in enumerate(shape[:-1])) + shape[-1]
        converted = convert(probe).replace("{", "{{").replace("}", "}}")
        if sorted(map(int, _STAND_IN.findall(converted))) != list(range(len(shape) - 1)):
            return None
        return _STAND_IN.sub(lambda found: f"{{{int(found[1])}}}", converted)

    def converted(markdown: str) -> str:
        parts = _NUMBER.split(markdown)
        form = template(tuple(parts[::2]))
        return convert(markdown) if form is None else form.format(*parts[1::2])

    return converted


def has_pictures(markdown: str) -> bool:
    """Whether the text may hold an image or a figure, which are more than their digits."""
    return "![" in markdown or "```" in markdown or "~~~" in markdown
