"""Research a topic: search the documents, read the best, save a note and report."""

from course_utils.models.rules.arguments import complete, is_text, lookup_field, part, record_parts
from course_utils.models.rules.evidence import in_document, in_result
from course_utils.models.rules.facts import Fact, say
from course_utils.models.rules.intents import Intent
from course_utils.models.rules.listings import is_miss, listed_documents
from course_utils.models.rules.toolbox import Schema
from course_utils.models.rules.turn import MAX_CONTEXT, Turn
from course_utils.models.rules.words import content, stem
from course_utils.models.rules.writing import relay, went_wrong

MAX_DOCUMENTS = 3
NOTE_SENTENCES = 6  # from each document
REPLY_SENTENCES = 3


def claim(turn: Turn, clause: Intent) -> Intent:
    """The clause as research, or as what it is when there are no documents to search."""
    if clause.kind == "research" and not turn.having("search documents"):
        return Intent("ask", f"about {clause.text}")
    return clause


def research(turn: Turn, topic: str) -> str:
    searcher, readers = turn.having("search documents")[0], turn.having("read document")
    [result] = turn.run([(searcher, {lookup_field(searcher)[0]: topic})])
    if result.status == "error":
        return f"I couldn't research {topic}. {relay(result)}"
    text = result.text[:MAX_CONTEXT]
    listed = listed_documents(text)
    sources = _about(topic, listed)[:MAX_DOCUMENTS]

    if readers and listed:
        name = next(iter(readers[0].fields))
        pages = turn.run([(readers[0], {name: source}) for source in sources])
        read = {s: p.text for s, p in zip(sources, pages, strict=True) if p.status != "error"}
        sources = list(read)
        facts = [
            f
            for page in read.values()
            for f in in_document(page[:MAX_CONTEXT], topic)[:NOTE_SENTENCES]
        ]
    else:
        facts = [] if is_miss(text) else in_result(text)
    if not facts:
        return f"I found nothing on {topic}."

    sentences = list(dict.fromkeys(map(say, facts)))
    reply = " ".join(sentences[:REPLY_SENTENCES])
    if sources:
        reply += f" Sources: {', '.join(sources)}."
    # Text where a list of documents was expected is a note that was saved before.
    writers = [] if readers and not listed else turn.having("write")
    if not writers:
        return reply
    writer = max(writers, key=lambda tool: tool.suits("research note summary sources topic"))
    args = _note(writer.schema, Fact(topic, " ".join(sentences), ""), sources)
    [result] = turn.run([(writer, args)])
    if went_wrong(result, args):
        return f"{reply} I couldn't save a note. {relay(result)}"
    return f"{reply} I saved a note."


def _about(topic: str, listed: dict[str, str]) -> list[str]:
    """The documents whose titles match the topic best, so that a look-alike is left unread."""
    wanted = set(map(stem, content(topic)))
    shared = {id_: len(wanted & set(map(stem, content(title)))) for id_, title in listed.items()}
    top = max(shared.values(), default=0)
    if top == 0:  # the search matched their text, which is not in view
        return list(listed)[:1]
    return [id_ for id_ in listed if shared[id_] == top and 2 * top > len(wanted)]


def _note(schema: Schema, note: Fact, sources: list[str]) -> dict:
    parts = record_parts(schema)
    args: dict = {}
    for name, field in schema.get("properties", {}).items():
        role = parts.get(name) or part(name, field)
        if "properties" in field:
            args[name] = complete(field, _note(field, note, sources))
        elif role == "sources":
            args[name] = ", ".join(sources) if is_text(field) else sources
        elif role in ("text", "value"):
            args[name] = note.value if is_text(field) else [note.value]
        elif is_text(field) and (
            role == "key" or (not role and name in schema.get("required", ()))
        ):
            args[name] = note.key
    return args
