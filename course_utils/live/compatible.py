"""Chat models and embeddings behind OpenAI, or behind any server that speaks its protocols."""

from collections.abc import Mapping
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_openai import ChatOpenAI, OpenAIEmbeddings
from openai import DEFAULT_MAX_RETRIES
from pydantic import Field

from course_utils.live import addresses
from course_utils.live.access import Access, openai_access
from course_utils.live.clients import openai_clients
from course_utils.live.failures import Endpoint, endpoint_at, explained
from course_utils.live.guard import Guarded
from course_utils.live.options import (
    model_options,
    step_limit,
    structured_output_method,
    time_limit,
)
from course_utils.live.services import SELF_RUN, Service, service_at

REASONING = "reasoning_content"
START_AGAIN = "call get_chat_model() again, as a lesson's first cells do, to start it anew"
LOCAL_CURES = {
    **dict.fromkeys(("stopped", "key", "path"), f"{START_AGAIN} for COURSE_MODEL"),
    "too long": "send less, as in a new thread, or raise COURSE_LOCAL_CONTEXT",
}


class CourseChatOpenAI(Guarded, ChatOpenAI):
    """`ChatOpenAI` drops a service's thinking, which DeepSeek wants back with the tool results.

    No public method sees a request or a reply as it is on the wire, or can turn streaming off by
    a call's options. So the private ones are overridden.
    """

    no_thinking: Mapping[str, Any] = Field(exclude=True)

    def _streaming_disabled(self, **options: Any) -> bool:
        # Streamed over Chat Completions, a reply of a Pydantic class prints a serializer warning.
        warns = isinstance(options.get("response_format"), type) and not self.use_responses_api
        return warns or super()._streaming_disabled(**options)

    def _get_request_payload(self, input_: Any, **options: Any) -> dict:
        payload = super()._get_request_payload(input_, **options)
        messages = self._convert_input(input_).to_messages()
        for message, sent in zip(messages, payload.get("messages", ()), strict=False):
            if isinstance(message, AIMessage) and REASONING in message.additional_kwargs:
                sent[REASONING] = message.additional_kwargs[REASONING]
        extra = {**self.no_thinking, **(self.extra_body or {}), **(payload.get("extra_body") or {})}
        if payload.get("tool_choice") not in (None, "auto", "none"):
            extra |= self.no_thinking  # a model that thinks refuses a forced call
        return payload | {"extra_body": extra}

    def _create_chat_result(self, response: Any, generation_info: Any = None) -> ChatResult:
        result = super()._create_chat_result(response, generation_info)
        for generation, choice in zip(result.generations, response.choices, strict=True):
            if (thought := getattr(choice.message, REASONING, None)) is not None:
                generation.message.additional_kwargs[REASONING] = thought
        return result

    def _convert_chunk_to_generation_chunk(
        self, chunk: dict, default_chunk_class: type, base_generation_info: dict | None
    ) -> ChatGenerationChunk | None:
        piece = super()._convert_chunk_to_generation_chunk(
            chunk, default_chunk_class, base_generation_info
        )
        choices = chunk.get("choices")
        if piece and choices and (thought := choices[0]["delta"].get(REASONING)) is not None:
            piece.message.additional_kwargs[REASONING] = thought
        return piece


class CourseOpenAIEmbeddings(OpenAIEmbeddings):
    endpoint: Endpoint = Field(exclude=True)

    def embed_documents(self, texts: list[str], *args: Any, **options: Any) -> list[list[float]]:
        with explained(self.endpoint):
            return super().embed_documents(texts, *args, **options)

    async def aembed_documents(
        self, texts: list[str], *args: Any, **options: Any
    ) -> list[list[float]]:
        with explained(self.endpoint):
            return await super().aembed_documents(texts, *args, **options)


def openai_chat_model(model: str) -> BaseChatModel:
    """The model behind `openai:MODEL`."""
    access = openai_access()
    label = f"openai:{model}"
    if access.url != addresses.OPENAI:
        label += f" at {addresses.origin(access.url)[1]}"
    seconds = time_limit(self_run=addresses.is_self_run(access.url))
    endpoint = endpoint_at(access, model, "COURSE_MODEL", seconds, {"path": _path_cure(access)})
    return CourseChatOpenAI(**_arguments(access, endpoint, service_at(access.url), label, {}))


def chat_completions_model(
    model: str,
    *,
    base_url: str,
    api_key: str,
    label: str,
    kind: type[CourseChatOpenAI] = CourseChatOpenAI,
    **options: Any,
) -> BaseChatModel:
    """A model on a server that the course started.

    `label` names it to people. `options` are the arguments of `ChatOpenAI`, or of `kind`.
    """
    access = Access(base_url, api_key, key_setting="the server's key")
    endpoint = endpoint_at(access, model, "COURSE_MODEL", time_limit(self_run=True), LOCAL_CURES)
    return kind(**_arguments(access, endpoint, SELF_RUN, label, options))


def _arguments(
    access: Access, endpoint: Endpoint, service: Service, label: str, options: dict[str, Any]
) -> dict[str, Any]:
    retries = options.get("max_retries", DEFAULT_MAX_RETRIES)
    sync, async_ = openai_clients(access, endpoint.seconds, retries)
    arguments: dict[str, Any] = {
        "model": endpoint.model,
        "base_url": addresses.shown(access.url),
        "api_key": access.key,
        "openai_proxy": None,
        "root_client": sync,
        "client": sync.chat.completions,
        "root_async_client": async_,
        "async_client": async_.chat.completions,
        "stream_chunk_timeout": None,  # the clients keep the time
        "use_responses_api": service.responses_api,
        "endpoint": endpoint,
        "max_steps": step_limit(),
        "structured_output": structured_output_method(service.structured_output),
        "no_thinking": service.no_thinking,
    }
    if service.responses_api:
        # Unless told otherwise, this API keeps every conversation on OpenAI's side.
        arguments |= {"store": False, "require_finish_signal": True}
    merged = {
        "extra_body": {**options.get("extra_body", {}), **model_options()} or None,
        "metadata": {**options.get("metadata", {}), "course_model": label},
    }
    return arguments | options | merged


def openai_embeddings(model: str) -> Embeddings:
    """The embeddings behind `openai:MODEL`."""
    access = openai_access()
    seconds = time_limit(self_run=addresses.is_self_run(access.url))
    sync, async_ = openai_clients(access, seconds)
    cure = f"{_path_cure(access)}, or if it has no embeddings set COURSE_EMBEDDINGS=bundled"
    arguments: dict[str, Any] = {
        "model": model,
        "base_url": addresses.shown(access.url),
        "api_key": access.key,
        "openai_api_type": None,
        "openai_proxy": None,
        "client": sync.embeddings,
        "async_client": async_.embeddings,
        "chunk_size": service_at(access.url).texts_per_request,
        # Left on, this downloads a tokenizer and sends token ids, which other services reject.
        "check_embedding_ctx_length": False,
        "model_kwargs": {"encoding_format": "float"},  # not every service has base64
        "endpoint": endpoint_at(access, model, "COURSE_EMBEDDINGS", seconds, {"path": cure}),
    }
    return CourseOpenAIEmbeddings(**arguments)


def _path_cure(access: Access) -> str:
    if addresses.shown(access.url).endswith("/v1"):
        return f"correct {access.url_setting}"
    return f"correct {access.url_setting}, which for most servers ends in /v1"
