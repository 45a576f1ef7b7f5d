"""Research a subject: search the documents, read the best, save a note and answer from it."""

import re

from course_utils.models.rules import arguments, evidence, facts, listings, writing
from course_utils.models.rules.intents import Intent
from course_utils.models.rules.turn import MAX_CONTEXT, NeedsTools, Turn
from course_utils.models.rules.words import FILLER, content, meanings, senses, split

REQUEST = "research|look|learn|know|curious|interested|wondering|summary|overview|report|brief|info"
ASIDE = (  # the words that are part of neither the subject nor the question
    rf"(?i)(?<![\w&-])(?!and\b|(?-i:IT)\b)(?:{REQUEST}|{'|'.join(FILLER)}|want|need|like|find|give"
    r"|show|help|explain|describe|summari[sz]e|compare|difference|between|more|information|details"
    r"|great|good|based|compan(?:y|ies)|firm|business|ltd|limited|inc|plc|llc|gmbh)(?![\w&-])"
)
# What is asked about a subject: "who owns", "size of", "'s rivals", "many staff", "founded".
ASKED = r"(?<=[Ww]ho )[a-z]+(?:s|ed)\b|\b[a-z]+(?= of )|(?<=\w{6})'s [a-z]+|many \w+|\b[a-z]+ed$"
ON_THE_USER = r"(?i)\b(?:(?<!for )my|mine|myself|(?:about|of) me|(?:do|am|did|was) i)\b"
STATEMENT = rf"(?i)^(?!.*\b(?:{REQUEST})).*\b(?:i|we|our|is|are|has)\b"
PRONOUN = r"(?i:\b(?:it|its|they|their|them|he|she|his|her)\b)"
NAME = r"[A-Z][\w-]*(?: (?:& )?[A-Z][\w-]*)*"
PAIR = r"(?<!\w )\b(\w+) and (\w+)\b(?! (?!and)\w)"  # two lone words, which may be one name
TITLE = r"^\**\w(?:\S* ){0,3}\S*[\w:*]$"  # a heading in plain text, which covers one paragraph
TITLED = rf"(?m)(?<![^\n]\n)({TITLE})((?:\n(?=\n)(?!\n{TITLE}))?(?:\n.+)*)"


def claim(turn: Turn, clause: Intent) -> Intent:
    """The clause as research, or as what it is when there are no documents to search."""
    if not turn.having("search documents"):
        return Intent("ask", f"about {clause.text}") if clause.kind == "research" else clause
    states = re.search(STATEMENT, clause.text) or "remember" in split(turn.text)
    is_other = clause.kind in ("forget", "chat") or (clause.kind == "tell" and states)
    is_research = not (is_other or re.search(ON_THE_USER, clause.text)) and _subjects(clause.text)
    return Intent("research", clause.text) if is_research else clause


def research(turn: Turn, text: str) -> str:
    queries, replies, calls = _subjects(text), [], []
    for query in queries:
        try:
            if (reply := _report(turn, query, text)) or " & " not in query:
                replies.append(reply or f"I found nothing on {query}.")
            else:  # not one name after all
                queries += query.split(" & ")
        except NeedsTools as step:
            calls += step.calls
    if calls:
        raise NeedsTools(calls)
    return "\n\n".join(replies) or "Name what I should research."


def _subjects(text: str) -> list[str]:
    """What to search for in each part of a list: its names, or else all of its telling words."""
    marked = re.sub(r"(?i)(compar.*) (?:with|to) | (?:than|vs|versus|or)\b", r"\1,", text)
    marked = re.sub(rf"{ASKED}|(?:^\w+| [a-z]+) (?=[a-z]){PRONOUN}[^A-Z]*", " |", marked)
    marked = re.sub(rf"{ASIDE}|[.:?!'\"“”()]", " | ", marked)
    found = []
    for each in re.split(r",|\band\b", re.sub(PAIR, r"\1 & \2", marked)):
        names = [name for name in re.findall(NAME, each) if " " in name]
        names = names or re.findall(r"[A-Z]\S+(?= *(?:\||$))", each)[-1:]
        found += names or [" ".join(each.replace("|", " ").split())]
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
    args, _ = arguments.fill(writer.schema, [facts.Fact(names[0], *[" ".join(sentences)] * 2)])
    for name, field in writer.fields.items():
        if values := {"sources": ids and [*about], "aliases": aliases}.get(name):
            args[name] = ", ".join(values) if arguments.is_text(field) else values
    [result] = turn.run([(writer, args)])
    unsure = f"I passed a note to {writer.name}. {writing.relay(result)}"
    return f"{reply} {'I saved a note.' if writing.says_saved(result, args) else unsure}"


def _says(text: str, name: str) -> bool:
    spelt = r"[\W_]*(?:(?:and|of|the) )?".join(map(re.escape, re.split(r"[ &_-]+", name)))
    return bool(re.search(rf"(?i)(?<![a-z\d]){spelt}(?![a-z\d])", text))


def _names(query: str, text: str) -> list[str]:
    """Whom a query means in a text: a name that it holds, the names that hold it, or itself."""
    names = re.findall(NAME, text)
    held = [name for name in names if _says(query, name) and (" " in name or _says(name, query))]
    longer = [name for name in names if _says(name, query) and names.count(name) > 1]
    return [max(held, key=len)] if held else sorted({*longer}) or [query] * _says(text, query)


def _passage(id_: str, page: str, name: str) -> list[str]:
    """The sentences that name the subject or go on about it, and all that stands under one."""
    page = re.sub(r"(?m)^([^#\n].{45,}[^.\n])\n *(?=[^\W\d]|\d+ )", r"\1 ", page)  # hard-wrapped
    page = re.sub(TITLED, r"###### \1\2\n###### _", page)
    kept, under = [], 0 if _says(id_, name) else 99
    for indent, mark, line in re.findall(r"( *)(#+ |[-*•+] |\d+[.)] )?(.*\w.*)", page):
        depth, is_about = mark.count("#") or 7 + len(indent) + bool(mark), False
        for each in map(facts.say, evidence.in_document(line, name)):
            goes_on = depth > under or (is_about and bool(re.search(PRONOUN, each)))
            is_about = goes_on or _says(each, name)
            kept += [each] if is_about and "#" not in mark else []
        under = under if depth > under else depth if is_about else 99
    return kept[:10]


def _answer(text: str, query: str, name: str, sentences: list[str]) -> str:
    """The sentences that share most words with the question, or the first if it asks no more."""
    names = content(" ".join([name, *(other for other in _subjects(text) if other != query)]))
    asked = [word for word in content(re.sub(ASIDE, "", text)) if word not in names]
    scores = {each: sum(bool(senses(w) & meanings(each)) for w in asked) for each in sentences}
    if best := [each for each in sentences if scores[each] == max(scores.values()) > 0]:
        return f"The closest that I read on {name}: {' '.join(best[:3])}"
    lacking = f'What I read on {name} does not mention "{" ".join(asked)}". It says:'
    return " ".join([lacking, *sentences] if asked else sentences[:3])
