"""The private folder in which one model's server and the processes that use it find each other.

Who is alive is told by file locks, which the system releases however their holder ends.
"""

import hashlib
import json
import os
import socket
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from course_utils.local.shelf import cache_folder
from course_utils.local.source import Server
from course_utils.saving import replacing

# Machines that share a home folder do not share a loopback address.
MACHINE = socket.gethostname()
# A lock lasts as long as its object, so these last until the process ends.
_memberships: dict[Path, BaseFileLock] = {}


@dataclass(frozen=True)
class Meeting:
    folder: Path

    @property
    def log(self) -> Path:
        return self.folder / "server.log"

    def door(self) -> BaseFileLock:
        """Held to come or to go, so that the server never leaves as a user arrives."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.folder / "door.lock")

    def server_lock(self) -> BaseFileLock:
        """Held by the server from before it loads the model until it ends."""
        return FileLock(self.folder / "server.lock")

    def has_server(self) -> bool:
        return self.folder.is_dir() and _is_held(self.server_lock())

    def join(self) -> None:
        """Count this process as a user until it ends."""
        lock = _memberships.get(self.folder)
        if lock is None or not Path(lock.lock_file).exists():  # people empty their cache folders
            lock = FileLock(self.folder / f"{uuid.uuid4().hex}.user", thread_local=False)
            lock.acquire()
            _memberships[self.folder] = lock

    def has_users(self) -> bool:
        for path in self.folder.glob("*.user"):
            if _is_held(FileLock(path)):
                return True
            path.unlink(missing_ok=True)
        return False

    def announced(self) -> Server | None:
        try:
            return Server(**json.loads((self.folder / "address.json").read_bytes()))
        except FileNotFoundError:
            return None

    def announce(self, server: Server) -> None:
        with replacing(self.folder / "address.json", private=True) as draft:
            draft.write_text(json.dumps(asdict(server)), encoding="utf-8")

    def withdraw(self) -> None:
        (self.folder / "address.json").unlink(missing_ok=True)


def meeting_for(model: Path) -> Meeting:
    name = hashlib.sha256(repr((MACHINE, os.path.realpath(model))).encode()).hexdigest()
    return Meeting(cache_folder() / "servers" / name[:16])


def _is_held(lock: BaseFileLock) -> bool:
    try:
        with lock.acquire(timeout=0):
            return False
    except Timeout:
        return True
