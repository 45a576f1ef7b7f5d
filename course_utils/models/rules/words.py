"""Reduce a text to the words that carry its meaning, and relate those words to each other."""

import re
from collections import defaultdict
from functools import lru_cache

import Stemmer

from course_utils.models.rules import vocabulary

FILLER = frozenset(vocabulary.FILLER.split())
ATTRIBUTES = frozenset(vocabulary.ATTRIBUTES.split())
SORTS = frozenset(vocabulary.SORTS.split())


@lru_cache(maxsize=10_000)
def stem(word: str) -> str:
    return Stemmer.Stemmer("english", 0).stemWord(word)  # one each: they are not thread-safe


def _read(table: str) -> tuple[dict[str, set[str]], dict[str, str]]:
    """The headings that each stem stands under, and the heading of each phrase."""
    headings = defaultdict(set)
    phrases: dict[str, str] = {}
    for line in table.replace("\n  ", " ").strip().splitlines():
        heading, entries = line.split(": ")
        single, *several = entries.split(", ")
        for word in [heading, *single.split()]:
            headings[stem(word)].add(heading)
        phrases |= dict.fromkeys(several, heading)
    return dict(headings), phrases


_SYNONYMS, _PHRASES = _read(vocabulary.SYNONYMS)
_KINDS, _ = _read(vocabulary.KINDS)
_HEADINGS = {stem(kind): {kind} for kinds in _KINDS.values() for kind in kinds}
_PHRASE = re.compile(rf"\b(?:{'|'.join(sorted(_PHRASES, key=len, reverse=True))})\b")
_GENERAL = {stem(word) for word in vocabulary.GENERAL.split()}


def split(text: str) -> list[str]:
    """Every word in lower case, from prose, snake_case or camelCase."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", text).casefold()
    text = re.sub(r"\b(?:\w+n't|cannot|cant|dont|doesnt|didnt|isnt|wont)\b", "not", text)
    return re.findall(r"[^\W_]+", re.sub(r"\bi'?m\b", "i am", text))


@lru_cache(maxsize=2_000)
def content(text: str) -> tuple[str, ...]:
    """The words that say what a text is about, each once."""
    joined = _PHRASE.sub(lambda found: _PHRASES[found[0]], " ".join(split(text)))
    return tuple(dict.fromkeys(word for word in joined.split() if word not in FILLER))


def senses(word: str) -> set[str]:
    """A word's stem and the headings of its synonyms."""
    root = stem(word)
    if root not in _SYNONYMS and _KINDS.get(root, {"job"}) == {"job"} and word.endswith("er"):
        return {root, stem(word[:-1]), stem(word[:-2])} if len(word) > 5 else {root}  # teacher
    return {root, *_SYNONYMS.get(root, ()), *_HEADINGS.get(root, ())}


@lru_cache(maxsize=10_000)
def kinds(word: str) -> frozenset[str]:
    """What a word is a kind of: a beagle is a dog, a pet and an animal."""
    found = {"number"} if word[:1].isdigit() else set(_KINDS.get(stem(word), ()))
    for _ in range(3):
        found |= {kind for w in senses(word) | found for kind in _KINDS.get(stem(w), ())}
    return frozenset(found)


def meanings(text: str) -> set[str]:
    """Everything that a text can be asked about."""
    return {meaning for word in content(text) for meaning in senses(word) | kinds(word)}


def is_general(word: str) -> bool:
    return stem(word) in _GENERAL or bool(senses(word) & {"like", "name", "kind", "code"})


def is_known(word: str) -> bool:
    return stem(word) in _SYNONYMS or stem(word) in _KINDS or stem(word) in _GENERAL


def is_someone(word: str) -> bool:
    """A person or a pet, whose facts must never be mixed up with another's."""
    return bool(kinds(word) & {"relative", "pet"})
