"""Run a widget's work without blocking the event loop that the work itself needs.

Async tools, stores and checkpointers belong to the kernel's loop, and widget callbacks run on that
loop, so a callback that waited for them would hang. Such work goes to a thread, from which it can
wait safely. So does work that may hang. All other work runs at once, like a cell.
"""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from threading import current_thread
from typing import Any, TypeVar

from langgraph.store.base.batch import AsyncBatchedBaseStore

T = TypeVar("T")
THREAD_NAME = "widget-worker"


def running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def belongs_to_a_loop(backend: object) -> bool:
    """Whether a store or checkpointer is one of the async ones, which keep their loop."""
    loop = getattr(backend, "loop", None)
    return isinstance(backend, AsyncBatchedBaseStore) or isinstance(loop, asyncio.AbstractEventLoop)


def in_background() -> bool:
    return current_thread().name.startswith(THREAD_NAME)


class Worker:
    """Runs jobs one after another. Make it in a cell, so that it knows the kernel's loop."""

    def __init__(self, needs_loop: bool = False) -> None:
        self.needs_loop = needs_loop
        self._loop = running_loop()
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix=THREAD_NAME)
        self._last: Future[None] | None = None

    @property
    def busy(self) -> bool:
        return self._last is not None and not self._last.done()

    def run(self, job: Callable[[], None]) -> None:
        if self.needs_loop:
            self.start(job)
        else:
            job()

    def start(self, job: Callable[[], None]) -> None:
        """Run a job on the worker's thread, or at once where there is no kernel to keep free."""
        if self._loop:
            self._last = self._thread.submit(job)
        else:
            job()

    def start_at_home(self, job: Callable[[], None]) -> None:
        """Run a job on the thread that runs the cells, once that is free."""

        async def at_home() -> None:
            job()

        self.start(lambda: self.wait_for(at_home()) if self._loop else job())

    def wait_for(self, coroutine: Coroutine[Any, Any, T]) -> T:
        """From inside a job, run a coroutine on the kernel's loop."""
        if self._loop is None:
            return asyncio.run(coroutine)
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def finished(self) -> None:
        while self._last and self.busy:
            await asyncio.wrap_future(self._last)
