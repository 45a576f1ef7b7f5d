import os
import signal
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import psutil
import pytest
from typer.testing import CliRunner

from course_utils.cli import app
from tests.support.handins import IDS, LESSON, honest, save

COMMAND = Path(sysconfig.get_path("scripts"), "memory-course")


@pytest.fixture(autouse=True)
def own_jupyter_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))


def invoke(*words):
    return CliRunner().invoke(app, words, catch_exceptions=False)


def run(*words, **variables):
    return subprocess.run([COMMAND, *words], capture_output=True, env=os.environ | variables)


def hanging(code="pass"):
    data = honest()
    data["cells"].insert(0, {"cell_type": "code", "source": f"{code}\nwhile True: pass"})
    return data


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["grade", "typo"], "does not exist"),
        (["grade", "file", "--timeout", "nan"], "more than 0"),
        (["grade", "file", "--csv", "typo/grades.csv"], "cannot be written"),
        (["build"], "source"),
    ],
)
def test_a_mistake_gets_one_line(words, cause):
    Path("file").touch()
    result = invoke(*words)
    assert result.exit_code == 1
    assert cause in result.stderr and len(result.output.splitlines()) == 1


@pytest.mark.parametrize(
    ("words", "paths", "code"), [(["--check"], ["a"], 1), (["--check"], [], 0), (["04"], ["a"], 0)]
)
def test_build_fails_only_on_drift(monkeypatch, words, paths, code):
    monkeypatch.setattr("course_utils.authoring.build.build", lambda root, only, check: paths)
    assert invoke("build", *words).exit_code == code


@pytest.mark.parametrize("library", ["langchain_core", "dotenv"])
def test_doctor_outlives_a_broken_library(tmp_path, library):
    Path(f"{library}.py").write_text("raise ImportError('half installed')", encoding="utf-8")
    done = run("doctor", PYTHONPATH=str(tmp_path))
    assert done.returncode == 1 and b"Traceback" not in done.stderr
    assert b"problem Embeddings: ImportError: half installed" in done.stdout


def test_grade_reports_a_hang_and_writes_the_csv():
    save(hanging(), Path("=Жанна"))
    done = run("grade", ".", "--csv", "out.csv", "--timeout", "1", PYTHONIOENCODING="cp1252")
    assert done.returncode == 0
    assert b"cell 1 was still running after 1 seconds" in done.stdout
    rows = Path("out.csv").read_text(encoding="utf-8-sig").splitlines()
    cause = (
        "The notebook stopped before this check ended: cell 1 was still running after 1 seconds."
    )
    assert rows[1:] == [f"'=Жанна,{LESSON.name},{id},crashed,{cause}" for id in IDS]


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_grade_stops_its_kernels(tmp_path, stop):
    started = tmp_path / "started"
    save(hanging(f"open({str(started)!r}, 'w').close()"), Path("ana"))
    with psutil.Popen([COMMAND, "grade", "ana"], stderr=subprocess.PIPE) as grader:
        while not started.exists() and grader.poll() is None:
            time.sleep(0.1)
        (kernel,) = grader.children()
        grader.send_signal(stop)
        assert b"Traceback" not in grader.stderr.read()
    assert grader.returncode != 0 and not kernel.is_running()
