"""Chat models and embeddings behind Ollama's own API."""

from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import Any

import httpx
import ollama
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_ollama import ChatOllama, OllamaEmbeddings
from pydantic import Field, ValidationError

from course_utils.errors import CourseError, ProviderError
from course_utils.live import addresses
from course_utils.live.access import NO_KEY, OLLAMA_URL, Access, ollama_access
from course_utils.live.failures import Endpoint, endpoint_at, explained
from course_utils.live.guard import Guarded
from course_utils.live.options import (
    model_options,
    step_limit,
    structured_output_method,
    time_limit,
)
from course_utils.pasting import shell_line, with_variable

PROBE_SECONDS = 3
CONTEXT_TOKENS = 8192  # Ollama's usual 4096 is about the size of lesson 11's request alone
REQUEST_FIELDS = ("think", "keep_alive", "truncate", "shift")  # the rest go under "options"


class CourseChatOllama(Guarded, ChatOllama):
    """Ollama always streams, so the time limit is kept between the pieces of a reply."""

    client_kwargs: dict | None = Field(default=None, repr=False)  # it holds the key

    def _create_chat_stream(self, *args: Any, **options: Any) -> Iterator[Any]:
        deadline = monotonic() + self.endpoint.seconds
        for piece in super()._create_chat_stream(*args, **options):
            if monotonic() > deadline:
                raise TimeoutError
            yield piece

    async def _acreate_chat_stream(self, *args: Any, **options: Any) -> AsyncIterator[Any]:
        deadline = monotonic() + self.endpoint.seconds
        async for piece in super()._acreate_chat_stream(*args, **options):
            if monotonic() > deadline:
                raise TimeoutError
            yield piece


class CourseOllamaEmbeddings(OllamaEmbeddings):
    endpoint: Endpoint = Field(exclude=True)
    client_kwargs: dict | None = Field(default=None, repr=False)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        with explained(self.endpoint):
            return super().embed_documents(texts)

    async def aembed_documents(self, texts: list[str]) -> list[list[float]]:
        with explained(self.endpoint):
            return await super().aembed_documents(texts)


def ollama_chat_model(model: str) -> BaseChatModel:
    fields = _request_fields()
    chat = CourseChatOllama(
        **_connection(model, "COURSE_MODEL"),
        num_ctx=fields["options"].pop("num_ctx", CONTEXT_TOKENS),
        max_steps=step_limit(),
        structured_output=structured_output_method("json_schema"),  # it ignores `tool_choice`
        metadata={"course_model": f"ollama:{model}"},
    )
    # Neither library has an argument for `truncate`, nor for all of Ollama's options.
    clients: tuple[Any, ...] = (chat._client, chat._async_client)
    for client in clients:
        client._request = partial(_request_with, fields, client._request)
    return chat


def ollama_embeddings(model: str) -> Embeddings:
    return CourseOllamaEmbeddings(**_connection(model, "COURSE_EMBEDDINGS"))


def _request_fields() -> dict[str, Any]:
    given = model_options()
    if isinstance(given.get("options"), dict):
        given |= given.pop("options")
    fields = {name: given.pop(name) for name in REQUEST_FIELDS if name in given}
    try:
        options = ollama.Options.model_validate(given, extra="forbid")
    except ValidationError as error:
        name = error.errors()[0]["loc"][0]
        raise CourseError(
            f"Ollama does not take {name}={given[str(name)]!r}: correct COURSE_MODEL_OPTIONS, "
            'as in {"think": false, "num_ctx": 16384}.'
        ) from None
    # Left to itself, Ollama silently drops the start of a long prompt, memories and all.
    return {"truncate": False, **fields, "options": options.model_dump(exclude_none=True)}


def _request_with(
    fields: dict[str, Any], request: Callable[..., Any], *args: Any, json: Any, **options: Any
) -> Any:
    body = json | fields | {"options": json.get("options", {}) | fields["options"]}
    return request(*args, json=body, **options)


def _connection(model: str, setting: str) -> dict[str, Any]:
    """The arguments that reach the model, once Ollama is known to have it."""
    access = ollama_access()
    cures = {
        "stopped": f"start it with `{_command(access, 'serve')}`, or correct {access.url_setting}",
        "model": f"run `{_command(access, 'pull', model)}`, or correct its name in {setting}",
        "path": f"correct {access.url_setting}, which has no /v1 at its end",
        "key": f"run `{_command(access, 'signin')}`, or put this server's key in "
        f"{access.key_setting}",
    }
    if setting == "COURSE_MODEL":
        cures["too long"] = (
            "send less, as in a new thread, or raise num_ctx in COURSE_MODEL_OPTIONS"
        )
    seconds = time_limit(self_run=addresses.is_self_run(access.url))
    endpoint = endpoint_at(access, model, setting, seconds, cures)
    endpoint = replace(endpoint, address=f"Ollama at {endpoint.address}")
    url, client = addresses.shown(access.url), _client_arguments(access)

    probing = {**endpoint.cures, "silent": cures["stopped"]}
    probe = replace(endpoint, seconds=min(seconds, PROBE_SECONDS), cures=probing)
    try:
        with explained(probe), ollama.Client(url, timeout=probe.seconds, **client) as asked:
            asked.show(model)
    except ProviderError as error:
        raise CourseError(str(error)) from None
    client["timeout"] = seconds
    return {
        "model": model,
        "base_url": url,
        "client_kwargs": client,
        # A connection dies with its event loop, and each `asyncio.run` has a new one.
        "async_client_kwargs": {"limits": httpx.Limits(max_keepalive_connections=0)},
        "endpoint": endpoint,
    }


def _command(access: Access, *words: str) -> str:
    """Ollama's own command does not read `.env`, so it is told an address that is not its usual."""
    line, url = shell_line("ollama", *words), addresses.shown(access.url)
    return line if url == OLLAMA_URL else with_variable("OLLAMA_HOST", url, line)


def _client_arguments(access: Access) -> dict[str, Any]:
    # A proxy cannot reach this machine's servers.
    arguments: dict[str, Any] = {"trust_env": not addresses.is_this_machine(access.url)}
    if login := addresses.login(access.url):
        arguments["auth"] = login
    if access.key != NO_KEY or not access.ambient:
        arguments["headers"] = {"authorization": f"Bearer {access.key}"}
    return arguments
