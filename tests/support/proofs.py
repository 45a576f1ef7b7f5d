"""Prove a lesson's checks against its starters, its answers and other people's attempts."""

import ast
from dataclasses import dataclass

import pytest

from course_utils.authoring.running import source_of
from course_utils.checking.notebook import assess
from course_utils.outcome import Status
from drivers.attempts import answers_from, edit


@dataclass(frozen=True)
class Proof:
    """Attempts at one exercise. Each is a whole cell, or an `edit` of the solution's cell."""

    right: list  # written differently from the solution
    wrong: dict  # a phrase that only this attempt's message holds -> the attempt


def outcome_of(number, exercise_id, attempt):
    return assess(exercise_id, *answers_from(number, exercise_id, attempt))


def sabotaged(answer):
    """The solution's cell, with every innermost function raising at once."""
    tree = ast.parse(answer)
    functions = ast.FunctionDef | ast.AsyncFunctionDef
    for node in ast.walk(tree):
        if (
            isinstance(node, functions)
            and sum(isinstance(n, functions) for n in ast.walk(node)) == 1
        ):
            has_docstring = ast.get_docstring(node) is not None
            node.body.insert(has_docstring, ast.parse("1 / 0").body[0])
    return ast.unparse(tree)


def prove(number, proofs):
    """The test class for a lesson."""
    exercises = {exercise.id: exercise for exercise in source_of(number).lesson.exercises}

    @pytest.mark.parametrize("id", exercises)
    class Proofs:
        def test_the_starter_is_not_attempted(self, id):
            outcome = outcome_of(number, id, exercises[id].starter)
            assert outcome.status is Status.NOT_ATTEMPTED, outcome.message

        def test_the_solution_passes(self, id):
            outcome = outcome_of(number, id, edit())
            assert outcome.status is Status.CORRECT, outcome.message

        def test_other_right_answers_pass(self, id):
            assert proofs[id].right
            for attempt in proofs[id].right:
                outcome = outcome_of(number, id, attempt)
                assert outcome.status is Status.CORRECT, outcome.message

        def test_a_crash_names_its_input_first(self, id):
            outcome = outcome_of(number, id, sabotaged)
            assert "ZeroDivisionError" in outcome.message, outcome.message
            assert not outcome.message.startswith("ZeroDivisionError"), outcome.message

        def test_each_wrong_answer_gets_its_own_message(self, id):
            wrong = proofs[id].wrong
            outcomes = {phrase: outcome_of(number, id, wrong[phrase]) for phrase in wrong}
            for phrase, outcome in outcomes.items():
                assert outcome.status in (Status.WRONG, Status.CRASHED), f"{phrase}: {outcome}"
                assert phrase in outcome.message, f"{phrase}: {outcome}"
            assert len({outcome.message for outcome in outcomes.values()}) == len(wrong)
            assert sum(outcome.status is Status.WRONG for outcome in outcomes.values()) >= 2

    return Proofs
