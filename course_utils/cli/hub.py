"""The command that collects a class's work from a hub."""

import os
import shlex
import sysconfig
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated

import typer

from course_utils import pasting
from course_utils.cli.shared import plain_errors
from course_utils.cli.terminal import say
from course_utils.errors import CourseError
from course_utils.workspace.layout import DEFAULT

if TYPE_CHECKING:
    from course_utils.hub.collecting import Collected

GROUP = "learners"
LINES_FOR_A_LEARNER = 10

commands = typer.Typer()


@commands.command()
@plain_errors()
def collect(
    destination: Annotated[Path, typer.Argument(metavar="DEST", help="A new or empty folder.")],
    grader: Annotated[
        str | None,
        typer.Option("--for", metavar="ACCOUNT", help="Who will grade, and alone can read it."),
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"The learners' group. Default: {GROUP}.")
    ] = None,
    homes: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="In place of a group: each folder here is a home."),
    ] = None,
    workspace: Annotated[
        str, typer.Option(metavar="PATH", help="Where the workspace is in each home.")
    ] = DEFAULT,
) -> None:
    """For instructors: copy every learner's work from their home, ready to grade."""
    if os.name == "nt":
        raise CourseError("This reads the homes on a Linux machine: run it there.")
    from course_utils.hub import accounts, collecting

    inside = PurePath(workspace)
    if inside.is_absolute() or {"..", "~"} & set(inside.parts):
        raise CourseError(f"--workspace is a path inside a home, such as {DEFAULT}, or a dot.")
    if group and homes:
        raise CourseError("Give --group or --homes, not both.")
    destination = Path(os.path.abspath(destination.expanduser()))
    if homes:
        learners = accounts.homes_in(homes.expanduser().absolute())
    else:
        learners = accounts.homes_of_group(group or GROUP)
        if os.geteuid() == 0 and not grader:
            raise CourseError(
                "Grading runs the learners' code, so root must not do it: add --for and the name "
                "of an account without privileges."
            )
    owner = accounts.grading_account(grader, learners, destination) if grader else None

    results = collecting.collect(learners, inside, destination, owner)
    for result in results:
        _report(result, inside)
    say(f"The work is in {destination}. To grade it:")
    line = pasting.command("grade", destination, "--out", collecting.grades_folder(destination))
    say(_run_as(owner.pw_name, line) if owner and owner.pw_uid != os.geteuid() else line)
    if os.geteuid() == 0 and not owner:
        say("That runs the learners' code as root. To avoid it, collect with --for.", stderr=True)
    if incomplete := [result.learner for result in results if result.missed]:
        raise CourseError(f"Not all the work of {', '.join(incomplete)} was collected: see above.")


def _report(result: "Collected", workspace: PurePath) -> None:
    count = len(result.files)
    if not result.has_workspace:
        summary = f"empty, as there is no {result.home / workspace}. Have they ever logged in?"
    elif result.missed and not count:
        summary = "not collected"
    else:
        summary = f"{count} file{'s' * (count != 1)}{', but not all' * bool(result.missed)}"
    say(f"{result.learner}: {summary}")
    notes = [f"{result.home / each.path}: {each.reason}" for each in result.missed]
    notes += [f"{result.home / each.path}: a link, not followed" for each in result.links]
    for note in notes[:LINES_FOR_A_LEARNER]:
        say("  " + note.replace("\n", r"\n"))  # or a file's name could pass for the next command
    if more := notes[LINES_FOR_A_LEARNER:]:
        say(f"  and {len(more)} more")


def _run_as(account: str, line: str) -> str:
    """With none of root's variables, and on a terminal of its own, out of reach of root's."""
    if line.startswith(pasting.NAME):  # found on root's PATH, which is not the account's
        line = shlex.quote(sysconfig.get_path("scripts") + os.sep) + line
    return shlex.join(["runuser", "--login", account, "--pty", "--shell=/bin/sh", "-c", line])
