"""Why lesson 13 saves turns with `put`, and not in one `batch`."""

import pytest
from langgraph.store.base import PutOp
from langgraph.store.memory import InMemoryStore

from course_utils import StubEmbeddings


def test_equal_texts_can_be_put_but_not_batched():
    store = InMemoryStore(index={"embed": StubEmbeddings(), "dims": 256, "fields": ["text"]})
    with pytest.raises(ValueError, match=r"embeddings \(1\) does not match number of indices \(2"):
        store.batch([PutOp(("turns",), key, {"text": "Noted."}) for key in "ab"])
    for key in "ab":
        store.put(("turns",), key, {"text": "Noted."})
    scores = [hit.score for hit in store.search(("turns",), query="Noted.")]
    assert scores == pytest.approx([1, 1])
