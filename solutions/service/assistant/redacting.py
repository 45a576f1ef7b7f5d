"""Take a forgotten fact out of a thread's messages."""

import re

from langchain_core.messages import AnyMessage

from assistant.language import SENTENCE_END, stems

MARK = "[forgotten]"


def without(messages: list[AnyMessage], facts: list[str], kept: list[str]) -> list[AnyMessage]:
    """Blank each sentence that gives one of the facts away, and each reply to such a sentence.

    `kept` is what the user still wants remembered. In doubt, this blanks too much.
    """
    wholes = [stems(fact) for fact in facts]
    known = {stem for text in kept for stem in stems(text)}
    allowed = {tuple(stems(text)) for text in kept} - set(map(tuple, wholes))
    key_words = {word for fact in facts for word in _key_words(fact)} - known
    any_word = {stem for whole in wholes for stem in whole} - known

    def tells(sentence: str, clues: set[str]) -> bool:
        said = stems(sentence)
        most_of_one = any(2 * len(set(whole) & set(said)) > len(set(whole)) for whole in wholes)
        return tuple(said) not in allowed and (most_of_one or not clues.isdisjoint(said))

    edited, answers_it = [], False
    for message in messages:
        # The assistant retells a fact in its own words, so in a reply one word is enough.
        clues = key_words if message.type == "human" else any_word
        parts = SENTENCE_END.split(message.text)
        text = "".join(MARK if part != MARK and tells(part, clues) else part for part in parts)
        if message.type == "human":
            answers_it = text != message.text
        elif answers_it:
            text = MARK
        if text != message.text:  # metadata may repeat the text, so only these fields are kept
            fields = message.model_dump(include={"id", "tool_call_id"})
            message = type(message)(content=text, **fields)
        edited.append(message)
    return edited


def _key_words(fact: str) -> set[str]:
    """Its names and numbers, and its last word, which in English is often the news."""
    names = re.findall(r"(?<=\s)[A-Z]\w+|\w*\d\w*", fact)
    return {*stems(" ".join(names)), *stems(fact)[-1:]}
