"""The commands that write and run lesson 17's service."""

from pathlib import Path
from typing import Annotated

import typer

from course_utils.cli.shared import beside_the_lessons, plain_errors
from course_utils.cli.terminal import say

commands = typer.Typer()


@commands.command()
@plain_errors()
def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    finished: Annotated[bool, typer.Option("--finished", help="With no gaps.")] = False,
) -> None:
    """Write lesson 17's project: a support service, with its tests."""
    from course_utils.project.template import write_project

    write_project(folder.expanduser(), finished=finished)
    what = "the finished project" if finished else "the project, with a TODO at each gap,"
    say(f"Wrote {what} to {folder}. Its README.md says how to test and run it.")


@commands.command()
@plain_errors()
def serve(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="On 127.0.0.1.")] = 8000,
    data: Annotated[Path, typer.Option(metavar="DIR", help="For its SQLite files.")] = Path(
        "service-data"
    ),
    project: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Your own, in place of the finished one.")
    ] = None,
) -> None:
    """Run the support service with the course's model settings, and print sign-in links."""
    from course_utils.project import serving

    data, project = data.expanduser().resolve(), project and project.expanduser().resolve()
    with beside_the_lessons(None):
        serving.serve(project, port, data)
