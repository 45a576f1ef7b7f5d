"""A user's threads: where each is kept, what was said in it, and rewriting it."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

from langchain_core.messages import AnyMessage
from langgraph.pregel import Pregel

from assistant.database import EVERYTHING, Database
from assistant.identity import label


class Threads:
    """The store maps the client's name for a thread to an id of ours, which no user can guess.

    An entry lists every id that may hold its text, the current one first. Each is listed before it
    is written to, so that a crash leaves no checkpoint which erasure cannot find.
    """

    def __init__(self, database: Database, agent: Pregel, user: str) -> None:
        self.store, self.checkpointer, self.agent = database.store, database.checkpointer, agent
        self.namespace = ("users", user, "threads")

    async def names(self) -> list[str]:
        entries = await self.store.asearch(self.namespace, limit=EVERYTHING)
        return sorted(entry.value["name"] for entry in entries)

    async def open(self, name: str) -> Any:
        """The config to run the agent with. Hold the user's lock."""
        if not (ids := await self._ids(name)):
            await self._list(name, ids := [uuid4().hex])
        return _config(ids[0])

    async def read(self, name: str) -> list[AnyMessage]:
        ids = await self._ids(name)
        return (
            (await self.agent.aget_state(_config(ids[0]))).values.get("messages", []) if ids else []
        )

    async def rewrite(
        self, name: str, edit: Callable[[list[AnyMessage]], list[AnyMessage]]
    ) -> None:
        """Old checkpoints keep old messages, so copy the edited thread and delete the original."""
        ids, before = await self._ids(name), await self.read(name)
        if (after := edit(before)) != before:
            copy = uuid4().hex
            await self._list(name, [*ids, copy])
            await self.agent.aupdate_state(_config(copy), {"messages": after}, as_node="model")
            await self._list(name, ids := [copy, *ids])
        if len(ids) > 1:
            for id in ids[1:]:
                await self.checkpointer.adelete_thread(id)
            await self._list(name, ids[:1])

    async def delete(self, name: str) -> None:
        for id in await self._ids(name):
            await self.checkpointer.adelete_thread(id)
        await self.store.adelete(self.namespace, label(name))

    async def _ids(self, name: str) -> list[str]:
        entry = await self.store.aget(self.namespace, label(name))
        return entry.value["ids"] if entry else []

    async def _list(self, name: str, ids: list[str]) -> None:
        await self.store.aput(self.namespace, label(name), {"name": name, "ids": ids})


def _config(id: str) -> Any:
    return {"configurable": {"thread_id": id}}
