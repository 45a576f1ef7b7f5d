"""Read a learner's notebook, and tell which of the course's cells each of its cells is."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Given = dict[str, list[str]]  # for each cell's id, every text that the course has given it

NAMED = re.compile(r"opening|closing|quiz|(task|work|check|hint)-.+")
MOST_REPEATS = 9  # of one text in a lesson


@dataclass(frozen=True)
class Cell:
    id: str
    kind: str
    text: str
    raw: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)


@dataclass(frozen=True)
class Notebook:
    cells: tuple[Cell, ...]
    metadata: Mapping[str, Any]

    @property
    def texts(self) -> dict[str, str]:
        return {cell.id: cell.text for cell in self.cells}

    def of_exercises(self, key: str) -> dict[str, str]:
        """One field of each exercise, as the course described it in this notebook."""
        try:
            return {each["id"]: str(each[key]) for each in self.metadata["course"]["exercises"]}
        except (KeyError, TypeError):
            return {}


def parse(data: bytes | None) -> Notebook | None:
    """None for anything that is no notebook."""
    try:
        content = json.loads(data or b"")
        cells = tuple(
            Cell(str(cell.get("id", "")), str(cell["cell_type"]), "".join(cell["source"]), cell)
            for cell in content["cells"]
        )
        return Notebook(cells, dict(content.get("metadata") or {}))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


def lines(text: str) -> list[str]:
    """Without the blank lines and trailing spaces that editors add and remove."""
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def is_among(text: str, texts: Iterable[str]) -> bool:
    return lines(text) in map(lines, texts)


def is_as_built(cell: Cell) -> bool:
    """Whether its id is still the digest of its text, which proves that nobody edited it."""
    texts = (f"{repeat} {cell.text}" for repeat in range(1, MOST_REPEATS + 1))
    digests = (hashlib.sha256(text.encode(errors="replace")).hexdigest() for text in texts)
    return any(digest[:10] == cell.id for digest in digests)


def combine(*sources: Mapping[str, Sequence[str] | str]) -> Given:
    given: Given = {}
    for source in sources:
        for id, texts in source.items():
            more = [texts] if isinstance(texts, str) else texts
            given[id] = list(dict.fromkeys([*given.get(id, []), *more]))
    return given


def identify(cells: Sequence[Cell], given: Given, new: Notebook) -> list[str | None]:
    """The course's id for each cell, or None for one that the learner added. No id comes twice."""
    ids: list[str | None] = []
    for cell in cells:
        is_ours = cell.id in given or NAMED.fullmatch(cell.id) or is_as_built(cell)
        ids.append(cell.id if is_ours and cell.id not in ids else None)
    # Where ids survive, an old text under a new id is a copy that the learner chose to make.
    wanted = new.texts if any(ids) else given
    by_text = [(id, text) for id, texts in given.items() if id in wanted for text in texts]
    for index, cell in enumerate(cells):
        if ids[index] is None:
            same = (id for id, text in by_text if id not in ids and is_among(cell.text, [text]))
            ids[index] = next(same, None)
    for exercise, call in new.of_exercises("check_call").items():
        if f"work-{exercise}" not in ids:
            found = _lost_answer(cells, ids, exercise, re.findall(r"\w+", call.partition(",")[2]))
            if found is not None:
                ids[found] = f"work-{exercise}"
    return ids


def _lost_answer(
    cells: Sequence[Cell], ids: Sequence[str | None], exercise: str, names: Sequence[str]
) -> int | None:
    """The last added cell of an exercise that defines something which its check is given."""
    name = f"({'|'.join(names)})"
    defines = re.compile(rf"^((async +)?def|class) +{name}\b|^{name} *[:=]", re.MULTILINE)
    checks = [index for index, id in enumerate(ids) if id and id.startswith("check-")]
    if f"check-{exercise}" in ids:
        end = ids.index(f"check-{exercise}")
        start = max((index for index in checks if index < end), default=0)
    else:
        start = ids.index(f"task-{exercise}") if f"task-{exercise}" in ids else 0
        end = min((index for index in checks if index > start), default=len(cells))
    for index in reversed(range(start, end)):
        if ids[index] is None and cells[index].kind == "code" and defines.search(cells[index].text):
            return index
    return None
