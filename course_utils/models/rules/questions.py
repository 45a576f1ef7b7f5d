"""Work out what a question asks for, and under which key its answer would have been saved."""

import re
from dataclasses import dataclass

from course_utils.models.rules.facts import FIRST_PERSON, FRAMES, key_for, sort_of
from course_utils.models.rules.words import content, is_known, is_someone, meanings, senses, split

AUX = r"(?:am|is|are|was|were|do|does|did|have|has|can|could|should|would|will)"
SHOW = r"(?:look|check|get|fetch|find|search|read|show|display|print|load|retrieve|pull|view|see)\b"
REWORDINGS = [
    (r"\b(what|who|where|when|how)s\b", r"\1 is"),
    (r"^i (?:forg[eo]t|wonder|(?:want|need|d like) to (?:know|see))|^any idea", ""),
    (rf"^(?:list|give|recommend|suggest|describe|summari[sz]e|{SHOW})|\bso far$", ""),
    (r"\b(?:notes?|memor(?:y|ies)|facts?|learn(?:ed|t))\b(?= .*about|$| about| for)", ""),
    (r"\b(?:saved|stored|profile|details|info|information|data|on file)\b", ""),
    (r"^who am i$", "my name"),
    (r"\b(what (?:do i|does (?:my )?\w+)) do$", r"\1 job"),
    (r"\b((?:where|who|company) (?:do|does) .+) work$", r"\1 employer"),
    (r"^where was i born$", "birthplace"),
    (r"\b(where (?:is|are) .+) from$", r"\1 hometown"),
]
WANTS = {
    "time": r"^when\b|\b(?:what|which) (?:time|day|date|month|year)\b",
    "number": r"\bhow (?:many|much|long|often)\b",
}


@dataclass(frozen=True)
class Question:
    text: str
    words: tuple[str, ...]
    names: frozenset[str]  # "tom" in "Where does Tom live?"
    focus: frozenset[str]  # "team" in "Which team do I follow?": the answer need not repeat it
    wants: str  # one of WANTS, or ""
    personal: bool

    @property
    def about_everything(self) -> bool:
        return not self.words


def question(text: str) -> Question:
    plain = " ".join(split(text))
    for pattern, replacement in REWORDINGS:
        plain = re.sub(pattern, replacement, plain)
    words = content(re.sub(r"\bhow (?:long|far)\b", "", plain))
    focus = re.findall(rf"\b(?:what|which|how many) ((?:\w+ ){{1,4}}?)(?:{AUX}|s|i)\b", plain)
    focus += re.findall(r"\b(?:favou?rite|fave?|preferred) (.+)", plain)
    about_me = FIRST_PERSON.search(re.sub(r"(?i)my notes?|(?:tell|remind|show) me", "", text))
    return Question(
        text,
        words,
        names=frozenset(word for word in content(_capitalised(text)) if not is_known(word)),
        focus=frozenset(content(" ".join(focus))),
        wants=next((kind for kind in WANTS if re.search(WANTS[kind], plain)), ""),
        personal=bool(about_me) or not words,
    )


def _capitalised(text: str) -> str:
    is_prose = not (text.isupper() or text.istitle())
    return " ".join(re.findall(r"(?<= )[A-Z][\w&-]+", text)) if is_prose else ""


def key_to_try(asked: Question) -> str:
    if asked.about_everything:
        return "profile"
    if asked.names and not asked.personal:
        return _capitalised(asked.text)
    people = [word for word in asked.words if is_someone(word)]
    meant = {sense for word in asked.words for sense in senses(word)}
    frames = [key for key in FRAMES if key in meant]
    mine = r"(?:^|(?:s|are|me|remember|know) )(?:my|our|the) (.+?)(?: called| named| is| again)*$"
    found = re.search(mine, asked.text, re.I)
    if found and not re.search(r"(?i)^(?:how old|\w+ does)|(?:from|allergic to)$", asked.text):
        return key_for(found[1])
    words = [word for word in asked.words if "like" not in senses(word)]
    sort = max(map(sort_of, asked.focus | meanings(" ".join(asked.focus))), default="")
    if len(words) < len(asked.words):
        words = [sort] if sort and not people else words
        return key_for(" ".join(["favourite", *words])) if words else "likes"
    if sort and not people and "play" in words:
        return sort
    frame = max(reversed(frames), key=lambda key: key in words, default="")
    return "_".join([*people, frame] if frame else words[:6])
