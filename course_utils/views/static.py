"""A view that needs no kernel, and that a sealed run draws the same every time, for nbval."""

import json
import re
from dataclasses import dataclass
from typing import Any

from course_utils.settings import is_sealed

UUID = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?<![0-9a-f])[0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}(?![0-9a-f])"  # uuid4().hex
)
# Only a real clock gives fractions of a second, so dates that a lesson makes up are left alone.
CLOCK = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\.\d+(?:Z|[+-]\d\d:\d\d)?")
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{6,}(?=>|&gt;)")  # as in <object object at 0x7f3a…>
LONGEST = 2000


@dataclass(frozen=True, repr=False)
class View:
    """End a cell with it, or pass it to `display`."""

    html: str
    text: str

    def _repr_html_(self) -> str:
        return steady(self.html)

    def __repr__(self) -> str:
        return steady(self.text)


def steady(text: str) -> str:
    """In a sealed run, text without what differs from run to run. Equal uuids get equal numbers.

    Nothing tells a machine's uuid from one that a person typed, so elsewhere the text is unchanged.
    """
    if not is_sealed():
        return text
    numbers: dict[str, int] = {}
    text = UUID.sub(lambda found: f"‹uuid {numbers.setdefault(found[0], len(numbers) + 1)}›", text)
    return ADDRESS.sub("", CLOCK.sub("‹time›", text))


def as_text(value: Any) -> str:
    """A value as a reader wants it: text as it is, a number to two places, a dict as JSON."""
    if isinstance(value, float):
        return f"{round(value, 2) + 0:.2f}"  # adding 0 turns -0.0 into 0.0
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(repr, value))) + "}"
    if isinstance(value, dict | list):
        try:
            return json.dumps(value, ensure_ascii=False, default=as_text)
        except (TypeError, ValueError):  # keys that JSON lacks, or a value that holds itself
            return repr(value)
    return str(value)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
