"""Read a notebook that was handed in: its cells, its lesson, and whether it is one of ours."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from course_utils.catalog import Lesson, lessons, material
from course_utils.errors import CourseError

MAX_MEGABYTES = 50
COURSE_CELL = re.compile(r"[0-9a-f]{10}|quiz|(work|check|hint)-.*")  # the ids that builds give
CHECK_CALL = re.compile(r"""\bcheck\(\s*['"]([\w-]+)['"]""")


class NotALesson(CourseError):
    """A sound notebook that is about something else."""


@dataclass(frozen=True)
class Cell:
    number: int  # counted from 1 over cells of every kind, as JupyterLab's status bar does
    id: str
    code: str

    @cached_property
    def lines(self) -> tuple[str, ...]:
        return code_lines(self.code)

    @cached_property
    def calls(self) -> frozenset[str]:
        """The exercises that it calls `check` on."""
        return frozenset(CHECK_CALL.findall(self.code))


@dataclass(frozen=True)
class Notebook:
    lesson: Lesson
    cells: tuple[Cell, ...]  # those with code
    prose: frozenset[tuple[str, ...]]  # the words of each other cell, but for the tasks
    starters: Mapping[str, str]  # by exercise, in the version of the course that it came from
    saved_passes: frozenset[str]  # the exercises whose saved output says correct

    @property
    def is_untouched_lesson(self) -> bool:
        given = shipped("lessons", self.lesson)
        return given is not None and self.cell_lines == given.cell_lines

    @property
    def has_no_answers(self) -> bool:
        """As far as can be told of any release's lesson: every starter, and no added code."""
        starters = {code_lines(starter) for starter in self.starters.values()}
        is_all_ours = all(COURSE_CELL.fullmatch(cell.id) for cell in self.cells if cell.lines)
        return bool(starters) and starters <= set(self.cell_lines) and is_all_ours

    @property
    def is_untouched_solution(self) -> bool:
        """Told by its commentary, as a learner's own answers may be the same as ours."""
        given, solved = shipped("lessons", self.lesson), shipped("solutions", self.lesson)
        commentary = solved.prose - given.prose if given and solved else frozenset()
        if not solved or not self.prose & commentary:
            return False
        answers = {cell.lines for cell in solved.cells if cell.id.startswith("work-")}
        # An older release's answers are not here to compare with.
        older = not self.prose >= commentary or self.starters != solved.starters
        return older or answers <= set(self.cell_lines)

    @property
    def cell_lines(self) -> list[tuple[str, ...]]:
        return [cell.lines for cell in self.cells if cell.lines]


def read_notebook(path: Path, megabytes: float = MAX_MEGABYTES) -> Notebook:
    """Raises `CourseError` if the file is not a notebook of the course."""
    try:
        if path.stat().st_size > megabytes * 1_000_000:
            raise CourseError(f"is over {megabytes} MB: clear its outputs and save it again.")
        data = json.loads(path.read_bytes())
    except CourseError:
        raise
    except OSError as error:
        raise CourseError(f"cannot be read ({error.strerror}).") from None
    except (ValueError, RecursionError):
        raise CourseError("is not valid JSON: ask for it to be saved and sent again.") from None
    try:
        return _parsed(data)
    except (KeyError, TypeError, AttributeError):
        raise CourseError("is not a Jupyter notebook: ask for the lesson's .ipynb file.") from None


@cache
def shipped(kind: str, lesson: Lesson) -> Notebook | None:
    """The course's own lesson or solution, unless it has been taken away."""
    try:
        return read_notebook(material() / kind / lesson.file_name)
    except CourseError:
        return None


def code_lines(code: str) -> tuple[str, ...]:
    """The code, less blank lines, comment lines and differences in line ends."""
    lines = (line.rstrip() for line in code.splitlines())
    return tuple(line for line in lines if line and not line.lstrip().startswith("#"))


def _parsed(data: Any) -> Notebook:
    cells, prose, passes = [], set(), set()
    for number, cell in enumerate(data["cells"], start=1):
        source = "".join(cell["source"])
        if cell["cell_type"] != "code":
            if not str(cell.get("id")).startswith("task-"):
                prose.add(tuple(source.split()))
            continue
        cells.append(Cell(number, str(cell.get("id")), source))
        for output in cell.get("outputs") or ():
            said = output.get("metadata", {}).get("course_check", {})
            if said.get("outcome") == "correct":
                passes.add(said["exercise"])
    course = data.get("metadata", {}).get("course", {})
    starters = {each["id"]: str(each["starter"]) for each in course.get("exercises", ())}
    lesson = _identify(course.get("name"), cells)
    return Notebook(lesson, tuple(cells), frozenset(prose), starters, frozenset(passes))


def _identify(name: Any, cells: list[Cell]) -> Lesson:
    called = {id for cell in cells for id in cell.calls}

    def evidence(lesson: Lesson) -> tuple[bool, int]:
        return lesson.name == name, sum(each.id in called for each in lesson.exercises)

    best = max(lessons(), key=evidence)
    if not any(evidence(best)):
        raise NotALesson("is not a lesson of this course, so it was not run.")
    return best
