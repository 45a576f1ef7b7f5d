"""Turn what an answer does into one of the four outcomes."""

import inspect
import textwrap
from collections.abc import Iterator, Sequence
from traceback import FrameSummary
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.pregel import Pregel
from langgraph.store.base import BaseStore

from course_utils.catalog import Exercise
from course_utils.checking.spec import Check, Crashed, NotAttempted, Wrong, inputs_of
from course_utils.checking.worker import Overran, run_limited
from course_utils.learner_code import is_starter, learner_frame, outside_values
from course_utils.outcome import Outcome, Status
from course_utils.views.failure import root_cause

# What an answer must be handed, not take from the notebook: a check brings its own.
BORROWED: tuple[tuple[type, str, str], ...] = (
    (BaseStore, "store", "Use the one that your code is given, as an argument or in its runtime."),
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
    if isinstance(error, Crashed):
        return Status.CRASHED, str(error)
    if isinstance(error, NotAttempted):
        return Status.NOT_ATTEMPTED, str(error)
    if isinstance(error, Overran):
        return Status.CRASHED, _paragraphs(" ".join(error.inputs), *_describe_overrun(error))
    frame = learner_frame(error)
    if frame and (frame.line or "").startswith("raise NotImplementedError"):
        return Status.NOT_ATTEMPTED, f"There is still a gap to fill on {_place(frame)}."
    return Status.CRASHED, _paragraphs(" ".join(inputs_of(failure)), *_describe_crash(error, frame))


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


def _describe_crash(error: BaseException, frame: FrameSummary | None) -> Iterator[str]:
    yield f"{type(error).__name__}: {textwrap.shorten(str(error), 400)}".removesuffix(": ")
    if frame:
        yield f"It came from {_place(frame)}:\n\n    {frame.line}"
    else:
        yield (
            "None of your lines raised this: it came when I called your code or used what it "
            "returned. Compare its arguments and its return value with the task."
        )


def _describe_overrun(error: Overran) -> Iterator[str]:
    yield f"I gave up {error}. Is there a loop that never ends, or a wait that nothing answers?"
    if error.line:
        yield f"It had reached {_place(error.line)}:\n\n    {error.line.line}"
    if error.still_running:
        yield "I could not stop it. To end it, choose Kernel > Restart Kernel."


def _place(frame: FrameSummary) -> str:
    return f"line {frame.lineno} of its cell, in `{frame.name}`"


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
