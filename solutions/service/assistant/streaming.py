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


def events(reply: AsyncIterator[str]) -> AsyncIterator[str]:
    """A `token` event for each piece of the reply, and then `done` or `error`."""
    # gap streaming: send each piece as it comes, and say how the reply ended
    # | async def send() -> AsyncIterator[str]:
    # |     yield event("token", text="".join([piece async for piece in reply]))
    # |     yield event("done")
    # |
    # | return send()
    outbox: asyncio.Queue[str] = asyncio.Queue()

    async def run() -> None:
        try:
            async for piece in reply:
                outbox.put_nowait(event("token", text=piece))
        except Exception as error:
            # A provider's message may quote a key or the user, so only the log has it.
            logging.getLogger(__name__).exception("A turn failed")
            text = TOO_SLOW if isinstance(error, TimeoutError) else FAILED
            outbox.put_nowait(event("error", text=text))
        else:
            outbox.put_nowait(event("done"))

    async def send() -> AsyncIterator[str]:
        while (next_event := await outbox.get()).startswith("event: token"):
            yield next_event
        yield next_event

    # The server cancels a response whose client has gone. A task of its own lets the turn finish.
    turn = asyncio.create_task(run())
    turns.add(turn)
    turn.add_done_callback(turns.discard)
    return send()
    # end gap
