"""Input for which a procedure is undefined gets a message that names the cause."""

import math

import numpy as np
import pytest

from studykit import stats as s
from studykit.errors import StudykitError

X, Y, MANY = [1, 2, 3, 5], [2, 4, 5, 9], np.arange(3000.0)

REFUSALS = [
    (lambda: s.mean([]), "x is empty"),
    (lambda: s.mean(3), "must be a list"),
    (lambda: s.mean([1, "a"]), 'Value 2 of x must be a number, not the text "a"'),
    (lambda: s.mean([1, math.nan]), "Value 2 of x .* missing"),
    (lambda: s.mean([*MANY, math.nan]), "Value 3001 of x .* missing"),
    (lambda: s.mean(np.ma.masked_equal([1, 2, -99], -99)), "Value 3 of x .* missing"),
    (lambda: s.mean([*MANY, "1"]), 'Value 3001 of x .* the text "1"'),
    (lambda: s.mean([*MANY, 10**400]), "Rescale"),
    (lambda: s.anova(X, [[1], [1], [2], [2]]), "one number or word"),
    (lambda: s.sign_test([2, 2], mu=2), "nothing is left"),
    (lambda: s.mean([1.0, math.inf]), "finite"),
    (lambda: s.mean([[1, 2], [3, 4]]), "not a list"),
    (lambda: s.mean(np.ones((3000, 2))), "not a list"),
    (lambda: s.var(MANY * 1e200), "Rescale"),
    (lambda: s.var([1e200, -1e200]), "Rescale"),
    (lambda: s.var([1]), "at least 2 values"),
    (lambda: s.cor(X, [1, 1, 1, 1]), "Every value of y is the same"),
    (lambda: s.cov(X, [1, 2]), "x has 4 values and y has 2"),
    (lambda: s.quantile(X, 25), "write 0.25"),
    (lambda: s.quantile(X, 0.5, type=10), "1 to 9"),
    (lambda: s.t_test([2, 2, 2]), "all the same"),
    (lambda: s.t_test([0.1] * 3000), "all the same"),
    (lambda: s.t_test(MANY / 10, (MANY + 1) / 10, paired=True), "differences are all the same"),
    (lambda: s.t_test(X, level=95), "For 95%, write 0.95"),
    (lambda: s.t_test(X, 5), "mu=5"),
    (lambda: s.t_test(X, alternative="two.sided"), "Did you mean two-sided"),
    (lambda: s.t_test(X, Y, paired="false"), "true or false"),
    (lambda: s.t_test(s.summary(n=5, mean=1)), "needs its sd"),
    (lambda: s.summary(n=5, mean=1, var=-2), "cannot be negative"),
    (lambda: s.summary(n=5, mean=1, sd=-2), "cannot be negative"),
    (lambda: s.z_test(X, sigma=0), "sigma must be positive"),
    (lambda: s.var_test([3, 3]), "variance is zero"),
    (lambda: s.prop_test(32, 13), "32 successes in 13 trials"),
    (lambda: s.prop_test(0.4, 50), "whole number"),
    (lambda: s.prop_test([0, 0], [5, 6]), "same outcome"),
    (lambda: s.chisq_test([[1, 0], [2, 0]]), "Column 2"),
    (lambda: s.chisq_test([5, 6], [0.5, 0.6]), "add up to 1"),
    (lambda: s.chisq_test([[1, 2], [3]]), "Row 2"),
    (lambda: s.anova(X, [1, 1, 1, 1]), "two groups"),
    (lambda: s.anova(X, [1, 2, 3, 4]), "only one value"),
    (lambda: s.z_sample_size(1, 1, 0.8, alternative="less"), "other side"),
    (lambda: s.t_sample_size(1e-200, 1, 0.8), "limit"),
    (lambda: s.dkw_sample_size(1e-200), "limit"),
    (lambda: s.finite_population(X, n=5), "without replacement"),
    (lambda: s.lm(Y, [[v, 2 * v] for v in X]), "singular: column 2"),
    (lambda: s.lm(Y, [[1, v] for v in X]), "intercept=false"),
    (lambda: s.lm(MANY % 7, np.column_stack([MANY / 10, MANY * 0.3 + 1])), "singular: column 2"),
    (lambda: s.lm(Y, [X, X]), "one row for each"),
    (lambda: s.lm(X, X).p, "fit is exact"),
    (lambda: s.lm(MANY * 0.3 + 1, MANY).p, "fit is exact"),
    (lambda: s.lm([1, 1, 1, 1], X).r2, "Every value of y"),
    (lambda: s.lm([1, 2], [3, 5]).sigma, "as many coefficients"),
    (lambda: s.nested_f(s.lm(Y, X), s.lm(Y, [[1, 0], [0, 1], [0, 0], [2, 7]])), "not nested"),
    (lambda: s.nested_f(s.lm(X), s.lm(Y, X)), "not nested"),
    (lambda: s.signed_rank([2, 2], mu=2), "Every difference is zero"),
    (lambda: s.rank_sum([1, 1], [1]), "Every value is the same"),
    (lambda: s.rank_sum(MANY, MANY, method="exact"), "normal"),
    (lambda: s.ks_test(X, s.Poisson(2)), "continuous"),
    (lambda: s.permutation_test(MANY, MANY, method="exact"), "monte-carlo"),
    (lambda: s.bootstrap(X, resamples=10**9), "limit"),
    (lambda: s.inverse([[0.1, 0.2], [0.3, 0.6]]), "singular"),
    (lambda: s.inverse([[1, 2, 3]]), "square"),
    (lambda: s.dot([[1, 2]], [[1, 2]]), "inner sizes"),
    (lambda: s.cholesky([[1, 2], [2, 1]]), "positive definite"),
    (lambda: s.identity(10**9), "limit"),
]


@pytest.mark.parametrize(("call", "message"), REFUSALS, ids=[message for _, message in REFUSALS])
def test_refusal(call, message):
    with pytest.raises(StudykitError, match=message):
        call()
