"""Plan workshops from the minutes of the lessons' core sections."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from course_utils.authoring.syllabus import PARTS, link
from course_utils.catalog import Lesson
from course_utils.errors import CourseError

WELCOME = 5
BREAK = 10
LUNCH = 45
LONGEST_SITTING = 110
SHORTEST = 90
HALF_DAY = 240


@dataclass(frozen=True)
class Slot:
    what: str
    minutes: int


def agendas(course: Sequence[Lesson]) -> str:
    last_part = [lesson for lesson in course if lesson.number >= max(PARTS)]
    first_day, second_day = two_days([lesson for lesson in course if lesson not in last_part])
    plans = {
        "## 90 minutes": shortest(course),
        "## Half a day": half_day(course),
        "## Two days\n\n### Day 1": first_day,
        "### Day 2": second_day,
        f"## A third day\n\n{PARTS[max(PARTS)]}.": _day(last_part, lunch=True),
    }
    return "\n\n".join(f"{heading}\n\n{_table(slots)}" for heading, slots in plans.items())


def shortest(course: Sequence[Lesson]) -> list[Slot]:
    """The sections marked essential."""
    slots = [Slot("Welcome; everyone has JupyterLab open", WELCOME)] + [
        Slot(f"{link(lesson, '../lessons/')}: {section.title}", section.minutes)
        for lesson in course
        for section in lesson.sections
        if section.essential
    ]
    if _total(slots) > SHORTEST:
        raise CourseError(
            f"The essential sections and the welcome take {_total(slots)} minutes, "
            f"and the shortest agenda has {SHORTEST}: mark fewer."
        )
    return slots


def half_day(course: Sequence[Lesson]) -> list[Slot]:
    """As many whole lessons as fit."""
    plans = [_day(course[:count], lunch=False) for count in range(len(course) + 1)]
    return [plan for plan in plans if _total(plan) <= HALF_DAY][-1]


def two_days(course: Sequence[Lesson]) -> tuple[list[Slot], list[Slot]]:
    """These lessons, split where the days are most alike in length."""
    splits = [
        (_day(course[:count], lunch=True), _day(course[count:], lunch=True))
        for count in range(len(course) + 1)
    ]
    return min(splits, key=lambda days: abs(_total(days[0]) - _total(days[1])))


def _day(lessons: Sequence[Lesson], *, lunch: bool) -> list[Slot]:
    slots = [Slot("Welcome; everyone has JupyterLab open", WELCOME)]
    midday = sum(lesson.core_minutes for lesson in lessons) / 2
    sitting = WELCOME
    for teaching in (slot for lesson in lessons for slot in _sittings(lesson)):
        if sitting + teaching.minutes > LONGEST_SITTING:
            lunch_now = lunch and _total(slots) >= midday
            slots.append(Slot("Lunch", LUNCH) if lunch_now else Slot("Break", BREAK))
            lunch = lunch and not lunch_now
            sitting = 0
        slots.append(teaching)
        sitting += teaching.minutes
    return slots


def _sittings(lesson: Lesson) -> list[Slot]:
    """The lesson, or its halves if it is too long to sit through."""
    name, whole = link(lesson, "../lessons/"), lesson.core_minutes
    if whole <= LONGEST_SITTING:
        return [Slot(name, whole)]
    core = [section for section in lesson.sections if not section.extra]
    starts = zip(accumulate((section.minutes for section in core), initial=0), core, strict=False)
    first, section = min(starts, key=lambda start: abs(start[0] - whole / 2))
    return [Slot(name, first), Slot(f"{name}, from “{section.title}”", whole - first)]


def _total(slots: Sequence[Slot]) -> int:
    return sum(slot.minutes for slot in slots)


def _table(slots: Sequence[Slot]) -> str:
    rows = ["| Starts after | Minutes | What |", "|---|---|---|"]
    for position, slot in enumerate([*slots, Slot("End", 0)]):
        hours, minutes = divmod(_total(slots[:position]), 60)
        rows.append(f"| {hours}:{minutes:02} | {slot.minutes or ''} | {slot.what} |")
    return "\n".join(rows)
