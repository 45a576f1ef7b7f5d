"""Find who a file's or a folder's name says that it belongs to."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from course_utils.catalog import lessons
from course_utils.errors import CourseError
from course_utils.grading.inventory import ARCHIVE, NOTEBOOK, Entry
from course_utils.project.template import PROJECT
from course_utils.workspace.layout import DEFAULT

LAYOUT = ("lessons", DEFAULT, PROJECT)  # every learner has these folders, so they name nobody

# How each platform names the files or folders of its export. `id` stays the same for a learner.
PLATFORMS = {
    "Moodle": r"(?P<name>.+?)_(?P<entry>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)",
    "Blackboard": r"[^_]*_(?P<name>(?P<id>.+))_[^\W\d_]+_\d{4}(-\d\d){5}_?(?P<file>.*)",
    "Brightspace": r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- .*?\d{4}.*?( - (?P<file>.+))?",
    "Canvas": r"(?P<name>[^_]+(_[^_\d]+)*?)(?P<late>_late)?_(?P<id>\d+)_"
    r"((?P<upload>\d+_(?P<file>.+))|(text|link)\.html)",
}
# Words that say what something is, and not whose.
COMMON = """
    a all and answer archive assignment attempt backup checkpoint class code cohort colab completed
    content copy course day desktop document done download draft drive edited ex exercise export
    extra fall file final finished fixed folder for friday grade gradebook hand handin home homework
    hw in index ipynb jupyter lab late latest lesson main master me mine module monday my new
    notebook of old original part project python readme reference resubmission revised saturday
    section semester service session solution solved spring submission submit submitted summer
    sunday task term the thursday to try tuesday unit untitled updated upload v version wednesday
    week winter work workshop workspace agent memory autumn instruction note roster rubric thumb
"""
# Beside a name these may be a part of it, as in `Tom New`.
ALSO_NAMES = {"a", "autumn", "day", "long", "me", "my", "new", "spring", "summer", "v", "winter"}
DATE = re.compile(r"(?<!\d)20\d\d(\d{4}T\d{6}Z(-\d+)*|(-\d\d){0,5})(?!\d)")
WORD = re.compile(r"[^\W\d_]+|\d{3,}")  # a shorter number counts lessons, weeks or attempts


@dataclass(frozen=True)
class Signature:
    """What a platform put in a name."""

    name: str
    id: str
    entry: str  # tells namesakes apart within one export, and changes in the next
    late: bool
    file: str  # the name that the learner gave it


@cache
def signature(part: str) -> Signature | None:
    for platform, pattern in PLATFORMS.items():
        match = re.fullmatch(pattern, _composed(part), re.IGNORECASE)
        if match and (platform != "Canvas" or _is_no_accident(match)):
            found = match.groupdict("")
            id, entry, late = (found.get(key, "") for key in ("id", "entry", "late"))
            return Signature(found["name"].strip(), id, entry, bool(late), found["file"])
    return None


def folder_name(part: str) -> str:
    """A folder's name, or a zip's without its ending."""
    return _composed(ARCHIVE.sub("", part)).strip() or part


def series(name: str) -> str:
    """What `Groupe A` and `Groupe B` have in common, or `第1周` and `第2周`."""
    return re.sub(r"\d+|(?<=[ _-])\w$", "#", name)


def is_layout(part: str) -> bool:
    # A browser or an unzipper that is given the same name twice numbers the second.
    return re.sub(r"[ _-]\(?\d+\)?$", "", folder_name(part).lower()) in LAYOUT


@cache
def names_somebody(name: str) -> bool:
    """False for such as `Week 2`, `Section B`, `submissions` and `04_writing_memory_from_tools`."""
    text = DATE.sub(" ", name)
    words = WORD.findall(text.casefold())
    common = [word for word in words if word.removesuffix("s") in _common() or word in _common()]
    rest = [word for word in words if word not in common]
    return not common or any(len(word) > 1 for word in rest)


def name_in_file(entry: Entry) -> tuple[str, bool]:
    """What is left of a file's name without its lesson, and whether a lesson's name was in it.

    `ana_02_store_and_namespaces.ipynb` surely names somebody. `ana.ipynb` only may.
    """
    part = entry.parts[-1]
    stem = NOTEBOOK.sub("", part) if NOTEBOOK.search(part) else folder_name(part)
    stem = _composed(stem.rpartition(".")[0] if stem == part and "." in part else stem)
    rest, found = _lesson_names().subn(" ", stem)
    if entry.lesson and not found:
        rest = re.sub(rf"(?<!\d){entry.lesson.number}(?!\d)", " ", rest)
    pieces = re.split(r"([\s_\-,.()\[\]]+)", DATE.sub(" ", rest))
    words = [n for n in range(0, len(pieces), 2) if WORD.search(pieces[n])]
    if not any(names_somebody(pieces[n]) for n in words):
        return "", bool(found)
    kept = [n for n in words if names_somebody(pieces[n]) or pieces[n].casefold() in ALSO_NAMES]
    last = kept[-1] + 2 * _is_numbered(pieces, kept[-1])
    return "".join(pieces[kept[0] : last + 1]), bool(found)


def whose_pattern(text: str) -> re.Pattern[str]:
    """A pattern such as `*/{name}`, to match the start of a path."""
    if text.count("{name}") != 1 or re.search(r"[{}]", text.replace("{name}", "")):
        raise CourseError(f"--whose {text!r} must be a name, or hold {{name}} exactly once.")
    escaped = re.escape(_composed(text).replace("\\", "/").strip("/"))
    pattern = escaped.replace(r"\*", "[^/]*?").replace(r"\{name\}", "(?P<name>[^/]+?)")
    return re.compile(pattern + r"(\.(ipynb|zip|pdf|html|py|txt))*(/|$)", re.IGNORECASE)


def _is_no_accident(canvas: re.Match[str]) -> bool:
    """`week_1_2_final.ipynb` and `team_7_02_store_and_namespaces.ipynb` have Canvas's form too."""
    return names_somebody(canvas["name"]) and not _lesson_names().match(canvas["upload"] or "")


def _is_numbered(pieces: list[str], last: int) -> bool:
    """Whether a number follows, as in `student_7`. One in brackets is a browser's."""
    return last + 2 < len(pieces) and pieces[last + 2].isdigit() and pieces[last + 1] in ("_", " ")


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)  # macOS writes é as two characters


@cache
def _common() -> frozenset[str]:
    of_lessons = (word for lesson in lessons() for word in WORD.findall(lesson.name))
    return frozenset((*COMMON.split(), *of_lessons))


@cache
def _lesson_names() -> re.Pattern[str]:
    spelled = (lesson.name.replace("_", "[ _+-]?") for lesson in lessons())
    return re.compile("|".join(spelled), re.IGNORECASE)
