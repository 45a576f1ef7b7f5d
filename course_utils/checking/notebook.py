"""`check` and `hint`, as a learner calls them."""

import os
from collections import Counter
from importlib import import_module
from pathlib import Path
from typing import Any

from IPython.display import display

from course_utils.catalog import find_exercise, solution_of
from course_utils.checking.spec import Check
from course_utils.outcome import GRADING, Outcome, Status
from course_utils.progress import record
from course_utils.settings import MUST_PASS, is_sealed
from course_utils.views.hints import ladder, with_ladder
from course_utils.views.notice import Tone, notice

HEADINGS: dict[Status, tuple[str, Tone]] = {
    Status.NOT_ATTEMPTED: ("Not attempted.", "neutral"),
    Status.WRONG: ("Not yet.", "warn"),
    Status.CRASHED: ("Your code crashed.", "bad"),
    Status.CORRECT: ("Correct.", "good"),
}

_hints_asked: Counter[str] = Counter()


def check(id: str, *answers: Any) -> Outcome:
    """Run your answer on fresh data, say how it did, and save your progress."""
    outcome = assess(id, *answers)
    heading, tone = HEADINGS[outcome.status]
    view = notice(heading, outcome.message + _save(outcome), tone)
    if outcome.status is not Status.CORRECT:
        view = with_ladder(view, _ladder(id))
    report = {"exercise": id, "outcome": outcome.status.value}
    if seal := os.environ.get(GRADING):
        report |= {"message": outcome.message, "seal": seal}
    display(view, metadata={"course_check": report})
    if os.environ.get(MUST_PASS) == "1" and outcome.status is not Status.CORRECT:
        raise AssertionError(f"{id} is {outcome.status} in a solution: {outcome.message}")
    return outcome


def hint(id: str) -> None:
    """Show one more hint each time, and then the solution: for where nothing can be clicked."""
    steps = _ladder(id)
    _hints_asked[id] += 1
    for heading, text in steps[: _hints_asked[id]]:
        display(notice(f"{heading}.", text))
    for heading, _ in steps[_hints_asked[id] :][:1]:
        display(notice("Run this cell again", f"for {heading.lower()}."))


def assess(id: str, *answers: Any) -> Outcome:
    """What `check` would say, without showing or saving it."""
    from course_utils.checking.judging import judge

    exercise = find_exercise(id)
    return judge(exercise, checks_of(exercise.lesson)[id], answers)


def checks_of(lesson_name: str) -> dict[str, Check]:
    """A lesson's checks. Its module is found by name, so that no other lesson's is imported."""
    return import_module(f"course_utils.exercises.lesson{lesson_name[:2]}").CHECKS


def _ladder(id: str) -> list[tuple[str, str]]:
    exercise = find_exercise(id)
    return ladder(checks_of(exercise.lesson)[id].hints, solution_of(exercise))


def _save(outcome: Outcome) -> str:
    """Save the outcome, and return a note for the learner if that was not possible."""
    try:
        if not is_sealed():
            record(outcome, Path.cwd())
    except OSError as error:
        return f"\n\nProgress was not saved in this folder: {error.strerror}."
    return ""
