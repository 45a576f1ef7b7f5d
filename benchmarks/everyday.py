"""Score the offline model on statement and question pairs: `python -m benchmarks.everyday FILE`.

A file is a JSON list of {"statement", "question", "expect"}. The statement is made in one thread
and the question asked in a new one, so the answer has to come through the tools. A TSV file has
the columns user, sentence, question and word, and each user states all of theirs before asking.
"""

import csv
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langgraph.store.memory import InMemoryStore

from course_utils import OfflineChatModel

Pair = dict[str, Any]

FOLDER = Path(__file__).with_name("data") / "everyday"
SHELF = ("shelf",)
REFUSAL = re.compile(r"don't know|no direct answer|stand-in|couldn't")


@tool
def stash_detail(label: str, detail: str, runtime: ToolRuntime[None]) -> str:
    """Keep one detail about the user under a short label."""
    runtime.store.put(SHELF, label, {"detail": detail})
    return "Kept."


@tool
def fetch_detail(label: str, runtime: ToolRuntime[None]) -> str:
    """Fetch the detail about the user that was kept under a label."""
    if item := runtime.store.get(SHELF, label):
        return item.value["detail"]
    labels = ", ".join(item.key for item in runtime.store.search(SHELF, limit=100))
    return f"Nothing under that label. Labels in use: {labels}"


@tool
def jot_down(line: str, runtime: ToolRuntime[None]) -> str:
    """Add a line to the notebook of facts about the user."""
    runtime.store.put(SHELF, line, {"line": line})
    return "Written."


@tool
def leaf_through(query: str, runtime: ToolRuntime[None]) -> str:
    """Search the notebook of facts about the user."""
    items = runtime.store.search(SHELF, query=query, limit=100)
    return "\n".join(f"- {item.value['line']}" for item in items) or "No matches."


SHAPES = {
    "key and value": [stash_detail, fetch_detail],
    "text and search": [jot_down, leaf_through],
}


def replies(shape: str, conversations: Iterable[Sequence[str]]) -> Iterator[str]:
    """The last reply of each conversation. Each has an empty store; each message, a thread."""
    store = InMemoryStore()
    agent = create_agent(OfflineChatModel(), SHAPES[shape], store=store)
    for messages in conversations:
        for item in store.search(SHELF, limit=1000):
            store.delete(SHELF, item.key)
        yield [agent.invoke({"messages": text})["messages"][-1].text for text in messages][-1]


def failures(pairs: Sequence[Pair], shape: str) -> list[tuple[Pair, str]]:
    """Each pair whose reply is a refusal or lacks what was expected, with that reply."""
    told = [pair.get("told") or [pair["statement"]] for pair in pairs]
    given = replies(shape, [(*t, pair["question"]) for t, pair in zip(told, pairs, strict=True)])
    return [
        (pair, reply)
        for pair, reply in zip(pairs, given, strict=True)
        if REFUSAL.search(reply) or pair["expect"].casefold() not in reply.casefold()
    ]


def load(path: str | Path) -> list[Pair]:
    text = Path(path).read_text(encoding="utf-8-sig")
    if Path(path).suffix == ".json":
        return json.loads(text)
    rows = list(csv.DictReader(text.splitlines(), delimiter="\t"))
    return [
        {
            "told": [other["sentence"] for other in rows if other["user"] == row["user"]],
            "statement": row["sentence"],
            "question": row["question"],
            "expect": row["word"],
        }
        for row in rows
        if row["word"].casefold() not in row["question"].casefold()
    ]


if __name__ == "__main__":
    for path in sys.argv[1:]:
        for shape in SHAPES:
            failed = failures(load(path), shape)
            print(
                f"{Path(path).name}, {shape}: {len(load(path)) - len(failed)} of {len(load(path))}"
            )
            for pair, reply in failed:
                print(f"  {pair['statement']} | {pair['question']} | {reply[:80]}")
