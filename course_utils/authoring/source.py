"""Read a lesson's source, and refuse one that breaks the format in docs/adding-a-lesson.md."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import jupytext
import yaml
from nbformat import NotebookNode

from course_utils.catalog import Exercise, Lesson, Option, Question, Section
from course_utils.errors import CourseError

ROLES = (None, "starter", "answer", "check", "commentary", "questions", "instructor")
SETTINGS = {"role", "minutes", "extra", "essential", "exercise", "bug", "lines_to_next_cell"}
NOTE_HEADINGS = ("### Misconceptions", "### What to cut", "### Discussion")


@dataclass(frozen=True)
class Source:
    lesson: Lesson
    cells: tuple[NotebookNode, ...]
    instructor_notes: str


def source_paths(root: Path) -> list[Path]:
    paths = sorted((root / "solutions" / "source").glob("[0-9][0-9]_*.py"))
    if not paths:
        raise CourseError(f"{root} has no solutions/source: run build at the top of a checkout.")
    return paths


def read_source(path: Path) -> Source:
    try:
        notebook = jupytext.reads(path.read_text(encoding="utf-8-sig"), fmt="py:percent")
        return _parse(path.stem, notebook)
    except KeyError as error:
        raise CourseError(f"{path.name}: {error} is missing.") from None
    except (ValueError, TypeError, yaml.YAMLError) as error:
        raise CourseError(f"{path.name}: {error}") from None


def role(cell: NotebookNode) -> str | None:
    return cell.metadata.get("role")


def _parse(name: str, notebook: NotebookNode) -> Source:
    header, cells = notebook.metadata["course"], notebook.cells
    sections: list[Section] = []
    exercises: list[Exercise] = []
    for position, cell in enumerate(cells):
        _require_known_settings(cell)
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            sections.append(_section(cell))
        elif not sections:
            raise ValueError("the first cell must be Markdown that starts with a `## ` heading.")
        elif "exercise" in cell.metadata:
            exercises.append(_exercise(name, sections[-1], cells[position : position + 4]))
            minutes = sections[-1].minutes + exercises[-1].minutes
            sections[-1] = replace(sections[-1], minutes=minutes)
    if sum(role(cell) in ("starter", "answer", "check") for cell in cells) != 3 * len(exercises):
        raise ValueError("a starter, answer or check cell does not follow a task.")

    notes = _only(cells, "instructor")
    if missing := [heading for heading in NOTE_HEADINGS if heading not in notes]:
        raise ValueError(f"the instructor's notes lack {', '.join(missing)}.")
    lesson = Lesson(
        name=name,
        title=header["title"],
        summary=header["summary"],
        objectives=tuple(header["objectives"]),
        prerequisites=tuple(str(number).zfill(2) for number in header["prerequisites"]),
        sections=tuple(sections),
        exercises=tuple(exercises),
        questions=tuple(_question(entry) for entry in yaml.safe_load(_only(cells, "questions"))),
    )
    return Source(lesson, tuple(cell for cell in cells if role(cell) != "instructor"), notes)


def _require_known_settings(cell: NotebookNode) -> None:
    if not cell.source.strip():
        raise ValueError("a cell is empty.")
    if set(cell.metadata) - SETTINGS or role(cell) not in ROLES:
        raise ValueError(f"the cell marked {dict(cell.metadata)} has an unknown setting.")
    if cell.cell_type == "markdown" and "\n## " in cell.source:
        raise ValueError(f"a `## ` heading must start its cell: see {_first_line(cell)!r}.")


def _section(cell: NotebookNode) -> Section:
    return Section(
        title=_first_line(cell).removeprefix("## "),
        minutes=_minutes(cell),
        extra=cell.metadata.get("extra", False),
        essential=cell.metadata.get("essential", False),
    )


def _exercise(lesson: str, section: Section, cells: list[NotebookNode]) -> Exercise:
    task = cells[0]
    id = task.metadata["exercise"]
    if not re.fullmatch(r"[a-z]+(-[a-z0-9]+)*", id):
        raise ValueError(f"the exercise id {id!r} is not a slug such as remember-recall.")
    if [role(cell) for cell in cells[1:]] != ["starter", "answer", "check"]:
        raise ValueError(f"the task {id} must be followed by a starter, an answer and a check.")
    if not task.source.startswith("### "):
        raise ValueError(f"the task {id} must start with a `### ` heading.")
    if not re.fullmatch(rf'check\("{id}"(, \w+)+\)', cells[3].source):
        raise ValueError(f'the check cell of {id} must be just check("{id}", name, ...).')
    return Exercise(
        id=id,
        title=_first_line(task).removeprefix("### "),
        lesson=lesson,
        minutes=_minutes(task),
        extra=section.extra,
        bug=task.metadata.get("bug", False),
        starter=cells[1].source,
        check_call=cells[3].source,
    )


def _question(entry: dict) -> Question:
    question = Question(entry["ask"], tuple(Option(**option) for option in entry["options"]))
    texts = [question.ask, *(text for each in question.options for text in (each.text, each.why))]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError(f"YAML did not read every part of {question.ask!r} as text: add quotes.")
    if sum(option.right for option in question.options) != 1:
        raise ValueError(f"{question.ask!r} needs exactly one option with `right: true`.")
    return question


def _minutes(cell: NotebookNode) -> int:
    minutes = cell.metadata.get("minutes")
    if not isinstance(minutes, int) or minutes < 1:
        raise ValueError(f"{_first_line(cell)!r} needs minutes=N, a whole number from 1.")
    return minutes


def _only(cells: list[NotebookNode], wanted: str) -> str:
    found = [cell.source for cell in cells if role(cell) == wanted]
    if len(found) != 1:
        raise ValueError(f'there must be one cell with role="{wanted}", not {len(found)}.')
    return found[0]


def _first_line(cell: NotebookNode) -> str:
    return cell.source.splitlines()[0]
