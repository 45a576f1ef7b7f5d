"""The `memory-course` command. Each command imports what only it needs when it is run."""

import typer

from course_utils.cli import authoring, doctor, grading, hub, learning, models, service

app = typer.Typer(
    help="A Jupyter course on long-term memory for LangChain and LangGraph agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (learning, doctor, models, service, hub, grading, authoring):
    app.add_typer(group.commands)
