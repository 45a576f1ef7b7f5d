"""What a lesson's module of checks is written with."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class Wrong(Exception):
    """The answer ran and misbehaved. Say what was tried, expected and got, and the likely cause."""


class Crashed(Exception):
    """The answer raised in another process. Say what was tried, the error and its line."""


class NotAttempted(Exception):
    """The answer is not the learner's own yet."""


# What the running check is in the middle of, from the outermost block in.
being_tried: ContextVar[list[str]] = ContextVar("being_tried")


@contextmanager
def trying(what: str) -> Iterator[None]:
    """Name the input of a block in a sentence, for the learner whose code crashes or hangs."""
    inputs = being_tried.get([])
    inputs.append(what)
    try:
        yield
    except BaseException as error:
        vars(error).setdefault("course_inputs", inputs.copy())
        raise
    finally:
        inputs.remove(what)


def inputs_of(error: BaseException) -> list[str]:
    """What was being tried when an error was raised."""
    return getattr(error, "course_inputs", [])


@dataclass(frozen=True)
class Check:
    # Takes the answers. Raises Wrong, or returns a sentence on what it saw working.
    run: Callable[..., str | Awaitable[str]]
    hints: tuple[str, str, str]  # a question, the concept, the shape of the code
    seconds: float = 30
