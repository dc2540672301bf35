"""One drawn instance of an item, as plain data that can be shown and marked without the engine."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from studykit.content.macros import with_macros
from studykit.expr.data_file import DataFile, attached
from studykit.marking.key import Key


@dataclass(frozen=True)
class VariantPart:
    front: str
    back: str
    keys: tuple[Key, ...] = ()
    hints: tuple[str, ...] = ()


class Stage(NamedTuple):
    """A step on the way to an answer, as the tutor asks it."""

    key: Key
    rule: str  # How it is worked out, in Markdown. Empty where that would only be its value.


@dataclass(frozen=True)
class Variant:
    """All text is final Markdown."""

    id: str
    seed: int
    stem: str
    parts: tuple[VariantPart, ...]
    data: dict[str, str] = field(default_factory=dict)
    """The question's printed numbers and data columns, by name, as text of the expression language."""
    source: tuple[str, ...] = ()
    """The `given` block, then each part's `answer` block: the steps that follow-through reruns."""
    printed: tuple[str, ...] = ()
    """The given names that the question prints, which the steps use as printed."""
    kept: int | None = None
    """The number of the draw, where the steps were corrected after it had been printed."""
    passed: int = 0
    """How many draws a `require` turned down before this one, which a replay need not make again."""

    @property
    def files(self) -> list[DataFile]:
        """The data files that come with the question."""
        return attached(self.stem, *(part.front for part in self.parts))

    def with_macros(self, macros: str) -> "Variant":
        """With a deck's definitions before each text that needs them."""
        if not macros:
            return self
        said = partial(with_macros, macros)

        def of_key(key: Key) -> Key:
            slips = tuple(replace(slip, message=said(slip.message)) for slip in key.slips)
            texts: dict[str, Any] = {
                n: tuple(map(said, getattr(key, n))) for n in ("options", "rubric", "blanks")
            }
            return replace(key, label=said(key.label), display=said(key.display), slips=slips, **texts)

        parts = tuple(
            VariantPart(said(p.front), said(p.back), tuple(map(of_key, p.keys)), tuple(map(said, p.hints)))
            for p in self.parts
        )
        return replace(self, stem=said(self.stem), parts=parts)

    def to_json(self) -> dict[str, Any]:
        parts = [vars(part) | {"keys": [key.to_json() for key in part.keys]} for part in self.parts]
        return {name: value for name, value in vars(self).items() if value is not None} | {"parts": parts}

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Variant":
        from studykit.marking.kinds.registry import key_from_json  # A sitting of cards needs no marker.

        parts = tuple(
            VariantPart(p["front"], p["back"], tuple(map(key_from_json, p["keys"])), tuple(p["hints"]))
            for p in data["parts"]
        )
        steps = tuple(data["source"]), tuple(data["printed"]), data.get("kept"), data.get("passed", 0)
        return Variant(data["id"], data["seed"], data["stem"], parts, dict(data["data"]), *steps)
