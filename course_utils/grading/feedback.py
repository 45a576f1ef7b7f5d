"""A page for each learner, with what the checks said. It names nobody else, so it can be sent."""

import html

from course_utils.catalog import Lesson, find_exercise, lessons
from course_utils.checking.notebook import HEADINGS
from course_utils.grading.marks import Mark, Report
from course_utils.outcome import Status
from course_utils.views.markup import box, escape, muted, prose

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{name}: feedback</title>
<style>
:root {{ color-scheme: light dark; --jp-content-font-color2: light-dark(#595959, #b0b0b0) }}
body {{
  font: 16px/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
  max-width: 48rem; margin: 2rem auto; padding: 0 1rem;
}}
h2 {{ margin: 2rem 0 0; font-size: 1.25rem }}
h3 {{ margin: 1.2rem 0 0; font-size: 1rem; break-after: avoid }}
h2 span, h3 span {{ font-weight: normal }}
</style>
<h1>{name}</h1>
{body}
</html>
"""


def page(report: Report) -> str:
    by_lesson = {each: [m for m in report.marks if m.lesson == each.name] for each in lessons()}
    by_lesson = {lesson: marks for lesson, marks in by_lesson.items() if marks}
    begun = {
        lesson: marks
        for lesson, marks in by_lesson.items()
        if any(mark.outcome is not Status.NOT_ATTEMPTED or mark.cause for mark in marks)
    }
    parts = []
    if begun:
        marks = [mark for marks in begun.values() for mark in marks]
        parts.append(f"<p>{_passed(marks)} in the lessons below.</p>")
    if report.notes:
        notes = "".join(f"<li>{escape(note)}</li>" for note in report.notes)
        parts.append(f"<h2>About the hand-in</h2><ul>{notes}</ul>")
    parts += (_lesson(lesson, marks) for lesson, marks in begun.items())
    if rest := [lesson.number for lesson in by_lesson if lesson not in begun]:
        parts.append(f"<h2>Not attempted</h2><p>Lesson {', '.join(rest)}.</p>")
    return PAGE.format(name=html.escape(report.learner), body="\n".join(parts))


def _lesson(lesson: Lesson, marks: list[Mark]) -> str:
    heading = f"<h2>{lesson.number} {escape(lesson.title)} {muted(f'· {_passed(marks)}')}</h2>"
    return "\n".join((heading, *map(_exercise, marks)))


def _exercise(mark: Mark) -> str:
    exercise = find_exercise(mark.exercise)
    label = f"· {exercise.id}{', extra' if exercise.extra else ''}"
    # With no message no check ran, and "Your code crashed" would blame the wrong thing.
    heading, tone = HEADINGS[mark.outcome] if mark.message else ("Not checked.", "neutral")
    cause = f"<p style='margin-bottom:0'><b>Note.</b> {escape(mark.cause)}</p>" * bool(mark.cause)
    said = box(f"<b>{heading}</b> {prose(mark.message)}{cause}", tone)
    return f"<h3>{prose(exercise.title)} {muted(label)}</h3>{said}"


def _passed(marks: list[Mark]) -> str:
    return f"{sum(mark.outcome is Status.CORRECT for mark in marks)} of {len(marks)} passed"
