import os
import shutil
import subprocess
import sysconfig
from itertools import product
from pathlib import Path

import pytest
from typer.testing import CliRunner

from course_utils.cli import app
from course_utils.outcome import Outcome, Status
from course_utils.progress import record
from course_utils.workspace import lab
from course_utils.workspace.layout import find, locate
from tests.support.handins import IDS, LESSON, notebook, save

COMMAND = Path(sysconfig.get_path("scripts"), "memory-course")
AWKWARD = '[red] Ana\'s $HOME `курс` & "co"'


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


def printed(output):
    """The commands in a message, as a learner would copy them."""
    lines = [line for line in output.splitlines() if line.startswith("  ")]
    return [line.strip().removeprefix("To undo: ") for line in lines if "memory-course" in line]


def paste(line):
    done = subprocess.run(["bash", "-c", line], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.skipif(not shutil.which("bash") or os.name == "nt", reason="pastes into bash")
@pytest.mark.parametrize("where", [".", f"{AWKWARD}/docs"])
def test_every_printed_command_can_be_pasted(monkeypatch, tmp_path, where):
    home = tmp_path / AWKWARD
    paste(invoke("progress", AWKWARD).stderr.partition("with: ")[2].strip() + " --no-launch")
    mine = save(notebook("lessons", work_0="mine = 1"), home / "lessons")
    written = mine.read_bytes()
    (home / ".course" / f"{LESSON.name}.version").write_text("older", encoding="utf-8")
    monkeypatch.chdir(where)

    (upgrade,) = printed(invoke("start", str(home), "--no-launch").output)
    (undo,) = printed(paste(upgrade))
    assert mine.read_bytes() != written
    redo, upgrade_again = printed(paste(undo))
    assert mine.read_bytes() == written and upgrade_again == upgrade
    paste(redo)
    assert printed(invoke("start", str(home), "--no-launch").output) == []
    (undo,) = printed(invoke("reset", "04", str(home)).output)
    assert b"mine = 1" not in mine.read_bytes()
    paste(undo)
    assert b"mine = 1" in mine.read_bytes()


@pytest.mark.parametrize(
    ("where", "typed"),
    [
        *product(
            ["my-course", "my-course/lessons", "my-course/docs/images"],
            [None, ".", "..", "../..", "my-course", "my-course/lessons"],
        ),
        *product(["."], [None, ".", "my-course/lessons", f"my-course/lessons/{LESSON.file_name}"]),
    ],
)
def test_a_workspace_is_meant_from_any_of_its_folders(monkeypatch, tmp_path, where, typed):
    home = tmp_path / "my-course"
    (home / "docs" / "images").mkdir(parents=True)
    (home / ".course").mkdir()
    (home / "lessons").mkdir()
    monkeypatch.chdir(where)
    assert locate(typed and Path(typed)) == find(typed and Path(typed)) == home


def test_no_command_nests_a_workspace(monkeypatch, tmp_path):
    invoke("start", "--no-launch")
    save(notebook(), Path("my-course/lessons"))
    monkeypatch.chdir("my-course/lessons")
    for words in ("start --no-launch", "progress", "upgrade", "reset 4", "restore 4"):
        assert invoke(*words.split(), "my-course").exit_code == 0
        assert "inside the workspace" in invoke(*words.split(), "other").stderr
    shutil.rmtree("../.course")  # as when it is copied without its hidden files
    assert invoke("start", "--no-launch").exit_code == 0
    assert list(tmp_path.rglob(".course")) == [tmp_path / "my-course" / ".course"]


def test_a_notebooks_path_names_its_lesson_and_its_workspace():
    for folder in ("my-course", "other"):
        invoke("start", folder, "--no-launch")
        path = save(notebook(), Path(folder, "lessons"))
    assert f"Next: lessons/{LESSON.file_name}" in invoke("start", str(path), "--no-launch").output
    invoke("reset", str(path))
    assert list(Path().glob("*/backups")) == [Path("other/backups")]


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
        (["upgrade"], "no workspace"),
        (["upgrade", "--lesson", "99"], "no lesson '99'"),
        (["restore", "04"], "no workspace"),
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
