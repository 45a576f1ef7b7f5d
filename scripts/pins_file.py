"""The format of pins.txt: a pip constraints file, in sections that comments name.

A build imports this, so it needs only the standard library.
"""

import re
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
PATH = CHECKOUT / "pins.txt"
COURSE, BUILD = "pinned", "build"  # every other section is an extra that a user may ask for
HEADER = """\
# The version of every package that the course installs. Do not edit: `python -m scripts.pins`
# writes it from [tool.pins] in pyproject.toml. [pinned] is the course, and an extra adds its own.
"""

Sections = dict[str, list[str]]


def read() -> Sections:
    _, *parts = re.split(r"(?m)^# \[(.+)\]$", PATH.read_text(encoding="utf-8"))
    return {
        name: lines.strip().splitlines()
        for name, lines in zip(parts[::2], parts[1::2], strict=True)
    }


def text(sections: Sections) -> str:
    return HEADER + "".join(
        "\n".join(["", f"# [{name}]", *pins, ""]) for name, pins in sections.items()
    )
