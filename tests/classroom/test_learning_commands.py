import os
import subprocess
import sysconfig
from pathlib import Path

import pytest
from typer.testing import CliRunner

from course_utils.checking.outcome import Outcome, Status
from course_utils.checking.progress import record
from course_utils.classroom import lab
from course_utils.cli import app
from tests.support.handins import IDS, LESSON

COMMAND = Path(sysconfig.get_path("scripts"), "memory-course")


def invoke(*words):
    return CliRunner().invoke(app, words, catch_exceptions=False)


def run(*words, **variables):
    return subprocess.run([COMMAND, *words], capture_output=True, env=os.environ | variables)


@pytest.mark.parametrize(
    ("words", "folder"), [(["--", "--port", "1"], "my-course"), (["a", "--", "--port", "1"], "a")]
)
def test_start_hands_options_to_jupyterlab(monkeypatch, tmp_path, words, folder):
    launched = []
    monkeypatch.setattr(lab, "launch", lambda root, _, options: launched.append((root, options)))
    invoke("start", *words)
    assert launched == [(tmp_path / folder, ["--port", "1"])]


def test_start_gives_the_command_that_gets_a_newer_lesson(tmp_path):
    invoke("start", "[red] a", "--no-launch")
    folder = tmp_path / "[red] a"
    (folder / ".course" / f"{LESSON.name}.version").write_text("older", encoding="utf-8")
    (folder / "lessons" / LESSON.file_name).write_text("mine", encoding="utf-8")
    assert f'memory-course reset 04 "{folder}"' in invoke("start", "[red] a", "--no-launch").output
    assert str(folder / "backups") in invoke("reset", "04", str(folder)).output
    assert "newer" not in invoke("start", "[red] a", "--no-launch").output


def test_progress_counts_passes_and_names_the_next_exercise():
    invoke("start", "--no-launch")
    record(Outcome(IDS[0], Status.CORRECT, ""), Path("my-course/lessons"))
    record(Outcome(IDS[1], Status.WRONG, ""), Path("my-course/lessons"))
    *_, total, following = invoke("progress").output.splitlines()
    assert total.startswith("1 of ") and following.startswith("Next: ")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["start", "file", "--no-launch"], "cannot be written"),
        (["start", "my", "course"], "put quotes"),
        (["progress"], "no workspace"),
        (["reset", "[/99]"], "no lesson '[/99]'"),
    ],
)
def test_a_mistake_gets_one_line(words, cause):
    Path("file").touch()
    result = invoke(*words)
    assert result.exit_code == 1
    assert cause in result.stderr and len(result.output.splitlines()) == 1


def test_a_console_that_is_not_utf8():
    for words in (["start", "курс", "--no-launch"], ["progress", "курс"]):
        done = run(*words, PYTHONIOENCODING="ascii")
        assert (done.returncode, done.stderr) == (0, b"")
