"""What the service does for a user. Whatever changes a user's data holds that user's lock."""

from collections.abc import AsyncIterator
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

from assistant.agent import Turn, make_agent
from assistant.database import EVERYTHING, Database
from assistant.jobs import Jobs
from assistant.memories import Memories
from assistant.redacting import without
from assistant.threads import Threads
from assistant.writing import extract, writes_for
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.store.base import Item, PutOp

USERS_IN_MEMORY = 1_000
ROLES = {"human": "user", "ai": "assistant"}


def inbox(user: str) -> tuple[str, ...]:
    """Where messages wait for their facts to be saved, under keys that sort in the order said."""
    return ("users", user, "inbox")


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
        if not extract(said["text"]):
            return
        # The job is first. It cannot look until this turn frees the lock, and a crash between the
        # two writes leaves a job with nothing to do, rather than a message with no job.
        await self.jobs.add(user)
        number = max((int(item.key) for item in await self._inbox(user)), default=0) + 1
        await self.store.aput(inbox(user), f"{number:09}", said)

    async def run_job(self, user: str) -> None:
        """What the queue runs."""
        async with self.locks.hold(user):
            await self.catch_up(user)

    async def catch_up(self, user: str) -> Memories:
        """The user's memories, once all that they have said is in them. Hold the user's lock."""
        memories = await self.memories(user).refresh()
        for item in await self._inbox(user):
            writes = await writes_for(item.value, memories, self.model, self.seconds)
            # One transaction, so a job that runs twice finds all of the work or none.
            await memories.commit([*writes, PutOp(item.namespace, item.key, None)])
        return memories

    async def waiting(self, user: str) -> list[dict[str, str]]:
        """The user's messages whose facts are not saved yet."""
        return [item.value for item in await self._inbox(user)]

    async def _inbox(self, user: str) -> list[Item]:
        items = await self.store.asearch(inbox(user), limit=EVERYTHING)
        return sorted(items, key=lambda item: item.key)

    async def history(self, user: str, thread: str) -> list[dict[str, str]]:
        messages = await self.threads(user).read(thread)
        shown = [message for message in messages if message.type in ROLES and message.text]
        return [{"role": ROLES[message.type], "text": message.text} for message in shown]

    async def remembered(self, user: str, limit: int, offset: int) -> dict[str, Any]:
        """The body of GET /memories."""
        # The count comes first: a write that lands between the reads is then in both, not neither.
        pending = len(await self.waiting(user))
        memories = await self.memories(user).refresh()
        page = memories.newest_first()[offset : offset + limit]
        return {"memories": [asdict(memory) for memory in page], "pending": pending}

    async def export(self, user: str) -> dict[str, Any]:
        """The body of GET /export."""
        async with self.locks.hold(user):  # one moment's view, which needs no call of the model
            memories = await self.memories(user).refresh()
            records = [{"kind": "memory", **asdict(it)} for it in memories.newest_first()]
            records += [{"kind": "waiting", **said} for said in await self.waiting(user)]
            for name in await self.threads(user).names():
                messages = await self.history(user, name)
                records.append({"kind": "thread", "name": name, "messages": messages})
        return {"records": records}

    async def forget(self, user: str, id: str) -> bool:
        """Forget one fact. False if the user has no such memory."""
        async with self.locks.hold(user):
            # Looked up before catching up, because a waiting message may retire this very memory.
            if not (memory := (await self.memories(user).refresh()).by_id.get(id)):
                return False
            memories = await self.catch_up(user)
            facts = [*memory.replaced, memory.text]
            others = [it for it in memories.by_id.values() if it.id != id]
            edit = partial(without, facts=facts, kept=[it.text for it in others])
            threads = self.threads(user)
            for name in await threads.names():
                await threads.rewrite(name, edit)
            heirs = [
                replace(it, replaced=[text for text in it.replaced if text not in facts])
                for it in others
                if not set(facts).isdisjoint(it.replaced)
            ]
            # The memory goes last, so that after a crash its Forget button is still there.
            await memories.commit([*await memories.embed(heirs), *memories.removals([id])])
            await self.database.scrub()
        return True

    async def erase(self, user: str) -> None:
        """Erase the user."""
        async with self.locks.hold(user):
            # The inbox and the memories go first and together, so no job has anything to restore.
            memories = await self.memories(user).refresh()
            unsaid = [PutOp(item.namespace, item.key, None) for item in await self._inbox(user)]
            await memories.commit([*unsaid, *memories.removals(memories.by_id)])
            await self.store.adelete(memories.home, "changes")
            await memories.refresh()
            threads = self.threads(user)
            for name in await threads.names():
                await threads.delete(name)
            await self.jobs.erase(user)
            await self.database.scrub()
