"""Open a `RedisStore` on a server that has the search and JSON modules."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import redis
from langgraph.store.redis import RedisStore
from redis.commands.search.query import Query
from redisvl.index import SearchIndex

from course_utils.errors import CourseError
from course_utils.stores.indexing import SAMPLES, StoredVector, index_for, require_dims

ANSWER_SECONDS = 5
ITEMS, VECTORS = "store", "store_vectors"  # the library's index names and key prefixes
WHERE = "This Redis"


class _Client(redis.Redis):
    """Sends the query behind `store.get` in dialect 1.

    That query quotes an escaped namespace, such as "users\\.ana". In dialect 2, which redis-py
    asks for, it matches nothing, so `get` misses every namespace with two labels or a hyphen.
    """

    def execute_command(self, *args: Any, **options: Any) -> Any:
        if args[:2] == ("FT.SEARCH", ITEMS) and str(args[2]).startswith('(@prefix:("'):
            args = tuple(1 if args[at - 1] == "DIALECT" else arg for at, arg in enumerate(args))
        return super().execute_command(*args, **options)


@contextmanager
def open_redis(url: str, index: Any) -> Iterator[RedisStore]:
    with client_for(url) as client:
        with _explained():
            if VECTORS in _search_indexes(client):
                _require_same_embedder(client, index)
            store = RedisStore(client, index=index)
            _set_up(store)
        yield store


def client_for(url: str) -> redis.Redis:
    try:
        client = _Client.from_url(
            url, socket_connect_timeout=ANSWER_SECONDS, socket_timeout=ANSWER_SECONDS
        )
        client.connection_pool.make_connection()  # does not connect, but checks the URL's options
    except (ValueError, TypeError):
        raise CourseError(
            "The Redis URL cannot be read: write redis://HOST:PORT or redis://:PASSWORD@HOST:PORT."
        ) from None
    if client.get_connection_kwargs().get("db"):
        raise CourseError("Redis can search only database 0: remove the number from the URL.")
    return client


def _search_indexes(client: redis.Redis) -> set[str]:
    try:
        client.execute_command("JSON.TYPE", f"{ITEMS}:")
        return {name.decode() for name in client.execute_command("FT._LIST")}
    except redis.ResponseError as error:
        # Redis gives this no code of its own, only ERR.
        if "unknown command" not in str(error).lower():
            raise
        raise CourseError(
            f"{WHERE} lacks the search and JSON modules that the store needs: "
            "use the official redis:8 image, which has both (lesson 08 has the command)."
        ) from None


def _require_same_embedder(client: redis.Redis, index: Any) -> None:
    samples = []
    for found in client.ft(VECTORS).search(Query("*").no_content().paging(0, SAMPLES)).docs:
        vector: Any = client.json().get(found.id)
        item: Any = client.json().get(ITEMS + found.id.removeprefix(VECTORS))
        if vector and item:
            samples.append(StoredVector(item["value"], vector["field_name"], vector["embedding"]))
    if index:
        schema: Any = SearchIndex.from_existing(VECTORS, redis_client=client).schema
        require_dims(schema.fields["embedding"].attrs.dims, index, WHERE)
        index_for(samples, index, WHERE)
    elif samples:
        # RedisStore replaces an item before it embeds, so a refusal at that point comes too late.
        raise CourseError(
            f"{WHERE} has vectors, which a store with no index would leave behind: "
            "pass the index= that it was written with."
        )


def _set_up(store: RedisStore) -> None:
    # Another process can create each of the two indexes between the library's look and its own.
    # Only the error's words say so.
    for attempts_left in (2, 1, 0):
        try:
            return store.setup()
        except Exception as error:
            if not attempts_left or "already exists" not in str(error):
                raise


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (redis.AuthenticationError, redis.exceptions.NoPermissionError):
        raise CourseError(
            "Redis refused the user name or the password: correct them in the URL."
        ) from None
    except (redis.ConnectionError, redis.TimeoutError, redis.InvalidResponse):
        raise CourseError(
            "Redis is not answering at the host and port in the URL: start it "
            "(lesson 08 has the command), or correct the URL."
        ) from None
