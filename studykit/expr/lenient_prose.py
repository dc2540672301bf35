"""The words that students put around an answer: labels, hedges, units and remarks."""

import re

from studykit.errors import ExpressionError
from studykit.expr.lenient_text import GREEK, JOIN, split
from studykit.expr.lenient_tokens import CONSTANTS, FUNCTIONS

_EQUALS = r"^>=|(?<![<>!])=|[≈∝→]|(?<!\d)(?<!\d )~| in (?=[(\[{])"
_SENTENCE = re.compile(
    r"^[^=<>≈~(\[{]{0,200}?(?:\([^()]*\)[^=<>≈~(\[{]{0,80}?)?"
    r"(?:\b(?:is|are|equals|be|get|got|follows)[ :]|:) ?"
)
_HEDGE = re.compile(
    r"^(?:(?:about|approx(?:imately)?\b\.?|roughly|around|circa|ca?\.(?= )|nearly|exactly"
    r"|equal to|it'?s|i think|maybe|answer|ans|so|proportional to|asymptotically)(?![a-z]) ?)+",
    re.IGNORECASE,
)
_REMARK = re.compile(
    r"[,;.]? ?\((?:(?:rounded |correct )?(?:to )?\d+ ?(?:s\.?f|d\.?p|sig|dec)[a-z. ]*"
    r"|(?!(?:or|not|negative|minus|squared)\b)[a-z][a-z .-]+|\d+% [a-z ]+"
    r"|df ?= ?[\d.]+)\)$"
    r"|,? (?:at|with) \d+% ?[a-z ]*$"
    r"|,? (?:rounded |correct )?(?:to )?(?:\d+|two|three|four) ?(?:s\.?f|d\.?p|sig|dec)[a-z. ]*$"
    r"|[,;.]? (?:so|which|therefore|hence|thus|since|because|using) (?![-\d./%]+$).*$",
    re.IGNORECASE,
)


def _words(text: str) -> list[str]:
    return text.split()


_SMALL = _words("zero one two three four five six seven eight nine ten eleven twelve")
_SPOKEN = {word: str(value) for value, word in enumerate(_SMALL)} | {
    f"{article}{word}": f"1/{value}"
    for word, value in (("half", 2), ("third", 3), ("quarter", 4), ("fifth", 5), ("eighth", 8), ("tenth", 10))
    for article in ("", "a ", "one ", "one-")
}
_MULTIPLES = {"hundred": "100", "thousand": "1000", "million": "10^{6}", "billion": "10^{9}"}
_SHORT_UNITS = _words(
    "g m s h l L K V W C F kg mg lb oz km cm mm nm um mi ft in yd ml mL dl dL cl cc ms ns hr yr "
    "Hz Pa kW mV mA kJ dB kB KB MB GB df sd SD se SE pp of on"
)
_CHANGES_THE_VALUE = {
    *_words("or and not no less more fewer than least most below over under greater smaller higher lower to"),
    *_words("half halves third thirds quarter quarters fifths tenths hundredths thousandths dozen trillion"),
    *_words("lakh millions permille ppm recurring repeating factorial choose doubled twice mod xbar phat"),
    *_words("wrong false off square cube inverse reciprocal double neg opposite complement"),
    *_SMALL,
    *_MULTIPLES,
    *CONSTANTS,
    *GREEK.values(),
    *(name for name in FUNCTIONS if name not in ("min", "sec")),
}
_UNIT = re.compile(
    rf"(?<=[\d)%.}}])( ?)((?:°|/(?=[a-z]{{2,}}$)|[^\W\d_])"
    rf"(?:[^\W\d_]|[ /.°'{JOIN}]|(?<=[a-z])\^\{{?-?\d\}}?)*)$"
)


def without_prose(text: str, symbols: frozenset[str] = frozenset()) -> str:
    """What is left of `the p-value is about 0.03 (two-sided).`, and the last member of `t = 3/2 = 1.5`."""
    text = re.sub(r"(?<!\.)[.?;,]$", "", text).strip()
    if (remark := _REMARK.search(text)) and not _is_mathematics(remark, symbols):
        text = text[: remark.start()]
    if (sentence := _SENTENCE.match(text)) and not re.search(r"\b(?:not|or)\b|^[\d. ]+:", sentence[0]):
        text = text[sentence.end() :]
    *labels, text = split(text, _EQUALS)
    clauses = [split(label, r"[,;] | or | and | where ") for label in labels]
    if any(len(c) > 1 and (place or re.search(r"[\d+*/^]", c[0])) for place, c in enumerate(clauses)):
        raise ExpressionError("That is several statements. Give one answer, written out in full.")
    if (
        labels
        and re.fullmatch(r"-?[\d./]+%?", labels[-1])
        and text.isalpha()
        and text not in (*symbols, *CONSTANTS)
    ):
        return labels[-1]
    return _HEDGE.sub("", text).strip()


def _is_mathematics(remark: re.Match[str], symbols: frozenset[str]) -> bool:
    """Whether brackets that look like a remark are those of `sqrt(pi)` or `n (a - b)`."""
    if not remark[0].endswith(")") or remark[0].lstrip(",;. ")[0] != "(":
        return False
    words = re.findall("[A-Za-z]+", remark[0])
    known = {*symbols, *CONSTANTS, *FUNCTIONS, *GREEK.values()}
    if re.search(r"\d", remark[0]):
        return remark.string[: remark.start()][-1:].isalpha() and remark[0][0] == "("
    return bool(symbols) or all(word in known or len(word) < 3 for word in words)


def apart_from_domain(text: str) -> tuple[str, str]:
    """A density, and the `, x > 0` or `for 0 < x < 1` that may follow it."""
    head = split(text, r"[,;]| (?:for|where|when|if|on|with)\b")[0]
    rest = text[len(head) :]
    is_domain = re.search(r"[<>]|\bin\b|\.\.\.", rest) and not re.search(r"\belse\b(?! ?0?$)", rest)
    is_gloss = re.fullmatch(r",? where \w+ (?:is|denotes) [a-z ]+\.?", rest)
    return (head, rest) if is_domain or is_gloss else (text, "")


def without_units(text: str) -> str:
    """A quantity as bare arithmetic. Words that would change its value are left in, to be refused."""
    if text.lower() in _SPOKEN:
        return _SPOKEN[text.lower()]
    text = re.sub(r"(?<=\d) (?=E[-+]?\d)|(?<=\d)th$|(?<=\d)\.\.$|\b(?:[mM]ath|np|numpy)\.", "", text)
    text = re.sub(r"^(\d+) in (\d+)$", r"\1/\2", text)
    text = re.sub(rf"(?<=\d) ({'|'.join(_MULTIPLES)})\b", lambda found: "*" + _MULTIPLES[found[1]], text)
    text = re.sub(r"^[a-zA-Z][a-zA-Z -]*(?= -?\.?\d)", _without_label, text).strip()
    if not (unit := _UNIT.search(text)):
        return text
    words = re.findall(r"[^\W\d_]+", unit[2].replace(f"mu{JOIN}", "m"))
    if any(word.lower() in _CHANGES_THE_VALUE for word in words) or words[:1] == ["above"]:
        return text
    named = not words or words[0] in _SHORT_UNITS or (len(words[0]) > 2 and not words[0].startswith("sqrt"))
    return text[: unit.start()] if named else text


def _without_label(found: re.Match[str]) -> str:
    """The `p-value` of `p-value 0.03`."""
    words = re.findall("[a-z]+", found[0].lower())
    is_label = found[0][-1] != "-" and not (_CHANGES_THE_VALUE | {"above", "x"}).intersection(words)
    return "" if is_label and words[-1] not in FUNCTIONS else found[0]
