"""Find documents by keyword."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from course_utils.analyst.documents import Document

MAX_RESULTS = 5
# Vowel signs and tone marks tell words apart in many scripts, and `\w` does not match them.
MARKS = "".join(c for c in map(chr, range(0x10000)) if unicodedata.category(c)[0] == "M")
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, so each character is a word.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}][{MARKS}]*|(?:[^\W_{UNSPACED}]+[{MARKS}]*)+")


def search(documents: Iterable[Document], query: str) -> list[Document]:
    """The documents that hold a name in the query, or else more than half of its words, best first.

    Half is too few: "Acme Robotics" would find every robotics firm, and an analyst would file
    their facts under Acme. But a name in the query decides alone, so that a whole question finds
    the company that it names, and no other that shares the question's words.
    """
    documents, words = list(documents), _words(query)
    wanted, pairs = set(words), set(pairwise(words))
    names = [{*pair} for document in documents for pair in _names(document.text) & pairs]
    ranked = []
    for document in documents:
        label = set(_words(f"{document.id} {document.title}"))
        counts = Counter(_words(document.text))
        matched = wanted & (label | counts.keys())
        if any(name <= matched for name in names) if names else 2 * len(matched) > len(wanted):
            rank = (len(matched), len(matched & label), sum(counts[word] for word in matched))
            ranked.append((rank, document))
    ranked.sort(key=lambda pair: pair[0], reverse=True)
    return [document for _, document in ranked[:MAX_RESULTS]]


def _names(text: str) -> set[tuple[str, ...]]:
    """Each two capitalised words that stand side by side."""
    pairs = re.findall(r"\b(?=(\w+)(?:\s| & )(\w+))", text)
    return {(*_words(f"{a} {b}"),) for a, b in pairs if a[0].isupper() and b[0].isupper()}


def _words(text: str) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFKC", text).casefold())
