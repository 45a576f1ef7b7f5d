import asyncio
import os

import pytest
from langsmith.utils import tracing_is_enabled

from course_utils import get_chat_model
from course_utils.outcome import Status
from tests.support.doubling import STARTER, outcome_of


def test_an_untouched_bug_is_not_attempted_and_shows_its_symptom():
    outcome = outcome_of("def double(n):  # hmm\n\n    return n+2", bug=True)
    assert outcome.status is Status.NOT_ATTEMPTED
    assert outcome.message.endswith("Expected 10.")


def test_an_edit_anywhere_in_the_cell_is_an_attempt():
    assert outcome_of("STEP = 3\n" + STARTER).status is Status.WRONG


def test_an_untouched_middleware_is_recognised():
    code = (
        "from langchain.agents.middleware import wrap_tool_call\n"
        "@wrap_tool_call\ndef double(request, handler):\n    return handler(request)"
    )
    assert outcome_of(code, starter=code).status is Status.NOT_ATTEMPTED


def test_a_gap_that_is_left_is_named():
    outcome = outcome_of("def double(n):\n    n += 0\n    raise NotImplementedError('todo')")
    assert outcome.status is Status.NOT_ATTEMPTED
    assert "line 3" in outcome.message


def test_a_librarys_not_implemented_error_is_a_crash():
    code = (
        "from langgraph.store.memory import InMemoryStore\n"
        "def double(n):\n    InMemoryStore().put(('a',), 'k', {}, ttl=1)"
    )
    assert outcome_of(code).status is Status.CRASHED


def test_a_crash_inside_a_library_shows_only_the_learners_line():
    outcome = outcome_of("import json\ndef double(n):\n    return json.loads('{')")
    assert outcome.status is Status.CRASHED
    assert outcome.message.startswith("I called `double(5)`.\n\nJSONDecodeError")
    assert outcome.message.endswith(
        "line 3 of its cell, in `double`:\n\n    return json.loads('{')"
    )


@pytest.mark.parametrize("body", ["raise SystemExit(1)", "return double(n)"])
def test_the_worst_crashes_are_outcomes_too(body):
    assert outcome_of(f"def double(n):\n    {body}").status is Status.CRASHED


def test_an_async_answer_is_checked_from_inside_a_running_loop():
    async def cell():
        return outcome_of("async def double(n):\n    return 2 * n")

    assert asyncio.run(cell()).status is Status.CORRECT


@pytest.mark.parametrize(
    "use",
    [
        "def double(n):\n    mine.put(('a',), 'k', {})",
        "def helper():\n    mine.put(('a',), 'k', {})\ndef double(n):\n    helper()",
        "def double(n):\n    return [mine.put(('a',), 'k', {}) for _ in 'x']",
        "def double(n, mine=mine):\n    mine.put(('a',), 'k', {})",
    ],
)
def test_the_notebooks_store_is_refused_and_left_alone(use):
    from langgraph.store.memory import InMemoryStore

    mine = InMemoryStore()
    outcome = outcome_of(use, mine=mine)
    assert outcome.status is Status.WRONG
    assert "`mine`, the notebook's own store" in outcome.message
    assert mine.search(()) == []


def test_a_result_in_place_of_the_function_gets_the_right_call():
    assert 'check("double", double)' in outcome_of("double = 10").message


def test_a_check_is_offline_and_untraced_whatever_is_selected(monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", "openai:some-model")
    monkeypatch.setattr("langsmith.utils.get_env_var", lambda *args, **kwargs: "true")
    assert tracing_is_enabled()

    def report(double):
        return f"{type(get_chat_model()).__name__} {tracing_is_enabled()}"

    assert outcome_of("def double(n): pass", report).message == "OfflineChatModel False"
    assert os.environ["COURSE_MODEL"] == "openai:some-model"
