"""Estimation, optimal tests, Bayes and detection, against R, scipy and enumeration."""

import itertools
import json
import math
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate
from scipy import stats as oracle
from sympy import Max, exp, log, sqrt

from studykit import stats as S
from studykit.errors import StatsError
from tests.stats.symbolic import a, b, k, mu, n, p, s, theta, u, x, z

CASES = Path(__file__).parents[1] / "cases" / "r-results.jsonl"
ROWS = {row["id"]: row for row in map(json.loads, CASES.read_text("utf-8").splitlines())}


def summary(law, level):
    return {
        "mean": law.mean,
        "median": law.median,
        "equal_tailed": law.interval(level),
        "hpd": law.hpd(level),
    }


def randomized(n, p0, p1, alpha):
    test = S.randomized_test(S.Binomial(n, p0), alpha)
    return {"c": test.cutoff, "power": test.power(S.Binomial(n, p1))} | vars(test)


def three_tests(x, n, p0):
    tests = [test(S.Binomial(n, p), [x], p=p0) for test in (S.lr_test, S.wald_test, S.score_test)]
    return {"statistics": [test.statistic for test in tests], "p": [test.p for test in tests]}


def beta_binomial(a0, b0, x, n, level, m=1):
    update = S.beta_binomial(S.Beta(a0, b0), x, n, m)
    law = update.posterior
    return summary(law, level) | {
        "a": law.a,
        "b": law.b,
        "mode": law.mode,
        "predictive": update.predictive.pmf(range(m + 1)),
    }


def gamma_poisson(shape0, rate0, x, level):
    update = S.gamma_poisson(S.Gamma(shape0, rate0), x)
    law = update.posterior
    return summary(law, level) | {
        "shape": law.shape,
        "rate": law.rate,
        "mode": law.mode,
        "predictive": update.predictive.pmf(range(4)),
    }


def normal_normal(mu0, tau2, sigma2, x, level):
    update = S.normal_normal(S.Normal(mu0, tau2), sigma2, x)
    return summary(update.posterior, level) | {
        "variance": update.posterior.var,
        "predictive_interval": update.predictive.interval(level),
    }


def dirichlet(alpha0, counts, level):
    law = S.dirichlet_multinomial(S.Dirichlet(alpha0), counts).posterior
    return {"alpha": law.alpha, "mean": law.mean, "equal_tailed_first": law.marginal(1).interval(level)}


def mle_gamma(x):
    fit, moments = S.mle(S.Gamma(a, b), x), S.method_of_moments(S.Gamma(a, b), x)
    return vars(fit) | dict(
        zip(("shape", "rate", "mom_shape", "mom_rate"), fit.estimate + moments.estimate, strict=True)
    )


def mle_poisson(x, level):
    fit = S.mle(S.Poisson(theta), x, level=level)
    return {
        "mle": fit.estimate,
        "wald_ci": fit.ci,
        "lr_ci": S.lr_test(S.Poisson(theta), x, level, theta=1).ci,
    }


ROUTES = {
    "randomized-binomial-test": randomized,
    "lr-wald-score": three_tests,
    "beta-binomial": beta_binomial,
    "beta-hpd-boundary": beta_binomial,
    "gamma-poisson": gamma_poisson,
    "normal-normal": normal_normal,
    "dirichlet-multinomial": dirichlet,
    "mle-gamma-rivers": mle_gamma,
    "mle-gamma-faithful": mle_gamma,
    "mle-poisson": mle_poisson,
    "tail-normal": lambda x, x_log: {"upper": S.Normal(0, 1).sf(x), "log_upper": S.Normal(0, 1).logsf(x_log)},
    "tail-chisq": lambda x, df, x_log, df_log: {
        "upper": [S.ChiSquared(d).sf(v) for v, d in zip(x, df, strict=True)],
        "log_upper": S.ChiSquared(df_log).logsf(x_log),
    },
    "tail-gamma-beta": lambda shape, rate, x, a, b, u: {
        "gamma_upper": S.Gamma(shape, rate).sf(x),
        "beta_lower": S.Beta(a, b).cdf(u),
    },
    "geometric-supports": lambda p, k: {
        "cdf_trials": S.Geometric(p).cdf(k),
        "cdf_failures": S.NegativeBinomial(1, p).cdf(k),
    },
}


@pytest.mark.parametrize("case", ROUTES)
def test_agreement_with_r(case):
    found = ROUTES[case](**ROWS[case]["inputs"])
    for name, expected in ROWS[case]["expected"].items():
        assert np.array(found[name], float) == pytest.approx(np.array(expected), rel=1e-9, abs=0), name


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (S.Poisson(theta), 1 / theta),
        (S.Binomial(5, p), 5 / (p * (1 - p))),
        (S.Geometric(p), 1 / (p**2 * (1 - p))),
        (S.Normal(0, s**2), 2 / s**2),
        (S.Normal(mu, s), ((1 / s, 0), (0, 1 / (2 * s**2)))),
        (S.Laplace(mu, 2), F(1, 4)),
        (S.Cauchy(mu, 1), F(1, 2)),
        (S.Pareto(theta, 2), 1 / theta**2),
        (S.Density(x**2 * exp(-theta * x**3), x), 1 / theta**2),
        (S.Finite([0, 1, 2], [p**2, 2 * p * (1 - p), (1 - p) ** 2]), 2 / (p * (1 - p))),
    ],
    ids=str,
)
def test_fisher_information(model, expected):
    found = S.fisher_information(model)
    assert found == expected if isinstance(found, tuple) else S.simplify(found - expected) == 0


def test_symbolic_estimation():
    assert S.score(S.Poisson(theta), k) == k / theta - 1
    assert S.cramer_rao(S.Poisson(theta), theta, n, exp(-theta)) == theta * exp(-2 * theta) / n
    assert S.mle(S.Exponential(theta), [x, s]).estimate == 2 / (x + s)
    assert S.mle(S.Uniform(0, theta), [x, s]).estimate == Max(x, s)
    assert S.method_of_moments(S.Uniform(-theta, theta), moments=[z, s]).estimate == sqrt(3 * s)
    assert S.estimator_error(S.order_statistic(S.Uniform(0, theta), n, n), theta).mse == 2 * theta**2 / (
        (n + 1) * (n + 2)
    )
    assert S.jeffreys_prior(S.Binomial(5, p)) == 1 / (sqrt(p) * sqrt(1 - p))
    assert S.newton_step(5 * log(x) - 2 * x, x, 2) == F(12, 5)
    assert S.efficiency(S.Normal(0, 2), 6) == 3


@pytest.mark.parametrize(
    "model", [S.Binomial(5, p), S.Normal(2, s), S.Normal(mu, 4), S.Beta(theta, 1), S.Gamma(3, theta)], ids=str
)
def test_the_exponential_form_multiplies_back(model):
    form, place = S.exponential_family(model, u), {"p": 0.3, "s": 1.5, "mu": 0.7, "theta": 2.5}
    point = 2 if model.discrete else 0.4
    assert S.at(form.h * form.c * exp(form.w * form.t), u=point, **place) == pytest.approx(
        S.at(model, **place).pdf(point)
    )


def test_divergences():
    f, g = oracle.gamma(3, scale=0.5), oracle.gamma(2, scale=2)
    expected = integrate.quad(lambda v: f.pdf(v) * (f.logpdf(v) - g.logpdf(v)), 0, 60)[0]
    assert S.kl_divergence(S.Gamma(3, 2), S.Gamma(2, F(1, 2))) == pytest.approx(expected)
    assert S.at(S.kl_divergence(S.Poisson(a), S.Poisson(b)), a=2, b=3) == pytest.approx(
        2 * math.log(2 / 3) + 1
    )
    assert S.kl_divergence(S.Uniform(0, 2), S.Uniform(0, 1)) == math.inf


DATA = [1.9, 0.4, 3.3, 2.2, 0.9, 7.5, 1.2, 2.8, 4.1]


@pytest.mark.parametrize(
    ("model", "family", "fixed"),
    [
        (S.Normal(mu, s), oracle.norm, {}),
        (S.Weibull(a, b), oracle.weibull_min, {"floc": 0}),
        (S.LogNormal(mu, s), oracle.lognorm, {"floc": 0}),
        (S.Cauchy(mu, s), oracle.cauchy, {}),
        (S.Logistic(mu, 1), oracle.logistic, {"fscale": 1}),
        (S.Laplace(mu, s), oracle.laplace, {}),
        (S.Pareto(a, b), oracle.pareto, {"floc": 0}),
        (S.Uniform(0, theta), oracle.uniform, {"floc": 0}),
        (S.affine(S.Exponential(theta), 1, mu), oracle.expon, {}),
    ],
    ids=lambda value: str(value) if hasattr(value, "canonical") else "",
)
def test_the_mle_is_as_likely_as_scipys(model, family, fixed):
    theirs = family.logpdf(DATA, *family.fit(DATA, **fixed)).sum()
    assert theirs - 1e-9 <= S.mle(model, DATA).loglik <= theirs + 1e-5


def test_a_large_offset_costs_no_digits():
    data = np.random.default_rng(1).normal(1e9, 2, 3000)
    for method in (S.mle, S.method_of_moments):
        assert method(S.Normal(mu, s), data).estimate == pytest.approx((data.mean(), data.var()), rel=1e-9)


def test_exact_and_boundary_estimates():
    assert S.mle(S.Normal(mu, s), [1, 2, 6]).estimate == (3, F(14, 3))
    none = S.mle(S.Bernoulli(p), [0, 0, 0])
    assert (none.estimate, none.se) == (0, None)
    assert S.mle(S.Finite([0, 1, 2], [p**2, 2 * p * (1 - p), (1 - p) ** 2]), [0, 1, 1, 2, 2]).estimate == F(
        2, 5
    )


@pytest.mark.parametrize("test", [S.lr_test, S.wald_test, S.score_test])
def test_a_test_rejects_exactly_at_the_ends_of_its_interval(test):
    for model, name in ((S.Exponential(theta), "theta"), (S.Normal(mu, s), "mu")):
        for end in test(model, DATA, 0.9, **{name: 1}).ci:
            assert test(model, DATA, **{name: end}).p == pytest.approx(0.1, rel=1e-8)


def test_the_likelihood_ratio_refits_a_nuisance_parameter():
    t = oracle.ttest_1samp(DATA, 1).statistic
    assert S.lr_test(S.Normal(mu, s), DATA, mu=1).statistic == pytest.approx(9 * math.log(1 + t**2 / 8))


tables = st.lists(st.integers(1, 6), min_size=4, max_size=4).map(lambda w: [F(v, sum(w)) for v in w])


@given(tables, tables, st.fractions(F(1, 20), F(19, 20), max_denominator=20))
def test_no_region_beats_neyman_pearson_or_the_map_rule(f0, f1, share):
    test, rule = S.neyman_pearson(f0, f1, share), S.map_rule(f0, f1, share)
    laws = [S.Finite([1, 2, 3, 4], f) for f in (f0, f1)]
    regions = [set(c) for size in range(5) for c in itertools.combinations([1, 2, 3, 4], size)]
    assert laws[0].prob(test.region) + test.gamma * laws[0].prob(test.boundary) == pytest.approx(share)
    assert all(laws[1].prob(r) <= test.power + 1e-12 for r in regions if laws[0].prob(r) <= share)
    assert rule.error == pytest.approx(min(S.decision_rule(f0, f1, r, share).error for r in regions))


@given(
    st.integers(1, 25),
    st.fractions(F(1, 10), F(9, 10), max_denominator=10),
    st.sampled_from([F(1, 20), F(1, 8), F(1, 2)]),
    st.sampled_from(["less", "greater"]),
)
def test_a_randomized_test_has_its_size_exactly(trials, chance, alpha, side):
    test = S.randomized_test(S.Binomial(trials, chance), alpha, side)
    assert 0 <= test.gamma < 1
    assert test.power(S.Binomial(trials, chance)) == alpha


def test_most_powerful_tests_of_named_laws():
    assert S.neyman_pearson(S.Normal(0, 1), S.Normal(0, 4), 0.05).power == pytest.approx(
        2 * oracle.norm.sf(oracle.norm.isf(0.025) / 2)
    )
    assert S.neyman_pearson(S.Uniform(0, 1), S.Uniform(0, 2), 0.05).power == F(21, 40)
    assert S.neyman_pearson(S.Poisson(4), S.Poisson(2), 0.05).power == pytest.approx(
        S.ump_test(S.Poisson(theta), 4, 1, 0.05, "less").power(F(1, 2))
    )
    rate = S.ump_test(S.Exponential(theta), 10, 2, 0.05)
    assert (rate.rejects, rate.power(4)) == (
        "less",
        pytest.approx(oracle.gamma(10, scale=1 / 4).cdf(oracle.gamma(10, scale=1 / 2).ppf(0.05))),
    )
    assert S.ump_test(S.Normal(2, s), 10, 4, 0.05).cutoff == pytest.approx(4 * oracle.chi2(10).isf(0.05))


@pytest.mark.parametrize(
    ("f0", "f1"),
    [
        (S.Normal(0, 1), S.Normal(2, 1)),
        (S.Normal(0, 1), S.Normal(1, 9)),
        (S.Exponential(1), S.Exponential(F(1, 3))),
        (S.Uniform(0, 2), S.Uniform(1, 4)),
        (S.Laplace(0, 1), S.Normal(1, 1)),
        (S.Poisson(2), S.Poisson(5)),
        (S.Geometric(F(1, 2)), S.Poisson(3)),
    ],
    ids=str,
)
def test_the_least_cost_is_the_area_under_the_smaller_curve(f0, f1):
    def smaller(v):
        return min(2 * 0.7 * f0.pdf(v), 5 * 0.3 * f1.pdf(v))

    if f0.discrete:
        expected = sum(map(smaller, range(80)))
    else:
        expected = integrate.quad(smaller, -30, 40, points=[-2, 0, 1, 2, 4], limit=200)[0]
    assert S.min_cost_rule(f0, f1, 0.7, 2, 5).cost == pytest.approx(expected, rel=1e-6)


def test_ties_go_to_the_null():
    assert S.ml_rule([0.5, 0.3, 0.2], [0.1, 0.3, 0.6]).region == {3}
    rule = S.ml_rule(S.Normal(0, 1), S.Normal(2, 1))
    assert (rule.cutoff, rule.decide(1), rule.decide(1.01)) == (1, 0, 1)


def test_the_general_posterior_agrees_with_the_conjugate_rules():
    counts, prior = [5, 3, 0, 2], S.Gamma(2, 3)
    for update, model, data in (
        (S.gamma_poisson(prior, counts), S.Poisson(theta), counts),
        (S.gamma_exponential(prior, DATA), S.Exponential(theta), DATA),
        (S.normal_normal(S.Normal(1, 4), 9, DATA), S.Normal(mu, 9), DATA),
        (S.beta_binomial(S.Uniform(0, 1), 2, 3), S.Bernoulli(p), [1, 0, 1]),
    ):
        assert S.posterior(update.prior, model, data) == update.posterior
        assert S.predictive(update.posterior, model) == update.predictive
        assert (
            update.posterior.mean == update.weight * update.estimate + (1 - update.weight) * update.prior.mean
        )


def test_other_priors():
    power = S.posterior(S.Gamma(2, 1), S.Beta(theta, 1), [0.5, 0.25])
    assert power.canonical() == ("Gamma", (4, pytest.approx(1 + math.log(8))))
    assert S.posterior(S.jeffreys_prior(S.Poisson(theta)), S.Poisson(theta), [2, 0, 4]) == S.Gamma(
        F(13, 2), 3
    )
    assert S.posterior(S.Pareto(2, 1), S.Uniform(0, theta), [3, 1]) == S.Pareto(4, 3)
    assert S.posterior(S.Finite([F(1, 4), F(1, 2)]), S.Binomial(3, p), 2).probs == (F(3, 11), F(8, 11))
    assert S.posterior(S.Finite([1, 2]), S.Poisson(theta), [2] * 900).mode == 2
    assert S.marginal_likelihood(S.Beta(2, 3), S.Binomial(4, p), 1) == S.BetaBinomial(4, 2, 3).pmf(1)
    assert S.predictive(S.Finite([1, 2]), S.Poisson(theta)).pmf(0) == pytest.approx(
        (math.exp(-1) + math.exp(-2)) / 2
    )
    best = S.bayes_estimate(S.Exponential(2), "absolute")
    assert (best.estimate, best.expected_loss) == pytest.approx((math.log(2) / 2,) * 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: S.mle(S.Poisson(2), [1]), "no unknown parameter"),
        (lambda: S.mle(S.Poisson(theta), []), "empty"),
        (lambda: S.mle(S.Poisson(theta), [1.5]), "1.5 is impossible"),
        (lambda: S.mle(S.Normal(mu, s), [2, 2, 2]), "no maximum"),
        (lambda: S.mle(S.Gamma(a, b), [2, 2, 2]), "no maximum"),
        (lambda: S.fisher_information(S.Uniform(0, theta)), "support"),
        (lambda: S.exponential_family(S.Cauchy(mu, 1), z), "not a one-parameter exponential family"),
        (lambda: S.lr_test(S.Poisson(theta), [1, 2], thetta=1), "Did you mean theta"),
        (lambda: S.wald_test(S.Bernoulli(p), [0, 0], p=0.5), "boundary"),
        (lambda: S.score_test(S.Poisson(theta), [1, 2], level=95, theta=1), "write 0.95"),
        (lambda: S.posterior(1 / (p * (1 - p)), S.Binomial(5, p), 0), "improper"),
        (lambda: S.beta_binomial(S.Gamma(1, 1), 1, 2), "must be a Beta"),
        (lambda: S.beta_binomial(S.Beta(1, 1), 5, 2), "cannot be 5 successes"),
        (lambda: S.ml_rule(S.Poisson(1), S.Normal(0, 1)), "both discrete"),
        (lambda: S.best_line(mean_x=0, mean_y=0, var_x=1, var_y=1, cov=2), "impossible"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(StatsError, match=message):
        call()
