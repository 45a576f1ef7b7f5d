"""What the course has given a workspace, and whether it has something newer."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from course_utils.catalog import Lesson, lessons, material
from course_utils.errors import CourseError
from course_utils.workspace.cells import Given, Notebook, combine, is_among, is_as_built, parse
from course_utils.workspace.changes import Changes, read
from course_utils.workspace.layout import STATE

REFERENCE = (".env.example", "docs/*.md", "docs/images/*.*")  # what the lessons link to


def notebook_of(lesson: Lesson, kind: str = "lessons") -> Path:
    return Path(kind, lesson.file_name)


def references() -> list[Path]:
    """The files that are there to be read: the solutions, the manual and the example settings."""
    pages = [path.relative_to(material()) for each in REFERENCE for path in material().glob(each)]
    solutions = [notebook_of(lesson, "solutions") for lesson in lessons()]
    return [name for name in (*solutions, *sorted(pages)) if (material() / name).is_file()]


def shipped(lesson: Lesson) -> Notebook:
    if notebook := parse(read(material() / notebook_of(lesson))):
        return notebook
    raise CourseError(f"The course's own {lesson.file_name} is damaged: install the course again.")


def stamp_file(name: Path, workspace: Path) -> Path:
    if name.parent.name == "lessons":
        return workspace / STATE / f"{name.stem}.version"
    return workspace / STATE / "versions" / f"{name}.version"


def stamp(name: Path, workspace: Path) -> Changes:
    return {stamp_file(name, workspace): _digest((material() / name).read_bytes())}


def fresh(name: Path, workspace: Path) -> Changes:
    """The course's file, and the stamp that says which version it is."""
    return {workspace / name: (material() / name).read_bytes()} | stamp(name, workspace)


def is_pristine(name: Path, workspace: Path) -> bool:
    """Whether a file of the workspace is exactly the one that the course ships."""
    try:
        return (workspace / name).read_bytes() == (material() / name).read_bytes()
    except OSError:
        return False


def is_untouched(name: Path, workspace: Path) -> bool:
    """Whether a file is known to be just as some version of the course gave it."""
    content = read(workspace / name) or b""
    return is_pristine(name, workspace) or _digest(content) == _stamped(name, workspace)


def has_current_stamp(name: Path, workspace: Path) -> bool:
    return _stamped(name, workspace) == _digest((material() / name).read_bytes())


def outdated_references(workspace: Path) -> list[Path]:
    return [
        name
        for name in references()
        if (workspace / name).exists()
        and not (has_current_stamp(name, workspace) or is_pristine(name, workspace))
    ]


def is_outdated(lesson: Lesson, workspace: Path) -> bool:
    """The stamp is not enough: a tab that was left open can save the old lesson over the new."""
    name = notebook_of(lesson)
    if not (workspace / name).exists() or is_pristine(name, workspace):
        return False
    is_stamped = _stamped(name, workspace) is not None
    if is_stamped and not has_current_stamp(name, workspace):
        return True
    try:
        mine = parse(read(workspace / name))
    except OSError:
        return False
    if mine is None:
        return False
    new = shipped(lesson)
    if mine.metadata.get("course", new.metadata["course"]) != new.metadata["course"]:
        return True
    texts, recorded = new.texts, _recorded(lesson, workspace)
    if not is_stamped and texts.keys() - mine.texts.keys():
        return True
    return any(
        is_among(cell.text, recorded.get(cell.id, []))
        and not (cell.id in texts and is_among(cell.text, [texts[cell.id]]))
        for cell in mine.cells
    )


def given(lesson: Lesson, workspace: Path) -> Given:
    """Every text that the course is known to have put into this lesson of the workspace."""
    recorded = _recorded(lesson, workspace)
    mine = parse(read(workspace / notebook_of(lesson)))
    known = combine(recorded, shipped(lesson).texts, _implied(lesson, mine) if mine else {})
    if not recorded and (solution := parse(read(workspace / notebook_of(lesson, "solutions")))):
        described = solution.metadata.get("course")
        if mine is None or mine.metadata.get("course", described) == described:
            return combine(known, _implied(lesson, solution), _from_solution(lesson, solution))
    return known


def record_file(lesson: Lesson, workspace: Path) -> Path:
    return workspace / STATE / f"{lesson.name}.cells.json"


def record(lesson: Lesson, workspace: Path) -> Changes:
    """Keep what `given` knows, before the files that it learns from are replaced."""
    content = {"format": 1, "cells": given(lesson, workspace)}
    return {record_file(lesson, workspace): json.dumps(content).encode()}


def _recorded(lesson: Lesson, workspace: Path) -> Given:
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        cells = json.loads(record_file(lesson, workspace).read_bytes())["cells"]
        return {id: [str(text) for text in texts] for id, texts in cells.items()}
    return {}


def _implied(lesson: Lesson, notebook: Notebook) -> Given:
    """The cells that follow from a notebook's metadata, as the first release laid them out."""
    calls = notebook.of_exercises("check_call")
    ask = '# Stuck? Remove the # below and run this cell.\n{}hint("{}")'
    return combine(
        {f"work-{id}": text for id, text in notebook.of_exercises("starter").items()},
        {f"check-{id}": call for id, call in calls.items()},
        {f"hint-{id}": [ask.format("# ", id), ask.format("", id)] for id in calls},
        {"quiz": f'from course_utils import quiz\n\nquiz("{lesson.number}")'},
    )


def _from_solution(lesson: Lesson, solution: Notebook) -> dict[str, str]:
    """The first release kept no record, but its solution has nearly all of the lesson's cells."""
    found = {
        cell.id: cell.text
        for cell in solution.cells
        if is_as_built(cell) or cell.id.startswith("task-")
    }
    if opening := solution.texts.get("opening"):
        parts = opening.split("\n\n")
        found["opening"] = "\n\n".join(each for each in parts if not each.startswith("> This is"))
    if closing := solution.texts.get("closing"):
        link = f"[the solution](../solutions/{lesson.file_name})"
        compare = f"---\n\nCompare your answers with {link}, which explains them. "
        found["closing"] = compare + closing.removeprefix("---\n\n")
    return found


def _stamped(name: Path, workspace: Path) -> bytes | None:
    try:
        return stamp_file(name, workspace).read_bytes().strip()
    except OSError:
        return None


def _digest(content: bytes) -> bytes:
    # A checkout on Windows may have other line endings, and is no new version for that.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest().encode()
