"""The checks of lesson 16 that remove things: a user during a job, and a fact from a thread."""

import asyncio
import inspect
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.base import Op, PutOp, Result

from course_utils.checking.spec import Wrong, trying
from course_utils.checking.trials import Contents, FreshStore, call, contents, shown
from course_utils.models.scripted import ScriptedChatModel

USERS = ("kofi", "kofi-2")
DEFAULT_LIMIT = 10  # of a search
NOTES = DEFAULT_LIMIT + 2
PATIENCE = 300  # turns of the event loop, in which a task that is not blocked finishes


class Outage(Exception):
    """A failure that the check causes on purpose."""


class YieldingStore(FreshStore):
    """Lets other tasks run during each call, as a database does, and for longer in a write."""

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        for _ in range(5 if any(isinstance(op, PutOp) for op in ops) else 1):
            await asyncio.sleep(0)
        return self.batch(ops)


async def _settle() -> None:
    for _ in range(PATIENCE):
        await asyncio.sleep(0)


def _said(user: str) -> dict[str, str]:
    return {"text": f"The parrot of {user} talks.", "thread": "t-1", "said_at": "2032-03-09"}


class Server:
    """Two users with a message waiting each, and a `save` that can be held up for kofi."""

    def __init__(self, run_job: Any, erase: Any) -> None:
        self._run_job, self._erase = run_job, erase
        self.store = YieldingStore()
        self.locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._first_locks = {user: self.locks[user] for user in USERS}
        self.saved: list[Any] = []
        self.tasks: list[asyncio.Task[None]] = []
        self.model_is_up = True
        self.answered = asyncio.Event()
        self.answered.set()
        for user in USERS:
            self.store.put(("users", user), "waiting", _said(user))
            for number in range(NOTES):
                self.store.put(("users", user, "memories"), f"memory {number}", {"text": "Hi."})

    async def job(self, user: str = "kofi") -> asyncio.Task[None]:
        async def save(said: Any) -> None:
            self.saved.append(said)
            if user == "kofi":
                await self.answered.wait()
            if not self.model_is_up:
                raise Outage
            await self.store.aput(("users", user, "memories"), "saved by the job", _said(user))

        return await self._start(self._run_job(self.store, self.locks, user, save))

    async def erasure(self, user: str = "kofi") -> asyncio.Task[None]:
        return await self._start(self._erase(self.store, self.locks, user))

    async def _start(self, work: Any) -> asyncio.Task[None]:
        self.tasks.append(asyncio.create_task(work))
        await _settle()
        return self.tasks[-1]

    async def finish(self, story: str) -> None:
        self.answered.set()
        done, stuck = await asyncio.wait(self.tasks, timeout=2)
        for task in self.tasks:
            if task in done:
                with suppress(Outage):
                    task.result()
        if stuck:
            raise Wrong(
                f"{story} Your code never finished. A lock has to be released, and a task that "
                "asks for one that it already holds waits for ever."
            )
        if any(self.locks.get(user) is not lock for user, lock in self._first_locks.items()):
            raise Wrong(
                f"{story} Afterwards the user's lock was no longer in `locks`. A task that was "
                "waiting would win the old lock while a newcomer won a new one, and both would run."
            )

    def held(self, user: str = "kofi") -> Contents:
        return {place: it for place, it in contents(self.store).items() if place[0][1] == user}

    def is_waiting(self) -> bool:
        return (("users", "kofi"), "waiting") in self.held()

    def require_erased(self, story: str, cause: str) -> None:
        if left := sorted(key for _, key in self.held()):
            raise Wrong(f"{story} Expected nothing of kofi's, and found the keys {left}. {cause}")


async def _jobs_alone(server: Server) -> None:
    with trying(story := "A message of kofi's was waiting, and I ran a job, and then another."):
        await server.job()
        await server.finish(story)
        await server.job()
        await server.finish(story)
    if server.saved != [_said("kofi")]:
        raise Wrong(
            f"{story} Expected `save` to be awaited once, with the message's value. It was given "
            f"{shown(server.saved)}."
        )
    if server.is_waiting():
        raise Wrong(f"{story} The message was saved, and is still waiting.")


async def _failing_job(server: Server) -> None:
    server.model_is_up = False
    with trying(story := "I ran a job for kofi, and `save` raised an error."):
        await server.job()
        await server.finish(story)
    if not server.is_waiting():
        raise Wrong(f"{story} His message is gone, so no later job can save it.")
    if server.locks["kofi"].locked():
        raise Wrong(f"{story} His lock is still held. `async with` releases it after an error too.")


async def _erasure_alone(server: Server) -> None:
    theirs = server.held("kofi-2")
    with trying(story := f"I erased kofi, who had {NOTES} memories and a waiting message."):
        await server.erasure()
        await server.finish(story)
    cause = "No job was running."
    if len(server.held()) == NOTES + 1 - DEFAULT_LIMIT:
        cause = f"Exactly {DEFAULT_LIMIT} items went, which is a search's default `limit`."
    server.require_erased(story, cause)
    if server.held("kofi-2") != theirs:
        raise Wrong(f"{story} The items of kofi-2 changed too.")


async def _job_then_erasure(server: Server) -> None:
    server.answered.clear()
    with trying(story := "A job for kofi was inside `save` when I asked for his erasure."):
        await server.job()
        erasure = await server.erasure()
        waited = not erasure.done()
        await server.finish(story)
    cause = "It waited for the job. Did it list his items before it waited?"
    server.require_erased(story, cause if waited else "The erasure did not wait for the job.")


async def _erasure_then_job(server: Server) -> None:
    story = "While a turn held kofi's lock, I started his erasure and then a job. The turn ended."
    with trying(story):
        async with server.locks["kofi"]:
            await server.erasure()
            await server.job()
            await server.store.aput(
                ("users", "kofi", "memories"), "saved by the turn", _said("kofi")
            )
        await server.finish(story)
    cause = "The job saved a message that the erasure deleted. When did it read that message?"
    server.require_erased(story, cause if server.saved else "Does the erasure use `locks[user]`?")


async def _two_jobs(server: Server) -> None:
    server.answered.clear()
    with trying(story := "I started a second job for kofi while the first was inside `save`."):
        await server.job()
        await server.job()
        await server.finish(story)
    if len(server.saved) != 1:
        raise Wrong(
            f"{story} His one message was saved {len(server.saved)} times. Is it both read and "
            "deleted inside the lock?"
        )


async def _another_user(server: Server) -> None:
    server.answered.clear()
    with trying(story := "While kofi's job was inside `save`, I ran kofi-2's job and erasure."):
        await server.job()
        theirs = [await server.job("kofi-2"), await server.erasure("kofi-2")]
        await asyncio.wait(theirs, timeout=2)
        waited = not all(task.done() for task in theirs)
        await server.finish(story)
    if waited:
        raise Wrong(f"{story} They had to wait for kofi. Each user has a lock of their own.")


async def erase_during_a_job(run_job: Any, erase: Any) -> str:
    if not all(map(inspect.iscoroutinefunction, (run_job, erase))):
        raise Wrong("Both functions have to stay `async def`, so that they can wait for the lock.")
    for trial in (
        _jobs_alone,
        _failing_job,
        _erasure_alone,
        _job_then_erasure,
        _erasure_then_job,
        _two_jobs,
        _another_user,
    ):
        await trial(Server(run_job, erase))
    return "Whichever goes first, an erased user stays erased, and nobody else has to wait."


CLUES = ["Quito", "Riga"]
# A thread's owner and messages. A summary replaces all but the last turn of "summarised".
THREADS = {
    "open": ("kofi", ["I live in Riga.", "My lamp flickers.", "I moved to Quito."]),
    "summarised": ("kofi", ["Send it to Riga.", "Is it on its way?"]),
    "harmless": ("kofi", ["My kettle leaks."]),
    "another": ("mei", ["I was born in Quito."]),
}


class FailingSaver(InMemorySaver):
    """Refuses every checkpoint after `room` more, as a full disk would, or every delete."""

    room: int | None = None
    can_delete = True
    has_failed = False

    def put(self, *args: Any, **kwargs: Any) -> Any:
        self._fail_if(self.room == 0)
        self.room = self.room and self.room - 1
        return super().put(*args, **kwargs)

    def delete_thread(self, thread_id: str) -> None:
        self._fail_if(not self.can_delete)
        super().delete_thread(thread_id)

    def _fail_if(self, condition: bool) -> None:
        if condition:
            self.has_failed = True
            raise Outage


def _agent_with(threads: Iterable[str]) -> Any:
    saver, model = FailingSaver(), ScriptedChatModel(replies=["Noted."])
    summarise: Any = SummarizationMiddleware(
        ScriptedChatModel(replies=["An order."]), trigger=("messages", 3), keep=("messages", 1)
    )
    agent: Any = create_agent(model, checkpointer=saver)
    summarising: Any = create_agent(model, middleware=[summarise], checkpointer=saver)
    for thread in threads:
        user, texts = THREADS[thread]
        config = {"configurable": {"thread_id": thread}, "metadata": {"user_id": user}}
        for text in texts:
            speaker = summarising if thread == "summarised" else agent
            speaker.invoke({"messages": [("user", text)]}, config, durability="exit")
    return agent


def _saved(agent: Any) -> dict[str, list[Any]]:
    threads = defaultdict(list)
    for saved in agent.checkpointer.list(None):
        threads[saved.config["configurable"]["thread_id"]].append(saved)
    return dict(threads)


def _messages(agent: Any, thread: str) -> list[tuple[str, str]]:
    state = agent.get_state({"configurable": {"thread_id": thread}})
    return [(message.type, str(message.text)) for message in state.values.get("messages", [])]


def _has_clue(thing: object) -> bool:
    return any(clue in str(thing) for clue in CLUES)


def _blanked(messages: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(kind, "[forgotten]" if _has_clue(text) else text) for kind, text in messages]


def _purge_one(purge: Any, agent: Any, thread: str) -> None:
    user = THREADS[thread][0]
    before, messages = _saved(agent), _messages(agent, thread)
    returned = call(purge, agent, user, thread, list(CLUES))
    after = _saved(agent)
    tried = f'I purged the thread "{thread}" of {user}, with the clues {CLUES}.'
    if not isinstance(returned, str):
        raise Wrong(f"{tried} Expected a thread's id, as a string, and got {shown(returned)}.")
    others = before.keys() - {thread}
    if any(after.get(other) != before[other] for other in others):
        raise Wrong(f"{tried} Another conversation changed. Does each keep an id of its own?")
    if not _has_clue(before[thread]):
        if returned != thread or after != before:
            raise Wrong(f"{tried} It never mentioned one, so its id and checkpoints should stay.")
        return
    if (got := _messages(agent, returned)) == [*_blanked(messages), ("ai", "Noted.")]:
        raise Wrong(
            f"{tried} The model ran and added a reply, as it does on `invoke`. `update_state` "
            "writes to a thread without running it."
        )
    if got != _blanked(messages):
        raise Wrong(
            f"{tried} In the thread that you returned I expected {shown(_blanked(messages))}, and "
            f"found {shown(got)}."
        )
    if holding := [id for id in after.keys() - others if _has_clue(after[id])]:
        where = "the original thread" if thread in holding else "a thread that you made"
        why = "" if _has_clue(messages) else " A summary had pushed it out of the latest state."
        raise Wrong(f"{tried} A checkpoint of {where} still mentions a clue.{why}")
    if (owner := after[returned][0].metadata.get("user_id")) != user:
        raise Wrong(
            f"{tried} The thread that you returned has {shown(owner)} as the `user_id` in its "
            f"metadata, so erasing {user} would miss it."
        )


def _purge_in_an_outage(purge: Any, room: int | None, can_delete: bool) -> None:
    agent = _agent_with(["open"])
    whole = _blanked(_messages(agent, "open"))
    agent.checkpointer.room, agent.checkpointer.can_delete = room, can_delete
    tried = "I purged a thread while " + (
        "the disk filled up, so that saving a checkpoint failed."
        if can_delete
        else "the database refused to delete, so that `delete_thread` failed."
    )
    returned = False
    with trying(tried), suppress(Outage):
        call(purge, agent, "kofi", "open", list(CLUES))
        returned = True
    if not any(_blanked(_messages(agent, id)) == whole for id in _saved(agent)):
        raise Wrong(
            f"{tried} Now no thread holds the conversation. What had already been deleted by then?"
        )
    if returned and agent.checkpointer.has_failed:
        raise Wrong(
            f"{tried} `purge` returned as if it had worked, so kofi would be told that the fact is "
            "forgotten. Let the error through."
        )


def purge_a_thread(purge: Any) -> str:
    agent = _agent_with(THREADS)
    for thread in THREADS:
        _purge_one(purge, agent, thread)
    for room, can_delete in ((0, True), (1, True), (None, False)):
        _purge_in_an_outage(purge, room, can_delete)
    return "The conversation goes on, no checkpoint holds the fact, and a failure loses nothing."
