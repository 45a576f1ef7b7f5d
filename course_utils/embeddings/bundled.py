"""WordLlama: a small, real English embedding model whose weights come with its package."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from langchain_core.embeddings import Embeddings

TEXTS_AT_ONCE = 256
TOKENS_AT_ONCE = 1024  # a token's vector takes 1 kB


@dataclass(frozen=True)
class BundledEmbeddings(Embeddings):
    """Matches meaning by averaging the vectors of a text's words, so it is blind to word order."""

    dims: ClassVar[int] = 256

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        # An empty text has no direction, and stores score its vector as nan.
        texts = [text or " " for text in texts]
        vectors: list[list[float]] = []
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            means = _mean_vectors(texts[start : start + TEXTS_AT_ONCE])
            vectors += (means / np.linalg.norm(means, axis=1, keepdims=True)).tolist()
        return vectors

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]


def _mean_vectors(texts: list[str]) -> np.ndarray:
    """What WordLlama's `embed` computes, without padding every text to the longest."""
    model = _model()
    tokens = [encoded.ids for encoded in model.tokenize(texts)]
    by_length = defaultdict(list)
    for position, ids in enumerate(tokens):
        by_length[len(ids)].append(position)
    means = np.empty((len(texts), BundledEmbeddings.dims), dtype=np.float32)
    for length, positions in by_length.items():
        group = np.array([tokens[position] for position in positions])
        step = TOKENS_AT_ONCE // len(positions)
        total = np.float32(0)
        for start in range(0, length, step):
            block = model.embedding[group[:, start : start + step]]
            block[:, 0] += total  # one running sum rounds as WordLlama's does
            total = block.sum(axis=1)
        means[positions] = total / length
    return means


@cache
def _model() -> Any:
    # The import sets the root logger to INFO unless it has a handler already.
    placeholder = logging.NullHandler()
    logging.root.addHandler(placeholder)
    try:
        import wordllama
    finally:
        logging.root.removeHandler(placeholder)
    folder = Path(wordllama.__file__).parent
    model = wordllama.WordLlama.load(cache_dir=folder, disable_download=True)
    model.tokenizer.no_padding()
    return model
