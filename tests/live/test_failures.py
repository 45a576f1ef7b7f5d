"""A failed call is one short line with the address and the setting, however it was made."""

import asyncio
import pickle
import socket
import traceback

import nbformat
import openai
import pytest
from langchain_core.exceptions import ContextOverflowError, ModelAuthenticationError

from course_utils import CourseError, get_chat_model, get_embeddings
from course_utils.errors import ProviderError
from course_utils.live.compatible import chat_completions_model
from drivers.notebooks import run
from tests.support.chat_server import chat_server
from tests.support.notebooks import network_cut_off
from tests.support.providers import KEY, SETTINGS, selected, write_env


async def drain(pieces):
    return [piece async for piece in pieces]


CALLS = {
    "invoke": (get_chat_model, lambda model: model.invoke("Hi")),
    "ainvoke": (get_chat_model, lambda model: asyncio.run(model.ainvoke("Hi"))),
    "stream": (get_chat_model, lambda model: list(model.stream("Hi"))),
    "astream": (get_chat_model, lambda model: asyncio.run(drain(model.astream("Hi")))),
    "structured": (
        get_chat_model,
        lambda m: m.with_structured_output(openai.BaseModel).invoke("Hi"),
    ),
    "embed": (get_embeddings, lambda model: model.embed_query("Hi")),
    "aembed": (get_embeddings, lambda model: asyncio.run(model.aembed_query("Hi"))),
}
ADDRESSES = {
    "openai": "https://api.openai.com/v1",
    "openrouter": "https://openrouter.ai/api/v1",  # whose failures have status 200
    "ollama": "http://127.0.0.1:11434",
}
FAULTS = [
    ((402, "Insufficient Balance"), "add credit"),
    ((429, "You exceeded your current quota (insufficient_quota)."), "add credit"),
    ((429, "Slow down."), "wait a minute"),
    ((400, "This model's maximum context length is 9 tokens."), "send less"),
    ((400, "Please pass a valid API key"), "did not accept the key"),
    ((403, "Not in your region."), "_API_KEY"),
    ((500, "Oops.\n" * 999), "try again later"),
]
every_call = pytest.mark.parametrize("call", CALLS)


def failure(use, model):
    with pytest.raises(ProviderError) as caught:
        use(model)
    (sentence,) = caught.value._render_traceback_()
    assert "\n" not in sentence and len(sentence) < 600
    assert KEY[:-2] not in "".join(traceback.format_exception(caught.value))
    assert not isinstance(caught.value, ValueError)
    return sentence


@every_call
@pytest.mark.parametrize("provider", ADDRESSES)
def test_each_refusal_has_its_cure(provider, call):
    get, use = CALLS[call]
    with selected(provider) as server:
        model = get()
        for server.fault, cure in FAULTS:
            sentence = failure(use, model)
            assert ADDRESSES[provider] in sentence and cure in sentence
        server.key = "another"
        assert "did not accept the key" in (sentence := failure(use, model))
        assert ("OLLAMA" if provider == "ollama" else "OPENAI") + "_API_KEY in " in sentence


@every_call
@pytest.mark.parametrize("provider", ["openai", "ollama"])
def test_a_server_that_never_finishes_is_asked_once(provider, call, monkeypatch):
    get, use = CALLS[call]
    monkeypatch.setattr("course_utils.live.ollama.ollama.Client.show", lambda *_: None)
    # Ollama's embeddings come in one piece, with nothing before it.
    faults = ["silent"] if (provider, get) == ("ollama", get_embeddings) else ["silent", "trickle"]
    with selected(provider, COURSE_TIMEOUT="0.3") as server:
        model = get()
        for server.fault in faults:
            sentence = failure(use, model)
            assert "in 0.3 seconds" in sentence and "COURSE_TIMEOUT" in sentence
    assert len(server.requests) <= len(faults)


@every_call
def test_a_stopped_server(call, monkeypatch):
    get, use = CALLS[call]
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)
    with socket.socket() as ours:  # bound but not listening, so a connection is refused
        ours.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{ours.getsockname()[1]}/v1"
        write_env(SETTINGS["llama.cpp"] | {"OPENAI_BASE_URL": f"http://me:hunter2@{place}"})
        sentence = failure(use, get())
    assert sentence.startswith(f"http://{place} is not answering")
    assert "OPENAI_BASE_URL in " in sentence and "hunter2" not in sentence


@every_call
@pytest.mark.parametrize("provider", ["llama.cpp", "ollama"])
def test_a_server_that_stops_in_the_middle(provider, call):
    get, use = CALLS[call]
    with selected(provider) as server, pytest.MonkeyPatch.context() as patch:
        patch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)
        model = get()
        server.fault = "broken"
        assert "is not answering" in failure(use, model)


@every_call
def test_an_address_without_v1(call):
    get, use = CALLS[call]
    with selected("llama.cpp", OPENAI_BASE_URL="http://127.0.0.1:8080") as server:
        for server.fault in (None, "web page"):
            sentence = failure(use, get())
            assert "OPENAI_BASE_URL" in sentence and "ends in /v1" in sentence
            assert "some-model" not in sentence and "<" not in sentence


def test_ollama_s_address_with_v1():
    with selected("ollama", OLLAMA_HOST="127.0.0.1/v1"), pytest.raises(CourseError, match="no /v1"):
        get_chat_model()


def test_a_service_without_embeddings():
    with selected("deepseek", COURSE_EMBEDDINGS="openai:any"):
        assert "COURSE_EMBEDDINGS=bundled" in failure(CALLS["embed"][1], get_embeddings())


@every_call
@pytest.mark.parametrize("provider", ["openai", "openrouter"])
def test_an_unknown_model(provider, call):
    get, use = CALLS[call]
    name = "COURSE_MODEL" if get is get_chat_model else "COURSE_EMBEDDINGS"
    with selected(provider, **{name: "openai:missing"}):
        sentence = failure(use, get())
    assert "has no model missing" in sentence and sentence.endswith(f"its name in {name}.")


@pytest.mark.parametrize(
    ("provider", "old"), [("openai", "gpt-5-mini"), ("deepseek", "deepseek-chat")]
)
def test_a_retired_model_names_its_successor(provider, old):
    with selected(provider, COURSE_MODEL=f"openai:{old}"):
        sentence = failure(CALLS["invoke"][1], get_chat_model())
    assert f"put {SETTINGS[provider]['COURSE_MODEL']} in COURSE_MODEL" in sentence


def test_a_server_s_own_words_are_quoted_without_secrets():
    with selected("openai") as server:
        server.fault = (400, f"Bad: {KEY}, sk-proj-abc***xyz, https://me:pw@host\x1b[2J")
        sentence = failure(CALLS["invoke"][1], get_chat_model())
    assert "(Bad: ***, ***, https://***@host[2J)" in sentence


def test_code_that_catches_the_libraries_errors_still_does():
    with selected("llama.cpp") as server:
        with pytest.raises(ContextOverflowError):  # which summarising middleware acts on
            get_chat_model().invoke("word " * 9000)
        server.key = "another"
        with pytest.raises(openai.AuthenticationError) as caught:
            get_chat_model().invoke("Hi")
    assert isinstance(caught.value, ModelAuthenticationError) and caught.value.status_code == 401
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_bug_is_not_blamed_on_the_provider():
    with selected("openai"), pytest.raises(TypeError, match="tempreature"):
        get_chat_model().invoke("Hi", tempreature=0)


def test_the_course_s_own_server_is_not_cured_by_openai_s_settings():
    with chat_server(provider="llama.cpp") as server:
        model = chat_completions_model("m", base_url=server.base_url, api_key=KEY, label="local")
        assert "COURSE_LOCAL_CONTEXT" in failure(lambda m: m.invoke("word " * 9000), model)
        server.key = "another"
        assert "OPENAI" not in failure(CALLS["invoke"][1], model)


@pytest.mark.parametrize("call", ["invoke", "ainvoke", "stream", "astream"])
def test_another_provider(call, monkeypatch):
    with chat_server() as server:
        monkeypatch.setenv("COURSE_MODEL", "anthropic:some-model")
        monkeypatch.setenv("ANTHROPIC_API_URL", f"http://127.0.0.1:{server.port}")
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        server.key = "another"
        model = get_chat_model()
        assert model.metadata["course_model"] == "anthropic:some-model"
        assert "anthropic did not accept the key" in failure(CALLS[call][1], model)


SET_UP = """
from langchain.agents import create_agent
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore
from pydantic import BaseModel
from course_utils import get_chat_model, get_embeddings

class Facts(BaseModel):
    facts: list[str]

model, hello = get_chat_model(), {"messages": "Hello"}
store = InMemoryStore(index={"embed": get_embeddings(), "dims": 256})

def extract(state):
    try:
        model.with_structured_output(Facts).invoke("Hello")
    except ValueError:
        pass

def save(state):
    store.put(("ana",), "1", {"text": "Hello"})

def graph(*nodes):
    builder = StateGraph(MessagesState)
    for node in nodes:
        builder.add_node(node).add_edge(START, node.__name__)
    return builder.compile()
"""
CELLS = [
    "create_agent(model).invoke(hello)",
    "await create_agent(model).ainvoke(hello)",
    "list(create_agent(model).stream(hello, stream_mode='messages'))",
    "graph(extract).invoke(hello)",
    "await graph(extract, save).ainvoke(hello)",
    "graph(save).invoke(hello)",
]


def test_a_notebook_shows_the_sentence_alone(tmp_path):
    expected = {"tags": ["raises-exception"]}
    cells = [nbformat.v4.new_code_cell(code, metadata=expected) for code in CELLS]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SET_UP), *cells])
    with chat_server() as server, network_cut_off(tmp_path) as guard:
        server.key = "another"
        write_env(SETTINGS["llama.cpp"] | {"OPENAI_BASE_URL": server.base_url})
        run(notebook, tmp_path, guard)
    for cell in notebook.cells[1:]:
        (output,) = cell.outputs
        (line,) = output.traceback
        assert line.startswith(f"{server.base_url} did not accept the key"), cell.source
