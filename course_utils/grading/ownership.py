"""Share out what was handed in among its owners, by where it lies and what it is called."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from course_utils.errors import CourseError
from course_utils.grading.inventory import Entry, Kind, grouped
from course_utils.grading.names import (
    folder_name,
    is_layout,
    name_in_file,
    names_somebody,
    series,
    signature,
    whose_pattern,
)
from course_utils.grading.one_or_many import clue, holds_several, unclear

SPREADSHEETS = (".csv", ".xls", ".xlsx", ".ods")
DOCUMENTS = (".pdf", ".html", ".doc", ".docx")


@dataclass(frozen=True)
class Owner:
    name: str
    place: tuple[str, ...]  # the folder in which the name was found
    id: str = ""
    entry: str = ""


Claim = tuple[Owner | None, Sequence[Entry]]  # None for files that are nobody's hand-in


def claims(entries: Sequence[Entry], *, alone: bool) -> Iterator[Claim]:
    """Share out what is in one named folder. If it was named `alone`, it may be a class's."""
    return _divide(entries, 1, alone)


def claims_by_pattern(
    entries: Sequence[Entry], whose: Sequence[str], start: int
) -> Iterator[Claim]:
    """Share out as `--whose` says, matching each path from its part number `start`."""
    if len(whose) == 1 and not re.search(r"[{}*/]", whose[0]):
        yield Owner(whose[0], ()), entries
        return
    patterns = [whose_pattern(each) for each in whose]

    def name(entry: Entry) -> str:
        path = "/".join(map(folder_name, entry.parts[start:]))
        for match in filter(None, (pattern.match(path) for pattern in patterns)):
            # A folder may be called anything, but many people's files are called after a lesson.
            is_in_folder = path.count("/", 0, match.start("name")) < len(entry.folders) - start
            if is_in_folder or names_somebody(match["name"]):
                return match["name"].strip()
        return ""

    for found, theirs in grouped(entries, name).items():
        if found:
            yield Owner(found, ()), theirs
        elif worked := [entry for entry in theirs if entry.is_work and not entry.given]:
            raise CourseError(
                f"--whose finds no name in {'/'.join(worked[0].parts[start:])}, so nothing was "
                "graded: change the pattern, add another, or move that file."
            )


def _divide(entries: Sequence[Entry], depth: int, alone: bool) -> Iterator[Claim]:
    """`entries` are all that one folder holds, and `depth` parts of their paths lead to it."""
    place, name = entries[0].parts[: depth - 1], folder_name(entries[0].parts[depth - 1])
    signed = grouped(entries, lambda entry: _signer(entry, depth - 1))
    rest = signed.pop(None, [])
    signers = sum(any(entry.is_work for entry in theirs) for theirs in signed.values())
    # One such name in `ana/`, among other learners' folders, may only look like a platform's.
    enough = 1 if alone or not names_somebody(name) else 2
    if signers >= enough or signature(entries[0].parts[depth - 1]):
        yield from signed.items()
        yield from _class(rest, depth, flat=False)
    elif holds_several(entries, depth, alone):
        in_folders = any(clue(entry, depth).folders for entry in entries if entry.is_work)
        yield from _class(entries, depth, flat=not in_folders)
    else:
        yield Owner(name, place), entries


def _class(entries: Sequence[Entry], depth: int, flat: bool) -> Iterator[Claim]:
    """Share out a folder that is known to hold several people's work."""
    inner = [entry for entry in entries if len(entry.folders) > depth]
    folders = grouped(inner, lambda entry: folder_name(entry.parts[depth]))
    strays = [e for name in list(folders) if is_layout(name) for e in folders.pop(name)]
    with_work = [name for name in folders if any(entry.is_work for entry in folders[name])]
    in_series = Counter(map(series, with_work))
    for name, inside in folders.items():
        below = {clue(entry, depth + 1).folders[:1] for entry in inside if entry.is_work}
        if in_series[series(name)] > 1 and len(below) > 1 and all(below):
            yield from _class(inside, depth + 1, flat=False)  # a week or a section, in any language
        else:
            yield from _divide(inside, depth + 1, alone=with_work == [name])

    for entry in entries:
        if len(entry.folders) > depth or entry.parts[-1].lower().endswith(SPREADSHEETS):
            continue
        name, sure = name_in_file(entry) if len(entry.parts) > depth else ("", False)
        is_document = entry.parts[-1].lower().endswith(DOCUMENTS)
        if name and (sure or is_document or (flat and entry.kind is not Kind.OTHER)):
            yield Owner(name, entry.parts[:depth]), [entry]
        elif entry.is_work:
            strays.append(entry)
        elif name or entry.kind is Kind.NOTEBOOK:
            yield None, [entry]
    yield from _strays([entry for entry in strays if entry.is_work], depth)


def _strays(strays: list[Entry], depth: int) -> Iterator[Claim]:
    if worked := [entry for entry in strays if entry.lesson and not entry.given]:
        raise unclear(f"{worked[0]} has been worked in, and is under nobody's name.")
    if given := [entry for entry in strays if entry.given]:
        yield None, given
    if broken := [entry for entry in strays if entry.problem]:
        parts = broken[0].parts
        yield Owner(folder_name(parts[depth - 1]), parts[: depth - 1]), broken


def _signer(entry: Entry, start: int) -> Owner | None:
    """Whom a platform names in a folder's own name, or in that of something directly in it."""
    for depth, part in enumerate(entry.parts[start : start + 2], start):
        if signed := signature(part):
            return Owner(signed.name, entry.parts[:depth], signed.id, signed.entry)
    return None
