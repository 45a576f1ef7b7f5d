import socket
from pathlib import Path

import pytest

from course_utils import (
    CourseError,
    OfflineChatModel,
    ScriptedChatModel,
    get_chat_model,
    get_embeddings,
    scripted_when_offline,
)
from course_utils.models.choice import is_paid
from tests.support.chat_server import chat_server

either = pytest.mark.parametrize(
    ("name", "get"), [("COURSE_MODEL", get_chat_model), ("COURSE_EMBEDDINGS", get_embeddings)]
)


def refusal(get):
    with pytest.raises(CourseError) as error:
        get()
    (sentence,) = error.value._render_traceback_()
    assert "\n" not in sentence and ". " not in sentence
    return sentence


@pytest.fixture
def ollama(monkeypatch):
    with chat_server(provider="ollama") as server:
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{server.port}")
        yield


def test_a_key_alone_changes_nothing(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-a-real-key")
    assert isinstance(get_chat_model(), OfflineChatModel)
    assert isinstance(scripted_when_offline("Hello."), ScriptedChatModel)


@either
@pytest.mark.parametrize("value", ["a-model", "openai", "openai:", ":x", "nobody:model"])
def test_an_unknown_value_names_the_setting_and_the_valid_forms(monkeypatch, name, get, value):
    monkeypatch.setenv(name, value)
    sentence = refusal(get)
    assert name in sentence and "openai:MODEL or ollama:MODEL" in sentence


@either
def test_a_missing_key(monkeypatch, name, get):
    monkeypatch.setenv(name, "openai:some-model")
    assert "OPENAI_API_KEY is not set" in refusal(get)


@either
def test_a_stopped_ollama(monkeypatch, name, get):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv(name, "ollama:tiny:1b")
        assert " ollama serve`" in refusal(get)


@either
def test_an_ollama_model_must_be_pulled(monkeypatch, ollama, name, get):
    monkeypatch.setenv(name, "ollama:other")
    assert " ollama pull other`" in refusal(get)
    monkeypatch.setenv(name, "Ollama: tiny:1b")
    assert get().model == "tiny:1b"


def test_an_edited_env_file_takes_effect_on_the_next_call():
    assert isinstance(get_chat_model(), OfflineChatModel)
    with chat_server() as server:
        Path(".env").write_text(
            f"COURSE_MODEL=openai:some-model\nOPENAI_API_KEY=x\nOPENAI_BASE_URL={server.base_url}"
        )
        get_chat_model().invoke("Hello")
        scripted_when_offline("unused").invoke("Hello")
    assert [request["model"] for request in server.requests] == ["some-model"] * 2
    Path(".env").write_text("COURSE_MODEL=Offline")
    assert isinstance(get_chat_model(), OfflineChatModel)


@pytest.mark.parametrize(
    ("settings", "paid"),
    [
        ("", False),
        ("OPENAI_API_KEY=x", False),
        ("COURSE_MODEL=Offline", False),
        ("COURSE_MODEL=local", False),
        ("COURSE_MODEL=Local : some/repo", False),
        ("COURSE_MODEL=ollama:tiny:1b", False),
        ("COURSE_MODEL=ollama:big:120b-cloud", True),
        ("COURSE_MODEL=ollama:big\nOLLAMA_HOST=https://ollama.com", True),
        ("COURSE_MODEL=openai:m", True),
        ("COURSE_MODEL=openai:m\nOPENAI_BASE_URL=http://127.0.0.1:1/v1", True),  # maybe a gateway
        ("COURSE_MODEL=anthropic:m", True),
    ],
)
def test_which_models_may_cost_money(settings, paid):
    Path(".env").write_text(settings)
    assert is_paid() is paid


def test_local_is_given_what_follows_it(monkeypatch):
    monkeypatch.setattr("course_utils.local.chat.local_chat_model", lambda source: [source])
    for value, source in [("LOCAL", ""), (r"local: C:\Models\a.gguf", r"C:\Models\a.gguf")]:
        monkeypatch.setenv("COURSE_MODEL", value)
        assert get_chat_model() == [source]
