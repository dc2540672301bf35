import re
from pathlib import Path

import pytest

from studykit.expr import reference
from studykit.expr.calculator import Calculator
from studykit.expr.table import FUNCTIONS

DOCS = Path(__file__).parents[2] / "docs"


def test_the_function_reference_is_current():
    current = (DOCS / "functions.md").read_text(encoding="utf-8") == reference.markdown()
    assert current, "Run: python -m studykit.expr.reference docs/functions.md"


@pytest.mark.parametrize("name", reference.documented())
def test_every_function_has_an_example_that_evaluates(name):
    examples = reference.examples(FUNCTIONS[name])
    assert examples
    for example in examples:
        assert f"{name}(" in example
        assert Calculator().run(example)
        assert example in Calculator().run(f"help({name})")


def test_the_session_in_the_manual():
    page = (DOCS / "calculator.md").read_text(encoding="utf-8")
    session = re.search(r"```text\n(> .*?)```", page, re.DOTALL)[1]
    calculator = Calculator()
    for entry in re.split(r"^> ", session, flags=re.MULTILINE)[1:]:
        line, _, shown = entry.partition("\n")
        assert calculator.run(line) == shown.rstrip()
