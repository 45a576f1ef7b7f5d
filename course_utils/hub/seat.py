"""Start one learner's server on a hub. It runs as the learner, and nothing here keeps them out."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import suppress
from pathlib import Path

from jupyter_core.paths import jupyter_runtime_dir

from course_utils.workspace.jupyter_files import has_room
from course_utils.workspace.layout import DEFAULT

PROGRAMS = Path(sysconfig.get_path("scripts"))
STEP_SECONDS = 120  # twice this is within the time that the hub waits for a server
IN_MEMORY = "/dev/shm"
JUPYTERS_FOLDERS = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")


def main() -> None:
    os.umask(0o077)
    home = Path.home()
    with suppress(OSError):  # a home that has turned read-only
        home.chmod(0o700)
    workspace = home / DEFAULT
    attempt(PROGRAMS / "memory-course", "start", "--no-launch", workspace)
    attempt(PROGRAMS / "memory-course", "upgrade", workspace)
    usable = workspace.is_dir() and os.access(workspace, os.R_OK | os.X_OK)
    os.environ["JUPYTERHUB_ROOT_DIR"] = str(workspace if usable else home)
    options = sys.argv[1:]
    if not has_room(Path(jupyter_runtime_dir())):
        # Jupyter writes small files to start a server or a kernel and to open a notebook, and the
        # learner needs those to see their work and make room.
        with suppress(OSError):
            spare = tempfile.mkdtemp(prefix="memory-course-", dir=IN_MEMORY)
            os.environ.update(dict.fromkeys(JUPYTERS_FOLDERS, spare))
            options.append(f"--FileCheckpoints.checkpoint_dir={spare}")
    server = str(PROGRAMS / "jupyterhub-singleuser")
    os.execv(server, [server, *options])


def attempt(*command: str | Path) -> None:
    """Run a step. If it fails or hangs, say so in the hub's log, and return."""
    words = list(map(str, command))
    try:
        subprocess.run(words, stdin=subprocess.DEVNULL, timeout=STEP_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError) as error:
        with suppress(OSError):  # the log may be on the full disk too
            os.write(2, f"The server in {Path.home()} starts all the same: {error}\n".encode())


if __name__ == "__main__":
    main()
