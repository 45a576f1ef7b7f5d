"""Research a subject: search the documents, read the best, save a note and answer from it."""

import re

from course_utils.models.rules import arguments, evidence, facts, intents, listings, writing
from course_utils.models.rules.turn import MAX_CONTEXT, NeedsTools, Turn
from course_utils.models.rules.words import FILLER, content, meanings, senses, split

REQUEST = "research|look|learn|know|curious|interested|wondering|summary|overview|report|brief|info"
PADDING = rf"{REQUEST}|{'|'.join(FILLER)}|want|need|like|find|give|show|help|explain|describe|dig"
PADDING += "|summari[sz]e|compare|difference|between|more|information|details|latest|great|good"
PADDING += "|based|compan(?:y|ies)|firm|business|ltd|limited|inc|plc|llc|gmbh"
ASIDE = rf"(?i:(?<![\w&-])(?!and\b|(?-i:IT)\b)(?:{PADDING})(?![\w&-]))|[.:?!'\"“”()|]"
# Not the subject either: "who owns", "size of", "'s rivals", "many staff", "founded".
ASKED = r"(?<=[Ww]ho )[a-z]+(?:s|ed)\b|\b[a-z]+(?= of )|(?<=\w{6})'s [a-z]+|many \w+|\b[a-z]+ed$"
PERSONAL = r"(?i)\b(?:(?<!for )my|mine|myself|(?:about|of) me|(?:do|am|did|was) i)\b"
STATEMENT = rf"(?i)^(?!.*\b(?:{REQUEST})).*\b(?:i|we|our|is|are|has)\b"
PRONOUN = r"(?i:\b(?:it|its|they|their|them|he|she|his|her|there(?=\W*$))\b)"
NAME = r"[A-Z][\w-]*(?: (?:& )?[A-Z][\w-]*)*"
PAIR = r"(?<!\w )\b(\w+) and (\w+)\b(?! (?!and)\w)"  # two lone words, which may be one name
TITLE = r"^\**\w(?:\S* ){0,3}\S*[\w:*]$"  # a heading in plain text, which covers one paragraph
TITLED = rf"(?m)(?<![^\n]\n)({TITLE})((?:\n(?=\n)(?!\n{TITLE}))?(?:\n.+)*)"


def claim(turn: Turn, said: intents.Intent) -> intents.Intent:
    """A clause as research, or as what it is when there are no documents to search."""
    if not turn.having("search documents"):
        return intents.Intent("ask", f"about {said.text}") if said.kind == "research" else said
    text, is_dictated = said.text, said.kind == "tell" and "remember" in split(turn.text)
    is_own = re.search(PERSONAL, text) or (said.kind == "tell" and re.search(STATEMENT, text))
    # "I need a word on Tarn Kilns" names a subject, where "I work at Tarn Kilns" fits a known fact.
    has_subject = re.search(r"[a-z] [A-Z]\S+ [A-Z&]", text) and facts.parse(text)[0].value == text
    is_other = said.kind in ("forget", "chat") or is_dictated or (is_own and not has_subject)
    return said if is_other or not _subjects(text) else intents.Intent("research", text)


def research(turn: Turn, text: str) -> str:
    queries, replies, calls = _subjects(text), [], []
    for query in queries:  # one that finds nothing may be two names, or a name among other words
        parts = [p for p in re.findall(rf"\w[^&]*(?= &)|(?<=& ).+|{NAME}", query) if p != query]
        try:
            replies += [_report(turn, query, text) or f"I found nothing on {query}." * (not parts)]
            queries += [] if replies[-1] else parts
        except NeedsTools as step:
            calls += step.calls
    if calls:
        raise NeedsTools(calls)
    return "\n\n".join(filter(None, replies)) or "Name what I should research."


def _subjects(text: str) -> list[str]:
    """What to search for in each part of a list: its names, or else all of its telling words."""
    marked = re.sub(r"(?i)(compar.*) (?:with|to) | (?:than|vs|versus|or)\b", r"\1,", text)
    marked = re.sub(rf"{ASKED}|(?:^\w+| [a-z]+) (?=[a-z]){PRONOUN}[^A-Z]*|{ASIDE}", "\n", marked)
    found = []
    for each in re.split(r",|\band\b", re.sub(PAIR, r"\1 & \2", marked)):
        names = [name for name in re.findall(NAME, each) if " " in name]
        found += names or re.findall(r"(?m)[A-Z]\S+(?= *$)", each)[-1:] or [" ".join(each.split())]
    clear = [query for query in found if " " in query or query != query.lower()]
    return [*dict.fromkeys(clear if clear or re.search(PRONOUN, text) else filter(None, found))]


def _report(turn: Turn, query: str, text: str) -> str:
    searcher, readers = turn.having("search documents")[0], turn.having("read document")
    [result] = turn.run([(searcher, {arguments.lookup_field(searcher)[0]: query})])
    if result.status == "error":
        return f"I couldn't research {query}. {writing.relay(result)}"
    names = _names(query, found := result.text[:MAX_CONTEXT])
    if ids := [*listings.listed_documents(found)][:3] if readers and len(names) < 2 else []:
        pages = turn.run([(readers[0], {next(iter(readers[0].fields)): id_}) for id_ in ids])
        read = {i: p.text for i, p in zip(ids, pages, strict=True) if p.status != "error"}
        names = _names(query, "\n".join([*read, *read.values()]))
        about = {i: kept for name in names for i in read if (kept := _passage(i, read[i], name))}
    else:  # a note that was saved before: an alias may have found it, but half of a name must not
        names = names or [query] * {*content(query)}.isdisjoint(content(found))
        told, note = evidence.in_result(found), evidence.in_document(found.split(": ", 1)[-1], "")
        about = {"": [facts.say(fact) for fact in (note if told and readers else told)]}
    aliases = [query for name in names if not _says(query, name)]
    if aliases and (names[1:] or not re.match(rf"(?i){re.escape(query)} \w", names[0])):
        return f"Did you mean {' or '.join(names)}?"
    if not (names and (sentences := [*dict.fromkeys(s for kept in about.values() for s in kept)])):
        return ""
    reply = _answer(text, query, names[0], sentences) + f" Sources: {', '.join(about)}." * bool(ids)
    if (readers and not ids) or not (writers := turn.having("write")):
        return reply
    writer = max(writers, key=lambda tool: tool.suits("research note summary sources topic"))
    known = {"key": names, "sources": ids and [*about], "aliases": aliases}
    [result] = turn.run([(writer, args := _note(writer.schema, " ".join(sentences), known))])
    unsure = f"I passed a note to {writer.name}. {writing.relay(result)}"
    return f"{reply} {'I saved a note.' if writing.says_saved(result, args) else unsure}"


def _note(schema: dict, text: str, known: dict[str, list[str]]) -> dict:
    args, parts = arguments.complete(schema, {}), arguments.record_parts(schema)
    known = known | {"text": [text], "value": [text]}
    for name, field in schema.get("properties", {}).items():
        rest = "key" if arguments.is_text(field) and name in schema.get("required", ()) else name
        if "properties" in field:
            args[name] = _note(field, text, known)
        elif values := known.get(parts.get(name) or arguments.part(name, field) or rest):
            args[name] = ", ".join(values) if arguments.is_text(field) else values
    return args


def _says(text: str, name: str) -> bool:
    spelt = r"[\W_]*(?:(?:and|of|the) )?".join(map(re.escape, re.split(r"[ &_-]+", name)))
    return bool(re.search(rf"(?i)(?<![a-z\d]){spelt}(?![a-z\d])", text))


def _names(query: str, text: str) -> list[str]:
    """Whom a query means in a text: a name that it holds, the names that hold it, or itself."""
    longer = [n for n in re.findall(NAME, text) if _says(n, query) and text.count(n) > 1]
    held = [n for n in re.findall(NAME, text) if _says(query, n) and (" " in n or _says(n, query))]
    return [max(held, key=len)] if held else sorted({*longer}) or [query] * _says(text, query)


def _passage(id_: str, page: str, name: str) -> list[str]:
    """The sentences that name the subject or go on about it, and all that stands under one."""
    page = re.sub(r"(?m)^([^#\n].{45,}[^.\n])\n *(?=[^\W\d]|\d+ )", r"\1 ", page)  # hard-wrapped
    page = re.sub(TITLED, r"###### \1\2\n###### _", re.sub(r"(?s)```.*?```", "", page))
    kept, under = [], 0 if _says(id_, name) else 99
    for indent, mark, line in re.findall(r"( *)(#+ |[-*•+] |\d+[.)] )?(.*\w.*)", page):
        depth, is_on = mark.count("#") or 7 + len(indent) + bool(mark), False
        for each in map(facts.say, evidence.in_document(line, name)):
            is_on = any([depth > under, _says(each, name), is_on and re.search(PRONOUN, each)])
            kept += [each] if is_on and "#" not in mark else []
        under = under if depth > under else depth if is_on else 99
    return kept[:10]


def _answer(text: str, query: str, name: str, sentences: list[str]) -> str:
    names = content(" ".join([name, *(s for s in _subjects(text) if "&" in s or query not in s)]))
    asked = [word for word in content(re.sub(ASIDE, " ", text)) if word not in names]
    scores = {each: sum(bool(senses(w) & meanings(each)) for w in asked) for each in sentences}
    if best := [each for each in sentences if scores[each] == max(scores.values()) > 0]:
        return f"The closest that I read on {name}: {' '.join(best[:3])}"
    lacking = f'What I read on {name} does not mention "{" ".join(asked)}". It says:'
    opening = [lacking] if re.match(rf"(?i)(?:{intents.WH}|{intents.AUX})\b", text) else []
    return " ".join([*opening, *sentences] if asked else sentences[:3])
