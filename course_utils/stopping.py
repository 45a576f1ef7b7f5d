"""End code that runs on another thread, which Python has no ordinary way to do."""

import ctypes
from collections.abc import Iterable
from threading import Thread


class Stopped(BaseException):
    """Not an Exception, so that a learner's `except Exception` cannot swallow it."""


def stop_threads(threads: Iterable[Thread]) -> None:
    """Raise `Stopped` in each thread, as soon as it next runs a line of Python.

    A thread that sleeps or waits gets it on waking. Leave a pool's idle threads out: they would
    log it as a fault of the pool.
    """
    for thread in threads:
        if thread.ident and thread.is_alive():
            identity = ctypes.c_ulong(thread.ident)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(identity, ctypes.py_object(Stopped))
