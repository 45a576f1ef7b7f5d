"""Run a check away from the notebook's event loop, offline and within limits."""

import asyncio
import gc
import inspect
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from traceback import FrameSummary

import psutil
from langsmith import tracing_context

from course_utils.checking.spec import being_tried
from course_utils.learner_code import is_learners
from course_utils.settings import defaults_only
from course_utils.stopping import Stopped, stack_of, stop_threads, uncatchable

MEGABYTES = 500  # what a check may add to the kernel, the libraries that it imports included
POLL_SECONDS = 0.02
STOP_TRIES = 10
STOP_SECONDS = 0.15


class Overran(Exception):
    """The work passed a limit. This holds none of its frames, and so none of its data."""

    def __init__(
        self, limit: str, line: FrameSummary | None, inputs: list[str], still_running: bool
    ) -> None:
        super().__init__(limit)
        self.line = line  # where the learner's code was
        self.inputs = inputs
        self.still_running = still_running


TimeIsUp = Overran  # its released name


def run_limited(work: Callable[[], str | Awaitable[str]], seconds: float) -> Future[str]:
    """A finished future with the work's result or its error, which may be `Overran`."""
    future: Future[str] = Future()
    inputs: list[str] = []

    async def finish(pending: Awaitable[str]) -> str:
        # A second later than the limit: this only ends a coroutine that nothing would wake.
        return await asyncio.wait_for(pending, seconds + 1)

    def run(future: Future[str]) -> None:
        being_tried.set(inputs)
        try:
            with defaults_only(), tracing_context(enabled=False):
                result = work()
                if inspect.isawaitable(result):
                    result = asyncio.run(finish(result))
            future.set_result(result)
        except BaseException as error:  # exit() in an answer must not end the kernel
            future.set_exception(error)

    earlier = set(threading.enumerate())
    thread = threading.Thread(target=run, args=[future], name="course-check", daemon=True)
    thread.start()
    try:
        limit = _watch(future, seconds)
    except KeyboardInterrupt:
        _stop(thread, earlier)
        raise
    if limit is None:
        return future
    line = next(reversed(_in_learners_code(earlier).values()), None)
    overran = Overran(limit, line, inputs.copy(), still_running=not _stop(thread, earlier))
    future = Future()
    future.set_exception(overran)
    gc.collect()  # an error and its frames refer to each other
    return future


def _watch(future: Future[str], seconds: float) -> str | None:
    """Wait for the work. If it passes a limit first, say which."""
    process = psutil.Process()
    ceiling = process.memory_info().rss + MEGABYTES * 1_000_000
    deadline = time.monotonic() + seconds
    while not wait([future], POLL_SECONDS).done:
        if process.memory_info().rss > ceiling:
            return f"when your code had taken {MEGABYTES} MB of memory"
        if time.monotonic() > deadline:
            return f"after {seconds:g} seconds"
    return None


def _stop(thread: threading.Thread, earlier: set[threading.Thread]) -> bool:
    """End the check's thread and those that run its tools and nodes. Whether all have ended."""
    for error in (Stopped, uncatchable(is_learners)):
        for _ in range(STOP_TRIES):
            # The learner's threads go first, so that the error travels up to the check's own,
            # through whatever must be closed.
            stop_threads(_in_learners_code(earlier) or [thread], error)
            time.sleep(STOP_SECONDS)
            if not thread.is_alive() and not _in_learners_code(earlier):
                return True
    return False


def _in_learners_code(earlier: set[threading.Thread]) -> dict[threading.Thread, FrameSummary]:
    """The check's threads that are inside an answer, the oldest first, each with its line."""
    return {
        thread: FrameSummary(frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name)
        for thread in threading.enumerate()
        if thread not in earlier
        for frame in reversed(stack_of(thread))  # so that the innermost stays
        if is_learners(frame.f_code.co_filename)
    }
