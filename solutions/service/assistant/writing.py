"""The one way that a message becomes memories: extract, gate, reconcile, store."""

import asyncio
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from langchain_core.language_models import BaseChatModel
from langgraph.store.base import PutOp

from assistant.language import ASKING, has_substance, sentences, stems, words
from assistant.memories import Memories, Memory
from assistant.verdicts import verdict

CLAUSE = re.compile(r"(?i)(?:,? (?:and|but)|[,;]) (?=i\b|my (?:\w+ ){1,3}is\b)")
ASIDE = re.compile(r",? (?:and|but|because|so) |[,;] | (?=with )")
SECRET = re.compile(
    r"""(?ix) \bsk-[\w-]{16} | \b(password|passcode|pin|cvv|api\ key|token)(\ number|\ code)?
        (\ is\ |\ ?[:=]\ ?|\ (?=\d{3}))
        (?!(not|no|too|still|wrong|invalid|incorrect|broken|lost|[a-z]+(ed|ing))\b)\S"""
)
CARD = re.compile(r"\b\d(?:[ -]?\d){12,18}\b")
PINNED = re.compile(r"(?i)^(please )?(always remember|never forget|important\b)|\ballerg")
# A person has one of each of these. Anything else joins what is known, which loses nothing.
I = r"\b(i|we)( have| am| are| re| just| now| recently| currently| actually)*"  # noqa: E741
ONE_AT_A_TIME = {
    "home": rf"{I} ((live|living|based) in|moved (house |back )?to) (?!(a|an|the|my|our) )",
    "job": rf"{I} (work|working) as ",
    "employer": rf"{I} (work|working) (at|for) (?!(night|home|\d))",
    "plan": rf"{I} (on|(upgraded|downgraded|switched|changed|moved) to) the \w+ plan\b",
    "name": r"(my name is|call me) (?!(not|wrong|at|on|back|after|later|tomorrow)\b)\w+( \w+)?$",
    "e-mail": r"\bmy (new )?e ?mail( address)? is [\w ]{1,60} @ ",
    "phone": r"\bmy (new )?(phone|mobile) number is (now )?\d",
}
MY_ONE = r"\bmy (?:new )?(favourite (?:\w+ ){1,3}?(?=is )|(?:\w+ )?address(?= is \d))"
SUPPOSING = {"if", "when", "before", "until", "wish"}
# A statement is about the same thing with or without these.
PASSED_OVER = {*words("not no longer anymore any more do now still actually important")}


def extract(message: str) -> list[str]:
    """The statements in a message, in the user's own words."""
    told = [sentence for sentence in sentences(message) if not ASKING.match(sentence)]
    clauses = [clause for sentence in told for clause in _clauses(sentence)]
    return [clause for clause in clauses if has_substance(clause)]


def _clauses(sentence: str) -> list[str]:
    """Two facts are kept apart, so that one can change. "My wife and I ski" is only one."""
    parts = CLAUSE.split(sentence)
    return parts if all({"i", "we", "is"} & set(words(part)) for part in parts) else [sentence]


async def gate(text: str, model: BaseChatModel, deadline: float) -> bool:
    if SECRET.search(text) or any(map(_is_a_card, CARD.findall(text))):
        return False
    prompt = f'Text: "{text}"\nDoes the text give any information?'
    return await verdict(model, prompt, deadline) is not False


def _is_a_card(number: str) -> bool:
    """Luhn's checksum, which nine in ten order numbers fail."""
    digits = [int(digit) for digit in reversed(re.findall(r"\d", number))]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


@lru_cache(maxsize=100_000)
def subjects(text: str) -> frozenset[str]:
    """What a statement settles. Of two that share a subject, only the later is true."""
    said = words(text)
    found = {" ".join(word for word in said if word not in PASSED_OVER)}
    if SUPPOSING.isdisjoint(said):
        plain = " ".join(said).replace("favorite", "favourite")
        found |= {name for name, pattern in ONE_AT_A_TIME.items() if re.search(pattern, plain)}
        found |= set(re.findall(MY_ONE, plain))
    return frozenset(found)


def reconcile(new: Memory, known: Iterable[Memory]) -> tuple[list[Memory], list[Memory]]:
    """The memories to add, which for a repeat is none, and those to retire."""
    about = subjects(new.text)
    old = [memory for memory in known if not about.isdisjoint(subjects(memory.text))]
    if any(words(memory.text) == words(new.text) for memory in old):
        return [], []
    past = [text for memory in old for text in (*memory.replaced, memory.text)]
    pinned = bool(PINNED.search(new.text)) or any(memory.pinned for memory in old)
    new = replace(new, replaced=list(dict.fromkeys(past)), pinned=pinned)
    return [new, *(aside for memory in old for aside in _asides(memory, about))], old


def _asides(old: Memory, settled: frozenset[str]) -> Iterator[Memory]:
    """A move must not take the allergy in "I live in Lisbon and am allergic to latex"."""
    parts = ASIDE.split(old.text)
    rest = [part for part in parts if settled.isdisjoint(subjects(part))]
    for part in rest if len(rest) < len(parts) else []:
        if len(words(part)) > len(stems(part)) > 0:  # a phrase, and not the rest of an address
            yield Memory(part, old.thread, old.said_at, old.pinned)


async def writes_for(
    said: dict[str, str], memories: Memories, model: BaseChatModel, seconds: float
) -> list[PutOp]:
    """Everything that a message changes, to be committed together or not at all."""
    deadline = asyncio.get_running_loop().time() + seconds
    known = dict(memories.by_id)
    for statement in extract(said["text"]):
        if await gate(statement, model, deadline):
            told = Memory(statement, said["thread"], said["said_at"])
            new, retired = reconcile(told, known.values())
            known |= {memory.id: memory for memory in new}
            for memory in retired:
                del known[memory.id]
    async with asyncio.timeout(seconds):
        added = await memories.embed([known[id] for id in known.keys() - memories.by_id.keys()])
    return added + memories.removals(memories.by_id.keys() - known.keys())
