"""Follow docs/jupyterhub.md, by reading its commands from it."""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.hub.machine import Machine
from tests.hub.visitor import HUB, client, eventually

REPOSITORY = Path(__file__).resolve().parents[2]
PASSWORD = "a-throwaway-password"
# All that is not run as written: the environment of the tests stands in for a new installation.
INSTALLING = """python3 -m venv /opt/memory-course
/opt/memory-course/bin/python -m pip install ".[hub]"
npm install --global configurable-http-proxy
"""


def section(heading: str) -> str:
    page = (REPOSITORY / "docs" / "jupyterhub.md").read_text(encoding="utf-8")
    return page.split(f"\n## {heading}\n")[1].split("\n## ")[0]


def commands(heading: str) -> list[str]:
    return re.findall(r"(?s)```sh\n(.*?)```", section(heading))


def set_up(machine: Machine) -> None:
    steps = commands("Set it up")[0]
    assert steps.startswith(INSTALLING)
    installed = f"ln -s {shlex.quote(sys.prefix)} /opt/memory-course\n"
    machine.run(f"cd {shlex.quote(str(REPOSITORY))}\n{steps.replace(INSTALLING, installed)}")


def add_learner(machine: Machine, name: str) -> None:
    machine.run(for_learner(commands("Set it up")[1], name), typed=f"{PASSWORD}\n" * 2)


def for_learner(command: str, name: str) -> str:
    return re.sub(r"\bana\b", name, command)


@contextmanager
def running_hub(machine: Machine) -> Iterator[Path]:
    """Give its log. Its output is redirected, as under any service manager."""
    log = machine.path("/srv/memory-course/hub.log")
    with log.open("wb") as output, client(HUB) as web:
        hub = machine.start(
            commands("Set it up")[2], stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        try:
            eventually(lambda: hub.poll() is not None or web.get("/hub/login").is_success)
            assert hub.poll() is None, log.read_text(encoding="utf-8")
            yield log
        finally:
            if hub.poll() is None:
                for process in psutil.Process(hub.pid).children():
                    process.terminate()  # it stops its servers and its proxy
            hub.wait(timeout=120)
