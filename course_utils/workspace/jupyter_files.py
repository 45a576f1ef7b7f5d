"""Find JupyterLab somewhere to write when a disk is full or its signature database is unusable."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from jupyter_core.paths import jupyter_data_dir, jupyter_runtime_dir

from course_utils.errors import CourseError
from course_utils.workspace.layout import STATE

IN_MEMORY = ":memory:"
LOCK_SECONDS = 0.5
ROOM = 128 * 1024  # bytes; enough for a server's and its kernels' small files
OTHER_DISKS = ("/tmp", "/var/tmp", "/dev/shm")


def usual_signatures() -> str:
    return str(Path(jupyter_data_dir(), "nbsignatures.db"))


def signatures(workspace: Path) -> str:
    """The database of trusted notebooks to use. With a locked one, no notebook would open."""
    if not has_room(Path(jupyter_data_dir())):  # which also holds the key that signs them
        return IN_MEMORY
    spare = [workspace / STATE / "signatures.db"] if (workspace / STATE).is_dir() else []
    return next(filter(_is_usable, map(str, (usual_signatures(), *spare))), IN_MEMORY)


def has_room(folder: Path) -> bool:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(os.urandom(ROOM))
            file.flush()
            os.fsync(file.fileno())
    except OSError:
        return False
    return True


@contextmanager
def somewhere_to_write(workspace: Path) -> Iterator[tuple[dict[str, str], list[str]]]:
    """The variables and the options that send JupyterLab's own files to where they fit."""
    # Open tabs are remembered for this workspace, apart from those of the user's other projects.
    folders = {
        "JUPYTERLAB_WORKSPACES_DIR": workspace / STATE / "layout",
        "JUPYTER_RUNTIME_DIR": Path(jupyter_runtime_dir()),
        "IPYTHONDIR": Path(os.environ.get("IPYTHONDIR") or "~/.ipython").expanduser(),
    }
    database = signatures(workspace)
    options = [] if database == usual_signatures() else [f"--NotebookNotary.db_file={database}"]
    with ExitStack() as stack:
        for name in [name for name, folder in folders.items() if not has_room(folder)]:
            # Not made yet: if IPython's exists, Jupyter writes a note on it to the full disk.
            folders[name] = _temporary(stack, instead_of=folders[name]) / "new"
        if not has_room(data := Path(jupyter_data_dir())):
            options.append(f"--NotebookNotary.secret_file={_temporary(stack, data) / 'secret'}")
        if not has_room(workspace):  # JupyterLab copies each notebook as it first opens it
            options.append(f"--FileCheckpoints.checkpoint_dir={_temporary(stack, workspace)}")
        yield {name: str(folder) for name, folder in folders.items()}, options


def _temporary(stack: ExitStack, instead_of: Path) -> Path:
    for parent in (None, *OTHER_DISKS):
        with suppress(OSError):
            folder = tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True)
            if has_room(path := Path(stack.enter_context(folder))):
                return path
    raise CourseError(
        f"JupyterLab cannot start, as nothing can be written in {instead_of} or in a temporary "
        "folder. If the disk is full, free some space and try again."
    )


def _is_usable(database: str) -> bool:
    """Asked first, since nbformat waits five seconds for a lock and then renames the file."""
    try:
        with closing(sqlite3.connect(database, timeout=LOCK_SECONDS)) as connection:
            connection.execute("BEGIN EXCLUSIVE")
            is_sound = connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
            connection.execute("CREATE TABLE course_probe (x)")  # never committed
            return is_sound and has_room(Path(database).parent)
    except sqlite3.Error:
        return False
