"""Wrong answers that the author did not foresee. Each is worked out here as a student would."""

from math import exp, log, log10, sqrt
from pathlib import Path

import pytest
from scipy import stats

from studykit.audit.templates import check_template
from studykit.content.model import DeckFile
from studykit.content.reader import parse_item
from studykit.marking.diagnosis import causes, explain
from studykit.marking.judge import judge
from studykit.problems.generate import draw, replay
from studykit.problems.steps import stages


def item(lines):
    return parse_item(
        f"## P\nQ: Work it out.\n```answer\n{lines}\n```\n", DeckFile(Path("a.md"), "d", "a", Path())
    )


def told(lines, typed):
    variant, run = draw(item(lines), 1)
    verdict = explain(typed if isinstance(typed, str) else f"{typed:.4g}", variant.parts[0].keys[-1], run, ())
    assert verdict.status == "incorrect"
    return verdict.message


T = "n = 11\nse = 3.7 / sqrt(n)\nt = (52.3 - 50) / se\nprobability p = 2 * StudentT(n - 1).sf(t)"
t = 2.3 / (3.7 / sqrt(11))
HALF_LIFE = "rate = 0.37\nnumber h = log(5) / rate"
MLE = "symbol n, t in (0, inf)\nformula m = (n + 3) / (7 * t)"
PIVOT = (
    "a = ChiSquared(2 * 7).quantile(0.025)\nb = ChiSquared(2 * 7).upper(0.025)\n"
    "interval ci = [30.34 / b, 30.78 / a]"
)
LOGGED = "interval ci = [exp(-1 - 0.49), exp(-1 + 0.49)]"
REGION = "symbol x in (-inf, inf)\nset R = {x: x > 3.17}"
INTERVAL = "z = Normal(0, 1).upper(0.05 / 2)\ninterval ci = [17.3 - z * 2.3, 17.3 + z * 2.3]"


@pytest.mark.parametrize(
    ("lines", "typed", "words"),
    [
        (T, stats.t.sf(t, 10), "one tail is counted where there are two"),
        (T, 2 * stats.norm.sf(t), "normal distribution stands in"),
        (T, 2 * stats.t.sf(2.3 / (3.7 / 11), 10), "square root is left out, at the step"),
        (T, 2 * stats.t.sf(2.3 / 3.7, 10), "the division by $3.317$ is left out"),
        (T, 1 - 2 * stats.t.sf(t, 10), "complement"),
        (HALF_LIFE, 5 / 0.37, "a logarithm is left out"),
        (HALF_LIFE, log10(5) / 0.37, "base 10"),
        (HALF_LIFE, 0.37 / log(5), "upside down"),
        (HALF_LIFE, -log(5) / 0.37, "a sign is wrong"),
        ("probability p = Poisson(3.1).sf(4)", stats.poisson.sf(3, 3.1), "boundary"),
        ("probability p = 1 - exp(-0.7)", exp(-0.7), "subtraction from 1"),
        (
            "p0 = 0.3\np1 = 0.45\nnumber se = sqrt(p0 * 17)",
            sqrt(0.45 * 17),
            "$0.45$ is used where $0.3$ belongs",
        ),
        (MLE, "7t/(n+3)", "upside down"),
        (MLE, "n/(7t)", "the term $3$ is left out"),
        (MLE, "5(n+3)/t", "right except for a factor that is just a number"),
        (INTERVAL, "17.3 +- 3.783", "for one tail in place of two"),
        (INTERVAL, "17.3 +- 5.555", "The centre is right, but the interval is too wide"),
        ("distribution d = Gamma(7, 13)", "Gamma(7, 29)", "Look again at the second parameter"),
        (
            PIVOT,
            f"{30.34 / stats.chi2.isf(0.025, 7):.4g}, {30.78 / stats.chi2.ppf(0.025, 7):.4g}",
            "the factor $2$ is left out",
        ),
        (LOGGED, "-1.49, -0.51", "left on the log scale"),
        ("number s = sqrt(3.1^2 + 4.7^2 + 0.9)", sqrt(3.1**2 + 4.7**2) + sqrt(0.9), "term by term"),
        ("number v = Gamma(7, 3).var", sqrt(7) / 3, "standard deviation is used in place of the variance"),
        ("number c = 3.3 * Normal(0, 1).upper(0.005)", 3.3 * 1.96, "the one for 95%"),
        ("symbol t in (0, inf)\nformula d = diff(5 * log(t) - 7 * t, t)", "5/t + 7", "should be subtracted"),
        (REGION, "x < 3.17", "which side"),
        (HALF_LIFE, 4.43, "That is close"),
        ("list v = [3, 5, 11]", "3, 17, 11", "entry 2"),
    ],
)
def test_a_usual_mistake_is_named(lines, typed, words):
    assert words in told(lines, typed)


def test_no_cause_is_asserted_where_two_fit():
    message = told("z = 1.3\nprobability p = Normal(0, 1).cdf(z)", stats.norm.sf(1.3))
    assert message.startswith("More than one mistake") and "sign" in message and "wrong side" in message


def test_a_short_number_is_not_enough_to_assert_a_cause():
    assert told("number a = 7 + 13", "7").startswith("Check whether the term $13$ is left out")
    assert told("number a = 7.123 + 13.4", "7.123").startswith("That is what comes out")


def test_a_class_s_causes_hold_no_number_of_one_paper():
    def found(a, b):
        variant, run = draw(item(f"number y = {a} + {b} / 7"), 1)
        return causes(f"{a:.5g}", variant.parts[0].keys[0], run)

    assert found(12.345, 31) == found(23.456, 57) == ["a term is left out"]


def test_a_term_that_is_a_list_is_not_called_the_term():
    assert "a term is left out" in told("number y = sum(([3.1, 4.7, 9.2] + [1.3, 2.9, 7.7])^2)", 116.34)


def test_one_mistake_is_not_listed_as_two():
    assert told("h = 0.3719\nnumber v = 23 * (1 - h)", 23 * 0.3719).startswith("That is what comes out")


def test_a_root_of_the_sample_size_that_is_left_out_is_one_mistake():
    assert "More than one" not in told("n = 7\nse = 3.7 / sqrt(n)\nnumber t = 2.3 / se", 2.3 / 3.7)


def test_a_diagnosis_keeps_the_key_back():
    assert "4.317" not in told("a = 4.317\nb = 0\nnumber c = b - (0 - a)", "-4.317")
    assert "0.317" not in told("a = 0.317\nnumber c = a", "0.683")


@pytest.mark.parametrize(
    ("lines", "shown"),
    [
        ('x = [2, 3]\nw = [5, 7]\nstep a "A" = sum(x * w)', r"$2 \cdot 5 + 3 \cdot 7$"),
        ('x = 1..40\nstep a "A" = sum(x^2)', r"$1^{2} + 2^{2} + \ldots + 40^{2}$"),
        ('M = [[1, 2], [3, 4]]\nstep a "A" = M[2, 1] / 7', r"$\frac{3}{7}$"),
        ('step a "A" = ChiSquared(2 * 4).sf(3)', r"$P\left({\chi^{2}}_{8} > 3\right)$"),
        ('symbol t in (0, 1)\nstep a "A" = integral(t^2, t, 0, 1)', r"$\int_{0}^{1} t^{2} \, dt$"),
        ('symbol t in (0, 9)\nstep a "A" = solve(2 * t == 3, t)', "Solve $2 t = 3$ for $t$."),
        ('symbol t in (0, 9)\nstep a "A" = at(diff(t^3, t), t=5)', r"$3 \cdot 5^{2}$"),
        ('step a "A" = argmax([3, 9, 4])', ""),
    ],
)
def test_a_step_s_rule_reads_as_working_and_never_as_code(lines, shown):
    variant, _ = draw(item(f"{lines}\nnumber b = a + 1"), 1)
    assert stages(variant, "b")[0].rule == shown


def test_nor_where_two_of_the_author_s_slips_fit():
    variant, _ = draw(item("a = 2\nnumber b = a + 7\nslip a = a^2: Squared.\nslip a = 2 * a: Doubled."), 1)
    message = judge("11", variant.parts[0].keys[0]).message
    assert message.startswith("More than one mistake") and "Squared." in message and "Doubled." in message


def test_nothing_is_made_up_for_an_answer_that_no_mistake_gives():
    assert told(HALF_LIFE, 61.7) == ""


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        ('step big "Big" = 1..40\nnumber s = sum(big)', "could not type the step big"),
        ('step idle "Idle" = 3\nnumber s = 4', "never asked"),
        ('step a "$\\nonesuch$" = 3\nnumber s = a + 1', "nonesuch"),
    ],
)
def test_check_finds_a_labelled_step_that_cannot_be_asked(lines, fault):
    assert any(fault in finding.message for finding in check_template(item(lines), 2).faults)


@pytest.mark.parametrize(("part", "typed", "repeated"), [(0, "86.93", False), (1, "41.27", True)])
def test_only_an_answer_to_an_earlier_part_can_be_given_again(part, typed, repeated):
    blocks = ("u = 40\nv = 1.27\nnumber first = u + v", "number second = 86.93")
    variant, _ = draw(item("\n```\nA: So.\nQ: Go on.\n```answer\n".join(blocks)), 1)
    verdict = explain(typed, variant.parts[part].keys[0], replay(variant), ())
    assert ("an earlier answer is given again" in verdict.message) == repeated
