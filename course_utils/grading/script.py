"""Work out what to run of a learner's notebook: their cells, and the course's own checks."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from course_utils.catalog import Exercise, Lesson, find_lesson
from course_utils.grading.handed_in import (
    COURSE_CELL,
    MAX_MEGABYTES,
    Cell,
    Notebook,
    code_lines,
    read_notebook,
    shipped,
)
from course_utils.project.handle import Project
from course_utils.project.template import LESSON

# Run here, these would change the grader's own packages, and with them everybody's marks.
INSTALL = re.compile(
    r"(?m)^([ \t]*)(?:[!%].*?\b|(?=pip3? install ))"
    r"(?:pip3?|uv|conda|mamba|apt|apt-get)\b.*\b(?:install|uninstall|add|sync)\b(?:.*\\\n)*.*"
)


@dataclass(frozen=True)
class Step:
    cell: int
    code: str
    checks: Exercise | None = None  # set when the code is the course's, not the learner's
    answers: frozenset[str] = frozenset()  # the exercises whose answer the cell may define
    extra: bool = False  # a check that the notebook does not have, after an answer that it missed


@dataclass(frozen=True)
class Script:
    lesson: Lesson
    steps: tuple[Step, ...]
    begun: frozenset[str]  # the exercises whose starter was changed
    notes: tuple[str, ...]
    absent: Mapping[str, str] = field(default_factory=dict)  # why an exercise is not checked
    outdated: frozenset[str] = frozenset()  # those whose starter the course has changed since
    saved_passes: frozenset[str] = frozenset()
    is_untouched_lesson: bool = False
    is_untouched_solution: bool = False


def read_script(path: Path) -> Script:
    """Raises `CourseError` if the file is not a notebook of the course."""
    notebook = read_notebook(path, MAX_MEGABYTES)
    lesson, cells = notebook.lesson, notebook.cells
    notes = [] if lesson.name in path.name else [f"was renamed; graded as {lesson.name}."]
    answers = {each: _answer_cells(notebook, each) for each in lesson.exercises}
    checks: dict[Cell, list[Step]] = {cell: [] for cell in cells}
    begun, absent = set(), {}
    for exercise in lesson.exercises:
        # Some editors drop or replace ids, and so does pasting a cell.
        calls = [c for c in cells if exercise.id in c.calls or c.id == f"check-{exercise.id}"]
        if not calls and not answers[exercise]:
            newer = notebook.starters and exercise.id not in notebook.starters
            absent[exercise.id] = (
                "The notebook is from a version of the course that did not have this exercise."
                if newer
                else "The answer's cell and the check's are both gone from the notebook."
            )
        if note := _note_on_checks(exercise, calls, bool(answers[exercise])):
            notes.append(note)
        unchecked = list(_unchecked(exercise, answers[exercise], calls))
        for cell in (*calls, *unchecked):
            checks[cell].append(_check(cell.number, exercise, bool(calls) and cell in unchecked))
        if exercise.id not in absent and _is_begun(notebook, exercise, answers[exercise], calls):
            begun.add(exercise.id)
    if installs := [str(cell.number) for cell in cells if INSTALL.search(cell.code)]:
        notes.append(f"installs packages in cell {', '.join(installs)}; those lines were skipped.")
    # What follows the last check can change no outcome, but it runs so that a hang is reported.
    steps = [step for cell in cells for step in _steps(cell, answers, checks[cell])]
    return Script(
        lesson,
        tuple(steps),
        frozenset(begun),
        tuple(notes),
        absent,
        frozenset(e.id for e in answers if notebook.starters.get(e.id, e.starter) != e.starter),
        notebook.saved_passes,
        notebook.is_untouched_lesson,
        notebook.is_untouched_solution,
    )


def project_script(folder: Path) -> Script:
    """The milestones' checks on a project, which needs no notebook."""
    lesson = find_lesson(LESSON)
    opening = f"from course_utils import open_project\nproject = open_project({str(folder)!r})"
    checks = [_check(number, each) for number, each in enumerate(lesson.exercises, 1)]
    begun = {each.id for each in lesson.exercises if Project(folder).has_begun(each.id)}
    return Script(lesson, (Step(0, opening), *checks), frozenset(begun), ())


def _answer_cells(notebook: Notebook, exercise: Exercise) -> list[Cell]:
    """The exercise's own cell, and those of the learner's that define one of its names."""
    names = "|".join(exercise.answer_names)
    opening = r"(?:async def|def|class) +|from \S+ import .*\b"
    defines = re.compile(rf"(?m)^(?:{opening})(?:{names})\b|^(?:{names}) *=(?!=)")
    given = shipped("lessons", notebook.lesson)
    ours = {c.lines for c in given.cells if c.id != f"work-{exercise.id}"} if given else set()
    return [
        cell
        for cell in notebook.cells
        if cell.id == f"work-{exercise.id}"
        or (
            defines.search(cell.code)
            and cell.lines not in ours
            and not COURSE_CELL.fullmatch(cell.id)
        )
    ]


def _unchecked(exercise: Exercise, answers: list[Cell], calls: list[Cell]) -> Iterator[Cell]:
    """Answers below their check or above their starter, which a learner can run out of order."""
    for cell, following in zip_longest(answers, answers[1:]):
        end = following.number if following and cell.id != f"work-{exercise.id}" else math.inf
        if not any(cell.number <= call.number < end for call in calls):
            yield cell


def _is_begun(
    notebook: Notebook, exercise: Exercise, answers: list[Cell], calls: list[Cell]
) -> bool:
    starters = {code_lines(s) for s in (exercise.starter, notebook.starters.get(exercise.id, ""))}
    edited_call = any(cell.lines != code_lines(exercise.check_call) for cell in calls)
    return not answers or edited_call or any(cell.lines not in starters for cell in answers)


def _note_on_checks(exercise: Exercise, calls: list[Cell], answered: bool) -> str | None:
    if not calls:
        fate = "checked after its answer" if answered else "counted as not attempted"
        return f"has lost the check cell of {exercise.id}, which was {fate}."
    if not any(exercise.check_call in "\n".join(cell.lines) for cell in calls):
        return f"has an edited check of {exercise.id}; the course's own was run too."
    return None


def _check(cell: int, exercise: Exercise, extra: bool = False) -> Step:
    # Imported again each time, in case the notebook has given the name to something else.
    code = f"from course_utils import check\n{exercise.check_call}"
    return Step(cell, code, exercise, extra=extra)


def _steps(
    cell: Cell, answers: Mapping[Exercise, list[Cell]], checks: list[Step]
) -> Iterator[Step]:
    if not any(step.checks and cell.lines == code_lines(step.checks.check_call) for step in checks):
        answered = frozenset(each.id for each in answers if cell in answers[each])
        yield Step(cell.number, INSTALL.sub(r"\1pass", cell.code), answers=answered)
    yield from checks
