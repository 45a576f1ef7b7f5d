"""Save and read how far a learner has got.

Progress lives beside the notebooks, in `.progress/`, so running a solution never counts for its
lesson. An exercise has one file for its latest failure and one for its pass, each replaced in
one step. Kernels therefore need no lock, no failure can overwrite a pass, a kill leaves the old
file or the new one, and a damaged file costs one exercise its mark.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from course_utils.catalog import Exercise, lessons
from course_utils.outcome import Outcome, Status
from course_utils.saving import replacing

FOLDER = ".progress"
FORMAT = 1


def record(outcome: Outcome, notebooks: Path) -> None:
    """Save an outcome. A pass is kept, so that experimenting afterwards costs nothing."""
    if outcome.status is Status.NOT_ATTEMPTED:
        return
    passed, failed = files_of(notebooks, outcome.exercise)
    path = passed if outcome.status is Status.CORRECT else failed
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(json.dumps({"format": FORMAT, "outcome": outcome.status}).encode())


def read_progress(notebooks: Path) -> dict[str, Status]:
    """The status of every exercise of the course, for the notebooks in a folder."""
    return {
        exercise.id: _read(files_of(notebooks, exercise.id))
        for lesson in lessons()
        for exercise in lesson.exercises
    }


def forget(exercise_ids: Iterable[str], notebooks: Path) -> None:
    for exercise_id in exercise_ids:
        for path in files_of(notebooks, exercise_id):
            path.unlink(missing_ok=True)


def next_exercise(progress: Mapping[str, Status]) -> Exercise | None:
    """The first core exercise that has not passed, then the first extra one."""
    left = [
        exercise
        for lesson in lessons()
        for exercise in lesson.exercises
        if progress.get(exercise.id) is not Status.CORRECT
    ]
    return min(left, key=lambda exercise: exercise.extra, default=None)


def files_of(notebooks: Path, exercise_id: str) -> tuple[Path, Path]:
    """Where its pass is saved, and its latest failure."""
    folder = notebooks / FOLDER
    return folder / f"{exercise_id}.passed.json", folder / f"{exercise_id}.json"


def _read(paths: Iterable[Path]) -> Status:
    for path in paths:
        with suppress(OSError, ValueError, KeyError, TypeError):
            return Status(json.loads(path.read_bytes())["outcome"])
    return Status.NOT_ATTEMPTED
