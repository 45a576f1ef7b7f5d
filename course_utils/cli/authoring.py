"""An author's commands."""

from pathlib import Path
from typing import Annotated

import typer

from course_utils.cli.shared import plain_errors
from course_utils.cli.terminal import say
from course_utils.errors import CourseError
from course_utils.pasting import command, in_folder

commands = typer.Typer()


@commands.command()
@plain_errors()
def build(
    only: Annotated[
        list[str] | None, typer.Argument(metavar="LESSON", help="Default: every lesson.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing; fail on drift.")] = False,
    site: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Make the web edition in this folder.")
    ] = None,
) -> None:
    """For authors: make lessons/ and solutions/ from their sources, or the web edition."""
    from course_utils.authoring.build import build as build_notebooks

    if site and (only or check):
        raise CourseError("--site makes the whole web edition: give it no lesson and no --check.")
    check = check or site is not None  # the site shows saved outputs, so they must be current
    paths = build_notebooks(Path.cwd(), only or (), check)
    for path in paths:
        say(f"{'Out of date:' if check else 'Wrote'} {path}")
    if not paths:
        say("The notebooks match their sources.")
    elif check:
        line = in_folder(Path.cwd(), command("build", *only or ()))
        raise CourseError(f"Run `{line}` to bring them up to date.")
    if site:
        from course_utils.site.building import build_site

        folder = site.expanduser().absolute()
        build_site(Path.cwd(), folder)
        say(f"Wrote the site. Open {folder / 'index.html'} in a browser.")


@commands.command()
@plain_errors()
def record(
    pairs: Annotated[
        list[str],
        typer.Argument(metavar="NAME=MODEL", help="A recording, and a value of COURSE_MODEL."),
    ],
) -> None:
    """For authors: record what real models reply to the lessons' requests."""
    from course_utils.authoring.recording import record as record_lessons

    for name, replies in record_lessons(Path.cwd(), pairs).items():
        say(f"Recorded {replies} replies as {name}.")
