"""Run the trials on any store, in namespaces of their own, and report what it did."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from threading import Thread
from typing import Any

from langgraph.store.base import BaseStore
from langgraph.store.base.batch import AsyncBatchedBaseStore
from langgraph.store.memory import InMemoryStore

from course_utils.errors import CourseError
from course_utils.stores.trials import CAREFUL, TRIALS, Sandbox

ANSWER_SECONDS = 20
FROM_A_THREAD = "await asyncio.to_thread(probe_store, store)"


def probe_store(store: BaseStore) -> list[dict[str, str]]:
    """One row for each trial, with the keys "trial", "result" and "verdict".

    It takes about a second, touches only namespaces that it makes up, and removes what it wrote.
    For an async store, write `await asyncio.to_thread(probe_store, store)`.
    """
    if not isinstance(store, BaseStore):
        raise CourseError(
            f"probe_store needs a store, not {type(store).__name__}. "
            "open_store and from_conn_string give one only inside `with ... as store:`."
        )
    if type(store) is InMemoryStore:
        # It goes on listing a namespace once it is empty, and has no call to drop one.
        store = InMemoryStore(index=store.index_config)
    with _caller(store) as call:
        sandbox = Sandbox(call)
        _begin(sandbox)
        try:
            return [_row(name, trial, sandbox) for name, trial in TRIALS.items()]
        finally:
            sandbox.empty()


def _begin(sandbox: Sandbox) -> None:
    try:
        sandbox.put("order", "middle")
    except CourseError:
        raise
    except Exception as error:
        raise CourseError(
            f"The store failed a plain put with {type(error).__name__}: "
            "is it still open, and has setup() run?"
        ) from error


def _row(
    name: str, trial: Callable[[Sandbox], tuple[str, str]], sandbox: Sandbox
) -> dict[str, str]:
    try:
        result, verdict = trial(sandbox)
    except Exception as error:  # a finding like any other
        result, verdict = f"raises {type(error).__name__}", CAREFUL
    return {"trial": name, "result": result, "verdict": verdict}


@contextmanager
def _caller(store: BaseStore) -> Iterator[Callable[..., Any]]:
    """A function that calls a store's method by name, whichever of sync and async it has."""
    if isinstance(store, AsyncBatchedBaseStore):
        here = _running_loop()
        loop = getattr(store, "loop", here)  # Redis's does not say, so it may be this thread's
        if loop and (loop is here or not loop.is_running()):
            raise CourseError(
                "This async store answers on its own event loop, which a plain call would block. "
                f"While the store is open, write `{FROM_A_THREAD}`."
            )
        yield _timed_caller(store)
    elif _has_sync_methods(store):
        yield lambda method, *args, **options: getattr(store, method)(*args, **options)
    else:
        loop = asyncio.new_event_loop()
        worker = Thread(target=loop.run_forever, daemon=True)
        worker.start()
        try:
            yield _async_caller(store, loop)
        finally:
            loop.call_soon_threadsafe(loop.stop)
            worker.join()
            loop.close()


def _timed_caller(store: AsyncBatchedBaseStore) -> Callable[..., Any]:
    """Its sync methods hand the work to its loop, and would wait for ever if that never answers."""

    def call(method: str, *args: Any, **options: Any) -> Any:
        answer: Future[Any] = Future()

        def ask() -> None:
            try:
                answer.set_result(getattr(store, method)(*args, **options))
            except Exception as error:
                answer.set_exception(error)

        Thread(target=ask, daemon=True).start()  # Python would wait for a pool's thread at exit
        return answer.result(ANSWER_SECONDS)

    return call


def _async_caller(store: BaseStore, loop: asyncio.AbstractEventLoop) -> Callable[..., Any]:
    def call(method: str, *args: Any, **options: Any) -> Any:
        work = asyncio.wait_for(getattr(store, f"a{method}")(*args, **options), ANSWER_SECONDS)
        return asyncio.run_coroutine_threadsafe(work, loop).result()

    return call


def _has_sync_methods(store: BaseStore) -> bool:
    try:
        store.batch([])
    except Exception as error:  # any other fault shows, with its cure, at the first put
        return not isinstance(error, NotImplementedError)
    return True


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
