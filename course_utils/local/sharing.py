"""Find the server that holds a model for this user, or start it."""

import re
import subprocess
import sys
import time
from pathlib import Path

from course_utils.errors import CourseError
from course_utils.local.engine import require_loadable
from course_utils.local.limits import Limits
from course_utils.local.meeting import Meeting, meeting_for
from course_utils.local.source import Server

POLL_SECONDS = 0.1


def connect(model: Path, limits: Limits) -> Server:
    """A running server, which stays up while this process lives."""
    meeting = meeting_for(model)
    try:
        with meeting.door():
            meeting.join()
            if not meeting.has_server():
                require_loadable(model, limits)
                meeting.withdraw()
                _start(meeting, model, limits)
            while not (server := meeting.announced()):
                if not meeting.has_server():
                    raise _failure(model, meeting.log)
                time.sleep(POLL_SECONDS)
            return server
    except OSError as error:
        raise CourseError(
            f"The local model needs to write in {meeting.folder} ({error.strerror}): fix that."
        ) from None


def _start(meeting: Meeting, model: Path, limits: Limits) -> None:
    """Return once the server holds its lock, or has failed."""
    meeting.log.write_bytes(f"Loading {model}\n".encode(errors="replace"))  # fails on a full disk
    arguments = map(str, (meeting.folder, model, limits.threads, limits.context))
    with (
        meeting.log.open("ab") as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "course_utils.local.server", "detach", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd=model.anchor,  # Windows cannot remove a folder that a process is in
        ) as starter,
    ):
        assert starter.stdout
        starter.stdout.readline()


def _failure(model: Path, log: Path) -> CourseError:
    text = log.read_text(encoding="utf-8", errors="replace")
    if re.search("failed to allocate|bad_alloc|Cannot allocate memory|MemoryError", text):
        return CourseError(
            f"There is too little memory to load {model.name}: "
            "close other programs and notebooks, or choose a smaller model."
        )
    if library := re.search(r"([\w.+-]+): cannot open shared object file", text):
        return CourseError(
            f"llama.cpp needs the system library {library[1]}: install the package that has it. "
            "On Debian and Ubuntu, libgomp.so.1 is in libgomp1."
        )
    if reason := re.search("error loading model: (.+)", text):
        return CourseError(f"llama.cpp cannot load {model} ({reason[1]}): use another model.")
    return CourseError(
        f"llama.cpp stopped while loading {model.name}, as it does when memory runs out or the "
        f"processor is too old: see {log}."
    )
