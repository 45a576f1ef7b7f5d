"""Lay a source out as the learner's notebook or the solution."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_utils.authoring.source import Source, role
from course_utils.authoring.syllabus import duration, link, syllabus
from course_utils.catalog import Lesson
from course_utils.views.quiz import Quiz

KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
COURSE_MAP = "<!-- syllabus -->"
RESUME = " Starting here? Click this line, then **Run the cells above** (toolbar or Run menu)."
STUCK = "# Stuck? Run this cell. Its message ends with hints, and then the solution."
QUIZ = "### Questions\n\nClick an answer to see whether it is right, and why."
FAREWELL = (
    "For your own assistant, start with [Choosing a design](../docs/choosing.md), and keep the "
    "[cheat sheet](../docs/cheat-sheet.md) at hand."
)

Cell = tuple[str, str, str | None]  # its type, its text, and its id if that has a meaning


def lay_out(source: Source, course: Sequence[Lesson], *, solution: bool) -> NotebookNode:
    """The notebook without outputs. `course` is every lesson, for links to the others."""
    lesson = source.lesson
    planned = [
        ("markdown", _opening(lesson, course, solution), "opening"),
        *_body(source, course, solution),
        ("markdown", _closing(lesson, course, solution), "closing"),
    ]
    repeats: Counter[str] = Counter()
    cells = []
    for kind, text, id in planned:
        # An id made from the text stays the same when other cells are added or edited.
        repeats[text] += 1
        id = id or hashlib.sha256(f"{repeats[text]} {text}".encode()).hexdigest()[:10]
        cells.append((new_code_cell if kind == "code" else new_markdown_cell)(text, id=id))
    metadata = {
        "course": json.loads(json.dumps(asdict(lesson))),
        "kernelspec": KERNEL,
        "language_info": {"name": "python"},
    }
    return new_notebook(cells=cells, metadata=metadata)


def _body(source: Source, course: Sequence[Lesson], solution: bool) -> Iterator[Cell]:
    exercises = iter(source.lesson.exercises)
    left_out = ("starter",) if solution else ("answer", "commentary")
    for cell in source.cells:
        text = cell.source
        if role(cell) in left_out:
            continue
        if "exercise" in cell.metadata:
            exercise = next(exercises)
            kind = "Fix the bug" if exercise.bug else "Exercise"
            facts = f"*About {exercise.minutes} minutes.*{'' if solution else RESUME}"
            heading = f"### {kind}: {exercise.title}\n\n{facts}\n"
            yield "markdown", heading + text.partition("\n")[2], exercise.cell_id
        elif role(cell) in ("starter", "answer"):
            yield "code", text, f"work-{exercise.id}"
        elif role(cell) == "check":
            yield "code", text if solution else f"{STUCK}\n{text}", f"check-{exercise.id}"
        elif role(cell) == "questions":
            yield "markdown", f"{QUIZ}\n\n{Quiz(source.lesson.questions).static().html}", "quiz"
        elif cell.metadata.get("extra"):
            yield "markdown", text.replace("## ", "## Extra: ", 1), None
        elif cell.cell_type == "markdown":
            yield "markdown", text.replace(COURSE_MAP, syllabus(course)), None
        else:
            yield "code", text, None


def introduction(lesson: Lesson, course: Sequence[Lesson]) -> list[str]:
    """The paragraphs that every edition of a lesson opens with."""
    facts = [f"**Time:** {duration(lesson)}."]
    if earlier := [link(other) for other in course if other.number in lesson.prerequisites]:
        facts.append(f"**Builds on:** {', '.join(earlier)}.")
    return [
        f"# {lesson.number}. {lesson.title}",
        lesson.summary,
        "After this lesson you can:",
        "\n".join(f"- {objective}" for objective in lesson.objectives),
        " ".join(facts),
    ]


def _opening(lesson: Lesson, course: Sequence[Lesson], solution: bool) -> str:
    parts = introduction(lesson, course)
    if solution:
        own = f"[the lesson](../lessons/{lesson.file_name})"
        parts.insert(1, f"> This is the solution. To do the exercises yourself, open {own}.")
    elif len(lesson.exercises) > 1:
        tasks = (f"[{each.title}](#cell-id={each.cell_id})" for each in lesson.exercises)
        parts.append(f"**Coming back?** Go to where you stopped: {' · '.join(tasks)}.")
    return "\n\n".join(parts)


def _closing(lesson: Lesson, course: Sequence[Lesson], solution: bool) -> str:
    parts = []
    if not solution:
        answers = f"[the solution](../solutions/{lesson.file_name})"
        parts.append(f"Compare your answers with {answers}, which explains them.")
    if later := [other for other in course if other.number > lesson.number]:
        parts.append(f"**Next:** {link(later[0])}.")
    else:
        parts.append(FAREWELL)
    return "---\n\n" + " ".join(parts)
