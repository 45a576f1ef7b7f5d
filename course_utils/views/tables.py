"""Rows, a store's contents and search hits as static tables."""

from asyncio import InvalidStateError
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from course_utils.errors import CourseError
from course_utils.views.folding import fold
from course_utils.views.markup import BODY, code, escape, muted, table
from course_utils.views.static import View, as_text, count, steady

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore, Item

MOST_SHOWN = 50


def show_table(rows: Iterable[Mapping[str, Any]], title: str | None = None) -> View:
    """Dicts as a table, with a column for each key."""
    rows = list(rows)
    if not all(isinstance(row, Mapping) for row in rows):
        raise CourseError('show_table takes a list of dicts, such as [{"user": "ana"}].')
    return _tabulate(rows, title, "" if rows else "No rows.")


def show_store(store: "BaseStore | None", prefix: tuple[str, ...] = ()) -> View:
    """What a store holds under a prefix, sorted by namespace and key."""
    from course_utils.views.reading import MOST_READ, read_contents, require_store

    store = require_store(store, prefix)
    try:
        contents, complete = read_contents(store, prefix)
    except InvalidStateError:
        raise CourseError(
            "An async store cannot be read from plain code on its own event loop. "
            "Use show_hits(await store.asearch(prefix)) or await explore_store(store)."
        ) from None
    where = f"under {prefix!r}" if prefix else "in the store"
    if not contents:
        return _tabulate([], None, f"Nothing {where}." if prefix else "The store is empty.")
    rows = [
        {"namespace": namespace, "key": key, "value": value}
        for (namespace, key), value in contents.items()
    ]
    total = count(len(rows), "item") if complete else f"More than {MOST_READ:,} items"
    note = f"Only {MOST_SHOWN} are shown. Pass a longer prefix, or use explore_store."
    return _tabulate(rows[:MOST_SHOWN], f"{total} {where}", note if rows[MOST_SHOWN:] else "")


def show_hits(hits: Iterable["Item"], title: str | None = None) -> View:
    """What `store.search` returned, in its order, with scores if there are any."""
    items = list(hits)
    if not all(hasattr(item, "namespace") for item in items):
        raise CourseError("show_hits takes the list that store.search(...) returns.")
    rows = item_rows(items)
    if not rows:
        return _tabulate([], title, "No hits.")
    note = "" if "score" in rows[0] else f"{count(len(rows), 'hit')}, without scores."
    return _tabulate(rows, title, note)


def item_rows(items: Sequence["Item"]) -> list[dict[str, Any]]:
    scores = [getattr(item, "score", None) for item in items]
    scored = any(score is not None for score in scores)
    return [
        ({"score": "none" if score is None else float(score)} if scored else {})
        | {"namespace": tuple(item.namespace), "key": item.key, "value": item.value}
        for item, score in zip(items, scores, strict=True)
    ]


def _tabulate(rows: list[Any], title: str | None, note: str) -> View:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    values = [[row.get(name, "") for name in columns] for row in rows]
    html = f"<div><b>{escape(title)}</b></div>" if title else ""
    lines = [title] if title else []
    if rows:
        html += table(columns, ([_cell(value) for value in row] for row in values))
        lines += [" | ".join(map(as_text, row)) for row in (columns, *values)]
    if note:
        html += f"<div>{muted(note)}</div>"
        lines.append(note)
    return View(f'<div style="{BODY}">{html}</div>', "\n".join(lines))


def _cell(value: Any) -> str:
    text = as_text(value)
    if isinstance(value, tuple):  # a namespace reads best on one line
        return code(text, wrap=len(steady(text)) > 40)
    return fold(text, code if isinstance(value, dict | list) else escape)
