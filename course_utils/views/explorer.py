"""Browse any store: its namespaces as a tree, its items a page at a time."""

import ast
import json
import sys
from contextlib import suppress
from typing import Any

import ipywidgets as widgets
from langgraph.store.base import BaseStore, SearchItem

from course_utils.errors import CourseError
from course_utils.views.background import Worker, belongs_to_a_loop
from course_utils.views.folding import long_notice
from course_utils.views.live import Live, button, styled
from course_utils.views.markup import muted
from course_utils.views.notice import notice
from course_utils.views.reading import Namespace, in_string_namespaces, require_store, stable_order
from course_utils.views.static import View
from course_utils.views.tables import item_rows, show_table

PAGE = 10
MOST_COUNTED = 2000  # more are read only to reach a page or a key, and are not sorted
END = sys.maxsize  # an offset past every page
MOST_NAMESPACES = 300


def explore_store(store: BaseStore | None, prefix: Namespace = ()) -> "Explorer":
    """Browse and search what a store holds under a prefix. It changes nothing.

    For an async store write `await explore_store(store)`, so that the cell waits for a page.
    """
    return Explorer(require_store(store, prefix), prefix)


class Explorer(Live):
    def __init__(self, store: BaseStore, root: Namespace) -> None:
        self.store, self.root = store, root
        self.prefix, self.offset = root, 0
        self.page = notice("This store is async.", "Write `await explore_store(...)` to wait.")
        self._showing = False

        self.tree = widgets.Select(rows=14)
        self.tree.observe(self._pick, "value")
        self.tree_note = widgets.HTML()
        self.key = self._field("Key", "all or part of one")
        self.query = self._field("Query", "what it is about")
        self.filter = self._field("Filter", '{"kind": "food"}')
        self.items = widgets.HTML()
        self.first = button("First", lambda: self._go(0), disabled=True)
        self.previous = button("Previous", lambda: self._go(self.offset - PAGE), disabled=True)
        self.next = button("Next", lambda: self._go(self.offset + PAGE), disabled=True)
        self.last = button("Last", lambda: self._go(END), disabled=True)
        bar = widgets.HBox([self.key, self.query, self.filter, button("Refresh", self.refresh)])
        side = widgets.VBox([widgets.HTML("<b>Namespaces</b>"), self.tree, self.tree_note])
        main = widgets.VBox(
            [self.items, widgets.HBox([self.first, self.previous, self.next, self.last])]
        )
        body = widgets.HBox([styled(side, "mc-tree"), styled(main, "mc-items")])
        parts = [styled(bar, "mc-bar"), styled(body, "mc-body")]
        super().__init__(parts, "mc-explorer", Worker(belongs_to_a_loop(store)))
        self.refresh()

    def refresh(self) -> None:
        self._go(0, with_tree=True)

    def static(self) -> View:
        footer = muted("Run this cell to page, filter and search.")
        return View(f"{self.page.html}<div>{footer}</div>", self.page.text)

    def _field(self, name: str, example: str) -> widgets.Text:
        field = widgets.Text(description=name, placeholder=example, continuous_update=False)
        field.observe(lambda _: self._go(0), "value")
        return field

    def _pick(self, change: Any) -> None:
        if not self._showing:
            self.prefix = change.new
            self._go(0)

    def _go(self, offset: int, with_tree: bool = False) -> None:
        def load() -> None:
            self.offset, more = 0, False
            try:
                if with_tree:
                    self._load_tree()
                self.page, more = self._load_page(max(offset, 0))
            except CourseError as error:
                self.page = notice("No search was made.", str(error), "warn")
            except Exception as error:  # backends differ in the filters that they accept
                self.page = long_notice(f"{type(error).__name__}:", str(error), "bad")
            self.items.value = self.page.html
            self.first.disabled = self.previous.disabled = self.offset == 0
            self.last.disabled = self.next.disabled = not more

        self.worker.run(load)

    def _load_tree(self) -> None:
        if not self.root and (strays := in_string_namespaces(self.store)):
            # The library's list_namespaces cannot sort these among tuples.
            label = "".join(strays[0].namespace)
            raise CourseError(
                f"An item was put in {label!r}, which is a string. A namespace is a tuple, so it "
                f"needs a comma: {(label,)!r}. `show_store` shows that item."
            )
        found = self.store.list_namespaces(prefix=self.root or None, limit=MOST_NAMESPACES + 1)
        top = len(self.root)
        branches = {
            tuple(namespace[:depth])
            for namespace in found[:MOST_NAMESPACES]
            for depth in range(top + 1, len(namespace) + 1)
        }
        if self.prefix not in branches:
            self.prefix = self.root
        self._showing = True  # the selection is about to change, and not by the user's hand
        self.tree.options = [(repr(self.root) if self.root else "all", self.root)] + [
            (f"{'    ' * (len(branch) - top - 1)}└ {branch[-1]}", branch)
            for branch in sorted(branches)
        ]
        self.tree.value = self.prefix
        self._showing = False
        cap = f"Only the first {MOST_NAMESPACES} are listed. Pass a prefix to see others."
        self.tree_note.value = muted(cap) if found[MOST_NAMESPACES:] else ""

    def _load_page(self, offset: int) -> tuple[View, bool]:
        """The page at an offset, or else the last, and whether another follows it."""
        query, wanted = self.query.value.strip() or None, _parse_filter(self.filter.value)
        key = self.key.value.strip()
        # A store cannot search by key, so for a key everything is read.
        found, complete = self._search(query, wanted, END if key else offset + PAGE)
        if key:
            found = [item for item in found if key.casefold() in str(item.key).casefold()]
        if not query and len(found) <= MOST_COUNTED:
            found.sort(key=stable_order)
        found.sort(key=lambda item: item.key != key)

        where = f"under {self.prefix!r}" if self.prefix else "in the store"
        if not found:
            text = f"Nothing {where}{' matches' if key or query or wanted else ''}."
            return View(muted(text), text), False
        start = self.offset = min(offset, (len(found) - 1) // PAGE * PAGE)
        shown = found[start : start + PAGE]
        total = f"{len(found):,}" if complete else f"more than {len(found) - 1:,}"
        title = f"Items {start + 1:,} to {start + len(shown):,} of {total} {where}"
        if query and all(item.score is None for item in found):
            title += ". The query was ignored: nothing here is indexed."
        return show_table(item_rows(shown), title), start + PAGE < len(found)

    def _search(
        self, query: str | None, wanted: dict[str, Any] | None, needed: int
    ) -> tuple[list[SearchItem], bool]:
        """More than the `needed` items if there are that many, and whether those are all."""
        reach = MOST_COUNTED
        while True:
            # No offset: with one, SQLite and Postgres end a vector search early.
            found = self.store.search(
                self.prefix, query=query, filter=wanted, limit=reach + 1, refresh_ttl=False
            )
            if len(found) <= reach or needed <= reach:
                return found, len(found) <= reach
            reach *= 4


def _parse_filter(text: str) -> dict[str, Any] | None:
    """A dict written as JSON or as Python."""
    if not text.strip():
        return None
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError):
            if isinstance(parsed := parse(text.strip()), dict):
                return parsed
    raise CourseError('Write the filter as a dict, such as `{"kind": "food"}`.')
