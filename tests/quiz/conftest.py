import csv
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from studykit.cli.main import cli

COURSE = Path(__file__).parent / "course"


class Desk:
    """An instructor's working folder, with a small deck called `course` in the collection."""

    def __init__(self, folder):
        self.folder = folder

    def run(self, *words, status=0):
        result = CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def export(self, *words, to="markdown", output="out", versions=2, seed=1, status=0):
        options = ("--to", to, "-o", output, "--versions", versions, "--seed", seed)
        self.said = self.run("export", *words, *options, status=status).stderr
        return self.folder / output

    def quiz(self, text, **options):
        return self.export(self.write("quiz.toml", text), **options)

    def manifest(self, output="out"):
        return json.loads((self.folder / output / "manifest.json").read_text("utf-8"))

    def rows(self, name):
        with (self.folder / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))


@pytest.fixture
def desk(tmp_path, home, monkeypatch):
    shutil.copytree(COURSE, home / "decks" / "course")
    folder = tmp_path / "desk"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return Desk(folder)
