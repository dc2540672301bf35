"""Typed distributions, read as calls of the engine's families: `N(0, sd=2)`, `t_9`, `χ²(6)`."""

import re

from studykit.errors import ExpressionError, suggestion
from studykit.expr.lenient import Reader, call
from studykit.expr.lenient_answers import entries, quantity, read_list
from studykit.expr.lenient_prose import without_prose
from studykit.expr.lenient_text import JOIN, bracketed, split
from studykit.expr.lenient_tokens import quoted
from studykit.expr.tree import Binary, Call, Name, Node, Number, Vector

# Each family: its other names, then each parameter's names with the engine's first.
_VARIANCE = "variance var v sigma2 s2 tau2"
_FAMILIES = {
    "Normal": ("n norm gaussian gauss an", "mean mu m loc", _VARIANCE),
    "StudentT": ("t student studentst", "df nu v n k d"),
    "ChiSquared": ("chi2 chisq chisquare chisqr chi x2", "df nu v n k d"),
    "FDist": ("f fisher fisherf snedecorf", "df1 d1 nu1 v1 m", "df2 d2 nu2 v2 n"),
    "Gamma": ("gam ga g erlang", "shape alpha a k r", "rate lambda beta b"),
    "Exponential": ("exp expo expon", "rate lambda"),
    "Beta": ("be", "a alpha shape1", "b beta shape2"),
    "Uniform": ("u unif uni", "a min low lower", "b max high upper"),
    "Bernoulli": ("bern ber", "p prob theta"),
    "Binomial": ("bin binom bi b", "n size trials", "p prob theta pi"),
    "Poisson": ("pois poi po poiss p", "mean lambda mu rate"),
    "Geometric": ("geom geo", "p prob theta"),
    "NegativeBinomial": ("nb negbin nbinom negbinom negbinomial", "r size k", "p prob theta"),
    "DiscreteUniform": ("du dunif", "a min low", "b max high"),
    "Hypergeometric": ("hg hyper hypergeom hgeom", "N", "K", "n"),
    "BetaBinomial": ("betabin bb", "n size", "a alpha", "b beta"),
    "LogNormal": ("ln logn lnorm lognorm", "mu mean meanlog", _VARIANCE),
    "InverseGamma": ("ig invgamma invgam", "shape alpha a", "rate scale beta b"),
    "Weibull": ("weib", "shape k", "scale lambda"),
    "Pareto": ("par", "shape alpha a", "minimum min xm"),
    "Cauchy": ("", "location loc", "scale"),
    "Laplace": ("doubleexponential", "location loc mu", "scale b"),
    "Logistic": ("", "location loc mu", "scale s"),
    "Finite": ("", "values", "probs"),
    "Dirichlet": ("dir diri dirich", "alpha a"),
}
_BY_NAME = {
    name: family for family, (others, *_) in _FAMILIES.items() for name in (family.lower(), *others.split())
}
_SD = dict.fromkeys(
    ("sd", "sigma", "s", "std", "stdev", "stddev", "standarddeviation", "scale", "sdlog"), "sd"
)
_ALTERNATIVES = {
    "Normal": _SD,
    "LogNormal": _SD,
    "Gamma": {"scale": "scale", "theta": "scale"},
    "Exponential": {"mean": "mean", "scale": "mean"},
}
_STANDARD = {
    "standardnormal": "Normal",
    "z": "Normal",
    "standarduniform": "Uniform",
    "standardcauchy": "Cauchy",
    "cauchy": "Cauchy",
}
_FILLER = re.compile(
    r"^(?:an?|the) (?!\()|\b(?:distribution|distributed|dist|law|random variable|iid)\b|(?<=normal)ly", re.I
)
_DF = re.compile(r"\b(?:degrees? of freedom|d\.?o?\.?f\b\.?)(?! ?=)", re.IGNORECASE)
_HEAD = re.compile(
    rf"([A-Za-z][A-Za-z' {JOIN}-]*?(?:(?<=[iXx])(?:\^\{{?2\}}?|2))?)"
    r" ?(?:_|(?=[(\[{\d])|,? (?:with|on) |, |$)"
)


def read_law(text: str, reader: Reader) -> Call:
    text = re.sub(
        r"^.*?(?:~|\b(?:is|follows|has)\b|→)|(?<!\.)\.$", "", re.sub(r"(?<=[A-Za-z]) ?~ ?(?=\()", "", text)
    )
    text = re.sub(r",? approx\w*$", "", text.strip())
    if re.match(r"[^=(\[{]*(?:\([^()]*\))? ?[=:] ?[A-Za-z]", text) and " with " not in text:
        text = without_prose(text, reader.symbols)
    text = re.sub(r"^(?:approx\w*\.?|asymptotically|about|≈) ?", "", text, flags=re.IGNORECASE)
    text = " ".join(_FILLER.sub("", text).replace(JOIN, "").split(" ")).replace("  ", " ").strip()
    text = re.sub(r"^chi_(\{.*?\}|\w+)\^\{?2\}?$", r"chi2_\1", text)
    head = _HEAD.match(text)
    name = re.sub(r"\W", "", head[1]).lower().removesuffix("dist") if head else text
    rest = text[head.end() :].strip() if head else ""
    if not rest and name in _STANDARD:
        return call(_STANDARD[name], Number(0), Number(1))
    if name not in _BY_NAME:
        raise ExpressionError(f"{quoted(text)} is not a known distribution.{suggestion(name, _FAMILIES)}")
    family = _BY_NAME[name]
    if family == "Uniform" and rest.startswith("{") and "..." in rest:
        family, rest = "DiscreteUniform", re.sub(r",.*\.\.\.,?", ",", rest)
    if not bracketed(rest) and re.match(r"[(\[][^()]*[)\]],? (?:with|where|for) ", rest):
        raise ExpressionError(f"Put the parameters inside the brackets, as in {_usage(family)}.")
    return _with_parameters(family, rest[1:-1].strip() if bracketed(rest) else rest, reader)


def _with_parameters(family: str, text: str, reader: Reader) -> Call:
    slots = [names.split() for names in _FAMILIES[family][1:]]
    text = re.sub(r"^parameters? ", "", _DF.sub("", text)).strip()
    if family == "Dirichlet":
        return call(family, _concentrations(text, reader))
    items = (entries(text, len(slots)) if len(slots) > 1 else [text]) if text else []
    if len(items) != len(slots):
        raise ExpressionError(f"Give the parameters as in {_usage(family)}.")
    given: dict[int, tuple[str, Node]] = {}
    for position, item in enumerate(items):
        label, value = _labelled(item)
        place, name = _slot(family, label, slots) if label else (position, slots[position][0])
        if place in given:
            raise ExpressionError(f"Give each parameter once, as in {_usage(family)}.")
        node = read_list(value, reader) if family == "Finite" else _parameter(value, reader)
        given[place] = ("variance", Binary("/", Number(1), node)) if name == "precision" else (name, node)
    ordered = [given[place] for place in range(len(slots))]
    if ordered[-1][0] != slots[-1][0]:
        return Call(Name(family), tuple(node for _, node in ordered[:-1]), (ordered[-1],))
    return call(family, *(node for _, node in ordered))


def _concentrations(text: str, reader: Reader) -> Vector:
    """A Dirichlet law's parameters: side by side, as one list, or each with its number, as in `a1=3`."""
    text = re.sub(r"^(?:alpha|a) ?= ?|^c(?=\(.*,)", "", text, flags=re.IGNORECASE)
    items = entries(text[1:-1].strip() if bracketed(text) else text, None)
    if len(items) < 2 or not all(items):
        raise ExpressionError("Give one parameter for each category, as in Dirichlet(3, 5, 2).")
    nodes = []
    for position, (label, value) in enumerate(map(_labelled, items), 1):
        if label and not re.fullmatch(rf"(?:alpha|a){position}", re.sub(r"\W|_", "", label).lower()):
            raise ExpressionError("Give the parameters in order, as in Dirichlet(3, 5, 2).")
        nodes.append(_parameter(value, reader))
    return Vector(tuple(nodes))


def _parameter(text: str, reader: Reader) -> Node:
    return reader.arithmetic(text) if reader.symbols else quantity(text, reader)


def _labelled(item: str) -> tuple[str, str]:
    """`sd=2` and `mean 0` as a name and a value."""
    if len(halves := split(item, "[=:]")) == 2:
        return halves[0], halves[1]
    spoken = r"(mean|variance|var|sd|standard deviation|rate|scale|shape|df|precision)(?: of)? (.+)"
    found = re.fullmatch(spoken, item, re.IGNORECASE)
    return (found[1], found[2]) if found else ("", item)


def _slot(family: str, label: str, slots: list[list[str]]) -> tuple[int, str]:
    word = re.sub(r"\W|_", "", label)
    for form in (word, word.lower()):
        for place, names in enumerate(slots):
            if form in names:
                return place, names[0]
    if name := _ALTERNATIVES.get(family, {}).get(word.lower()):
        return len(slots) - 1, name
    if family == "Normal" and word.lower() == "precision":
        return 1, "precision"
    raise ExpressionError(f"{quoted(label)} is not a parameter of {_usage(family)}.")


def _usage(family: str) -> str:
    return f"{family}({', '.join(names.split()[0] for names in _FAMILIES[family][1:])})"
