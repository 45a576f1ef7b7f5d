"""A throwaway view of this machine, in which root can add accounts and nothing outlasts the test.

It has its own mounts, processes and loopback, so the manual's paths and ports need no changing.
Run as a script, this file is its first process.
"""

import ctypes
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

UNSHARE = ["unshare", "--mount", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
COPIED = ("/etc", "/usr/local/bin", "/var/log")  # writes go to memory
EMPTIED = ("/home", "/opt", "/srv", "/var/mail", "/dev/shm", "/tmp")
ROOTS_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def obstacle() -> str | None:
    """Why there can be no such machine here."""
    if sys.platform != "linux" or os.geteuid() != 0:
        return "a hub with system accounts needs root on Linux"
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"]).returncode:
        return "this root may not make namespaces"
    return None


@dataclass(frozen=True)
class Machine:
    first: psutil.Process
    variables: dict[str, str]

    def path(self, name: str | Path) -> Path:
        """One of its files, as seen from outside."""
        return Path(f"/proc/{self.first.pid}/root{name}")

    def start(self, script: str, **options) -> subprocess.Popen:
        enter = ["nsenter", f"--target={self.first.pid}", "--mount", "--net", "--pid"]
        command = [*enter, "bash", "-ec", script]
        return subprocess.Popen(command, env=self.variables, encoding="utf-8", **options)

    def run(self, script: str, typed: str = "", status: int | None = 0) -> str:
        """Run shell commands as root, and give all that they print."""
        pipe = subprocess.PIPE
        shell = self.start(script, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT)
        printed = shell.communicate(typed, timeout=600)[0]
        assert status in (None, shell.returncode), f"{script}\n{printed}"
        return printed

    def processes_of(self, account: str) -> list[psutil.Process]:
        uid, found = int(self.run(f"id -u {account}")), []
        ours = os.readlink(f"/proc/{self.first.pid}/ns/pid")
        for process in psutil.process_iter():
            with suppress(psutil.NoSuchProcess, OSError):
                is_here = os.readlink(f"/proc/{process.pid}/ns/pid") == ours
                if is_here and process.uids().real == uid and process.status() != "zombie":
                    found.append(process)
        return found


@contextmanager
def private_machine(shared: Sequence[Path], programs: Sequence[Path]) -> Iterator[Machine]:
    """Every account in it can read the `shared` folders. Meanwhile 127.0.0.1 is its loopback."""
    command = [*UNSHARE, sys.executable, __file__, *map(str, shared)]
    with psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as outer:
        assert outer.stdout.readline() == b"ready\n"
        (first,) = outer.children()
        path = os.pathsep.join([ROOTS_PATH, *map(str, programs)])
        with _network_of(first):
            yield Machine(first, {"PATH": path, "HOME": "/root", "LANG": "C.UTF-8"})


@contextmanager
def _network_of(process: psutil.Process) -> Iterator[None]:
    setns = ctypes.CDLL(None).setns  # os.setns came with Python 3.12
    with open("/proc/thread-self/ns/net") as ours, open(f"/proc/{process.pid}/ns/net") as theirs:
        assert setns(theirs.fileno(), 0) == 0
        try:
            yield
        finally:
            assert setns(ours.fileno(), 0) == 0


def _mount(*words: str | Path, keeping: Sequence[int] = ()) -> None:
    subprocess.run(["mount", "--no-canonicalize", *words], check=True, pass_fds=keeping)


def _boot(shared: Sequence[Path]) -> None:
    import fcntl

    os.umask(0o022)
    handles = {folder: os.open(folder, os.O_PATH) for folder in sorted(shared)}
    # A Python in root's home is closed to other accounts. They get it, and nothing else there.
    closed = {up for each in shared for up in each.parents if not up.stat().st_mode & 0o001}
    for folder in sorted({*map(Path, EMPTIED), *closed}):
        if folder.is_dir():
            mode = "1777" if folder.name in ("tmp", "shm") else "755"
            _mount("-t", "tmpfs", "-o", f"mode={mode}", "none", folder)
    for folder, handle in handles.items():
        folder.mkdir(parents=True, exist_ok=True)
        _mount("--bind", "-o", "ro", f"/proc/self/fd/{handle}", folder, keeping=[handle])
    for folder in COPIED:
        upper, work = (Path("/tmp/layers", name + folder) for name in ("upper", "work"))
        upper.mkdir(parents=True)
        work.mkdir(parents=True)
        layers = f"lowerdir={folder},upperdir={upper},workdir={work}"
        _mount("-t", "overlay", "-o", layers, "none", folder)
    set_flags, up = 0x8914, 1
    fcntl.ioctl(socket.socket(), set_flags, struct.pack("16sH22x", b"lo", up))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # orphans come here, and must not linger
    print("ready", flush=True)
    sys.stdin.read()  # when this process ends, the kernel ends all the others


if __name__ == "__main__":
    _boot([Path(name) for name in sys.argv[1:]])
