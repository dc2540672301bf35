"""Rectangles of text with a baseline, and the ways of putting them together."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len

# Top, filler, middle and bottom of each tall bracket.
_TALL = {
    "(": "⎛⎜⎜⎝", ")": "⎞⎟⎟⎠", "[": "⎡⎢⎢⎣", "]": "⎤⎥⎥⎦", "{": "⎧⎪⎨⎩", "}": "⎫⎪⎬⎭", "|": "││││",
    "∣": "││││", "‖": "║║║║", "⌊": "⎢⎢⎢⎣", "⌋": "⎥⎥⎥⎦", "⌈": "⎡⎢⎢⎢", "⌉": "⎤⎥⎥⎥", "∫": "⌠⎮⎮⌡",
}  # fmt: skip


class Box(NamedTuple):
    """Every line is `width` cells wide, and line number `base` lines up with the box's neighbours."""

    lines: tuple[str, ...]
    base: int
    width: int

    @property
    def height(self) -> int:
        return len(self.lines)


def text(content: str) -> Box:
    return Box((content,), 0, cell_len(content))


def beside(boxes: Sequence[Box]) -> Box:
    above = max((box.base for box in boxes), default=0)
    below = max((box.height - box.base for box in boxes), default=1)
    columns = [
        (" " * box.width,) * (above - box.base)
        + box.lines
        + (" " * box.width,) * (below - box.height + box.base)
        for box in boxes
    ]
    return Box(
        tuple(map("".join, zip(*columns, strict=True))) or ("",), above, sum(box.width for box in boxes)
    )


def padded(box: Box, width: int, align: str = "c") -> Box:
    spare = width - box.width
    left = {"l": 0, "c": spare // 2, "r": spare}[align]
    return Box(tuple(" " * left + line + " " * (spare - left) for line in box.lines), box.base, width)


def stack(boxes: Sequence[Box], main: int, align: str = "c") -> Box:
    """Boxes one above another, on the baseline of the `main` one."""
    width = max(box.width for box in boxes)
    lines = tuple(line for box in boxes for line in padded(box, width, align).lines)
    return Box(lines, sum(box.height for box in boxes[:main]) + boxes[main].base, width)


def bracket(character: str, height: int, base: int) -> Box:
    if height == 1 or character not in _TALL:
        return text(character)
    top, filler, middle, bottom = tuple(_TALL[character])
    lines = [top, *filler * (height - 2), bottom]
    if height > 2:
        lines[min(max(base, 1), height - 2)] = middle
    elif character in "{}":
        lines = ["⎰", "⎱"] if character == "{" else ["⎱", "⎰"]
    return Box(tuple(lines), base, 1)


def framed(box: Box) -> Box:
    rule = "─" * (box.width + 2)
    return Box(
        (f"┌{rule}┐", *(f"│ {line} │" for line in box.lines), f"└{rule}┘"), box.base + 1, box.width + 4
    )


def radical(box: Box) -> Box:
    if box.height == 1:
        return Box((" " + "_" * box.width, "√" + box.lines[0]), 1, box.width + 1)
    lines = (" ┌" + "─" * box.width, *(f" │{line}" for line in box.lines[:-1]), f"╲│{box.lines[-1]}")
    return Box(lines, box.base + 1, box.width + 2)
