"""Read the lines of a `.env`, and find those that name a setting and would not set it.

python-dotenv reads `$env:NAME=x` as a variable called `$env:NAME`, and `NAME=x;` as the value
`x;`. So the rule is that wherever a line assigns to one of our names, the parser must have seen
exactly that name, and a value with nothing left over around it.
"""

import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from dotenv.parser import Binding, parse_stream

NAMES = (
    "COURSE_MODEL",
    "COURSE_MODEL_OPTIONS",
    "COURSE_STRUCTURED_OUTPUT",
    "COURSE_TIMEOUT",
    "COURSE_MAX_STEPS",
    "COURSE_EMBEDDINGS",
    "COURSE_LOCAL_THREADS",
    "COURSE_LOCAL_CONTEXT",
    "COURSE_LOCAL_FOLDER",
    "COURSE_LOCAL_SERVER",
    "OPENAI_API_KEY",
    "OPENAI_BASE_URL",
    "OPENAI_API_BASE",
    "OLLAMA_HOST",
    "OLLAMA_API_KEY",
    "HF_ENDPOINT",
    "HF_TOKEN",
    "POSTGRES_URL",
    "REDIS_URL",
    "SERVICE_SECRET",
)
PATHS = ("COURSE_MODEL", "COURSE_LOCAL_FOLDER")
_ANY_NAME = f"({'|'.join(NAMES)})"
MENTION = re.compile(rf"\b{_ANY_NAME}\b", re.IGNORECASE | re.ASCII)
# It may touch the value before it, as after `>>` to a file with no last newline. It is not the end
# of a longer name, a `${NAME}` or a part of a URL's query.
ASSIGNMENT = re.compile(
    rf"""(?<![_?${{])(?<!\w&){_ANY_NAME}(?:["'\]\s]*=|:\s)""", re.IGNORECASE | re.ASCII
)
DOTTED_NAME = re.compile(r"(?!.*\bENV\b)[A-Z]\w*([.-]\w+)+")  # such as app.redis_url
QUOTED = re.compile(r"""[^=]*=\s*(["'])((?:\\.|(?!\1)[^\\])*)\1""", re.DOTALL)
LINE_END = re.compile(r"\r\n|\r|\n")
WRAPPING = "`´‘’‚“”„«»「」＂＇;；,，*|"
JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"


@dataclass(frozen=True)
class Entry:
    line: int
    last_line: int  # a quoted value can run over several
    name: str  # in upper case. For a faulty line, the setting that it was meant for, or ""
    value: str = field(repr=False)
    fault: str = ""  # what is wrong and the cure. It never quotes the line, which may hold a key


def parse(text: str) -> list[Entry]:
    """Every line that is not blank or a comment."""
    return list(_entries(_visible(text)))


def _visible(text: str) -> str:
    """Without the invisible marks that come along from a page. Some scripts spell with joiners."""
    if text.isascii():
        return text
    return "".join(
        each
        for before, each in zip(f" {text}", text, strict=False)
        if unicodedata.category(each) != "Cf"
        or (each in JOINERS and unicodedata.category(before)[0] in "LMS" and not before.isascii())
    )


def _entries(text: str) -> Iterator[Entry]:
    for binding in parse_stream(io.StringIO(LINE_END.sub("\n", text))):
        if binding.key is None and not binding.error:
            continue
        whole = binding.original.string
        line = binding.original.line + whole[: -len(whole.lstrip())].count("\n")
        source = whole.strip()
        yield Entry(line, line + source.count("\n"), *_read(binding, source, line))


def _read(binding: Binding, source: str, line: int) -> tuple[str, str, str]:
    """The name, the value and the fault."""
    if binding.key is None or binding.value is None:
        meant = _first(MENTION, source.partition("\n")[0])
        return meant, "", _not_plain(meant)
    name, value = binding.key.upper(), binding.value.strip()
    if name not in NAMES and not DOTTED_NAME.fullmatch(name) and (meant := _first(MENTION, name)):
        return meant, value, _not_plain(meant)

    quoted = QUOTED.match(source)
    for number, later in enumerate(source.split("\n")[1:], line + 1):
        if meant := _first(ASSIGNMENT, later.partition("#")[0]):
            return meant, value, f"opens a quote that swallows {meant} on line {number}: close it"
    if (name in NAMES or not quoted) and (meant := _first(ASSIGNMENT, value)):
        return meant, value, f"has {meant} inside another value: give each setting its own line"
    if name not in NAMES:
        return name, value, ""
    if "\n" in source and not value.startswith("{"):  # JSON may take several lines
        return name, value, f"opens a quote for {name} and does not close it on that line: close it"
    if quoted and name in PATHS and _is_windows_path(quoted[2]):
        value = quoted[2].strip()
    return name, value, _fault_in_value(name, value, quoted=bool(quoted))


def _first(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(unicodedata.normalize("NFKC", text).replace("\\_", "_"))  # Markdown
    return found[1].upper() if found else ""


def _not_plain(name: str) -> str:
    if not name:
        return "is not NAME=value: fix or remove it"
    return (
        f"is not NAME=value: write just {name}=value, with no command, quotes or other marks "
        "around it, or start the line with # to leave it out"
    )


def _is_windows_path(text: str) -> bool:
    r"""Whoever escapes doubles every backslash, so in `C:\new` there is no newline."""
    escaped = set(re.findall(r"\\(.)", text))
    return bool(escaped - {"\\"}) and not escaped & {'"', "'"}


def _fault_in_value(name: str, value: str, *, quoted: bool) -> str:
    if "\N{REPLACEMENT CHARACTER}" in value:
        return f"gives {name} a character that is not UTF-8: save the file again as UTF-8"
    if quoted or not value:
        return ""
    if re.search(r"[\s;][A-Z][A-Z0-9_]*=", value) and not value.startswith("{"):
        return f"has another variable after {name}: give each its own line"
    unpaired = value[-1] in "\"'" and value.count(value[-1]) % 2
    if unpaired or value[0] in f"{WRAPPING}=" or value[-1] in WRAPPING:
        return (
            f"has a stray quote or mark at one end of {name}'s value: remove it, or if it "
            "belongs there put the value in straight quotes"
        )
    return ""
