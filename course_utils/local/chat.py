"""The chat model that `COURSE_MODEL=local` selects."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from langchain_core.outputs import ChatResult
from pydantic import Field

from course_utils.errors import CourseError, ProviderError
from course_utils.live.compatible import CourseChatOpenAI, chat_completions_model
from course_utils.local.extra import require_extra
from course_utils.local.facts import ASK_INSTRUCTOR, Facts, ask_about
from course_utils.local.forced_calls import held_to_a_call, is_forced, read_as_a_call
from course_utils.local.limits import REPLY_TOKENS, chosen_limits
from course_utils.local.source import HubModel, Server, selected_source

CLASS_CURES = {
    **dict.fromkeys(("stopped", "key", "path"), ASK_INSTRUCTOR),
    "too long": "send less, as in a new thread",
}
OWN_CURES = {"stopped": "try again, which starts it anew, and close other programs if it recurs"}


class LocalChatModel(CourseChatOpenAI):
    """Asks before each call where the server is, which starts it again if it has died."""

    find_server: Callable[[], Server] = Field(exclude=True, repr=False)
    facts: Facts = Field(exclude=True, repr=False)

    def with_structured_output(self, schema: Any = None, **options: Any) -> Any:
        if options.get("method") == "function_calling" and not self.facts.calls_tools:
            options["method"] = "json_schema"
        return super().with_structured_output(schema, **options)

    # ChatOpenAI has no public hook for what follows. tests/library_facts watches these names.
    def _get_request_payload(self, input_: Any, **options: Any) -> dict:
        payload = super()._get_request_payload(input_, **options)
        if payload.get("tools") and not self.facts.calls_tools:
            raise ProviderError(
                f"{self.facts.name} cannot call tools, as its chat template has no place for "
                "them: for this cell, set COURSE_MODEL to a model that can, such as local."
            )
        try:
            server = self.find_server()
        except CourseError as error:
            raise ProviderError(str(error)) from None
        self.root_client.base_url = self.root_async_client.base_url = f"{server.url}/v1"
        payload["extra_headers"] = {"Authorization": f"Bearer {server.key}"}
        return held_to_a_call(payload) if is_forced(options) else payload

    def _streaming_disabled(self, **options: Any) -> bool:
        return is_forced(options) or super()._streaming_disabled(**options)

    def _generate(self, *args: Any, **options: Any) -> ChatResult:
        result = super()._generate(*args, **options)
        return read_as_a_call(result) if is_forced(options) else result

    async def _agenerate(self, *args: Any, **options: Any) -> ChatResult:
        result = await super()._agenerate(*args, **options)
        return read_as_a_call(result) if is_forced(options) else result


def local_chat_model(source: str) -> LocalChatModel:
    """`source` is what follows `local:` in the setting, or "" for the default model."""
    chosen = selected_source(source)
    find_server = _finder(chosen)
    server = find_server()
    facts = ask_about(server)
    built = chat_completions_model(
        facts.name,
        base_url=f"{server.url}/v1",
        api_key=server.key,
        label=f"local:{facts.name}",
        kind=LocalChatModel,
        find_server=find_server,
        facts=facts,
        temperature=0,
        max_retries=0,  # a retry would go to the port of a server that has died
        stream_usage=True,
        profile={
            "max_input_tokens": facts.context - REPLY_TOKENS,
            "max_output_tokens": REPLY_TOKENS,
            "tool_calling": facts.calls_tools,
            # An agent that is held to a schema from its first step could never call a tool, so
            # where there are tools `create_agent` should ask for its answer as one of them.
            "structured_output": not facts.calls_tools,
        },
    )
    model = cast(LocalChatModel, built)
    if isinstance(chosen, Server):
        model.endpoint = replace(model.endpoint, cures={**model.endpoint.cures, **CLASS_CURES})
    else:  # its port changes when it starts again
        cures = {**model.endpoint.cures, **OWN_CURES}
        model.endpoint = replace(model.endpoint, address="The local server", cures=cures)
    return model


def _finder(source: Path | HubModel | Server) -> Callable[[], Server]:
    if isinstance(source, Server):
        return lambda: source
    require_extra()

    from course_utils.local.sharing import connect
    from course_utils.local.shelf import model_file

    limits = chosen_limits()
    return partial(connect, model_file(source), limits)
