"""Print to the terminal, whatever the text and whatever the console's encoding."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


def console(*, stderr: bool = False) -> Console:
    """A console on which text is only text: `[red]` in a folder's name is not markup."""
    stream = sys.stderr if stderr else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str, *, stderr: bool = False, style: str | None = None) -> None:
    """Print a line unbroken, so that a path or a command in it can be copied."""
    console(stderr=stderr).print(_printable(text), style=style, soft_wrap=True)


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[], None]]:
    """Yield the function that moves the bar on by one."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console(stderr=True), refresh_per_second=2) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)


def _printable(text: str) -> str:
    """The text with its control characters spelled out, so that a name cannot move the cursor."""
    return "".join(
        each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text
    )
