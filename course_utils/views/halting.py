"""Run one piece of work so that it can be stopped, on whichever threads it has spread to."""

import asyncio
import re
import signal
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from functools import partial
from types import FrameType
from typing import Any

from course_utils.learner_code import is_learners
from course_utils.stopping import Stopped, reading_frames, stack_of, stop_threads, uncatchable

POLL_SECONDS = 0.02
UNWIND_SECONDS = 0.5  # how long stopped code gets for its `finally` blocks
CAREFUL_SECONDS = 3
MOST_SWALLOWED = 2
MACHINERY = re.compile(
    r"(asyncio|concurrent|contextlib|threading|langgraph|langchain_core|course_utils\.views)\b"
)

# LangChain, LangGraph and asyncio copy the context into every job and task that they start.
_owner: ContextVar["Stoppable"] = ContextVar("owner")


class Stoppable:
    def __init__(self) -> None:
        self.stopped = False
        self._over = threading.Event()
        self._halted = threading.Event()
        self._task: asyncio.Task[Any] | None = None

    def run(self, work: Callable[[], None], aside: bool) -> None:
        """Do the work, or raise `Stopped`. Work done `aside` can be left behind while it sleeps."""
        context = copy_context()
        context.run(_owner.set, self)
        if aside:
            self._over.clear()
            self.check()
            pool = ThreadPoolExecutor(max_workers=1)
            outcome = pool.submit(partial(context.run, _work, self, work))
            outcome.add_done_callback(lambda _: self._over.set())
            pool.shutdown(wait=False)
            self._over.wait()
            if self.stopped:
                self._halted.wait(UNWIND_SECONDS)
                raise Stopped
            outcome.result()
        else:
            with self._stopped_by_an_interrupt():
                context.run(_work, self, work)

    async def cancellable(self, work: Callable[[], Awaitable[None]]) -> None:
        """The async part of the work."""
        self._task = asyncio.current_task()
        try:
            self.check()
            await work()
        finally:
            self._task = None

    def check(self) -> None:
        if self.stopped:
            raise Stopped

    def stop(self) -> None:
        if not self.stopped:
            self.stopped = True
            if task := self._task:
                task.get_loop().call_soon_threadsafe(task.cancel)
            threading.Thread(target=self._halt, daemon=True).start()
            self._over.set()

    @contextmanager
    def _stopped_by_an_interrupt(self) -> Iterator[None]:
        """By itself an interrupt reaches only the main thread, which then waits for the tools."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return

        def interrupted(*_: object) -> None:
            self.stop()
            raise KeyboardInterrupt

        previous = signal.signal(signal.SIGINT, interrupted)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, previous)

    def _halt(self) -> None:
        """Stop each thread again and again until it ends, as a bare `except:` swallows one."""
        began = time.monotonic()
        due: dict[FrameType, float] = {}
        raised_in: list[threading.Thread] = []

        class Counted(Stopped):
            def __init__(self) -> None:  # runs on the thread that is being stopped, once it wakes
                raised_in.append(threading.current_thread())

        while jobs := self._jobs():
            now = time.monotonic()
            careful = now < began + CAREFUL_SECONDS
            for thread, job in jobs.items():
                # An event loop serves others too, so it is broken into only where it is stuck.
                delay = UNWIND_SECONDS / 2 if job.f_code is _LOOP_STEP else 0
                if now >= due.setdefault(job, now + delay) and _can_stop(thread, job, careful):
                    stubborn = raised_in.count(thread) >= MOST_SWALLOWED
                    stop_threads([thread], uncatchable(is_learners) if stubborn else Counted)
                    due[job] = now + UNWIND_SECONDS
            time.sleep(POLL_SECONDS if careful else UNWIND_SECONDS)
        self._halted.set()

    def _jobs(self) -> dict[threading.Thread, FrameType]:
        """The threads that are doing this work now, each with the frame where its share began."""
        with reading_frames():
            return {
                thread: frame
                for thread in threading.enumerate()
                for frame in stack_of(thread)
                if _owner_of(frame) is self
            }


def _work(owner: Stoppable, work: Callable[[], None]) -> None:
    owner.check()
    work()


# Python has no public way to ask whose job a loop or a pool is running. So this and `_owner_of`
# go by the private functions that run one.
_LOOP_STEP = asyncio.Handle._run.__code__  # noqa: SLF001


def _owner_of(frame: FrameType) -> Stoppable | None:
    """No thread can read another's context, except from the frame that entered it."""
    if frame.f_code is _work.__code__:
        return frame.f_locals["owner"]
    if frame.f_code is _LOOP_STEP:
        path = ["_context"]
    elif frame.f_code.co_qualname == "_WorkItem.run":  # of a pool: partial(context.run, ...)
        path = ["fn", "func", "__self__"]
    else:
        return None
    found = frame.f_locals.get("self")
    for name in path:
        found = getattr(found, name, None)
    return found.get(_owner) if isinstance(found, Context) else None


def _can_stop(thread: threading.Thread, job: FrameType, careful: bool) -> bool:
    """Whether a thread is still in a job, and at a place where an exception does no harm."""
    stack = stack_of(thread)
    inside = stack[: stack.index(job)] if job in stack else []
    modules = [frame.f_globals.get("__name__", "") for frame in inside]
    # A thread that only waits for the others ends by itself when they do.
    if all(map(MACHINERY.match, modules)):
        return False
    # Stopped while it enters or leaves a `with` block, SqliteStore never ends its transaction.
    return not (careful and "contextlib" in modules)
