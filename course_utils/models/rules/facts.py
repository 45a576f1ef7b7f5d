"""Turn a statement into a fact with a key and a value, and a fact back into a sentence."""

import re
from dataclasses import dataclass, replace

from course_utils.models.rules.vocabulary import FILED_BY_SORT, SPELLINGS, STATES
from course_utils.models.rules.words import FILLER, content, is_known, is_someone, kinds, split


@dataclass(frozen=True)
class Fact:
    key: str
    value: str
    sentence: str
    topic: str = ""  # what a question has to mention: "sister", in "My sister is Mo"
    owner: str = ""  # "Tom" in "Tom lives in Graz"
    source: str = ""  # the title of the document or note that it comes from
    shared: str = ""  # the key that a question will guess, which another fact may hold already
    quote: str = ""  # what to say in its place, when it may be no fact at all


# For each key: how people state it after "I", and how to say it back.
FRAMES = {
    "name": (r"am called|go by|(?:like|prefer) to be called", "My name is"),
    "city": (r"(?:am |have )?(?:(?:lives?|living|based) in|(?:mov|relocat)ed to)", "I live in"),
    "address": (r"lives? at", "My address is"),
    "hometown": (r"(?:am|is|are|comes?) from", "I am from"),
    "employer": (r"(?:am )?work(?:s|ing)? (?:at|for)", "I work at"),
    "job": (r"(?:am )?work(?:s|ing)? as", "I work as"),
    "age": (r"(?:am|is|turned)(?= \d{1,3}(?: years? old)?$)", "I am"),
    "birthday": (r"was born on", "My birthday is"),
    "birthplace": (r"was born in(?= \D+$)", "I was born in"),
    "allergy": (r"(?:am|is|are) allergic to|(?:have|has) an allergy to", "I am allergic to"),
    "language": (r"speaks?", "I speak"),
    "car": (r"drives?(?= an? )", "I drive"),
    "likes": (r"like|love|enjoy|adore|am (?:a (?:big |huge )?fan of|into|fond of)", "I like"),
    "prefers": (r"prefer", "I prefer"),
    "plays": (r"play", "I play"),
}
TASTES = ("likes", "prefers")
SEVERAL = ("allergy", "language", "hobby", "friend", "cousin", "colleague")
ADVERB = r"(?:really|also|now|just|still|currently|actually|recently|originally|severely)"
PREPOSITION = r"(?:in|on|at|to|for|with|from|by|under|near|since|as|of)"
VERBS = "live|work|like|love|enjoy|prefer|hate|dislike|speak|drive|own|play|use|want|need|eat|drink"
FIRST_PERSON = re.compile(r"\b(?:i|i'?m|ive|my|me|mine|we|our)\b", re.I)
YOU = re.compile(r"\byou(?:rs?)?\b")
_SWAPS = {
    "i am": "you are", "i was": "you were", "i'm": "you're", "im": "you're", "ive": "you've",
    "i": "you", "we": "you", "me": "you", "my": "your", "our": "your", "mine": "yours",
    "myself": "yourself", "and am": "and are",
}  # fmt: skip
_ME = re.compile(rf"(?<![\w@./-])(?:{'|'.join(_SWAPS)})(?![\w@/-]|\.\w)", re.I)


def slug(text: str) -> str:
    return "_".join(split(text))


def sort_of(word: str) -> str:
    """The sort that a thing is filed under: tea is a drink."""
    return next((s for s in FILED_BY_SORT.split() if s in {word, *kinds(word)}), "")


def parse(sentence: str) -> list[Fact]:
    """The facts in a statement: one, or two if a detail would otherwise be lost."""
    # A sentence that fits no pattern is its own value. Its key leaves numbers out, so that
    # "I wake at 7" replaces "I wake at 6".
    words = [word for word in content(sentence) if "number" not in kinds(word)]
    subject = re.match(r"(?:my|our) (?:(?:best|older|younger|little|big) )?(\w+)", sentence, re.I)
    named = re.match(rf"([A-Z][a-z]+)(?:'s \w+ (?:is|are)| (?:{VERBS})s| is allergic) ", sentence)
    owner = named[1] if named and _is_name(named[1].lower()) else ""
    # "I have a sister" must not replace the sister's name.
    words = ["has", *words] if len(words) == 1 and is_known(words[0]) else words
    key = "_".join(words[:8]) or slug(sentence)
    whole = Fact(key, sentence, sentence, subject[1] if subject else "", owner)

    # "I don't like tea" goes under the key of "I like tea", which it takes back.
    positive = re.sub(r"(?i)^i (?:hate|dislike)\b", "I like", sentence)
    positive = re.sub(r"(?i)\b(?:do not|don'?t|no longer|not) | any ?more$", "", positive)
    if positive != sentence and re.match(r"(?i)i(?:'m| am)? (?:do|no|hate|dislike)", sentence):
        taken = parse(positive)[0]
        is_same = taken.topic and (taken.key != taken.topic or re.search("longer|more$", sentence))
        return [replace(whole, key=taken.key) if is_same else whole]
    key, value = _key_and_value(_plain(sentence))
    if not key or not value or YOU.search(value) or not _could_be(key, value, sentence):
        return [whole]
    if key == "city" and value[0].isdigit():
        key = "address"
    topic, detail, shared = key, "", ""
    sort = sort_of(content(value)[0]) if len(content(value)) == 1 else ""
    if key == "plays" and not (key := sort):
        return [whole]
    if topic in (*TASTES, "plays", *SEVERAL) or kinds(key) & {"pet", "child", "sibling"}:
        # People have several of these, so each gets a key of its own.
        shared = f"favourite_{sort}" if key == "likes" and sort else "" if key in TASTES else key
        key = "_".join([key, *content(value)[:7]])
    elif re.search(r"(?i)^(?:i|we)(?:'ve| have)\b.* (?:called|named) ", sentence):
        key, shared = f"{key}_{slug(value)}", key
    elif key.endswith(("name", "city", "hometown", "employer", "job")):
        tail = rf",? (?=(?:{PREPOSITION}(?<!of)|but|last|this|now|these|too)\b)"
        value, *rest = re.split(tail, value, maxsplit=1)
        detail = re.sub(r"(?:last|this) \w+|these days", "", "".join(rest))
        shared = key if key == "name" and _plain(sentence).endswith(f"I am {value}") else ""
    if re.match(r"(?i)call me\b", sentence):  # said back, that would be "Call you ..."
        sentence = f"My name is {value}"
    fact = Fact(key, value, sentence, topic.removesuffix("plays"), shared=shared)
    return [fact, whole] if content(detail) else [fact]


def _plain(sentence: str) -> str:
    """One spelling for the ways in which a statement can begin."""
    for pattern, replacement in [
        (r"^i'?m\b|^we(?:'re| are)\b", "I am"),
        (r"^(?:i'?ve|we've)\b", "I have"),
        (r"^we\b", "I"),
        (r"^our\b", "my"),
        (rf"^(I(?: am| have)?)(?: {ADVERB})+\b", r"\1"),
        (r"^(?:\w+ ){0,2}calls? me\b", "I am called"),
        (r"^I (?:have got|have|own) an? ([\w ]+?),? (?:called|named)\b", r"my \1 is called"),
        (r"^(?!.* (?:is|are)\b)(my [\w ]+?)'s\b(?= (?:an? |called |\d|\S+$))", r"\1 is"),
        (r"^(?!(?:my|i|it|this|that|he|she)\b)(\S+(?: \S+)?) is (my [\w' ]+)$", r"\2 is \1"),
    ]:
        sentence = re.sub(pattern, replacement, sentence, flags=re.I)
    return sentence


def _key_and_value(text: str) -> tuple[str, str]:
    if found := re.fullmatch(r"I (.+)", text, re.I):
        return _predicate(found[1])
    found = re.fullmatch(r"my ((?:best )?\w+) (.+)", text, re.I)
    if found and is_someone(split(found[1] + " x")[-2:][0]):
        key, value = _predicate(found[2])
        if key and key not in (*TASTES, "name", "plays"):
            return f"{slug(found[1])}_{key}", value

    found = re.fullmatch(r"(?:my|the) ((?:\S+ ){0,4}?\S+?)(?: is| are|:| =) (.+)", text, re.I)
    if not found:
        return "", ""
    key, value = key_for(found[1]), re.sub(r"(?i)^(?:called|named|now) ", "", found[2])
    if re.match(rf"not |no longer |[a-z]+(?:ing|ed) (?:{PREPOSITION}|an?|the)\b", value):
        return "", ""  # what the thing is doing, not what it is
    if "colour" in kinds(value.casefold()) and not re.search("colou?r|name", text, re.I):
        return f"{key}_colour", value
    if is_someone(key.rpartition("_")[2]) and not re.search(r"(?i)\b(?:called|named?)\b", text):
        return (key, value) if _is_name(value) else ("", "")
    return key, value


def _predicate(text: str) -> tuple[str, str]:
    for key, (pattern, _) in FRAMES.items():
        found = re.fullmatch(rf"(?:{pattern}) (.+)", text, re.I)
        if found and not (key in TASTES and re.match(r"(?i)my |it\b", found[1])):
            return key, re.sub(r"(?i) (?:years? old|too|as well|a lot)$", "", found[1])
    if found := re.fullmatch(r"(?:am|is) (an? )?(\S+(?: \S+){0,2})", text, re.I):
        for key in ("job", "diet"):
            if key in kinds(found[2].split()[-1].casefold()):
                return key, (found[1] or "") + found[2]
        if not found[1] and found[2].istitle() and _is_name(found[2], sure=True):
            return "name", found[2]
    return "", ""


def _could_be(key: str, value: str, sentence: str) -> bool:
    """Not so for "My job is stressful", which names no job, or "I live in a flat"."""
    if key == "job":
        return not re.search(r"(?i)job is (?!an? )", sentence) or key in kinds(value.split()[-1])
    head = re.split(rf",| {PREPOSITION} | but | now| last ", value.removeprefix("the "))[0]
    is_proper = not value[0].islower() or _is_name(head if key == "city" else value)
    return not is_known(value) if key == "employer" else key not in ("name", "city") or is_proper


def _is_name(value: str, sure: bool = False) -> bool:
    """With `sure`, a capital is not enough: "I'm Latvian" looks much like "I'm Brian"."""
    ending = r"(?:ing|[a-z]{2}ed|ous|ful|ish|[a-z]{2}ic|ive|less|able)$"
    ending += r"|(?:[a-z]{2}[ceiy]an|ese|ist|[aeiou][lnqt]i)$" * sure
    words = split(value)
    is_word = any(
        w in {*FILLER, *STATES.split()} or is_known(w) or re.search(ending, w) for w in words
    )
    is_people = kinds(value.casefold()) & {"language", "nationality", "religion"}
    return len(words) < 4 and (not is_word or (value.istitle() and not sure and not is_people))


def may_be_a_name(fact: Fact) -> bool:
    said = re.fullmatch(r"I am (\w+(?: \w+)?)", _plain(fact.sentence), re.I)
    return bool(said and not any(map(is_known, split(said[1]))) and _is_name(said[1]))


def key_for(phrase: str) -> str:
    """The key for "my ...". A person's or pet's name is kept under the plain word: "sister"."""
    words = [word for word in split(phrase) if word not in FILLER] or split(phrase)
    if len(words) > 1 and is_someone(words[-2]):
        words[-2] = words[-2] if words[-2] == "boss" else words[-2].removesuffix("s")  # "dogs name"
        words = words[:-1] if words[-1] == "name" else words
    return "_".join(SPELLINGS.get(word, word) for word in words)


def from_pair(key: str, value: str) -> Fact:
    """The fact that a key and a value stand for."""
    words = split(key)
    has_subject = re.match(
        r"(?i)(?:i|i'?m|ive|we)[ ']|(?:my|our) .*\b(?:is|are|has|\w{3,}s) ", value
    )
    repeats_key = len(words) > 1 and len(value.split()) > 2 and set(words) <= {*content(value)}
    if has_subject or repeats_key:
        return parse(value)[0]  # the value is a whole sentence
    if words[1:] and words[1:] == [*content(value)[:7]]:  # one of several: allergy_nuts
        words = words[:1]
    frame = words[0] if words and words[0] in TASTES else "_".join(words)
    is_vague = (frame == "job" and not re.match("an? ", value)) or key == "language"
    if frame in FRAMES and not is_vague:
        return Fact(slug(key), value, f"{FRAMES[frame][1]} {value}", frame)
    label = " ".join(f"{w}'s" if is_someone(w) and w != words[-1] else w for w in words)
    verb = "are" if re.search(r"[^sui]s$", label) else "is"
    return Fact(slug(key), value, f"My {label} {verb} {value}", "_".join(words))


def say(fact: Fact) -> str:
    """A fact as a sentence addressed to the user."""

    def swap(found: re.Match[str]) -> str:
        # A capital inside the value belongs to a title or a name: "Call Me Maybe".
        is_title = found.start() > 0 and found[0][0] in "MWO" and not fact.sentence.isupper()
        return found[0] if is_title else _SWAPS.get(found[0].lower(), found[0])

    if fact.quote or (fact.value == fact.sentence and not fact.source and YOU.search(fact.value)):
        return fact.quote or f'You said "{fact.sentence}".'  # not "You love you"
    text = fact.sentence if fact.source else _ME.sub(swap, fact.sentence)
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "。")) else ".")


def recite(facts: list[Fact]) -> str:
    return " ".join(dict.fromkeys(map(say, facts)))
