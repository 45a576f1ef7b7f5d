"""End code that runs on another thread, which Python has no ordinary way to do."""

import ctypes
import sys
from collections.abc import Callable, Iterable
from threading import Thread
from traceback import walk_stack
from typing import NoReturn


class Stopped(BaseException):
    """Not an Exception, so that a learner's `except Exception` cannot swallow it."""


def stop_threads(threads: Iterable[Thread], error: type[Stopped] = Stopped) -> None:
    """Raise the error in each thread, as soon as it next runs a line of Python.

    A thread that sleeps or waits gets it on waking. Leave a pool's idle threads out: they would
    log it as a fault of the pool.
    """
    for thread in threads:
        if thread.ident and thread.is_alive():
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
            for frame, _ in walk_stack(sys._getframe(1)):
                if in_file(frame.f_code.co_filename):
                    frame.f_trace = again

    return Uncatchable
