"""The `memory-course` command."""

from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from course_utils.catalog import find_lesson
from course_utils.checking.progress import read_progress
from course_utils.classroom import lab, workspace
from course_utils.classroom.terminal import progress_bar, say
from course_utils.errors import CourseError, PlainError

app = typer.Typer(
    help="A Jupyter course on long-term memory for LangChain and LangGraph agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Workspace = Annotated[
    Path | None,
    typer.Argument(metavar="[DIR]", help="The workspace: the one you are in, or ./my-course."),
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


def _beside_the_lessons(folder: Path | None) -> chdir:
    """Settings come from the .env that the lessons read. With no workspace, from the nearest."""
    root = workspace.find(folder) if folder else workspace.locate(None)
    return chdir(root / "lessons" if (root / "lessons").is_dir() else ".")


@app.command()
@plain_errors()
def start(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DIR] [-- JUPYTERLAB OPTIONS]",
            help="The workspace (./my-course), then options such as -- --port=8900.",
        ),
    ] = None,
    launch: Annotated[bool, typer.Option(help="Open JupyterLab.")] = True,
) -> None:
    """Copy the lessons to a workspace and open the next one."""
    # One list, because a separate DIR would swallow the first option after `--`.
    options = list(words or [])
    named = Path(options.pop(0)) if options and not options[0].startswith("-") else None
    if options and not options[0].startswith("-"):
        raise CourseError(f"Unexpected {options[0]!r}: put quotes around a name with spaces.")
    folder = workspace.locate(named)
    prepared = workspace.prepare(folder)
    lab.trust_notebooks(folder)
    say(f"Your workspace is {folder}")
    if prepared.added:
        say(f"Lessons added: {', '.join(lesson.number for lesson in prepared.added)}")
    where = "" if folder == workspace.locate(None) else f' "{folder}"'
    for lesson in prepared.outdated:
        say(
            f"{lesson.name} has a newer version. To get it, and keep yours as a backup: "
            f"memory-course reset {lesson.number}{where}"
        )
    lesson = lab.lesson_to_open(folder)
    say(f"Next: lessons/{lesson.file_name}")
    if launch:
        say("Starting JupyterLab. Ctrl-C stops it.")
        lab.launch(folder, lesson, options)


@app.command()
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


@app.command()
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
    from course_utils.classroom import model_setup

    if copy_to:
        model_setup.copy_to(name, copy_to)
    else:
        model_setup.select(name, workspace.find(folder))


@app.command()
@plain_errors()
def try_model(
    folder: Workspace = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask before paid calls.")] = False,
) -> None:
    """Score the selected model on the designs of lessons 04, 05, 07 and 14."""
    from course_utils.classroom import model_trial

    with _beside_the_lessons(folder):
        model_trial.try_model(lambda: yes or typer.confirm("They may cost money. Go on?"))


@app.command()
@plain_errors()
def serve_model(
    name: Model = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="On 127.0.0.1.")] = 8080,
) -> None:
    """For instructors: serve one local model to every learner on a hub."""
    from course_utils.classroom import model_setup

    model_setup.serve(name, port)


@app.command()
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


@app.command()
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
    with _beside_the_lessons(None):
        serving.serve(project, port, data)


@app.command()
@plain_errors()
def progress(folder: Workspace = None) -> None:
    """Show the exercises passed, and the next one."""
    from course_utils.classroom.reports import print_progress

    print_progress(read_progress(workspace.find(folder) / "lessons"))


@app.command()
@plain_errors()
def reset(
    lesson: Annotated[str, typer.Argument(help="A number, such as 04, or a file name.")],
    folder: Workspace = None,
) -> None:
    """Get a clean copy of a lesson. Yours is kept as a backup."""
    chosen = find_lesson(lesson)
    root = workspace.find(folder)
    for backup in workspace.reset(chosen, root):
        say(f"Your version is saved as {backup}")
    lab.trust_notebooks(root)
    say(f"{chosen.name} is as new. If it is open, choose File > Reload Notebook from Disk.")


@app.command()
@plain_errors()
def grade(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Notebooks, projects, or their folders."),
    ],
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every outcome.")] = None,
    timeout: Annotated[
        float, typer.Option(metavar="S", help="Seconds that one cell may take.")
    ] = 120,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Notebooks at once: one for each core.")
    ] = None,
) -> None:
    """For instructors: run learners' notebooks and projects, and judge them.

    Their code runs with your permissions.
    """
    from course_utils.classroom import grading, reports
    from course_utils.classroom.submissions import find_submissions

    if not timeout > 0:
        raise CourseError(f"--timeout must be more than 0 seconds, not {timeout:g}.")
    submissions = find_submissions(paths)
    if csv:
        reports.require_writable(csv)
    with progress_bar("Grading", sum(len(each.work) for each in submissions)) as advance:
        grades = grading.grade(submissions, seconds=timeout, jobs=jobs, on_done=advance)
    reports.print_grades(grades)
    if csv:
        reports.write_csv(grades.marks, csv)
        say(f"Wrote {len(grades.marks)} outcomes to {csv}")
    if not grades.marks:
        raise CourseError("No notebook could be graded.")


@app.command()
@plain_errors()
def build(
    only: Annotated[
        list[str] | None, typer.Argument(metavar="[LESSON]...", help="Default: every lesson.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing; fail on drift.")] = False,
) -> None:
    """For authors: make lessons/ and solutions/ from their sources."""
    from course_utils.authoring.build import build as build_notebooks

    paths = build_notebooks(Path.cwd(), only or (), check)
    for path in paths:
        say(f"{'Out of date:' if check else 'Wrote'} {path}")
    if not paths:
        say("The notebooks match their sources.")
    elif check:
        raise CourseError("Run `memory-course build` to bring them up to date.")


@app.command()
@plain_errors()
def record(
    pairs: Annotated[
        list[str],
        typer.Argument(metavar="NAME=MODEL...", help="A recording, and a value of COURSE_MODEL."),
    ],
) -> None:
    """For authors: record what real models reply to the lessons' requests."""
    from course_utils.authoring.recording import record as record_lessons

    for name, replies in record_lessons(Path.cwd(), pairs).items():
        say(f"Recorded {replies} replies as {name}.")
