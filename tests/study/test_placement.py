from random import Random

import pytest

from benchmarks import placement as simulation
from studykit.errors import StudykitError


def chain(desk, length):
    for n in range(length):
        needs = f"needs: t{n - 1:02}\n" if n else ""
        desk.write(f"d/t{n:02}.md", f"# Topic {n}\n{needs}\n" + desk.cards(f"t{n}x", 1))


def sit(check, knows):
    while probe := check.next():
        check.record(probe, knows(int(probe.topic[-2:])))
    return check.finish()


@pytest.mark.parametrize("reached", [0, 1, 13, 29, 40])
def test_it_finds_the_edge_and_invents_no_reviews(desk, reached):
    chain(desk, 40)
    collection = desk.open()
    placed = sit(collection.placement.check(), lambda n: n < reached)
    assert placed.asked <= 25 and len(placed.known) == reached
    assert collection.statistics().reviews == 0 and not list(collection.log)
    order = desk.ids(desk.open().study(new_limit=99))
    assert order == [f"d/t{n % 40}x0" for n in range(reached, reached + 40)]


def test_one_slip_is_outweighed(desk):
    chain(desk, 40)
    check = desk.open().placement.check()
    first = check.next()
    check.record(first, False)
    assert int(first.topic[-2:]) < 30
    assert len(sit(check, lambda n: n < 30).known) == 30


def test_a_check_resumes_and_its_result_can_be_forgotten(desk):
    chain(desk, 20)
    check = desk.open().placement.check()
    check.record(check.next(), True)
    collection = desk.open()
    resumed = collection.placement.check()
    assert resumed.answers == check.answers and resumed.next().topic == check.next().topic
    sit(resumed, lambda n: n < 15)
    with pytest.raises(StudykitError, match="nothing has changed"):
        collection.placement.check().finish()
    collection.plan.set("in 30 days")
    assert collection.study().next().id == "d/t15x0"
    collection.placement.clear()
    assert collection.study().next().id == "d/t0x0"


def test_a_problem_is_preferred_and_cut_to_one_part(desk):
    desk.write("d/a.md", desk.cards("a", 3) + desk.problem)
    desk.write("d/b.md", "# B\nneeds: a\n")
    variant = desk.open().placement.check().next()()
    assert [key.name for part in variant.parts for key in part.keys] == ["total"]


def test_topics_without_prerequisites_get_a_message(desk):
    desk.write("d/a.md", desk.cards("a", 3))
    with pytest.raises(StudykitError, match="build on one another"):
        desk.open().placement.check()


def test_adapting_beats_asking_at_random():
    rng = Random(0)
    needs = {f"t{n}": [f"t{m}" for m in rng.sample(range(max(0, n - 9), n), min(n, 2))] for n in range(70)}
    graph = simulation.Graph(needs, dict.fromkeys(needs, "d"))
    adaptive, random = (
        sum(simulation.trial(graph, simulation.wandered, check, 0.1, 0.05, seed)[0] for seed in range(15))
        / 15
        for check in (simulation.adaptive, simulation.at_random)
    )
    assert adaptive > max(random, 0.93)
