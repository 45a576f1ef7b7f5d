"""Describe lessons in Markdown, from their metadata."""

from collections.abc import Sequence

from course_utils.catalog import Lesson

# Each by the number of its first lesson.
PARTS = {
    "00": "Part I: the core",
    "07": "Part II: what production needs",
    "14": "Part III: ship it",
}


def part_of(lesson: Lesson) -> str:
    return PARTS[max(first for first in PARTS if first <= lesson.number)]


def link(lesson: Lesson, folder: str = "") -> str:
    return f"[{lesson.number}. {lesson.title}]({folder}{lesson.file_name})"


def duration(lesson: Lesson) -> str:
    extra = f", and {lesson.extra_minutes} more for the extras" if lesson.extra_minutes else ""
    return f"about {lesson.core_minutes} minutes{extra}"


def syllabus(course: Sequence[Lesson], folder: str = "") -> str:
    rows = ["| Lesson | What it is about | Minutes (+ extras) | Exercises |", "|---|---|---|---|"]
    for lesson in course:
        if lesson.number in PARTS:
            rows.append(f"| **{PARTS[lesson.number]}** | | | |")
        minutes = f"{lesson.core_minutes} (+ {lesson.extra_minutes})".removesuffix(" (+ 0)")
        cells = (link(lesson, folder), lesson.summary, minutes, str(len(lesson.exercises)))
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)
