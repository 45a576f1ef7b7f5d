"""Read settings from the environment, then from the nearest `.env`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from course_utils.env_lines import Entry, parse
from course_utils.errors import CourseError
from course_utils.sealing import SEALED, is_sealed

ENVIRONMENT = "the environment"
MUST_PASS = "MEMORY_COURSE_MUST_PASS"
TRACING_SWITCHES = (
    "LANGSMITH_TRACING",
    "LANGSMITH_TRACING_V2",
    "LANGCHAIN_TRACING",
    "LANGCHAIN_TRACING_V2",
)

_defaults_only: ContextVar[bool] = ContextVar("defaults_only", default=False)


@dataclass(frozen=True)
class Source:
    place: str  # ENVIRONMENT, or the path of a `.env`
    values: Mapping[str, str] = field(repr=False)


def setting(name: str) -> str | None:
    """The value of a setting, or None if it is unset or blank.

    `.env` is read on every call and never copied into the environment, so that a running kernel
    sees an edit.
    """
    return next((source.values[name] for source in sources() if name in source.values), None)


def sources() -> Iterator[Source]:
    """The places that settings come from, the stronger first."""
    if is_sealed() or _defaults_only.get():
        return
    yield _source(ENVIRONMENT, os.environ)
    if path := find_env_file():
        yield _source(str(path), read_env_file(path))


def _source(place: str, values: Mapping[str, str]) -> Source:
    return Source(place, {name: value.strip() for name, value in values.items() if value.strip()})


def find_env_file() -> Path | None:
    """The `.env` in the working folder or the nearest one above it."""
    here = Path.cwd()
    candidates = (folder / ".env" for folder in (here, *here.parents))
    return next((path for path in candidates if path.is_file()), None)


def read_env_file(path: Path) -> dict[str, str]:
    """The settings in a `.env` file, with names in upper case."""
    entries = read_entries(path)
    for entry in entries:
        if entry.fault:
            raise line_error(entry, path)
    return {entry.name: entry.value for entry in entries}


def read_entries(path: Path) -> list[Entry]:
    """The lines of a `.env` file, the faulty ones too."""
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise CourseError(f"{path} cannot be read ({error.strerror}): fix or remove it.") from None
    if "\0" in text:
        raise CourseError(f"{path} is not UTF-8 text: save it again as UTF-8.")
    return parse(text)


def line_error(entry: Entry, path: Path) -> CourseError:
    return CourseError(f"Line {entry.line} of {path} {entry.fault}.")


def sealed_variables(*, must_pass: bool) -> dict[str, str]:
    """Variables for a kernel that ignores all settings, saves no progress and sends no traces.

    With `must_pass`, a check raises unless the answer is correct.
    """
    return {SEALED: "1", MUST_PASS: str(int(must_pass))} | dict.fromkeys(TRACING_SWITCHES, "false")


@contextmanager
def defaults_only() -> Iterator[None]:
    """Ignore all settings in this context, so that a check never reaches a live model."""
    token = _defaults_only.set(True)
    try:
        yield
    finally:
        _defaults_only.reset(token)
