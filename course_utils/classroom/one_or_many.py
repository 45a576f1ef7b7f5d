"""Decide whether a folder is one learner's or a class's, or say that it cannot be told.

The mistake to avoid is to take several people for one, who would get the best of their marks.
The sign of it is rivals: files of one lesson that lie under different names.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from course_utils.classroom.inventory import Entry, Kind, grouped
from course_utils.classroom.names import folder_name, is_layout, name_in_file, names_somebody
from course_utils.errors import CourseError


@dataclass(frozen=True)
class Clue:
    """The first name on the way down from a folder to a file."""

    name: str = ""
    sure: bool = False  # `ana/` and `ana_02_store_and_namespaces.ipynb` are, `ana.ipynb` is not
    of_folder: bool = False


def clue(entry: Entry, depth: int, *, in_workspaces: bool = False) -> Clue:
    """Names inside a workspace are no clue, as learners call their own copies what they like."""
    for part in entry.folders[depth:]:
        if is_layout(part) and not in_workspaces:
            return Clue()
        if names_somebody(folder_name(part)):
            return Clue(folder_name(part), sure=True, of_folder=True)
    name, sure = name_in_file(entry.parts[-1]) if entry.kind is Kind.NOTEBOOK else ("", False)
    return Clue(name.casefold(), sure and bool(name))


def holds_several(entries: Sequence[Entry], depth: int, alone: bool) -> bool:
    """`entries` fill one folder, which is `alone` unless other learners' lie beside it."""
    anonymous = not names_somebody(folder_name(entries[0].parts[depth - 1]))
    clues = {entry: clue(entry, depth) for entry in entries if entry.is_work}
    named = [entry for entry in clues if clues[entry].name]
    sure = [entry for entry in named if clues[entry].sure]

    def name(entry: Entry) -> str:
        return clues[entry].name

    rivals = _rivals(named, name)
    if anonymous and (sure or rivals):
        return True
    if not alone:
        # Two files under odd names are as likely one person's tries. Their marks will say so.
        _refuse(_rivals(sure, name) or (rivals if len(rivals) > 2 else []))
        _refuse(_numbered(clues, depth) if anonymous else [])
        return False

    if rivals or len({name(entry) for entry in sure if not clues[entry].of_folder}) > 1:
        return True
    if (anonymous and named == list(clues) != []) or (depth == 1 and _of_folders(clues, anonymous)):
        return True
    _refuse(list({name(entry): entry for entry in named if entry.lesson}.values()))
    _refuse(_numbered(clues, depth))
    deeper = {entry: clue(entry, depth, in_workspaces=True) for entry in clues if not entry.given}
    _refuse(_rivals([e for e in deeper if deeper[e].sure], lambda entry: deeper[entry].name))
    _refuse(_rivals([e for e in deeper if e in sure or not name(e)], name))
    return False


def unclear(why: str) -> CourseError:
    return CourseError(
        f"Whose work this is cannot be told, so nothing was graded. {why}\n"
        "Put each person's work in a folder with their name, or add one of these to the command:\n"
        '  --whose "{name}"      each folder, zip or file is a learner\n'
        '  --whose "*/{name}"    the learners are one folder further down\n'
        '  --whose "{name}_*"    a name comes before the first _\n'
        "  --whose ana           it is all one person's"
    )


def _of_folders(clues: dict[Entry, Clue], anonymous: bool) -> bool:
    """Whether the folder that was named is a folder of learners' folders."""
    inner = [entry for entry in clues if len(entry.folders) > 1 and not is_layout(entry.parts[1])]
    if any(clues[entry].of_folder for entry in inner):
        return True
    # What remains has names such as `copy` or `week 1`, and only the second kind is surely a topic.
    topics = not anonymous and all(re.search(r"\d", entry.parts[1]) for entry in inner)
    return inner == list(clues) and (not topics or bool(_rivals(inner, lambda e: e.parts[1])))


def _rivals(entries: Iterable[Entry], name: Callable[[Entry], str]) -> list[Entry]:
    """One file for each name under which the most contested lesson was handed in."""
    by_lesson = grouped((entry for entry in entries if entry.lesson), lambda entry: entry.lesson)
    contests = [list({name(e): e for e in copies}.values()) for copies in by_lesson.values()]
    return max((each for each in contests if len(each) > 1), key=len, default=[])


def _numbered(entries: Iterable[Entry], depth: int) -> list[Entry]:
    """Copies whose names differ only in numbers, as downloads from several mails do."""

    def unnumbered(entry: Entry) -> str:
        return re.sub(r"[\W\d_]", "", "".join(entry.parts))

    def up_to_the_workspace(entry: Entry) -> str:
        ends = (n + 1 for n, part in enumerate(entry.parts) if n >= depth and is_layout(part))
        return "/".join(entry.parts[: next(ends, None)])

    alike = grouped((entry for entry in entries if not entry.given), unnumbered)
    found = (_rivals(copies, up_to_the_workspace) for copies in alike.values())
    return next(filter(None, found), [])


def _refuse(doubtful: list[Entry]) -> None:
    if len(doubtful) > 1:
        raise unclear(f"{doubtful[0]} and {doubtful[1]} may be one person's, or two people's.")
