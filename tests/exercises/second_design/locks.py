"""One piece of work at a time for each user, however many workers there are."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any


class Locks:
    def __init__(self, postgres: Any = None) -> None:
        self.postgres = postgres  # a pool of one connection, or None on SQLite
        self.lines: dict[str, deque[asyncio.Event]] = {}  # the first in a line has the lock

    @asynccontextmanager
    async def hold(self, name: str) -> AsyncIterator[None]:
        """Nobody else is inside a block with this name until this one ends."""
        line, my_turn = self.lines.setdefault(name, deque()), asyncio.Event()
        line.append(my_turn)
        line[0].set()
        try:
            await my_turn.wait()
            async with self.between_workers(name):
                yield
        finally:  # also for a caller that was cancelled while it waited
            line.remove(my_turn)
            if line:
                line[0].set()
            else:
                del self.lines[name]  # so only users with work under way take up memory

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
