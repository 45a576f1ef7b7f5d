"""Find settings that a learner wrote down and the lessons will not use."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from course_utils.env_lines import NAMES, Entry
from course_utils.errors import CourseError
from course_utils.live.access import ollama_access, openai_access
from course_utils.pasting import unset
from course_utils.settings import ENVIRONMENT, read_entries

ENV_IN_NAME = re.compile(r"(?<![a-z])(dot)?env(?![a-z])", re.IGNORECASE)
SLIP_OF_THE_NAME = re.compile(r"\s*\.?env(\.example(?=\.))?(\.txt|\.rtf)*\s*", re.IGNORECASE)
NOT_SETTINGS = (".py", ".ipynb", ".md", ".sh", ".ps1", ".bat", ".yml", ".yaml", ".swp", ".tmp")
MOST_BYTES = 100_000
KEYS = {"OPENAI_API_KEY": openai_access, "OLLAMA_API_KEY": ollama_access}


def unread_files(read: Path | None, home: Path, nearby: Iterable[Path]) -> Iterator[str]:
    """`home` is where a new `.env` belongs, and `nearby` is where else one may have been put."""
    above = Path.cwd().parents
    nearby = [Path.cwd(), *(folder.resolve() for folder in nearby)]
    for folder in dict.fromkeys((*nearby, *above)):
        for path in _files_like_env(folder) if folder in nearby else [folder / ".env"]:
            if not os.path.isfile(path) or (read and path.samefile(read)):
                continue
            names = ", ".join(_settings_in(path))
            if not names and (path.name == ".env" or not SLIP_OF_THE_NAME.fullmatch(path.name)):
                continue
            if path.name != ".env":
                why = "is not read, because of its name"
            elif folder in above:
                why = "is hidden by a nearer .env, and only the nearest is read"
            else:
                why = "is not read, as it is not in the lessons' folder or above it"
            if read:
                cure = f"move {names or 'its lines'} to {read}"
            elif folder == Path.cwd() or folder in above:
                cure = "rename it to .env"
            else:
                cure = f"move it to {home / '.env'}"
            yield f"{path} {why}: if you want its settings, {cure}."


def _files_like_env(folder: Path) -> list[Path]:
    try:
        named = [path for path in folder.iterdir() if ENV_IN_NAME.search(path.name)]
    except OSError:
        return []
    return sorted(path for path in named if path.suffix not in NOT_SETTINGS)


def _settings_in(path: Path) -> list[str]:
    """Those of ours that it sets. With none, it is another program's or an untouched example."""
    try:
        entries = read_entries(path) if path.stat().st_size <= MOST_BYTES else []
    except CourseError:
        return []
    return sorted({each.name for each in entries if each.value or each.fault}.intersection(NAMES))


def overridden(entries: Iterable[Entry], path: Path) -> Iterator[str]:
    ours = [entry for entry in entries if entry.name in NAMES and not entry.fault]
    last = {entry.name: entry for entry in ours}
    for entry in (entry for entry in ours if entry.value):
        if (later := last[entry.name]).value != entry.value:
            yield (
                f"Line {later.line} of {path} sets {entry.name} again, and overrides line "
                f"{entry.line}: keep one of the two."
            )
        used = os.environ.get(entry.name, "").strip()
        if entry is not later or not used:
            continue
        if entry.name in KEYS:  # a key that stands beside its address can win from the file
            with suppress(CourseError):
                used = KEYS[entry.name]().key
        if used != entry.value:
            yield (
                f"{entry.name} in the environment overrides line {entry.line} of {path}: to use "
                f"the line, run `{unset(entry.name)}` and start JupyterLab again."
            )


def misspelt(entries: Iterable[Entry], path: Path | None) -> Iterator[str]:
    places = {name: ENVIRONMENT for name in os.environ if name.upper().startswith("COURSE_")}
    places |= {each.name: f"line {each.line} of {path}" for each in entries if not each.fault}
    for name, place in places.items():
        if name in NAMES:
            continue
        # A learning platform may put its own COURSE_ID in the environment.
        ours = name.upper().startswith("COURSE") and place != ENVIRONMENT
        near = get_close_matches(name.upper(), NAMES, n=1, cutoff=0.6 if ours else 0.9)
        # Other programs have names such as MY_REDIS_URL and REDIS_URL_2.
        if not ours and (not near or (near[0] in name and "COURSE" not in name)):
            continue
        cure = f"did you mean {near[0]}?" if near else "docs/models.md lists them."
        yield f"{name} ({place}) is not one of the course's settings, so it does nothing: {cure}"
