"""Make databases with the first release, and write down what that release reads from them.

Run it in a clone with history, as `python scripts/make_released_databases.py`, and again after
remaking the workspace. tests/released/README.md describes the two files that it writes.
"""

import json
import os
from contextlib import closing
from pathlib import Path
from typing import Any

from langchain.agents import create_agent
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.base import BaseStore

from drivers.release import FIXTURES, extract, first_release, pack

# Each database's COURSE_EMBEDDINGS and embedded fields.
INDEXES: dict[str, tuple[str, list[str]] | None] = {
    "databases/plain.db": None,
    "databases/bundled.db": ("bundled", ["text", "tags[*]"]),
    "databases/stub.db": ("stub", ["text"]),
    "my-course/lessons/my_notes.db": ("bundled", ["text"]),
}
QUERIES = ["Do I have a dog?", "Which instrument do I play?", "Где я живу?"]
CENTURY = 100 * 365 * 24 * 60  # in minutes


def main() -> None:
    with first_release():
        from course_utils import index_config, open_store

        extract((FIXTURES / "workspace.tar.xz").read_bytes(), Path.cwd())
        folder = Path.cwd() / "databases"
        folder.mkdir()
        readings = {}
        for path, chosen in INDEXES.items():
            embeddings, fields = chosen or ("", [])
            os.environ["COURSE_EMBEDDINGS"] = embeddings
            index = index_config(fields) if fields else None
            with open_store(f"sqlite:///{path}", index=index) as store:
                if not Path(path).is_relative_to("my-course"):
                    fill(store)
                reading = read(store, QUERIES if index else [])
            readings[path] = {"embeddings": embeddings, "fields": fields} | reading
        converse(folder / "threads.db")
        pack(folder, "databases.tar.xz")
    text = json.dumps(readings, indent=1, ensure_ascii=False)
    (FIXTURES / "databases.json").write_text(text + "\n", encoding="utf-8")


def fill(store: BaseStore) -> None:
    ana = ("users", "ana")
    store.put(ana, "pet", {"text": "I have a cat."})
    store.put(ana, "pet", {"text": "My dog is called Rex.", "tags": ["animals", "home"]})
    store.put(ana, "profile", {"age": 31, "height": 1.7, "car": None, "diet": {"vegan": True}})
    store.put(ana, "unindexed", {"text": "I play the cello."}, index=False)
    store.put(ana, "lasting", {"text": "I am learning the piano."}, ttl=CENTURY)
    store.put(ana, "expired", {"text": "I am at the airport."}, ttl=0.001)
    store.put(("users", "Зоя", "笔记"), "घर", {"text": "Я живу в Киеве. 我喜欢饺子 🥟"})


def read(store: BaseStore, queries: list[str]) -> dict[str, Any]:
    items = store.search((), limit=100, refresh_ttl=False)
    searches = {query: store.search((), query=query, refresh_ttl=False) for query in queries}
    return {
        "items": sorted((item.dict() for item in items), key=lambda item: item["key"]),
        "scores": {
            query: {hit.key: round(hit.score or 0, 5) for hit in hits}
            for query, hits in searches.items()
        },
    }


def converse(path: Path) -> None:
    from course_utils import connect_sqlite, get_chat_model

    with closing(connect_sqlite(path)) as connection:
        agent = create_agent(get_chat_model(), checkpointer=SqliteSaver(connection))
        said = {"role": "user", "content": "My name is Ana."}
        agent.invoke({"messages": [said]}, {"configurable": {"thread_id": "monday"}})


if __name__ == "__main__":
    main()
