"""Spaced repetition, randomized problems and quizzes for mathematical statistics."""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from studykit.errors import StudykitError
    from studykit.expr.api import evaluate
    from studykit.marking.api import mark
    from studykit.study.collection import Collection

__all__ = ["Collection", "StudykitError", "evaluate", "mark"]

_MODULES = {
    "Collection": "study.collection",
    "StudykitError": "errors",
    "evaluate": "expr.api",
    "mark": "marking.api",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'studykit' has no attribute {name!r}")
    return getattr(import_module(f"studykit.{_MODULES[name]}"), name)
