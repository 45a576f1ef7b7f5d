"""Lesson 15's checks on whole threads: moving one, and finding a past one."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Annotated, Any

from langchain.agents import AgentState, create_agent
from langchain_core.embeddings import Embeddings
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, RemoveMessage
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import add_messages
from langgraph.store.base import Op, Result, SearchOp

from course_utils.checking.spec import Wrong, trying
from course_utils.checking.trials import FreshStore, call, shown
from course_utils.models.scripted import ScriptedChatModel


class DatabaseIsDown(Exception):
    pass


class FailingSaver(InMemorySaver):
    """Refuses every write to a thread, or every deletion of one, while it is told to."""

    failing: tuple[str, str] | None = None

    def _refuse(self, action: str, thread_id: str) -> None:
        if self.failing == (action, thread_id):
            raise DatabaseIsDown

    def put(self, config: Any, *args: Any, **kwargs: Any) -> Any:
        self._refuse("write", config["configurable"]["thread_id"])
        return super().put(config, *args, **kwargs)

    def delete_thread(self, thread_id: str) -> None:
        self._refuse("delete", thread_id)
        super().delete_thread(thread_id)


def _appended(messages: Any, writes: Sequence[Any]) -> Any:
    for write in writes:
        messages = add_messages(list(messages), write)
    return messages


class Deltas(AgentState):
    messages: Annotated[list[AnyMessage], DeltaChannel(_appended)]


def _config(thread_id: str) -> Any:
    return {"configurable": {"thread_id": thread_id}}


def move_a_thread(function: Any) -> str:
    _try_move(function, AgentState, "I moved a thread of whole lists.")
    _try_move(function, Deltas, "I moved a thread of deltas.")
    _try_move(function, Deltas, "The database refused to write the new thread.", ("write", "new"))
    _try_move(function, Deltas, "The database refused to delete the old one.", ("delete", "old"))
    return "The thread moves whole, its old checkpoints go, and a failure on the way loses nothing."


def _try_move(
    function: Any, schema: Any, tried: str, failing: tuple[str, str] | None = None
) -> None:
    model, saver = ScriptedChatModel(replies=["Noted."]), FailingSaver()
    agent = create_agent(model, state_schema=schema, checkpointer=saver)

    def write(thread_id: str, *messages: Any) -> None:
        agent.update_state(_config(thread_id), {"messages": list(messages)}, as_node="model")

    def held(thread_id: str) -> list[AnyMessage]:
        return agent.get_state(_config(thread_id)).values.get("messages", [])

    def require_moved(tried: str) -> None:
        if model.requests:
            raise Wrong(f"{tried} Your code ran the model, which adds a reply that nobody wanted.")
        if (got := held("new")) != before:
            texts = [[str(message.text) for message in each] for each in (before, got)]
            if texts[0] == texts[1]:
                raise Wrong(f"{tried} The texts arrived, but not the same messages with their ids.")
            raise Wrong(f"{tried} Expected the new thread to hold {texts[0]}, got {texts[1]}.")
        if waiting := agent.get_state(_config("new")).next:
            raise Wrong(
                f"{tried} The messages arrived, but the new thread looks unfinished: its `next` is "
                f"{waiting}, and I expected (). As which node did you write them?"
            )
        if left := len(list(saver.list(_config("old")))):
            raise Wrong(f"{tried} Expected no checkpoint of the old thread, and found {left}.")
        if held("older") != other:
            raise Wrong(f"{tried} Another thread, whose id begins like the old one's, was changed.")

    write("old", HumanMessage("Hello.", id="1"), HumanMessage("My bill is wrong.", id="2"))
    write("old", RemoveMessage("1"), AIMessage("Which?", id="3"), HumanMessage("May's.", id="4"))
    write("older", HumanMessage("I rent.", id="5"))
    before, other = held("old"), held("older")
    if failing:
        saver.failing = failing
        hidden = False
        with trying(tried), suppress(DatabaseIsDown):
            call(function, agent, "old", "new")
            hidden = True
        saver.failing = None
        if before not in (held("old"), held("new")):
            raise Wrong(f"{tried} Now neither thread has the messages. Which step comes first?")
        if hidden:
            raise Wrong(f"{tried} Your code hid the error, so nobody would run the job again.")
        tried = f"{tried} It recovered, and I ran the job again."
    with trying(tried):
        call(function, agent, "old", "new")
    require_moved(tried)
    tried = f"{tried} Then I ran the finished job once more."
    finished = [each.config for each in saver.list(_config("new"))]
    with trying(tried):
        call(function, agent, "old", "new")
    require_moved(tried)
    if (now := [each.config for each in saver.list(_config("new"))]) != finished:
        raise Wrong(
            f"{tried} Expected no change, but the new thread was written again. Its checkpoints "
            f"went from {len(finished)} to {len(now)}. How can you tell that the move is finished?"
        )


class TopicEmbeddings(Embeddings):
    """One dimension to a topic, so that every score is known: 1, 0.71, 0.5 or 0."""

    def embed_query(self, text: str) -> list[float]:
        vector = [float(topic in text) for topic in ("meter", "bill", "boiler", "tariff", "roof")]
        return [*vector, float(not any(vector))]

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]


class WatchedStore(FreshStore):
    """Remembers each search and how many hits it had, as evidence of a forgotten limit."""

    def __init__(self) -> None:
        super().__init__(index={"embed": TopicEmbeddings(), "dims": 6, "fields": ["text"]})
        self.searches: list[tuple[SearchOp, int]] = []

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        results = super().batch(ops := list(ops))
        for op, result in zip(ops, results, strict=True):
            if isinstance(op, SearchOp) and isinstance(result, list):
                self.searches.append((op, len(result)))
        return results

    def stopped_at_the_default(self) -> bool:
        paged = any(op.offset for op, _ in self.searches)
        return not paged and any(op.limit == hits == 10 for op, hits in self.searches)


# A thread, a day and a text. Neither they nor their keys are in order of time. Of the past threads,
# "a" alone has the best score, and "e" has the last word and enough hits to fill a default search.
EXCHANGES = [
    *[("e", f"01-{day:02}", f"The meter on my bill reads {day}.") for day in range(12, 0, -1)],
    ("b", "04-03", "An engineer comes on Friday."),
    ("b", "04-01", "Good morning."),
    ("b", "04-02", "The meter and the boiler are dead."),
    ("e", "08-01", "Thanks again."),
    ("a", "02-01", "My meter is stuck."),
    ("now", "09-01", "About that meter."),
    ("c", "06-01", "Explain my meter, bill, boiler and tariff."),
    ("d", "07-01", "I am away in August."),
]
# A query, the current thread, a threshold, the thread to find, and why.
SEARCHES = [
    ("meter", "now", 0.6, "b", "It has the latest related exchange."),
    ("meter", "now", 0.5, "c", "Its exchange scores exactly the threshold, which counts."),
    ("meter", "b", 0.6, "now", 'This time "now" is a past thread.'),
    ("meter", "now", 0.9, "a", "Its exchange is the latest to score that much."),
    ("roof", "now", 0.6, None, "None of his exchanges is related."),
]


def last_conversation(function: Any) -> str:
    store = WatchedStore()

    def put(user: str, kind: str, key: str, thread: str, day: str, text: str) -> None:
        value = {"text": text, "thread": thread, "said_at": f"2032-{day}T10:00"}
        store.put(("users", user, kind), key, value)

    def attempt(user: str, search: tuple[Any, ...], rows: list[tuple[str, str, str]]) -> None:
        query, current, threshold, thread, why = search
        expected = [text for name, _, text in sorted(rows) if name == thread]
        store.searches.clear()
        got = call(function, store, user, query, current, threshold)
        if got == expected:
            return
        tried = (
            f'I searched for "{query}" as {user}, in the thread "{current}", with a threshold of '
            f"{threshold}."
        )
        found = {name for name, _, text in rows if isinstance(got, list) and text in got}
        cut_short = store.stopped_at_the_default()
        hits = store.search(("users", user, "exchanges"), query=query, limit=len(rows))
        best = next((hit.value["thread"] for hit in hits if hit.value["thread"] != current), None)
        if isinstance(got, list) and sorted(map(str, got)) == sorted(expected):
            why = "Those are the right texts, but not oldest first."
        elif found == {current}:
            why = "That is the current thread, which has to be left out."
        elif thread and cut_short:
            why = (
                "Your search stopped at 10 hits, which is the default `limit`, and "
                f"{user} has {len(rows)} exchanges."
            )
        elif isinstance(got, list) and got and all(text in expected for text in got):
            why = f"That is the right thread, but only {len(got)} of its {len(expected)} exchanges."
        elif thread and best != thread and found == {best}:
            why = (
                f'That thread has the best score, but "{thread}" has the latest exchange that '
                "scores at least the threshold."
            )
        elif thread:
            why = f'I expected the thread "{thread}". {why}'
        raise Wrong(f"{tried} Expected {shown(expected)}, got {shown(got)}. {why}")

    for number, row in enumerate(EXCHANGES):
        put("kofi", "exchanges", str(number), *row)
    put("kofi", "memories", "0", "f", "08-20", "A memory of my meter.")
    put("mei", "exchanges", "0", "b", "08-25", "Mei's meter and roof.")
    for search in SEARCHES:
        attempt("kofi", search, EXCHANGES)
    attempt("noor", ("meter", "now", 0.6, None, "She has no exchanges."), [])
    many = [("z", f"{1 + n // 25:02}-{1 + n % 25:02}", f"Reading {n}.") for n in range(199)]
    many.append(("z", "09-01", "My meter is fixed."))
    for number, row in enumerate(many):
        put("ivo", "exchanges", str(number), *row)
    attempt("ivo", ("meter", "now", 0.6, "z", "It is his only one."), many)
    return "It finds the latest past conversation on a subject, and returns all of it in order."
