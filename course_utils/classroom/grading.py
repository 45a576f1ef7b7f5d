"""Grade a class by running its notebooks, several at a time."""

import asyncio
import os
import shutil
import signal
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from course_utils.catalog import Lesson, lessons
from course_utils.checking.outcome import Status
from course_utils.classroom.kernel import Stopped, fresh_kernel
from course_utils.classroom.script import Script, project_script, read_script
from course_utils.classroom.submissions import Submission
from course_utils.errors import CourseError
from course_utils.project.template import LESSON, PROJECT, is_project, is_the_finished_one

WORST_TO_BEST = (Status.NOT_ATTEMPTED, Status.CRASHED, Status.WRONG, Status.CORRECT)


@dataclass(frozen=True)
class Mark:
    learner: str
    lesson: str
    exercise: str
    outcome: Status


@dataclass(frozen=True)
class Grades:
    marks: list[Mark]
    notes: list[str]  # what the instructor should know about particular notebooks


@dataclass(frozen=True)
class Run:
    """What came of one notebook or project."""

    lesson: Lesson | None
    notes: list[str]
    outcomes: dict[str, Status] = field(default_factory=dict)


def grade(
    submissions: Sequence[Submission],
    *,
    seconds: float,
    jobs: int | None = None,
    on_done: Callable[[], None] = lambda: None,
) -> Grades:
    """Run all the work, allowing each cell `seconds`. `on_done` is called after each piece."""
    waiting = (path for submission in submissions for path in submission.work)
    runs: dict[Path, Run] = {}

    async def work() -> None:
        for path in waiting:
            runs[path] = await _run(path, seconds)
            on_done()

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
    return Grades(
        [mark for submission in submissions for mark in _marks(submission, runs)],
        [note for submission in submissions for note in _notes(submission, runs)],
    )


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


async def _run(path: Path, seconds: float) -> Run:
    try:
        script = project_script(path) if is_project(path) else read_script(path)
    except CourseError as error:
        return Run(None, [str(error)])
    except OSError as error:
        return Run(None, [f"cannot be read ({error.strerror})."])
    if is_project(path) and is_the_finished_one(path):
        return Run(None, ["is the course's finished project, unchanged, so it earns no mark."])
    if not is_project(path) and script.lesson.number == LESSON:
        # Its answers are in the project's folder, which is graded by itself.
        return Run(script.lesson, [], dict.fromkeys(_ids(script), Status.NOT_ATTEMPTED))
    # These stand for any exercise that the run does not reach.
    outcomes = {
        exercise.id: Status.CRASHED if exercise.id in script.begun else Status.NOT_ATTEMPTED
        for exercise in script.lesson.exercises
    }
    run = Run(script.lesson, list(script.notes), outcomes)
    with tempfile.TemporaryDirectory(prefix="grade-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "lessons")
        folder.mkdir()
        for module in path.parent.glob("*.py"):  # the learner's answers may import them
            with suppress(OSError):
                shutil.copyfile(module, folder / module.name)
        await _run_script(script, run, Path(scratch), folder, seconds)
    return run


def _ids(script: Script) -> list[str]:
    return [exercise.id for exercise in script.lesson.exercises]


async def _run_script(
    script: Script, run: Run, scratch: Path, folder: Path, seconds: float
) -> None:
    where = "the kernel"
    try:
        async with fresh_kernel(scratch, folder) as kernel:
            for step in script.steps:
                where = f"cell {step.cell}"
                reported = await kernel.run(step.code, seconds)
                if step.checks:
                    run.outcomes[step.checks.id] = _outcome(reported)
    except Stopped as reason:
        run.notes.append(f"stopped: {where} {reason}. Later cells were not run.")


def _outcome(reported: object) -> Status:
    for status in Status:
        if isinstance(reported, dict) and reported.get("outcome") == status:
            return status
    return Status.CRASHED  # the call itself failed, as when the answer's cell has a syntax error


def _copies(paths: Sequence[Path], runs: dict[Path, Run], lesson: Lesson) -> list[Run]:
    return [runs[path] for path in paths if runs[path].lesson is lesson]


def _marks(submission: Submission, runs: dict[Path, Run]) -> Iterator[Mark]:
    for lesson in lessons():
        if copies := _copies(submission.work, runs, lesson):
            for exercise in lesson.exercises:
                best = max((run.outcomes[exercise.id] for run in copies), key=WORST_TO_BEST.index)
                yield Mark(submission.learner, lesson.name, exercise.id, best)


def _notes(submission: Submission, runs: dict[Path, Run]) -> Iterator[str]:
    if not submission.work:
        yield f"{submission.learner}: there is no notebook in this folder."
    for path in submission.work:
        for note in runs[path].notes:
            yield f"{submission.learner}: {path.name} {note}"
    for lesson in lessons():
        answers = submission.projects if lesson.number == LESSON else submission.notebooks
        count = len(_copies(answers, runs, lesson))
        if count > 1:
            yield (
                f"{submission.learner}: {count} copies of {lesson.name}; each exercise got its "
                "best outcome. If they are different people's, give each person a folder."
            )
        elif not count and _copies(submission.notebooks, runs, lesson):
            yield (
                f"{submission.learner}: {lesson.name} came without a project of their own, and "
                f"counts as not attempted. Its answers are in the folder {PROJECT}."
            )
