"""Join what one person handed in at several places, and keep two people of one name apart."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from course_utils.grading.inventory import Entry
from course_utils.grading.names import folder_name
from course_utils.grading.one_or_many import clue
from course_utils.grading.ownership import Owner

# Namesakes in two of these are two people. In two weeks they are one.
OF_PEOPLE = re.compile(r"sec|class|cohort|gr[ou]+p|team|kurs|day\b|[ _-][a-z]$", re.IGNORECASE)
Person = tuple[Path, Owner]  # with the path that was named, in which they were found


def joined(found: Mapping[Person, list[Entry]]) -> dict[Person, list[Entry]]:
    """With `Week 1/ana` and `Week 2/ana` as one."""
    people: dict[Person, list[Entry]] = {}
    for person, theirs in found.items():
        same = (each for each in people if _same_person(each, people[each], person, theirs))
        people.setdefault(next(same, person), []).extend(theirs)
    return people


def labels(people: Mapping[Person, list[Entry]]) -> dict[Person, str]:
    """Each person's name, with their id or their path if another has it too."""
    namesakes = Counter(owner.name for _, owner in people)
    several_roots = len({root for root, _ in people}) > 1

    def label(root: Path, owner: Owner) -> str:
        if namesakes[owner.name] == 1:
            return owner.name
        if owner.id or owner.entry:
            return f"{owner.name} ({owner.id or owner.entry})"
        if not owner.place:
            return str(root)
        return "/".join((*[str(root)] * several_roots, *owner.place[1:], owner.name))

    return {person: label(*person) for person in people}


def guess_about(owner: Owner, theirs: list[Entry]) -> str:
    """What was put together with no proof that it belongs together."""
    depth = len(owner.place)
    places = {"/".join(map(folder_name, entry.parts[:depth])) for entry in theirs}
    below = (clue(entry, depth + 1).sure_names for entry in theirs if entry.lesson)
    for names in (places, {names[0] for names in below if names}):
        if len(names) > 1 and not owner.id:
            return f"The work under {' and '.join(sorted(names))} was taken as one person's."
    return ""


def _same_person(one: Person, work: list[Entry], other: Person, more: list[Entry]) -> bool:
    (root, first), (other_root, second) = one, other
    if first.id or second.id:
        return first.id == second.id
    if first.name.casefold() != second.name.casefold():
        return False
    if not first.place or not second.place:  # each of the folders that were named is one person
        return root == other_root and first.place == second.place
    if (root, first.place) == (other_root, second.place) and first.entry != second.entry:
        return False
    differing = set(first.place) ^ set(second.place)
    if any(OF_PEOPLE.search(part) for part in differing):
        return False
    return not {e.lesson for e in work if e.lesson} & {e.lesson for e in more}
