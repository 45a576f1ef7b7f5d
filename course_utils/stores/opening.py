"""Open the store that a URL names."""

import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, Literal

from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore

from course_utils.errors import CourseError
from course_utils.installing import missing_extra
from course_utils.stores.indexing import complete_index

FORMS = "memory://, sqlite:///PATH, postgresql://USER:PASSWORD@HOST/DATABASE or redis://HOST"
SERVERS = {"postgres": ("postgresql", "postgres"), "redis": ("redis", "rediss")}


@contextmanager
def open_store(url: str, *, index: Mapping[str, Any] | None = None) -> Iterator[BaseStore]:
    """Yield the library's own store for a URL, set up and ready, and close it afterwards.

    The URL is `memory://`, `sqlite:///PATH`, `postgresql://…` or `redis://…`.
    """
    with _opener(url, index) as store:
        yield store


def check_server_url(url: str, kind: Literal["postgres", "redis"]) -> None:
    """Raise what opening this kind of store would, short of connecting to it."""
    scheme, _, rest = url.partition("://")
    if scheme not in SERVERS[kind] or not rest:
        raise CourseError(f"A {kind.title()} URL starts with {SERVERS[kind][0]}:// and a host.")
    url = _server_url(scheme, rest)
    with _needs_extra(kind):
        if kind == "postgres":
            from course_utils.stores.postgres import connection_options

            connection_options(url)
        else:
            from course_utils.stores.redis import client_for

            client_for(url).close()


def _opener(url: str, index: Mapping[str, Any] | None) -> AbstractContextManager[BaseStore]:
    # No message repeats the URL, which may hold a password.
    parts = re.fullmatch(r"(?s)([A-Za-z][\w+.-]*)://(.*)", str(url).strip())
    if not parts:
        raise CourseError(f"open_store needs a URL that starts with a scheme: use {FORMS}.")
    scheme, rest = parts[1].lower(), parts[2]
    if scheme == "memory":
        if rest:
            raise CourseError("memory:// takes no name: to keep memories, use sqlite:///PATH.")
        return nullcontext(InMemoryStore(index=complete_index(index)))
    if scheme == "sqlite":
        if not rest.startswith("/") or rest == "/":
            raise CourseError(
                "A SQLite URL has three slashes and then a path: sqlite:///memory.db, "
                "or sqlite:////data/memory.db for an absolute one."
            )
        from course_utils.stores.sqlite import open_sqlite

        return open_sqlite(rest[1:], complete_index(index))
    if scheme in SERVERS["postgres"]:
        with _needs_extra("postgres"):
            from course_utils.stores.postgres import open_postgres

        return open_postgres(_server_url(scheme, rest), complete_index(index))
    if scheme in SERVERS["redis"]:
        with _needs_extra("redis"):
            from course_utils.stores.redis import open_redis

        return open_redis(_server_url(scheme, rest), complete_index(index))
    raise CourseError(f"The scheme {scheme}:// is not known: use {FORMS}.")


def _server_url(scheme: str, rest: str) -> str:
    # A driver would take the rest of such a password for the host, and look that name up.
    if re.search(r"[@/?#].*@", rest):
        raise CourseError(
            "The URL's user name or password holds @, /, ? or #: write them as "
            "%40, %2F, %3F and %23."
        )
    return f"{scheme}://{rest}"


@contextmanager
def _needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise missing_extra(f"A {extra.title()} store", extra) from None
