"""Make tests/released/workspace.tar.xz: a workspace that the first release made and ran.

Run it in a clone with history, as `python scripts/make_released_workspace.py`. It takes minutes.
tests/released/README.md says what the learner did in it.
"""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

COMMIT = "4880973"
ROOT = Path(__file__).resolve().parent.parent
ARCHIVE = ROOT / "tests" / "released" / "workspace.tar.xz"
UNTOUCHED = {"work-search-by-meaning"}
WRONG = {"work-users-with-category": "def users_with(store, category):\n    return []"}
MEMORY = """from course_utils import index_config, open_store

with open_store("sqlite:///my_notes.db", index=index_config()) as mine:
    mine.put(("me",), "cello", {"text": "I am learning to play the cello."})
    mine.put(("me",), "dog", {"text": "My dog is called Rex."})"""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        tree = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True, check=True)
        with tarfile.open(fileobj=io.BytesIO(tree.stdout)) as archive:
            archive.extractall(scratch / "course", filter="data")
        for variable in list(os.environ):
            if variable.startswith(("COURSE_", "MEMORY_COURSE_", "POSTGRES_URL", "REDIS_URL")):
                del os.environ[variable]
        os.environ["PYTHONPATH"] = str(scratch / "course")
        os.environ["JUPYTER_DATA_DIR"] = os.environ["IPYTHONDIR"] = str(scratch / "jupyter")
        os.chdir(scratch)
        workspace = scratch / "my-course"
        course("start", "--no-launch")
        (first,) = workspace.glob("lessons/00_*.ipynb")
        work_through(first)
        course("reset", "00")
        for path in sorted(workspace.glob("lessons/*.ipynb")):
            work_through(path)
        with (workspace / "docs" / "cheat-sheet.md").open("a", encoding="utf-8") as page:
            page.write("\nMy own line: namespaces are tuples.\n")
        pack(workspace, private=(str(scratch), sys.prefix, str(ROOT)))
        os.chdir(ROOT)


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


def pack(workspace: Path, private: tuple[str, ...]) -> None:
    with tarfile.open(ARCHIVE, "w:xz", preset=9) as archive:
        for path in sorted(each for each in workspace.rglob("*") if each.is_file()):
            data = path.read_bytes()
            if found := [folder for folder in private if folder.encode() in data]:
                raise SystemExit(f"{path.name} names {found[0]}, a folder of this computer.")
            entry = tarfile.TarInfo(path.relative_to(workspace.parent).as_posix())
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))


if __name__ == "__main__":
    main()
