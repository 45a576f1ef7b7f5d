"""A lesson as one page: the solution's outputs and the learner's exercises, with answers folded."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_utils.authoring.notebooks import introduction
from course_utils.catalog import Exercise, Lesson
from course_utils.checking.notebook import checks_of
from course_utils.project import template
from course_utils.site.blocks import fenced, folded, joined, raw
from course_utils.site.how_to_run import how_to_run
from course_utils.site.outputs import as_html, outputs, printed
from course_utils.views.hints import ladder
from course_utils.views.markup import prose


def lesson_page(root: Path, lesson: Lesson, course: Sequence[Lesson]) -> str:
    learners, solved = (
        nbformat.read(root / folder / lesson.file_name, as_version=4).cells
        for folder in ("lessons", "solutions")
    )
    body = _body(lesson, solved[1:], {cell.id for cell in learners})
    return joined(*introduction(lesson, course), how_to_run(lesson), *body)


def _body(lesson: Lesson, cells: list[NotebookNode], learners_see: set[str]) -> Iterator[str]:
    exercises = {exercise.cell_id: exercise for exercise in lesson.exercises}
    while cells:
        cell, *cells = cells
        if exercise := exercises.get(cell.id):
            answer, check, *cells = cells
            commentary = list(takewhile(lambda later: later.id not in learners_see, cells))
            cells = cells[len(commentary) :]
            yield from (raw(f'<span id="{cell.id}"></span>'), cell.source, _starter(exercise))
            yield from (fenced("python", exercise.check_call), *_hints(exercise))
            yield folded("The answer", *map(_shown, (answer, check, *commentary)))
        else:
            yield _shown(cell)


def _starter(exercise: Exercise) -> str:
    """A milestone's starter only lists the gaps in the project's files, so the list follows it."""
    gaps = template.gaps(exercise.id)
    listed = "\n".join(f"{gap.file}, in {gap.function}:\n    {gap.task}" for gap in gaps)
    return joined(fenced("python", exercise.starter), outputs([printed(listed)] if gaps else []))


def _hints(exercise: Exercise) -> Iterator[str]:
    for heading, text in ladder(checks_of(exercise.lesson)[exercise.id].hints, solution=None):
        yield folded(heading, raw(f'<div class="course-hint">{prose(text)}</div>'))


def _shown(cell: NotebookNode) -> str:
    if cell.cell_type == "markdown":
        return cell.source
    return joined(fenced("python", cell.source), outputs(list(map(as_html, cell.outputs))))
