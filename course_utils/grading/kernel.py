"""Run a learner's cells in a fresh kernel, and leave no process behind.

nbclient keeps every output, so a loop that prints would fill the grader's memory. This keeps only
what checks report, and errors.
"""

import logging
import os
import re
import secrets
import subprocess
import textwrap
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty
from typing import Any

import psutil
from jupyter_client.asynchronous import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager

from course_utils.outcome import GRADING, Outcome, Status
from course_utils.pasting import command
from course_utils.settings import sealed_variables
from course_utils.workspace.lab import JUPYTER

START_SECONDS = 120
POLL_SECONDS = 0.5
QUIET = logging.Logger("kernels", logging.CRITICAL)  # it would log a traceback for `Stopped`
PRIVATE = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|^COURSE_|_URL$", re.IGNORECASE)


class Stopped(Exception):
    """The kernel can run nothing more. The message says why."""


@dataclass
class Result:
    """What came of one cell."""

    outcomes: dict[tuple[str, Status], Outcome] = field(default_factory=dict)  # of real checks
    error: str = ""  # as a traceback's last line has it


@dataclass
class Kernel:
    manager: AsyncKernelManager
    client: AsyncKernelClient
    process: psutil.Process
    seal: str  # the course's `check` adds it to its reports, and an imitation does not
    result: Result = field(default_factory=Result)  # of the latest cell, even if it was stopped
    offspring: set[psutil.Process] = field(default_factory=set)

    async def run(self, code: str, seconds: float) -> dict[str, Any] | None:
        """Run a cell, whether or not it raises. Returns the last thing that a check reported."""
        request = self.client.execute(code, allow_stdin=False, stop_on_error=False)
        deadline = time.monotonic() + seconds
        reported, self.result = None, Result()
        while time.monotonic() < deadline:
            try:
                message = await self.client.get_iopub_msg(timeout=POLL_SECONDS)
            except Empty:
                self.note_offspring()
                if not await self.manager.is_alive():
                    raise Stopped("killed its kernel") from None
                continue
            if message["parent_header"].get("msg_id") != request:
                continue
            content = message["content"]
            if message["msg_type"] == "display_data":
                reported = content["metadata"].get("course_check", reported)
                if isinstance(reported, dict) and reported.get("seal") == self.seal:
                    id, status = reported["exercise"], Status(reported["outcome"])
                    self.result.outcomes[id, status] = Outcome(id, status, reported["message"])
            elif message["msg_type"] == "error":
                error = f"{content['ename']}: {content['evalue'][:1000]}".removesuffix(": ")
                self.result.error = textwrap.shorten(error, 300)
            elif content.get("execution_state") == "idle":
                self.note_offspring()
                return reported
        raise Stopped(f"was still running after {seconds:g} seconds")

    def note_offspring(self) -> None:
        # Once the kernel has died, nothing says whose children they were.
        with suppress(psutil.Error):
            self.offspring.update(self.process.children(recursive=True))


@asynccontextmanager
async def fresh_kernel(scratch: Path, folder: Path) -> AsyncIterator[Kernel]:
    """A kernel of this Python that works in `folder` and keeps its other files in `scratch`."""
    specs = KernelSpecManager(kernel_dirs=[str(JUPYTER / "kernels")])
    manager = AsyncKernelManager(
        kernel_spec_manager=specs, connection_file=str(scratch / "kernel.json"), log=QUIET
    )
    seal = secrets.token_hex(8)
    try:
        await manager.start_kernel(
            cwd=str(folder),
            env=_variables(scratch) | {GRADING: seal},
            extra_arguments=["--HistoryManager.enabled=False"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
    except OSError as error:
        await manager.cleanup_resources()
        raise Stopped(f"could not start ({error})") from None
    provisioner: Any = manager.provisioner
    kernel = Kernel(manager, manager.client(), psutil.Process(provisioner.pid), seal)
    try:
        kernel.client.start_channels(stdin=False, hb=False, control=False)
        try:
            await kernel.client.wait_for_ready(timeout=START_SECONDS)
        except RuntimeError:
            raise Stopped(f"could not start (`{command('doctor')}` may say why)") from None
        yield kernel
    finally:
        kernel.note_offspring()
        for process in kernel.offspring:
            with suppress(psutil.Error):
                process.kill()
        kernel.client.stop_channels()
        await manager.shutdown_kernel(now=True)


def _variables(scratch: Path) -> dict[str, str]:
    shared = {name: value for name, value in os.environ.items() if not PRIVATE.search(name)}
    folders = dict.fromkeys(("TMPDIR", "TEMP", "TMP", "IPYTHONDIR"), str(scratch))
    # The notebooks already have a core each, and more threads would only compete for them.
    threads = dict.fromkeys(("OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
    return shared | folders | threads | sealed_variables(must_pass=False)
