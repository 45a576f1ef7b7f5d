"""The command that examines an installation."""

from typing import Annotated

import typer

from course_utils.classroom.terminal import say

commands = typer.Typer()


@commands.command()
def doctor(
    call: Annotated[
        bool, typer.Option("--call", help="Send one request to each real model. It may cost money.")
    ] = False,
) -> None:
    """Look for what would stop the lessons from running."""
    from course_utils.classroom.doctor import examine

    styles = {"ok": None, "warning": "yellow", "problem": "red"}
    levels = set()
    for finding in examine(call=call):
        levels.add(finding.level)
        say(f"{finding.level:<8}{finding.subject}: {finding.message}", style=styles[finding.level])
    if "problem" in levels:
        raise typer.Exit(1)
