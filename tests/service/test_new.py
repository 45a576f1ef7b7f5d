"""`memory-course new`, and the project that it writes."""

import re
import subprocess
import sys
import tomllib

import pytest
from typer.testing import CliRunner

from course_utils.catalog import find_lesson, material
from course_utils.cli import app
from course_utils.project.template import files, gaps

both = pytest.mark.parametrize("finished", [True, False])


def new(*arguments):
    return CliRunner().invoke(app, ["new", *map(str, arguments)])


def texts_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


@both
def test_it_writes_a_whole_project_that_needs_nothing_of_the_course(finished, tmp_path):
    folder = tmp_path / "мой проект" / "service"
    assert new(folder, *["--finished"] * finished).exit_code == 0
    written = texts_in(folder)
    assert written == files(finished=finished)
    assert {"README.md", "Dockerfile", ".gitignore", "assistant/page.js"} <= written.keys()
    for name, text in written.items():
        assert not re.search(r"course_utils|# (end |for )?gap|# \|", text), name
        if name.endswith(".py"):
            compile(text, name, "exec")
    assert ("TODO(" in str(written)) is not finished


def test_the_finished_project_passes_its_own_linter(tmp_path):
    new(tmp_path / "it", "--finished")
    for command in (["check"], ["format", "--check"]):
        subprocess.run([sys.executable, "-m", "ruff", *command], cwd=tmp_path / "it", check=True)


def test_every_milestone_has_gaps_and_none_of_their_answers_is_left():
    given = files(finished=False)
    todos = set(re.findall(r"TODO\(([\w-]+)\)", str(given)))
    assert todos == {exercise.id for exercise in find_lesson("17").exercises}
    for gap in (gap for milestone in todos for gap in gaps(milestone)):
        assert gap.answer.strip() and gap.answer not in given[gap.file]


def test_it_takes_an_empty_folder_and_never_overwrites(tmp_path):
    (folder := tmp_path / "it").mkdir()
    assert new(folder).exit_code == 0
    (folder / "assistant" / "locks.py").write_text("mine")
    (folder / "README.md").unlink()
    before = texts_in(folder)
    for target in (folder, folder / "SPEC.md"):
        result = new(target, "--finished")
        assert result.exit_code == 1 and "already exists" in result.output
    assert "cannot be written" in new(folder / "SPEC.md" / "inside").output
    assert texts_in(folder) == before


def test_the_project_pins_the_versions_that_the_course_tests_it_with():
    def pins(text):
        return dict(re.findall(r'"([\w-]+)(?:\[\w+\])?==([^"]+)"', text))

    own, course = (
        files(finished=True)["pyproject.toml"],
        (material() / "pyproject.toml").read_text(),
    )
    everywhere = re.findall(r"(?m)^([\w-]+)==(\S+)$", (material() / "pins.txt").read_text())
    assert len(pins(own)) > 20 and pins(own).items() <= set(everywhere)
    pythons = {tomllib.loads(text)["project"]["requires-python"] for text in (own, course)}
    assert len(pythons) == 1
