"""Open the database on Postgres, where any number of workers can share it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import psycopg
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.store.postgres.aio import AsyncPostgresStore
from psycopg_pool import AsyncConnectionPool

from assistant.database import Database
from assistant.locks import Locks
from assistant.settings import SetupError


@asynccontextmanager
async def open_postgres(url: str) -> AsyncIterator[Database]:
    try:  # a pool would only say that it had timed out
        await (await psycopg.AsyncConnection.connect(url, connect_timeout=10)).close()
    except psycopg.Error as error:
        raise SetupError(f"DATABASE_URL does not work: {error}") from None

    def pool(size: int) -> Any:
        options = {"autocommit": True}
        return AsyncConnectionPool(url, min_size=1, max_size=size, open=False, kwargs=options)

    async with pool(10) as shared, pool(1) as for_locks:
        store, saver, locks = (
            AsyncPostgresStore(shared),
            AsyncPostgresSaver(shared),
            Locks(for_locks),
        )
        async with locks.between_workers("setup"):  # workers start together
            await store.setup()
            await saver.setup()
        yield Database(store, saver, locks, url.replace("postgres://", "postgresql://", 1))
