"""One piece of work at a time for each user, however many workers there are."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from weakref import WeakValueDictionary  # for gap


class Locks:
    def __init__(self, postgres: Any = None) -> None:
        self.postgres = postgres  # a pool of one connection, or None on SQLite
        self.local: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()  # for gap

    @asynccontextmanager
    async def hold(self, name: str) -> AsyncIterator[None]:
        """Nobody else is inside a block with this name until this one ends."""
        # gap in-turn: make the second caller wait
        # | yield
        async with self.local.setdefault(name, asyncio.Lock()), self.between_workers(name):
            yield
        # end gap

    @asynccontextmanager
    async def between_workers(self, name: str) -> AsyncIterator[None]:
        """Keeps other processes out, but not this one's own tasks, which share its connection.

        Postgres frees an advisory lock when its connection ends, so a killed worker holds none.
        """
        while not await self._ask("pg_try_advisory_lock", name):
            await asyncio.sleep(0.02)
        try:
            yield
        finally:
            await self._ask("pg_advisory_unlock", name)

    async def _ask(self, function: str, name: str) -> bool:
        if self.postgres is None:
            return True
        async with self.postgres.connection() as connection:
            answer = await connection.execute(f"SELECT {function}(hashtextextended(%s, 0))", [name])
            return await answer.fetchone() == (True,)
