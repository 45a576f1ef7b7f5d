"""What a workspace's folders are called, and which workspace a command means."""

from pathlib import Path

from course_utils.catalog import material
from course_utils.errors import CourseError
from course_utils.pasting import command

DEFAULT = "my-course"
STATE = ".course"  # marks a workspace, and holds what is known of the files that it was given
BACKUPS = "backups"


def locate(folder: Path | None) -> Path:
    """The workspace that a path is in or leads to, else the path. By default, from where we are."""
    if folder is None:
        return enclosing(Path.cwd()) or Path.cwd() / DEFAULT
    wanted = folder.expanduser().resolve()
    if wanted.is_relative_to(material().resolve() / "lessons"):
        return material().resolve()
    around = enclosing(wanted)
    if around and (wanted.exists() or not is_the_course(around)):  # a checkout may hold workspaces
        # `my-course`, typed inside it, is a habit. Another new name is a slip that would nest.
        typed = set(wanted.relative_to(around).parts)
        if wanted.exists() or wanted.suffix == ".ipynb" or typed & {around.name, DEFAULT}:
            return around
        raise CourseError(
            f"There is no workspace at {wanted}, and none can be made inside the workspace "
            f"{around}: name that one, or a folder outside it."
        )
    if (wanted / "lessons").is_dir():
        return wanted
    if set(folder.parts) == {".."} and (ours := enclosing(Path.cwd())):
        return ours
    return wanted / DEFAULT if _is_workspace(wanted / DEFAULT) else wanted


def find(folder: Path | None) -> Path:
    """Like `locate`, for a workspace that must exist. A checkout counts, as people work there."""
    wanted = locate(folder)
    above = [wanted.parent] if folder is None or wanted.name == "lessons" else []
    for candidate in (wanted, *above):
        if (candidate / "lessons").is_dir():
            return candidate
    start = command("start", *([wanted] if folder else []))
    raise CourseError(f"There is no workspace at {wanted}. Name yours, or make one with: {start}")


def enclosing(path: Path) -> Path | None:
    return next((each for each in (path, *path.parents) if _is_workspace(each)), None)


def is_the_course(folder: Path) -> bool:
    """Whether the notebooks in a folder are the originals, in this install or any checkout."""
    return folder == material().resolve() or (folder / "solutions" / "source").is_dir()


def _is_workspace(folder: Path) -> bool:
    try:
        if (folder / STATE).is_dir():
            return True
        # Copying a workspace by hand often leaves its hidden folders behind.
        has_manual = (folder / "docs" / "commands.md").is_file()
        has_lessons = has_manual and any(folder.glob("lessons/[0-9][0-9]_*.ipynb"))
        return has_lessons and not is_the_course(folder)
    except OSError:
        return False
