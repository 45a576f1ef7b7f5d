"""Choose the embeddings that `COURSE_EMBEDDINGS` names, and describe them to a store."""

from collections.abc import Iterable
from typing import Any

from langchain_core.embeddings import Embeddings

from course_utils.embeddings.bundled import BundledEmbeddings
from course_utils.embeddings.minilm import MiniLMEmbeddings
from course_utils.embeddings.multilingual import MultilingualEmbeddings
from course_utils.embeddings.stub import StubEmbeddings
from course_utils.errors import CourseError
from course_utils.live.providers import live_embeddings
from course_utils.settings import setting

LOCAL: dict[str, type[Embeddings]] = {
    "bundled": BundledEmbeddings,
    "stub": StubEmbeddings,
    "minilm": MiniLMEmbeddings,
    "multilingual": MultilingualEmbeddings,
}


def get_embeddings() -> Embeddings:
    """The bundled embeddings, unless `COURSE_EMBEDDINGS` names others."""
    choice = setting("COURSE_EMBEDDINGS") or "bundled"
    if choice.lower() in LOCAL:
        return LOCAL[choice.lower()]()
    return live_embeddings(choice, others=LOCAL)


# Any, as each backend types `index=` with a TypedDict of its own, and this one suits them all.
def index_config(fields: Iterable[str] = ("text",)) -> Any:
    """The `index=` dict for the chosen embeddings, which embeds these fields on every backend."""
    names = [fields] if isinstance(fields, str) else list(fields)
    if not names or not all(isinstance(name, str) and name for name in names):
        raise CourseError(f'fields must name what to embed, such as ["text"], not {fields!r}.')
    embeddings = get_embeddings()
    return {
        "embed": embeddings,
        "dims": len(embeddings.embed_query("How long is a vector?")),
        "fields": names,
        "text_fields": list(names),  # SqliteStore reads this key and ignores "fields"
    }
