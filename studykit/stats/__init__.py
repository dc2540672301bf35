"""The statistics engine: pure functions, and frozen results that show their steps."""

from importlib import import_module
from typing import Any

from studykit.stats.catalogue import MODULE_OF

__all__ = list(MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in MODULE_OF:
        raise AttributeError(f"module 'studykit.stats' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"studykit.stats.{MODULE_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
