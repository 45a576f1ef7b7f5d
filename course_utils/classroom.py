"""Keep the released import paths under `course_utils.classroom` working."""

import sys

from course_utils.cli import reports, terminal
from course_utils.doctor import examinations as doctor
from course_utils.grading import grader as grading
from course_utils.grading import kernel, script, submissions
from course_utils.workspace import copying as workspace
from course_utils.workspace import lab

__all__ = [
    "doctor",
    "grading",
    "kernel",
    "lab",
    "reports",
    "script",
    "submissions",
    "terminal",
    "workspace",
]

sys.modules.update({f"{__name__}.{name}": globals()[name] for name in __all__})
