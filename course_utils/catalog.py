"""What the course holds, read from the lesson notebooks that were shipped with it."""

import json
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from course_utils.errors import CourseError


@dataclass(frozen=True)
class Section:
    title: str
    minutes: int  # its exercises included
    extra: bool
    essential: bool = False  # taught even in the shortest workshop


@dataclass(frozen=True)
class Exercise:
    id: str
    title: str
    lesson: str  # the lesson's name
    minutes: int
    extra: bool
    bug: bool  # the starter is broken code to fix, not a gap to fill
    starter: str
    check_call: str  # such as 'check("remember-recall", remember, recall)'

    @property
    def answer_names(self) -> list[str]:
        """What the check is handed, such as `remember` and `recall`."""
        return self.check_call.removesuffix(")").split(", ")[1:]

    @property
    def cell_id(self) -> str:
        """The id of the cell that sets the task. JupyterLab scrolls to `#cell-id=` links."""
        return f"task-{self.id}"


@dataclass(frozen=True)
class Option:
    text: str
    why: str
    right: bool = False


@dataclass(frozen=True)
class Question:
    ask: str
    options: tuple[Option, ...]


@dataclass(frozen=True)
class Lesson:
    name: str  # the file name without its ending, such as "04_writing_memory_from_tools"
    title: str
    summary: str
    objectives: tuple[str, ...]
    prerequisites: tuple[str, ...]  # lesson numbers
    sections: tuple[Section, ...]
    exercises: tuple[Exercise, ...]
    questions: tuple[Question, ...]

    @property
    def number(self) -> str:
        return self.name[:2]

    @property
    def file_name(self) -> str:
        return f"{self.name}.ipynb"

    @property
    def core_minutes(self) -> int:
        return sum(section.minutes for section in self.sections if not section.extra)

    @property
    def extra_minutes(self) -> int:
        return sum(section.minutes for section in self.sections if section.extra)

    @classmethod
    def from_metadata(cls, data: dict[str, Any]) -> "Lesson":
        """The reverse of `dataclasses.asdict`, which fills a notebook's `course` metadata."""
        return cls(
            name=data["name"],
            title=data["title"],
            summary=data["summary"],
            objectives=tuple(data["objectives"]),
            prerequisites=tuple(data["prerequisites"]),
            sections=tuple(Section(**section) for section in data["sections"]),
            exercises=tuple(Exercise(**exercise) for exercise in data["exercises"]),
            questions=tuple(
                Question(question["ask"], tuple(Option(**each) for each in question["options"]))
                for question in data["questions"]
            ),
        )


def material() -> Path:
    """The folder with `lessons/`, `solutions/`, `docs/` and `.env.example`, in a wheel or not."""
    package = Path(str(files("course_utils")))
    return package / "material" if (package / "material").is_dir() else package.parent


@cache
def lessons() -> tuple[Lesson, ...]:
    """Every lesson, in order."""
    found = {}
    for path in (material() / "lessons").glob("[0-9][0-9]_*.ipynb"):
        # People work in a checkout's lessons/ too, so it can hold their copies and accidents.
        try:
            lesson = Lesson.from_metadata(json.loads(path.read_bytes())["metadata"]["course"])
        except (ValueError, KeyError, TypeError):
            continue
        found[lesson.name] = lesson
    return tuple(found[name] for name in sorted(found))


@cache
def solution_of(exercise: Exercise) -> str | None:
    """The answer's cell, unless the solutions have been taken away or changed."""
    path = material() / "solutions" / f"{exercise.lesson}.ipynb"
    try:
        cells = {cell["id"]: cell for cell in json.loads(path.read_bytes())["cells"]}
        return "".join(cells[f"work-{exercise.id}"]["source"])
    except (OSError, ValueError, KeyError):
        return None


def find_lesson(name: str) -> Lesson:
    """The lesson that "4", "04", its name or its file's path refers to."""
    wanted = Path(name.strip()).name.lower().removesuffix(".ipynb").removesuffix(".py").zfill(2)
    for lesson in lessons():
        if name.strip() and wanted in (lesson.number, lesson.name):
            return lesson
    numbers = ", ".join(lesson.number for lesson in lessons())
    raise CourseError(f"There is no lesson {name!r}. The lessons are {numbers}.")


def find_exercise(exercise_id: str) -> Exercise:
    known = {exercise.id: exercise for lesson in lessons() for exercise in lesson.exercises}
    if isinstance(exercise_id, str) and exercise_id in known:
        return known[exercise_id]
    close = get_close_matches(str(exercise_id).lower(), known, n=1)
    cure = f"Did you mean {close[0]!r}?" if close else "Its id is in the exercise's check cell."
    raise CourseError(f"There is no exercise {exercise_id!r}. {cure}")
