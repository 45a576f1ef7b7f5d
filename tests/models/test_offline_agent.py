"""The offline model in a real agent: it remembers only while the store does, and never breaks."""

import asyncio
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain.agents import create_agent
from langchain.agents.middleware import after_model
from langchain.tools import ToolRuntime, tool
from langgraph.store.memory import InMemoryStore
from pydantic import BaseModel, Field

from course_utils import CourseError, OfflineChatModel
from course_utils.models.rules.turn import MAX_CONTEXT, MAX_MESSAGE
from tests.support.memory_tools import play, schema


@dataclass
class Caller:
    user: str
    drawer: str = "main"


class Card(BaseModel):
    city: str | None = None


def home(runtime):
    return (runtime.context.drawer, runtime.context.user)


@tool
def keep_pair(heading: str, body: str, runtime: ToolRuntime[Caller]) -> str:
    """Keep a fact about the user."""
    runtime.store.put(home(runtime), heading, {heading: body})
    return "ok"


@tool
def keep_line(line: str, runtime: ToolRuntime[Caller]) -> str:
    """Keep a fact about the user."""
    runtime.store.put(home(runtime), "line", {"text": line})
    return "ok"


@tool
def keep_card(card: Card, runtime: ToolRuntime[Caller]) -> str:
    """Keep the user's details."""
    runtime.store.put(home(runtime), "card", card.model_dump())
    return "ok"


@tool
def everything(runtime: ToolRuntime[Caller]) -> list:
    """List what is known about the user."""
    return [item.value for item in runtime.store.search(home(runtime))]


def invoke(agent, text, caller):
    return agent.invoke({"messages": text}, context=caller)["messages"][-1].text


def ainvoke(agent, text, caller):
    return asyncio.run(agent.ainvoke({"messages": text}, context=caller))["messages"][-1].text


def stream(agent, text, caller):
    parts = agent.stream({"messages": text}, context=caller, stream_mode="messages")
    return "".join(message.text for message, _ in parts if message.type != "tool")


def astream(agent, text, caller):
    async def collect():
        parts = agent.astream({"messages": text}, context=caller, stream_mode="messages")
        return "".join([message.text async for message, _ in parts if message.type != "tool"])

    return asyncio.run(collect())


@pytest.mark.parametrize("run", [invoke, ainvoke, stream, astream])
@pytest.mark.parametrize("writer", [keep_pair, keep_line, keep_card])
@pytest.mark.parametrize("city", ["Graz", "Нижний Новгород", "成都"])
def test_it_remembers_only_through_the_store(run, writer, city):
    store = InMemoryStore()
    agent = create_agent(
        OfflineChatModel(), [writer, everything], context_schema=Caller, store=store
    )
    assert run(agent, f"I live in {city}", Caller("bo")) == f"Saved. You live in {city}."
    assert run(agent, "Where do I live?", Caller("bo")) == f"You live in {city}."

    assert run(agent, "Where do I live?", Caller("mo")) == "I don't know."
    assert run(agent, "Where do I live?", Caller("bo", drawer="other")) == "I don't know."
    [item] = store.search(("main",))
    store.delete(item.namespace, item.key)
    assert run(agent, "Where do I live?", Caller("bo")) == "I don't know."


def test_a_call_that_middleware_edits_is_not_made_again():
    @after_model
    def shout(state, runtime):
        for call in state["messages"][-1].tool_calls:
            call["args"]["line"] = call["args"]["line"].upper()

    agent = create_agent(
        OfflineChatModel(),
        [keep_line],
        middleware=[shout],
        context_schema=Caller,
        store=InMemoryStore(),
    )
    messages = agent.invoke({"messages": "I keep bees"}, context=Caller("bo"))["messages"]
    assert [message.type for message in messages] == ["human", "ai", "tool", "ai"]


class Pair(BaseModel):
    key: str
    value: str


class Pairs(BaseModel):
    items: list[Pair]


class Lines(BaseModel):
    facts: list[str]


@pytest.mark.parametrize(
    "prompt",
    [
        lambda text: text,
        lambda text: [("system", "List the facts. My example is wrong."), ("human", text)],
        lambda text: f"Extract the facts that are worth keeping.\n\nMessage: {text}",
        lambda text: f"Extract facts from this:\nuser: {text}\nassistant: I live to serve.",
    ],
)
def test_it_extracts_facts(prompt):
    def extract(shape, text):
        return OfflineChatModel().with_structured_output(shape).invoke(prompt(text))

    text = "I live in Graz and I like jam. Who are you?"
    assert extract(Lines, text).facts == ["I live in Graz", "I like jam"]
    assert [pair.value for pair in extract(Pairs, text).items] == ["Graz", "jam"]
    assert extract(Card, text) == Card(city="Graz")
    assert extract(Lines, "Where do I live?").facts == extract(Pairs, "Thanks!").items == []


def test_a_response_format_comes_after_the_tools():
    class Reply(BaseModel):
        answer: str

    store = InMemoryStore()
    store.put(("main", "bo"), "card", {"city": "Graz"})
    agent = create_agent(
        OfflineChatModel(), [everything], context_schema=Caller, store=store, response_format=Reply
    )
    result = agent.invoke({"messages": "Where do I live?"}, context=Caller("bo"))
    assert result["structured_response"] == Reply(answer="You live in Graz.")


def test_a_response_format_that_it_cannot_fill_stops_the_agent():
    class Ticket(BaseModel):
        serial: str = Field(pattern=r"^T\d+$")

    with pytest.raises(CourseError, match="cannot fill Ticket"):
        create_agent(OfflineChatModel(), response_format=Ticket).invoke({"messages": "hi"})


PIECES = (
    "I|my|My sister|is|am|'s|and|,|.|?|:|\n|- |remember|forget|Research|what|where do I|live in"
    "|like|name|Ana|7|not set|keys:|{|}|[|]|'a'|\"value\"|<rules>|the user|a-b|李|_|=|called|a"
)
TEXT = st.text(max_size=60) | st.lists(st.sampled_from(PIECES.split("|")), max_size=12).map(
    " ".join
)
NAMES = st.sampled_from(
    ["key", "value", "text", "query", "name", "age", "category", "id", "x", "_"]
)
FIELD = st.recursive(
    st.sampled_from(["string", "integer", "boolean", "array", "object", ["string", "null"]]).map(
        lambda kind: {"type": kind}
    )
    | st.sampled_from([{}, {"enum": []}, {"enum": [1, "a"]}, {"$ref": "#"}, {"$ref": "#/none"}]),
    lambda inner: (
        st.builds(lambda items: {"type": "array", "items": items}, inner)
        | st.builds(lambda each: {"anyOf": each}, st.lists(inner, max_size=2))
        | st.builds(lambda f: {"type": "object", "properties": f}, st.dictionaries(NAMES, inner))
    ),
    max_leaves=3,
)
TOOL_NAMES = "save_fact get_fact search_notes forget_fact list_keys search_docs read_doc"
TOOLS = st.dictionaries(
    st.sampled_from(TOOL_NAMES.split()), st.dictionaries(NAMES, FIELD, max_size=3), min_size=2
).map(lambda tools: [schema(name, "", **fields) for name, fields in tools.items()])
OPENING = st.sampled_from(["", "I like ", "What is my ", "Forget my ", "Research "])


@settings(max_examples=150, deadline=None)
@given(OPENING, TEXT, TOOLS, TEXT, TEXT)
def test_nothing_makes_it_raise_or_loop(opening, text, tools, result, system):
    assert play(opening + text, tools, result, system)[1]
    with suppress(CourseError):  # a refusal
        assert OfflineChatModel().bind_tools(tools, tool_choice="any").invoke(text).tool_calls


@pytest.mark.parametrize(
    "piece", ["a", "my ", "I like x and ", "[", "{'a':", "a: ", "no ", " ", "<rule"]
)
def test_long_input_gets_a_reply(piece):
    reader = schema("get_fact", "", key=str)
    long = piece * MAX_CONTEXT
    assert play("Who is my aunt?", [reader], long, system=long)[1]
    assert play(long[:MAX_MESSAGE], [reader])[1]
    assert "at most 4,000 characters" in play(long, [reader])[1]


def test_it_imports_no_heavy_package():
    code = "import sys, course_utils; course_utils.OfflineChatModel(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"numpy", "wordllama", "openai", "langgraph"} & set(loaded.stdout.split())
