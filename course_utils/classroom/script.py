"""Read a learner's notebook and work out what to run: their cells, and the course's own checks."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_utils.catalog import Exercise, Lesson, find_lesson, lessons
from course_utils.errors import CourseError
from course_utils.project.handle import Project
from course_utils.project.template import LESSON

MAX_MEGABYTES = 50


@dataclass(frozen=True)
class Cell:
    number: int  # counted from 1 over cells of every kind, as JupyterLab's status bar does
    id: str
    code: str


@dataclass(frozen=True)
class Step:
    cell: int
    code: str
    checks: Exercise | None = None  # set when the code is the course's, not the learner's


@dataclass(frozen=True)
class Script:
    lesson: Lesson
    steps: tuple[Step, ...]
    begun: frozenset[str]  # the exercises whose starter was changed
    notes: tuple[str, ...]


def read_script(path: Path) -> Script:
    """Raises `CourseError` if the file is not a notebook of the course."""
    name, cells = _read(path)
    lesson = _identify(name, cells)
    notes = [] if path.name == lesson.file_name else [f"was renamed; graded as {lesson.name}."]
    by_id = {cell.id: cell for cell in cells}
    checks_after: dict[Cell, list[Exercise]] = {cell: [] for cell in cells}
    begun = set()
    for exercise in lesson.exercises:
        work = by_id.get(f"work-{exercise.id}")
        # Some editors drop or replace ids, and so does pasting a cell.
        calls = (cell for cell in reversed(cells) if _calls_check(cell, exercise))
        check = by_id.get(f"check-{exercise.id}") or next(calls, None)
        if check is None:
            fate = "checked after its answer" if work else "counted as not attempted"
            notes.append(f"has lost the check cell of {exercise.id}, which was {fate}.")
        elif exercise.check_call not in "\n".join(_lines(check.code)):
            notes.append(f"has an edited check of {exercise.id}; the course's own was run.")
        if anchor := check or work:
            checks_after[anchor].append(exercise)
            if not any(_lines(cell.code) == _lines(exercise.starter) for cell in cells):
                begun.add(exercise.id)
    steps = [step for cell in cells for step in _steps(cell, checks_after[cell])]
    # What follows the last check can change no outcome, but it runs so that a hang is reported.
    return Script(lesson, tuple(steps), frozenset(begun), tuple(notes))


def project_script(folder: Path) -> Script:
    """The milestones' checks on a project, which needs no notebook."""
    lesson = find_lesson(LESSON)
    opening = (
        f"from course_utils import check, open_project\nproject = open_project({str(folder)!r})"
    )
    checks = [
        Step(number, each.check_call, each) for number, each in enumerate(lesson.exercises, 1)
    ]
    begun = {each.id for each in lesson.exercises if Project(folder).has_begun(each.id)}
    return Script(lesson, (Step(0, opening), *checks), frozenset(begun), ())


def _steps(cell: Cell, exercises: list[Exercise]) -> list[Step]:
    # Imported again each time, in case the notebook has given the name to something else.
    checks = [
        Step(cell.number, f"from course_utils import check\n{exercise.check_call}", exercise)
        for exercise in exercises
    ]
    only_a_check = any(_lines(cell.code) == _lines(each.check_call) for each in exercises)
    return checks if only_a_check else [Step(cell.number, cell.code), *checks]


def _lines(code: str) -> list[str]:
    """The code, less blank lines, comment lines and differences in line ends."""
    lines = (line.rstrip() for line in code.splitlines())
    return [line for line in lines if line and not line.lstrip().startswith("#")]


def _calls_check(cell: Cell, exercise: Exercise) -> bool:
    return bool(re.search(rf"\bcheck\(\s*['\"]{re.escape(exercise.id)}['\"]", cell.code))


def _read(path: Path) -> tuple[Any, list[Cell]]:
    """The lesson's name according to the notebook, and the code cells."""
    try:
        if path.stat().st_size > MAX_MEGABYTES * 1_000_000:
            raise CourseError(f"is over {MAX_MEGABYTES} MB: clear its outputs and save it again.")
        data = path.read_bytes()
    except OSError as error:
        raise CourseError(f"cannot be read ({error.strerror}).") from None
    try:
        notebook = json.loads(data)
    except (ValueError, RecursionError):
        raise CourseError("is not valid JSON: ask for it to be saved and sent again.") from None
    try:
        cells = [
            Cell(number, str(cell.get("id")), "".join(cell["source"]))
            for number, cell in enumerate(notebook["cells"], start=1)
            if cell["cell_type"] == "code"
        ]
        return notebook.get("metadata", {}).get("course", {}).get("name"), cells
    except (KeyError, TypeError, AttributeError):
        raise CourseError("is not a Jupyter notebook: ask for the lesson's .ipynb file.") from None


def _identify(name: Any, cells: list[Cell]) -> Lesson:
    def evidence(lesson: Lesson) -> tuple[bool, int]:
        calls = sum(_calls_check(cell, each) for cell in cells for each in lesson.exercises)
        return lesson.name == name, calls

    best = max(lessons(), key=evidence)
    if not any(evidence(best)):
        raise CourseError("is not a lesson of this course, so it was not run.")
    return best
