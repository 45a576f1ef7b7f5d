"""Every notebook, run from top to bottom with the network cut off."""

import copy
import os
import shutil
import subprocess
import sys

import nbformat
import pytest

from course_utils.catalog import find_lesson, lessons, material
from drivers.notebooks import read, run
from tests.support.notebooks import check_outcomes, nbval, network_cut_off

every_lesson = pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.number)

# Validation ignores all of these. Port 9 on loopback has no server.
SOMEBODYS_SETTINGS = {
    "COURSE_MODEL": "openai:some-model",
    "COURSE_EMBEDDINGS": "stub",
    "OPENAI_API_KEY": "not-a-real-key",
    "OPENAI_BASE_URL": "http://127.0.0.1:9/v1",
    "POSTGRES_URL": "postgresql://127.0.0.1:9/none",
    "REDIS_URL": "redis://127.0.0.1:9",
}


@every_lesson
@pytest.mark.parametrize(("folder", "mode"), [("solutions", "--nbval"), ("lessons", "--nbval-lax")])
def test_nbval_passes_every_cell(lesson, folder, mode, tmp_path):
    with network_cut_off(tmp_path) as guard:
        result = nbval(material() / folder / lesson.file_name, mode, guard | SOMEBODYS_SETTINGS)
    assert result.returncode == 0, result.stdout[-6000:]
    cells = sum(cell.cell_type == "code" for cell in read(folder, lesson).cells)
    assert result.stdout.splitlines()[-1].startswith(f"{cells} passed")


@every_lesson
def test_a_learner_with_a_key_can_run_each_untouched_cell_twice_offline(lesson, tmp_path):
    notebook = read("lessons", lesson)
    notebook.cells = [
        nbformat.v4.new_code_cell(cell.source)
        for cell in notebook.cells
        for _ in range(2 * (cell.cell_type == "code"))
    ]
    with network_cut_off(tmp_path) as guard:
        run(notebook, tmp_path, guard | {"OPENAI_API_KEY": "not-a-real-key"}, must_pass=False)
    assert check_outcomes(notebook) == {each.id: "not attempted" for each in lesson.exercises}


@pytest.mark.parametrize("mode", ["--nbval", "--nbval-lax"])
def test_a_solution_with_a_wrong_answer_fails_validation(mode, tmp_path):
    notebook = copy.deepcopy(read("solutions", find_lesson("00")))
    (answer,) = (cell for cell in notebook.cells if cell.id == "work-first-message")
    answer.source = answer.source.replace('"user"', '"assistant"')
    (tmp_path / "solutions").mkdir()
    nbformat.write(notebook, tmp_path / "solutions" / "00_wrong.ipynb")
    shutil.copy(material() / "conftest.py", tmp_path)

    result = nbval(tmp_path / "solutions" / "00_wrong.ipynb", mode, {})

    assert result.returncode == 1
    assert "first-message is wrong in a solution" in result.stdout


def test_the_network_guard_notices_a_lookup(tmp_path):
    # Only the audit event is raised, so nothing is looked up even if the guard is broken.
    announce = "import sys; sys.audit('socket.getaddrinfo', 'host.invalid', 443, 0, 0, 0)"
    with pytest.raises(AssertionError, match=r"host\.invalid"), network_cut_off(tmp_path) as guard:
        subprocess.run(
            [sys.executable, "-c", announce], env=os.environ | guard, capture_output=True
        )
