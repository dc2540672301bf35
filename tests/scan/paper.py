"""Filling in a printed paper as a student would, and spoiling it as a scanner or a phone would."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from pypdfium2 import PdfDocument

SCALE = 3  # Pixels to the point.


def typeset_digit(digit):
    """Stands in for a handwritten one: from 0 for paper to 1 for ink, cut to its bounds."""
    image = Image.new("L", (60, 60))
    ImageDraw.Draw(image).text((10, 0), digit, 255, ImageFont.load_default(48))
    return np.asarray(image.crop(image.getbbox()), np.float32) / 255


class Sheet:
    """One student's copy. `pages` are their ink on the print, with 1 for white paper."""

    def __init__(self, file, boxes, rng, digit=typeset_digit):
        with PdfDocument(file) as document:
            drawn = (page.render(SCALE, grayscale=True).to_pil().convert("L") for page in document)
            self.pages = [np.asarray(page, np.float32) / 255 for page in drawn]
        self.boxes, self.rng, self.digit = boxes, rng, digit
        self.pen = rng.uniform(0.55, 0.9)

    def _place(self, answer, option=None):
        box = next(box for box in self.boxes if (box["answer"], box["option"]) == (answer, option))
        return self.pages[box["page"] - 1], [round(edge * SCALE) for edge in box["rect"]]

    def _stroke(self, page, points, width=3):
        cv2.polylines(page, [np.array(points, np.int32)], False, 1 - self.pen, width)

    def write(self, answer, text, *, start=None, room=None, struck=False):
        """Returns the share of the box's width at which it ends."""
        rng, (page, (left, top, right, bottom)) = self.rng, self._place(answer)
        room = (right - left) * (room or 1 - (start or 0))
        size = int(min((bottom - top) * rng.uniform(0.5, 0.72), room / (0.95 * len(text) + 0.5)))
        x = first = left + int((right - left) * start if start else rng.uniform(10, 30))
        base = (top + bottom + size) // 2 + int(rng.integers(-4, 5))
        for character in text:
            if character == ".":
                cv2.circle(page, (x + 4, base - 2), int(rng.integers(2, 5)), 1 - self.pen, -1)
                x += 9
            elif character == "-":
                self._stroke(
                    page, [(x, base - size // 2), (x + size // 2, base - size // 2 + rng.integers(-2, 3))]
                )
                x += size // 2
            else:
                glyph, height = self.digit(character), int(size * rng.uniform(0.88, 1.08))
                glyph = cv2.resize(
                    glyph, (max(3, min(height, height * glyph.shape[1] // glyph.shape[0])), height)
                )
                y = base - height + int(rng.integers(-2, 3))
                page[y : y + height, x : x + glyph.shape[1]] *= 1 - self.pen * glyph
                x += glyph.shape[1]
            x += int(size * rng.uniform(0.06, 0.22))
        if struck:
            turns = int(rng.choice([2, 2, 3, 9]))
            across = np.linspace(first - 3, x, turns) if turns > 3 else [first - 3, x, first][:turns]
            heights = (base - size * (0.5 + rng.uniform(0.05, 0.4) * (-1) ** n) for n in range(turns))
            self._stroke(page, list(zip(across, heights, strict=True)))
        return (x - left) / (right - left)

    def upright(self, answer, share):
        """A bare stroke for a 1, at that share of the box's width."""
        page, (left, top, right, bottom) = self._place(answer)
        x, margin = left + round(share * (right - left)), (bottom - top) // 5
        self._stroke(page, [(x, top + margin), (x, bottom - margin)])

    def fill(self, answer, option, *, crossed=False, ticked=False):
        rng, (page, (left, top, right, bottom)) = self.rng, self._place(answer, option)
        x, y, radius = (left + right) // 2, (top + bottom) // 2, (right - left) // 2
        if not ticked:
            centre = x + int(rng.integers(-1, 2)), y + int(rng.integers(-1, 2))
            axes = [int(radius * rng.uniform(0.8, 1.1)) for _ in "xy"]
            cv2.ellipse(page, centre, axes, rng.uniform(0, 180), 0, 360, 1 - self.pen, -1)
        if crossed or ticked:
            reach = radius * (rng.uniform(1.2, 1.7) if crossed else 0.7)
            for sign in (1, -1):
                self._stroke(page, [(x - reach, y - sign * reach), (x + reach, y + sign * reach)])


def scanned(page, rng):
    """At 150 to 300 dots to the inch, a little askew and shrunk, perhaps upside down."""
    zoom = rng.choice([150, 200, 300]) / 72 / SCALE
    height, width = page.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-2, 2), rng.uniform(0.94, 1))
    turn[:, 2] += rng.uniform(-12, 12, 2)
    image = cv2.warpAffine(page, turn, (width, height), borderValue=1)
    image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return _noisy(np.rot90(image, rng.choice([0, 2])) * rng.uniform(0.88, 1), rng, 0.5)


def photographed(page, rng):
    """On a dark desk, at an angle, unevenly lit, and any way up."""
    height, width = page.shape
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    moved = (corners * 0.9 + (260, 300) + rng.uniform(-130, 130, (4, 2))).astype(np.float32)
    image = cv2.warpPerspective(
        page, cv2.getPerspectiveTransform(corners, moved), (2150, 2900), borderValue=0.3
    )
    light = cv2.resize(rng.uniform(0.55, 0.95, (3, 3)).astype(np.float32), image.shape[::-1])
    return _noisy(np.rot90(image * light, rng.integers(4)), rng, 1.1)


def _noisy(image, rng, blur):
    image = cv2.GaussianBlur(np.ascontiguousarray(image, np.float32), (0, 0), rng.uniform(0.4, 1) * blur)
    image += rng.standard_normal(image.shape, np.float32) * rng.uniform(0.01, 0.035)
    return Image.fromarray((np.clip(image, 0, 1) * 255).astype(np.uint8))
