"""Put a learner's runs together: one mark for each exercise, and notes for the instructor."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from course_utils.catalog import Lesson, lessons
from course_utils.grading.inventory import Kind, lesson_in
from course_utils.grading.running import NO_PROJECT, SOLUTION, Run
from course_utils.grading.submissions import Submission
from course_utils.outcome import Status
from course_utils.project.template import LESSON

WORST_TO_BEST = (Status.NOT_ATTEMPTED, Status.CRASHED, Status.WRONG, Status.CORRECT)


@dataclass(frozen=True)
class Mark:
    learner: str
    lesson: str
    exercise: str
    outcome: Status
    cause: str = ""  # whatever decided the outcome, other than the answer
    message: str = ""  # the check's own


@dataclass(frozen=True)
class Ungraded:
    """Something that was handed in and has no marks."""

    lesson: str  # if its name says
    cause: str


@dataclass(frozen=True)
class Report:
    learner: str
    id: str
    marks: list[Mark]
    ungraded: list[Ungraded]
    notes: list[str]  # those on the ungraded among them


@dataclass(frozen=True)
class Grades:
    marks: list[Mark]
    notes: list[str]  # what the instructor should know about particular notebooks
    reports: list[Report] = field(default_factory=list)  # the same, by learner

    @classmethod
    def of(cls, reports: list[Report]) -> "Grades":
        marks = [mark for report in reports for mark in report.marks]
        notes = [f"{report.learner}: {note}" for report in reports for note in report.notes]
        return cls(marks, notes, reports)


def report_on(submission: Submission, runs: Mapping[Path, Run]) -> Report:
    marks: list[Mark] = []
    notes = list(submission.notes)
    if submission.guess:
        notes.append(f"{submission.guess} If it is not, say whose with --whose.")
    for path in submission.work:
        if runs[path].lesson or _is_scrap(path, submission):
            notes += (f"{submission.name_of(path)} {note}" for note in runs[path].notes)
    handed_in = {lesson: _copies(submission, runs, lesson) for lesson in lessons()}
    for lesson, copies in handed_in.items():
        theirs = list(_marks(submission, lesson, copies)) if copies else []
        if sum(run.own for run in copies.values()) > 1:
            notes.append(
                f"{len(copies)} copies of {lesson.name}; each exercise got its best outcome. If "
                "they are different people's, give each person a folder."
            )
        # A whole workspace has this notebook too, and would have had the project beside it.
        is_alone = lesson.number == LESSON and not submission.projects
        if theirs and is_alone and not all(handed_in.values()):
            notes.append(f"{lesson.name} came without a project, and counts as not attempted.")
            theirs = [replace(mark, cause=NO_PROJECT, message="") for mark in theirs]
        marks += theirs
    ungraded = list(_ungraded(submission, runs))
    notes = [each.cause for each in ungraded] + notes
    return Report(submission.learner, submission.id, marks, ungraded, notes)


def _is_scrap(path: Path, submission: Submission) -> bool:
    """A notebook of their own beside the lessons gets a note, and is no gap in their marks."""
    entries = submission.entries
    return any(each.lesson for each in entries.values()) and not entries[path].is_work


def _copies(submission: Submission, runs: Mapping[Path, Run], lesson: Lesson) -> dict[Path, Run]:
    """Those that count. What the course ships is passed over if there is work of their own."""
    copies = {path: runs[path] for path in submission.work if runs[path].lesson is lesson}
    own = {path: run for path, run in copies.items() if run.own}
    projects = {path: run for path, run in copies.items() if path in submission.projects}
    return own or projects or copies


def _marks(submission: Submission, lesson: Lesson, copies: dict[Path, Run]) -> Iterator[Mark]:
    for exercise in lesson.exercises:
        verdicts = {path: run.verdicts[exercise.id] for path, run in copies.items()}
        best = max(verdicts, key=lambda path: WORST_TO_BEST.index(verdicts[path].outcome))
        verdict, causes = verdicts[best], [submission.guess, verdicts[best].cause]
        if len({each.outcome for each in verdicts.values()}) > 1 and SOLUTION not in verdict.cause:
            causes.append(f"The best of {len(copies)} copies, from {submission.name_of(best)}.")
        cause = " ".join(filter(None, causes))
        yield Mark(
            submission.learner, lesson.name, exercise.id, verdict.outcome, cause, verdict.message
        )


def _ungraded(submission: Submission, runs: Mapping[Path, Run]) -> Iterator[Ungraded]:
    failed = {path: runs[path].notes[0] for path in submission.work if not runs[path].lesson}
    failed |= {entry.path: entry.problem for entry in submission.unopened}
    for path, why in failed.items():
        if not _is_scrap(path, submission):
            yield Ungraded(lesson_in(path.name), f"{submission.name_of(path)} {why}")
    # A lesson that was exported, as PDF or as a script, has been handed in all the same.
    graded = {run.lesson.name for path in submission.work if (run := runs[path]).lesson}
    others = [entry.path.name for entry in submission.entries.values() if entry.kind is Kind.OTHER]
    exports = [name for name in others if lesson_in(name) not in ("", *graded)]
    for name in exports:
        yield Ungraded(lesson_in(name), f"{name} is not a notebook: ask for the .ipynb file.")
    if not (graded or failed or exports):
        instead = f", only {', '.join(others[:3])}" if others else ""
        yield Ungraded("", f"there is no notebook to grade in this hand-in{instead}.")
