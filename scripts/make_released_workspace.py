"""Make tests/released/workspace.tar.xz: a workspace that the first release made and ran.

Run it in a clone with history, as `python scripts/make_released_workspace.py`. It takes minutes.
tests/released/README.md says what the learner did in it.
"""

import os
import subprocess
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from drivers.release import first_release, pack

UNTOUCHED = {"work-search-by-meaning"}
WRONG = {"work-users-with-category": "def users_with(store, category):\n    return []"}
MEMORY = """from course_utils import index_config, open_store

with open_store("sqlite:///my_notes.db", index=index_config()) as mine:
    mine.put(("me",), "cello", {"text": "I am learning to play the cello."})
    mine.put(("me",), "dog", {"text": "My dog is called Rex."})"""


def main() -> None:
    with first_release() as tree:
        scratch = tree.parent
        os.environ["JUPYTER_DATA_DIR"] = os.environ["IPYTHONDIR"] = str(scratch / "jupyter")
        workspace = scratch / "my-course"
        course("start", "--no-launch")
        (first,) = workspace.glob("lessons/00_*.ipynb")
        work_through(first)
        course("reset", "00")
        for path in sorted(workspace.glob("lessons/*.ipynb")):
            work_through(path)
        with (workspace / "docs" / "cheat-sheet.md").open("a", encoding="utf-8") as page:
            page.write("\nMy own line: namespaces are tuples.\n")
        pack(workspace, "workspace.tar.xz")


def course(*words: str) -> None:
    program = "from course_utils.cli import app; app()"
    subprocess.run([sys.executable, "-c", program, *words], check=True)


def work_through(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    solution = nbformat.read(path.parent.parent / "solutions" / path.name, as_version=4)
    answers = {cell.id: cell.source for cell in solution.cells} | WRONG
    for cell in notebook.cells:
        if cell.id.startswith("work-") and cell.id not in UNTOUCHED:
            starter, cell.source = cell.source, answers[cell.id]
            if cell.id == "work-page-through":
                page_through = starter
    if path.name.startswith("02"):
        stray_from_the_path(notebook.cells, page_through)
    if path.name.startswith("08"):
        notebook.cells.append(new_code_cell(MEMORY, id="5f0c1b7e-my-notes"))
    NotebookClient(notebook, record_timing=False, store_widget_state=False).execute(cwd=path.parent)
    nbformat.write(notebook, path)
    print("Ran", path.name)


def stray_from_the_path(cells: list[NotebookNode], page_through: str) -> None:
    by_id = {cell.id: cell for cell in cells}
    answer, by_id["work-page-through"].source = by_id["work-page-through"].source, page_through
    below = cells.index(by_id["check-page-through"]) + 1
    cells[below:below] = [
        new_code_cell(answer, id="0b9d2c41-my-answer"),
        new_code_cell(by_id["check-page-through"].source, id="7a3e55d0-my-check"),
    ]
    note = new_markdown_cell("My note: a label cannot hold a full stop.", id="c41f9a02-my-note")
    cells.insert(cells.index(by_id["work-safe-label"]), note)
    by_id["hint-safe-label"].source = by_id["hint-safe-label"].source.replace("# hint", "hint")
    next(cell for cell in cells if cell.cell_type == "code").source += "\nMY_NAME = 'Ana'"


if __name__ == "__main__":
    main()
