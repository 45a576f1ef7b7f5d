"""End code that runs on another thread, which Python has no ordinary way to do."""

import ctypes
import gc
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import RLock, Thread
from traceback import walk_stack
from types import FrameType
from typing import NoReturn


class Stopped(BaseException):
    """Not an Exception, so that a learner's `except Exception` cannot swallow it."""


_reading = RLock()


@contextmanager
def reading_frames() -> Iterator[None]:
    """Python 3.11 may collect garbage inside `f_back`, and return a frame that is gone."""
    with _reading:
        was_on = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if was_on:
                gc.enable()


def stack_of(thread: Thread) -> list[FrameType]:
    """What another thread is running now, from the innermost call out."""
    with reading_frames():
        top = sys._current_frames().get(thread.ident or 0)  # noqa: SLF001
        return [frame for frame, _ in walk_stack(top)] if top else []


def stop_threads(threads: Iterable[Thread], error: type[Stopped] = Stopped) -> None:
    """Raise the error in each thread, as soon as it next runs a line of Python.

    A thread that sleeps or waits gets it on waking. Leave a pool's idle threads out: they would
    log it as a fault of the pool. One that is starting another is skipped, so call this again.
    """
    for thread in threads:
        # Python would hand the error to the thread that is being started, and lock every pool.
        is_starting = any(frame.f_code is Thread.start.__code__ for frame in stack_of(thread))
        if thread.ident and thread.is_alive() and not is_starting:
            identity = ctypes.c_ulong(thread.ident)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(identity, ctypes.py_object(error))


def uncatchable(in_file: Callable[[str], bool]) -> type[Stopped]:
    """An error that even a bare `except:` in those files cannot swallow.

    It is raised again by the next line that they run, so their `finally` and `with` blocks are
    cut short. Try the ordinary one first.
    """

    def again(*_: object) -> NoReturn:
        raise Stopped

    class Uncatchable(Stopped):
        def __init__(self) -> None:  # runs on the thread that is being stopped
            sys.settrace(lambda *_: None)
            for frame, _ in walk_stack(sys._getframe(1)):  # noqa: SLF001
                if in_file(frame.f_code.co_filename):
                    frame.f_trace = again

    return Uncatchable
