"""Every public name of the engine, by the module that defines it.

`studykit.stats`, the expression language, the calculator and the function reference all read this
table. A module is imported only when one of its names is used.
"""

MODULES: dict[str, tuple[str, ...]] = {
    # Probability, laws and symbolic work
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
}

MODULE_OF = {name: module for module, names in MODULES.items() for name in names}
