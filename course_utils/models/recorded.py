"""A chat model and embeddings that play a recording back."""

import json
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.exceptions import OutputParserException
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel

from course_utils.models.base import WholeReplyChatModel
from course_utils.recordings.recording import recording


class RecordedChatModel(WholeReplyChatModel):
    """Says what a real model said to exactly the same request, and refuses any other."""

    def __init__(self, name: str, **fields: Any) -> None:
        label = {"course_model": f"recording of {recording(name).name}"}
        super().__init__(name=name, metadata=label, **fields)

    @property
    def _llm_type(self) -> str:
        return "recorded"

    def with_structured_output(self, schema: Any, **options: Any) -> Runnable[Any, Any]:
        def parse(reply: AIMessage) -> BaseModel:
            if reply.response_metadata["finish_reason"] == "length":
                raise OutputParserException("The reply was cut off at the model's limit.")
            calls = reply.tool_calls
            return schema.model_validate_json(json.dumps(calls[0]["args"]) if calls else reply.text)

        return self.bind(response_format=schema, **options) | parse

    def _answer(self, messages: list[BaseMessage], options: dict[str, Any]) -> AIMessage:
        options = {name: value for name, value in options.items() if value is not None}
        request = options | {"messages": [[m.type, m.text, _calls(m)] for m in messages]}
        if schema := options.get("response_format"):
            request["response_format"] = convert_to_openai_tool(schema)

        def ask(real: BaseChatModel) -> dict[str, Any]:
            unseen: Any = {"callbacks": []}  # to whoever is counting, this is one call, not two
            try:
                if schema:
                    asking: Any = real.with_structured_output(schema, include_raw=True)
                    reply = asking.invoke(messages, unseen)["raw"]
                else:
                    reply = real.invoke(messages, unseen, **options)
            except OutputParserException:  # the library keeps no text of a reply that was cut off
                return {"text": "", "calls": [], "finish": "length"}
            finish = reply.response_metadata.get("finish_reason")
            return {"text": reply.text, "calls": _calls(reply), "finish": finish}

        reply = recording(self.get_name()).reply(request, messages[-1].text, ask)
        return AIMessage(
            reply["text"],
            tool_calls=[call | {"id": None} for call in reply["calls"]],
            response_metadata={"finish_reason": reply["finish"]},
        )


class RecordedEmbeddings(Embeddings):
    """Gives the vectors that a real model gave for exactly the same texts, and refuses others."""

    def __init__(self, name: str) -> None:
        self.name = recording(name).name

    def embed_query(self, text: str) -> list[float]:
        vector = recording(self.name).reply({"embed": text}, text, lambda m: m.embed_query(text))
        return list(vector)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]


def _calls(message: BaseMessage) -> list[dict[str, Any]]:
    """A message's tool calls without their ids, which differ from run to run."""
    calls = getattr(message, "tool_calls", [])
    return [{"name": call["name"], "args": call["args"]} for call in calls]
