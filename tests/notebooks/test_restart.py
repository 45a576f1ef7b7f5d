"""Lesson 08's restart, in real kernels that follow each other in one folder."""

import re
import shutil
import sqlite3
from contextlib import closing

import nbformat

from course_utils import open_store
from course_utils.catalog import find_lesson, material
from drivers.notebooks import read, run
from tests.support.notebooks import nbval

LESSON = find_lesson("08")
CODE = [cell.source for cell in read("lessons", LESSON).cells if cell.cell_type == "code"]
SAVE, FIND = (number for number, code in enumerate(CODE) if '"my_memory.db"' in code)
EXAMPLE, OWN = "I am learning to play the cello.", "Zoë's café in 北京 opens at 7.30"
EARLIER = "Saved by an earlier kernel, and still here:"


def in_a_new_kernel(folder, cells):
    """What each cell shows."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in cells])
    run(notebook, folder, {}, must_pass=False)
    shown = [
        "".join(out.get("text") or out["data"]["text/plain"] for out in cell.outputs)
        for cell in notebook.cells
    ]
    return [re.sub(r'"[^"]*first\.db"', "a check's temporary file", text) for text in shown]


def rows(folder):
    with closing(sqlite3.connect(folder / "my_memory.db")) as connection:
        return connection.execute("SELECT * FROM store").fetchall()


def test_a_learners_fact_outlives_the_kernel_and_the_day(tmp_path):
    edited = [code.replace(EXAMPLE, OWN) for code in CODE]

    *_, saved, again, found = in_a_new_kernel(
        tmp_path, [*edited[: SAVE + 1], *edited[SAVE : FIND + 1]]
    )
    assert saved == f"Saved in my_memory.db: {OWN}\n"
    assert again == f"Already in my_memory.db: {OWN}\n"
    assert found == f"Saved by this kernel, so restart it and look again: {OWN}\n"
    first = rows(tmp_path)

    # The restart, the one cell, Run All Above Selected Cell, and the rest of the lesson.
    alone, *first_day = in_a_new_kernel(tmp_path, [edited[FIND], *edited])
    assert alone == first_day[FIND] == f"{EARLIER} {OWN}\n"
    assert rows(tmp_path) == first

    # The next day, in a notebook that has lost the edit.
    second_day = in_a_new_kernel(tmp_path, CODE)
    assert second_day[FIND] == (
        f"Saved by this kernel, so restart it and look again: {EXAMPLE}\n{EARLIER} {OWN}\n"
    )
    assert set(first) < set(rows(tmp_path))
    assert second_day[:SAVE] + second_day[FIND + 1 :] == first_day[:SAVE] + first_day[FIND + 1 :]


def test_with_no_file_nothing_is_found(tmp_path):
    (shown,) = in_a_new_kernel(tmp_path, [CODE[FIND]])
    assert shown.startswith("my_memory.db is empty.")


def test_validation_neither_sees_nor_leaves_a_file_beside_the_notebook(tmp_path):
    folder = tmp_path / "solutions"
    folder.mkdir()
    shutil.copy(material() / "conftest.py", tmp_path)
    notebook = read("solutions", LESSON)
    notebook.cells = [cell for cell in notebook.cells if cell.source in CODE[: FIND + 1]]
    nbformat.write(notebook, folder / LESSON.file_name)
    with open_store(f"sqlite:///{folder / 'my_memory.db'}") as store:
        store.put(("me",), OWN, {"saved_by": "yesterday"})
    before = {path: path.read_bytes() for path in folder.iterdir()}

    result = nbval(folder / LESSON.file_name, "--nbval", {})

    assert result.returncode == 0, result.stdout[-3000:]
    assert "Saved in my_memory.db" in str(notebook)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
