"""What an instructor asks for, and the quiz file that says it."""

import math
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from studykit.errors import StudykitError, suggestion
from studykit.marking.key import Tolerance
from studykit.text import read_text

FORMAT = 1
MAX_VERSIONS = 100_000
PAPER_SIZES = ("a4", "letter", "legal")
TABLES = ("z", "t", "chi-square", "F")


@dataclass(frozen=True)
class Settings:
    """How questions are set. A section inherits the quiz's, and a question its section's."""

    points: float | tuple[float, ...] | None = None  # In all, or for each part; None is one an answer.
    space: float = 2.5  # Centimetres for working under each part.
    multiple_choice: bool | tuple[str, ...] = False  # Every numeric part, or those with these letters.
    options: int = 4
    tolerance: Tolerance | None = None
    cards: bool = False


@dataclass(frozen=True)
class Group:
    """The items that some selectors name, or `pick` of them. With `vary`, each version picks anew."""

    selectors: tuple[str, ...]
    settings: Settings = field(default_factory=Settings)
    pick: int | None = None
    vary: bool = False


@dataclass(frozen=True)
class Section:
    groups: tuple[Group, ...]
    title: str = ""
    instructions: str = ""
    shuffle: bool = False


@dataclass(frozen=True)
class Quiz:
    """`folder` is where the quiz's relative paths start. Instructions are Markdown; titles are plain."""

    sections: tuple[Section, ...]
    title: str = ""
    subtitle: str = ""
    instructions: str = ""
    paper: str = "a4"
    duplex: bool = True
    tables: tuple[str, ...] = ()
    roster: Path | None = None
    versions: int | None = None
    seed: int | None = None
    folder: Path = Path()


def read_quiz(path: Path) -> Quiz:
    text = read_text(path, max_megabytes=1)
    try:
        return _quiz(tomllib.loads(text), path.parent)
    except tomllib.TOMLDecodeError as error:
        raise StudykitError(f"{path} is not valid TOML: {error}.{_toml_advice(text, error)}") from error
    except RecursionError as error:
        raise StudykitError(f"{path} nests its lists too deeply to be a quiz file.") from error
    except (StudykitError, ValueError) as error:
        raise StudykitError(f"{path}: {error}") from error


def table_names(names: object) -> tuple[str, ...]:
    """Statistical tables under their own names, from the ways that people spell them."""
    if isinstance(names, bool):
        return TABLES if names else ()
    spellings = {"z": "z", "normal": "z", "t": "t", "f": "F"}
    spellings |= dict.fromkeys(("chisquare", "chisquared", "chisq", "chi2"), "chi-square")
    wanted: set[str] = set()
    for name in re.findall(r"[^,\s]+", ",".join(_texts(names))):
        spelling = re.sub("[-_]", "", name.casefold())
        if spelling != "all" and spelling not in spellings:
            raise ValueError(f"can list z, t, chi-square and F, but not {name!r}")
        wanted.update(TABLES if spelling == "all" else [spellings[spelling]])
    return tuple(name for name in TABLES if name in wanted)


def _toml_advice(text: str, error: tomllib.TOMLDecodeError) -> str:
    if "'\\'" in str(error) or "hex value" in str(error):
        return " Text with backslashes, such as LaTeX, goes between single quotes."
    return ' Use straight quotes (") around text.' if re.search(r"=\s*\[?\s*[“‘„]", text) else ""


def _quiz(data: dict[str, Any], folder: Path) -> Quiz:
    version = data.get("format", FORMAT)
    if str(version) != str(FORMAT):
        raise StudykitError(f"this studykit reads `format = {FORMAT}`, not {version!r}. Upgrade studykit.")
    values = _read(data, _QUIZ_KEYS, "")
    settings = _inherit(Settings(), values)
    shuffle = values.get("shuffle", False)
    sections = [
        _section(_read(table, _SECTION_KEYS, f"section {n}"), settings, shuffle, f"section {n}")
        for n, table in enumerate(values.get("section", ()), 1)
    ]
    if "questions" in values:
        loose: dict[str, Any] = {key: values[key] for key in ("questions", "pick", "vary") if key in values}
        sections.insert(0, _section(loose, settings, shuffle, "the quiz"))
    elif "pick" in values or "vary" in values:
        raise StudykitError("`pick` and `vary` go beside the `questions` that they choose from.")
    if not sections:
        raise StudykitError('there are no questions. Add a line such as: questions = ["sampling"]')
    names = ("title", "subtitle", "instructions", "paper", "duplex", "tables", "versions", "seed")
    roster = folder / values["roster"] if "roster" in values else None
    return Quiz(tuple(sections), roster=roster, folder=folder, **{k: values[k] for k in names if k in values})


def _section(values: dict[str, Any], outer: Settings, shuffle: bool, place: str) -> Section:
    settings = _inherit(outer, values)
    entries = values.get("questions")
    if not entries:
        raise StudykitError(f'{place} has no questions. Add a line such as: questions = ["sampling"]')
    if "pick" in values or "vary" in values:
        if not all(isinstance(entry, str) for entry in entries):
            raise StudykitError(
                f"{place} has `pick`, so its questions must be plain ids that share its settings."
            )
        entries = [{"from": entries} | {key: values[key] for key in ("pick", "vary") if key in values}]
    groups = (_group(entry, settings, f"question {n} of {place}") for n, entry in enumerate(entries, 1))
    title, instructions = values.get("title", ""), values.get("instructions", "")
    return Section(tuple(groups), title, instructions, values.get("shuffle", shuffle))


def _group(entry: object, outer: Settings, place: str) -> Group:
    values = _read(entry if isinstance(entry, dict) else {"id": entry}, _QUESTION_KEYS, place)
    if ("id" in values) == ("from" in values):
        raise StudykitError(f"{place} needs either `id`, or `from` with a list of ids.")
    if values.get("vary") and "pick" not in values:
        raise StudykitError(f"{place} has `vary`, which needs `pick`.")
    selectors = values["from"] if "from" in values else (values["id"],)
    return Group(selectors, _inherit(outer, values), values.get("pick"), values.get("vary", False))


def _inherit(outer: Settings, values: dict[str, Any]) -> Settings:
    if "tolerance" in values and "decimals" in values:
        raise StudykitError("give `tolerance` or `decimals`, not both in one place.")
    changes = {key: values[key] for key in _SETTING_KEYS if key in values}
    if "decimals" in changes:
        changes["tolerance"] = Tolerance("decimals", changes.pop("decimals"))
    return replace(outer, **changes)


Reader = Callable[[Any], Any]


def _read(table: dict[str, Any], readers: Mapping[str, Reader], place: str) -> dict[str, Any]:
    where = f" in {place}" if place else ""
    values = {}
    for key, value in table.items():
        if key not in readers:
            advice = suggestion(key, readers) or f" The keys are {', '.join(readers)}."
            if key in _QUIZ_KEYS:
                advice = " It belongs at the top of the file, above the first [[section]]."
            raise StudykitError(f"`{key}`{where} is not a known key.{advice}")
        try:
            values[key] = readers[key](value)
        except ValueError as error:
            raise StudykitError(f"`{key}`{where} {error}.") from error
    return values


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("must be text between quotes")
    # TOML has turned the \b of \bar, or the \f of \frac, into a control character.
    if re.search("[\x00-\x08\x0b-\x1f]|\t(heta|imes|ext|au|ilde)", value):
        raise ValueError("holds a control character. Put text with backslashes between single quotes")
    return value.strip()


def _line(value: object) -> str:
    return " ".join(_text(value).split())


def _texts(value: object) -> tuple[str, ...]:
    if not isinstance(value, str | list | tuple):
        raise ValueError('must be a list such as ["a", "b"]')
    return tuple(map(_text, [value] if isinstance(value, str) else value))


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false, without quotes")
    return value


def _whole(low: int, high: int) -> Reader:
    def read(value: object) -> int:
        if type(value) is not int or not low <= value <= high:
            raise ValueError(f"must be a whole number from {low:,} to {high:,}, without quotes")
        return value

    return read


def _number(value: object, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= high:
        raise ValueError(f"must be a number from 0 to {high:,}, without quotes")
    return float(value)


def _points(value: object) -> float | tuple[float, ...]:
    each = tuple(_number(one, 1000) for one in (value if isinstance(value, list) else [value]))
    if not each or not all(each):
        raise ValueError("must be above zero")
    return each if isinstance(value, list) else each[0]


def _space(value: object) -> float:
    if isinstance(value, str) and (found := re.fullmatch(r"(\d+(?:\.\d+)?) *(cm|mm|in)", value.strip())):
        value = float(found[1]) * {"cm": 1, "mm": 0.1, "in": 2.54}[found[2]]
    try:
        return _number(value, 20)
    except ValueError:
        raise ValueError('must be a height up to 20 cm, such as 4 (centimetres) or "1.5in"') from None


def _tolerance(value: object) -> Tolerance:
    if isinstance(value, str) and (found := re.fullmatch(r"(\d*\.?\d+) *%", value.strip())):
        if 0 < float(found[1]) < 100:
            return Tolerance("relative", float(found[1]) / 100)
    elif isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < math.inf:
        return Tolerance("absolute", float(value))
    raise ValueError('must be a number above zero, such as 0.01, or a percentage such as "2%"')


def _letters(value: object) -> bool | tuple[str, ...]:
    if isinstance(value, bool):
        return value
    if not isinstance(value, list) or not all(re.fullmatch("[a-zA-Z]", str(one)) for one in value):
        raise ValueError('must be true, false or a list of parts such as ["a", "c"]')
    return tuple(letter.lower() for letter in value)


def _paper(value: object) -> str:
    size = _text(value).casefold().removeprefix("us").strip("- ")
    if size not in PAPER_SIZES:
        raise ValueError(f"must be one of {', '.join(PAPER_SIZES)}")
    return size


def _entries(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _sections(value: object) -> list[object]:
    if not all(isinstance(entry, dict) for entry in _entries(value)):
        raise ValueError("must be written as a line [[section]], with its keys below it")
    return _entries(value)


_SETTING_KEYS: dict[str, Reader] = {
    "points": _points,
    "space": _space,
    "multiple_choice": _letters,
    "options": _whole(2, 8),
    "tolerance": _tolerance,
    "decimals": _whole(0, 10),
    "cards": _flag,
}
_PICK_KEYS: dict[str, Reader] = {"pick": _whole(1, 1000), "vary": _flag}
_QUESTION_KEYS: dict[str, Reader] = {"id": _text, "from": _texts, **_PICK_KEYS, **_SETTING_KEYS}
_SECTION_KEYS: dict[str, Reader] = {
    "title": _line,
    "instructions": _text,
    "questions": _entries,
    "shuffle": _flag,
    **_PICK_KEYS,
    **_SETTING_KEYS,
}
_QUIZ_KEYS: dict[str, Reader] = {
    "format": int,
    "subtitle": _line,
    "paper": _paper,
    "duplex": _flag,
    "tables": table_names,
    "roster": _text,
    "versions": _whole(1, MAX_VERSIONS),
    "seed": _whole(0, 2**63 - 1),
    "section": _sections,
    **_SECTION_KEYS,
}
