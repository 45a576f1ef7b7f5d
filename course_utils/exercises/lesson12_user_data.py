"""The checks of lesson 12 that find all of one user's data: erasure and export."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.base import Op, PutOp, Result, SearchOp
from langgraph.store.memory import InMemoryStore

from course_utils.checking.spec import Wrong, trying
from course_utils.checking.trials import Contents, call, shown
from course_utils.models.scripted import ScriptedChatModel

NOTES, NOTEBOOK = 250, ("users", "kofi", "notes", "work")
LARGEST_LIMIT = 10_000  # a store any bigger would make the check slow
ENDLESS = 500  # equal searches in a row: more than one for each of kofi's items
USERS = ("kofi", "mei", "noor", "sam", "nobody")  # noor has only a thread, and sam only items
OWNERS = {"t-1": "kofi", "t-2": "kofi", "t-3": "kofi-2", "t-4": "mei", "t-5": "noor", "t-6": "Kofi"}
OWNERS |= {f"old-{number}": "kofi" for number in range(34)}  # more than 100 checkpoints
SUMMARISED, SUMMARY = "t-4", "Mei said hello."


class WatchfulSaver(InMemorySaver):
    """Explains the mistake on which `SqliteSaver` would hang."""

    open_listings = 0

    def list(self, *args: Any, **kwargs: Any) -> Iterator[Any]:
        self._require_no_listing("listed")
        self.open_listings += 1
        try:
            yield from tuple(super().list(*args, **kwargs))
        finally:
            self.open_listings -= 1

    def get_tuple(self, config: Any) -> Any:
        self._require_no_listing("read")
        return super().get_tuple(config)

    def delete_thread(self, thread_id: str) -> None:
        self._require_no_listing("deleted")
        super().delete_thread(thread_id)

    def _require_no_listing(self, verb: str) -> None:
        if self.open_listings:
            raise Wrong(
                f"You {verb} a thread while `list` was still yielding checkpoints. `SqliteSaver` "
                "holds a lock until it has finished, so that would hang. Collect the ids first."
            )


class WatchedStore(InMemoryStore):
    """Records each search. A `FreshStore` would copy hundreds of items at every look."""

    def __init__(self) -> None:
        super().__init__()
        self.start_watching()

    def start_watching(self) -> None:
        self.searches: list[tuple[int, int]] = []  # how many items it returned, and its limit
        self.pages_with_notes = self.repeats = 0
        self.latest: object = None
        self.deleted: PutOp | None = None
        self.offset_after_delete = False

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        results = super().batch(ops)
        for op, result in zip(ops, results, strict=True):
            if isinstance(op, SearchOp):
                self._record(op, result)
            elif isinstance(op, PutOp) and op.value is None:
                self.deleted = op
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return self.batch(ops)

    def _record(self, op: SearchOp, page: Any) -> None:
        places = [(item.namespace, item.key) for item in page]
        self.searches.append((len(page), op.limit))
        self.pages_with_notes += any(namespace == NOTEBOOK for namespace, _ in places)
        self.offset_after_delete |= self.deleted is not None and op.offset > 0
        self.repeats = self.repeats + 1 if places and places == self.latest else 1
        self.latest = places
        if self.repeats == ENDLESS:
            since = f"Its `offset` stays at {op.offset}, and you delete nothing."
            if self.deleted:
                since = f"Your last delete was of {self.deleted.namespace, self.deleted.key}."
            raise Wrong(
                f"I stopped your loop: its search of {op.namespace_prefix} returned the same items "
                f"{ENDLESS} times, ending with {places[-1]}. {since}"
            )

    def contents(self) -> Contents:
        items: Any = super().batch([SearchOp((), limit=10**9)])[0]
        return {(item.namespace, item.key): dict(item.value) for item in items}

    def add_notes(self, count: int) -> None:
        super().batch([PutOp(NOTEBOOK, str(n), {"text": f"Note {n}."}) for n in range(count)])


def _agent_with_users() -> tuple[Any, dict[str, list[str]]]:
    """An agent, and what was said in each of its threads."""
    store, saver = WatchedStore(), WatchfulSaver()
    store.add_notes(NOTES)
    for number in range(105):  # `list_namespaces` has pages too
        store.put(("users", "kofi", "trips", str(number)), "plan", {"text": f"Trip {number}."})
    for user in ("kofi", "kofi-2", "Kofi", "mei", "sam"):
        store.put(("users", user), "profile", {"name": user})
        store.put(("users", user, "memories"), "pet", {"text": f"A pet of {user}.", "legs": 4})
    store.put(("orgs", "kofi"), "plan", {"text": "A firm with the same id."})
    model = ScriptedChatModel(replies=["Noted."])
    summarise: Any = SummarizationMiddleware(
        ScriptedChatModel(replies=[SUMMARY]), trigger=("messages", 3), keep=("messages", 1)
    )
    agent: Any = create_agent(model, checkpointer=saver, store=store)
    summarising: Any = create_agent(model, middleware=[summarise], checkpointer=saver)
    turns: list[tuple[str, list[Any]]] = [(t, [HumanMessage(f"Hello from {t}.")]) for t in OWNERS]
    turns += [
        ("t-1", [HumanMessage("Hello from t-1.")]),
        (SUMMARISED, [HumanMessage("Are you still there?")]),
        (
            "t-2",
            [
                HumanMessage([{"type": "text", "text": "When do they open?"}]),
                AIMessage("I will look.", tool_calls=[{"name": "read", "args": {}, "id": "c-1"}]),
                ToolMessage("We open at nine.", tool_call_id="c-1"),
            ],
        ),
    ]
    said: dict[str, list[str]] = {thread: [] for thread in OWNERS}
    for thread, messages in turns:
        config = {"configurable": {"thread_id": thread}, "metadata": {"user_id": OWNERS[thread]}}
        (summarising if thread == SUMMARISED else agent).invoke({"messages": messages}, config)
        said[thread] += [*(str(message.text) for message in messages), "Noted."]
    return agent, said


def _checkpoints(agent: Any) -> set[tuple[str, str]]:
    saved = InMemorySaver.list(agent.checkpointer, None)
    return {(each.config["configurable"]["thread_id"], each.checkpoint["id"]) for each in saved}


def _own(items: Contents, user: str) -> Contents:
    return {place: value for place, value in items.items() if place[0][:2] == ("users", user)}


def _holdings(items: Contents, user: str) -> str:
    threads = sum(owner == user for owner in OWNERS.values())
    return f"The user {user} had {len(_own(items, user))} items and {threads} threads."


def _searches(store: WatchedStore) -> str:
    """What the searches show about items that were missed."""
    if store.offset_after_delete:
        return "You searched with an `offset` after deleting, which moves the rest up."
    if len(store.searches) == 1 and store.searches[0][0] == store.searches[0][1]:
        return f"You searched once, and got one full page of {store.searches[0][0]}."
    sizes = [size for size, _ in store.searches]
    return f"Your searches returned this many items each: {shown(sizes)}."


def _outgrow_the_limit(store: WatchedStore) -> Iterator[str]:
    """The users to try. If one search got all of kofi's notes, he comes again with more.

    An answer that went on to fetch them in pages is spared, since its time grows with their square.
    """
    store.start_watching()
    yield "kofi"
    size, limit = max(store.searches, default=(0, 0))
    may_be_capped = size >= NOTES and store.pages_with_notes <= 2
    for user in USERS[1:]:
        store.start_watching()
        yield user
    if may_be_capped and limit <= LARGEST_LIMIT:
        store.add_notes(limit + 1)
        store.start_watching()
        yield "kofi"


def erase_user(erase: Any) -> str:
    agent, _ = _agent_with_users()
    for user in _outgrow_the_limit(agent.store):
        before = agent.store.contents()
        own = _own(before, user)
        others = {saved for saved in _checkpoints(agent) if OWNERS[saved[0]] != user}
        with trying(_holdings(before, user)):
            call(erase, agent.store, agent.checkpointer, user)
        items, checkpoints = agent.store.contents(), _checkpoints(agent)
        lost = [place for place in before if place not in own and items.get(place) != before[place]]
        if lost := [*lost, *sorted(thread for thread, _ in others - checkpoints)]:
            raise Wrong(f"I erased {user}, and {shown(lost[0])} went too. That is somebody else's.")
        if left := _own(items, user):
            raise Wrong(
                f"I erased {user}, who had {len(own)} items. Items left: {len(left)}, such as "
                f"{min(left)}. {_searches(agent.store)}"
            )
        if threads := sorted({thread for thread, _ in checkpoints - others}):
            raise Wrong(
                f"I erased {user}. The items are gone, but not the threads {shown(threads)}, "
                f'which have `"user_id": "{user}"` in their metadata.'
            )
    return "All of a user's items and threads go, and everybody else's stay."


def export_user(export: Any) -> str:
    agent, said = _agent_with_users()
    left_out: list[str] = []
    for user in _outgrow_the_limit(agent.store):
        before = agent.store.contents(), _checkpoints(agent)
        with trying(_holdings(before[0], user)):
            returned = call(export, agent, user)
        if (agent.store.contents(), _checkpoints(agent)) != before:
            raise Wrong(f"Exporting {user} changed the store or the threads. It should only read.")
        got = _as_json(returned, user)
        _judge_items(got["items"], _own(before[0], user), user, agent.store)
        own = {thread: texts for thread, texts in said.items() if OWNERS[thread] == user}
        left_out += _judge_threads(got["threads"], own, user)
        whole = json.dumps(got)
        theirs = [texts[0] for thread, texts in said.items() if thread not in own]
        theirs += [f"A pet of {other}." for other in (*USERS, "kofi-2") if other != user]
        if leaked := [text for text in theirs if text in whole]:
            raise Wrong(f'The export for {user} holds "{leaked[0]}", which is somebody else\'s.')
    if left_out:
        return (
            "It holds one user's items and current messages, and nothing of anybody else's. But it "
            f'is not complete: "{left_out[0]}" was summarised away, and an older checkpoint of '
            "that thread still holds it. `agent.get_state_history` reaches it."
        )
    return "It holds all of one user's items and messages, old ones too, and nobody else's."


def _as_json(returned: Any, user: str) -> dict[str, Any]:
    try:
        got = json.loads(json.dumps(returned))
    except (TypeError, ValueError) as error:
        raise Wrong(f"I exported {user}, and `json.dumps` refused the result: {error}.") from None
    if not isinstance(got, dict):
        raise Wrong(f"I exported {user}. Expected a dictionary, got {shown(returned)}.")
    for key, kind, name in [("items", list, "list"), ("threads", dict, "dictionary")]:
        if not isinstance(got.get(key), kind):
            found = shown(got[key]) if key in got else f"only the keys {list(got)}"
            raise Wrong(f'I exported {user}. Expected a {name} under "{key}", got {found}.')
    return got


def _judge_items(entries: list[Any], own: Contents, user: str, store: WatchedStore) -> None:
    seen = set()
    for entry in entries:
        match entry:
            case {"namespace": [*labels], "key": str(key), "value": value}:
                place = tuple(map(str, labels)), key
            case _:
                raise Wrong(
                    f'I exported {user}. Expected each item\'s own "namespace", "key" and "value", '
                    f"got {shown(entry)}."
                )
        if place not in own:
            raise Wrong(f"The export for {user} holds {place}, which is not that user's.")
        if place in seen:
            raise Wrong(f"The export for {user} holds {place} more than once.")
        if value != own[place]:
            raise Wrong(f"The item {place} has the value {own[place]}, got {shown(value)}.")
        seen.add(place)
    if missing := own.keys() - seen:
        raise Wrong(
            f"The user {user} has {len(own)} items, and the export has {len(seen)}. One that it "
            f"lacks is {min(missing)}. {_searches(store)}"
        )


def _judge_threads(threads: dict[str, Any], own: dict[str, list[str]], user: str) -> list[str]:
    """The messages that the export leaves out because only older checkpoints hold them."""
    if foreign := [thread for thread in threads if thread not in own]:
        raise Wrong(f'The export for {user} holds the thread "{foreign[0]}", which is not theirs.')
    left_out = []
    for thread, said in own.items():
        if thread not in threads:
            raise Wrong(f'The export for {user} lacks their thread "{thread}".')
        got = texts = threads[thread]
        if thread == SUMMARISED and isinstance(got, list):
            texts = [text for text in got if SUMMARY not in str(text)]  # it may go anywhere
            if texts == said[2:]:
                left_out.append(said[0])
                continue
        if texts != said:
            raise Wrong(
                f'In the thread "{thread}" of {user}, these were said: {said}. '
                f"Your export has {shown(got)}."
            )
    return left_out
