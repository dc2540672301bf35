"""From text with formulas in it to Markdown that shows the same thing."""

import re
from html import unescape

from studykit.content import cloze
from studykit.errors import DeckError

# Every alternative stops at the next opener of its kind, so unclosed ones cannot make the search quadratic.
MATH = r"""
    \\\((?P<inline>(?:[^\\]|\\[^()])++)\\\)
  | \\\[(?P<display>(?:[^\\]|\\[^\[\]])++)\\\]
  | \[\$\](?P<inline_tag>(?:[^\[]|\[(?!/?\$\]))++)\[/\$\]
  | \[\$\$\](?P<display_tag>(?:[^\[]|\[(?!/?\$\$\]))++)\[/\$\$\]
  | \$\$(?P<display_dollars>(?:[^$\\]|\\.)++)\$\$
  | (?<![\\\w])\$(?![\s$])(?P<inline_dollars>(?:[^$\\\n<]|\\.|<(?!/?(?:br|div|p|td|li)\b))++)(?<![\s(\[])\$(?!\d)
  | (?P<display_environment>\\begin\{(?P<name>[a-zA-Z]+\*?)\}(?:(?!\\begin\{(?P=name)\}).){0,5000}?\\end\{(?P=name)\})
"""
_MATH = re.compile(MATH, re.VERBOSE | re.DOTALL)
# Control characters stand for markup until a text is finished. The user's own are removed first.
MATH_START, MATH_END = "\x01", "\x02"
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f]")
_INLINE_MATH = re.compile("\x01([^\x02]*)\x02")

NOT_PLAIN = re.compile(r"[\x00-\x1f\\`*_$&<\]~\xa0]|\A(?:[-+#>=|]|\d+[.)](?!\d))")
_MARKUP = re.compile(
    r"[`*$]|\\(?![^\W_])|\\(?=begin|(?:re)?newcommand|def)|(?<![^\W_])_|_(?![^\W_])|~(?=~)|&(?=#?\w+;)"
    r"|<(?=[a-zA-Z][\w+.-]*+[:@])|(?<=\]):"
)
_LINE_START = re.compile(r"[-+#>=|]|:(?=-)|\d+(?=[.)](?:\s|\Z))")
_LOOSE_OPENER = re.compile(r"(\{\{[cC]\d+(?:,\d+)*):")
_SIMPLE_CLOZE = re.compile(r"(\{\{c\d{1,5}::)((?:(?!\{\{c\d|\}\}).)*+)\}\}", re.DOTALL)
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|DeclareMathOperator|def)\*?\s*(\{)?(\\[a-zA-Z]+)"
)


def escaped(words: str, *, starts_line: bool) -> str:
    """Words within one line, with a backslash before whatever Markdown would act on."""
    # `\(` would start a formula, so the bracket that would start a link is written as an entity.
    words = _MARKUP.sub(r"\\\g<0>", words).replace("](", "]&#40;")
    if starts_line and (start := _LINE_START.match(words)):
        at = start.end() if start[0].isdigit() else 0
        return f"{words[:at]}&#41;{words[at + 1 :]}" if words[at] == ")" else f"{words[:at]}\\{words[at:]}"
    return words


def formula(tex: str, *, display: bool) -> str:
    tex = " ".join(re.sub(r"(?<!\\)%[^\n]*\n", " ", tex).split())
    tex += " {}" if (len(tex) - len(tex.rstrip("\\"))) % 2 else ""
    if not tex:
        return ""
    return (rf"\[{tex}\]" if "$" in tex else f"$${tex}$$") if display else f"{MATH_START}{tex}{MATH_END}"


def with_delimiters(text: str) -> str:
    """Dollars round each inline formula, unless what is beside it would make them read as prices."""

    def delimited(found: re.Match[str]) -> str:
        before, after = text[found.start() - 1 : found.start()], text[found.end() : found.end() + 1]
        awkward = after.isdigit() or after in ("$", MATH_START) or before in ("$", MATH_END)
        return rf"\({found[1]}\)" if awkward or "$" in found[1] or "`" in found[1] else f"${found[1]}$"

    return _INLINE_MATH.sub(delimited, text) if MATH_START in text else text


def to_markdown(text: str) -> str:
    """Line breaks are kept, and formulas stay formulas."""
    text = text.strip()
    if not NOT_PLAIN.search(text):
        return text
    text = CONTROLS.sub("", text).replace("\xa0", " ")
    pieces, copied = [], 0
    for found in _MATH.finditer(text):
        kind = str(found.lastgroup)
        pieces += [_lines(text[copied : found.start()], copied == 0)]
        pieces += [formula(found[kind], display=kind.startswith("display"))]
        copied = found.end()
    joined = "".join([*pieces, _lines(text[copied:], copied == 0)])
    return with_delimiters(re.sub(r"\n+", lambda gap: "  \n" if gap[0] == "\n" else "\n\n", joined)).strip()


def _lines(text: str, starts_text: bool) -> str:
    first, *others = text.split("\n")
    lines = [escaped(first, starts_line=starts_text)]
    lines += [escaped(line.lstrip(), starts_line=True) for line in others]
    return "\n".join([*(line.rstrip() for line in lines[:-1]), lines[-1]])


def without_clozes(markdown: str) -> str:
    """The same text, in which what looks like a cloze is not one."""
    return _LOOSE_OPENER.sub(r"\1\\:", markdown) if "{{" in markdown else markdown


def with_clozes(markdown: str) -> tuple[str, set[int]]:
    """The text with its clozes made sound, and their numbers.

    Anki ends a cloze at the first `}}`, whatever was opened. That reading serves where braces do not balance.
    """
    if "{{" not in markdown:
        return markdown, set()
    try:
        return markdown, cloze.numbers(markdown)
    except DeckError:
        pass
    pieces = _SIMPLE_CLOZE.split(markdown)
    mended = [without_clozes(pieces[0])]
    for opener, inside, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        if inside.count("{") != inside.count("}"):
            inside = inside.replace("{", "&#123;").replace("}", "&#125;")
        mended += [opener, inside, "}}", without_clozes(after)]
    try:
        return "".join(mended), cloze.numbers("".join(mended))
    except DeckError:
        return without_clozes(markdown), set()


def keeping_clozes(markdown: str, numbers: set[int]) -> str:
    """The text with every other cloze opened into plain text."""

    def written(pieces: list[str | cloze.Cloze]) -> str:
        return "".join(piece if isinstance(piece, str) else one(piece) for piece in pieces)

    def one(gap: cloze.Cloze) -> str:
        kept = ",".join(str(number) for number in gap.numbers if number in numbers)
        hint = f"::{gap.hint}" if gap.hint else ""
        return f"{{{{c{kept}::{written(gap.inside)}{hint}}}}}" if kept else written(gap.inside)

    return written(cloze.parse(markdown))


def definitions(tex: str) -> dict[str, str]:
    """The source of each LaTeX macro that the text defines, by its name."""
    found = {}
    for start in _DEFINITION.finditer(tex) if "\\" in tex else ():
        depth, first = 0, start.end() + bool(start[1])
        for brace in re.finditer(r"\\.|[{}]", tex[first : first + 2000]):
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if brace[0] == "}" and depth == 0:
                found[start[2]] = unescape(tex[start.start() : first + brace.end()])
                break
    return found


def with_macros(markdown: str, macros: dict[str, str]) -> str:
    """Each side of a card is drawn alone, so it must define the macros that it uses."""
    needed: dict[str, str] = {}
    defined, waiting = definitions(markdown), [markdown]
    while waiting:
        for name in re.findall(r"\\[a-zA-Z]+", waiting.pop()):
            if name in macros and name not in needed and name not in defined:
                needed[name] = macros[name]
                waiting.append(macros[name])
    preamble = " ".join(source for name, source in macros.items() if name in needed)
    return f"{with_delimiters(formula(preamble, display=False))}\n\n{markdown}" if needed else markdown
