import subprocess
import sys
from pathlib import Path

import pytest

from course_utils.catalog import material
from course_utils.doctor.shadows import shadows

TRAP = "open('ran', 'w').close()"


def make(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(TRAP, encoding="utf-8")


@pytest.mark.parametrize(
    ("file", "reported", "module"),
    [
        ("langchain.py", "langchain.py", "langchain"),
        ("mcp.py", "mcp.py", "mcp"),
        ("random.py", "random.py", "random"),
        ("yaml.py", "yaml.py", "yaml"),
        ("tiktoken.py", "tiktoken.py", "tiktoken"),
        ("course_utils.py", "course_utils.py", "course_utils"),
        ("langgraph.py", "langgraph.py", "langgraph"),
        ("langgraph/__init__.py", "langgraph", "langgraph"),
        ("langgraph/graph.py", "langgraph/graph.py", "langgraph.graph"),
        ("langgraph/store/memory.py", "langgraph/store/memory.py", "langgraph.store.memory"),
    ],
)
def test_what_python_would_import_first_is_found_and_not_run(tmp_path, file, reported, module):
    make(file)
    assert list(shadows(tmp_path)) == [(tmp_path / reported, module)]
    assert not Path("ran").exists()
    subprocess.run([sys.executable, "-c", f"import {module}"], capture_output=True)
    assert Path("ran").exists()


def test_harmless_names(tmp_path):
    make("utils.py", "test.py", "main.py", "conftest.py", "tests/__init__.py", "my-langchain.py")
    make("os.py", "time.py", "sys.py", "encodings.py")  # loaded before the folder is looked in
    make("turtle.py", "this.py", "hypothesis.py")  # no lesson needs them
    make("langchain/notes.py", "random/a.py", "langgraph/mine.py", "mcp.ipynb", "openai.txt")
    make("__pycache__/langchain.cpython-311.pyc", "my-service/langchain.py")
    assert list(shadows(tmp_path)) == []


@pytest.mark.parametrize("folder", [".", "lessons", "solutions"])
def test_the_courses_own_checkout(folder):
    assert list(shadows(material() / folder)) == []
