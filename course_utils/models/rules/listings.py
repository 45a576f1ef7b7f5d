"""Recognise the results that hold no fact: a miss, a list of keys, a list of documents."""

import ast
import json
import re
import warnings
from typing import Any

DENIAL = re.compile(r"(?i)(?<![^\W_])(?:no|not|nothing|none|never|cannot)(?![^\W_])|n['’]t\b")
DOCUMENT_LINE = re.compile(
    r"""^[-*\d.)\ ]{0,6}                                    # a bullet
    (?: id[:=]\ ? | \[ | (?=\w+[-_/]\w | [a-z]*\d+:) )      # a sign that an id follows
    ([\w./-]*\w) (?: [\]:,] | \ [-–—|(] | $ ) .*            # the id, then its title""",
    re.M | re.X,
)


def is_miss(text: str) -> bool:
    """Whether a result is empty, or opens with a short denial that is not the user's own."""
    opening = re.split(r"[.:!]\s|\n", text.strip())[0]
    is_short = len(opening.split()) < 15 and not re.match(r"(?i)[-*•\[{]|(?:i|my|we)\b", opening)
    return bool(re.fullmatch(r"\W*(?:null)?", text) or (is_short and DENIAL.search(opening)))


def literal(text: str) -> Any:
    """The value of a JSON or Python literal, or None."""
    for load in (json.loads, ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):  # about escapes in what is not code
                return load(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None


def listed_keys(text: str, bare: bool = False) -> list[str]:
    """The keys in "Not found. Known keys: a, b", or with `bare` in just "a, b"."""
    *before, listing = re.split(r"(?i):\s|\b(?:keys are|did you mean|try) ", text.strip())
    keys = [key.strip(" '\"[]{}().?-*") for key in re.split(r"[,;\n]| or ", listing)]
    keys = [key for key in keys if 0 < len(key.split()) < 7 and ("_" in key or not is_miss(key))]
    return keys if before or bare else []


def listed_documents(text: str) -> dict[str, str]:
    """The ids in a document search's result, each with what the result says about it."""
    ids = {
        str(value): " ".join(map(str, entry.values()))
        for entry in map(literal, re.findall(r"\{[^{}]*\}", text))
        if isinstance(entry, dict)
        for name, value in entry.items()
        if re.fullmatch(r"(?:\w+_)?id|url|slug|ref", str(name))
    }
    return ids or {found[1]: found[0] for found in DOCUMENT_LINE.finditer(text)}
