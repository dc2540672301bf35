"""Numeric answers as multiple choice."""

from collections import Counter

import pytest
from scipy.stats import chisquare

from studykit.content.library import Library
from studykit.marking.judge import judge
from studykit.problems.generate import generate
from studykit.quiz.options import numeric_options
from tests.quiz.conftest import COURSE


def keys(name, answer, count):
    (item,) = (item for item in Library(None).select([str(COURSE)]).items if item.slug == name)
    variants = (generate(item, seed) for seed in range(count))
    return [key for variant in variants for part in variant.parts for key in part.keys if key.name == answer]


ANSWERS = [("bottle", "t"), ("bottle", "p"), ("tail", "p"), ("counts", "pairs")]


@pytest.mark.parametrize(("name", "answer"), [*ANSWERS, ("interval", "ci"), ("counts", "h"), ("counts", "M")])
def test_options_differ_and_the_marker_accepts_only_the_key(name, answer):
    for seed, key in enumerate(keys(name, answer, 25)):
        options = numeric_options(key, 5, seed)
        assert len({option.display for option in options}) == 5
        assert sum(option.correct for option in options) == 1
        for option in options:
            verdict = judge(option.text, key)
            assert (verdict.status == "correct") == option.correct
            assert option.slip in (None, verdict.slip)
            assert key.kind != "probability" or 0 <= float(option.text) <= 1


@pytest.mark.parametrize(("name", "answer"), ANSWERS)
def test_neither_position_nor_rank_gives_the_key_away(name, answer):
    positions, ranks, with_slip = Counter(), Counter(), 0
    for seed, key in enumerate(keys(name, answer, 40) * 10):
        options = numeric_options(key, 4, seed)
        positions[[option.correct for option in options].index(True)] += 1
        ranks[
            [option.correct for option in sorted(options, key=lambda o: abs(float(o.text)))].index(True)
        ] += 1
        with_slip += any(option.slip is not None for option in options)
    assert len(positions) == len(ranks) == 4
    assert chisquare(list(positions.values())).pvalue > 0.001
    assert chisquare(list(ranks.values())).pvalue > 0.001
    assert with_slip > 260
