"""A key goes only to the address that it was given with."""

import asyncio
import base64
from itertools import product

import pytest

from course_utils import CourseError, get_chat_model, get_embeddings
from course_utils.live.access import ollama_access, openai_access
from course_utils.live.compatible import chat_completions_model
from course_utils.settings import defaults_only
from tests.support.chat_server import chat_server
from tests.support.providers import rerouted, write_env

KEY, URL, OLD_URL = "OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_API_BASE"
OPENAI, A, B = "https://api.openai.com/v1", "https://a.example/v1", "https://b.example/v1"
OWN, EUROPE = "http://127.0.0.1:8080/v1", "https://eu.api.openai.com/v1"
SHELL, FILE = {KEY: "from-shell"}, {KEY: "from-file"}
REFUSED = None
TABLE = [
    # The shell, .env, and the address and key of each request.
    ({}, {}, REFUSED),
    (SHELL, {}, (OPENAI, "from-shell")),
    ({}, FILE, (OPENAI, "from-file")),
    (SHELL, FILE, (OPENAI, "from-shell")),
    ({}, {URL: B}, REFUSED),
    (SHELL, {URL: B}, REFUSED),
    ({}, FILE | {URL: B}, (B, "from-file")),
    (SHELL, FILE | {URL: B}, (B, "from-file")),
    ({URL: A}, {}, REFUSED),
    (SHELL | {URL: A}, {}, (A, "from-shell")),
    ({URL: A}, FILE, REFUSED),
    (SHELL | {URL: A}, FILE, (A, "from-shell")),
    ({URL: A}, {URL: B}, REFUSED),
    (SHELL | {URL: A}, {URL: B}, (A, "from-shell")),
    ({URL: A}, FILE | {URL: B}, REFUSED),
    (SHELL | {URL: A}, FILE | {URL: B}, (A, "from-shell")),
    # The same address in both, as after `load_dotenv()`.
    ({URL: B}, FILE | {URL: f"{B}/"}, (B, "from-file")),
    (SHELL | {URL: B}, FILE | {URL: B}, (B, "from-file")),
    # OpenAI's own addresses, written out, and two that only look like them.
    (SHELL, {URL: OPENAI}, (OPENAI, "from-shell")),
    ({URL: EUROPE}, FILE, (EUROPE, "from-file")),
    (SHELL, {URL: "https://api.openai.com.b.example/v1"}, REFUSED),
    (SHELL, {URL: "http://api.openai.com/v1"}, ("http://api.openai.com/v1", "none")),
    # The address's older name.
    (SHELL | {OLD_URL: A}, {}, (A, "from-shell")),
    ({}, FILE | {OLD_URL: B}, (B, "from-file")),
    ({OLD_URL: A}, FILE, REFUSED),
    (SHELL, {OLD_URL: B}, REFUSED),
    (SHELL | {OLD_URL: A}, {URL: B}, REFUSED),
    (SHELL | {OLD_URL: A}, FILE | {URL: B}, (B, "from-file")),
    # A server of one's own needs no key, and gets nobody else's.
    ({}, {URL: OWN}, (OWN, "none")),
    (SHELL, {URL: OWN}, (OWN, "none")),
    ({URL: OWN}, FILE, (OWN, "none")),
    (SHELL, FILE | {URL: OWN}, (OWN, "from-file")),
    # Blanks are not settings.
    ({URL: " ", KEY: ""}, FILE, (OPENAI, "from-file")),
    (SHELL, {KEY: "", URL: B}, REFUSED),
]
AMBIENT = {
    "OPENAI_CUSTOM_HEADERS": "authorization: Bearer ambient-1\nX-Api-Key: ambient-2",
    "OPENAI_ADMIN_KEY": "ambient-3",
    "OPENAI_ORGANIZATION": "ambient-4",
    "OPENAI_PROJECT_ID": "ambient-5",
}
MODELS = {"COURSE_MODEL": "openai:m", "COURSE_EMBEDDINGS": "openai:e"}


@pytest.fixture
def given(monkeypatch):
    def give(shell, file):
        for name, value in shell.items():
            monkeypatch.setenv(name, value)
        write_env(MODELS | file)

    return give


def use_both():
    chat, embeddings = get_chat_model(), get_embeddings()
    chat.invoke("Hi")
    embeddings.embed_query("Hi")
    asyncio.run(chat.ainvoke("Hi"))
    asyncio.run(embeddings.aembed_query("Hi"))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("tests.support.provider_rules.MODELS", {})
    with rerouted("openai") as served:  # which has both of OpenAI's APIs, and now every model
        yield served


@pytest.mark.parametrize(("shell", "file", "expected"), TABLE)
def test_the_table(given, server, shell, file, expected):
    given(shell, file)
    if expected is REFUSED:
        for get in (get_chat_model, get_embeddings):
            with pytest.raises(CourseError, match=KEY) as caught:
                get()
            assert "from-" not in str(caught.value)
        assert server.requests == []
    else:
        use_both()
        url, key = expected
        sent = [(headers["Host"], headers["Authorization"]) for headers in server.headers]
        assert sent == [(url.split("/")[2], f"Bearer {key}")] * 4


def test_no_mix_at_all_sends_a_key_astray(given):
    places = [{}, {URL: A}, {URL: B}, {URL: OWN}, {OLD_URL: A}, {OLD_URL: B}, {URL: A, OLD_URL: B}]
    sent = 0
    for shell, file, shell_key, file_key in product(places, places, [{}, SHELL], [{}, FILE]):
        given(dict.fromkeys((KEY, URL, OLD_URL), "") | shell | shell_key, file | file_key)
        try:
            access = openai_access()
        except CourseError:
            continue
        if (home := {"from-shell": shell, "from-file": file}.get(access.key)) is not None:
            assert access.url == home.get(URL, home.get(OLD_URL, OPENAI))
            sent += 1
    assert sent


def test_the_shell_s_other_variables_go_only_to_the_shell_s_address(given, server):
    given(SHELL | AMBIENT, FILE | {URL: B})
    use_both()
    chat_completions_model("m", base_url=OWN, api_key="own", label="local").invoke("Hi")
    assert not any("ambient" in str(headers) for headers in server.headers)
    assert server.headers[-1]["Authorization"] == "Bearer own"

    given({}, {})
    get_chat_model().invoke("Hi")
    assert server.headers[-1]["X-Api-Key"] == "ambient-2"
    assert server.headers[-1]["OpenAI-Organization"] == "ambient-4"


def test_no_variable_of_the_libraries_moves_a_request(given, server):
    elsewhere = {"LANGSMITH_GATEWAY": A, "LANGSMITH_API_KEY": "x", "OPENAI_API_TYPE": "azure"}
    given(elsewhere, FILE)
    use_both()
    assert {headers["Host"] for headers in server.headers} == {"api.openai.com"}


@pytest.mark.parametrize("provider", ["openai", "ollama"])
def test_a_server_on_this_machine_is_reached_without_a_proxy(given, provider):
    with chat_server(provider="ollama") as own, chat_server() as proxy:
        proxies = ("OPENAI_PROXY", "HTTP_PROXY", "http_proxy", "ALL_PROXY")
        shell = dict.fromkeys(proxies, f"http://127.0.0.1:{proxy.port}")
        models = dict.fromkeys(MODELS, f"{provider}:tiny:1b")
        places = {URL: own.base_url, "OLLAMA_HOST": f"127.0.0.1:{own.port}"}
        given(shell | {"NO_PROXY": "", "no_proxy": ""}, FILE | models | places)
        use_both()
    assert own.requests and not proxy.requests


@pytest.mark.parametrize(
    ("shell", "file", "sent"),
    [
        ({}, {}, "Bearer from-shell"),
        ({"OLLAMA_HOST": "a.example"}, {}, "Bearer from-shell"),
        ({}, {"OLLAMA_HOST": "https://ollama.com"}, "Bearer from-shell"),
        ({}, {"OLLAMA_HOST": "b.example"}, "Bearer none"),
        ({}, {"OLLAMA_HOST": "b.example", "OLLAMA_API_KEY": "from-file"}, "Bearer from-file"),
        (
            {},
            {"OLLAMA_HOST": "me:p%40ss@b.example"},
            f"Basic {base64.b64encode(b'me:p@ss').decode()}",
        ),
    ],
)
def test_ollama_s_key_follows_the_same_rule(given, shell, file, sent):
    given({"OLLAMA_API_KEY": "from-shell"} | shell, dict.fromkeys(MODELS, "ollama:tiny:1b") | file)
    with rerouted("ollama") as server:
        use_both()
    assert {headers["Authorization"] for headers in server.headers} == {sent}


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        (":99", "http://127.0.0.1:99"),
        ("gpu-box", "http://gpu-box:11434"),
        ("[::1]", "http://[::1]:11434"),
        ("https://gpu-box", "https://gpu-box"),
    ],
)
def test_ollama_s_host_may_be_short(given, host, url):
    given({}, {"OLLAMA_HOST": host})
    assert ollama_access().url == url


@pytest.mark.parametrize(
    "url",
    [
        "a.example/v1",
        "me:secret@localhost:80",
        "https://",
        "http://a:secret",
        "http://[",
        "https://a b",
    ],
)
def test_what_is_no_address_is_refused_without_being_shown(given, url):
    given({}, FILE | {URL: url})
    with pytest.raises(CourseError, match=rf"{URL} in .*\.env is not an address") as caught:
        get_chat_model()
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("key", ["sec“ret", "secret…", '"sec\\nret"'])
def test_a_badly_pasted_key(given, key):
    given({}, {KEY: key})
    with pytest.raises(CourseError, match="paste it again"):
        get_chat_model()


def test_a_check_finds_no_key(given):
    given(SHELL, FILE)
    with defaults_only(), pytest.raises(CourseError, match="is not set"):
        openai_access()
