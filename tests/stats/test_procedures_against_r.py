"""The procedures on data, against R 4.5.3 to a relative 1e-9."""

import json
from pathlib import Path

import numpy as np
import pytest

from studykit import stats as s

CASES = Path(__file__).parent.parent / "cases" / "r-results.jsonl"
ROWS = {row["id"]: row for row in map(json.loads, CASES.read_text(encoding="utf-8").splitlines())}
ROUTES = {}


def answers(*ids):
    return lambda route: ROUTES.update(dict.fromkeys(ids, route))


def pick(result, *names, **renamed):
    return {key: getattr(result, name) for key, name in ({n: n for n in names} | renamed).items()}


@answers("describe-precip")
def _(x):
    moments = {"skewness": s.skewness(x), "kurtosis": s.kurtosis(x)}
    return {"mean": s.mean(x), "var": s.var(x), "var_n": s.var(x, ddof=0), "median": s.median(x), **moments}


@answers("quantile-types")
def _(x, probs):
    return {f"type{kind}": s.quantile(x, probs, type=kind) for kind in (1, 6, 7)}


@answers("t-one-sample", "t-pooled")
def _(x, level, y=None, mu0=0):
    return pick(s.t_test(x, y, mu=mu0, pooled=bool(y), level=level), "df", "se", "p", "ci", t="statistic")


@answers("variance-interval")
def _(x, level):
    return pick(s.var_interval(x, level=level), "ci", s2="estimate")


@answers("variance-ratio")
def _(x, y, level):
    return pick(s.var_test(x, y, level=level), "statistic", "df", "p", "ci")


@answers("power-z-greater")
def _(mu0, mu1, sigma, n, alpha, target):
    power = s.z_power(mu1 - mu0, sigma, n, alpha=alpha, alternative="greater", mu=mu0)
    size = s.z_sample_size(mu1 - mu0, sigma, target, alpha=alpha, alternative="greater")
    return pick(power, "cutoff", "power", "type2") | pick(size, "n_real", n_needed="n")


@answers("power-t-one-sample")
def _(n, delta, sd, alpha):
    return pick(s.t_power(delta, sd, n, alpha=alpha), "power", power_near_tail_only="near_tail")


@answers("power-t-two-sample")
def _(n, delta, sd, alpha):
    return pick(s.t_power(delta, sd, n, alpha=alpha, groups=2), "power")


@answers("sample-size-t")
def _(delta, sd, alpha, target):
    return pick(s.t_sample_size(delta, sd, target, alpha=alpha, groups=2), "n_real", n_needed="n")


@answers("sample-size-proportions")
def _(p1, p2, alpha, target):
    return pick(s.prop_sample_size(p1, p2, target, alpha=alpha, groups=2), "n_real", n_needed="n")


@answers("binomial-two-sided")
def _(x, n, p0, level):
    return pick(s.binom_test(x, n, p0, level=level), "p_minlike", "ci", p_doubled="p")


@answers("binomial-zero-successes")
def _(x, n, p0, level):
    return {"p": s.binom_test(x, n, p0, alternative="less").p, "ci": s.binom_test(x, n, level=level).ci}


@answers("proportion-score")
def _(x, n, p0, level):
    plain, corrected = (s.prop_test(x, n, p0, level=level, correct=c) for c in (False, True))
    return pick(plain, "p", "ci", statistic="chisq") | pick(corrected, p_corrected="p", ci_corrected="ci")


@answers("two-proportions")
def _(x, n, level):
    return pick(s.prop_test(x, n, level=level), "p", "ci", statistic="chisq")


@answers("sign-test")
def _(x, m0):
    return pick(s.sign_test(x, mu=m0), "p", "p_greater", s="statistic", n_used="n")


def three_p_values(test, *samples, **options):
    return {
        "p_normal_corrected": test(*samples, method="normal", correct=True, **options).p,
        "p_normal": test(*samples, method="normal", **options).p,
        "p_exact": test(*samples, **options).p,
    }


@answers("signed-rank-ties-sleep", "signed-rank-ties-women", "signed-rank-decimal-ties")
def _(d=None, x=None, m0=0):
    return {"w_plus": s.signed_rank(d or x, mu=m0).statistic} | three_p_values(s.signed_rank, d or x, mu=m0)


@answers("rank-sum-ties", "rank-sum-ties-large")
def _(x, y):
    return pick(s.rank_sum(x, y), "u", w="statistic") | three_p_values(s.rank_sum, x, y)


@answers("ks-one-greater")
def _(x, mean, sd):
    return pick(s.ks_test(x, s.Normal(mean, sd=sd), alternative="greater"), "p", d_plus="statistic")


@answers("ks-one-uniform-120", "ks-two-sample-ties")
def _(x, y=None):
    return pick(s.ks_test(x, y or s.Uniform(0, 1)), "p", "p_limit", d="statistic")


@answers("chisq-fit")
def _(counts, probs):
    return pick(s.chisq_test(counts, probs), "statistic", "df", "p")


@answers("chisq-2x2")
def _(table):
    yates = pick(s.chisq_test(table, correct=True), statistic_yates="statistic", p_yates="p")
    return (
        pick(s.chisq_test(table), "statistic", "df", "p")
        | yates
        | {"p_fisher": s.fisher_test(table).p_minlike}
    )


@answers("anova-balanced")
def _(y, group):
    return pick(s.anova(y, group), "ss_between", "ss_within", "df", "p", f="statistic")


@answers("lm-cars", "lm-longley", "lm-hat-values")
def _(X, y, level=0.95):
    names = (
        "coef",
        "se",
        "t",
        "p",
        "ci",
        "sigma",
        "rss",
        "r2",
        "adj_r2",
        "f",
        "hat",
        "fitted",
        "residuals",
        "cov",
    )
    return pick(s.lm(y, X, level=level), *names, df_resid="df")


@answers("lm-origin-sandwich")
def _(x, y):
    fit = s.lm(y, x, intercept=False)
    return {"slope": fit.coef[0], "se_hc0": fit.sandwich_se[0]}


@answers("lm-predict-cars", "lm-predict-mtcars")
def _(X, y, x0, level):
    return pick(s.lm(y, X).predict(x0, level), "fit", "se_mean", "mean_ci", "prediction_interval")


@answers("lm-nested-f")
def _(X, y, keep):
    test = s.nested_f(s.lm(y, [row[:keep] for row in X]), s.lm(y, X))
    return pick(test, "rss_reduced", "rss_full", "df", "p", f="statistic")


@answers("correlation-two-slopes")
def _(x, y, level):
    slopes = {"slope_y_on_x": s.lm(y, x).coef[1], "slope_x_on_y": s.lm(x, y).coef[1]}
    return pick(s.cor_test(x, y, level=level), "r", "p", "ci") | slopes


@answers("permutation-unbalanced", "permutation-sign-flip")
def _(x=None, y=None, d=None):
    test = s.permutation_test(x or d, y)
    return pick(test, "relabellings", "p_greater", "p_less", "p_abs", observed="statistic", p_doubled="p")


@answers("bootstrap-ideal-median")
def _(x):
    return pick(s.ideal_bootstrap(x, "median"), "bias", "se")


@pytest.mark.parametrize("case", ROUTES)
def test_agrees_with_r(case):
    found = ROUTES[case](**ROWS[case]["inputs"])
    for name, expected in ROWS[case]["expected"].items():
        np.testing.assert_allclose(np.array(found[name], float), expected, rtol=1e-9, err_msg=name)
