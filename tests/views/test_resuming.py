"""The advice under a NameError."""

from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_utils.views.resuming import _explain

ABOVE = """\
import json
from langchain.tools import ToolRuntime, tool
from course_utils import (
    check,
)
LIMIT: int = 3
left, right = 1, 2
async def fetch(inner):
    local = print(used)
class Context: ...
"""


@pytest.fixture
def advice(tmp_path, monkeypatch, capsys):
    cells = [
        new_markdown_cell("prose = 1"),
        new_code_cell(ABOVE),
        new_code_cell("", id="running"),
        new_code_cell("below = 1"),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "lesson.ipynb")
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / "lesson.ipynb"))

    def given(name):
        cell = SimpleNamespace(cell_id="running")
        _explain(SimpleNamespace(error_in_exec=NameError(name=name), info=cell))
        return capsys.readouterr().out

    return given


@pytest.mark.parametrize("name", ["json", "tool", "check", "LIMIT", "right", "fetch", "Context"])
def test_a_name_from_a_cell_above_gets_the_cure(advice, name):
    assert advice(name).startswith(f"{name} comes from a cell above")


@pytest.mark.parametrize("name", ["toool", "below", "prose", "local", "inner", "used", "langchain"])
def test_any_other_name_gets_no_guess(advice, name):
    assert advice(name) == ""


def test_a_notebook_that_cannot_be_read_gets_none(advice, tmp_path):
    (tmp_path / "lesson.ipynb").unlink()
    assert advice("tool") == ""
