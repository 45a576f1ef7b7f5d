"""Answer a question about the user with what a memory supports, and with nothing else."""

import re

from langchain_core.language_models import BaseChatModel

from assistant.language import ASKING, has_substance, sentences, stems
from assistant.memories import Memories, fitting
from assistant.verdicts import verdict

UNKNOWN = "I don't know. I found no memory of that."
CLOSEST = "The closest thing that you told me is: “{}”"
ABOUT_ME = re.compile(r"(?i)\b(i|my|mine|we|our|(?<!tell )(?<!show )(?<!remind )me)\b")
ADVICE = re.compile(
    r"(?i)\b(should|(can|could|may) (i|we)|help (me|with)|recommend|suggest|how do i|why)\b"
)
MEMORY_WORDS = set(stems("know remember tell told said say remind please everything hi hello"))
INSTRUCTION = "Answer the question in one sentence, from the notes that the user wrote."
EXAMPLES = {
    "Where was I born?": (
        ["I was born in Quito in May.", "I keep bees.", "My aunt is a vet."],
        "You were born in Quito in May.",
    ),
    "what is my profession": (
        ["I own a canoe.", "I sell insurance.", "My aunt is a vet."],
        "You sell insurance.",
    ),
    "Which flower do I like best?": (
        ["My favourite flower is the tulip.", "I own a canoe.", "I keep bees."],
        "Your favourite flower is the tulip.",
    ),
    "Do I have a boat?": (
        ["I own a small canoe.", "I do not eat eggs.", "I keep bees."],
        "You own a small canoe.",
    ),
}


def asks_for_a_memory(text: str) -> bool:
    """Whether a message is one question about the user, and not a request for advice."""
    said = [each for each in sentences(text) if ASKING.match(each) or has_substance(each)]
    is_one_question = len(said) == 1 and ASKING.match(said[0])
    return bool(is_one_question and ABOUT_ME.search(said[0]) and not ADVICE.search(said[0]))


def request(notes: list[str], question: str) -> list[tuple[str, str]]:
    """The notes are the user's words, so they go in as the user's, and never as instructions."""
    return [("user", "\n".join(["Notes:", *notes])), ("user", question)]


async def recall(question: str, memories: Memories, model: BaseChatModel, deadline: float) -> str:
    if not set(stems(question)) - MEMORY_WORDS:  # "What do you know about me?"
        latest = [f"“{memory.text}”" for memory in memories.newest_first()[:5]]
        return "\n".join(["The latest things that you told me:", *latest]) if latest else UNKNOWN
    if not (hits := await memories.search(question, limit=3)):
        return UNKNOWN

    messages = [("system", INSTRUCTION)]
    for asked, (notes, answer) in EXAMPLES.items():
        messages += [*request(notes, asked), ("assistant", answer)]
    messages += request([memory.text for memory in fitting(memory for memory, _ in hits)], question)
    draft = (await model.ainvoke(messages, {"tags": ["nostream"]})).text
    ((source, _),) = await memories.search(draft, limit=1)
    prompt = (
        f'Premise: You said, "{source.text}"\nHypothesis: {draft}\n'
        "Does the premise entail the hypothesis?"
    )
    related = [memory for memory, is_related in hits if is_related]
    only_repeats_it = source in related and stems(draft) == stems(source.text)
    if only_repeats_it or await verdict(model, prompt, deadline):
        return draft
    # A small judge turns down many right drafts. A quotation may be off the point, but is true.
    return (
        CLOSEST.format((source if source in related else related[0]).text) if related else UNKNOWN
    )
