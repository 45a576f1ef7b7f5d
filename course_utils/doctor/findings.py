"""Turn what an examination returns or raises into lines that are safe to show."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from course_utils.errors import PlainError

SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
SECRET_TEXT = re.compile(r"(?<=://)(?!KEY@|(?:USER)?:PASSWORD@)\S+(?=@)|(?<![\w/\\-])sk-[\w-]+")

# A sentence says that all is well. One that has several things to say yields them.
Examination = Callable[[], str | Iterable[str | Exception]]


class Caution(Exception):
    """Worth knowing, though the lessons will probably run."""


@dataclass(frozen=True)
class Finding:
    subject: str
    level: Literal["ok", "warning", "problem"]
    message: str


def findings(subject: str, examination: Examination) -> Iterator[Finding]:
    try:
        result = examination()
        for outcome in [result] if isinstance(result, str) else result:
            yield _finding(subject, outcome)
    except Exception as error:
        yield _finding(subject, error)


def _finding(subject: str, outcome: str | Exception) -> Finding:
    if isinstance(outcome, str):
        return Finding(subject, "ok", _redacted(outcome))
    if isinstance(outcome, Caution):
        return Finding(subject, "warning", _redacted(str(outcome)))
    if isinstance(outcome, PlainError):
        return Finding(subject, "problem", _redacted(str(outcome)))
    cause = _redacted(f"{type(outcome).__name__}: {outcome}")
    cure = "Mend what is reported above, or install the course again in a new environment."
    return Finding(subject, "problem", f"{cause}. {cure}")


def _redacted(text: str) -> str:
    """Libraries quote keys in their errors, and people paste this report when they ask for help."""
    settings = list(os.environ.items())
    with suppress(Exception):  # the examination of the settings reports why
        from course_utils.settings import find_env_file, read_entries

        if path := find_env_file():
            settings += [(each.name, each.value) for each in read_entries(path) if not each.fault]
    for name, value in settings:
        if SECRET_NAME.search(name) and len(value.strip()) >= 8:  # shorter ones match plain words
            text = text.replace(value.strip(), "***")
    return SECRET_TEXT.sub("***", text)
