"""The models that need no account, for when none is chosen."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import SimpleChatModel
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk

REPLY = "Noted. I am only a stand-in: ask me about yourself, and I will quote what you told me."


class StandIn(SimpleChatModel):
    """Not a language model. It has one reply and cannot judge, so the service quotes."""

    metadata: dict[str, Any] | None = {"label": "stand-in (one fixed reply, not a language model)"}  # noqa: RUF012

    @property
    def _llm_type(self) -> str:
        return "stand-in"

    def _call(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> str:
        return REPLY

    def _stream(self, *args: Any, **kwargs: Any) -> Iterator[ChatGenerationChunk]:
        for word in REPLY.split():
            yield ChatGenerationChunk(message=AIMessageChunk(content=f"{word} "))


class WordLlama(Embeddings):
    """A small, real English model, whose weights come with its package."""

    def __init__(self) -> None:
        logging.basicConfig()  # or the import sets every logger to INFO
        import wordllama

        folder = Path(wordllama.__file__).parent
        self.model = wordllama.WordLlama.load(cache_dir=folder, disable_download=True)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self.model.embed(texts).tolist()

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]
