"""The server that `benchmarks.service_speed` times: the project, with a bare agent beside it.

Both are in one process, behind one HTTP server, with one scripted model and one database.
"""

from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Any

import scripted
from assistant.identity import label
from assistant.memories import Memory
from assistant.streaming import event
from fastapi import FastAPI
from fastapi.responses import StreamingResponse
from langchain.agents import create_agent


def app() -> FastAPI:
    made = scripted.project()
    agents = {}

    @made.post("/threads/bare-{thread}/messages")
    async def bare(thread: str, message: dict[str, str]) -> StreamingResponse:
        """`create_agent` with the checkpointer: no token, lock, memory, budget or queue."""
        service = made.state.service
        if not agents:
            agents["bare"] = create_agent(service.model, checkpointer=service.database.checkpointer)

        async def send() -> AsyncIterator[str]:
            said: Any = {"messages": [("user", message["text"])]}
            config: Any = {"configurable": {"thread_id": thread}}
            async for chunk, _ in agents["bare"].astream(said, config, stream_mode="messages"):
                if chunk.text:
                    yield event("token", text=chunk.text)
            yield event("done")

        return StreamingResponse(send(), media_type="text/event-stream")

    made.router.routes.insert(0, made.router.routes.pop())  # ahead of the service's own

    @made.post("/fill/{user}")
    async def fill(user: str, texts: list[str]) -> None:
        memories = await made.state.service.memories(label(user)).refresh()
        new = [Memory(text, "filled", datetime.now(UTC).isoformat()) for text in texts]
        await memories.commit(await memories.embed(new))

    return made


if __name__ == "__main__":
    scripted.run(app)
