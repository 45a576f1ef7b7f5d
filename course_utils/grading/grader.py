"""Grade a class by running its notebooks, several at a time."""

import asyncio
import os
import signal
from collections.abc import Callable, Sequence
from pathlib import Path

from course_utils.grading.marks import WORST_TO_BEST, Grades, Mark, report_on
from course_utils.grading.running import Run, run_work
from course_utils.grading.submissions import Submission
from course_utils.outcome import Status

__all__ = ["WORST_TO_BEST", "Grades", "Mark", "Run", "grade"]


def grade(
    submissions: Sequence[Submission],
    *,
    seconds: float,
    jobs: int | None = None,
    on_done: Callable[[], None] = lambda: None,
    tell: Callable[[str], None] = lambda line: None,
) -> Grades:
    """Run all the work, allowing each cell `seconds`.

    After each piece `on_done` is called, and `tell` is given a line that says how far we are.
    """
    total = sum(len(submission.work) for submission in submissions)
    waiting = ((submission, path) for submission in submissions for path in submission.work)
    runs: dict[Path, Run] = {}

    async def work() -> None:
        for submission, path in waiting:
            run = runs[path] = await run_work(path, submission.files_beside(path), seconds)
            on_done()
            if run.own or run.notes:
                piece = f"{submission.learner}: {submission.name_of(path)}"
                tell(f"[{len(runs)}/{total}] {piece}: {_in_brief(run)}")

    async def work_in_parallel() -> None:
        async with asyncio.TaskGroup() as group:
            for _ in range(jobs or _usable_cores()):
                group.create_task(work())

    # A kill takes the path of Ctrl-C, which cancels the workers so that they stop their kernels.
    before = signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        # ZeroMQ cannot use the event loop that is the default on Windows.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(work_in_parallel())
    finally:
        signal.signal(signal.SIGTERM, before)
    return Grades.of([report_on(submission, runs) for submission in submissions])


def _in_brief(run: Run) -> str:
    passed = list(run.outcomes.values()).count(Status.CORRECT)
    return f"{passed} of {len(run.outcomes)} correct" if run.lesson else "not graded"


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
