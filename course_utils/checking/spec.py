"""What a lesson's module of checks is written with."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


class Wrong(Exception):
    """The answer ran and misbehaved. Say what was tried, expected and got, and the likely cause."""


class NotAttempted(Exception):
    """The answer is not the learner's own yet."""


@contextmanager
def trying(what: str) -> Iterator[None]:
    """Name the input of a block in a sentence, which the learner reads if their code crashes."""
    try:
        yield
    except BaseException as error:
        vars(error).setdefault("course_inputs", []).insert(0, what)
        raise


def inputs_of(error: BaseException) -> list[str]:
    """What the blocks that an error passed through were trying, from the outermost in."""
    return vars(error).get("course_inputs", [])


@dataclass(frozen=True)
class Check:
    # Takes the answers. Raises Wrong, or returns a sentence on what it saw working.
    run: Callable[..., str | Awaitable[str]]
    hints: tuple[str, str, str]  # a question, the concept, the shape of the code
    seconds: float = 30
