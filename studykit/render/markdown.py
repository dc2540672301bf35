"""The one Markdown parser: CommonMark with pipe tables, math and figures, and no raw HTML.

Math is lifted out before markdown-it sees the text. That way a `|` in a formula does not end a
table cell, and a line of a display that starts with `-` does not start a list.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from studykit.errors import LimitError, StudykitError
from studykit.expr import data_file
from studykit.expr.figure import Figure
from studykit.render.document import (
    Block,
    Blocks,
    Code,
    Image,
    Inline,
    Inlines,
    Listing,
    Math,
    Paragraph,
    Quote,
    Rule,
    Table,
    Text,
    Unreadable,
    leaves,
)  # fmt: skip
from studykit.render.math.macros import DEFINERS, expand
from studykit.render.math.shorthands import Macro
from studykit.text import counted, printable

MAX_CHARACTERS = 1_000_000
MAX_FORMULAS = 5000
MAX_NESTING = 40
MAX_EXPANDED = 100_000

_DEFINITION = rf"\\(?:{'|'.join(DEFINERS)})\b"
_DEFINES = re.compile(_DEFINITION)
_MATH_OR_CODE = re.compile(
    rf"""
    (?:^|(?=[`$\\]))(?:  # Most characters are passed over here.
      ^[ \t>]*+(?:[-*+][ ]|\d+[.)][ ])?(?P<fence>`{{3,}}+(?![^\n]*`)|~{{3,}}+)
        .*?(?:^[ \t>]*+(?P=fence)[`~]*[ \t]*$|\Z)
    | (?P<ticks>`++)(?:(?:(?!\n\n).){{1,2000}}?(?<!`)(?P=ticks)(?!`))?
    | \$\$(?P<display>(?>(?:[^\\$]++|\\.|\$(?!\$))+))\$\$
    | \\\[(?P<bracketed>(?>(?:[^\\]++|\\[^\[\]])+))\\\]
    | \\\((?P<inline>(?>(?:[^\\]++|\\text\{{[^{{}}]*+\}}|\\[^()]){{1,4000}}))\\\)
    | (?P<environment>\\begin\{{(?P<name>[a-zA-Z]+\*?)\}}
        (?:(?!\\begin\{{(?P=name)\}}).){{0,5000}}?\\end\{{(?P=name)\}})
    | ^(?P<definition>{_DEFINITION}[ *{{]*\\[^\n]*)
    | \$(?P<dollars>(?>(?:[^\\$\n`]++|\n(?![ \t]*\n)|\\text\{{[^{{}}]*+\}}|\\.){{1,4000}}))\$(?!\d)
    | \\.
    )""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# A link's address may stand in angle brackets too.
_TAG = r"(?<!\]\()(?<!\]:[ ])<(?=[a-zA-Z/!?])(?!(?:https?://|mailto:)[^\s<>]*>)"
# `printable` has removed these control characters from the user's own text.
_SLOT = re.compile("(?:·\x04)?\x02(\\d+)\x03(?:\x04·)?")
# Emphasis can start or end between two letters or two punctuation marks, but not always between one of each.
# A slot counts as a letter, so it gets a mark of its own where one stands across the stars: $t$**-test**.
_SLOT_THEN_MARK = re.compile(r"\x03(?=[*_~]++[^\w\s\x02])")
_MARK_THEN_SLOT = re.compile(r"(?<=[^\w\s*~\x03])([*_~]++)\x02")
_SAFE_LINK = re.compile(r"(https?://|mailto:)", re.IGNORECASE)
_NUMBER = re.compile(r"[-−+]?[\d.,]+%?")
_FIGURE = re.compile(r"^```figure\n(.*)\n```$", re.MULTILINE)
_PREVIEW_ROWS = 3
_STYLES = {"strong": "bold", "em": "italic", "s": "strike"}
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": MAX_NESTING + 5})
_PARSER.enable(["table", "strikethrough"])
# Once its formulas are lifted out, the text of one variant is often that of the last.
_tokens = lru_cache(maxsize=64)(_PARSER.parse)


@lru_cache(maxsize=512)
def parse(markdown: str) -> Blocks:
    try:
        return _parse(markdown)
    except LimitError as error:
        return (Unreadable(str(error)),)


def _parse(markdown: str) -> Blocks:
    if len(markdown) > MAX_CHARACTERS:
        raise LimitError(f"This text is longer than the limit of {MAX_CHARACTERS:,} characters.")
    if len(markdown) > MAX_FORMULAS and _most_formulas(markdown) > MAX_FORMULAS:
        raise LimitError(f"This text holds more than the limit of {MAX_FORMULAS:,} formulas.")
    reader = _Reader()
    text = reader.lift_math(printable(markdown.replace("\r\n", "\n").replace("\r", "\n")))
    text = _MARK_THEN_SLOT.sub("\\1·\x04\x02", _SLOT_THEN_MARK.sub("\x03\x04·", text))
    return reader.blocks(iter(_tokens(text)))


def _most_formulas(markdown: str) -> int:
    return markdown.count("$") // 2 + sum(map(markdown.count, (r"\(", r"\[", r"\begin")))


def formulas_and_prose(markdown: str) -> tuple[list[Math], str]:
    """The formulas, with macros expanded, and the source round them. Raises LimitError."""
    reader = _Reader()
    prose = _SLOT.sub(" ", reader.lift_math(printable(markdown)))
    return [math for math, _ in reader.formulas], prose


def image_sources(markdown: str) -> list[str]:
    return [leaf.source for leaf in leaves(parse(markdown)) if isinstance(leaf, Image)]


def without_html(markdown: str) -> str:
    """The source for a reader that allows raw HTML, with whatever would open a tag escaped."""
    reader = _Reader()
    text = reader.lift_math(printable(markdown))

    def escaped(found: re.Match[str]) -> str:
        return "&lt;" if found[0] == "<" else found[0]

    return reader.verbatim(
        re.sub(rf"{_MATH_OR_CODE.pattern} | {_TAG}", escaped, text, flags=_MATH_OR_CODE.flags)
    )


def rewritten(markdown: str, prose: Callable[[str], str], math: Callable[[str], str]) -> str:
    """The source with its words and its formulas changed. Code and escaped characters stay as they are."""
    reader = _Reader()
    text, pieces, done = reader.lift_math(printable(markdown)), [], 0
    for code in _MATH_OR_CODE.finditer(text):
        if code.lastgroup != "dollars":  # Those that are left are prices.
            pieces += [prose(text[done : code.start()]), code[0]]
            done = code.end()
    reader.formulas = [(formula, math(source)) for formula, source in reader.formulas]
    return reader.verbatim("".join(pieces) + prose(text[done:]))


def with_figures(text: str, draw: Callable[[Figure], str]) -> str:
    """Swap figure blocks, which only studykit can read, for what `draw` makes of them."""
    return _FIGURE.sub(lambda found: draw(Figure.from_json(found[1])), text)


def _is_math(content: str, following: str) -> bool:
    """Whether text between dollars is a formula, and not the words between two prices."""
    if not (content[0].isspace() or content[-1].isspace()):
        return True
    if content[0].isdigit() or following.isalnum() or following == "\\":
        return False
    return bool(re.search(r"[\\^_=<>]|^\s*[a-zA-Z]\s*$", content))


def _trimmed(tex: str) -> str:
    """Space after a last backslash is part of its command."""
    return tex.lstrip() if tex.rstrip().endswith("\\") else tex.strip()


class _Reader:
    def __init__(self) -> None:
        self.formulas: list[tuple[Math, str]] = []
        self.expansion = 0

    def lift_math(self, text: str) -> str:
        """The text with a numbered slot in place of each formula."""
        macros: dict[str, Macro] = {}
        parts, done, position = [], 0, 0
        last = max(text.rfind("$"), text.rfind("\\"))  # Every formula has one or the other.
        while position <= last and (found := _MATH_OR_CODE.search(text, position)):
            position, kind = found.end(), found.lastgroup
            if kind in (None, "fence", "ticks"):
                continue
            tex = found[kind or 0]
            if kind == "dollars" and not _is_math(tex, text[position : position + 1]):
                position = found.start() + 1
                continue
            if "\n" in tex and text[text.rfind("\n", 0, found.start()) + 1] == ">":
                tex = re.sub(r"\n(?: *>)+", "\n", tex)
            if macros or _DEFINES.search(tex):
                tex = self.expanded(tex, macros)
            display = kind in ("display", "bracketed", "environment")
            parts += [text[done : found.start()], f"\x02{len(self.formulas)}\x03"]
            self.formulas.append((Math(_trimmed(tex), display), found[0]))
            done = position
        return "".join(parts) + text[done:]

    def expanded(self, tex: str, macros: dict[str, Macro]) -> str:
        try:
            tex = expand(tex, macros)
        except LimitError as error:
            raise LimitError(f"The formula ${tex[:60]}$ cannot be shown: {error}.") from error
        except StudykitError:
            return tex  # Reading the formula finds it faulty too.
        self.expansion += len(tex)
        if self.expansion > MAX_EXPANDED:
            raise LimitError(f"This text's macros expand past the limit of {MAX_EXPANDED:,} characters.")
        return tex

    def verbatim(self, text: str) -> str:
        return printable(_SLOT.sub(lambda slot: self.source(int(slot[1])), text))

    def source(self, number: int) -> str:
        return self.formulas[number][1] if number < len(self.formulas) else ""

    def text(self, text: str, styles: tuple[str, ...] = (), link: str = "") -> list[Inline]:
        parts = _SLOT.split(text) if self.formulas else [text]
        return [
            self.formulas[int(part)][0]
            if number % 2
            else Text(printable(part.replace("\n", " ")), styles, link)
            for number, part in enumerate(parts)
            if part
        ]

    def blocks(self, tokens: Iterator[Token]) -> Blocks:
        """The blocks up to the token that closes their container."""
        blocks = []
        for token in tokens:
            if token.nesting < 0:
                break
            if (block := self.block(token, tokens)) is not None:
                blocks.append(block)
        return tuple(blocks)

    def block(self, token: Token, tokens: Iterator[Token]) -> Block | None:
        if token.level > MAX_NESTING:
            raise LimitError("This text's lists and quotations are nested too deeply.")
        match token.type:
            case "paragraph_open" | "heading_open":
                content = self.inlines(next(tokens))
                next(tokens)
                return Paragraph(content, int(token.tag[1:] or 0)) if content else None
            case "blockquote_open":
                return Quote(self.blocks(tokens))
            case "bullet_list_open" | "ordered_list_open":
                items = []
                while next(tokens).nesting > 0:
                    items.append(self.blocks(tokens))
                return Listing(tuple(items), int(token.attrs.get("start", 1)) if token.tag == "ol" else None)
            case "table_open":
                return self.table(tokens)
            case "hr":
                return Rule()
            case "fence" if named := data_file.TAG.fullmatch(token.info.strip()):
                return _preview(data_file.DataFile(named[1], self.verbatim(token.content).rstrip("\n")))
            case "fence" if token.info.strip() == "figure":
                try:
                    return Figure.from_json(self.verbatim(token.content))
                except StudykitError as error:
                    return Unreadable(printable(str(error)))
        return Code(self.verbatim(token.content).rstrip("\n").expandtabs(4))

    def table(self, tokens: Iterator[Token]) -> Table:
        rows: list[list[Inlines]] = []
        asked = []
        while (token := next(tokens)).type != "table_close":
            if token.type == "tr_open":
                rows.append([])
            elif token.type == "th_open":
                asked.append(str(token.attrs.get("style", "")).removeprefix("text-align:")[:1])
            elif token.type == "inline":
                rows[-1].append(self.inlines(token))
        aligns = (align or _natural_align([row[n] for row in rows[1:]]) for n, align in enumerate(asked))
        return Table(tuple(map(tuple, rows)), "".join(aligns))

    def inlines(self, parent: Token) -> Inlines:
        inlines: list[Inline] = []
        styles: list[str] = []
        link = ""
        for token in parent.children or ():
            if token.tag in _STYLES:
                styles = [*styles, _STYLES[token.tag]] if token.nesting > 0 else styles[:-1]
            elif token.tag == "a":
                target = str(token.attrs.get("href", ""))
                target = re.sub(r"%02(\d+)%03", lambda slot: self.source(int(slot[1])), target)
                link = target if _SAFE_LINK.match(target) else ""
            elif token.type == "image":
                inlines.append(
                    Image(self.verbatim(unquote(str(token.attrs["src"]))), self.verbatim(token.content))
                )
            elif token.type == "code_inline":
                inlines.append(Text(self.verbatim(token.content), (*dict.fromkeys(styles), "code"), link))
            elif token.type == "hardbreak":
                inlines.append(Text("\n"))
            else:
                content = " " if token.type == "softbreak" else token.content.replace("\t", " ")
                inlines += self.text(content, tuple(dict.fromkeys(styles)), link)
        return _tidy(inlines)


def _tidy(inlines: list[Inline]) -> Inlines:
    """Join runs in one style, and drop formulas that held only definitions."""
    done: list[Inline] = []
    for inline in inlines:
        last = done[-1] if done else None
        if isinstance(inline, Math) and not inline.tex:
            continue
        if (
            isinstance(inline, Text)
            and last is None
            and inline.text[:1] in " \n"
            and "code" not in inline.styles
        ):
            inline = inline._replace(text=inline.text.lstrip(" \n"))
            if not inline.text:
                continue
        if isinstance(inline, Text) and isinstance(last, Text) and _runs_on(last, inline):
            done[-1] = last._replace(text=last.text + inline.text)
        else:
            done.append(inline)
    return tuple(done)


def _runs_on(first: Text, second: Text) -> bool:
    return (first.styles, first.link) == (second.styles, second.link) and "\n" not in (
        first.text,
        second.text,
    )


def _natural_align(cells: list[Inlines]) -> str:
    """Columns of numbers line up on the right."""
    texts = [inline[0] for cell in cells for inline in cell]
    return "r" if texts and all(map(_NUMBER.fullmatch, texts)) else "l"


def _preview(file: data_file.DataFile) -> Block:
    """A data file's name and size, and its first rows."""
    try:
        header, *body = file.rows
    except StudykitError as error:
        return Unreadable(str(error))
    if not header or any(len(row) != len(header) for row in body):
        return Unreadable(f"The rows of {file.name} differ in length.")
    size = f" has {counted(len(body), 'row')}{', and begins:' if body[_PREVIEW_ROWS:] else ':'}"
    caption = Text("The data file "), Text(file.name, ("code",), file=file), Text(size)
    rows = tuple(tuple((Text(cell),) for cell in row) for row in (header, *body[:_PREVIEW_ROWS]))
    return Quote((Paragraph(caption), Table(rows, "r" * len(header))))
