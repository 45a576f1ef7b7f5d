"""Score facts against a question, and abstain when none of them answers it."""

import re
from collections.abc import Iterable

from course_utils.models.rules import words
from course_utils.models.rules.facts import Fact
from course_utils.models.rules.questions import Question
from course_utils.models.rules.vocabulary import HINTS
from course_utils.models.rules.words import content, is_general, is_someone, meanings, senses

SURE = 0.5  # a lower score is a guess, and the reply says so


def best(asked: Question, facts: Iterable[Fact]) -> tuple[list[Fact], float]:
    """The facts that share the highest score, if it is above 0, and that score."""
    scored = [(round(score(asked, fact), 3), fact) for fact in facts]
    top = max((points for points, _ in scored), default=0)
    return [fact for points, fact in scored if points == top > 0], top


def score(asked: Question, fact: Fact) -> float:
    """From 0, for a fact that must not be given as the answer, to about 1."""
    key = "" if fact.sentence == fact.value != "" else fact.key  # a denial has its opposite's key
    title, known = meanings(fact.source), meanings(f"{key} {fact.topic} {fact.sentence}")
    hit = [word for word in asked.words if senses(word) & (known | title)]
    missed = [word for word in asked.words if word not in hit]
    if any(is_someone(word) or word in asked.names for word in missed):
        return 0
    if not asked.names and (fact.owner or (asked.personal and fact.source)):
        return 0 if not set(content(fact.owner)) & set(hit) else SURE
    # Naming the right person or company is necessary, but does not yet answer anything.
    plain = [w for w in asked.words if not (is_someone(w) or w in asked.names or senses(w) & title)]
    telling = [word for word in plain if not is_general(word)]
    found, lacking = [w for w in telling if w in hit], [w for w in telling if w in missed]
    wanted = meanings(" ".join(asked.words))
    unasked = [w for w in content(fact.topic) if not (is_general(w) or meanings(w) & wanted)]
    bonus = 0.1 * (asked.wants in known) + 0.1 * len(hit) / max(len(asked.words), 1)

    if any(map(is_someone, unasked)) and not asked.names:  # my city is not my sister's city
        return 0.3 * bool(hit and not missed and re.match(r"(?i)who\b", asked.text))
    needed = {sense for word in lacking for sense in senses(word)}
    is_other_sort = needed & words.SORTS and known & words.SORTS - meanings(" ".join(hit))
    if is_other_sort or (asked.focus and "like" in wanted and known & {"dislike", "allergy"}):
        return 0
    needs_more = needed & words.ATTRIBUTES
    if found and (needs_more or (unasked and {*lacking} - asked.focus)):
        return 0.2 + bonus  # "my bike lock" may not be "my shed lock"
    if found:
        return 0.05 + bonus + 0.8 * len(found) / (len(telling) - len(asked.focus & {*lacking}) / 2)
    is_hinted = any(re.search(HINTS[each], fact.sentence, re.I) for each in needed & {*HINTS})
    if is_hinted and len(lacking) == 1 and {*unasked} <= {*HINTS}:
        return 0.1 + 0.05 * bool(unasked)  # a job says more about an employer than "I am a ..."
    is_vague = all(map(is_general, hit))
    if not hit or (unasked and is_vague):  # my name is not my street's name
        return 0
    if not lacking:
        return 0.1 * (not fact.topic) if missed and is_vague else 0.6 + bonus
    # "Which band do I like?" and "I like Blur": probably, but no table says what Blur is.
    is_open = {*lacking} <= asked.focus or (fact.value == fact.sentence and not is_vague)
    return (0.2 + bonus) * (
        is_open and not fact.source and not (needs_more and fact.value.isascii())
    )


def closest_keys(asked: Question, keys: list[str], sure: bool = False) -> list[str]:
    """The listed keys that are worth a second look. Usually one, and often none."""
    owners = [next(filter(is_someone, content(key)[:1]), "") for key in keys]
    found, points = best(
        asked, [Fact(k, "", "", owner) for k, owner in zip(keys, owners, strict=True)]
    )
    return keys if asked.about_everything else [f.key for f in found if points >= SURE or not sure]
