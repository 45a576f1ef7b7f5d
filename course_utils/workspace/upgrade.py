"""Bring a workspace up to the installed course, and keep the learner's work."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from course_utils.catalog import Lesson, lessons
from course_utils.errors import CourseError
from course_utils.workspace import backups, versions
from course_utils.workspace.cells import parse
from course_utils.workspace.changes import apply, taking_turns
from course_utils.workspace.copying import prepare
from course_utils.workspace.layout import is_the_course
from course_utils.workspace.merge import Tally, merge, serialise
from course_utils.workspace.tabs import StillOpen, Tabs


@dataclass(frozen=True)
class Upgraded:
    lesson: Lesson
    backup: Path
    tally: Tally | None  # None if the old file was no notebook


@dataclass
class Upgrade:
    added: tuple[Lesson, ...] = ()
    lessons: list[Upgraded] = field(default_factory=list)
    refreshed: dict[Path, Path | None] = field(default_factory=dict)  # each with its backup
    skipped: list[CourseError] = field(default_factory=list)

    @property
    def is_waiting_for_tabs(self) -> bool:
        return any(isinstance(error, StillOpen) for error in self.skipped)


def upgrade(workspace: Path, only: Sequence[Lesson] = ()) -> Upgrade:
    """Everything that is outdated, or only these lessons and their solutions."""
    if is_the_course(workspace):
        return Upgrade()
    prepared = prepare(workspace)
    done = Upgrade(prepared.added)
    if prepared.problem:
        done.skipped.append(CourseError(prepared.problem))
    outdated = [lesson for lesson in prepared.outdated if not only or lesson in only]
    solutions = {versions.notebook_of(lesson, "solutions"): lesson for lesson in lessons()}
    pages = [name for name in prepared.references if not only or solutions.get(name) in only]
    if not outdated and not pages:
        return done
    tabs = Tabs(workspace)
    for lesson in outdated:
        try:
            with tabs.closed(workspace / versions.notebook_of(lesson)), taking_turns(workspace):
                if versions.is_outdated(lesson, workspace):  # another upgrade may have been first
                    done.lessons.append(_upgrade_lesson(lesson, workspace))
        except CourseError as error:
            done.skipped.append(error)
    for name in pages:
        # Until its lesson is upgraded, an old solution is what tells the course's cells apart.
        if name in solutions and versions.is_outdated(solutions[name], workspace):
            continue
        try:
            with tabs.closed(workspace / name), taking_turns(workspace):
                done.refreshed[name] = _refresh(name, workspace)
        except CourseError as error:
            done.skipped.append(error)
    return done


def _upgrade_lesson(lesson: Lesson, workspace: Path) -> Upgraded:
    name = versions.notebook_of(lesson)
    backup = backups.plan(name, workspace)
    changes = backup.changes | versions.record(lesson, workspace) | versions.fresh(name, workspace)
    mine, new = parse(backup.changes[backup.path]), versions.shipped(lesson)
    tally = Tally() if mine else None
    if mine and not versions.is_untouched(name, workspace):
        merged, tally = merge(mine, new, versions.given(lesson, workspace))
        if merged != new:
            changes[workspace / name] = serialise(merged)
    apply(changes)
    return Upgraded(lesson, backup.path, tally)


def _refresh(name: Path, workspace: Path) -> Path | None:
    backup = None if versions.is_untouched(name, workspace) else backups.plan(name, workspace)
    apply((backup.changes if backup else {}) | versions.fresh(name, workspace))
    return backup.path if backup else None
