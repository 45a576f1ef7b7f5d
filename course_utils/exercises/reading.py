"""A store for checking answers that only read, which can say where an answer looked."""

from collections.abc import Callable, Iterable
from typing import Any

from langgraph.store.base import GetOp, Item, Op, PutOp, Result, SearchOp

from course_utils.checking.spec import Wrong, trying
from course_utils.checking.trials import EVERYTHING, Contents, FreshStore, shown

Place = tuple[tuple[str, ...], str]  # a namespace and a key


class WatchedStore(FreshStore):
    """Holds the given items, and keeps what the answer's latest run asked for and found."""

    def __init__(self, items: Contents) -> None:
        super().__init__()
        super().batch(PutOp(namespace, key, value) for (namespace, key), value in items.items())
        self.ops: list[Op] = []
        self.found: set[Place] = set()
        self._listings: dict[str, Any] = {}

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        self.ops.extend(ops)
        results = [self._result(op) for op in ops]
        for result in results:
            for item in result if isinstance(result, list) else [result]:
                if isinstance(item, Item):
                    self.found.add((item.namespace, item.key))
        return results

    def _result(self, op: Op) -> Result:
        """A search cuts its page from one listing, or paging through a large store would crawl."""
        if isinstance(op, PutOp):
            self._listings.clear()
        if not isinstance(op, SearchOp):
            return super().batch([op])[0]
        whole = op._replace(limit=EVERYTHING, offset=0)
        if repr(whole) not in self._listings:
            self._listings[repr(whole)] = super().batch([whole])[0]
        return self._listings[repr(whole)][op.offset : op.offset + op.limit]

    def read(self, state: str, run: Callable[[], Any]) -> Any:
        """What `run` returns, if it writes nothing. `state` is a sentence on the data."""
        self.ops.clear()
        self.found.clear()
        with trying(state):
            result = run()
        for op in self.ops:
            if isinstance(op, PutOp):
                raise Wrong(
                    f"{state} Your code {'deleted' if op.value is None else 'wrote'} the key "
                    f"{shown(op.key)} in {shown(op.namespace)}. Reading should change nothing."
                )
        return result

    def missed(self, namespace: tuple[str, ...], key: str) -> str:
        """Where the latest run looked, if it did not find this item. Otherwise nothing."""
        if (namespace, key) in self.found:
            return ""
        places = []
        for op in self.ops:
            if isinstance(op, GetOp):
                places.append(f"asked for the key {shown(op.key)} in {shown(op.namespace)}")
            elif isinstance(op, SearchOp):
                places.append(f"searched {shown(op.namespace_prefix)} with `limit={op.limit}`")
        looked = " and ".join(dict.fromkeys(places[:3])) or "read no item"
        return f' The item is the key "{key}" in {namespace}, and your code {looked}.'
