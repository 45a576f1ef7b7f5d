"""What code can tell from English text, with no model."""

import re

import Stemmer

SENTENCE_END = re.compile(
    r"((?<!\b[DM]r\.)(?<!\b(?:Ms|St)\.)(?<!\bMrs\.)(?<=[.!?])\s+|\s*\n\s*|(?<=[。！？]))"
)
ASKING = re.compile(
    r"""(?ix) .*[?？]\W*$ | ((hi|hello|hey|so|and|ok|okay|please)\W+)*
        ( (what|where|when|which|who|why|how)(s\b|\b(?!\ (i|we|my|our)\b))  # not "when I"
        | (do|does|did|am|is|are|was|have|can|could|would|should)\ (i|my|you)\b
        | (remind|tell|show|help)\ me\b | forget\b )"""
)
COMMON = frozenset(
    re.findall(
        r"\w+",
        """a about all also am an and any are as at be been but by can could d did do does for from
        had has have he her him his how i if in into is it its just ll m me mine my of on or our
        re s she so some than that the their them there they this to too us ve very was we were
        what whats when where which who why will with would you your""",
    )
)
WORD = re.compile(r"[^\W\u3040-\u9fff]+|[\w@]")  # Chinese and Japanese go by the character
CONTRACTION = re.compile(r"n['’]t\b|['’]m\b|['’]ve\b")
LONG_FORMS = {"t": " not", "m": " am", "e": " have"}
_stem = Stemmer.Stemmer("english").stemWords


def sentences(text: str) -> list[str]:
    return [sentence for sentence in SENTENCE_END.split(text.strip())[::2] if sentence]


def words(text: str) -> list[str]:
    spelt_out = CONTRACTION.sub(lambda found: LONG_FORMS[found[0][-1]], text.casefold())
    return WORD.findall(spelt_out)


def stems(text: str) -> list[str]:
    """The words that carry meaning, in order, cut so that "lives" matches "living"."""
    return _stem([word for word in words(text) if word not in COMMON and word != "@"])


SMALL_TALK = frozenset(
    stems("hi hello hey ok okay yes no sure thanks great good morning bye lot much please")
)


def has_substance(text: str) -> bool:
    return not SMALL_TALK.issuperset(stems(text))
