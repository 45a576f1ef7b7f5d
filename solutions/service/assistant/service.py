"""What the service does for a user. Whatever changes a user's data holds that user's lock."""

# | import asyncio
from collections.abc import AsyncIterator
from dataclasses import asdict
from datetime import UTC, datetime
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.store.base import PutOp

from assistant.agent import Turn, make_agent
from assistant.database import EVERYTHING, Database
from assistant.jobs import Jobs
from assistant.memories import Memories
from assistant.redacting import without
from assistant.threads import Threads
from assistant.writing import extract, writes_for

USERS_IN_MEMORY = 1_000
ROLES = {"human": "user", "ai": "assistant"}


class Service:
    """Each method's `user` is a `label`, and each `thread` is the client's own name for one."""

    def __init__(
        self, model: BaseChatModel, embeddings: Embeddings, database: Database, seconds: float
    ) -> None:
        self.model, self.database, self.seconds = model, database, seconds
        self.store, self.locks = database.store, database.locks
        self.agent = make_agent(model, database.checkpointer)
        self.jobs = Jobs(self.run_job)
        self.threads = partial(Threads, database, self.agent)
        self.memories = lru_cache(USERS_IN_MEMORY)(partial(Memories, self.store, embeddings))
        # | self.queued: dict[str, list[dict[str, str]]] = {}

    async def reply(self, user: str, thread: str, text: str, id: str | None) -> AsyncIterator[str]:
        """The reply, piece by piece. When this ends, the turn is safely on disk."""
        async with self.locks.hold(user):
            if id and (again := await self._earlier_reply(user, thread, id)) is not None:
                yield again
                return
            memories = await self.catch_up(user)
            said = {"text": text, "thread": thread, "said_at": datetime.now(UTC).isoformat()}
            async for message, _ in self.agent.astream(
                {"messages": [HumanMessage(text, id=id)]},
                await self.threads(user).open(thread),
                context=Turn(memories, self.seconds, partial(self.learn_later, user, said)),
                stream_mode="messages",
                durability="exit",
            ):
                if isinstance(message, AIMessage) and message.text:
                    yield message.text

    async def _earlier_reply(self, user: str, thread: str, id: str) -> str | None:
        """A client that lost its connection cannot know whether it was answered, and asks again."""
        messages = await self.threads(user).read(thread)
        for asked, reply in pairwise(messages):
            if asked.id == id and reply.type == "ai":
                return reply.text
        if any(message.id == id for message in messages):  # it failed, and now moves to the end
            await self.threads(user).rewrite(thread, lambda old: [m for m in old if m.id != id])
        return None

    async def learn_later(self, user: str, said: dict[str, str]) -> None:
        """See that this message's facts get saved, without making the user wait for it."""
        # gap durable: queue the message, so that a crash cannot lose it
        # | if extract(said["text"]):
        # |     self.queued.setdefault(user, []).append(said)
        # |     self.latest_job = asyncio.create_task(self.run_job(user))
        if extract(said["text"]):
            # In this order, a crash leaves a job with nothing to do, and never the reverse.
            await self.jobs.add(user)
            await self.store.aput(("users", user), "waiting", said)
        # end gap

    async def run_job(self, user: str) -> None:
        """What the queue runs."""
        async with self.locks.hold(user):
            await self.catch_up(user)

    async def catch_up(self, user: str) -> Memories:
        """The user's memories, once all that they have said is in them. Hold the user's lock."""
        memories = await self.memories(user).refresh()
        # gap durable: save the facts of what is queued, in order and once
        # | for said in await self.waiting(user):
        # |     await memories.commit(await writes_for(said, memories, self.model, self.seconds))
        # |     self.queued[user].remove(said)
        # Every turn starts here, so at most one message waits, and writes cannot change places.
        for said in await self.waiting(user):
            writes = await writes_for(said, memories, self.model, self.seconds)
            await memories.commit([*writes, PutOp(("users", user), "waiting", None)])
        # end gap
        return memories

    async def waiting(self, user: str) -> list[dict[str, str]]:
        """The user's messages whose facts are not saved yet."""
        # gap durable: list what is queued
        # | return list(self.queued.get(user, []))
        item = await self.store.aget(("users", user), "waiting")
        return [item.value] if item else []
        # end gap

    async def history(self, user: str, thread: str) -> list[dict[str, str]]:
        messages = await self.threads(user).read(thread)
        shown = [message for message in messages if message.type in ROLES and message.text]
        return [{"role": ROLES[message.type], "text": message.text} for message in shown]

    async def remembered(self, user: str, limit: int, offset: int) -> dict[str, Any]:
        """The body of GET /memories."""
        # gap own-view: one page of memories, and how many writes are queued
        pending = len(await self.waiting(user))  # first, so that 0 means the list is complete
        memories = (await self.memories(user).refresh()).newest_first()
        return {"memories": list(map(asdict, memories[offset:][:limit])), "pending": pending}
        # end gap

    async def export(self, user: str) -> dict[str, Any]:
        """The body of GET /export."""
        # gap own-view: everything that is held on the user
        async with self.locks.hold(user):
            names = await self.threads(user).names()
            return {
                "memories": (await self.remembered(user, EVERYTHING, 0))["memories"],
                "waiting": await self.waiting(user),
                "threads": {name: await self.history(user, name) for name in names},
            }
        # end gap

    async def forget(self, user: str, id: str) -> bool:
        """Forget one fact. False if the user has no such memory."""
        # gap forgetting: remove the fact from everywhere that the assistant could read it
        async with self.locks.hold(user):
            memories = await self.catch_up(user)  # or a queued repeat would bring it back
            if not (memory := memories.by_id.get(id)):
                return False
            kept = [other.text for other in memories.by_id.values() if other is not memory]
            edit = partial(without, facts=[memory.text, *memory.replaced], kept=kept)
            for name in await self.threads(user).names():
                await self.threads(user).rewrite(name, edit)
            await memories.commit(memories.removals([id]))  # last, so that a retry can finish
        await self.database.scrub()
        return True
        # end gap

    async def erase(self, user: str) -> None:
        """Erase the user."""
        # gap forgetting: leave nothing of the user, and let no job bring it back
        async with self.locks.hold(user):
            for name in await self.threads(user).names():
                await self.threads(user).delete(name)
            items = await self.store.asearch(("users", user), limit=EVERYTHING)
            await self.store.abatch([PutOp(item.namespace, item.key, None) for item in items])
            await self.memories(user).refresh()
            await self.jobs.erase(user)
        await self.database.scrub()
        # end gap
