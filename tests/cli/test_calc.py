import os
import sys
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from studykit.cli.calc import converse
from studykit.cli.main import cli, main
from studykit.expr.calculator import Calculator


def calc(*arguments, piped=None):
    return CliRunner().invoke(cli, ["calc", *arguments], input=piped)


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["-2^2"], "-4"),
        (["-sinh(0) - 1"], "-1"),
        (["2", "-", "3"], "-1"),
        (["Normal(0, 1).upper(0.025)"], "1.95996398454"),
        (["-1/3", "--figures", "3"], "-0.333"),
        (["x = [1, 2]; x / 4"], "[0.25, 0.5]"),
        (['"\x1b[2J"'], "␛[2J"),
    ],
)
def test_one_expression(arguments, shown):
    result = calc(*arguments)
    assert (result.exit_code, result.stdout) == (0, f"{shown}\n")


def test_exit_statuses():
    result = calc("t_test([1, 2, 4], level=95)")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "write 0.95" in result.stderr
    assert calc("--json", "1").exit_code == 2
    assert calc("1", "--json").exit_code == 2
    assert "EXPRESSION" in calc("-h").stdout


def test_a_pipe_is_read_line_by_line_up_to_its_first_error():
    result = calc(piped="\ufeffx = [2, 4, 9]\r\n\r\n# the mean\r\nmean(x)\r\nmean(y)\r\n1\r\n")
    assert (result.exit_code, result.stdout) == (1, "5\n")
    assert "line 5: y has no value" in result.stderr


def type_keys(keys):
    with create_pipe_input() as keyboard, create_app_session(keyboard, DummyOutput()):
        keyboard.send_text(keys)
        converse(Calculator())


def test_the_prompt_survives_mistakes_and_keeps_history(capsys, home):
    type_keys("x = 4\r1 +\rhalf a line\x03x^2\r\x04")
    output = capsys.readouterr()
    assert output.out == "x = 4\n16\n"
    assert "Expected a value" in output.err
    assert "x^2" in (home / "calculator-history").read_text(encoding="utf-8")


def test_a_star_is_no_wildcard_on_windows(tmp_path, monkeypatch, capsys):
    (tmp_path / "notes.txt").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "stdin", None)
    monkeypatch.setattr(sys, "argv", ["studykit", "calc", "2", "*", "3"])
    with pytest.raises(SystemExit):
        main()
    assert capsys.readouterr().out == "6\n"
