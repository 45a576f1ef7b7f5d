"""Read a store in order to show it, leaving it as it was."""

from copy import deepcopy
from typing import Any

from langgraph.store.base import BaseStore, SearchItem
from langgraph.store.memory import InMemoryStore

from course_utils.errors import CourseError
from course_utils.views.static import CLOCK, UUID, as_text

Namespace = tuple[str, ...]
Contents = dict[tuple[Namespace, str], dict[str, Any]]

MOST_READ = 2000
PAGE = 500


def require_store(store: object, prefix: object) -> BaseStore:
    """Views accept None for a type checker's sake, as `agent.store` may be that. It stops here."""
    if not isinstance(store, BaseStore):
        raise CourseError(
            f"Expected a store, such as InMemoryStore(), not {type(store).__name__}. "
            "If it comes from open_store or from_conn_string, open it with `with ... as store`."
        )
    if not isinstance(prefix, tuple):
        raise CourseError(f'A prefix is a tuple, such as ("users",), not {prefix!r}.')
    return store


def read_contents(store: BaseStore, prefix: Namespace = ()) -> tuple[Contents, bool]:
    """The values under a prefix in a stable order, and whether that is all of them."""
    items = _read(store, prefix)
    if not prefix:
        items += in_string_namespaces(store)
    items.sort(key=stable_order)
    # InMemoryStore hands out its own dicts, which a later change would alter under us.
    contents = {(item.namespace, item.key): deepcopy(item.value) for item in items}
    return contents, len(items) <= MOST_READ


def in_string_namespaces(store: BaseStore) -> list[SearchItem]:
    """InMemoryStore keeps ("orgs"), with no comma, as a string, which only a string matches."""
    return _read(store, "") if isinstance(store, InMemoryStore) else []


def _read(store: BaseStore, prefix: Any) -> list[SearchItem]:
    items: list[SearchItem] = []
    # Looking at a memory must not keep it alive, hence refresh_ttl.
    while len(items) <= MOST_READ and (
        page := store.search(prefix, limit=PAGE, offset=len(items), refresh_ttl=False)
    ):
        items += page
    return items


def stable_order(item: SearchItem) -> list[Any]:
    """A sort key that depends neither on the backend nor on random keys."""
    return [list(map(_fixed, item.namespace)), _fixed(item.key), _fixed(as_text(item.value))]


def _fixed(text: str) -> str:
    """The part of a text that is the same on every run."""
    return CLOCK.sub("", UUID.sub("", str(text)))
