"""Decide whether a folder is one learner's or a class's, or say that it cannot be told.

The mistake to avoid is to take several people for one, who would get the best of their marks.
The sign of it is rivals: files of one lesson that lie under different names.
"""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from course_utils.errors import CourseError
from course_utils.grading.inventory import Entry, Kind, grouped
from course_utils.grading.names import (
    folder_name,
    is_layout,
    name_in_file,
    names_somebody,
    signature,
)


@dataclass(frozen=True)
class Clue:
    """The names on the way down from a folder to a file."""

    folders: tuple[str, ...] = ()  # with any that a platform gave
    file: str = ""
    file_is_sure: bool = False  # as `ana_02_store_and_namespaces.ipynb` is, and `ana.ipynb` is not

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.folders, self.file) if self.file else self.folders

    @property
    def sure_names(self) -> tuple[str, ...]:
        return self.names if self.file_is_sure else self.folders


def clue(entry: Entry, depth: int, *, in_workspaces: bool = False) -> Clue:
    """Names inside a workspace are no clue, as learners call their own copies what they like."""
    folders: list[str] = []
    for number, part in enumerate(entry.parts[depth:], depth):
        if signed := signature(part):
            return Clue((*folders, f"{signed.name} {signed.id}{signed.entry}"))
        if number < len(entry.folders):
            if is_layout(part) and not in_workspaces:
                return Clue(tuple(folders))
            if names_somebody(folder_name(part)):
                folders.append(folder_name(part))
    name, sure = name_in_file(entry) if entry.kind in (Kind.NOTEBOOK, Kind.OTHER) else ("", False)
    return Clue(tuple(folders), name.casefold(), sure)


def holds_several(entries: Sequence[Entry], depth: int, alone: bool) -> bool:
    """`entries` fill one folder, which is `alone` unless other learners' lie beside it."""
    anonymous = not names_somebody(folder_name(entries[0].parts[depth - 1]))
    clues = {entry: clue(entry, depth) for entry in entries}
    # `ben_02_store_and_namespaces.pdf` cannot be graded, but shows that Ben is here too.
    clues = {e: each for e, each in clues.items() if e.is_work or (each.file and each.file_is_sure)}
    named = {entry: each.names for entry, each in clues.items() if each.names}
    sure = {entry: each.sure_names for entry, each in clues.items() if each.sure_names}
    rivals = _rivals(named)
    if anonymous and (sure or rivals):
        return True
    if not alone:
        # Two files under odd names are as likely one person's tries. Their marks will say so.
        _refuse(_rivals(sure) or (rivals if len(rivals) > 2 else []))
        _refuse(_numbered(clues, depth) if anonymous else [])
        return False

    if rivals or len({names for entry, names in sure.items() if not clues[entry].folders}) > 1:
        return True
    if anonymous and named and len(named) == len(clues):
        return True
    if depth == 1 and _of_folders(clues, anonymous):
        return True
    if any(entry.lesson for entry in named):
        _refuse(list({names: entry for entry, names in named.items()}.values()))
    _refuse(_numbered(clues, depth))
    worked = [entry for entry in clues if not entry.given]
    _refuse(_rivals({entry: clues[entry].sure_names for entry in worked}))
    deeper = {entry: clue(entry, depth, in_workspaces=True).sure_names for entry in worked}
    _refuse(_rivals({entry: names for entry, names in deeper.items() if names}))
    return False


def unclear(why: str) -> CourseError:
    return CourseError(
        f"Whose work this is cannot be told, so nothing was graded. {why}\n"
        "Put each person's work in a folder with their name, or add one of these to the command:\n"
        '  --whose "{name}"      each folder, zip or file is a learner\n'
        '  --whose "*/{name}"    the learners are one folder further down\n'
        '  --whose "{name}_*"    a name comes before the first _\n'
        "  --whose ana           it is all one person's\n"
        'The first pattern that fits a file counts: --whose "Late/{name}" --whose "{name}"'
    )


def _of_folders(clues: dict[Entry, Clue], anonymous: bool) -> bool:
    """Whether the folder that was named is a folder of learners' folders."""
    inner = [entry for entry in clues if len(entry.folders) > 1 and not is_layout(entry.parts[1])]
    if any(clues[entry].folders for entry in inner):
        return True
    # What remains has names such as `copy` or `week 1`, and only the second kind is surely a topic.
    topics = not anonymous and all(re.search(r"\d", entry.parts[1]) for entry in inner)
    return (
        bool(inner)
        and inner == list(clues)
        and (not topics or bool(_rivals({e: e.parts[1] for e in inner})))
    )


def _rivals(names: Mapping[Entry, Hashable]) -> list[Entry]:
    """One file for each name under which the most contested lesson was handed in."""
    by_lesson = grouped((entry for entry in names if entry.lesson), lambda entry: entry.lesson)
    contests = [list({names[e]: e for e in copies}.values()) for copies in by_lesson.values()]
    return max((each for each in contests if len(each) > 1), key=len, default=[])


def _numbered(entries: Iterable[Entry], depth: int) -> list[Entry]:
    """Copies whose names differ only in numbers, as downloads from several mails do."""

    def unnumbered(entry: Entry) -> str:
        return re.sub(r"[\W\d_]", "", "".join(entry.parts))

    def up_to_the_workspace(entry: Entry) -> str:
        ends = (n + 1 for n, part in enumerate(entry.parts) if n >= depth and is_layout(part))
        return "/".join(entry.parts[: next(ends, None)])

    alike = grouped((entry for entry in entries if not entry.given), unnumbered)
    found = (_rivals({e: up_to_the_workspace(e) for e in copies}) for copies in alike.values())
    return next(filter(None, found), [])


def _refuse(doubtful: list[Entry]) -> None:
    if len(doubtful) > 1:
        raise unclear(f"{doubtful[0]} and {doubtful[1]} may be one person's, or two people's.")
