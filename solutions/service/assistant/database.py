"""The store, the checkpointer and the locks, and opening them on SQLite."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import aiosqlite
from filelock import FileLock, Timeout
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.store.base import BaseStore
from langgraph.store.sqlite.aio import AsyncSqliteStore

from assistant.locks import Locks
from assistant.settings import SetupError

EVERYTHING = 1_000_000  # as a search's limit, which is otherwise 10


@dataclass(frozen=True)
class Database:
    store: BaseStore
    checkpointer: BaseCheckpointSaver
    locks: Locks
    jobs_url: str

    async def scrub(self) -> None:
        """Take deleted text out of SQLite's files, where it stays until they are rewritten."""
        for part in (self.store, self.checkpointer):
            if isinstance(part, AsyncSqliteStore | AsyncSqliteSaver):
                async with part.lock:
                    await part.conn.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")


@asynccontextmanager
async def open_sqlite(folder: Path) -> AsyncIterator[Database]:
    owner = FileLock(folder / "lock", thread_local=False)  # these `Locks` work in one process only
    try:
        folder.mkdir(parents=True, exist_ok=True)
        await asyncio.to_thread(owner.acquire, timeout=2)
    except Timeout:
        raise SetupError(f"Another service is using {folder}: stop it, or use Postgres.") from None
    except OSError as error:
        raise SetupError(f"{folder} cannot be written: {error.strerror}.") from None
    try:
        async with (
            aiosqlite.connect(folder / "memories.db", isolation_level=None) as memories,
            aiosqlite.connect(folder / "threads.db") as threads,
        ):
            store, saver = AsyncSqliteStore(memories), AsyncSqliteSaver(threads)
            try:
                await memories.executescript("PRAGMA journal_mode=WAL")
                await store.setup()
                await saver.setup()
            except sqlite3.Error as error:
                raise SetupError(f"The databases in {folder} cannot be opened: {error}.") from None
            yield Database(store, saver, Locks(), f"sqlite:///{folder.resolve() / 'jobs.db'}")
    finally:
        owner.release()
