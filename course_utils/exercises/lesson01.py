"""Checks and hints for lesson 01: short-term and long-term memory."""

from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import before_model
from langchain.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_config
from langgraph.pregel import Pregel

from course_utils.checking.spec import Check, Wrong, trying
from course_utils.checking.trials import FreshStore, built, call, say, shown
from course_utils.models.scripted import ScriptedChatModel, tool_call


def last_heard(model: ScriptedChatModel) -> list[str]:
    """The user's messages in the latest call to the model."""
    if not model.requests:
        raise Wrong("I sent a message, and the model that I supplied was never called.")
    return [message.text for message in model.requests[-1] if message.type == "human"]


def not_kept(agent: Pregel, part: str, given: Any) -> str:
    """A sentence if the agent lacks the checkpointer or store that it was built with."""
    has = getattr(agent, part)
    if has is given:
        return ""
    if not has:
        return f" It has no {part}. What does your function do with the one that it is given?"
    return f" It has a {part} of its own, in place of the one that your function is given."


def keep_the_thread(make_chatbot: Any) -> str:
    model, checkpointer = ScriptedChatModel(replies=["I see."]), InMemorySaver()

    def expect(chatbot: Pregel, given: InMemorySaver, tried: str, *texts: str) -> None:
        with trying(tried):
            say(chatbot, texts[-1], user="kofi", thread="garden")
        if (got := last_heard(model)) != list(texts):
            raise Wrong(
                f"{tried} Expected the model to be sent {list(texts)}, and it got {shown(got)}."
                + not_kept(chatbot, "checkpointer", given)
            )

    texts = ["I keep bees.", "They swarmed.", "What now?"]
    chatbot = built(make_chatbot, model, checkpointer)
    expect(chatbot, checkpointer, "I built a chatbot with an empty checkpointer.", texts[0])
    expect(chatbot, checkpointer, "I sent the chatbot two messages in one thread.", *texts[:2])
    again = "I built the chatbot again with the same checkpointer, and continued the thread."
    expect(built(make_chatbot, model, checkpointer), checkpointer, again, *texts)
    other, afresh = InMemorySaver(), "I built one more chatbot, with another, empty checkpointer."
    expect(built(make_chatbot, model, other), other, afresh, "Hello.")
    return "The conversation lives in the checkpointer, and outlasts the agent."


def read_a_thread(said_in: Any) -> str:
    @tool
    def weather() -> str:
        """Report the weather."""
        return "Sunny."

    # One turn in two calls the tool, so a user's message has no fixed position.
    model = ScriptedChatModel(replies=[tool_call("weather"), "I see.", "I see."])
    agent = create_agent(model, [weather], checkpointer=InMemorySaver())
    threads = {
        "garden": ["We keep bees.", "They swarmed."],
        "work": ["Yes.", "I fly cargo.", "Yes."],
        "unused": [],
        "long": [f"Day {number}" for number in range(1, 13)],
    }
    for thread, texts in threads.items():
        for text in texts:
            say(agent, text, user="kofi", thread=thread)
    calls = len(model.requests)

    for thread, expected in threads.items():
        config: Any = {"configurable": {"thread_id": thread}}
        before = agent.get_state(config).values
        state = f'The thread "{thread}" holds {len(expected)} messages from the user.'
        with trying(state if expected else f'The thread "{thread}" was never used.'):
            got = call(said_in, agent, thread)
        tried = f'I read the thread "{thread}".'
        if len(model.requests) > calls:
            raise Wrong(f"{tried} Your function called the model, which adds to it. Only read it.")
        if agent.get_state(config).values != before:
            raise Wrong(f"{tried} Afterwards its messages had changed. Only read it.")
        if not isinstance(got, list):
            raise Wrong(f"{tried} Expected the list {expected}, got {shown(got)}.")
        if others := [each for each in got if not isinstance(each, str)]:
            raise Wrong(
                f"{tried} Expected a list of strings, and it holds {shown(others[0])}. A "
                "message's words are in its `.text`."
            )
        if got != expected:
            cause = misreading(got, expected, threads)
            raise Wrong(f"{tried} Expected {expected}, got {shown(got)}.{cause}")
    return "It reads each thread's own messages in order, and an unused thread is empty."


def misreading(got: list[str], expected: list[str], threads: dict[str, list[str]]) -> str:
    """What a wrong reading of a thread shows, if anything."""
    if "I see." in got or "Sunny." in got:
        return " Replies or tools' results are in it. Which `type` is the user's?"
    for thread, texts in threads.items():
        if texts != expected and set(got) & set(texts):
            return f' It has messages of the thread "{thread}".'
    if sorted(got) == sorted(expected):
        return " Those are the right messages, but not oldest first."
    if got and set(got) == set(expected) and len(got) < len(expected):
        return " What the user said twice belongs in the list twice."
    return "" if got else ' The thread holds messages of the types "human", "ai" and "tool".'


def both_memories(make_assistant: Any) -> str:
    script = [tool_call("save_memory", text="I keep bees."), "Saved.", tool_call("read_memories")]
    model = ScriptedChatModel(replies=[*script, "Bees."])
    checkpointer, store = InMemorySaver(), FreshStore()
    assistant = built(make_assistant, model, checkpointer, store)
    if problem := not_kept(assistant, "store", store):
        raise Wrong(f"I built an assistant, and looked for its long-term memory.{problem}")
    say(assistant, "I keep bees.", user="kofi", thread="garden")
    last_heard(model)
    offered = [each["name"] for each in model.tools]
    if not {"save_memory", "read_memories"} <= set(offered):
        raise Wrong(
            f"Expected the model to be offered save_memory and read_memories, got {offered}. "
            "A store does nothing until tools use it."
        )
    if checkpointer.get({"configurable": {"thread_id": "garden"}}) is None:
        raise Wrong(
            "I sent the assistant a message, and it is not in the short-term memory that I passed."
            + not_kept(assistant, "checkpointer", checkpointer)
        )
    say(assistant, "What do I keep?", user="kofi", thread="later")
    if "I keep bees." not in (got := model.requests[-1][-1].text):
        raise Wrong(
            'The model called `save_memory` with "I keep bees.", then `read_memories` in a new '
            f"thread. Expected the fact back, and got {shown(got)}."
        )
    return "Threads go to the checkpointer, and facts cross between them through the store."


# Pairs that a careless id confuses: by user, number, joining, case, initial or last digit.
CHATS = [
    ("kofi", 1),
    ("mei", 1),
    ("kofi", 2),
    ("kofi", 1),
    ("user1", 11),
    ("user11", 1),
    ("7up", 1),
    ("up", 17),
    ("Kofi", 1),
    ("kofi.b", 1),
    ("kofi", 101),
    ("mei", 1),
]


def thread_per_user(reply_to: Any) -> str:
    calls: list[tuple[Any, Any]] = []  # the user in the context, and the thread's id

    @before_model
    def note_call(state: Any, runtime: Any) -> None:
        context = runtime.context
        fields = context if isinstance(context, dict) else {}
        user = getattr(context, "user_id", fields.get("user_id"))
        calls.append((user, get_config()["configurable"]["thread_id"]))

    model = ScriptedChatModel(replies=[f"Reply {n}." for n in range(1, len(CHATS) + 1)])
    agent = create_agent(model, checkpointer=InMemorySaver(), middleware=[note_call])
    said: dict[tuple[str, int], list[str]] = {}
    ids: dict[tuple[str, int], Any] = {}
    for number, (user, chat) in enumerate(CHATS, start=1):
        expected = said.setdefault((user, chat), [])
        expected.append(f"Message {number} from {user}")
        calls.clear()
        reply = call(reply_to, agent, user, chat, expected[-1])
        tried = f"I sent a message to chat {chat} of {user}."
        if len(calls) != 1:
            raise Wrong(f"{tried} Expected the agent to run once, and it ran {len(calls)} times.")
        caller, thread = calls[0]
        if (got := last_heard(model)) != expected:
            cause = mixed_up(thread, (user, chat), ids)
            raise Wrong(f"{tried} Expected the model to see {expected}, got {shown(got)}.{cause}")
        ids[user, chat] = thread
        if caller != user:
            raise Wrong(
                f"{tried} The agent's context had the user {shown(caller)}, so its tools "
                "would not find this user's memories. What do you pass as `context=`?"
            )
        if reply != f"Reply {number}.":
            got_instead = "a `dict`" if isinstance(reply, dict) else shown(reply)
            raise Wrong(
                f'{tried} Expected "Reply {number}." back, got {got_instead}. The reply is the '
                "`.text` of the last message in the result."
            )
    return "Every chat has a thread of its own, and the agent knows who is calling."


def mixed_up(thread: Any, chat: tuple[str, int], ids: dict[tuple[str, int], Any]) -> str:
    """What is wrong with the thread id that a chat was given, if anything."""
    if ids.get(chat, thread) != thread:
        return f" Its `thread_id` was {shown(ids[chat])} before, and is now {shown(thread)}."
    for (user, number), other in ids.items():
        if other == thread and (user, number) != chat:
            return f" Chat {number} of {user} has the same `thread_id`, {shown(thread)}."
    return ""


CHECKS = {
    "keep-the-thread": Check(
        keep_the_thread,
        hints=(
            "The function has two parameters. Does it use both?",
            "An agent saves its threads only in a checkpointer that `create_agent` was given.",
            "The shape:\n\n    return create_agent(model, system_prompt=..., checkpointer=...)",
        ),
    ),
    "read-a-thread": Check(
        read_a_thread,
        hints=(
            "What did `monday` hold when we passed it to `get_state`?",
            "`get_state` takes a config. Its `.values` is a dictionary, which has no `messages` "
            'for an unused thread. The user\'s messages have the type `"human"`.',
            'The shape:\n\n    checkpoint = agent.get_state({"configurable": {...}})\n'
            '    messages = checkpoint.values.get("messages", [])\n'
            "    return [... for message in messages if ...]",
        ),
    ),
    "both-memories": Check(
        both_memories,
        hints=(
            "Which arguments give an agent its two memories, and which lets it use the store?",
            "Pass on the function's own three arguments, and offer the two tools as a list.",
            "The shape:\n\n    return create_agent(\n        model, tools=[..., ...], "
            "context_schema=Context, checkpointer=..., store=...\n    )",
        ),
    ),
    "thread-per-user": Check(
        thread_per_user,
        hints=(
            "If the `thread_id` were just the chat's number, whose messages would Ben see?",
            "A `thread_id` is any string. Build it from the user and the number, with something "
            "between them. The user also goes in the context.",
            'The shape:\n\n    result = agent.invoke(\n        {"messages": [...]},\n'
            '        {"configurable": {"thread_id": f"..."}},\n        context=Context(...),\n'
            '    )\n    return result["messages"][...].text',
        ),
    ),
}
