"""Put an attempt into an exercise's cell, and get what its check would be handed."""

import textwrap
from collections.abc import Callable
from typing import Any

from langgraph.store.memory import InMemoryStore

from course_utils.authoring.running import is_definition, new_notebook, run_cell, source_of
from course_utils.authoring.source import role

Edit = Callable[[str], str]


def edit(*old_and_new: str) -> Edit:
    """The solution's cell with each old text replaced by the new text after it."""

    def apply(answer: str) -> str:
        for old, new in zip(old_and_new[::2], old_and_new[1::2], strict=True):
            assert old in answer, f"the solution does not contain {old!r}"
            answer = answer.replace(old, new)
        return answer

    return apply


def answers_from(number: str, exercise_id: str, attempt: str | Edit) -> tuple[Any, ...]:
    """What the check cell is handed after an attempt, with every earlier exercise unsolved.

    Of the earlier cells only imports, functions, classes and UPPER_CASE constants are run.
    """
    cells = source_of(number).cells
    task = next(i for i, cell in enumerate(cells) if cell.metadata.get("exercise") == exercise_id)
    names = vars(new_notebook("proof_notebook"))
    names["store"] = InMemoryStore()
    # In the project, a catch-up cell puts each milestone's answer in place for the next.
    earlier = "answer" if any("catch_up(" in cell.source for cell in cells) else "starter"
    for cell in cells[:task]:
        if cell.cell_type == "code" and role(cell) in (None, earlier):
            run_cell(cell.source, names, is_definition)
    _, answer, check_call = (cell.source for cell in cells[task + 1 : task + 4])
    run_cell(attempt(answer) if callable(attempt) else textwrap.dedent(attempt), names)
    return eval(check_call, names | {"check": lambda _, *answers: answers})
