"""Turn what an answer does into one of the four outcomes."""

import inspect
import textwrap
from collections.abc import Sequence
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.pregel import Pregel
from langgraph.store.base import BaseStore

from course_utils.catalog import Exercise
from course_utils.checking.learner_code import is_starter, learner_frame, outside_values
from course_utils.checking.outcome import Outcome, Status
from course_utils.checking.spec import Check, NotAttempted, Wrong, inputs_of
from course_utils.checking.worker import TimeIsUp, run_limited
from course_utils.views.failure import root_cause

# What an answer must be handed, not take from the notebook: a check brings its own.
BORROWED: tuple[tuple[type, str, str], ...] = (
    (BaseStore, "store", "Use `runtime.store` in a tool, and the argument in a function."),
    (BaseCheckpointSaver, "checkpointer", "Use the one that your function is given."),
    (BaseChatModel, "model", "Use the one that your function is given."),
    (Embeddings, "embedding model", "Use the one that your function is given."),
    (Pregel, "agent", "Use the one that your function is given, or build one inside it."),
)


def judge(exercise: Exercise, check: Check, answers: Sequence[Any]) -> Outcome:
    status, message = _run(exercise, check, answers)
    if status is not Status.CORRECT and is_starter(answers, exercise.starter):
        symptom = f" As it stands:\n\n{message}" if exercise.bug else ""
        status = Status.NOT_ATTEMPTED
        message = f"This is the starting code. Edit that cell, run it, then run this one.{symptom}"
    return Outcome(exercise.id, status, message)


def _run(exercise: Exercise, check: Check, answers: Sequence[Any]) -> tuple[Status, str]:
    if problem := _misuse(exercise, check, answers) or _borrowing(answers):
        return Status.WRONG, problem
    finished = run_limited(lambda: check.run(*answers), check.seconds)
    failure = finished.exception()
    if failure is None:
        return Status.CORRECT, finished.result()
    error = root_cause(failure)
    if isinstance(error, Wrong):
        return Status.WRONG, str(error)
    if isinstance(error, NotAttempted):
        return Status.NOT_ATTEMPTED, str(error)
    if isinstance(error, TimeIsUp):
        return Status.CRASHED, (
            f"I gave up after {check.seconds:g} seconds. Is there a loop that never ends, or "
            "something that waits for input?"
        )
    status, message = _describe_crash(error)
    tried = " ".join(inputs_of(failure)) if status is Status.CRASHED else ""
    return status, f"{tried}\n\n{message}".lstrip()


def _misuse(exercise: Exercise, check: Check, answers: Sequence[Any]) -> str | None:
    how = (
        f"Call the check like this, with no brackets after the names:\n\n    {exercise.check_call}"
    )
    try:
        inspect.signature(check.run).bind(*answers)
    except TypeError:
        return f"I was given the wrong number of answers. {how}"
    for answer in answers:
        if answer is None or isinstance(answer, str | float | int | dict | list | Pregel):
            return f"I need your code so that I can run it, and was given a finished value. {how}"
    return None


def _borrowing(answers: Sequence[Any]) -> str | None:
    """Found before anything runs, so that a check never writes to the learner's own store."""
    for name, value in outside_values(answers):
        for kind, noun, cure in BORROWED:
            if isinstance(value, kind):
                return (
                    f"Your code uses `{name}`, the notebook's own {noun}, so it would work in "
                    f"this notebook and nowhere else. I did not run it. {cure}"
                )
    return None


def _describe_crash(error: BaseException) -> tuple[Status, str]:
    what = f"{type(error).__name__}: {textwrap.shorten(str(error), 400)}".removesuffix(": ")
    frame = learner_frame(error)
    if frame is None:
        return Status.CRASHED, (
            f"{what}\n\nNone of your lines raised this: it came when I called your code or used "
            "what it returned. Compare its arguments and its return value with the task."
        )
    where = f"line {frame.lineno} of its cell, in `{frame.name}`"
    if (frame.line or "").startswith("raise NotImplementedError"):
        return Status.NOT_ATTEMPTED, f"There is still a gap to fill on {where}."
    return Status.CRASHED, f"{what}\n\nIt came from {where}:\n\n    {frame.line}"
