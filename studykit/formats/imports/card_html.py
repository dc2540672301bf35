"""From the HTML of a card to Markdown.

A general converter would take a formula's `<` and `_` for markup, and at a few hundred microseconds a field
it would be most of an import's time.
"""

import base64
import binascii
import re
from dataclasses import dataclass, field
from html import unescape
from textwrap import indent
from urllib.parse import quote, unquote

from studykit.content.markup import emphasized
from studykit.formats.imports import plain_text
from studykit.formats.imports.source import Media, digest

_LINES = {"div", "dt", "dd", "summary", "center", "section", "article", "header", "footer", "figcaption"}
_PARAGRAPHS = {"p", "hr", "blockquote", "dl", "details", "figure", "caption"}
_HEADINGS = {f"h{level}" for level in range(1, 7)}
_WRAPPERS = {
    "b",
    "strong",
    "i",
    "em",
    "sub",
    "sup",
    "a",
    "code",
    "kbd",
    "tt",
    "pre",
    "rt",
    "s",
    "del",
    "strike",
}
_CONTAINERS = {"ul", "ol", "li", "table", "tr", "td", "th"}
_OTHERS = (
    "br|img|span|font|u|tbody|thead|ruby|rb|rp|small|big|mark|button|input|label|canvas|audio|video|source"
)
_KNOWN = "|".join([*sorted(_LINES | _PARAGRAPHS | _HEADINGS | _WRAPPERS | _CONTAINERS), _OTHERS])
_ATTRIBUTES = r"""(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+"""
# Inside a formula, `a<b and c>d` is mathematics. Only a known tag with well-formed attributes is markup.
_TAG_IN_MATH = re.compile(rf"</?({_KNOWN})(?:\s+[\w-]+={_ATTRIBUTES})?\s*/?>", re.IGNORECASE)
_SIGN_OF_HTML = re.compile(
    rf"</(?:{_KNOWN})>|<br\s*/?>|<img\s[^<>]*src=|&(?:nbsp|amp|lt|gt|quot);", re.IGNORECASE
)
UNSEEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)", re.IGNORECASE | re.DOTALL)
_TOKEN = re.compile(
    rf"""
        <anki-mathjax(?P<block>[^<>]*)>(?P<editor_math>(?:[^<]|<(?!/?anki-mathjax))*+)</anki-mathjax>
      | <(?P<closing>/?)(?P<element>[a-zA-Z][\w:-]*+)(?P<tag>(?=[\s/>]){_ATTRIBUTES})>
      | \[latex\](?P<latex>(?:[^\[]|\[(?!/?latex\]))*+)\[/latex\]
      | \[sound:(?P<sound>[^\[\]]+)\]
      | \[(?P<voice>/?anki:tts[^\[\]]*)\]
      | <(?P<declaration>[!?][^<>]*)>
      | {plain_text.MATH}""",
    re.VERBOSE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_DATA_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg)[\w+]*;base64,(.*)", re.DOTALL)
_TEXT_COMMAND = re.compile(r"\\(textbf|textit|emph|text|textrm|underline)\{([^{}]*)\}")
_SPACES = re.compile("  +")
_STRESS = {"b": "\x03\x04", "strong": "\x03\x04", "i": "\x05\x06", "em": "\x05\x06"}
_STRESSED = {"**": re.compile("\x03([^\x03\x04]*)\x04"), "*": re.compile("\x05([^\x05\x06]*)\x06")}
# Spaces and newlines that must survive the tidying of gaps: those of code, lists and tables.
_HARD_SPACE, _HARD_LINE = "\x0e", "\x0f"
_SCRIPTS = {
    "sup": dict(zip("0123456789+-−=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ", strict=True)),
    "sub": dict(zip("0123456789+-−=()aeijknptx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑᵢⱼₖₙₚₜₓ", strict=True)),
}
_MAX_DEPTH = 50
# All that Anki's editor leaves in most fields: lines, hard spaces, and bold or italic words.
_SIMPLE = re.compile(
    rf"(?:{plain_text.WORDS}++|</?div>|<br>|&nbsp;|{plain_text.FORMULA}"
    rf"|<([bi])>(?=[^\W\d_]){plain_text.WORDS}++(?<=[^\W_])</\1>(?!<[bi]>))*+"
)
_UNUSUAL_START = re.compile(r"\n[-+#>=|:\d]")


def looks_like_html(text: str) -> bool:
    return ("<" in text or "&" in text) and bool(_SIGN_OF_HTML.search(text))


def to_markdown(html: str, media: Media) -> str:
    return simple_markdown(html) or converted(html.strip(), media)


def simple_markdown(html: str) -> str | None:
    """What `converted` gives for the simplest HTML, in a fraction of the time. None for any other."""
    html = html.strip()
    if "<" not in html and "&" not in html and "[" not in html:
        return plain_text.simple_markdown(html)
    if not _SIMPLE.fullmatch(html) or not html.isprintable():
        return None
    text = html.replace("&nbsp;", " ").replace("</", "<").replace("<b>", "**").replace("<i>", "*")
    lines = [""]
    for run in plain_text.with_dollars(text).split("<br>"):
        *blocks, last = map(str.strip, run.split("<div>"))
        lines += (*filter(None, blocks), last)
    text = "\n".join(lines)
    return None if "  " in text or _UNUSUAL_START.search(text) else _paragraphs(text)


def converted(html: str, media: Media) -> str:
    if "<" not in html and "&" not in html and "[" not in html and "\n" not in html:
        return plain_text.converted(html)
    converter = _Converter(media)
    converter.feed(UNSEEN.sub("", html if html.isprintable() else plain_text.CONTROLS.sub("", html)))
    return converter.finish()


def _words_of(html: str) -> str:
    """A formula's source, without the line breaks and styling that Anki's editor leaves in it."""
    bare = _TAG_IN_MATH.sub(lambda tag: "\n" if tag[1].lower() in ("br", "div", "p") else "", html)
    return _unescaped(bare).replace("\xa0", " ")


def _unescaped(html: str) -> str:
    html = html.replace("&nbsp;", "\xa0")
    return plain_text.CONTROLS.sub("", unescape(html)) if "&" in html else html


def _attributes(tag: str) -> dict[str, str]:
    return {name.lower(): _unescaped("".join(value)) for name, *value in _ATTRIBUTE.findall(tag)}


def _tidy(text: str) -> str:
    return _paragraphs("\n".join([line.strip(" ") for line in text.split("\n")]))


def _paragraphs(text: str) -> str:
    """One newline becomes a line break, and more become the gap between paragraphs."""
    text = text.strip("\n")
    if "\n\n" not in text:
        return text.replace("\n", "  \n")
    return "\n\n".join(filter(None, map(_paragraphs, text.split("\n\n"))))


def _hardened(text: str) -> str:
    return text.replace(" ", _HARD_SPACE).replace("\n", _HARD_LINE)


@dataclass(slots=True)
class _Element:
    name: str
    tag: str = ""
    pieces: list[str] = field(default_factory=list)
    children: list[list[str]] = field(default_factory=list)  # A list's entries or a table's rows.


class _Converter:
    def __init__(self, media: Media) -> None:
        self._media = media
        self._open = [_Element("")]
        self._starts_line = True
        self._code = 0

    def feed(self, html: str) -> None:
        copied = 0
        for token in _TOKEN.finditer(html):
            kind = str(token.lastgroup)
            if token.start() > copied:
                self._text(html[copied : token.start()])
            copied = token.end()
            if kind == "tag":
                self._tag(token["element"].lower(), token["tag"], closing=bool(token["closing"]))
            elif self._code:
                self._put(_words_of(token[0]))
            elif kind == "latex":
                self._latex(token[kind])
            elif kind == "sound":
                self._text(f"(sound: {token[kind]})")
            elif kind not in ("voice", "declaration"):
                tex, display = plain_text.tex_of(token)
                self._put(
                    plain_text.formula(_words_of(tex), display=display or "true" in (token["block"] or ""))
                )
        self._text(html[copied:])

    def finish(self) -> str:
        while len(self._open) > 1:
            self._close()
        text = plain_text.with_delimiters(_tidy("".join(self._open[0].pieces)))
        if "\x03" in text or "\x05" in text:
            text = text.replace("\x04\x03", "").replace("\x06\x05", "")
            for stars, pattern in _STRESSED.items():
                text = pattern.sub(lambda found, stars=stars: _starred(found, stars), text)  # type: ignore[misc]
            text = _unstressed(text)
        return text.replace(_HARD_SPACE, " ").replace(_HARD_LINE, "\n").strip()

    def _put(self, markdown: str) -> None:
        if markdown:
            self._open[-1].pieces.append(markdown)
            self._starts_line = markdown[-1] == "\n"

    def _text(self, html: str) -> None:
        if self._code:
            self._put(_unescaped(html).replace("\xa0", " "))
            return
        words = _unescaped(html).replace("\xa0", " ").replace("\n", " ").replace("\t", " ")
        words = _SPACES.sub(" ", words) if "  " in words else words
        words = words.lstrip() if self._starts_line else words
        self._put(plain_text.escaped(words, starts_line=self._starts_line) if words else "")

    def _latex(self, source: str) -> None:
        """Text-mode LaTeX, of which cards seldom use more than emphasis and formulas."""
        for piece, is_math in _split_math(source):
            if not is_math:
                piece = re.sub(r"\\\\|\\item\b", "<br>", piece)
                piece = re.sub(r"\\([%&#_$])", r"\1", piece)
            self.feed(piece if is_math else _TEXT_COMMAND.sub(r"\2", piece))

    def _tag(self, name: str, tag: str, *, closing: bool) -> None:
        if name == "br" or (name in _LINES and not self._starts_line):
            self._put("\n")
        elif name in _PARAGRAPHS:
            self._put("\n\n")
        elif name == "img" and not closing:
            self._put(self._image(_attributes(tag)))
        elif name in _WRAPPERS or name in _CONTAINERS or name in _HEADINGS:
            names = [element.name for element in self._open]
            # `<li>` and `<td>` also end the one before them.
            if name in names and (closing or (name == names[-1] and name in ("li", "td", "th"))):
                while self._close() != name:
                    pass
            if not closing and len(names) < _MAX_DEPTH and (not self._code or name in ("code", "pre")):
                self._open.append(_Element(name, tag))
                self._code += name in ("code", "pre", "kbd", "tt")
                self._starts_line |= name in _CONTAINERS or name in _HEADINGS

    def _close(self) -> str:
        element = self._open.pop()
        name, text, parent = element.name, "".join(element.pieces), self._open[-1]
        if name in ("code", "pre", "kbd", "tt"):
            self._code -= 1
            self._put(text if self._code else _code(text, block=name == "pre"))
        elif name == "li" and parent.name in ("ul", "ol"):
            parent.children.append([_tidy(text)])
        elif name in ("td", "th") and parent.name == "tr":
            parent.children.append([" ".join(text.replace(_HARD_LINE, " ").split())])
        elif name == "tr" and parent.name == "table":
            parent.children.append([cell for (cell,) in element.children])
        elif name in _CONTAINERS:
            self._put(f"\n\n{text}\n\n{_hardened(_laid_out(name, element.children))}\n\n")
        elif name in _HEADINGS:
            self._put(f"\n\n{_stress(text, 'b')}\n\n")
        else:
            self._put(_wrapped(name, text, element.tag))
        return name

    def _image(self, attributes: dict[str, str]) -> str:
        source = attributes.get("src", "").strip()
        alt = " ".join(re.sub(r"[\[\]\\$`{}|]", " ", attributes.get("alt", "")).split())
        if inline := _DATA_IMAGE.fullmatch(source):
            try:
                data = base64.b64decode(inline[2])
            except (binascii.Error, ValueError):
                return alt
            source = f"{digest(data)}.{inline[1]}"
            self._media.add(source, lambda target: target.write(data))
        if re.match(r"https?://", source):
            return f"![{alt}]({_address(source)})"
        source = source if source in self._media else unquote(source)
        return f"![{alt}]({self._media.link(source)})" if source else alt


def _split_math(source: str) -> list[tuple[str, bool]]:
    pieces, copied = [], 0
    for found in re.finditer(plain_text.MATH, source, re.VERBOSE | re.DOTALL):
        pieces += [(source[copied : found.start()], False), (found[0], True)]
        copied = found.end()
    pieces.append((source[copied:], False))
    lists = r"\\(?:begin|end)\{(?:itemize|enumerate|center)\}"
    return [(piece if is_math else re.sub(lists, "<div>", piece), is_math) for piece, is_math in pieces]


def _unstressed(text: str) -> str:
    return text.replace("\x03", "").replace("\x04", "").replace("\x05", "").replace("\x06", "")


def _starred(found: re.Match[str], stars: str) -> str:
    before = _unstressed(found.string[max(0, found.start() - 4) : found.start()])[-1:]
    after = _unstressed(found.string[found.end() : found.end() + 4])[:1]
    text = _unstressed(found[1])
    return emphasized(text, stars, before, after) if "\x05" not in found[1] else found[1]


def _stress(text: str, name: str) -> str:
    start, end = _STRESS[name][0], _STRESS[name][1]
    if _HARD_LINE in text:
        return text
    lines = text.replace(start, "").replace(end, "").split("\n")
    return "\n".join(f"{start}{line}{end}" if line.strip() else line for line in lines)


def _wrapped(name: str, text: str, tag: str) -> str:
    core = text.strip()
    if name in _STRESS:
        return _stress(text, name)
    if not core or "\n" in core:
        return text
    if name in _SCRIPTS:
        if set(core) <= _SCRIPTS[name].keys():
            return text.replace(core, "".join(map(_SCRIPTS[name].__getitem__, core)))
        return text.replace(core, ("^" if name == "sup" else "\\_") + (f"({core})" if core[1:] else core))
    if name == "a":
        target = _attributes(tag).get("href", "")
        linked = re.match(r"https?://", target) and "[" not in core and "]" not in core
        return text.replace(core, f"[{core}]({_address(target)})") if linked else text
    return f"({core})" if name == "rt" else text.replace(core, f"~~{core}~~")


def _address(url: str) -> str:
    return quote(url, safe="/:?#=&%+,;@~")


def _code(text: str, *, block: bool) -> str:
    if not text.strip():
        return text
    longest = max(map(len, re.findall("`+", text)), default=0)
    if block or "\n" in text.strip():
        fence = "`" * max(3, longest + 1)
        return "\n\n" + _hardened("\n".join([fence, text.strip("\n"), fence])) + "\n\n"
    ticks, gap = "`" * (longest + 1), " " if longest else ""
    return text.replace(text.strip(), f"{ticks}{gap}{text.strip()}{gap}{ticks}")


def _laid_out(name: str, children: list[list[str]]) -> str:
    if name in ("ul", "ol"):
        entries = []
        for number, (entry,) in enumerate(children, 1):
            bullet = "- " if name == "ul" else f"{number}. "
            entries.append(bullet + indent(entry.replace(_HARD_LINE, "\n"), " " * len(bullet)).lstrip())
        return "\n".join(entries)
    width = max(map(len, children), default=0)
    if name != "table" or width < 2:
        return "\n\n".join(cell for row in children for cell in row)
    header = children[0] + [""] * (width - len(children[0]))
    return "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in (header, ["---"] * width, *children[1:]))


def _cell(text: str) -> str:
    """A bar ends a cell, unless it is in a formula."""
    return re.sub(r"(\x01[^\x02]*\x02|\$\$[^$]*\$\$|\\.)|\|", lambda found: found[1] or "\\|", text)
