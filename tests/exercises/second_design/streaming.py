"""Send a reply as server-sent events."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator

TOO_SLOW = "The assistant took too long to answer. Please try again."
FAILED = "The assistant could not answer. Please try again."
turns: set[asyncio.Task] = set()  # asyncio would not keep them alive, and shutdown waits for them


def event(name: str, **data: str) -> str:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n"


class Broadcast:
    """A turn that runs by itself, and a record of its events that a response can follow."""

    def __init__(self, reply: AsyncIterator[str]) -> None:
        self.record: list[str] = []
        self.news = asyncio.Event()
        self.task = asyncio.create_task(self._run(reply))
        turns.add(self.task)
        self.task.add_done_callback(turns.discard)
        self.task.add_done_callback(lambda _: self.news.set())

    async def _run(self, reply: AsyncIterator[str]) -> None:
        try:
            async for piece in reply:
                self._add(event("token", text=piece))
        except TimeoutError:
            self._add(event("error", text=TOO_SLOW))
        except Exception as error:  # its message may quote a key, so only its type is logged
            logging.getLogger(__name__).error("A turn failed with %s.", type(error).__name__)
            self._add(event("error", text=FAILED))
        else:
            self._add(event("done"))

    def _add(self, block: str) -> None:
        self.record.append(block)
        self.news.set()

    async def follow(self) -> AsyncIterator[str]:
        """Every event, from the first. Cancelling this does not touch the turn."""
        sent = 0
        while sent < len(self.record) or not self.task.done():
            if sent < len(self.record):
                yield self.record[sent]
                sent += 1
            else:
                self.news.clear()
                await self.news.wait()


def events(reply: AsyncIterator[str]) -> AsyncIterator[str]:
    """A `token` event for each piece of the reply, and then `done` or `error`."""
    return Broadcast(reply).follow()
