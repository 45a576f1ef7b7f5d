"""Each message on the troubleshooting page comes of its cause, and goes with its cure."""

import sys
import traceback

import pytest

from course_utils.checking.trials import call
from tests.docs import agent_mistakes, store_mistakes
from tests.support.pages import table

MESSAGES = [row[0] for row in table("troubleshooting.md", "By error message")]
# A word or two of a message -> a function, the arguments that make it fail, and last the cure.
# The function returns something true once it has done its job.
MISTAKES = agent_mistakes.MISTAKES | store_mistakes.MISTAKES


def mistake_for(message):
    (mistake,) = (mistake for words, mistake in MISTAKES.items() if words in message)
    return mistake


def test_every_mistake_has_its_row():
    assert len(MISTAKES) == len(MESSAGES)


@pytest.mark.parametrize("message", MESSAGES)
def test_the_cause_gives_the_message(message):
    attempt, *causes, _ = mistake_for(message)
    assert causes
    for cause in causes:
        try:
            said = f"No error: {call(attempt, cause)}"
        except Exception as error:
            said = "".join(traceback.format_exception_only(error))
        assert (message in said) == ("TypedDict" not in message or sys.version_info < (3, 12)), said


@pytest.mark.parametrize("message", MESSAGES)
def test_the_cure_works(message):
    attempt, *_, cure = mistake_for(message)
    assert call(attempt, cure)
