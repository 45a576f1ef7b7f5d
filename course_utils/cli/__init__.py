"""The `memory-course` command. Each command imports what only it needs when it is run."""

import typer

from course_utils.cli import authoring, examining, grading, hub, learning, models, service
from course_utils.cli.authoring import build
from course_utils.cli.examining import doctor
from course_utils.cli.grading import grade
from course_utils.cli.learning import progress, reset, start
from course_utils.cli.shared import plain_errors

__all__ = ["app", "build", "doctor", "grade", "plain_errors", "progress", "reset", "start"]

app = typer.Typer(
    help="A Jupyter course on long-term memory for LangChain and LangGraph agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (learning, examining, models, service, hub, grading, authoring):
    app.add_typer(group.commands)
