"""A local embedding model for 50 languages, downloaded on first use."""

import errno
import sys
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from langchain_core.embeddings import Embeddings

from course_utils.errors import CourseError
from course_utils.installing import missing_extra

if TYPE_CHECKING:
    from tokenizers import Tokenizer

    from course_utils.embeddings.bert import Bert

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Fixed, so that stored vectors stay comparable and a cached copy is used without asking the hub.
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
FILES = ("tokenizer.json", "model.safetensors")
SIZE = "480 MB"
MAX_TOKENS = 128  # what the model was trained on
MAX_CHARACTERS = 10_000  # the tokenizer reads a whole text before it truncates
SETTING = "COURSE_EMBEDDINGS=multilingual"

_loading = threading.Lock()


@dataclass(frozen=True)
class MultilingualEmbeddings(Embeddings):
    """Matches meaning within and across languages. It reads the first 128 tokens of a text."""

    dims: ClassVar[int] = 384

    def __post_init__(self) -> None:
        with _loading:
            _model()  # a failed download should show here, not in the middle of a tool call

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        # One at a time needs no padding, and no more memory for a batch than for a text.
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        tokenizer, bert = _model()
        mean = bert.token_vectors(tokenizer.encode(text[:MAX_CHARACTERS]).ids).mean(axis=0)
        return (mean / np.linalg.norm(mean)).tolist()


@cache
def _model() -> tuple["Tokenizer", "Bert"]:
    from tokenizers import Tokenizer

    try:
        from course_utils.embeddings.bert import Bert

        vocabulary, weights = _files()
    except ImportError:
        raise missing_extra(SETTING, "multilingual") from None
    try:
        tokenizer, bert = Tokenizer.from_file(str(vocabulary)), Bert(weights, layers=12, heads=12)
    except Exception as error:  # tokenizers raises nothing narrower
        raise CourseError(
            f"{SETTING} could not read its model ({error}): "
            f"delete {weights.parents[2]} to download it again."
        ) from error
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer, bert


def _files() -> list[Path]:
    import huggingface_hub as hub
    from huggingface_hub import constants

    try:
        if not all(hub.try_to_load_from_cache(MODEL, name, revision=REVISION) for name in FILES):
            # Offline this fails at once, where a download logs its retries for half a minute.
            hub.get_hf_file_metadata(hub.hf_hub_url(MODEL, FILES[0], revision=REVISION))
            print(f"Downloading {MODEL} ({SIZE}), once.", file=sys.stderr)
        return [Path(hub.hf_hub_download(MODEL, name, revision=REVISION)) for name in FILES]
    except Exception as error:  # the hub, its HTTP client and its downloader share no base class
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EACCES, errno.EROFS):
            problem = (
                f"could not write to {constants.HF_HUB_CACHE}: "
                f"free {SIZE} there, or set HF_HUB_CACHE to a folder that you can write to."
            )
        else:
            problem = (
                f"could not download its model from {constants.ENDPOINT}: "
                "go online once, or remove the setting."
            )
        raise CourseError(f"{SETTING} {problem}") from error
