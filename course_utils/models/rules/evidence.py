"""Find the facts in what the model is handed: tool results, the system prompt, summaries."""

import re
from dataclasses import replace
from typing import Any

from course_utils.models.rules.facts import FIRST_PERSON, VERBS, Fact, from_pair, parse, slug
from course_utils.models.rules.intents import SUBJECT, is_request, sentences
from course_utils.models.rules.listings import DENIAL, is_miss, literal
from course_utils.models.rules.words import ATTRIBUTES, is_known, meanings, split

TEXT_FIELDS = {"text", "content", "memory", "fact", "note", "summary", "sentence", "statement"}
KEY_FIELDS = {"key", "topic", "label", "field", "attribute", "subject", "title", "slot"}
BOOKKEEPING = re.compile(
    r"(?i)(?:.*[_ ])?(?:id|at|on|score|namespace|sources?|kind|category|keys)|date|error|found"
    r"|status|message|ok|success|count|total|hint"
)
# Names that introduce facts without being part of them, as "profile" is not and "sister" is.
HEADING = re.compile(
    r"(?i)memor(?:y|ies)|facts|know|about|profile|summary|preferences|results|^(?:user|items|hits)$"
)
SCORE_OR_TAG = re.compile(r"^\[[^\]]*\] |^\(?\d\.\d+\)?:? | \([a-z :=]*-?\d\.\d+\)$|\*\*")
RULES = r"(?:guideline|instruction|example|rule|style|polic(?:y|ie))s?"
GUIDANCE = re.compile(
    rf"(?im)<(\w{{0,30}}{RULES})>(?s:.*?)(?:</\1>|\Z)|^\W{{0,9}}examples?\b.*(?:\n.+)*"
    rf"|^(?:#.{{0,80}}\b{RULES}\b.*|.{{0,80}}\b{RULES}\b.{{0,40}}:\W*?$)\n*(?:\n *[-*•\d].*)+"
)
OBLIGATION = re.compile(rf"(?i)\b(?:must|should|shall|may|you|your)\b|^(?:{VERBS}|keep|avoid) \w+ ")
PROSE = 12  # a value of more words than this is a note, and is read sentence by sentence


def in_result(text: str, key: str = "") -> list[Fact]:
    """The facts in a tool's result, taken at its word. `key` is what the tool was asked for."""
    data, prose = _split_off_data(text)
    if data:
        return _in_data(data, key) + _in_lines("" if is_miss(prose) else prose)
    echo = r"[\W_]+".join(map(re.escape, split(key)))
    value = re.sub(rf"(?i)^(?:your |the user's )?\W?{echo}\W?(?::| ?=| is| ->) ?", "", text.strip())
    if not key or "\n" in value or re.match(r"- |[^\W\d][\w ()-]{0,80}(?:: |=)", value):
        return [] if is_miss(text) and "\n" not in value else _in_lines(text, key)
    return _pair(key, value)


def in_lookup(text: str, key: str, subject: str) -> list[Fact]:
    """The same, but only as a quotation where "Oslo" and "Nope" would look alike.

    `subject` is what a tool with no key is named for, such as the address of `get_address`.
    """
    text, (data, prose) = text.strip(), _split_off_data(text)
    if key and is_miss(text) and (slug(key) in slug(text) or ":" in text or not split(text)):
        rest = "\n".join(re.findall(r"(?m)^[-*•] .*|^\w+: .*", prose.partition("\n")[2]))
        others = _in_data(data, "") + _in_lines(rest)  # a miss may show what else there is
        return [fact for fact in others if FIRST_PERSON.search(fact.sentence)]
    facts = in_result(text, key)
    labelled = [f for f in facts if f.topic and f.value != text.rstrip(".") and not f.quote]
    own = [fact.value for fact in labelled if slug(key) in (fact.key, fact.shared, fact.topic)]
    is_record = len({fact.key for fact in labelled}) > 1
    if key and not HEADING.search(key):
        is_clear = is_record and bool(own)
    else:
        is_usual = any(is_known(word) for fact in labelled for word in split(fact.topic))
        is_clear = bool(is_record or is_usual or data or re.search(r"\n|^[-*•] ", text))
    if is_clear or not facts or any(fact.source for fact in facts):
        return facts
    if about := key or subject:
        text = ", ".join(own) or text
        return [_quoted(replace(from_pair(about, text.rstrip(".")), key=slug(about)), text, about)]
    return [_quoted(fact, text) for fact in facts]


def _quoted(fact: Fact, text: str, key: str = "") -> Fact:
    is_label = key and fact.value != fact.sentence
    opening = f"I looked up your {' '.join(split(key))}" if is_label else "I looked that up"
    stop = "" if text.endswith((".", "!", "?")) else "."
    return replace(fact, quote=f'{opening} and got "{text[:500]}"{stop}')


def in_prompt(text: str) -> list[Fact]:
    """The facts in a prompt, leaving out its instructions and examples."""
    data, prose = _split_off_data(re.sub(r"</?(\w+)>", r"\n\1:\n", GUIDANCE.sub("", text)))
    facts, listed = _in_data(data, ""), False
    for line in map(str.strip, prose.splitlines()):
        if line.startswith("#") or line.rstrip("*").endswith(":"):
            listed = bool(HEADING.search(line))
        elif line:
            listed = listed and bool(re.match(r"[-*•\d]|[\w ]+[:=]", line))
            facts += _in_lines(line, wary=not listed, is_prompt=True)
    # A prompt's "Bo lives in Graz" is about the user, whom it calls by name.
    for i, fact in enumerate(facts):
        if fact.owner:
            mine = _as_first_person(fact.sentence.replace(fact.owner, "User", 1))
            facts[i] = replace(parse(mine)[0], sentence=fact.sentence)
    return facts


def in_document(text: str, title: str) -> list[Fact]:
    """A document's sentences, each of which is about the title, even if it says only "it"."""
    body = re.sub(r"(?m)^(?:#.*|\*[^*\n]+\*)$|\bSources?: .*", "", text)
    body = re.sub(r"(?<=[^\n.])\n(?=[a-z])", " ", body)  # a paragraph that was wrapped by hand
    return [Fact("", line, line, source=title or " ") for line in sentences(body)]


def _split_off_data(text: str) -> tuple[list[Any], str]:
    """The JSON or Python dicts and lists in a text, and the text around them."""
    found, prose, depth, start, end = [], "", 0, 0, 0
    for bracket in re.finditer(r"[\[\]{}]", text):
        if bracket[0] in "[{":
            start, depth = start if depth else bracket.start(), depth + 1
        elif depth and (depth := depth - 1) == 0:
            inner = text[start : bracket.end()]
            data = literal(inner) if re.search("['\"]", inner) else None
            if data is None and "{" in inner[1:]:  # a list of reprs: [Item(value={...}), ...]
                data = [literal(part) for part in re.findall(r"\{[^{}]*\}", inner)]
            if data is not None:
                found.append(data)
                prose, end = f"{prose}{text[end:start]}\n", bracket.end()
    return found, prose + text[end:]


def _in_data(data: Any, key: str, depth: int = 0) -> list[Fact]:
    if depth > 8 or data is None:
        return []
    if isinstance(data, list | tuple):
        return [fact for item in data for fact in _in_data(item, key, depth + 1)]
    if not isinstance(data, dict):
        text = {"True": "yes", "False": "no"}.get(str(data), str(data))
        return _pair(key, text) if key else _in_lines(text)
    fields = {str(name): value for name, value in data.items()}
    label = next((str(fields[name]) for name in fields if name in KEY_FIELDS), key)
    for name, value in fields.items():
        if name == "value" or (name in TEXT_FIELDS and isinstance(value, str)):
            return _in_data(value, label, depth + 1)
    facts = []
    for name, value in fields.items():
        inner = "" if HEADING.search(name) and isinstance(value, list | dict) else name
        outer = "" if HEADING.search(key) or key in fields else key
        if not BOOKKEEPING.fullmatch(name):
            facts += _in_data(value, f"{outer} {inner}".strip(), depth + 1)
    return facts


def _pair(key: str, value: str) -> list[Fact]:
    if re.fullmatch(r"(?i)\W*(?:(?:none|null)\W*)?", value):
        return []
    value = _as_first_person(value.strip().rstrip("."))
    if len(value.split()) > PROSE and not FIRST_PERSON.search(value):
        return in_document(value, key)
    fact = from_pair(key, value)
    is_gap = DENIAL.search(value) or re.match(r"(?i)[(<]|(?:unknown|unset|missing|n/a)$", value)
    return [_quoted(fact, value, key) if is_gap and fact.sentence != value else fact]


def _in_lines(text: str, key: str = "", wary: bool = False, is_prompt: bool = False) -> list[Fact]:
    facts: list[Fact] = []
    for raw in map(str.strip, text.splitlines()):
        line = SCORE_OR_TAG.sub("", re.sub(r"^(?:[-*•]|\d+[.)]) ", "", raw))
        label, _, rest = line.partition(": ")
        is_note = len(rest.split()) > PROSE or (rest and re.search(r"(?i)\bnotes? on\b", label))
        if is_note and not wary and not FIRST_PERSON.search(rest) and "user" not in rest.lower():
            facts += in_document(rest, label[:200])
        elif not line.startswith("#"):
            for part in re.split(r"[,;|] (?=[\w ]{1,30}(?:: |=))| \| ", line):
                kept = [s for s in sentences(part) if not (is_prompt and _is_instruction(s))]
                facts += [fact for each in kept for fact in _in_sentence(each, key, wary)]
    return facts


def _is_instruction(text: str) -> bool:
    label, _, rest = text.rpartition(": ")
    text = _as_first_person(rest)
    is_users_own = re.match(r"(?i)(?:i|we)\b", text) and not re.match(r"I (?:may|might) ", text)
    # A memory has a subject or leaves it out ("Runs daily"), or else it is a word or two.
    is_bare = not (SUBJECT.search(text) or re.match(r"\w+(?:s|ed) ", text)) and "=" not in text
    is_order = is_request(text) or (is_bare and not label and len(text.split()) > 3)
    return not is_users_own and bool(is_order or OBLIGATION.search(text))


def _in_sentence(text: str, key: str, wary: bool) -> list[Fact]:
    """With `wary`, the sentence is in a prompt, and under no heading that announces memories."""
    if text.endswith(("?", ":")):
        return []
    if found := re.fullmatch(r"([^:=]{1,80}?)(?:: | ?= ?)([^:]+(?::\S+)*|.{1,300})", text):
        label, rest = found.groups()
        if HEADING.search(label) or len(label.split()) > 4:
            return _in_sentence(rest, key, wary and not HEADING.search(label))
        is_mine = meanings(label) & {"name", "like", "relative", "pet", "diet", *ATTRIBUTES}
        is_setting = wary and not (label.islower() or is_mine)  # "Tone: friendly"
        return [] if is_setting or BOOKKEEPING.fullmatch(label) else _pair(label, rest)
    # A memory often leaves its subject out: "Likes tea".
    text = re.sub(r"(?i)^allergic\b", "is allergic", text)
    text = re.sub(rf"(?i)^(?:she |he )?(?=(?:(?:{VERBS})s|is|has) )", "User ", text)
    fact = parse(text := _as_first_person(text))[0]  # a second fact would repeat the sentence
    if not wary or fact.owner or re.match(r"(?i)(?:i|my|we|our)\b(?! (?:will|can|ask|tell))", text):
        return [fact]
    # "The office is in Leeds" is no fact about the user, but it may be asked for.
    states = re.match(r"(?!If|When|This|It|There)[A-Z]\w*(?: \S+){0,4} (?:is|was) ", text)
    is_plain = states and not re.search(r"(?i)\b(?:user|tools?|not)\b", text)
    return [Fact("", text, text, source=" ")] if is_plain else []


def _as_first_person(text: str) -> str:
    """Turn "The user likes tea" into "I like tea"."""
    text = re.sub(r"(?i)^(?:(?:the )?user's|their)\b", "My", text)
    text = re.sub(r"(?i)^you are (?:talking|speaking) (?:to|with)\b", "My name is", text)
    found = re.fullmatch(r"(?is)(?:the )?user ((?:\w+ly )?)(\w+)(.*)", text)
    if not found:
        return text
    adverb, verb, rest = found[1], found[2].lower(), found[3]
    regular = re.sub(r"(?:(?<=[sc]h)|(?<=o))es$|(?<!s)s$", "", re.sub("ies$", "y", verb))
    verb = {"is": "am", "has": "have", "was": "was", "doesn": "don"}.get(verb, regular)
    rest = re.sub(rf"(?<= and )({VERBS})s\b", r"\1", re.sub(r"\b(?:their|his|her) ", "my ", rest))
    return f"I {adverb}{verb}{rest}"
