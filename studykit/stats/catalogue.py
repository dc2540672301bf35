"""Every public name of the engine, by the module that defines it.

`studykit.stats`, the expression language, the calculator and the function reference all read this
table. A module is imported only when one of its names is used.
"""

MODULES: dict[str, tuple[str, ...]] = {
    # Probability, laws and symbolic work
    # Procedures on data
}

MODULE_OF = {name: module for module, names in MODULES.items() for name in names}
