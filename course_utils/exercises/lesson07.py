"""Checks and hints for lesson 07: memory in a graph."""

import uuid
from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.base import PutOp

from course_utils.checking.spec import Check, Wrong, trying
from course_utils.checking.trials import (
    FreshStore,
    built,
    call,
    contents,
    copy_of,
    refuse_builtin_hash,
    refuse_kept_variable,
    say,
    shown,
)
from course_utils.embeddings.stub import StubEmbeddings
from course_utils.exercises.saving_texts import ALIKE, memories_of, saving

PINNED = ["Takes insulin", "Uses a wheelchair", "Cannot eat gluten", "Is deaf in one ear"]
PINNED += [f"Must avoid drug {letter}" for letter in "ABCDE"]  # ten, with one stored twice
TOPICS = {
    "cello": ["Plays the cello", "Has cello lessons", "Rents a cello"],
    "garden": ["Has a garden", "Grows okra in the garden", "Wants a garden shed"],
    "insulin": ["Takes insulin", "Keeps insulin cold", "Buys insulin monthly"],
}


def _store_with_pins() -> FreshStore:
    embeddings = StubEmbeddings()
    dims = len(embeddings.embed_query("size"))
    store = FreshStore(index={"embed": embeddings, "dims": dims, "fields": ["text"]})
    for text in [*TOPICS["garden"], *TOPICS["cello"], *TOPICS["insulin"][1:]]:
        store.put(memories_of("kofi"), text, {"text": text})
    store.put(memories_of("kofi"), "said-again", {"text": PINNED[0], "pinned": True})
    # Unindexed items are cheap and rank last, so these pins lie behind all others in any search.
    crowd: list[dict[str, Any]] = [{"text": f"Owns clock {number}"} for number in range(1100)]
    crowd += [{"text": "Had a cold", "pinned": False}]
    crowd += [{"text": text, "pinned": True} for text in PINNED]
    store.batch(PutOp(memories_of("kofi"), each["text"], each, index=False) for each in crowd)
    store.put(("users", "mei", "notes"), "note", {"text": "A note, not a memory", "pinned": True})
    store.put(memories_of("mei"), "sight", {"text": "Is colour-blind", "pinned": True})
    return store


def _why_unset(graph: Any, thread: str) -> str:
    """Why `answer` was handed no `memories`, where the graph shows it."""
    if "memories" not in graph.builder.schemas[graph.builder.state_schema]:
        return " The state class that you gave `StateGraph` has no such field."
    if graph.get_state({"configurable": {"thread_id": thread}}).values.get("memories") is not None:
        return " It was set later in the turn, so `answer` did not wait for your node."
    return ""


def pinned_memories(make_graph: Any) -> str:
    store, checkpointer = _store_with_pins(), InMemorySaver()
    seen: list[Any] = []

    def answer(state: Any) -> dict[str, Any]:
        seen.append(state.get("memories"))
        return {"messages": [AIMessage("Noted.")]}

    graph = built(make_graph, answer, store, checkpointer)
    for name, given in [("store", store), ("checkpointer", checkpointer)]:
        if getattr(graph, name) is not given:
            raise Wrong(f"The graph lacks the {name} that I passed in. It goes into `compile`.")

    for user, text, held, pinned, closest in [
        ("mei", "cello", "one memory, which is pinned", ["Is colour-blind"], []),
        *(
            ("kofi", topic, "over 1,100 memories, ten of them pinned", PINNED, closest)
            for topic, closest in TOPICS.items()
        ),
        ("noor", "cello", "no memories", [], []),
    ]:
        seen.clear()
        with trying(f"The user {user} has {held}."):
            say(graph, text, user=user, thread=user)
        tried = f'The user {user} has {held}, and said "{text}".'
        if len(seen) != 1:
            raise Wrong(f"{tried} The given `answer` node ran {len(seen)} times. Expected once.")
        if not isinstance(got := seen[0], list) or not all(isinstance(each, str) for each in got):
            raise Wrong(
                f"{tried} When `answer` ran, `memories` was {shown(got)}. Expected a list of texts."
                + (_why_unset(graph, user) if got is None else "")
            )
        for fault, texts in [
            ("These pinned memories did not arrive", [t for t in pinned if t not in got]),
            ("Of the three closest, these did not arrive", [t for t in closest if t not in got]),
            (
                "These are not that user's pinned or three closest memories, yet arrived",
                [t for t in got if t not in pinned + closest],
            ),
            ("These arrived twice or more", sorted({t for t in got if got.count(t) > 1})),
        ]:
            if texts:
                raise Wrong(f"{tried} {fault}: {shown(texts)}.")
    return "Every turn gets that user's pinned memories and the three closest, once each."


def lasting_fact_keys(save_facts: Any) -> str:
    store = FreshStore()

    def save(user: str, *facts: str, when: str = "") -> None:
        with saving(store, user, facts, when):
            call(save_facts, store, user, list(facts))

    save("kofi", "Keeps bees", "Speaks Twi")
    key_of_oldest = store.search(memories_of("kofi"), filter={"text": "Keeps bees"})[0].key
    save("kofi", "Rides a tandem")
    for number in range(12):
        save("kofi", f"Has been to the top of hill {number}")
    store.delete(memories_of("kofi"), key_of_oldest)
    save("kofi", "Collects maps", when="I had deleted an older fact.")
    save("kofi", "Collects maps")
    save("kofi", "Keeps bees", when="I had saved this fact before, and deleted it.")
    save("kofi", "Rows", "Speaks Twi", "Rides a tandem", "Rows")
    save("mei", "Collects maps", when="Kofi had said the same.")
    for fact in ALIKE:
        save("noor", fact)
    save("noor", *(f"Has read book {number}" for number in range(250)))
    save("noor", "Has read book 249", "Has read book 250", ALIKE[0])
    refuse_builtin_hash(save_facts)
    with refuse_kept_variable(save_facts, "Work the key out from the fact alone."):
        call(save_facts, FreshStore(), "noor", [uuid.uuid4().hex])
    return "New facts leave the old ones alone, and a repeated sentence is stored once."


def no_default_user(user_of: Any) -> str:
    for user in ("kofi", "Mei-07"):
        config = {"configurable": {"thread_id": "thread-7", "user_id": user}}
        if (got := call(user_of, config)) != user:
            raise Wrong(f'I passed user_id = {user}. Expected "{user}", got {shown(got)}.')
    for given in ({}, {"user_id": None}, {"user_id": ""}):
        configurable = {"thread_id": "thread-7", **given}
        tried = f"I passed {shown(configurable)}, which names no user. Expected a `ValueError`"
        try:
            got = call(user_of, {"configurable": configurable})
        except ValueError:
            continue
        except KeyError:
            raise Wrong(f"{tried}, got a `KeyError`.") from None
        if isinstance(got, Exception):
            raise Wrong(f"{tried} to be raised, and an error was returned. Use `raise` instead.")
        raise Wrong(f"{tried}, got {shown(got)}.")
    return "A real id is returned, and a missing or empty one is refused."


class ModelIsDown(Exception):
    """What `learn` raises to see whether a job loses the message."""


def save_after_the_turn(learn_from_thread: Any) -> str:
    builder = StateGraph(MessagesState).add_node("answer", lambda state: None)
    graph = builder.add_edge(START, "answer").compile(InMemorySaver(), store=FreshStore())

    def run(
        tried: str, user: str, thread: str, new: list[str], due: list[str], failing: str = ""
    ) -> None:
        learned = []

        def learn(text: str) -> None:
            if text == failing:
                raise ModelIsDown
            learned.append(text)

        messages: list[Any] = []
        for text in new:
            messages += [HumanMessage(text), AIMessage("A Leo, then.")]
        if new:
            messages += [SystemMessage("Be brief."), ToolMessage("Sunny.", tool_call_id="1")]
        graph.invoke(MessagesState(messages=messages), {"configurable": {"thread_id": thread}})
        graph.store = store = copy_of(graph.store or FreshStore())
        before = contents(store)
        with trying(tried), suppress(ModelIsDown):
            call(learn_from_thread, graph, user, thread, learn)
            if failing:
                raise Wrong(f"{tried} The job hid the error. Let it through.")
        if learned != due:
            raise Wrong(f"{tried} Expected `learn` to get {shown(due)}, got {shown(learned)}.")
        after = contents(store)
        written = {place[0] for place in after if after[place] != before.get(place)}
        if learned and not written:
            raise Wrong(
                f"{tried} The job learned from that, and recorded nothing in `graph.store`."
            )
        for namespace in written:
            if namespace[:2] != ("users", user) or namespace[:3] == memories_of(user):
                raise Wrong(
                    f"{tried} The job wrote to {namespace}. Keep its record under "
                    f"{('users', user)} and outside the memories."
                )

    first, sing = ["I row.", "I keep bees."], ["I sing."]
    run("Kofi sent two messages.", "kofi", "a", first, first)
    run("I ran the job again, with no new message.", "kofi", "a", [], [])
    run("After a run of the job, Kofi sent one more message.", "kofi", "a", sing, sing)
    run("After a run of the job, Kofi sent the same words again.", "kofi", "a", sing, sing)
    run("Kofi began a second thread.", "kofi", "b", ["Yes.", "Yes."], ["Yes.", "Yes."])
    run("I ran the job on Kofi's first thread again, after his second.", "kofi", "a", [], [])
    hills = [f"I climbed hill {number}." for number in range(120)]
    run("Kofi sent 120 more messages.", "kofi", "b", hills, hills)
    run("I ran the job again on a thread with 122 messages from Kofi.", "kofi", "b", [], [])

    three = ["I fence.", "I knit.", "I dive."]
    failed = "`learn` raised an error on the second of Mei's three messages."
    run(failed, "mei", "c", three, three[:1], failing=three[1])
    run(f"{failed} I ran the job again.", "mei", "c", [], three[1:])
    refuse_builtin_hash(learn_from_thread)
    return "Each of the user's messages is learned from once, and a failure loses none."


CHECKS = {
    "pinned-memories": Check(
        pinned_memories,
        hints=(
            "Can one call to `search` find both kinds of memory? And what did `compile` take?",
            "Search once with `filter` and once with `query` and `limit`, then join the texts and "
            "drop repeats. Wire the two nodes as in the cell above.",
            "The shape:\n\n    # in the node\n    pinned = runtime.store.search(..., filter=...)\n"
            "    closest = runtime.store.search(..., query=..., limit=...)\n"
            '    return {"memories": ...}\n    # below it\n'
            "    builder = StateGraph(State, context_schema=Context)\n"
            "    ...  # two nodes, and their edges\n    return builder.compile(...)",
        ),
    ),
    "lasting-fact-keys": Check(
        lasting_fact_keys,
        hints=(
            "What is different for two different facts, and the same when a fact is repeated?",
            "A counter collides and a random key piles up repeats. Work the key out from the "
            "fact's own text, with a hash from `hashlib`.",
            "The shape:\n\n    for fact in facts:\n"
            "        key = hashlib.sha256(...).hexdigest()  # it takes bytes\n"
            "        store.put(..., key, ...)",
        ),
    ),
    "no-default-user": Check(
        no_default_user,
        hints=(
            "Is there any default that two different people could safely share?",
            "`get` with no default returns `None` for a missing key. Both `None` and an empty "
            "string are false, so one test covers all three cases.",
            'The shape:\n\n    user_id = config["configurable"].get(...)\n'
            "    if ...:\n        raise ValueError(...)\n    return user_id",
        ),
    ),
    "save-after-the-turn": Check(
        save_after_the_turn,
        hints=(
            "What could you put in the store to tell, next time, that a message is done?",
            "Read the thread with `graph.get_state`. Use each message's id as a key in a namespace "
            "of its own. Skip a message whose key exists, and write the key only after `learn`.",
            'The shape:\n\n    done = ("users", user_id, ...)\n'
            '    state = graph.get_state({"configurable": {"thread_id": ...}})\n'
            '    for message in state.values["messages"]:\n'
            "        if ... and graph.store.get(done, ...) is None:\n"
            "            learn(...)\n            graph.store.put(done, ..., {...})",
        ),
    ),
}
