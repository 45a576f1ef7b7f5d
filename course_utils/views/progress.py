"""The whole course at a glance, with a link to the next exercise."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from IPython.display import DisplayHandle

from course_utils.catalog import Exercise, lessons
from course_utils.outcome import Status
from course_utils.progress import next_exercise, read_progress
from course_utils.settings import is_sealed
from course_utils.views.commands import REFRESH
from course_utils.views.markup import BODY, EDGES, badge, box, muted, prose, table
from course_utils.views.static import View

LINK = "color:var(--jp-content-link-color,#1976d2)"


def show_progress() -> "Progress":
    """The exercises passed in this folder's notebooks, lesson by lesson."""
    return Progress(Path.cwd())


class Progress:
    """The table, as an ordinary output that says how old it is. It is saved with the notebook."""

    def __init__(self, notebooks: Path) -> None:
        self.notebooks = notebooks
        self._output = DisplayHandle()

    def table(self) -> View:
        if is_sealed():  # a build must not depend on the clock, or on what its runner has solved
            return progress_view({}, "before the first exercise")
        now = datetime.now().astimezone()
        return progress_view(read_progress(self.notebooks), f"on {now:%A %d %B at %H:%M %Z}")

    def refresh(self) -> None:
        self._output.update(self.table())

    def _ipython_display_(self) -> None:
        self._output.display(self.table())


def progress_view(progress: Mapping[str, Status], when: str = "just now") -> View:
    exercises = [exercise for lesson in lessons() for exercise in lesson.exercises]
    passed = sum(progress.get(exercise.id) is Status.CORRECT for exercise in exercises)
    heading = f"{passed} of {len(exercises)} exercises passed."
    html, lines = f"<b>{heading}</b>", [heading]
    if upcoming := next_exercise(progress):
        where = f"in lesson {upcoming.lesson[:2]}"
        html += f" Next: {_task_link(upcoming)}, {where}."
        lines.append(f"Next: {upcoming.title}, {where}.")
    rows = []
    for lesson in lessons():
        left = [each for each in lesson.exercises if progress.get(each.id) is not Status.CORRECT]
        score = f"{len(lesson.exercises) - len(left)} of {len(lesson.exercises)}"
        title = _link(lesson.file_name, f"{lesson.number} {lesson.title}")
        pips = "".join(_pip(each, progress) for each in lesson.exercises)
        passes = f'<span style="white-space:nowrap">{score} {pips}</span>'
        rows.append([title, str(lesson.core_minutes), passes, _state(left, progress)])
        lines.append(f"{lesson.number} {lesson.title}: {score}")
    age = f"This is how it stood {when}, when the cell was last run."
    html = box(f"{html}<br>{muted(age)} {REFRESH}", "neutral" if upcoming else "good")
    html += table(["Lesson", "Minutes", "Passed", "To do next"], rows)
    return View(f'<div style="{BODY}">{html}</div>', "\n".join([*lines, age]))


def _state(left: list[Exercise], progress: Mapping[str, Status]) -> str:
    if not left:
        return badge("done", "good")
    first = min(left, key=lambda exercise: exercise.extra)
    tried = progress.get(first.id) in (Status.WRONG, Status.CRASHED)
    remarks = [badge("not passed yet", "warn")] * tried + [muted("(extra)")] * first.extra
    return " ".join([_task_link(first), *remarks])


def _pip(exercise: Exercise, progress: Mapping[str, Status]) -> str:
    passed = progress.get(exercise.id) is Status.CORRECT
    return f'<span style="color:{EDGES["good"]}">●</span>' if passed else muted("○")


def _task_link(exercise: Exercise) -> str:
    return _link(f"{exercise.lesson}.ipynb#cell-id={exercise.cell_id}", exercise.title)


def _link(address: str, text: str) -> str:
    return f'<a href="{address}" style="{LINK}">{prose(text)}</a>'
