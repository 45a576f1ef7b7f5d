"""Lay a learner's answers and cells into the new version of a lesson."""

import ast
import hashlib
import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import Any

from course_utils.workspace.cells import (
    NAMED,
    Cell,
    Given,
    Notebook,
    identify,
    is_among,
    is_as_built,
    lines,
)

HINT_LINE = re.compile(r"""# Stuck\?.*|#? *hint\(["'][\w-]+["']\)""")
ALIKE = 0.5  # the share of its words by which a rewritten cell is still recognised


@dataclass
class Tally:
    """What became of the learner's work. The lists hold ids of exercises."""

    answers: list[str] = field(default_factory=list)
    own: int = 0  # cells that they added
    edits: int = 0  # cells of the lesson whose edits were kept
    left: int = 0  # cells of the lesson with edits, or possibly so, that were not
    restarted: list[str] = field(default_factory=list)  # the starter has changed under an answer
    changed: list[str] = field(default_factory=list)  # the check is handed something else
    gone: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Fate:
    instead: Cell | None = None  # takes the place of the new lesson's cell
    below: Cell | None = None


def merge(mine: Notebook, new: Notebook, given: Given) -> tuple[Notebook, Tally]:
    """`given` has the texts that the course gave each cell, as far as they are known."""
    ids = identify(mine.cells, given, new)
    sorter = _Sorter(mine, new, given)
    cells = list(new.cells)
    added: defaultdict[int, list[Cell]] = defaultdict(list)
    for cell, id, place in zip(mine.cells, ids, _places(mine.cells, ids, new), strict=True):
        fate = sorter.fate(cell, id)
        if fate.instead:
            cells[place] = replace(fate.instead, id=cells[place].id)
        if fate.below:
            added[place].append(fate.below)
    taken = {*given, *new.texts}
    merged = [_with_free_id(cell, taken) for cell in added[-1]]
    for place, cell in enumerate(cells):
        merged += [cell, *(_with_free_id(each, taken) for each in added[place])]
    theirs = {key: value for key, value in mine.metadata.items() if key != "widgets"}
    return Notebook(tuple(merged), theirs | dict(new.metadata)), sorter.tally


def serialise(notebook: Notebook) -> bytes:
    """Without outputs: an old "Correct." must not stand for a check that has not run."""
    cells = [_stored(cell) for cell in notebook.cells]
    content = {"cells": cells, "metadata": notebook.metadata, "nbformat": 4, "nbformat_minor": 5}
    text = json.dumps(content, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")  # JSON's own form of half a character


class _Sorter:
    """Decides what to do with each old cell, and counts."""

    def __init__(self, mine: Notebook, new: Notebook, given: Given) -> None:
        self.given, self.texts, self.tally = given, new.texts, Tally()
        self.old_starters = mine.of_exercises("starter")
        calls = new.of_exercises("check_call")
        self.outdated_calls = {
            id for id, call in mine.of_exercises("check_call").items() if calls.get(id) != call
        }

    def fate(self, cell: Cell, id: str | None) -> Fate:
        if id is None:
            return self._added(cell)
        known = self.given.get(id, [])
        if is_among(cell.text, known) or is_as_built(cell) or not cell.text.strip():
            return Fate()
        role, _, exercise = id.partition("-")
        if role == "work":
            return self._answer(cell, exercise)
        if role == "hint":
            rest = [line for line in cell.text.split("\n") if not HINT_LINE.fullmatch(line.strip())]
            text = "\n".join(rest).strip("\n")
            return self._added(replace(cell, text=text)) if text.strip() else Fate()
        is_same_check = role == "check" and exercise not in self.outdated_calls
        if id in self.texts and (is_same_check or not NAMED.fullmatch(id)):
            self.tally.edits += 1
            return Fate(instead=cell)
        return self._edited(cell, id, known)

    def _added(self, cell: Cell) -> Fate:
        for exercise in self.outdated_calls:  # a copy of such a check would stop Run All
            if is_among(cell.text, self.given.get(f"check-{exercise}", [])):
                if f"check-{exercise}" not in self.texts:
                    return Fate()
                cell = replace(cell, text=self.texts[f"check-{exercise}"])
        self.tally.own += bool(cell.text.strip())
        return Fate(below=cell)

    def _answer(self, cell: Cell, exercise: str) -> Fate:
        starter = self.texts.get(f"work-{exercise}")
        if starter is None:
            self.tally.gone.append(exercise)
            return Fate(below=cell)
        self.tally.answers.append(exercise)
        if exercise in self.outdated_calls:  # the new starter defines the names that it lacks
            self.tally.changed.append(exercise)
            return Fate(below=cell)
        if not is_among(starter, [self.old_starters.get(exercise, starter)]):
            self.tally.restarted.append(exercise)
        return Fate(instead=cell)

    def _edited(self, cell: Cell, id: str, known: Sequence[str]) -> Fate:
        """The course has rewritten it too. Old code must not run in place of the new."""
        if not known:  # so nothing says whether they edited it
            self.tally.left += 1
            return Fate()
        base = max(known, key=lambda text: _likeness(text, cell.text), default="")
        if not set(lines(base)) & set(lines(cell.text)):
            return self._added(cell)
        text, is_whole = _additions(cell, base, self.texts.get(id, ""))
        self.tally.edits += bool(text)
        self.tally.left += not is_whole
        return Fate(below=replace(cell, text=text)) if text else Fate()


def _additions(cell: Cell, base: str, new: str) -> tuple[str, bool]:
    """The added lines that can stand in a cell of their own, and whether they are all the edits."""
    old, mine = ([line.rstrip() for line in text.split("\n")] for text in (base, cell.text))
    kept, is_whole = [], True
    for change, a, b, c, d in SequenceMatcher(None, old, mine, autojunk=False).get_opcodes():
        removed, text = "\n".join(old[a:b]), "\n".join(mine[c:d]).strip("\n")
        if change == "equal" or not text.strip() or set(lines(text)) <= set(lines(new)):
            continue
        if cell.kind == "code":
            statements = _statements(text)
            can_stand = statements is not None and (not removed.strip() or _imports(statements))
        else:
            can_stand = not removed.strip()
        if can_stand:
            kept.append(text)
        else:
            is_whole = False
    return "\n".join(kept), is_whole


def _statements(text: str) -> list[ast.stmt] | None:
    try:
        return ast.parse(text).body
    except (SyntaxError, ValueError):
        return None


def _imports(statements: Sequence[ast.stmt]) -> bool:
    return bool(statements) and all(isinstance(s, ast.Import | ast.ImportFrom) for s in statements)


def _places(cells: Sequence[Cell], ids: Sequence[str | None], new: Notebook) -> Iterator[int]:
    """For each old cell, the new one that it is, or else the one that it goes below (-1: none)."""
    positions = {cell.id: index for index, cell in enumerate(new.cells)}
    place = matched = -1
    for index, (cell, id) in enumerate(zip(cells, ids, strict=True)):
        if id in positions:
            place = matched = positions[id]
        elif id and not id.startswith("hint-"):
            later = (positions[each] for each in ids[index:] if each in positions)
            end = next((each for each in later if each > matched), len(new.cells))
            scores = {
                at: _likeness(cell.text, new.cells[at].text)
                for at in range(matched + 1, end)
                if new.cells[at].kind == cell.kind
            }
            best = max(scores, key=scores.__getitem__, default=None)
            if best is not None and scores[best] >= ALIKE:
                matched = best
                place = max(place, best)
            elif cell.kind == "code":  # what follows may need whatever has taken its place
                place = max([place, *scores])
        yield place


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.split(), other.split(), autojunk=False).ratio()


def _with_free_id(cell: Cell, taken: set[str]) -> Cell:
    """An id of the course's would make it the course's cell at the next upgrade."""
    is_valid = re.fullmatch(r"[A-Za-z0-9_-]{1,64}", cell.id) and not NAMED.fullmatch(cell.id)
    digest = hashlib.sha256(cell.text.encode(errors="replace")).hexdigest()[:8]
    made = (f"own-{digest}-{number}" for number in itertools.count(1))
    id = next(id for id in itertools.chain([cell.id] if is_valid else [], made) if id not in taken)
    taken.add(id)
    return replace(cell, id=id)


def _stored(cell: Cell) -> dict[str, Any]:
    metadata = cell.raw.get("metadata")
    stored = {
        "cell_type": cell.kind if cell.kind in ("code", "markdown") else "raw",
        "id": cell.id,
        "metadata": metadata if isinstance(metadata, dict) else {},
        "source": cell.text.splitlines(keepends=True),
    }
    if cell.kind == "code":
        return stored | {"execution_count": None, "outputs": []}
    return stored | {key: cell.raw[key] for key in ("attachments",) if key in cell.raw}
