import os
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest

from studykit.errors import LimitError
from studykit.parallel import spread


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
    assert list(spread(abs, [-1, -2, -3], alone=0)) == [1, 2, 3]
    assert os.environ == before


def test_no_more_processes_than_windows_allows(cores, monkeypatch):
    def pool(count, *arguments):
        assert count <= 61
        return ProcessPoolExecutor(1, *arguments)

    monkeypatch.setattr("concurrent.futures.ProcessPoolExecutor", pool)
    cores(128)
    assert list(spread(abs, [-1], alone=0)) == [1]


def test_a_worker_that_dies_is_explained(cores):
    cores(2)
    with pytest.raises(LimitError, match="memory"):
        list(spread(os._exit, [1], alone=0))
