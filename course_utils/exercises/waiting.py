"""Tell the learner when a playground runs on an answer that does not pass yet."""

from typing import Any

from IPython.display import display

from course_utils.catalog import find_exercise
from course_utils.checking.notebook import assess
from course_utils.outcome import Status
from course_utils.views.notice import notice


def waits_for(id: str, *answers: Any, what: str = "This chat") -> None:
    """Name the exercise, unless these answers pass its check. No progress is saved."""
    if assess(id, *answers).status is not Status.CORRECT:
        exercise = find_exercise(id)
        display(
            notice(
                f"{what} waits for an exercise.",
                f'It uses your answer to "{exercise.title}", which does not pass yet. Solve it and '
                "run its cell, then run this one again.",
                "warn",
            )
        )
