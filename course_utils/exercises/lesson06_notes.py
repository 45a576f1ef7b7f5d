"""The check for the third milestone of lesson 06: the note tools."""

import re
from datetime import date
from typing import Any

from course_utils.checking.spec import Wrong, trying
from course_utils.checking.trials import ToolTrial, contents, shown
from course_utils.exercises.lesson06_setting import (
    Visit,
    described,
    file_note,
    note_store,
    notes_of,
)

RULES = {
    "aliases": "They are a list, and an empty one if the model gave none.",
    "date": "It is the context's `today`, as a string.",
}


def note_tools(save_note: Any, recall_note: Any) -> str:
    _saving(ToolTrial(save_note, "topic", "summary", "sources", "aliases"))
    _recalling(ToolTrial(recall_note, "topic"))
    return "Notes are dated, filed under one key for each topic, and private to each user."


def _saving(save: ToolTrial) -> None:
    store, places = note_store(), set()
    long = "Presses pears and apples, " + "and then more of them, " * 30 + "in Kent."
    for visit, topic, summary, optional in [
        (Visit("kofi"), "Oddny  Cider!", "Makes cider.", {"aliases": ["OCL", "Bramble Press"]}),
        (Visit("mei", date(2030, 2, 1)), "oddny cider", long, {}),
        (Visit("kofi", date(2030, 5, 6)), "ODDNY CIDER", "Has closed.", {"aliases": ["OCL"]}),
    ]:
        sources = ["news.md", f"{visit.today}.md"]
        given: dict[str, Any] = {"topic": topic, "summary": summary, "sources": sources}
        reply = save(store, visit, **given, **optional)
        tried = f"I saved a note on {shown(topic)} for {visit.user_id}"
        places.add(place := (notes_of(visit.user_id), "oddny-cider"))
        if set(stored := contents(store)) != places:
            raise Wrong(
                f"{tried}. Expected the store to hold {shown(sorted(places))}, as namespace and "
                f"key, and it has {shown(sorted(stored) or 'nothing')}."
            )
        fields = given | {"aliases": optional.get("aliases", []), "date": str(visit.today)}
        _compare(tried, stored[place], fields)
        if store.search(place[0], query=topic)[0].score is None:
            raise Wrong(f"{tried}, and it was left out of the index, so no alias can find it.")
        if not _is_sentence(reply):
            raise Wrong(f"{tried}, and the model would be told {shown(reply)}. Confirm the save.")


def _compare(tried: str, note: dict, fields: dict[str, Any]) -> None:
    for field, value in fields.items():
        if note.get(field) != value:
            raise Wrong(
                f'{tried}. Expected {shown(value)} in its "{field}", got '
                f"{shown(note.get(field))}. {RULES.get(field, 'Store it as it is given.')}"
            )
    text = note.get("text")
    for part in (fields["topic"], *fields["aliases"], fields["summary"]):
        if not isinstance(text, str) or part.lower() not in text.lower():
            raise Wrong(
                f'{tried}. Expected its "text" to be a string with {shown(part)} in it, got '
                f"{shown(text)}. That is the only field that the index embeds."
            )
    if extra := sorted(note.keys() - {*fields, "text"}):
        raise Wrong(f"{tried}. Expected the six fields of `KORVANE`, and it also has {extra}.")


def _recalling(recall: ToolTrial) -> None:
    store = note_store()
    notes = [
        file_note(store, "kofi", "Oddny Cider", "Presses pears too.", "Bramble Press"),
        file_note(store, "kofi", "Tarnwick Shipping", "Carries timber."),
        file_note(store, "mei", "Tarnwick Shipping", "Owns two ferries."),
    ]
    for user, topic, expected, situation in [
        ("kofi", "Oddny Cider", notes[0], "Kofi has a note on it."),
        ("kofi", "bramble press", notes[0], "It is an alias in Kofi's note on Oddny Cider."),
        ("mei", "Tarnwick Shipping", notes[2], "Kofi and Mei each have a note on it."),
        ("mei", "Oddny Cider", None, "Only Kofi has a note on it."),
        ("kofi", "Oddny Perry", None, "Kofi's note is on Oddny Cider, another firm."),
    ]:
        with trying(situation):
            got = recall(store, Visit(user), topic=topic)
        tried = f"I asked `recall_note` for {shown(topic)} as {user}. {situation}"
        if expected and (wording := described(expected, recall.tool)) not in got:
            raise Wrong(
                f"{tried} Expected {shown(wording)}, as `describe` words it, got {shown(got)}."
            )
        if others := [n["summary"] for n in notes if n is not expected and n["summary"] in got]:
            raise Wrong(f"{tried} The reply gives away another note: {shown(others[0])}")
        if not expected and not _is_sentence(got):
            raise Wrong(f"{tried} The model would be told {shown(got)}. Say so in a sentence.")


def _is_sentence(reply: str) -> bool:
    """Not the JSON that a tool's `None`, `True`, list or dictionary becomes."""
    return not re.fullmatch(r"(?s)\W*|null|None|true|false|\[.*\]|\{.*\}", reply.strip())
