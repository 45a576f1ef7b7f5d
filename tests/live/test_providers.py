"""Each provider works with no options, under the rules that it has today."""

import asyncio
import operator
from functools import reduce

import pytest
from langchain.agents import create_agent
from langchain_core.exceptions import OutputParserException
from langgraph.store.memory import InMemoryStore
from pydantic import BaseModel, ValidationError

from benchmarks.everyday import SHAPES
from course_utils import BundledEmbeddings, get_chat_model, get_embeddings
from course_utils.errors import ProviderError
from course_utils.live.compatible import chat_completions_model
from tests.support.chat_server import chat_server
from tests.support.providers import KEY, SETTINGS, selected

TOOLS = SHAPES["key and value"]
every_provider = pytest.mark.parametrize("provider", SETTINGS)
streamed_or_not = pytest.mark.parametrize("stream", [False, True])


class Found(BaseModel):
    """Facts about the user."""

    facts: list[str]


def remembers(stream):
    agent = create_agent(get_chat_model(), TOOLS, store=InMemoryStore())
    modes = ["values", "messages"] if stream else ["values"]
    for text in ("My tailor is Фёдор and I live in Graz", "Who is my tailor?"):
        steps = agent.stream({"messages": text}, stream_mode=modes)
        state = [value for mode, value in steps if mode == "values"][-1]
    return "Фёдор" in state["messages"][-1].text


def extracted(stream, **options):
    # A playground streams every call that its graph makes.
    model = get_chat_model().model_copy(update={"streaming": True} if stream else {})
    return model.with_structured_output(Found, **options).invoke("I keep bees")


@every_provider
@streamed_or_not
def test_an_agent_remembers(provider, stream):
    with selected(provider) as server:
        assert remembers(stream)
    assert server.rejected == []


@every_provider
def test_a_reply_arrives_in_pieces_and_asynchronously(provider):
    async def ask(model, text):
        return await model.ainvoke(text), [piece async for piece in model.astream(text)]

    with selected(provider):
        whole, pieces = asyncio.run(ask(get_chat_model(), "I live in Graz. Where do I live?"))
    assert len([piece for piece in pieces if piece.text]) > 1
    assert reduce(operator.add, pieces).text == whole.text
    assert whole.text.endswith("You live in Graz.")


@every_provider
@streamed_or_not
@pytest.mark.filterwarnings("error::UserWarning")
def test_structured_output_uses_a_method_that_is_honoured(provider, stream):
    with selected(provider, "unhelpful"):
        assert extracted(stream) == Found(facts=[])
    with selected(provider):
        assert extracted(stream) == Found(facts=["I keep bees"])


@pytest.mark.parametrize("provider", ["openai", "deepseek", "dashscope"])
def test_a_forced_call_can_still_be_asked_for(provider):
    with selected(provider):
        assert extracted(False, method="function_calling") == Found(facts=["I keep bees"])


@pytest.mark.parametrize("provider", ["llama.cpp", "ollama"])
def test_a_setting_chooses_the_method_even_where_it_is_ignored(provider):
    with selected(provider, "unhelpful", COURSE_STRUCTURED_OUTPUT="Function_Calling"):
        assert extracted(False) is None


@pytest.mark.parametrize("provider", ["openai", "deepseek", "llama.cpp", "ollama"])
@pytest.mark.parametrize("style", ["sloppy", "cut off"])
@streamed_or_not
def test_a_reply_that_does_not_fit_raises_what_the_lessons_catch(provider, style, stream):
    with selected(provider, style), pytest.raises((OutputParserException, ValidationError)):
        extracted(stream)


@pytest.mark.parametrize(
    ("provider", "on"),
    [("deepseek", '{"thinking": {"type": "enabled"}}'), ("dashscope", '{"enable_thinking": true}')],
)
@streamed_or_not
def test_thinking_can_be_turned_on(provider, on, stream):
    with selected(provider, COURSE_MODEL_OPTIONS=on) as server:
        assert remembers(stream)
        assert "reasoning_content" in server.requests[-1]["messages"][-2]
        assert extracted(stream) == Found(facts=["I keep bees"])


def test_a_thinking_model_at_an_unknown_address_is_cured_as_the_error_says():
    elsewhere = {"OPENAI_BASE_URL": "https://gateway.example"}
    with selected("deepseek", **elsewhere):
        assert remembers(False)
        with pytest.raises(ProviderError, match=r"turn thinking off .* COURSE_MODEL_OPTIONS"):
            extracted(False)
    with selected("deepseek", **elsewhere, COURSE_MODEL_OPTIONS='{"thinking":{"type":"disabled"}}'):
        assert extracted(False)


def test_a_refused_method_names_the_setting():
    with (
        selected("deepseek", OPENAI_BASE_URL="http://127.0.0.1:4000"),
        pytest.raises(ProviderError, match="COURSE_STRUCTURED_OUTPUT=function_calling"),
    ):
        extracted(False)


def test_openai_is_asked_to_keep_nothing():
    with selected("openai") as server:
        get_chat_model().invoke("Hello")
    assert server.requests[0]["store"] is False


def test_ollama_reads_more_than_its_usual_context_and_drops_nothing():
    with selected("ollama") as server:
        get_chat_model().invoke("word " * 5000)
        assert server.rejected == []
        with pytest.raises(ProviderError, match="raise num_ctx in COURSE_MODEL_OPTIONS"):
            get_chat_model().invoke("word " * 10_000)
    with selected("ollama", COURSE_MODEL_OPTIONS='{"num_ctx": 16384}'):
        assert get_chat_model().invoke("word " * 10_000).text


@pytest.mark.parametrize(("provider", "requests"), [("dashscope", 3), ("openai", 1), ("ollama", 1)])
def test_embeddings_go_in_batches_that_are_accepted(provider, requests):
    texts = [f"note {number}" for number in range(25)]
    with selected(provider) as server:
        vectors = get_embeddings().embed_documents(texts)
    assert sum("input" in request for request in server.requests) == requests
    assert vectors == BundledEmbeddings().embed_documents(texts)


@pytest.mark.parametrize(
    ("provider", "label"),
    [
        ("openai", SETTINGS["openai"]["COURSE_MODEL"]),
        ("ollama", SETTINGS["ollama"]["COURSE_MODEL"]),
        ("openrouter", "openai:some-model at openrouter.ai"),
    ],
)
def test_a_model_has_a_label_and_shows_no_key(provider, label):
    with selected(provider, OLLAMA_API_KEY=KEY):
        model = get_chat_model()
    assert model.metadata["course_model"] == label
    assert KEY not in repr(model)


@pytest.mark.parametrize("provider", ["local", "ollama"])
def test_one_model_serves_one_event_loop_after_another(provider, monkeypatch):
    keeps_connections_open = "HTTP/1.1"
    monkeypatch.setattr(
        "tests.support.chat_server._Handler.protocol_version", keeps_connections_open
    )
    with chat_server(provider="ollama" if provider == "ollama" else "any") as server:
        if provider == "local":
            address = {"base_url": server.base_url, "api_key": KEY}
            model = chat_completions_model("m", label="local", max_retries=0, **address)
        else:
            monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{server.port}")
            monkeypatch.setenv("COURSE_MODEL", SETTINGS["ollama"]["COURSE_MODEL"])
            model = get_chat_model()
        assert all(asyncio.run(model.ainvoke("Hello")).text for _ in range(3))
