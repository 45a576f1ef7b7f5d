"""The users, notes and stores on which lesson 06's milestones are tried."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from langchain_core.messages import ToolMessage

from course_utils.checking.trials import FreshStore
from course_utils.embeddings.choice import index_config
from course_utils.learner_code import outside_values


@dataclass(frozen=True)
class Visit:
    """Takes the place of the lesson's `Context`."""

    user_id: str
    today: date = date(2029, 7, 14)


def notes_of(user: str) -> tuple[str, ...]:
    return ("users", user, "notes")


def note_store() -> FreshStore:
    return FreshStore(index=index_config())


def file_note(store: FreshStore, user: str, topic: str, summary: str, *aliases: str) -> dict:
    """Put a note in the store as a right `save_note` would, and return it."""
    note = {
        "topic": topic,
        "aliases": list(aliases),
        "summary": summary,
        "sources": ["archive/7.md"],
        "date": "2029-01-09",
        "text": f"{', '.join([topic, *aliases])}. {summary}",
    }
    store.put(notes_of(user), topic.lower().replace(" ", "-"), note)
    return note


def described(note: dict, answer: Any) -> str:
    """A note in the words of the `describe` that an answer calls, or else of the lesson's."""
    if callable(describe := dict(outside_values([answer])).get("describe")):
        return str(describe(note))
    sources = ", ".join(note["sources"])
    return f"Saved note on {note['topic']} ({note['date']}): {note['summary']} Sources: {sources}"


async def last_result(agent: Any, user: str) -> ToolMessage:
    """Run one turn, and return what the model was told of its last tool call."""
    config = {"configurable": {"thread_id": "1"}}
    result = await agent.ainvoke({"messages": "Research it."}, config, context=Visit(user))
    results = [each for each in result["messages"] if isinstance(each, ToolMessage)]
    return results[-1] if results else ToolMessage("", tool_call_id="")
