"""Keys frozen from small scripts. Expected values are worked by hand or with the standard library."""

import json
from fractions import Fraction
from statistics import NormalDist

import pytest

import studykit
from studykit.errors import ExpressionError
from studykit.expr.run import start
from studykit.expr.script import Script
from studykit.marking.follow import follow_through
from studykit.marking.freeze import agree, freeze
from studykit.marking.judge import judge, preview
from studykit.marking.key import Tolerance, choice_text
from studykit.marking.kinds.registry import key_from_json
from studykit.stats.laws.continuous import Beta
from studykit.stats.laws.multivariate import Dirichlet

FILLS = "x = [502.1, 498.7, 504.4, 503.2, 499.9, 505.3, 501.8]"  # mean 502.2, s 2.35655, t 2.46999, p 0.04846
T_TEST = (
    "xbar = mean(x)\nse = sd(x) / sqrt(7)\nnumber t = (xbar - 500) / se\n"
    "slip se = sd(x): Divide by the root of n.",
    "probability p = 2 * StudentT(6).sf(abs(t))\nslip p = p / 2: One tail.\n"
    'choice d = {"Reject": p <= 0.05, "Retain": p > 0.05}',
    "interval ci = [xbar - 2.447 * se, xbar + 2.447 * se]",
)
SYMBOLS = "symbol theta, s in (0, inf)\nsymbol n in integers(1, inf)\nsymbol k in integers(0, n)\nsymbol z"
EVERY_KIND = [
    "number a = sqrt(2) * 10^9",
    "number a = 1/3 exactly",
    "number a = sqrt(2) exactly",
    "number a = 1/7 decimals 8",
    "integer a = factorial(30)",
    "probability a = 2^(-100)",
    "interval a = [1000.001, 1000.002]",
    "interval a = [sqrt(3), inf]",
    "list a = [1, 234, 1/3]",
    "list a = [5]",
    "matrix a = [[1, 1/3], [0, -2], [5, 6]]",
    "matrix a = [[1], [2]]",
    "matrix a = [[n / theta^2, 0], [1 / 3, 2 * n / theta]]",
    "list a = [n / theta - s, log(theta)]",
    "interval a = [s - 1.96 / sqrt(n), s + 1.96 / sqrt(n)]",
    "set a = {1, 3}",
    "set a = {0.5, 1/3}",
    "set a = {j in 1..5: j > 9}",
    "set a = {j in 1..50: j > 9 and j != 20}",
    "set a = {z: abs(z) > sqrt(3)}",
    "set a = {theta: theta <= 2}",
    "set a = {n: n > 3}",
    "formula a(theta) = gamma(theta + 1) * exp(-theta) / sqrt(2 * pi) + Normal(0, 1).upper(0.025)",
    "formula a(theta) = theta^n * exp(-theta * s) up to factor",
    "formula a(k) = binomial(n, k) / 2^n",
    "formula a(z) = Normal(0, 1).cdf(z)",
    "formula a(theta) = 3",
    "formula a(z) = Laplace(0, 1).cdf(z) + max(z, 1)",
    "distribution a = Gamma(n + 1, s)",
    "distribution a = Normal(1/3, sqrt(2))",
    "distribution a = Finite([0, 1, 3], [0.2, 0.3, 0.5])",
    "distribution a = Dirichlet([3, 1/2, sqrt(2)])",
    "distribution a = Dirichlet([n + 1, s, 2])",
    "distribution a = Hypergeometric(20, 5, 4)",
    'choice a = {"2": false, "1": true}',
    'choices a = {"a, b": true, "$x > 1$; or not": true, "c": false}',
    'choices a = {"yes": false, "no": false}',
]


def frozen(given, *parts):
    run = start(Script((given, 1), [(part, 10 * number) for number, part in enumerate(parts, 1)]), "seed")
    return run, *(freeze(run, answer) for answer in run.script.answers)


def statuses(key, *typed):
    return [judge(text, key).status for text in typed]


@pytest.mark.parametrize("line", EVERY_KIND)
def test_a_key_survives_json_and_its_text_marks_correct(line):
    run, key = frozen(SYMBOLS, line)
    assert key_from_json(json.loads(json.dumps(key.to_json(), allow_nan=False))) == key
    assert judge(key.text, key).status == studykit.mark(key.text, key.text, key.kind).status == "correct"
    assert agree(run.values["a"], run, run.script.answers[0])


def test_an_information_matrix_holds_formulas():
    run, key = frozen(
        SYMBOLS, "v = theta^2\nmatrix a = [[n / v, 0], [0, 2 * n / v]]\nslip v = theta: Square it."
    )
    assert key.form == "a 2 by 2 matrix in n, theta, as [a, b; c, d]"
    assert statuses(key, "n/θ² diag(1, 2)", "diag(n/θ², n/θ²)", "[n/θ², 2n/θ²]") == [
        "correct",
        "incorrect",
        "invalid",
    ]
    assert judge("[n/θ, 0; 0, 2n/θ]", key).message == "Square it."
    assert not agree(run.values["a"][::-1], run, run.script.answers[0])


def test_a_z_table_is_an_honest_route():
    _, key = frozen("", "probability p = Normal(100, sd=15).sf(141)")  # z = 2.7333, exact area 0.003135
    assert statuses(key, "0.00313", "0.0032", "1 - Phi(2.73)") == ["correct"] * 3
    assert statuses(key, "0.0035", "0.0028") == ["incorrect"] * 2


def test_a_table_of_zeros_is_no_route():
    _, key = frozen("", "probability p = Normal(0, 1).sf(5.8)")
    assert statuses(key, f"{NormalDist().cdf(-5.8):.3g}", "0", "0.0000") == [
        "correct",
        "incorrect",
        "incorrect",
    ]


def test_a_sample_size_may_use_a_tabled_critical_value():
    _, key = frozen("", "integer n = ceil((Normal(0, 1).upper(0.005) * 10)^2)")
    assert statuses(key, "664", "666", "665", "663") == ["correct", "correct", "incorrect", "incorrect"]


def test_rounded_steps_pass_and_slips_are_explained():
    _, t, p, *_ = frozen(FILLS, *T_TEST)
    assert statuses(t, "2.47", "2.2/0.89", "2.2/(2.36/2.65)") == ["correct"] * 3
    assert statuses(t, "2.2/(2.18/sqrt(7))", "2/0.891") == ["incorrect"] * 2  # divisor n; a mean of 502
    assert judge("0.934", t).message == "Divide by the root of n."
    assert judge("0.0242", p).slip == 0


def test_a_typed_answer_cannot_use_the_steps_or_the_engine():
    _, t, *_ = frozen(FILLS, *T_TEST)
    assert statuses(t, "t", "(xbar - 500)/se", "mean(x)", "t_test(x, mu=500).statistic") == ["invalid"] * 4


def test_interval_ends_are_judged_against_the_half_width():
    *_, ci = frozen(FILLS, *T_TEST)
    assert statuses(ci, "(500.02, 504.38)", "502.2 ± 2.18", "502.2 ± 1.75") == [
        "correct",
        "correct",
        "incorrect",
    ]
    assert statuses(ci, "(500, 504)") == ["invalid"]
    assert ci.precision == "to 2 decimal places"


def test_a_slip_that_would_be_accepted_is_dropped():
    _, key = frozen("", "number a = 100\nslip a = 100.1: Close.\nslip a = 1/0: Stuck.\nslip a = 90: Far.")
    assert ([slip.message for slip in key.slips], key.dropped) == (["Far."], (11, 12))
    wide = key.with_tolerance(Tolerance("relative", 0.2))
    assert (wide.slips, statuses(wide, "119", "121")) == ((), ["correct", "incorrect"])


def test_follow_through_says_so_and_stays_incorrect():
    run, t, p, d, ci = frozen(FILLS, *T_TEST)
    verdict = follow_through("0.386", p, run, [(t, "0.934")])
    assert (verdict.status, verdict.follows) == ("incorrect", True)
    assert not follow_through("0.5", p, run, [(t, "0.934")]).follows
    assert not follow_through("0.386", p, run, [(t, "2.47")]).follows
    assert follow_through("Retain", d, run, [(t, "0.934"), (p, "0.386")]).follows
    assert follow_through("502.2 ± 5.77", ci, run, [(t, "0.934")]).follows  # the same wrong standard error


def test_a_follow_line_carries_an_answer_that_the_key_passes_by():
    run, v, best, least = frozen(
        "symbol w",
        "formula V(w) = 4 * w^2 + 9 * (1 - w)^2",
        "number best = 9 / 13\nfollow best = solve(diff(V, w) == 0, w)",
        "number least = 36 / 13\nfollow least = at(V, w=best)\nfollow least = 4 * best",
    )
    unsquared = (v, "2w^2 + 3(1-w)^2")  # Least at w = 3/5, where it is 6/5.
    assert follow_through("0.600", best, run, [unsquared]).follows
    assert follow_through("1.20", least, run, [unsquared, (best, "0.600")]).follows
    assert follow_through("2.00", least, run, [(best, "0.500")]).follows  # By its second line.
    assert not follow_through("0.610", best, run, [unsquared]).follows
    assert not follow_through("0.600", best, run, [(v, v.text)]).follows


def test_a_right_formula_stands_though_the_answer_before_it_was_wrong():
    run, c, f, y = frozen("symbol u", "number c = 3", "formula f(u) = c * u", "number y = c + at(f, u=10)")
    assert follow_through("35", y, run, [(c, "5"), (f, "3u")]).follows
    assert not follow_through("37", y, run, [(c, "5"), (f, "3u")]).follows


def test_a_conclusion_cannot_follow_from_a_mistake_that_a_right_answer_has_passed():
    run, t, p, verdict = frozen(
        "",
        "number t = 2.5",
        "number p = 1 - Normal(0, 1).cdf(t)",
        'choice verdict = {"Reject": p < 0.05, "Retain": p >= 0.05}',
    )
    assert follow_through("Retain", verdict, run, [(t, "1.00"), (p, "0.159")]).follows
    assert not follow_through("Retain", verdict, run, [(t, "1.00"), (p, "0.00621")]).follows


def test_a_follow_line_has_room_for_the_rounding_that_the_key_s_steps_have():
    run, _, y = frozen(
        "symbol u",
        "formula f(u) = exp(5 * sqrt(u))",
        "r = sqrt(2)\nnumber y = exp(5 * r)\nfollow y = at(f, u=2)",
    )
    f = freeze(run, run.script.answers[0])
    assert follow_through("281.5", y, run, [(f, "exp(4 sqrt(u))")]).follows  # e^(4 * 1.41), for 286.2.
    assert not follow_through("275.0", y, run, [(f, "exp(4 sqrt(u))")]).follows


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("number b = 2\nfollow c = a", "names a step"),
        ("b, c = [1, 2]\nnumber d = b\nfollow b = a", "names a step"),
        ("number b = 2\nnumber c = 2\nfollow b = c", "c is not yet set"),
        ("number b = 2\nfollow b = randint(1, a)", "random draw"),
    ],
)
def test_a_follow_line_that_cannot_stand_for_a_step_is_refused(lines, message):
    with pytest.raises(ExpressionError, match=message):
        frozen("", "number a = 1", lines)


def test_rounding_that_grows_from_an_accepted_answer_is_correct():
    run, a, b = frozen("", "number a = 1000/3", "number b = a - 330")
    assert judge("3", b).status != "correct"
    assert follow_through("3.3", b, run, [(a, "333.3")]).status == "correct"


@pytest.mark.parametrize("z", ["0.31", "1.645", "2.576", "3.29", "3.58", "3.72"])
def test_a_key_for_one_number_accepts_all_that_the_whole_key_does(z):
    run, p, t = frozen("", f"probability p = Normal(0, 1).sf({z} * sqrt(2) / 1.41)", "number t = 30 * p")
    for key, answer in zip((p, t), run.script.answers, strict=True):
        for edge in (edge for band in key.components[0].bands for edge in band):
            assert freeze(run, answer, number=edge).components[0].accepts(edge)


def test_a_wrong_value_may_be_carried_on_with_more_digits_than_were_written():
    parts = [("number c = 60.085", 2), ("probability p = ChiSquared(7).sf(c / 10)", 3)]
    run = start(Script(("", 1), parts), "")
    c, p = (freeze(run, answer) for answer in run.script.answers)
    assert follow_through("0.425", p, run, [(c, "70.3")]).follows  # From 70.336. 70.3 itself gives 0.426.
    assert not follow_through("0.430", p, run, [(c, "70.3")]).follows


def test_formulas_sets_and_laws_follow_through():
    run, f, g, law, m, region, count = frozen(
        SYMBOLS,
        "formula f(theta) = theta^2\nformula g(theta) = diff(f, theta)",
        "distribution law = Beta(2, 3)\nnumber m = law.mean",
        "set R = {j in 1..5: j > 3}\ninteger c = len(R)",
    )
    assert follow_through("3θ²", g, run, [(f, "theta^3")]).follows
    assert follow_through("0.6", m, run, [(law, "beta(3, 2)")]).follows
    assert follow_through("3", count, run, [(region, "j >= 3")]).follows
    assert not follow_through("4", count, run, [(region, "j >= 3")]).follows


def test_sets_are_compared_within_their_variable_s_domain():
    _, top, tails, low = frozen(
        SYMBOLS,
        "set a = {j in 0..10: j > 8}\nset b = {z: abs(z) > Normal(0, 1).upper(0.05)}\n"
        "set c = {theta: theta < 2}",
    )
    assert statuses(top, "x >= 9", "{9, 10}", "x > 9") == ["correct", "correct", "incorrect"]
    assert statuses(tails, "|z| >= 1.645", "|z| > 1.65", "|z| > 1.96") == ["correct", "correct", "incorrect"]
    assert statuses(low, "θ < 2", "(0, 2)", "[0, 2]", "(1, 2)") == ["correct"] * 3 + ["incorrect"]


def test_a_range_in_words_answers_a_set_of_reals():
    _, loose, strict = frozen(
        SYMBOLS, "set a = {theta: 0.25 < theta < 0.7}\nset b = {theta: 0.25 < theta <= 0.7} exactly"
    )
    typed = ("0.25 to 0.7", "between 0.25 and 0.7", "0.25 to 0.8")
    assert statuses(loose, *typed) == ["correct", "correct", "incorrect"]
    assert statuses(strict, *typed) == ["invalid", "invalid", "incorrect"]
    assert "ends are included" in judge(typed[0], strict).message
    assert preview(typed[0], loose) != ""


def test_a_dirichlet_answer_has_slips_a_verify_and_follow_through():
    run, law, means = frozen(
        "",
        "distribution law = Dirichlet([3, 5, 2])\nslip law = Dirichlet([2, 4, 1]): Add the prior.",
        "list means = law.mean",
    )
    assert law.display == r"$\text{Dirichlet}(3, 5, 2)$"
    assert preview("Dir(3,5,2)", law) == r"\operatorname{Dirichlet}\left(3, 5, 2\right)"
    assert judge("Dir(2, 4, 1)", law).message == "Add the prior."
    assert follow_through("0.25, 0.25, 0.5", means, run, [(law, "Dir(1, 1, 2)")]).follows
    others = [Dirichlet([3, 5, 2 + 1e-12]), Dirichlet([3, 2, 5]), Dirichlet([3, 7]), Beta(3, 7)]
    assert [agree(other, run, run.script.answers[0]) for other in others] == [True, False, False, False]


def test_choice_text_is_safe_from_labels_that_look_like_numbers():
    _, key = frozen("", 'choice a = {"2": false, "1": true}')
    assert (
        statuses(key, choice_text(key, [1]), choice_text(key, [0]), "1", "2") == ["correct", "incorrect"] * 2
    )


@pytest.mark.parametrize(
    ("line", "same", "different"),
    [
        ("number a = 1/3", "0.3333334", "0.3334"),
        ("probability a = 10^(-20)", "1e-20", "0"),
        ("list a = [1, 0]", "[1, 1e-16]", "[1, 0, 0]"),
        ("formula a(theta) = theta^2 up to factor", "s * theta^2", "theta^2 + s"),
        ("formula a(theta) = theta / 3", "theta - 2 * theta / 3", "0.3333 * theta"),
        ("set a = {n: n > 3 and n < 6}", "{4, 5}", "{4}"),
        ("set a = {z: z > 1}", "{z: z^3 > 1}", "{z: z > 1.001}"),
        ("distribution a = ChiSquared(6)", "Gamma(3, 1/2)", "Gamma(3, 0.5001)"),
        ("distribution a = Exponential(theta)", "Gamma(1, theta)", "Gamma(2, theta)"),
        ('choice a = {"Yes": true, "No": false}', '"Yes"', '"No"'),
    ],
)
def test_agreement_is_tight(line, same, different):
    run, _ = frozen(SYMBOLS, f"{line}\nverify {same}\nverify {different}")
    (answer,) = run.script.answers
    assert [agree(run.value_of(step), run, answer) for step in answer.verifies] == [True, False]


@pytest.mark.parametrize(
    "line",
    ["number a = [1, 2]", "integer a = 1/2", "interval a = 3", "number a = theta", "formula a = Normal(0, 1)",
     "distribution a = 3", 'choice a = {"x": true, "y": true}',
     "formula a(q) = theta", "formula a = [theta, s]"],
)  # fmt: skip
def test_an_answer_of_the_wrong_kind_names_its_line(line):
    with pytest.raises(ExpressionError) as caught:
        frozen(SYMBOLS, line)
    assert caught.value.line == 10


def test_an_exact_fraction_is_shown_as_one():
    _, key = frozen("", "probability a = 15/128 + 1/3 exactly")
    assert Fraction(key.text) == Fraction(173, 384)
    assert statuses(key, "346/768", "0.451") == ["correct", "invalid"]


def test_numbers_inside_a_short_list_may_be_rounded():
    _, key = frozen(
        "rates = [1, 4]",
        "like = rates^4 * exp(-rates) / 24\nprobability p = like[1] / (like[1] + like[2])",
    )
    # Exactly 0.072752. With 0.368 and 0.0183 the likelihoods are 0.015333 and 0.1952, giving 0.07283.
    assert statuses(key, "0.0728", "0.0729", "0.0730", "0.0745") == ["correct"] * 3 + ["incorrect"]
