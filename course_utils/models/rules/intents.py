"""Split what the user typed into clauses, and tell what each one asks for."""

import re
from dataclasses import dataclass
from typing import Literal

from course_utils.models.rules.facts import FIRST_PERSON, PREPOSITION, VERBS, Fact, parse
from course_utils.models.rules.questions import AUX, SHOW
from course_utils.models.rules.words import FILLER, content, is_known, kinds, split


@dataclass(frozen=True)
class Intent:
    kind: Literal["tell", "ask", "forget", "research", "chat", "other"]
    text: str


WH = r"(?:what|who|whom|whose|where|when|which|why|how)"
# An initial, a title or "p.m." does not end a sentence.
ABBREVIATION = r"(?<!\b[A-Z])(?i:(?<!\b[dms][rst])(?<!\bmrs)(?<!\bprof)(?<!\b[ape]\.[mg]))"
SENTENCE_END = re.compile(rf"(?:{ABBREVIATION}(?<!\bNo)\.|(?<=[?!]))[ \n]+|(?<=[。？])|; |\n")
CLAUSE_START = (
    rf"(?:i|i'?m|ive|{WH}(?:'?s| (?:\w+ )?{AUX})|{AUX} (?:i|you)|please|remember|forget|call me"
    rf"|my (?:[\w']+ ){{1,4}}?(?:is|are|has|(?:{VERBS})s)|my name's)\b"
)
LEAD_IN = r"(?:when|if|on|in|at|of|for|after|before|since|because|as|during|every|last|next|this)"
CLAUSE_END = re.compile(
    rf"(?:,? (?:and|but)|,| -) (?:also |now )?(?={CLAUSE_START})"
    # With no punctuation at all: "i live in graz where do i live".
    rf"|(?<!know)(?<!remember)(?<!\b[a-z][a-z]) (?={WH}(?:'?s| {AUX}) (?:i|my)\b)",
    re.I,
)
PLEASANTRY = re.compile(
    r"(?:(?:hi|hello|hey|thanks|thank you|ok|okay|oh|so|well|also|and|but|btw|by the way|fyi|please"
    r"|pls|actually|sorry|um+|hmm+|yes|yeah|bye|goodbye|good (?:morning|evening)|how are you"
    r"|just so you know|for the record|for future reference|quick question|heads up|now|wait"
    r"|lol|ugh)(?: there| again)?(?:[ ,:!.?-]+|$)|no, "
    r"|(?:(?:can|could|would|will) you|i(?: want| need|'d like| would like) you to|kindly|just) "
    r"(?!remember (?:my|wh|how)))+",
    re.I,
)
REMEMBER = re.compile(
    r"(?:remember|(?:make a )?note(?: down| to self)?|keep in mind|save|store|record"
    r"|(?:don'?t|do not|never) forget|(?:jot|write) (?:this )?down)(?: that| this)?[:,]? (.+)",
    re.I,
)
FORGET = re.compile(r"(?:forget|delete|remove|erase)(?: about| that)? (?!(?:it|that)$)(.+)", re.I)
RESEARCH = re.compile(
    r"(?:(?:do some )?research(?: on)?|look (?:into|up)|investigate|find out about|tell me about"
    r"|brief me on|analy[sz]e) (?!my\b|me\b|myself\b)(.+)",
    re.I,
)
QUESTION = re.compile(
    rf"(?!when (?:i|we)\b)(?:(?:in|on|at|to|for) )?{WH}(?:s|'\w+)?\b"
    rf"|{AUX} (?:i|you|my|we|our|there|the|it)\b|(?:tell|remind|show|give) me\b|any idea"
    rf"|(?:recall|list|recommend|suggest)\b|remember {WH}\b|{SHOW}(?=.*\b(?:my|me|i|profile)\b)"
    r"|i (?:forg[eo]t|wonder|can'?t remember)|i(?: want| need|'d like) to (?:know|see(?= my \w+$))",
    re.I,
)
# A verb with no subject: a bare word and then its object, or one of the ways to begin an order.
ORDER = re.compile(
    rf"(?!(?:{LEAD_IN}|{PREPOSITION}|i|we|my|our|the|all|both|got|once|then|maybe|half)\b)"
    rf"(?!\w+(?:ed|ing|ly|[^s]s) )[a-z]+ (?:me|my|the|an?|all|any|your?|it|this|(?:\w+ )?that|them"
    rf"|up|out|every\w*|if|whether|i|{WH})\b|(?:be|let'?s|if you|if the user|you|that|sounds)\b"
    r"|(?:always|never|only|do not|don'?t) (?!\w+[^s]s\b)",
    re.I,
)
SUBJECT = re.compile(
    rf"(?i)\b(?:i|i'?m|ive|we)\b|^(?:my|our|the|got|allergic|born|(?!use)(?:{VERBS}))\b"
    rf"|\w(?: is| are| was| were| has| have| go|'s| (?:{VERBS})s) \w|\bmy \w+ \w+ed\b|calls? me "
    r"|^(?:\w+ly )?(?:\w{3,}(?:ed|ing)|been|can'?t) \w+ \w|\w[^s]s me\b"
)


def sentences(text: str) -> list[str]:
    text = re.sub(r"[^\S\n]+", " ", re.sub("[‘’`´]", "'", text))
    found = (part.strip(" .!\ufeff") for part in SENTENCE_END.split(text))
    return [part for part in found if part]


def is_request(text: str) -> bool:
    is_fact = re.match(rf"(?i)(?!use)(?:{VERBS}) ", text) or parse(text)[0].key == "name"
    return bool(ORDER.match(text)) and not (is_fact or kinds(split(text)[0]) & {"time", "number"})


def read(message: str) -> list[Intent]:
    intents: list[Intent] = []
    for clause in (clause for sentence in sentences(message) for clause in _clauses(sentence)):
        intent = _intent(clause)
        refers_back = re.match(r"(?:he|she|it|its|his|her|they|their)\b", clause, re.I)
        if refers_back and intent.kind != "ask" and intents and intents[-1].kind == "tell":
            intent = Intent("tell", f"{intents.pop().text}. {clause}")
        intents.append(intent)
    return list(dict.fromkeys(intents))


def quoted(text: str) -> list[Fact]:
    """The user's facts in a text that may also hold instructions, labels or a transcript."""
    text = re.sub(r"(?im)^(?:ai|assistant|agent|system|tool): .*|</?\w+>", "", text)
    text = re.sub(r"(?im)^[^:\n]{0,200}\b(?:user|human|message|text|conversation|said): ", "", text)
    clauses = read(re.sub(r'(?m)^["“]|["”]$', "", text))
    told = [each.text for each in clauses if each.kind == "tell"]
    if any(each.kind == "other" for each in clauses):  # instructions, so not all of it is theirs
        told = [sentence for sentence in told if FIRST_PERSON.search(sentence)]
    return [fact for sentence in told for fact in parse(sentence)]


def _clauses(sentence: str) -> list[str]:
    if re.search(r"(?i)^(?:\w+,? )?i\b", sentence):  # "I live here and work there"
        sentence = re.sub(rf"(?:,? and|,) (?=(?:{VERBS}|am|have) )", " and I ", sentence)
    clauses: list[str] = []
    start = 0
    for gap in CLAUSE_END.finditer(sentence):
        clause = sentence[start : gap.start()]
        # These are not whole clauses: "my wife [and I ...]", "when I fly[, I ...]".
        is_half = re.fullmatch(rf"(?i)(?:remember (?:that )?)?my \w+|{LEAD_IN} (?!is|do).+", clause)
        if not (is_half or (clause.isalpha() and gap[0] == " and ")):
            clauses.append(clause)
            start = gap.end()
    return [*clauses, sentence[start:]]


def _intent(clause: str) -> Intent:
    opening = PLEASANTRY.match(clause)
    text = clause[opening.end() if opening else 0 :].rstrip("?？ ")
    text = re.sub(r"(?i),? (?:please|thanks|btw|by the way|fyi)$", "", text)
    text = re.sub(r"(?i), (?:please )?(?:remember|note|save) (?:that|this|it)$", "", text)
    if not text or re.fullmatch(r"(?i)(?:remember|note|save) (?:that|this|it)", text):
        return Intent("chat", clause)
    if found := FORGET.fullmatch(text):
        return Intent("forget", found[1])
    if found := RESEARCH.fullmatch(text):
        return Intent("research", re.sub(r"(?i)(?: (?:for me|again))+$", "", found[1]))
    if found := re.fullmatch(r"(?i)(?:change|update|set|correct) (my .+?) to (.+)", text):
        return Intent("tell", f"{found[1]} is {found[2]}")
    if QUESTION.match(text):
        return Intent("ask", text)
    found = REMEMBER.fullmatch(text)
    is_question = clause.endswith(("?", "？"))
    if found and not re.fullmatch(r"(?i)my(?: (?!is )\w+){1,2}|me|everything", found[1]):
        return Intent("tell", found[1])
    if is_question:
        is_english = any(word in FILLER or is_known(word) for word in split(text))
        return Intent("ask" if is_english else "other", text)
    states = content(text) and text[-1] != ":" and SUBJECT.search(text) and not is_request(text)
    is_bare = re.fullmatch(r"(?i)my \w+", text)
    return Intent("ask" if is_bare else "tell" if states else "other", text)
