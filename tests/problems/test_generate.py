import json
from fractions import Fraction
from random import Random

import pytest

from studykit.content.library import Library
from studykit.problems.generate import TemplateError, generate, replay
from studykit.problems.variant import Variant


@pytest.fixture
def problem(tmp_path):
    def make(given, stem, answer="number a = 1", back="Done."):
        path = tmp_path / "own.md"
        text = f"## P\n```given\n{given}\n```\n{stem}\n\nQ: Find it.\n```answer\n{answer}\n```\nA: {back}\n"
        path.write_text(text, encoding="utf-8")
        return Library(None).select([str(path)]).items[0]

    return make


def test_draws_are_pinned(problem):
    given = (
        "n = randint(1, 1000)\nc = choice(1..50)\ns = shuffle(1..5)\nx = round(sample(Normal(0, 1), 3), 3)"
    )
    variant = generate(problem(given, "@{n}; @{c}; @{s}; @{x}"), 7)
    assert variant.stem == "357; 30; 3, 5, 4, 2, 1; 0.776, 0.303, -2.259"
    assert variant.data["n"] == str(1 + int(1000 * Random("own/p:7:0").random()))


def test_require_draws_again(problem):
    item = problem("n = randint(1, 10)", "@{n}", "number a = n\nrequire a > 8")
    assert {generate(item, seed).stem for seed in range(30)} == {"9", "10"}


def test_the_key_uses_the_printed_value(problem):
    variant = generate(problem("u = uniform(1, 2)", "@{u}", "number a = 1000 * (u - 1) exactly"), 1)
    assert Fraction(variant.parts[0].keys[0].text) == 1000 * (Fraction(variant.stem) - 1)


@pytest.mark.parametrize(
    ("given", "stem", "shown"),
    [
        ("a0 = -2", "$3-@{a0}$, $@{a0}^2$, $x^@{a0}$, @{a0}", "$3-(-2)$, $(-2)^2$, $x^{-2}$, -2"),
        ("p = 1 / 3", "@{p} and $@{p}$", r"1/3 and $\frac{1}{3}$"),
        ("x = [330, 331.2]", "@{x}", "330.0, 331.2"),
        ("m = 2319 / 7", "@{m}", "331.29"),
        ("p = exp(-20)", "@{p}", r"$2.061 \times 10^{-9}$"),
        ("symbol theta", "$@{theta}x$", r"$\theta x$"),
        ("symbol x", "$1-@{x + 1}$ and @{sqrt(2) * x}", r"$1-\left(x + 1\right)$ and $\sqrt{2} x$"),
        ("b = 1", r"\@{b} is @{b}", "@{b} is 1"),
        ("x = [1, 2]", "@{table(x=x)}", "| $x$ | 1 | 2 |\n| --- | --- | --- |"),
    ],
)
def test_values_are_set_into_text(problem, given, stem, shown):
    assert generate(problem(given, stem), 1).stem == shown


def test_a_stored_variant_replays_without_its_deck(problem):
    item = problem("x = round(sample(Normal(0, 1), 4), 1)", "@{x}", "number a = sum(x) exactly")
    variant = generate(item, 3)
    item.file.unlink()
    stored = Variant.from_json(json.loads(json.dumps(variant.to_json())))
    assert stored == variant
    assert replay(stored).values["a"] == sum(map(Fraction, variant.stem.split(", ")))


@pytest.mark.parametrize(
    ("given", "answer", "line", "message"),
    [
        ("n = 2 3", "number a = 1", 3, "write `\\*`"),
        ("n = 2", "numbr a = 1", 9, "Did you mean number"),
        ("n = 2", "number n = 1", 9, "already set on line 3"),
        ("n = 2", "number a = randint(1, 2)", 9, "Move this random draw"),
        ("n = 2", "number a = 1\nslip b = 2: No.", 10, "no step is named b"),
        ("n = [1,\n 2]", "number a = m", 10, "m has no value"),
    ],
)
def test_a_fault_names_its_line(problem, given, answer, line, message):
    with pytest.raises(TemplateError, match=rf"own.md:{line}: .*{message}"):
        generate(problem(given, "Text.", answer), 1)


def test_a_solution_rounds_long_results_but_not_given_values(problem):
    answer = "near = 0.999975\nnumber a = 2 * g\nnumber half = 2.4875"
    part = generate(problem("g = 1.3132825", "@{g}", answer, "@{g}, @{a}, @{near}, @{1 / 64}"), 1).parts[0]
    assert part.back == "1.3132825, 2.627, 0.999975, 0.015625"
    assert part.keys[1].display == "$2.488$"
