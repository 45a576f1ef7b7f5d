"""Find the notebooks and projects that were handed in, and whose each one is."""

import atexit
import os
import re
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from course_utils.catalog import Lesson
from course_utils.errors import CourseError
from course_utils.grading.archives import Unpacker
from course_utils.grading.inventory import (
    ARCHIVE,
    Entry,
    Kind,
    lesson_in,
    list_entries,
    notebook_entry,
)
from course_utils.grading.names import LAYOUT, signature
from course_utils.grading.namesakes import Person, guess_about, joined, labels
from course_utils.grading.ownership import Claim, claims, claims_by_pattern


@dataclass(frozen=True)
class Submission:
    learner: str
    notebooks: tuple[Path, ...]
    projects: tuple[Path, ...] = ()  # the folders of lesson 17
    id: str = ""  # on the learning platform
    notes: tuple[str, ...] = ()
    guess: str = ""  # if it may be several people's after all
    entries: Mapping[Path, Entry] = field(default_factory=dict)  # all that is theirs

    @property
    def work(self) -> tuple[Path, ...]:
        return self.notebooks + self.projects

    @property
    def unopened(self) -> list[Entry]:
        """The folders, zips and links that may hold work, and could not be looked into."""
        return [e for e in self.entries.values() if e.problem and e.path not in self.work]

    def name_of(self, path: Path) -> str:
        """What the learner called it, with as many of its folders as make it theirs alone."""
        parts = self.entries[path].parts if path in self.entries else (path.name,)
        others = [e.parts for e in self.entries.values() if e.path != path and e.is_work]
        ends = (parts[-count:] for count in range(1, len(parts)))
        end = next((e for e in ends if all(other[-len(e) :] != e for other in others)), parts)
        signed = signature(end[0])
        alike = signed and sum(signed.file in other[-1] for other in others)
        return "/".join((signed.file, *end[1:]) if signed and signed.file and not alike else end)

    def files_beside(self, notebook: Path) -> dict[Path, Path]:
        """The learner's other files that the notebook may use, by where it will look for them."""
        if not self.entries:
            return {Path(path.name): path for path in notebook.parent.glob("*.py")}
        beside = {}
        for path, entry in self.entries.items():
            if entry.kind is Kind.OTHER and path.is_relative_to(notebook.parent.parent):
                name = Path(os.path.relpath(path, notebook.parent))
                if signature(notebook.name) and (signed := signature(path.name)):
                    # Canvas also numbers a file that was sent again.
                    name = name.parent / re.sub(r"-\d+(?=\.\w+$)", "", signed.file)
                beside[name] = path
        return beside


def find_submissions(
    paths: Sequence[Path],
    *,
    whose: Sequence[str] = (),
    only: Sequence[Lesson] = (),
    scratch: Path | None = None,
    tell: Callable[[str], None] = lambda note: None,
) -> list[Submission]:
    """One submission for each learner, even one with no notebook, in order of name.

    Zips are unpacked in `scratch`. `tell` is given what concerns no one learner. Raises
    `CourseError` if there is no work, or if whose it is cannot be told.
    """
    roots = _roots(paths, Unpacker(scratch or _scratch()))
    everything = [entry for entries in roots.values() for entry in entries]
    if not any(entry.kind in (Kind.NOTEBOOK, Kind.PROJECT) for entry in everything):
        problems = [f"{entry} {entry.problem}" for entry in everything if entry.problem]
        raise CourseError(
            "\n".join(problems)
            or "There are no notebooks there: name .ipynb files, zips, or learners' folders."
        )
    found: dict[Person, list[Entry]] = defaultdict(list)
    left_out: list[Entry] = []
    for root, entries in roots.items():
        for owner, theirs in _claims(entries, whose, alone=len(roots) == 1):
            if owner is None:
                left_out += theirs
            else:
                found[Path() if whose else root, owner] += theirs
    if left_out:
        places = {"/".join(e.parts[1 : 2 if e.given else None]) or str(e) for e in left_out}
        tell(f"Left out, as not a learner's work: {', '.join(sorted(places))}")
    people = joined(found)
    submissions = []
    for (root, owner), learner in labels(people).items():
        theirs = [entry for entry in people[root, owner] if _is_wanted(entry, only)]
        guess = "" if whose else guess_about(owner, theirs)
        submissions.append(_submission(learner, owner.id, guess, theirs))
    for name, count in Counter(owner.name for _, owner in people).items():
        if count > 1:
            tell(f"{count} hand-ins bear the name {name}, and were graded apart.")
    return sorted(submissions, key=lambda submission: submission.learner)


def _roots(paths: Sequence[Path], unpacker: Unpacker) -> dict[Path, list[Entry]]:
    """What the paths hold, by the folder or zip that may be somebody's."""
    roots: dict[Path, dict[tuple[str, ...], Entry]] = defaultdict(dict)
    named = dict.fromkeys(Path(os.path.abspath(path.expanduser())) for path in paths)
    for path in named:
        try:
            is_folder = path.is_dir() or bool(path.stat() and ARCHIVE.search(path.name))
        except (FileNotFoundError, NotADirectoryError):
            raise CourseError(
                f"{path} does not exist: name notebooks, zips, or learners' folders."
            ) from None
        except OSError as error:
            raise CourseError(f"{path} cannot be read ({error.strerror}).") from None
        root = path if is_folder else path.parent
        while root.name in LAYOUT:
            root = root.parent
        parts = (root.name, *path.relative_to(root).parts)
        entries = list(list_entries(path, parts, unpacker))
        if not is_folder:
            if len(paths) == 1 and [entry.kind for entry in entries] == [Kind.OTHER]:
                entries = [notebook_entry(path, parts)]  # named, so whatever its ending
            if any(entry.kind is Kind.NOTEBOOK for entry in entries):
                entries += [Entry((*parts[:-1], m.name), m, Kind.OTHER) for m in _modules(path)]
        roots[root] |= {entry.parts: entry for entry in entries}
    # `class/*` also names the instructor's own files, which are nobody's hand-in.
    return {
        root: list(entries.values())
        for root, entries in roots.items()
        if any(
            entry.path not in named or entry.kind is not Kind.OTHER for entry in entries.values()
        )
    }


def _modules(notebook: Path) -> list[Path]:
    def signer(path: Path) -> str | None:
        signed = signature(path.name)
        return signed.name if signed else None

    return [each for each in notebook.parent.glob("*.py") if signer(each) == signer(notebook)]


def _claims(entries: list[Entry], whose: Sequence[str], alone: bool) -> Iterator[Claim]:
    if not whose:
        return claims(entries, alone=alone)
    return claims_by_pattern(entries, whose, start=int(alone))


def _submission(learner: str, id: str, guess: str, theirs: list[Entry]) -> Submission:
    def paths(kind: Kind) -> tuple[Path, ...]:
        return tuple(sorted(entry.path for entry in theirs if entry.kind is kind))

    notes, entries = tuple(_notes(theirs)), {entry.path: entry for entry in theirs}
    return Submission(learner, paths(Kind.NOTEBOOK), paths(Kind.PROJECT), id, notes, guess, entries)


def _is_wanted(entry: Entry, only: Sequence[Lesson]) -> bool:
    lesson = entry.lesson.name if entry.lesson else lesson_in(entry.parts[-1])
    return not only or lesson in ("", *(each.name for each in only))


def _notes(theirs: list[Entry]) -> Iterator[str]:
    signed = (signature(part) for entry in theirs for part in entry.parts)
    if any(each and each.late for each in signed):
        yield "the platform marks this hand-in as late."


def _scratch() -> Path:
    folder = tempfile.mkdtemp(prefix="hand-ins-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
