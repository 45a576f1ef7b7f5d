"""all-MiniLM-L6-v2: a stronger local embedding model, downloaded on first use."""

from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

from langchain_core.embeddings import Embeddings

from course_utils.errors import CourseError
from course_utils.installing import missing_extra

MODEL = "Xenova/all-MiniLM-L6-v2"
LONG = 500  # characters


@dataclass(frozen=True)
class MiniLMEmbeddings(Embeddings):
    dims: ClassVar[int] = 384

    def __post_init__(self) -> None:
        _model()  # a missing extra should show here, not in the middle of a tool call

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        # fastembed pads every text to the longest in its batch, so a long one goes alone.
        short = iter(_model().embed([text for text in texts if len(text) < LONG]))
        long = iter(_model().embed([text for text in texts if len(text) >= LONG], batch_size=1))
        return [next(short if len(text) < LONG else long).tolist() for text in texts]

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]


@cache
def _model() -> Any:
    try:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType
    except ImportError:
        raise missing_extra("COURSE_EMBEDDINGS=minilm", "minilm") from None
    if all(known["model"] != MODEL for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(
            model=MODEL,
            pooling=PoolingType.MEAN,
            normalization=True,
            sources=ModelSource(hf=MODEL),
            dim=MiniLMEmbeddings.dims,
            model_file="onnx/model_quantized.onnx",
        )
    try:
        return TextEmbedding(MODEL)
    except ValueError:
        raise CourseError(
            f"COURSE_EMBEDDINGS=minilm could not download {MODEL} from huggingface.co: "
            "go online once, or remove the setting."
        ) from None
