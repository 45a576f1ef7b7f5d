"""Let the project go on past an unfinished milestone, with the solution's code for it."""

import functools
import json
import linecache
from collections.abc import Callable
from typing import Any

from course_utils.catalog import Exercise, find_exercise, material
from course_utils.checking.notebook import assess
from course_utils.checking.spec import NotAttempted
from course_utils.errors import CourseError
from course_utils.outcome import Status
from course_utils.views.notice import notice
from course_utils.views.static import View

_supplied: list[Any] = []


def catch_up(id: str, notebook: dict[str, Any]) -> View:
    """Keep the notebook's answer if it passes, and otherwise define the solution's in its place.

    The solution runs among the notebook's own names, so it calls the learner's earlier answers.
    """
    exercise = find_exercise(id)
    names = exercise.answer_names
    listed = " and ".join(f"`{name}`" for name in names)
    if assess(id, *(notebook.get(name) for name in names)).status is Status.CORRECT:
        return notice("Using your code.", f"The project goes on with your {listed}.", "good")

    code, filename = _solution(exercise), f"<supplied {id}>"
    linecache.cache[filename] = (len(code), None, code.splitlines(keepends=True), filename)
    exec(compile(code, filename, "exec"), notebook)
    _supplied.extend(notebook[name] for name in names)
    return notice(
        "Using supplied code.",
        f"This milestone does not pass yet, so the project goes on with the solution's {listed}. "
        "Your cell is as you left it. To switch back, run your cell and then this one.",
    )


def own_work(run: Callable[..., Any]) -> Callable[..., Any]:
    """The same check, but giving no credit for what `catch_up` supplied."""

    @functools.wraps(run)
    def guarded(*answers: Any) -> Any:
        if any(answer is supplied for answer in answers for supplied in _supplied):
            raise NotAttempted(
                "The catch-up cell supplied this code. Run your own cell, then this one."
            )
        return run(*answers)

    return guarded


def _solution(exercise: Exercise) -> str:
    path = material() / "solutions" / f"{exercise.lesson}.ipynb"
    try:
        cells = {cell["id"]: cell["source"] for cell in json.loads(path.read_bytes())["cells"]}
        return "".join(cells[f"work-{exercise.id}"])
    except (OSError, ValueError, KeyError):
        raise CourseError(
            f"The supplied code comes from {path}, which is missing or damaged. "
            "Restore that file, or install the course again."
        ) from None
