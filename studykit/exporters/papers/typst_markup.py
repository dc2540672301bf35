"""A sheet as Typst markup: calls of the functions in `templates/paper.typ`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeGuard

from studykit.exporters.papers.layout import Box, Options, Piece, SetPart, SetQuestion, Sheet, Solution, Space
from studykit.exporters.papers.requests import Frame
from studykit.quiz.keys import accepted_text
from studykit.quiz.manifest import FrozenVersion
from studykit.quiz.paper import Slot
from studykit.quiz.plan import Plan
from studykit.render.typesetter import data, string
from studykit.render.typst import to_typst

_PAPERS = {"letter": "us-letter", "legal": "us-legal"}
_FONT_SIZE = 10.5
_SHORT = 16  # Centimetres that certainly fit on a page.
_ADVICE = (
    "Write each answer inside its box. Fill in the ring of each option that you choose. "
    "To change an answer, cross it out."
)


def sheets_markup(sheets: Sequence[Sheet], pages: int = 0, rooms: Sequence[float] = ()) -> list[str]:
    """Each is made up to `pages` pages, and has the share of its space for working that is in `rooms`."""
    shared = _Shared()
    documents = [
        _document(sheet, place, _Setter(sheet, shared, rooms[place] if rooms else 1).body(), pages)
        for place, sheet in enumerate(sheets)
    ]
    return [*shared.definitions, *documents]


def keys_markup(plan: Plan, versions: Sequence[FrozenVersion]) -> str:
    """A short table for each version, to mark from."""
    folders = {entry.name: entry.item.file.parent for entry in plan.entries}
    body = []
    for version in versions:
        whose = dict.fromkeys((version.student.name, version.student.id)) if version.student else ()
        title = "   ".join([f"Version {version.code}", *whose])
        rows = (_key_row(q.number, slot, folders.get(q.name)) for q in version.questions for slot in q.slots)
        body.append(f"#keys({string(title)}, {', '.join(rows)})")
    codes = versions[0].code + (f" to {versions[-1].code}" if len(versions) > 1 else "")
    return _document(
        Sheet(f"{plan.quiz.title or 'Quiz'}: keys, {codes}", "", "", plan.quiz.paper, ()), 0, body
    )


def _document(sheet: Sheet, place: int, body: Iterable[str], pages: int = 0) -> str:
    say = sheet.say
    version = sheet.code and f"{say('Version')} {sheet.code}"
    texts = (
        _PAPERS.get(sheet.size, sheet.size),
        say.code,
        sheet.title,
        version,
        say("More room for working"),
    )
    words = _strings(say("Page {} of {}").split("{}"))
    size = sheet.look.font_size or _FONT_SIZE
    lines = "\n".join(body)
    return f"#setup({_strings(texts)}, ({words}), {size:g}pt, {pages}, <end-{place}>)[\n{lines}\n]"


def _strings(texts: Iterable[str]) -> str:
    return ", ".join(map(string, texts))


def _flag(value: object) -> str:
    return "true" if value else "false"


class _Shared:
    """Papers have most of their text in common. Given once, under a name, it is read and laid out once."""

    def __init__(self) -> None:
        self.definitions: list[str] = []
        self._names: dict[str, str] = {}
        self._markup: dict[tuple[str, Path | None], str] = {}

    def name(self, expression: str) -> str:
        if expression not in self._names:
            self._names[expression] = f"shared-{len(self._names)}"
            self.definitions.append(f"#let {self._names[expression]} = {expression}")
        return self._names[expression]

    def content(self, markdown: str, folder: Path | None) -> str:
        if (markdown, folder) not in self._markup:
            self._markup[markdown, folder] = self.name(f"[{to_typst(markdown, folder=folder)}]")
        return self._markup[markdown, folder]


class _Setter:
    def __init__(self, sheet: Sheet, shared: _Shared, room: float) -> None:
        self.sheet, self.shared, self.room, self.content = sheet, shared, room, shared.content
        self.short = _SHORT * (_FONT_SIZE / max(sheet.look.font_size or 0, _FONT_SIZE)) ** 2

    def body(self) -> Iterator[str]:
        sheet = self.sheet
        yield from self.front()
        for section in sheet.sections:
            for question in section.questions:
                # On the first page there is only the heading so far.
                if question.new_page and question.number > 1:
                    yield "#pagebreak(weak: true)"
                if question is section.questions[0] and (section.title or section.instructions):
                    instructions = self.content(section.instructions, sheet.folder)
                    yield f"#section({string(section.title)}, {instructions})"
                yield from self.question(question)
        for table in sheet.tables:
            cells = string("\n".join(cell for row in table.rows for cell in row))
            yield f"#statistical({self.content(table.caption, None)}, {len(table.rows[0])}, {cells})"

    def front(self) -> Iterator[str]:
        sheet, say = self.sheet, self.sheet.say
        logo = self.shared.name(f"image({data(sheet.look.logo.data)})") if sheet.look.logo else "none"
        masthead = f"#masthead({_strings((sheet.title, sheet.subtitle, say('Version'), sheet.code))}, {logo})"
        line = sheet.identity
        identity = f"#identity({_strings((*map(say, ('Name', 'ID', 'Score')), *line))})" if line else ""
        instructions = f"#block(above: 1.3em, {self.content(sheet.instructions, sheet.folder)})"
        instructions *= bool(sheet.instructions)
        cells = ", ".join(self.gathered()) if sheet.answer_sheet else ""
        # The scanner sees nothing outside a box, so every paper says where to write.
        advice = f"#advice({string(say(_ADVICE))})" if line and not cells else ""
        if sheet.cover:
            marks = _strings(cell for row in sheet.cover.marks for cell in row)
            yield from (masthead, identity, instructions, advice)
            yield f"#cover({self.content(sheet.cover.text, sheet.folder)}, {marks})"
        if cells:
            words = _strings((say("Answer sheet"), say(_ADVICE)))
            yield from (masthead, identity, f"#answer-sheet({words}, {_flag(sheet.duplex)}, {cells})")
        if not sheet.cover:
            whose = "" if sheet.whose is None else f"#{string(sheet.whose)}"
            yield from (masthead, "" if cells else identity, whose, instructions, advice, "#rule()")

    def gathered(self) -> Iterator[str]:
        for question in (question for section in self.sheet.sections for question in section.questions):
            for piece in (p for part in question.parts for p in part.below if _can_move(p, part)):
                name = string(piece.answer)
                if isinstance(piece, Box):
                    lead, request = (
                        self.content(text, question.folder) for text in (piece.lead, piece.request)
                    )
                    wide = _flag(piece.frame.width > 9.5 or (piece.frame.width > 8 and piece.frame.brackets))
                    yield f"gathered-box({name}, {lead}, {request}, {wide}, {_frame(piece.frame)})"
                else:
                    yield f"gathered-options({name}, {_strings(piece.lettered)})"

    def question(self, question: SetQuestion) -> Iterator[str]:
        folder, number = question.folder, f'"{question.number}."'
        stem = question.stem and self.content(question.stem, folder)
        if question.origin:
            stem = (
                f"titled({self.content(question.heading, folder)}, {string(question.origin)}, {stem or '[]'})"
            )
        yield "#v(1.7em, weak: true)"
        if stem:
            yield f"#stem({number}, {self.fits(question.stem)}, {stem})"
        for part in question.parts:
            labels = string("+".join(part.answers)), '""' if stem or part is not question.parts[0] else number
            tags = _strings((part.tag, part.points))
            yield f"#part({', '.join(labels)}, {tags}, {self.part(part, folder)})"

    def part(self, part: SetPart, folder: Path) -> str:
        """The text, what comes before the space for working, that space, and what comes after it."""
        spaces = [(n, piece) for n, piece in enumerate(part.below) if isinstance(piece, Space)]
        place, space = spaces[0] if spaces else (len(part.below), Space(0))
        before, after = part.below[:place], part.below[place + 1 :]
        moved = self.sheet.answer_sheet
        above, below = (
            " + ".join(self.piece(piece, folder, moved and _can_move(piece, part)) for piece in pieces)
            or "none"
            for pieces in (before, after)
        )
        front, short = self.content(part.front, folder), self.fits(part.front, *before, space)
        return f"{short}, {front}, {above}, {space.centimetres * self.room:g}cm, {self.fits(*after)}, {below}"

    def piece(self, piece: Piece, folder: Path, moved: bool) -> str:
        match piece:
            case Box(_, request, _, lead, answer) if moved:
                texts = f"{self.content(lead, folder)}, {self.content(request, folder)}"
                return f"pointer({string(answer)}, {texts})"
            case Box(prompt, request, frame, _, answer):
                texts = f"{self.content(prompt, folder)}, {self.content(request, folder)}"
                return self.shared.name(f"answer({string(answer)}, {texts}, {_frame(frame)})")
            case Options(direction, columns, lettered, answer):
                each = (f'("{letter}", {self.content(text, folder)})' for letter, text in lettered.items())
                start = f"{string(answer)}, {_flag(moved)}, {self.content(direction, folder)}, {columns}"
                return self.shared.name(f"options({start}, {', '.join(each)})")
            case Solution(text):
                return f"solution({self.content(text, folder)})"
        raise AssertionError(piece)

    def fits(self, *pieces: Piece | str) -> str:
        return _flag(sum(map(_height, pieces)) < self.short)


def _can_move(piece: Piece, part: SetPart) -> TypeGuard[Box | Options]:
    """The lines of a derivation stay with their question."""
    if isinstance(piece, Box):
        return sum(isinstance(other, Box) and other.answer == piece.answer for other in part.below) == 1
    return isinstance(piece, Options) and bool(piece.lettered)


def _frame(frame: Frame) -> str:
    return f'{frame.width:g}cm, {frame.height:g}cm, {frame.rows}, {frame.columns}, "{frame.brackets}"'


def _height(piece: Piece | str) -> float:
    """A generous guess, in centimetres."""
    match piece:
        case Space(centimetres):
            return centimetres
        case Box():
            return piece.frame.height + 0.9
        case Options():
            return 1.8 + sum(map(_height, piece.lettered.values()))
        case Solution(text):
            return _height(text)
    centimetres = 100.0 * ("![" in piece)
    for line in piece.split("\n"):
        lines = 12 if line.startswith('{"layers"') else len(line) / 60 + bool(line)
        centimetres += 0.5 * lines + 0.7 * (line.count("\\\\") + line.count("$$") + line.count("\\["))
    return centimetres


def _key_row(number: int, slot: Slot, folder: Path | None) -> str:
    answer, accepted = f"[{to_typst(slot.answer, folder=folder)}]", string(accepted_text(slot))
    return f'"{number}{slot.label}", {answer}, {accepted}, "{round(slot.points, 2):g}"'
