import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext, suppress
from functools import partial
from operator import call

import pytest

from studykit import evaluate, stats
from studykit.errors import ExpressionError, LimitError, warn
from studykit.expr.calculator import Calculator
from studykit.workers import limits, worker
from studykit.workers.limits import time_limit
from studykit.workers.pool import isolated, run, spread


@pytest.fixture
def cores(monkeypatch):
    def have(count):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(count), raising=False)

    return have


def test_a_script_in_the_current_folder_is_not_imported(cores, tmp_path, monkeypatch):
    for name in ("random", "signal", "struct", "pickle"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder not in ("", ".")])
    before = dict(os.environ)
    cores(2)
    with closing(worker.Worker()) as fresh:
        assert fresh.run(partial(abs, -1)) == 1
    assert list(spread(abs, [-1, -2, -3], alone=0)) == [1, 2, 3]
    assert os.environ == before


def test_a_worker_that_dies_is_explained(cores):
    cores(2)
    with pytest.raises(LimitError, match="memory"):
        list(spread(os._exit, [1], alone=0))


def test_a_stopped_job_need_not_end_the_others(cores):
    cores(2)
    jobs = [partial(abs, -1), partial(os._exit, 1), partial(abs, -3)]
    assert list(spread(call, jobs, alone=0, stopped=lambda job, error: "stopped")) == [1, "stopped", 3]


@isolated
def spin():
    with time_limit(0.05, "Outer"), time_limit(60):
        while True:
            with suppress(Exception):
                sum(range(100))


def test_the_time_limit_stops_a_loop_in_any_thread():
    with ThreadPoolExecutor(1) as thread, pytest.raises(LimitError, match="Outer was stopped"):
        thread.submit(spin).result()
    with pytest.raises(LimitError, match="Outer was stopped"):
        spin()


@isolated
def expand_at_length():
    with time_limit(0.2):
        stats.expand(evaluate('(symbol("x") + symbol("s") + symbol("z") + symbol("t") + 1)^300'))


def test_a_sympy_call_that_hangs_is_stopped():
    with pytest.raises(LimitError, match="stopped"):
        expand_at_length()


@isolated
def stick():
    with time_limit(0.1, "The sum"):
        sum(range(10**15))


def test_a_call_into_c_is_killed(monkeypatch):
    monkeypatch.setattr(worker, "_LEAST_SECONDS", 0)
    with pytest.raises(LimitError, match=r"The sum was stopped after 0\.1 seconds"):
        stick()
    assert evaluate("1 + 1") == 2


@isolated
def stick_after_others():
    for size in (10, 10, 10**15):
        with time_limit(0.1, "The sum"):
            sum(range(size))


def test_a_call_into_c_is_killed_after_like_limits_that_were_kept(monkeypatch):
    monkeypatch.setattr(worker, "_LEAST_SECONDS", 0)
    with pytest.raises(LimitError, match="The sum was stopped"):
        stick_after_others()


@isolated
def work_for(seconds, limited):
    until = time.process_time() + seconds
    with time_limit(0.2):
        pass
    while time.process_time() < until:
        with time_limit(0.2) if limited else nullcontext():
            sum(range(1000))
    return "done"


@pytest.mark.parametrize("limited", [True, False])
def test_a_limit_that_was_kept_does_not_count_against_later_work(monkeypatch, limited):
    monkeypatch.setattr(worker, "_LEAST_SECONDS", 0)
    assert work_for(1.6, limited) == "done"


@isolated
def rest():
    with time_limit(0.1):
        time.sleep(0.8)
    return "rested"


def test_a_busy_neighbour_is_not_counted():
    with ThreadPoolExecutor(1) as thread:
        resting = thread.submit(rest)
        while not resting.done():
            sum(range(1000))
    assert resting.result() == "rested"


def fill_memory():
    usual, limits._MAX_GROWTH = limits._MAX_GROWTH, 2**24
    try:
        evaluate("[k * big + sum(1..100) for big in [9^10000] for k in 1..20000 for j in 1..2]")
    finally:
        limits._MAX_GROWTH = usual


def test_a_calculation_that_fills_memory_is_stopped():
    with closing(worker.Worker()) as fresh, pytest.raises(LimitError, match="memory"):
        fresh.run(fill_memory)


def test_a_script_needs_no_main_guard_and_may_use_threads(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "from concurrent.futures import ThreadPoolExecutor\n"
        "import studykit\n"
        "print(sum(ThreadPoolExecutor(8).map(lambda n: studykit.evaluate('2 * n', n=n), range(100))))\n"
    )
    done = subprocess.run([sys.executable, "-X", "dev", script], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("9900\n", "")


def test_errors_and_warnings_arrive_whole(caplog):
    with pytest.raises(ZeroDivisionError):
        run(partial(divmod, 1, 0))
    run(partial(warn, "Mind the gap."))
    assert caplog.messages == ["Mind the gap."]


def test_functions_and_formulas_come_back_as_they_were():
    assert evaluate("v => v + k", k=2)(3) == 5 and evaluate("sin")(0) == 0
    calculator = Calculator()
    shown = calculator.run("symbol x; f = simplify(2 * x^2 / x + 2 * x / x); g = v => 2 * v").splitlines()[0]
    assert shown == f"f = {calculator.run('f')}"
    with pytest.raises(ExpressionError):
        calculator.run("k = g(4); 1 / 0")
    assert calculator.run("k") == "8"
