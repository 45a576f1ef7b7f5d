"""Tell a reader of the site how to get the course and run it."""

import os

from course_utils.catalog import Lesson
from course_utils.site.blocks import fenced
from course_utils.site.contents import lesson_path


def repository() -> str | None:
    """Where the course is published from. GitHub's workflows set both variables."""
    server, name = os.environ.get("GITHUB_SERVER_URL"), os.environ.get("GITHUB_REPOSITORY")
    return f"{server}/{name}" if server and name else None


def how_to_run(lesson: Lesson) -> str:
    return _box(
        "Run this lesson",
        f"This page shows the lesson with its outputs. To run its cells and have your answers "
        f"checked, {_getting()} and type `python3 course.py` in its folder (on Windows, "
        f"`py course.py`). In JupyterLab, open `lessons/{lesson.file_name}`. "
        "[Other ways to install](../docs/install.md).",
    )


def how_to_begin(first: Lesson) -> str:
    return _box(
        "Read it here, or run it",
        f"You can read every lesson here, starting with [lesson {first.number}]"
        f"({lesson_path(first)}). To do the exercises, {_getting()} and follow this page.",
    )


def _getting() -> str:
    return f"[download the course]({url})" if (url := repository()) else "get a copy of the course"


def _box(title: str, text: str) -> str:
    return fenced(f"{{admonition}} {title}", f":class: tip\n\n{text}")
