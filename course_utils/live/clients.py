"""OpenAI's clients, held to one address, one key and a time limit."""

import os
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from time import monotonic
from typing import Any

import httpx2
import openai

from course_utils.live import addresses
from course_utils.live.access import Access

CONNECT_SECONDS = 10
ANSWERS = {"choices", "output", "data"}  # a reply of each of the three APIs has one of these


def openai_clients(
    access: Access, seconds: float, max_retries: int = openai.DEFAULT_MAX_RETRIES
) -> tuple[openai.OpenAI, openai.AsyncOpenAI]:
    # A proxy cannot reach this machine's servers, and would read their keys on the way.
    direct = addresses.is_this_machine(access.url)
    proxy = None if direct else os.environ.get("OPENAI_PROXY") or None
    route: dict[str, Any] = {"trust_env": not direct, "proxy": proxy}
    arguments: dict[str, Any] = {
        "base_url": access.url,
        "api_key": access.key,
        "organization": os.environ.get("OPENAI_ORG_ID") or os.environ.get("OPENAI_ORGANIZATION"),
        "timeout": httpx2.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS)),
        "max_retries": max_retries,
    }
    # A connection dies with its event loop, and each `asyncio.run` has a new one.
    unpooled = httpx2.Limits(max_keepalive_connections=0)
    clients = (
        openai.OpenAI(http_client=_Client(**route), **arguments),
        openai.AsyncOpenAI(http_client=_AsyncClient(limits=unpooled, **route), **arguments),
    )
    if not access.ambient:
        # The library has no public way to leave OPENAI_CUSTOM_HEADERS out, which often hold a key.
        for client in clients:
            client.organization, client.project = None, None
            client._custom_headers = {}  # noqa: SLF001
    return clients


class _Client(openai.DefaultHttpxClient):
    def send(self, request: httpx2.Request, *, stream: bool = False, **options: Any) -> Any:
        deadline = monotonic() + request.extensions["timeout"]["read"]
        try:
            response = super().send(request, stream=True, **options)
            response.stream = _Body(response.stream, deadline)
            if not stream or _is_whole(response):
                response.read()
                _correct_status(response)
        except httpx2.ReadTimeout:
            raise TimeoutError from None  # the library would retry its own, and triple the wait
        return response


class _AsyncClient(openai.DefaultAsyncHttpxClient):
    async def send(self, request: httpx2.Request, *, stream: bool = False, **options: Any) -> Any:
        deadline = monotonic() + request.extensions["timeout"]["read"]
        try:
            response = await super().send(request, stream=True, **options)
            response.stream = _Body(response.stream, deadline)
            if not stream or _is_whole(response):
                await response.aread()
                _correct_status(response)
        except httpx2.ReadTimeout:
            raise TimeoutError from None
        return response


class Hurried:
    """A body that ends at a deadline. A busy service sends blank lines, so no read times out."""

    def __init__(self, body: Any, deadline: float) -> None:
        self.body, self.deadline = body, deadline

    def __iter__(self) -> Iterator[bytes]:
        for piece in self.body:
            if monotonic() > self.deadline:
                self.close()
                raise TimeoutError
            yield piece

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for piece in self.body:
            if monotonic() > self.deadline:
                await self.aclose()
                raise TimeoutError
            yield piece

    def close(self) -> None:
        self.body.close()

    async def aclose(self) -> None:
        await self.body.aclose()


class _Body(Hurried, httpx2.SyncByteStream, httpx2.AsyncByteStream):
    pass


def _is_whole(response: httpx2.Response) -> bool:
    return response.headers.get("Content-Type", "").startswith(("application/json", "text/html"))


def _correct_status(response: httpx2.Response) -> None:
    """Some services report a failure with status 200, and a web site answers any path with it."""
    if not response.is_success:
        return
    body = None
    with suppress(ValueError):
        body = response.json()
    if isinstance(body, dict) and (error := body.get("error")):
        code = str(error.get("code")) if isinstance(error, dict) else "400"
        response.status_code = int(code) if code.isdecimal() and 400 <= int(code) < 600 else 502
    elif not isinstance(body, dict) or all(body.get(name) is None for name in ANSWERS):
        response.status_code = 404 if response.text.strip() else 502
