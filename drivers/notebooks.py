"""Read a shipped notebook, and run it in a kernel of its own."""

import os
from collections.abc import Mapping
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

from course_utils.catalog import Lesson, material
from course_utils.settings import MUST_PASS


def read(folder: str, lesson: Lesson) -> NotebookNode:
    return nbformat.read(material() / folder / lesson.file_name, as_version=4)


def run(
    notebook: NotebookNode, folder: Path, variables: Mapping[str, str], *, must_pass: bool = True
) -> NotebookNode:
    """Execute a notebook with these settings. Raises if a cell does."""
    environment = os.environ | variables | {MUST_PASS: str(int(must_pass))}
    NotebookClient(notebook, timeout=600).execute(cwd=str(folder), env=environment)
    return notebook
