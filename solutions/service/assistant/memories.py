"""The one record of a memory, and a user's memories as the store holds them."""

import asyncio
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from uuid import uuid4

import numpy as np
from langchain_core.embeddings import Embeddings
from langgraph.store.base import BaseStore, GetOp, Item, PutOp

from assistant.database import EVERYTHING
from assistant.index import Index
from assistant.settings import NOTE_CHARACTERS, SetupError

CHANGES_KEPT = 20


@dataclass(frozen=True)
class Memory:
    text: str  # the user's own words
    thread: str
    said_at: str  # ISO 8601, in UTC
    pinned: bool = False  # shown to the model whatever is asked
    replaced: list[str] = field(default_factory=list)  # what was true before, oldest first
    id: str = field(default_factory=lambda: uuid4().hex)


class Memories:
    """A worker's copy of one user's memories, kept in step with the store.

    Each item holds its own vector, so nothing is embedded twice and a deletion leaves none behind.
    Every write also logs the ids that it touched, and other workers fetch only those.
    """

    def __init__(self, store: BaseStore, embeddings: Embeddings, user: str) -> None:
        self.store, self.embeddings = store, embeddings
        self.home, self.namespace = ("users", user), ("users", user, "memories")
        self.by_id: dict[str, Memory] = {}
        self.pinned: dict[str, Memory] = {}
        self.index = Index()
        self.changes: list[list[str]] = []  # each is a unique mark, then the ids
        self.refreshing = asyncio.Lock()

    async def refresh(self) -> "Memories":
        async with self.refreshing:
            log = await self.store.aget(self.home, "changes")
            changes = log.value["changes"] if log else []
            if changes == self.changes:
                return self
            if self.changes and self.changes[-1] in changes:
                new = changes[changes.index(self.changes[-1]) + 1 :]
                stale = {id for _, *ids in new for id in ids}
                found = await self.store.abatch([GetOp(self.namespace, id) for id in stale])
            else:
                stale = set(self.by_id)
                found = list(await self.store.asearch(self.namespace, limit=EVERYTHING))
            self._replace(stale, [item for item in found if isinstance(item, Item)])
            self.changes = changes
            return self

    def _replace(self, stale: set[str], items: list[Item]) -> None:
        for id in stale & self.by_id.keys():
            del self.by_id[id]
            self.pinned.pop(id, None)
            self.index.remove(id)
        for item in items:
            memory = self.by_id[item.key] = Memory(**item.value["memory"])
            if memory.pinned:
                self.pinned[memory.id] = memory
            # With its past, "I moved to Oslo" is found by the "live" of "I live in Lisbon".
            text = " ".join([memory.text, *memory.replaced[-3:]])
            self.index.add(memory.id, text, np.frombuffer(b64decode(item.value["vector"]), "<f4"))

    def newest_first(self) -> list[Memory]:
        return sorted(self.by_id.values(), key=lambda it: (it.said_at, it.id), reverse=True)

    async def search(self, query: str, limit: int) -> list[tuple[Memory, bool]]:
        """The nearest memories, best first, each with whether it is related to the query."""
        if not self.by_id:
            return []
        hits = self.index.search(query, _unit(await self.embeddings.aembed_query(query)), limit)
        return [(self.by_id[id], related) for id, related in hits.items()]

    async def embed(self, new: Sequence[Memory]) -> list[PutOp]:
        """The writes that would add these memories."""
        vectors = await self.embeddings.aembed_documents([it.text for it in new]) if new else []
        packed = (b64encode(_unit(vector).tobytes()).decode() for vector in vectors)
        return [
            PutOp(self.namespace, memory.id, {"memory": asdict(memory), "vector": vector})
            for memory, vector in zip(new, packed, strict=True)
        ]

    def removals(self, ids: Iterable[str]) -> list[PutOp]:
        return [PutOp(self.namespace, id, None) for id in ids]

    async def commit(self, writes: list[PutOp]) -> None:
        """Make the writes in one transaction. Hold the user's lock, and `refresh` first."""
        ids = [write.key for write in writes if write.namespace == self.namespace]
        changes = [*self.changes, [uuid4().hex, *ids]][-CHANGES_KEPT:]
        await self.store.abatch([*writes, PutOp(self.home, "changes", {"changes": changes})])
        await self.refresh()


def fitting(wanted: Iterable[Memory]) -> list[Memory]:
    """As many as fit the notes' share of a prompt, each once. The first have first claim."""
    chosen, room = [], NOTE_CHARACTERS
    for memory in {memory.id: memory for memory in wanted}.values():
        if len(memory.text) < room:
            chosen.append(memory)
            room -= len(memory.text) + 1
    return chosen


async def require_same_embeddings(store: BaseStore, embeddings: Embeddings) -> None:
    """Two models' vectors cannot be compared, and no error would say so: searches just miss."""
    probe = _unit(await embeddings.aembed_query("Which model is this?"))
    if not (item := await store.aget(("service",), "embeddings")):
        await store.aput(("service",), "embeddings", {"format": 1, "probe": probe.tolist()})
    elif len(item.value["probe"]) != len(probe) or probe @ item.value["probe"] < 0.98:
        raise SetupError("These memories were saved with other embeddings: use those, or new data.")


def _unit(vector: list[float]) -> np.ndarray:
    array = np.array(vector, "<f4")
    return array / max(np.linalg.norm(array), np.float32(1e-9))
