"""Open a workspace in JupyterLab, set up for the course."""

import os
import sqlite3
import sys
import sysconfig
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path

from course_utils.catalog import Lesson, find_lesson, lessons
from course_utils.outcome import Status
from course_utils.progress import next_exercise, read_progress
from course_utils.workspace.jupyter_files import IN_MEMORY, signatures, somewhere_to_write
from course_utils.workspace.versions import is_pristine

# Jupyter reads this folder before the user's own, which therefore stay as they are. Its kernel
# runs "python", which Jupyter takes to mean the Python that it is running on itself.
JUPYTER = Path(__file__).with_name("jupyter")


def jupyter_variables() -> dict[str, str]:
    """The variables that give JupyterLab the course's kernel, settings and command."""
    first = {
        "JUPYTER_PATH": str(JUPYTER),
        "JUPYTER_CONFIG_PATH": str(JUPYTER),
        "PATH": sysconfig.get_path("scripts"),
    }
    return {
        name: os.pathsep.join(filter(None, (folder, os.environ.get(name))))
        for name, folder in first.items()
    }


def lesson_to_open(workspace: Path) -> Lesson:
    """The lesson of the next exercise, or the first for someone who has not begun or is done."""
    progress = read_progress(workspace / "lessons")
    exercise = next_exercise(progress)
    if exercise is None or set(progress.values()) == {Status.NOT_ATTEMPTED}:
        return lessons()[0]
    return find_lesson(exercise.lesson)


def trust_notebooks(workspace: Path) -> None:
    """Sign the untouched notebooks, or JupyterLab strips the styles from outputs saved in them."""
    import nbformat
    from nbformat.sign import NotebookNotary

    # Unsigned, they look plainer until they are run, which is no reason to stop.
    if (database := signatures(workspace)) == IN_MEMORY:
        return
    with suppress(OSError, sqlite3.Error), NotebookNotary(db_file=database) as notary:
        for kind, lesson in product(("lessons", "solutions"), lessons()):
            name = Path(kind, lesson.file_name)
            if is_pristine(name, workspace):
                notary.sign(nbformat.read(workspace / name, as_version=4))


def launch(workspace: Path, lesson: Lesson, arguments: Sequence[str]) -> None:
    """Run JupyterLab until it is stopped. It runs in this process, so signals reach it."""
    with somewhere_to_write(workspace) as (folders, options):
        os.environ.update(jupyter_variables() | folders)
        os.chdir(workspace)
        # Jupyter refuses an option that is given twice, and the user's own must win.
        theirs = {argument.partition("=")[0] for argument in arguments}
        sys.argv = [
            "jupyter-lab",
            f"--ServerApp.root_dir={workspace}",
            f"--LabApp.default_url=/lab/tree/lessons/{lesson.file_name}",
            *(option for option in options if option.partition("=")[0] not in theirs),
            *arguments,
        ]

        from jupyterlab.labapp import main

        main()
