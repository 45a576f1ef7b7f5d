"""The four things that a check can say."""

from dataclasses import dataclass
from enum import StrEnum

# Set in the grader's kernels, where a check reports its message too, with this variable's value.
GRADING = "MEMORY_COURSE_GRADING"


class Status(StrEnum):
    NOT_ATTEMPTED = "not attempted"
    WRONG = "wrong"
    CRASHED = "crashed"
    CORRECT = "correct"


@dataclass(frozen=True)
class Outcome:
    exercise: str
    status: Status
    message: str

    def _ipython_display_(self) -> None:
        """Show nothing as a cell's value, because `check` has already shown it."""
