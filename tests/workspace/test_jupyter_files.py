import json
import sqlite3
import sysconfig
import time
from contextlib import closing
from pathlib import Path

import pytest

from course_utils.errors import CourseError
from course_utils.workspace import jupyter_files
from course_utils.workspace.copying import prepare
from course_utils.workspace.lab import trust_notebooks
from drivers.installs import jupyterlab
from tests.support.handins import LESSON

COMMAND = Path(sysconfig.get_path("scripts"), "memory-course")


@pytest.fixture
def home(tmp_path):
    prepare(tmp_path / "home")
    trust_notebooks(tmp_path / "home")
    return tmp_path / "home"


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
def test_a_locked_database_is_left_alone_without_a_long_wait(home, lock):
    usual = jupyter_files.usual_signatures()
    with closing(sqlite3.connect(usual)) as other:
        other.execute(f"BEGIN {lock}")
        began = time.monotonic()
        assert jupyter_files.signatures(home) == str(home / ".course" / "signatures.db")
        assert time.monotonic() - began < 4  # SQLite's own wait is 5
        trust_notebooks(home)
    assert not Path(f"{usual}.bak").exists()
    assert jupyter_files.signatures(home) == usual


@pytest.mark.parametrize("intact", [0, 4096])
def test_a_corrupt_database_is_passed_over(home, intact):
    usual = Path(jupyter_files.usual_signatures())
    usual.write_bytes(usual.read_bytes()[:intact].ljust(usual.stat().st_size, b"x"))
    trust_notebooks(home)
    assert (home / ".course" / "signatures.db").stat().st_size


def test_solutions_open_trusted_while_the_database_is_locked(tmp_path):
    (tmp_path / "jupyter").mkdir()
    with closing(sqlite3.connect(tmp_path / "jupyter" / "nbsignatures.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        with jupyterlab(COMMAND, tmp_path) as get:
            served = json.load(get(f"/api/contents/solutions/{LESSON.file_name}"))["content"]
    assert all(cell["metadata"].get("trusted", True) for cell in served["cells"])
    assert list(tmp_path.glob("*/.course/signatures.db"))


def test_jupyters_own_files_leave_a_full_disk(home, monkeypatch, tmp_path):
    full = tmp_path.parent  # it holds the workspace and Jupyter's folders
    monkeypatch.setattr(jupyter_files, "has_room", lambda path: not path.is_relative_to(full))
    with jupyter_files.somewhere_to_write(home) as (folders, options):
        assert not any(str(full) in each for each in (*folders.values(), *options))
        assert "--NotebookNotary.db_file=:memory:" in options and "IPYTHONDIR" in folders
        assert not Path(folders["IPYTHONDIR"]).exists()  # or Jupyter tries to write `migrated`
    assert not any(Path(folder).parent.exists() for folder in folders.values())


def test_with_every_disk_full_start_says_so(home, full_disk):
    with full_disk(after=0), pytest.raises(CourseError, match="free some space"):
        trust_notebooks(home)
        jupyter_files.somewhere_to_write(home).__enter__()
