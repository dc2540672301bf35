"""Other data than R's rows, on both sides of the switch from exact to floating-point arithmetic."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats as sp
from statsmodels.stats import power, proportion, weightstats

from studykit import stats as s

sides = pytest.mark.parametrize("side", ["two-sided", "less", "greater"])
STATSMODELS_SIDE = {"two-sided": "two-sided", "less": "smaller", "greater": "larger"}


def close(found, expected, rtol=1e-9):
    np.testing.assert_allclose(np.array(found, float), np.array(expected, float), rtol=rtol, atol=1e-300)


@pytest.fixture(params=[(9, 1), (40, 15), (3000, 2), (3000, 15)], ids=lambda p: f"n={p[0]},decimals={p[1]}")
def xy(request):
    n, decimals = request.param
    rng = np.random.default_rng(n + decimals)
    return rng.normal(5, 2, n).round(decimals), rng.gamma(5, 1, n).round(decimals)


def test_descriptives(xy):
    x, y = xy
    close(
        [s.mean(x), s.var(x), s.sd(x, ddof=0), s.median(x)], [x.mean(), x.var(ddof=1), x.std(), np.median(x)]
    )
    close([s.skewness(y), s.kurtosis(y), s.iqr(y)], [sp.skew(y), sp.kurtosis(y, fisher=False), sp.iqr(y)])
    close(
        [s.cov(x, y), s.cor(x, y), s.standard_error(x)],
        [np.cov(x, y)[0, 1], np.corrcoef(x, y)[0, 1], sp.sem(x)],
    )
    close([s.moment(x, 3), s.moment(x, 3, central=True)], [(x**3).mean(), sp.moment(x, 3)])
    close([s.mean(x, y), s.mode(x)], [np.average(x, weights=y), sp.mode(x).mode])
    close(s.rank(x), sp.rankdata(x))
    close(s.ecdf(x, [x[0], 5, -np.inf]), sp.ecdf(x).cdf.evaluate([x[0], 5, -np.inf]))


def test_all_nine_quantile_types(xy):
    methods = ["inverted_cdf", "averaged_inverted_cdf", "closest_observation", "interpolated_inverted_cdf"]
    methods += ["hazen", "weibull", "linear", "median_unbiased", "normal_unbiased"]
    levels = [k / 16 for k in range(17)]
    for kind, method in enumerate(methods, 1):
        close(s.quantile(xy[0], levels, type=kind), np.quantile(xy[0], levels, method=method))


@sides
def test_t_tests(xy, side):
    x, y = xy
    for ours, theirs in [
        (s.t_test(x, mu=5.1, alternative=side), sp.ttest_1samp(x, 5.1, alternative=side)),
        (s.t_test(x, y, paired=True, alternative=side), sp.ttest_rel(x, y, alternative=side)),
        (s.t_test(x, y[:7], pooled=True, alternative=side), sp.ttest_ind(x, y[:7], alternative=side)),
        (s.t_test(x, y[:7], alternative=side), sp.ttest_ind(x, y[:7], equal_var=False, alternative=side)),
    ]:
        expected = [theirs.statistic, theirs.pvalue, theirs.df, *theirs.confidence_interval()]
        close([ours.statistic, ours.p, ours.df, *ours.ci], expected)


@sides
def test_z_and_correlation(xy, side):
    x, y = xy
    ours = s.z_test(x, y, sigma=[s.sd(x), s.sd(y)], mu=0.1, alternative=side)
    expected = weightstats.ztest(x, y, 0.1, STATSMODELS_SIDE[side], usevar="unequal")
    close([ours.statistic, ours.p], expected)
    ours, theirs = s.cor_test(x, y, alternative=side), sp.pearsonr(x, y, alternative=side)
    close([ours.r, ours.p, *ours.ci], [theirs.statistic, theirs.pvalue, *theirs.confidence_interval()])


@pytest.mark.parametrize("labels", [np.array([7, -2, 3]), np.array([7, 2, 3]), np.array(["b", "c", "a"])])
def test_several_groups(xy, labels):
    x = xy[0]
    group, parts = np.resize(labels, len(x)), [x[k::3] for k in range(3)]
    for ours, theirs in ((s.anova, sp.f_oneway), (s.kruskal_test, sp.kruskal)):
        for test in (ours(x, group), ours(parts)):
            close([test.statistic, test.p], theirs(*parts))
    assert s.anova(x, group).groups == tuple(labels.tolist())


@sides
@pytest.mark.parametrize("correct", [False, True])
def test_normal_rank_tests(xy, side, correct):
    x, y = xy
    options = {"method": "normal", "correct": correct, "alternative": side}
    theirs = sp.wilcoxon((x - y).round(12), method="asymptotic", correction=correct, alternative=side)
    close(s.signed_rank(x, y, **options).p, theirs.pvalue)
    ours = s.rank_sum(x, y[:8], **options)
    close([ours.u, ours.p], sp.mannwhitneyu(x, y[:8], correct, side, method="asymptotic"))
    close(
        s.sign_test(x, y, alternative=side).p, sp.binomtest(sum(x > y), sum(x != y), alternative=side).pvalue
    )


@sides
@pytest.mark.parametrize("sizes", [(3, 11), (30, 21), (45, 2)])
def test_exact_tests_without_ties(side, sizes):
    x, y = (np.random.default_rng(n).normal(n / 100, size=n) for n in sizes)
    close(
        s.rank_sum(x, y, alternative=side).p, sp.mannwhitneyu(x, y, alternative=side, method="exact").pvalue
    )
    close(s.signed_rank(x, alternative=side).p, sp.wilcoxon(x, alternative=side, method="exact").pvalue)
    for ours, theirs in ((y, y), (s.Normal(0, 1), "norm")):
        test, expected = (
            s.ks_test(x, ours, alternative=side),
            sp.kstest(x, theirs, alternative=side, method="exact"),
        )
        close([test.statistic, test.p], [expected.statistic, expected.pvalue])


@sides
def test_ks_on_large_samples(side):
    x, y = np.random.default_rng(4).normal(size=(2, 6000))
    for ours, theirs in ((y[:100], y[:100]), (s.Normal(0, 1), "norm")):
        test, expected = (
            s.ks_test(x, ours, alternative=side),
            sp.kstest(x, theirs, alternative=side, method="exact"),
        )
        close([test.statistic, test.p], [expected.statistic, expected.pvalue])


@pytest.mark.parametrize("n", [141, 400, 1500])
def test_ks_stays_exact_where_scipy_approximates(n):
    from scipy.stats._ksstats import _kolmogn_DMTW

    test = s.ks_test(np.random.default_rng(n).random(n) ** 1.04, s.Uniform(0, 1))
    close(test.p, 1 - _kolmogn_DMTW(n, test.statistic))


@sides
@pytest.mark.parametrize(
    ("k", "n", "p"), [(0, 7, 0.3), (5, 10, 0.5), (3, 10, 0.5), (40, 41, 0.9), (1290, 4000, 0.3)]
)
def test_proportions(side, k, n, p):
    theirs, ours = sp.binomtest(k, n, p, alternative=side), s.binom_test(k, n, p, alternative=side)
    close(ours.p_minlike if side == "two-sided" else ours.p, theirs.pvalue)
    close(ours.ci, theirs.proportion_ci())
    for correct, method in ((False, "wilson"), (True, "wilsoncc")):
        close(
            s.prop_interval(k, n, correct=correct, alternative=side).ci, theirs.proportion_ci(method=method)
        )
    close(s.prop_interval(k, n, method="wald").ci, proportion.proportion_confint(k, n))
    test = s.prop_test([k, 4], [n, 9], alternative=side)
    close(
        [test.statistic, test.p],
        proportion.proportions_ztest([k, 4], [n, 9], alternative=STATSMODELS_SIDE[side]),
    )


@pytest.mark.parametrize(
    "table", [[[3, 1], [1, 3]], [[0, 9], [6, 2]], [[5, 5], [5, 6]], [[700, 820], [910, 1200]]]
)
def test_two_by_two_tables(table):
    close(s.fisher_test(table).p_minlike, sp.fisher_exact(table).pvalue)
    for side in ("less", "greater"):
        close(s.fisher_test(table, alternative=side).p, sp.fisher_exact(table, side).pvalue)
    close(s.chisq_test(table, correct=True).p, sp.chi2_contingency(table).pvalue)


@pytest.mark.parametrize("shape", [(3, 4), (12, 12)])
def test_larger_tables(shape):
    table = np.random.default_rng(1).poisson(9, shape)
    ours, theirs = s.chisq_test(table), sp.chi2_contingency(table)
    close([ours.statistic, ours.p, ours.df], theirs[:3])
    close(ours.expected, theirs.expected_freq)
    close(ours.g, sp.chi2_contingency(table, lambda_=0).statistic)
    close(s.chisq_test(table[0], fitted=1).p, sp.chisquare(table[0], ddof=1).pvalue)


@pytest.mark.parametrize("intercept", [True, False])
def test_linear_model(xy, intercept):
    x, y = xy
    X = np.column_stack([x, np.arange(len(x)) % 4])
    ours, theirs = s.lm(y, X, intercept), sm.OLS(y, sm.add_constant(X) if intercept else X).fit()
    names = {
        "coef": "params",
        "se": "bse",
        "p": "pvalues",
        "r2": "rsquared",
        "adj_r2": "rsquared_adj",
        "f": "fvalue",
    }
    names |= {"f_p": "f_pvalue", "residuals": "resid", "fitted": "fittedvalues", "sandwich_cov": "cov_HC0"}
    for name, other in names.items():
        close(getattr(ours, name), getattr(theirs, other))
    close(ours.hat, theirs.get_influence().hat_matrix_diag)
    close(ours.xtx, theirs.model.exog.T @ theirs.model.exog)
    row = [1] * intercept + [4.5, 2]
    close(ours.predict([4.5, 2]).prediction_interval, theirs.get_prediction([row]).conf_int(obs=True)[0])
    close(ours.contrast(row, 5).p, theirs.t_test((np.array([row]), [5])).pvalue)
    close(s.nested_f(s.lm(y, x, intercept), ours).p, theirs.pvalues[-1])


@sides
def test_power(side):
    delta, way = -0.4 if side == "less" else 0.4, STATSMODELS_SIDE[side]
    close(
        s.t_power(delta, 1, 17, alternative=side).power,
        power.TTestPower().power(delta, 17, 0.05, alternative=way),
    )
    theirs = power.NormalIndPower().power(delta, 30, 0.01, alternative=way)
    close(s.z_power(2 * delta, 2, 30, alpha=0.01, alternative=side, groups=2).power, theirs)
    theirs = proportion.power_proportions_2indep(delta / 4, 0.3, 80, alternative=way).power
    close(s.prop_power(0.3, 0.3 + delta / 4, 80, alternative=side, groups=2).power, theirs)


@sides
@pytest.mark.parametrize("name", ["mean", "median", "var"])
@pytest.mark.parametrize("m", [3, 7])
def test_exact_permutations(side, name, m):
    values = np.random.default_rng(m).integers(-4, 9, 10)
    x, y = values[:m], values[m:]

    def of(v, axis):
        return np.var(v, axis, ddof=1) if name == "var" else getattr(np, name)(v, axis)

    theirs = sp.permutation_test((x, y), lambda a, b, axis: of(a, axis) - of(b, axis), alternative=side)
    ours = s.permutation_test(x, y, statistic=name, alternative=side)
    close([ours.statistic, ours.p], [theirs.statistic, theirs.pvalue])
    theirs = sp.permutation_test((values,), of, permutation_type="samples", alternative=side)
    close(s.permutation_test(values, statistic=name, alternative=side).p, theirs.pvalue)


@pytest.mark.parametrize("order", [1, 4, 30])
def test_matrices(order):
    A, b = np.random.default_rng(order).normal(size=(order, order)).round(2), np.arange(1, order + 1)
    close(s.inverse(A), np.linalg.inv(A))
    close([s.det(A), s.trace(A), s.dot(b, A, A, b)], [np.linalg.det(A), A.trace(), b @ A @ A @ b])
    close(s.solve_linear(A, b), np.linalg.solve(A, b))
    close(s.eigenvalues(A + A.T), np.sort(np.linalg.eigvals(A + A.T))[::-1])
    assert s.matrix_rank(s.outer(b, b)) == 1
