"""Chat models and embeddings behind Ollama's own API."""

import json
from collections.abc import Generator
from dataclasses import replace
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
from course_utils.live.clients import Hurried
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
    client_kwargs: dict | None = Field(default=None, repr=False)  # it holds the key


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
    context_tokens = fields["options"].pop("num_ctx", CONTEXT_TOKENS)
    connection = _connection(model, "COURSE_MODEL")
    client = connection["client_kwargs"]
    client["auth"] = _Completing(fields, connection["endpoint"].seconds, client.get("auth"))
    return CourseChatOllama(
        **connection,
        num_ctx=context_tokens,
        max_steps=step_limit(),
        structured_output=structured_output_method("json_schema"),  # it ignores `tool_choice`
        metadata={"course_model": f"ollama:{model}"},
    )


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


class _Completing(httpx.Auth):
    """Adds the fields to each request, and holds its reply to a time limit.

    Neither library has an argument for `truncate`, nor for all of Ollama's options. An `Auth` is
    where httpx lets one request be sent in place of another, by sync and async clients alike.
    """

    def __init__(self, fields: dict[str, Any], seconds: float, login: Any) -> None:
        self.fields, self.seconds = fields, seconds
        self.login = httpx.BasicAuth(*login) if login else httpx.Auth()

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        deadline = monotonic() + self.seconds
        body = json.loads(request.content)
        body |= self.fields | {"options": body.get("options", {}) | self.fields["options"]}
        headers = request.headers.copy()
        del headers["Content-Length"]
        completed = httpx.Request(
            request.method, request.url, headers=headers, json=body, extensions=request.extensions
        )
        response = yield next(self.login.auth_flow(completed))
        # Ollama always streams, so the time limit is kept between the pieces of a reply.
        response.stream = _Body(response.stream, deadline)


class _Body(Hurried, httpx.SyncByteStream, httpx.AsyncByteStream):
    pass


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
