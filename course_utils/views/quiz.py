"""The questions at the end of a lesson, as plain HTML that needs no kernel and no script."""

from dataclasses import dataclass
from string import ascii_uppercase

from course_utils.catalog import Option, Question, find_lesson
from course_utils.views.markup import RULE, WASHES, prose
from course_utils.views.static import View

# The build puts this in a Markdown cell, where JupyterLab keeps only the simplest styles.
OPTION = f"border:{RULE};margin:4px 0;max-width:760px"


def quiz(lesson: str | int) -> "Quiz":
    """A lesson's questions. Pick an option to see whether it is right, and why."""
    return Quiz(find_lesson(str(lesson)).questions)


@dataclass(frozen=True, repr=False)
class Quiz:
    questions: tuple[Question, ...]

    def static(self) -> View:
        html, lines, key = [], [], []
        for number, question in enumerate(self.questions, 1):
            options = list(zip(ascii_uppercase, question.options, strict=False))
            html += [
                '<div class="mc-question" style="margin-bottom:20px">',
                f"<div><b>{number}. {prose(question.ask)}</b></div>",
                *(_option(letter, option) for letter, option in options),
                "</div>",
            ]
            lines.append(f"{number}. {question.ask}")
            lines += [f"   {letter}. {each.text}" for letter, each in options]
            key += [f"Answer {number}: {name}. {it.why}" for name, it in options if it.right]
        return View("\n".join(html), "\n".join(lines + key))

    def _repr_html_(self) -> str:
        return self.static().html

    def __repr__(self) -> str:
        return self.static().text


def _option(letter: str, option: Option) -> str:
    verdict, wash = ("Right.", WASHES["good"]) if option.right else ("Wrong.", WASHES["bad"])
    return (
        f'<details class="mc-option" style="{OPTION}">'
        f'<summary style="padding:6px 10px;cursor:pointer">{letter}. {prose(option.text)}</summary>'
        f'<div style="padding:6px 10px;background-color:{wash}">'
        f"<b>{verdict}</b> {prose(option.why)}</div></details>"
    )
