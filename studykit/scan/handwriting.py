"""Reading a line of handwriting with the recognizer in the rapidocr package. It never sees a key."""

import re
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from studykit.scan.ink import FAINT, Ink, marks

# What may be written, and the characters that the recognizer takes it for.
_NUMBER = {
    "0": "0oOD°", "1": "1lI|!/", "2": "2zZ", "3": "3", "4": "4", "5": "5sS", "6": "6bG", "7": "7", "8": "8B",
    "9": "9gq", ".": ".,·。，、", "-": "-–—−_一~", "%": "%",
}  # fmt: skip
_NUMBERS = _NUMBER | {".": ".·。", ",": ",，、", ";": ";", "(": "(（[", ")": ")）]", "±": "±"}
_ANYTHING = {chr(code): chr(code) for code in range(33, 127)} | {letter: letter for letter in "θλμσπαβΣ√"}
_ALPHABETS = {
    "number": _NUMBER,
    "fraction": _NUMBER | {"1": "1lI|!", "/": "/"},
    "numbers": _NUMBERS,
    "anything": _ANYTHING,
}
_HEIGHT, _LEAST_WIDTH, _SURE = 48, 96, 0.6
# Each look: the share of the height that the writing takes, and how much it is stretched sideways.
_LOOKS = ((0.7, 1.0), (0.55, 1.25), (0.8, 1.4))
_PLAIN = re.compile(r"-?(\d+\.?\d*|\.\d+|\d+/\d+)%?")


class Read(NamedTuple):
    text: str
    sure: bool


def read(ink: Ink, alphabet: str) -> Read:
    """Only a number can be sure: two looks agree on it, and it accounts for every mark."""
    left, top, width, height = cv2.boundingRect((ink > 0.75 * FAINT).astype(np.uint8))
    line = ink[top : top + height, left : left + width] / ink.max()
    if alphabet != "number":
        return Read(_decoded(_look(line, *_LOOKS[0]), alphabet)[0], False)
    inked, pieces = marks(line, max(0.28, 0.75 * FAINT / float(ink.max())))
    looks: list[tuple[str, float]] = []
    for look in _LOOKS:
        looks.append(_lone_digit(line, look) if width < 1.1 * height else _number(_look(line, *look)))
        text = looks[-1][0]
        agreeing = [confidence for other, confidence in looks if other == text]
        if len(agreeing) > 1:
            plain = _PLAIN.fullmatch(text) and len(pieces) and _accounts_for(text, pieces, width)
            return Read(text, bool(plain) and max(agreeing) >= _SURE and not _is_struck(inked))
    return Read(max(looks, key=lambda each: each[1])[0], False)


def _lone_digit(line: Ink, look: tuple[float, float]) -> tuple[str, float]:
    """The recognizer was taught on words, so what is narrow is shown to it three times over."""
    text, confidence = _number(_look(np.tile(np.pad(line, ((0, 0), (0, line.shape[0] // 4))), 3), *look))
    once = text[: len(text) // 3]
    return once or text[:1], confidence if text == 3 * once else 0


def _number(chances: Ink) -> tuple[str, float]:
    """A slanted 1 is taken for a slash, so a slash counts only in a plain fraction."""
    fraction = _decoded(chances, "fraction")
    return fraction if re.fullmatch(r"-?[1-9]\d*/[1-9]\d*", fraction[0]) else _decoded(chances, "number")


def _accounts_for(text: str, pieces: Any, width: int) -> bool:
    """Whether the marks are as many as the characters, with none struck out and none passed over."""
    size = pieces[:, 3].max()
    columns: list[list[int]] = []  # Left, top, right and bottom of the pieces that stand over one another.
    for x, y, w, h, area in sorted(map(tuple, pieces)):
        if h > 0.45 * size and (w > 1.7 * size or (w > 0.6 * size and area > 0.72 * w * h)):
            return False
        if columns and min(columns[-1][2], x + w) - x > 0.5 * min(w, columns[-1][2] - columns[-1][0]):
            last = columns.pop()
            columns.append([last[0], min(last[1], y), max(last[2], x + w), max(last[3], y + h)])
        else:
            columns.append([x, y, x + w, y + h])
    tall = [column for column in columns if column[3] - column[1] > 0.45 * size]
    middle = np.median([(column[1] + column[3]) / 2 for column in tall])
    small = [column for column in columns if column not in tall]
    is_minus = [c[2] <= tall[0][0] + 2 and c[2] - c[0] > 1.6 * (c[3] - c[1]) for c in small]
    points = [c for c, minus in zip(small, is_minus, strict=True) if not minus and c[1] > middle]
    whole, point, _ = text.lstrip("-").partition(".")
    if points and sum(column[0] < points[0][0] for column in tall) != len(whole):
        return False
    signs = (sum(is_minus), len(points)) == (text.count("-"), len(point))
    return signs and 0 <= len(re.sub(r"[-.]", "", text)) - len(tall) <= 1 and width < 1.6 * size * len(text)


def _is_struck(inked: Any) -> bool:
    """Whether one straight stroke runs through the middle from end to end, as the bar of a wide 4 may too."""
    height, width = inked.shape
    ends = np.linspace(0.2 * height, 0.8 * height, 13)
    rows = np.linspace(*np.meshgrid(ends, ends), width).astype(int)
    return bool(width > 0.9 * height and inked[rows.T, np.arange(width)].mean(-1).max() > 0.92)


def _look(line: Ink, share: float, stretch: float) -> Ink:
    """The probability of each of the recognizer's classes, at each step along the line."""
    scale = share * _HEIGHT / max(line.shape[0], 16)
    shape = max(round(line.shape[1] * scale * stretch), 1), max(round(line.shape[0] * scale), 1)
    spare, margins = _HEIGHT - shape[1], (16, max(16, _LEAST_WIDTH - shape[0]))
    scaled = cv2.resize(line, shape, interpolation=cv2.INTER_AREA)
    pixels = 1 - 2 * np.pad(scaled, ((spare // 2, spare - spare // 2), margins))
    session = _recognizer()
    picture = np.repeat(pixels[None, None], 3, axis=1).astype(np.float32)
    return np.asarray(session.run(None, {session.get_inputs()[0].name: picture})[0][0])


def _decoded(chances: Ink, alphabet: str) -> tuple[str, float]:
    """The text, and the probability of its least likely character."""
    narrowed, characters = chances @ _narrowing(alphabet), ["", *_ALPHABETS[alphabet]]
    narrowed /= narrowed.sum(1, keepdims=True) ** 0.5 + 1e-9  # Other scripts' letters count half against it.
    runs = groupby(zip(narrowed.argmax(1), narrowed.max(1), strict=True), key=lambda step: step[0])
    seen = [(characters[index], max(chance for _, chance in run)) for index, run in runs if index]
    return "".join(character for character, _ in seen), float(min((chance for _, chance in seen), default=0))


@cache
def _recognizer() -> Any:
    import onnxruntime

    spec = find_spec("rapidocr")
    assert spec and spec.origin
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # Each core has a process of its own.
    onnxruntime.disable_telemetry_events()
    (model,) = (Path(spec.origin).parent / "models").glob("*_rec_*.onnx")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


@cache
def _narrowing(alphabet: str) -> Ink:
    """Adds up the recognizer's classes into a gap, and then each character of the alphabet."""
    classes = ["", *_recognizer().get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
    groups = [("", " "), *map(tuple, _ALPHABETS[alphabet].values())]
    return np.array([[name in group for group in groups] for name in classes], np.float32)
