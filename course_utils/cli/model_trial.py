"""`memory-course try-model`: which of the lessons' designs the selected model can carry."""

from collections.abc import Callable

from rich.table import Table

from course_utils.cli.terminal import console, progress_bar, say
from course_utils.errors import CourseError
from course_utils.evaluation.designs import DESIGNS
from course_utils.evaluation.interview import interview
from course_utils.evaluation.personas import SHORT_SCRIPT
from course_utils.evaluation.scoring import Share, score
from course_utils.local.status import model_command
from course_utils.models.choice import get_chat_model, is_paid, is_real
from course_utils.views.model_names import name_of


def faults(shares: dict[str, Share]) -> list[str]:
    """What stops a design from holding. The script is short, so a single slip is let pass."""
    found = {
        "loses facts": shares["saved"].count < shares["saved"].total - 1,
        "misses answers": shares["recalled"].count < shares["recalled"].total - 1,
        "makes answers up": shares["made up"].count > 1,
        "tells a stranger": shares["leaked"].count > 0,
        "saves questions": shares["questions saved"].count > 1,
    }
    return [fault for fault, seen in found.items() if seen]


def try_model(agreed: Callable[[], bool]) -> None:
    """`agreed` is asked before any call that may cost money."""
    if not is_real():
        raise CourseError(
            f"No real model is selected: run `{model_command()}`, or set COURSE_MODEL in .env."
        )
    model = get_chat_model()
    has_tools = (model.profile or {}).get("tool_calling", True)
    designs = {n: each for n, each in DESIGNS.items() if has_tools or not each.needs_tools}
    turns = len(designs) * len(SHORT_SCRIPT)
    calls = len(SHORT_SCRIPT) * sum(design.most_calls for design in designs.values())
    say(f"Trying {name_of(model)}: {turns} short turns, with at most {calls} calls to the model.")
    if is_paid() and not agreed():
        raise CourseError("No call was made. To agree in advance, add --yes.")

    scores = {}
    try:
        with progress_bar("Turns", turns) as advance:
            for number, design in designs.items():
                scores[number] = score(interview(design.make(model), SHORT_SCRIPT, advance))
    finally:  # what has been paid for is shown, also after an error or Ctrl-C
        _report(scores)
    for number in sorted(DESIGNS.keys() - designs.keys()):
        say(f"Lesson {number}, {DESIGNS[number].title}: not tried, as the model calls no tools.")
    say("A trial this short shows only gross faults. Lesson 14 explains each of them.")


def _report(scores: dict[str, dict[str, Share]]) -> None:
    if not scores:
        return
    table = Table("lesson", *next(iter(scores.values())), box=None)
    for number, shares in scores.items():
        table.add_row(number, *map(str, shares.values()))
    console().print(table)
    for number, shares in scores.items():
        verdict = f"fails: it {', '.join(found)}" if (found := faults(shares)) else "holds"
        say(f"Lesson {number}, {DESIGNS[number].title}, {verdict}.")
