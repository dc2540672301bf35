"""Formulas in a sample that is a symbol. Values on data are checked against the standard library."""

import json
import math
import statistics

import pytest

import studykit
from studykit.errors import StudykitError
from studykit.expr import show
from studykit.expr.run import start
from studykit.expr.script import Script
from studykit.marking.follow import follow_through
from studykit.marking.freeze import agree, freeze
from studykit.marking.judge import judge
from studykit.marking.kinds.registry import key_from_json

GIVEN = """symbol n, m in integers(2, inf)
symbol theta, v in (0, inf)
symbol mu
symbol x[n], y[n], z[m] in (0, inf)"""
X, Y = [3, 1, 4, 1.5, 9], [2, 7, 1, 8, 2.5]


def run_of(*parts):
    return start(Script((GIVEN, 1), [(part, 1) for part in parts]), "seed")


def value(text):
    return run_of(f"a = {text}").values["a"]


def keys_of(run):
    return [key_from_json(json.loads(json.dumps(freeze(run, a).to_json()))) for a in run.script.answers]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("-n / sum(log(x))", -5 / sum(map(math.log, X))),
        ("prod(x)^(1 / len(x))", statistics.geometric_mean(X)),
        ("1 / mean(1 / x)", statistics.harmonic_mean(X)),
        ("var(x) + sd(y, ddof=0)", statistics.variance(X) + statistics.pstdev(Y)),
        ("cov(x, y) / var(x)", statistics.linear_regression(X, Y).slope),
        ("median(x) + max(x) * min(y)", 3 + 9 * 1),
        ("sort(x)[n - 1] + x[2]", 4 + 1),
        ("count(x > mean(x))", 2),
        ("solve(diff(sum(log(Exponential(theta).pdf(x))), theta) == 0, theta)", 1 / statistics.mean(X)),
        ("solve(diff(log(prod(Normal(mu, v).pdf(x))), [mu, v]), [mu, v])[2]", statistics.pvariance(X)),
        ("expand(sum((x - mean(x))^3))", sum((each - 3.7) ** 3 for each in X)),
        ("simplify(prod(2 * x^3 * exp(-y)))", 32 * math.prod(X) ** 3 * math.exp(-sum(Y))),
        ("simplify(abs(median(x) - mean(x)))", 0.7),
        ("at(diff(prod(x + theta), theta), theta=1)", 1000 * (1 / 4 + 1 / 2 + 1 / 5 + 1 / 2.5 + 1 / 10)),
    ],
)
def test_a_statistic_takes_its_value_on_data(formula, expected):
    assert float(value(f"at({formula}, x={X}, y={Y})")) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        ("theta * x^2", r"\theta x^{2}"),
        ("sum(x)^2 - sum(x^2)", r"\left(\sum x_{i}\right)^{2} - \sum x_{i}^{2}"),
        ("sum((x - mean(x))^2)", r"\sum \left(x_{i} - \bar{x}\right)^{2}"),
        ("prod(x + 1)", r"\prod \left(x_{i} + 1\right)"),
        ("max(x) - min(x)", "x_{(n)} - x_{(1)}"),
    ],
)
def test_statistics_print_as_in_a_textbook(formula, latex):
    assert show.latex(value(formula)) == latex


@pytest.mark.parametrize(
    "formula",
    [
        "sum(x - mu)^2 + sum(y)^2 * sum(x * y)",
        "prod(x + 1)^theta / prod(factorial(y))",
        "sum((x - mean(x))^2) / sum(log(z))^2",
        "max(abs(x - mu)) + sort(z)[2] - x[1] + median(y)",
        "count(x > theta) / n",
    ],
)
def test_a_key_is_right_and_twice_it_is_not(formula):
    [key] = keys_of(run_of(f"formula a = {formula}"))
    assert [judge(text, key).status for text in (key.text, f"2*({key.text})")] == ["correct", "incorrect"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a = sum(x * z)", "different sizes"),
        ("a = at(sum(x * y), x=[1, 2])", "values of y"),
        ("a = at(sum(x * y), x=[1, 2], y=[1, 2, 3])", "cannot have"),
        ("a = at(sum(x), n=3)", "size of x"),
        ("a = at(sum(x), x=3)", "list of values"),
        ("a = diff(sum(x), x)", "no derivative"),
        ("a = solve(sum(1 / (x + theta)) == 1, theta)", "cannot be brought out"),
        ("a = sort(x)[n + 1]", "no position"),
        ("symbol w[theta]", "must be a count"),
        ("formula a = x - mean(x)", "outside every sum"),
    ],
)
def test_misuse_is_named(line, message):
    with pytest.raises(StudykitError, match=message):
        keys_of(run_of(line))


@pytest.mark.parametrize("typed", ["-1/(3mean(ln x))", "-1/(3avg(ln x))", "-n/(3Sum(ln x))"])
def test_a_coefficient_may_touch_a_statistic_s_name(typed):
    assert studykit.mark(typed, "-n/(3*sum(log(x)))", "formula", "0 < x < 1", sample="x").status == "correct"


def test_verify_tells_statistics_apart():
    run = run_of("formula a = sum((x - mean(x))^2)\nb = sum(x^2) - n * mean(x)^2\nc = sum(x^2) - mean(x)^2")
    assert [agree(run.values[name], run, run.script.answers[0]) for name in "bc"] == [True, False]


def test_slips_and_follow_through():
    run = run_of(
        "formula hat = n / sum(log(1 + x))\nslip hat = 1 / hat: Upside down.",
        "number estimate = at(hat, x=[1, 3])",
    )
    hat, estimate = keys_of(run)
    assert judge("Σ ln(1+x_i)/n", hat).message == "Upside down."
    earlier = [(hat, "1/ln(1 + xbar) + 0*Σ x_i + x_(1) - min(x)")]
    assert follow_through(f"{1 / math.log(3):.4f}", estimate, run, earlier).follows
    assert not follow_through("0.5000", estimate, run, earlier).follows


def test_an_unclear_scope_shows_both_readings():
    verdict = studykit.mark("Σ(x_i)^2", "sum(x^2)", "formula", sample="x")
    assert verdict.status == "invalid"
    assert r"{x}_{i}\right)}^{2}$" in verdict.message and "{x}_{i}^{2}$" in verdict.message


@pytest.mark.parametrize("name", ["d", "g", "p", "s", "t", "u", "a", "time", "Y"])
def test_any_name_serves_for_a_sample(name):
    key = f"sqrt(n) * log(2) * exp(1) * abs(2) * prod({name}) * max({name}) / sum({name}^2)"
    typed = f"sqrt(n) log(2) exp(1) abs(2) {name}_(n) (Π {name}_i)/Σ{name}_i^2"
    marked = (
        studykit.mark(text, key, "formula", sample=name) for text in (typed, typed.replace("_(n)", "_(1)"))
    )
    assert [verdict.status for verdict in marked] == ["correct", "incorrect"]


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("sum((x - sum(x*y)/sum(y^2)*y)^2)", "correct"),
        ("Σ(x_i - Σx_j y_j/Σy_j^2 * y_i)^2", "correct"),
        ("Σ(x_i - Σx_i y_i/Σy_i^2 * y_i)^2", "invalid"),
        ("sum((x - sum(x*y)/sum(y^3)*y)^2)", "incorrect"),
    ],
)
def test_an_observation_after_an_inner_sum_may_belong_to_the_outer_one(typed, status):
    assert studykit.mark(typed, "sum(x^2) - sum(x*y)^2/sum(y^2)", "formula", sample="x, y").status == status
