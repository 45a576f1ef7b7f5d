"""The arguments and the error handling that the commands share."""

from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from course_utils.cli.terminal import say
from course_utils.errors import PlainError
from course_utils.workspace import layout

Workspace = Annotated[
    Path | None,
    typer.Argument(metavar="DIR", help="The workspace: the one you are in, or ./my-course."),
]

Model = Annotated[
    str | None,
    typer.Argument(
        metavar="MODEL",
        help="A .gguf file, or OWNER/REPO on Hugging Face. Default: the local model that is "
        "selected, or else Granite 4.0 Micro (2.1 GB).",
    ),
]


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except PlainError as error:
        say(str(error), stderr=True)
        raise typer.Exit(1) from None


def beside_the_lessons(folder: Path | None) -> chdir:
    """Settings come from the .env that the lessons read. With no workspace, from the nearest."""
    root = layout.find(folder) if folder else layout.locate(None)
    return chdir(root / "lessons" if (root / "lessons").is_dir() else ".")
