"""The commands that fetch, try and share a real model."""

from pathlib import Path
from typing import Annotated

import typer

from course_utils.cli.shared import Model, Workspace, beside_the_lessons, plain_errors
from course_utils.workspace import layout

commands = typer.Typer()


@commands.command()
@plain_errors()
def model(
    name: Model = None,
    folder: Annotated[
        Path | None, typer.Option("--workspace", metavar="DIR", help="Default: the one you are in.")
    ] = None,
    copy_to: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Only put a copy there, for a room with no network."),
    ] = None,
) -> None:
    """Download a real model for this computer, try it and select it."""
    from course_utils.cli import model_setup

    if copy_to:
        here = Path.cwd()
        with beside_the_lessons(folder):
            model_setup.copy_to(name, copy_to, here)
    else:
        model_setup.select(name, layout.find(folder))


@commands.command()
@plain_errors()
def try_model(
    folder: Workspace = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask before paid calls.")] = False,
) -> None:
    """Score the selected model on the designs of lessons 04, 05, 07 and 14."""
    from course_utils.cli import model_trial

    with beside_the_lessons(folder):
        model_trial.try_model(lambda: yes or typer.confirm("They may cost money. Go on?"))


@commands.command()
@plain_errors()
def serve_model(
    name: Model = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="On 127.0.0.1.")] = 8080,
) -> None:
    """For instructors: serve one local model to every learner on a hub."""
    from course_utils.cli import model_setup

    here = Path.cwd()
    with beside_the_lessons(None):
        model_setup.serve(name, port, here)
