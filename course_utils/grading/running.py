"""Run one notebook or project, and give each exercise its outcome and any outside cause."""

import ast
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from course_utils.catalog import Lesson
from course_utils.errors import CourseError
from course_utils.grading.kernel import Kernel, Stopped, fresh_kernel
from course_utils.grading.script import Script, Step, project_script, read_script
from course_utils.outcome import Outcome, Status
from course_utils.project.template import LESSON, PROJECT, is_project, is_the_finished_one

MAX_MEGABYTES_BESIDE = 20  # of a learner's other files, for each notebook
# These come from grading on another computer with nobody at the keyboard, and not from an answer.
OF_THE_MACHINE = ("ModuleNotFoundError", "FileNotFoundError", "StdinNotImplementedError")
ON_PURPOSE = ("SystemExit", "AssertionError", "KeyboardInterrupt")  # to stop a cell there
UNTOUCHED = "This is the starting code."
SOLUTION = "This is the course's solution notebook, with its answers unchanged."
FINISHED = "This is the course's finished project, unchanged, so it earns no mark."
NO_PROJECT = f"No project was handed in. The answers are in the folder {PROJECT}, not the notebook."


@dataclass(frozen=True)
class Verdict:
    outcome: Status
    message: str = ""  # the check's own
    cause: str = ""  # whatever decided the outcome, other than the answer


@dataclass(frozen=True)
class Run:
    """What came of one notebook or project."""

    lesson: Lesson | None
    notes: list[str]
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    own: bool = False  # it holds the learner's work, and is not just something that we ship

    @property
    def outcomes(self) -> dict[str, Status]:
        return {id: verdict.outcome for id, verdict in self.verdicts.items()}


@dataclass
class Record:
    """What happened while a script ran."""

    verdicts: dict[str, Verdict] = field(default_factory=dict)
    errors: list[tuple[Step, str]] = field(default_factory=list)
    unreached: set[str] = field(default_factory=set)
    stopped: str = ""


async def run_work(path: Path, beside: Mapping[Path, Path], seconds: float) -> Run:
    """`beside` are the learner's other files, by where a notebook will look for them."""
    try:
        project = is_project(path)
        script = project_script(path) if project else read_script(path)
        if project and is_the_finished_one(path):
            note = "is the course's finished project, unchanged, so it earns no mark."
            return _not_run(script, Verdict(Status.NOT_ATTEMPTED, cause=FINISHED), note)
    except CourseError as error:
        return Run(None, [str(error)])
    except OSError as error:
        return Run(None, [f"cannot be read ({error.strerror})."])
    if not project and script.lesson.number == LESSON:
        return _not_run(script, Verdict(Status.NOT_ATTEMPTED, NO_PROJECT))
    # These are most of a workspace, and the course's own tests show what their checks say.
    if script.is_untouched_lesson and not script.saved_passes:
        return _not_run(script, Verdict(Status.NOT_ATTEMPTED, UNTOUCHED))
    record = Record(unreached={step.checks.id for step in script.steps if step.checks})
    with tempfile.TemporaryDirectory(prefix="grade-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "workspace", "lessons")
        _copy(beside, folder)
        try:
            async with fresh_kernel(Path(scratch), folder) as kernel:
                await _run_script(kernel, script, record, seconds)
        except Stopped as reason:
            return Run(None, [f"was not run: the kernel {reason}."])
    verdicts = {each.id: _final(each.id, script, record) for each in script.lesson.exercises}
    notes = [*script.notes, *_notes(script, record)]
    return Run(script.lesson, notes, verdicts, own=not script.is_untouched_solution)


def _not_run(script: Script, verdict: Verdict, *notes: str) -> Run:
    return Run(script.lesson, list(notes), {each.id: verdict for each in script.lesson.exercises})


def _copy(files: Mapping[Path, Path], folder: Path) -> None:
    """Modules first, then what else fits. A cell that misses a file says so in its error."""
    folder.mkdir(parents=True)
    room = MAX_MEGABYTES_BESIDE * 1e6
    for name in sorted(files, key=lambda name: (name.suffix != ".py", len(name.parts))):
        with suppress(OSError):
            if (size := files[name].stat().st_size) <= room:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(files[name], folder / name)
                room -= size


async def _run_script(kernel: Kernel, script: Script, record: Record, seconds: float) -> None:
    for step in script.steps:
        try:
            await _run_step(kernel, step, record, seconds)
        except Stopped as reason:
            record.stopped = f"cell {step.cell} {reason}"
            return


async def _run_step(kernel: Kernel, step: Step, record: Record, seconds: float) -> None:
    error = await _run_code(kernel, step.code, step, record, seconds)
    if step.checks:
        record.unreached.discard(step.checks.id)
        if error:  # the call itself failed, as when the answer's cell has a syntax error
            _keep(Outcome(step.checks.id, Status.CRASHED, error), step, record)
    elif error:
        record.errors.append((step, error))
        # One line for Colab would otherwise take a cell's imports with it, and every answer.
        if error.startswith(OF_THE_MACHINE) or not (step.answers or error.startswith(ON_PURPOSE)):
            for statement in _statements(step.code):
                await _run_code(kernel, statement, step, record, seconds)


async def _run_code(kernel: Kernel, code: str, step: Step, record: Record, seconds: float) -> str:
    try:
        await kernel.run(code, seconds)
    finally:
        for outcome in kernel.result.outcomes.values():
            _keep(outcome, step, record)
    return kernel.result.error


def _statements(code: str) -> list[str]:
    """A cell's statements, if it has several."""
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        source = TransformerManager().transform_cell(code)
        body = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError):
        return []
    return [ast.unparse(statement) for statement in body] if len(body) > 1 else []


def _keep(outcome: Outcome, step: Step, record: Record) -> None:
    """As a learner's own progress does: a pass stays, and otherwise the latest attempt counts."""
    earlier = record.verdicts.get(outcome.exercise)
    if earlier and (earlier.outcome is Status.CORRECT or outcome.status is Status.NOT_ATTEMPTED):
        return
    causes = (
        [f"The answer is in cell {step.cell}, where the notebook does not check it."]
        if step.extra
        else []
    )
    message = outcome.message
    if outcome.status in (Status.WRONG, Status.CRASHED):
        own = [(s, error) for s, error in record.errors if outcome.exercise in s.answers][-1:]
        message = "".join(f"Cell {s.cell} raised {error}\n\n" for s, error in own) + message
        causes += _outside_causes(outcome.exercise, message, record)
    record.verdicts[outcome.exercise] = Verdict(outcome.status, message, " ".join(causes))


def _outside_causes(id: str, message: str, record: Record) -> Iterator[str]:
    # Another exercise's mistake matters only if this one missed something that it defines.
    errors = [
        f"cell {step.cell} raised {error}"
        for step, error in record.errors
        if id not in step.answers and (not step.answers or "NameError" in message)
    ]
    if errors:
        yield f"Before this check, {'; '.join(errors[:3])}".rstrip(".") + "."
    for line in (line for line in message.splitlines() if any(e in line for e in OF_THE_MACHINE)):
        yield f"It needs something that is not here. {line.rstrip('.')}."
        break


def _final(id: str, script: Script, record: Record) -> Verdict:
    verdict = record.verdicts.get(id)
    if verdict is None:
        status = Status.CRASHED if id in script.begun else Status.NOT_ATTEMPTED
        verdict = Verdict(status, cause=script.absent.get(id, ""))
    causes = [SOLUTION if script.is_untouched_solution else "", verdict.cause]
    if verdict.outcome is not Status.CORRECT:
        if id in script.outdated and id not in script.begun:
            return Verdict(Status.NOT_ATTEMPTED, UNTOUCHED)
        if id in script.outdated:
            causes.append("The course has changed this exercise since the notebook was copied.")
        if record.stopped and id in record.unreached:
            causes.append(f"The notebook stopped before this check ended: {record.stopped}.")
        elif id in script.saved_passes:
            causes.append(
                "The saved output says correct. The answer may have been edited since, or need a "
                "cell that is now gone or further down, or the check may have become stricter."
            )
    return replace(verdict, cause=" ".join(filter(None, causes)))


def _notes(script: Script, record: Record) -> Iterator[str]:
    if script.is_untouched_solution:
        yield "is a copy of the course's solution, so its marks are not the learner's own work."
    failures = [
        (step, error)
        for step, error in record.errors
        if not step.answers or error.startswith(OF_THE_MACHINE)
    ]
    for step, error in failures[:1]:
        more = f", as did {len(failures) - 1} more" if len(failures) > 1 else ""
        yield f"has a cell that failed{more}, and the rest was run. Cell {step.cell} raised {error}"
    if record.stopped:
        yield f"stopped: {record.stopped}. Later cells were not run."
