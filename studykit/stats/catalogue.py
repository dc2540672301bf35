"""Every public name of the engine, by the module that defines it.

`studykit.stats`, the expression language, the calculator and the function reference all read this
table. A module is imported only when one of its names is used.
"""

MODULES: dict[str, tuple[str, ...]] = {
    # Probability, laws and symbolic work
    "discrete": ("Bernoulli", "Binomial", "Poisson", "Geometric", "NegativeBinomial", "DiscreteUniform"),
    "finite": ("Finite", "Hypergeometric", "BetaBinomial"),
    "continuous": ("Normal", "StudentT", "ChiSquared", "FDist", "Gamma", "Exponential", "Beta", "Uniform"),
    "continuous_other": ("LogNormal", "InverseGamma", "Weibull", "Pareto", "Cauchy", "Laplace", "Logistic"),
    "calculus": (
        "diff",
        "hessian",
        "integral",
        "antiderivative",
        "summation",
        "limit",
        "taylor",
        "simplify",
        "expand",
        "at",
    ),
    "equations": ("solve", "solutions"),
    "inequalities": ("region",),
    "numeric": ("quad", "root", "maximize", "minimize"),
    # Procedures on data
    "descriptives": (
        "mean",
        "var",
        "sd",
        "standard_error",
        "median",
        "mode",
        "quantile",
        "iqr",
        "moment",
        "skewness",
        "kurtosis",
        "cov",
        "cor",
        "rank",
        "describe",
        "summary",
    ),
    "matrices": (
        "dot",
        "transpose",
        "inverse",
        "det",
        "trace",
        "diag",
        "identity",
        "outer",
        "matrix_rank",
        "solve_linear",
        "cholesky",
        "eigenvalues",
    ),
    "inference": ("p_value",),
    "means": ("z_test", "t_test", "z_interval", "t_interval", "anova"),
    "variances": ("var_test", "var_interval"),
    "proportions": ("prop_test", "binom_test", "prop_interval"),
    "contingency": ("chisq_test", "fisher_test", "crosstab"),
    "survey": ("finite_population", "survey_mean"),
    "planning": (
        "z_power",
        "t_power",
        "prop_power",
        "z_sample_size",
        "t_sample_size",
        "prop_sample_size",
        "margin_sample_size",
        "detectable_shift",
    ),
    "regression": ("lm", "nested_f", "cor_test"),
    "rank_tests": ("sign_test", "signed_rank", "rank_sum", "kruskal_test"),
    "empirical": ("ecdf", "dkw_band", "dkw_sample_size", "ks_test"),
    "bootstrapping": ("bootstrap", "bootstrap_summary", "ideal_bootstrap", "monte_carlo"),
    "permutation": ("permutation_test", "monte_carlo_test"),
}

MODULE_OF = {name: module for module, names in MODULES.items() for name in names}
