"""The command that examines an installation."""

from pathlib import Path
from typing import Annotated

import typer

from course_utils.cli.shared import Workspace, plain_errors
from course_utils.cli.terminal import say
from course_utils.errors import CourseError
from course_utils.workspace import layout

commands = typer.Typer()


@commands.command()
@plain_errors()
def doctor(
    folder: Workspace = None,
    call: Annotated[
        bool, typer.Option("--call", help="Send one request to each real model. It may cost money.")
    ] = False,
) -> None:
    """Look for what would stop the lessons from running."""
    from course_utils.doctor.examinations import examine

    styles = {"ok": None, "warning": "yellow", "problem": "red"}
    levels = set()
    for finding in examine(call=call, workspace=_workspace(folder)):
        levels.add(finding.level)
        say(f"{finding.level:<8}{finding.subject}: {finding.message}", style=styles[finding.level])
    if "problem" in levels:
        raise typer.Exit(1)


def _workspace(folder: Path | None) -> Path | None:
    """An installation can be examined before there is one, but one that is named must exist."""
    try:
        return layout.find(folder)
    except CourseError:
        if folder:
            raise
        return None
