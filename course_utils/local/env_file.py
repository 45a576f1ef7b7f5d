"""Change one setting in a `.env` file, and leave every other byte as it is.

python-dotenv's `set_key` misses a name in lower case or after a byte-order mark.
"""

import re
import shutil
from pathlib import Path

from course_utils.env_lines import LINE_END, parse
from course_utils.errors import CourseError
from course_utils.saving import replacing
from course_utils.settings import read_env_file

MARK = "\ufeff"


def write_setting(path: Path, name: str, value: str) -> None:
    if path.is_file():
        read_env_file(path)  # a line added to a faulty file would not be read
    path = path.resolve()  # a link stays a link
    try:
        old = path.read_bytes() if path.exists() else b""
        new = _with_setting(old.decode(errors="surrogateescape"), name, value)
        with replacing(path, private=True) as draft:  # it may hold keys
            draft.write_bytes(new.encode(errors="surrogateescape"))
            if path.exists():
                shutil.copymode(path, draft)
    except OSError as error:
        raise CourseError(
            f"{path} cannot be written ({error.strerror}): add {_line(name, value)} to it yourself."
        ) from None


def _with_setting(text: str, name: str, value: str) -> str:
    mark, body = MARK if text.startswith(MARK) else "", text.removeprefix(MARK)
    lines = re.split(f"({LINE_END.pattern})", body)  # each line, and then its ending
    if old := [entry for entry in parse(body) if entry.name == name]:
        for entry in reversed(old):
            lines[2 * entry.line - 2 : 2 * entry.last_line - 1] = [_line(name, value)]
        return mark + "".join(lines)
    end = "\r\n" if "\r\n" in text else "\n"
    return f"{text}{end if lines[-1] else ''}{_line(name, value)}{end}"


def _line(name: str, value: str) -> str:
    """With quotes only if it would not be read back without them."""
    plain = f"{name}={value}"
    if [(entry.value, entry.fault) for entry in parse(plain)] == [(value, "")]:
        return plain
    return f"{name}='" + re.sub(r"([\\'])", r"\\\1", value) + "'"
