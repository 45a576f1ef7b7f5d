import operator
from datetime import date
from functools import reduce
from typing import Literal

import httpx
import ollama
import openai
import pytest
from langchain.agents import create_agent
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_openai import ChatOpenAI, OpenAIEmbeddings
from langgraph.store.memory import InMemoryStore
from pydantic import BaseModel, Field

from benchmarks.everyday import SHAPES
from course_utils import BundledEmbeddings
from course_utils.live import names
from tests.support.chat_server import chat_server

TOOLS = SHAPES["key and value"]
STYLES = ["capable", "unhelpful"]


def client(server, model="any", **options):
    return ChatOpenAI(
        model=model,
        base_url=server.base_url,
        api_key="k",
        max_retries=0,
        stream_usage=True,
        **{"use_responses_api": False} | options,
    )


class Step(BaseModel):
    action: Literal["add", "drop"]
    target: int | None
    weight: float = Field(gt=0, lt=1)
    due: date
    next: "Step | None"


class Plan(BaseModel):
    steps: list[Step] = Field(min_length=2)
    age: int = Field(ge=40)
    reason: str = Field(min_length=3)
    urgent: bool


class Found(BaseModel):
    facts: list[str]


@pytest.mark.parametrize(("style", "remembers"), [("capable", True), ("unhelpful", False)])
def test_an_agent_runs_through_it(style, remembers):
    store = InMemoryStore()
    with chat_server(style) as server:
        agent = create_agent(client(server), TOOLS, store=store)
        agent.invoke({"messages": "My tailor is Фёдор and I live in Graz"})
        reply = agent.invoke({"messages": "Who is my tailor?"})["messages"][-1].text
    assert ("Фёдор" in reply) is remembers
    assert len(store.search(("shelf",))) == 2 * remembers
    assert len(server.requests) == (4 if remembers else 2)
    assert server.rejected == []


def test_it_streams_text_tool_calls_and_usage():
    with chat_server() as server:
        model = client(server)
        text = list(model.stream("I live in Graz. Where do I live?"))
        calls = reduce(operator.add, model.bind_tools(TOOLS).stream("I'm 31 and I live in Graz"))
    assert len(text) > 3
    assert reduce(operator.add, text).text.endswith("You live in Graz.")
    assert [call["args"]["detail"] for call in calls.tool_calls] == ["31", "Graz"]
    assert calls.usage_metadata["output_tokens"] > 0


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("method", ["json_schema", "function_calling"])
def test_structured_output_fits_its_schema(style, method):
    with chat_server(style) as server:
        model = client(server)
        plan = model.with_structured_output(Plan, method=method).invoke("I'm 30")
        found = model.with_structured_output(Found, method=method).invoke("I keep bees")
    assert len(plan.steps) == 2
    assert found.facts == (["I keep bees"] if style == "capable" else [])


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("strategy", [ToolStrategy, ProviderStrategy])
def test_an_agent_ends_with_its_response_format(style, strategy):
    with chat_server(style) as server:
        agent = create_agent(
            client(server), TOOLS, store=InMemoryStore(), response_format=strategy(Found)
        )
        found = agent.invoke({"messages": "I keep bees"})["structured_response"]
    assert found.facts == (["I keep bees"] if style == "capable" else [])


def function(name="f", strict=False, **schema):
    parameters = {"type": "object", "properties": {}} | schema
    return {
        "type": "function",
        "function": {"name": name, "parameters": parameters, "strict": strict},
    }


CALL = AIMessage("", tool_calls=[{"name": "f", "args": {}, "id": "c1"}])
RESULT = ToolMessage("ok", tool_call_id="c1")
OPTIONAL = {"properties": {"a": {"type": "string"}}, "additionalProperties": False}


@pytest.mark.parametrize(
    ("messages", "tool", "reason"),
    [
        ([], function("save note"), "Invalid name"),
        ([], function(properties={"a": {"type": "str"}}), "Invalid schema"),
        ([], function(properties={"a": {"type": "array"}}), "no 'items'"),
        ([], function(type="string"), "must be 'object'"),
        ([], function(strict=True), "additionalProperties"),
        ([], function(strict=True, **OPTIONAL), "every property"),
        ([CALL], function(), "c1"),
        ([CALL, HumanMessage("and?"), RESULT], function(), "c1"),
        ([RESULT], function(), "must answer a call"),
        ([CALL, RESULT, RESULT], function(), "must answer a call"),
    ],
)
def test_it_rejects_what_openai_rejects(messages, tool, reason):
    with chat_server() as server, pytest.raises(openai.BadRequestError, match=reason):
        client(server).invoke([HumanMessage("hi"), *messages], tools=[tool])
    assert len(server.rejected) == 1


def test_it_needs_a_key():
    with chat_server() as server:
        assert httpx.post(f"{server.base_url}/chat/completions", json={}).status_code == 401


def test_it_embeds():
    with chat_server() as server:
        embeddings = OpenAIEmbeddings(
            base_url=server.base_url, api_key="k", check_embedding_ctx_length=False
        )
        assert embeddings.embed_query("tea") == pytest.approx(
            BundledEmbeddings().embed_query("tea")
        )


# The libraries as they come fall foul of each provider's rules. tests/live has the course's cures.


@pytest.mark.parametrize(
    ("provider", "model"), [("openai", "gpt-5-mini"), ("deepseek", "deepseek-chat")]
)
def test_retired_names_are_refused(provider, model):
    with chat_server(provider=provider) as server, pytest.raises(openai.APIError, match=model):
        client(server, model).invoke("Hello")


def test_openai_takes_tools_on_the_responses_api_or_without_reasoning():
    with chat_server(provider="openai") as server:
        with pytest.raises(openai.BadRequestError, match="reasoning_effort"):
            client(server, names.OPENAI_CHAT).bind_tools(TOOLS).invoke("I live in Graz")
        for cure in ({"use_responses_api": True}, {"reasoning_effort": "none"}):
            model = client(server, names.OPENAI_CHAT, **cure).bind_tools(TOOLS)
            assert model.invoke("I live in Graz").tool_calls


def test_the_responses_api_answers_in_blocks_and_checks_a_history():
    with chat_server(provider="openai") as server:
        model = client(server, names.OPENAI_CHAT, use_responses_api=True)
        assert [block["type"] for block in model.invoke("Hi").content] == ["reasoning", "text"]
        with pytest.raises(openai.BadRequestError, match="c1"):
            model.invoke([HumanMessage("Hi"), CALL])


@pytest.mark.parametrize("provider", ["deepseek", "dashscope"])
def test_a_thinking_model_refuses_a_forced_call(provider):
    with chat_server(provider=provider) as server, pytest.raises(openai.APIError, match="Thinking"):
        client(server, names.DEEPSEEK_CHAT).bind_tools(TOOLS, tool_choice="any").invoke("Hi")


def test_deepseek_wants_its_thinking_back_and_refuses_json_schema():
    with chat_server(provider="deepseek") as server:
        model = client(server, names.DEEPSEEK_CHAT)
        with pytest.raises(openai.BadRequestError, match="reasoning_content"):
            create_agent(model, TOOLS, store=InMemoryStore()).invoke({"messages": "I live in Graz"})
        with pytest.raises(openai.BadRequestError, match="response_format"):
            model.with_structured_output(Found).invoke("Hi")


def test_dashscope_embeds_ten_texts_at_a_time():
    with chat_server(provider="dashscope") as server:
        embed = openai.OpenAI(base_url=server.base_url, api_key="k").embeddings.create
        assert len(embed(model="any", input=["tea"] * 10).data) == 10
        with pytest.raises(openai.BadRequestError, match="larger than 10"):
            embed(model="any", input=["tea"] * 11)


@pytest.mark.parametrize(
    ("provider", "honoured"), [("any", [1, 1]), ("llama.cpp", [0, 1]), ("ollama", [0, 0])]
)
def test_some_servers_ignore_a_forced_call(provider, honoured):
    with chat_server("unhelpful", provider) as server:
        model = client(server, names.OLLAMA_CHAT)
        replies = [model.bind_tools([Found], tool_choice=c).invoke("Hi") for c in ("Found", "any")]
    assert [len(reply.tool_calls) for reply in replies] == honoured


@pytest.mark.parametrize(("options", "knows"), [({}, False), ({"num_ctx": 8192}, True)])
def test_ollama_silently_drops_what_its_context_cannot_hold(options, knows):
    texts = ["I live in Graz.", "." * 20_000, "Where do I live?"]
    messages = [{"role": "user", "content": text} for text in texts]
    with chat_server(provider="ollama") as server:
        chat = ollama.Client(f"127.0.0.1:{server.port}").chat
        pieces = chat(names.OLLAMA_CHAT, messages, options=options, stream=True)
        assert ("Graz" in "".join(piece.message.content for piece in pieces)) is knows


def test_openrouter_fails_with_status_200():
    with chat_server(provider="openrouter") as server, pytest.raises(ValueError, match="valid"):
        client(server, "missing").invoke("Hi")
