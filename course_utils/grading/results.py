"""The folder that an instructor takes away: a gradebook, every outcome, and the learners' pages."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from course_utils.grading.feedback import page
from course_utils.grading.inventory import FEEDBACK, GRADEBOOK, OUTCOMES, RESULTS
from course_utils.grading.marks import Grades, Report
from course_utils.grading.spreadsheets import (
    replace_file,
    require_writable,
    unwritable,
    write_gradebook,
    write_outcomes,
)

DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # no files on Windows


def prepare_results(folder: Path) -> None:
    """Make the folder, or refuse it before the class is run."""
    try:
        (folder / FEEDBACK).mkdir(parents=True, exist_ok=True)
        (folder / RESULTS).touch()
    except OSError as error:
        raise unwritable(folder, error) from None
    for name in (GRADEBOOK, OUTCOMES):
        require_writable(folder / name)


def write_results(grades: Grades, folder: Path) -> None:
    """Of an earlier run's pages, those of learners who are not in this one are removed."""
    write_gradebook(grades.reports, folder / GRADEBOOK)
    write_outcomes(grades, folder / OUTCOMES)
    pages = dict(zip(_file_names(grades.reports), grades.reports, strict=True))
    earlier = (folder / RESULTS).read_text(encoding="utf-8", errors="replace").splitlines()
    for path in (folder / FEEDBACK).glob("*.html"):
        if path.name in earlier and path.name not in pages:
            path.unlink()
    for name, report in pages.items():
        replace_file(folder / FEEDBACK / name, page(report).encode(errors="backslashreplace"))
    replace_file(folder / RESULTS, "\n".join(pages).encode())


def _file_names(reports: Sequence[Report]) -> Iterator[str]:
    """Names that every system can store, and that differ by more than their case."""
    taken = set()
    for report in reports:
        stem = re.sub(r"[^\w,()' -]+", "_", report.learner)[-50:].strip() or "_"
        tries = itertools.chain([stem], (f"{stem} ({n})" for n in itertools.count(2)))
        name = next(n for n in tries if n.casefold() not in taken and not DEVICES.fullmatch(n))
        taken.add(name.casefold())
        yield f"{name}.html"
