"""Pauses in the playground: read, approved, rejected, mistyped and failing."""

import asyncio
from contextlib import nullcontext

import ipywidgets as widgets
import pytest
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt

from course_utils import ScriptedChatModel, playground, tool_call
from tests.support.playgrounds import buttons, click, controls

ASK = [("ana", 1, "go")]
modes = pytest.mark.parametrize("mode", ["batched", "per_call"])


def mailer(mode, *people, allowed=True, make=create_agent, saver=None):
    """An agent that must ask before it writes to each person, and the list of those written to."""
    sent = []

    @tool
    def send(to: str) -> str:
        """Send a letter."""
        if to == "nobody":
            raise KeyError(to)
        sent.append(to)
        return "Sent."

    model = ScriptedChatModel(replies=[[tool_call("send", to=each) for each in people], "Done."])
    rule = allowed is True or {"allowed_decisions": allowed}
    gate = HumanInTheLoopMiddleware({"send": rule}, interrupt_mode=mode)
    agent = make(model, [send], middleware=[gate], checkpointer=saver or InMemorySaver())
    return playground(agent, opening=ASK), sent, model


def graph(saver=None, **nodes):
    builder = StateGraph(MessagesState)
    for name, node in nodes.items():
        builder.add_node(name, node).add_edge(START, name)
    return builder.compile(checkpointer=saver)


def asking(*questions, saver=None):
    """A playground with a parallel node for each question, and the answers that they got."""
    got = {}

    def node_for(question):
        return lambda state: got.update({str(question): interrupt(question)})

    nodes = {f"node{place}": node_for(each) for place, each in enumerate(questions)}
    return playground(graph(saver or InMemorySaver(), **nodes), opening=ASK), got


def shown(chat):
    return repr(chat.static())


@modes
def test_a_held_call_is_readable_and_runs_once_when_approved(mode):
    chat, sent, _ = mailer(mode, "Li")
    assert "tool: send\nto: Li\n" in shown(chat) and "review_configs" not in shown(chat)
    assert sent == []
    [approve] = buttons(chat, "Approve")
    approve.click()
    approve.click()
    assert sent == ["Li"] and len(chat.turns) == 2
    assert "assistant: Done." in shown(chat) and not buttons(chat, "Approve")


@modes
def test_each_call_is_decided_by_itself_and_a_reason_reaches_the_model(mode):
    chat, sent, model = mailer(mode, "Li", "Bo", "Al")
    assert [row.children[0].value for row in chat.pause_buttons.children] == [
        f"send(to='{name}')" for name in ("Li", "Bo", "Al")
    ]
    click(chat, "Approve", 2)
    controls(chat.pause_buttons, widgets.Text)[0].value = "Too late"
    click(chat, "Reject", 0)
    chat.say("yes")
    assert sorted(sent) == ["Al", "Bo"] and not buttons(chat, "Approve")
    assert sum("with reason: Too late" in each.text for each in model.requests[-1]) == 1


@modes
@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        *((word, ["Li"]) for word in ("approve", "APPROVE", " Yes! ", "true")),
        *((word, []) for word in ("reject", "No.", "Reject: not today", "respond: done by hand")),
        ('{"type": "edit", "edited_action": {"name": "send", "args": {"to": "Bo"}}}', ["Bo"]),
    ],
)
def test_a_decision_can_be_typed(mode, typed, expected):
    chat, sent, _ = mailer(mode, "Li")
    chat.say(typed)
    assert sent == expected and "assistant: Done." in shown(chat)


def test_the_middlewares_own_json_answers_a_whole_batch():
    chat, sent, _ = mailer("batched", "Li", "Bo")
    chat.say('{"decisions": [{"type": "approve"}]}')
    assert "does not match" in shown(chat) and len(buttons(chat, "Approve")) == 2
    chat.say('{"decisions": [{"type": "reject"}, {"type": "approve"}]}')
    assert sent == ["Bo"]


@modes
@pytest.mark.parametrize("typed", ["hm?", "yes, but not Li", "7", "null", "{}", '{"type": []}'])
def test_other_words_keep_the_pause_and_say_what_to_type(mode, typed):
    chat, sent, _ = mailer(mode, "Li")
    chat.say(typed)
    assert "Still paused. That does not answer it. You can type `approve`" in shown(chat)
    assert sent == []
    click(chat, "Approve")
    assert sent == ["Li"]


@modes
@pytest.mark.parametrize("allowed", [["approve"], ["edit", "approve"]])
def test_only_the_allowed_decisions_are_offered(mode, allowed):
    chat, _, _ = mailer(mode, "Li", allowed=allowed)
    chat.say("reject")
    assert "Still paused." in shown(chat)
    assert buttons(chat, "Approve") and not buttons(chat, "Reject")


@modes
@pytest.mark.parametrize("make", [create_agent, create_deep_agent])
@pytest.mark.parametrize("sqlite", [False, True])
def test_an_approval_that_fails_can_be_changed_to_a_rejection(mode, make, sqlite):
    with SqliteSaver.from_conn_string(":memory:") if sqlite else nullcontext() as saver:
        chat, _, model = mailer(mode, "nobody", make=make, saver=saver)
        click(chat, "Approve")
        click(chat, "Approve")
        assert shown(chat).count("back at the pause") == 2 and "is not undone" in shown(chat)
        click(chat, "Reject")
    assert chat.turns[-1].error is None
    assert [each.type for each in model.requests[-1][-3:]] == ["human", "ai", "tool"]
    assert "User rejected" in model.requests[-1][-1].text
    assert "Not run." in shown(chat) and "reported an error" not in shown(chat)


@pytest.mark.parametrize(("label", "expected"), [("Approve", True), ("Reject", False)])
def test_the_buttons_resume_a_plain_interrupt_with_a_bool(label, expected):
    chat, got = asking("Sure?")
    click(chat, label)
    assert got["Sure?"] is expected and f"resumes with {expected}" in shown(chat)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("false", False),
        *((word, word) for word in ("approve", "no", "Reject", "Oslo", "no thanks")),
        *[('"no"', "no"), ("true", True), ("0", 0), ("null", None), ("{}", {}), ("[1]", [1])],
    ],
)
def test_what_is_typed_at_a_plain_interrupt(typed, expected):
    chat, got = asking("Sure?")
    chat.say(typed)
    assert repr(got["Sure?"]) == repr(expected)
    assert ("To an `if`, any text is true." in shown(chat)) == isinstance(expected, str)


def test_a_dict_is_labelled_text_with_its_line_breaks():
    chat, _ = asking({"draft": "Be brief.\nUse <b>.", "fee": 0.004})
    assert "draft:\nBe brief.\nUse <b>.\nfee: 0.004\n" in shown(chat)
    assert "Be brief.<br>Use &lt;b&gt;." in chat.static().html
    [row] = chat.pause_buttons.children
    assert row.children[0].value == "draft: Be brief. Use &lt;b&gt;. · fee: 0.004"


def test_parallel_pauses_are_resumed_one_by_one():
    chat, got = asking("A?", "B?", "C?")
    click(chat, "Reject", 1)
    assert got == {"B?": False}
    assert [row.children[1].description for row in chat.pause_buttons.children] == [
        *("Approve", "Decided", "Approve")
    ]
    click(chat, "Approve", 1)
    chat.say("maybe")
    assert got == {"B?": False, "C?": True, "A?": "maybe"} and not buttons(chat, "Approve")


@pytest.mark.parametrize("nested", [False, True])
def test_a_failed_answer_keeps_earlier_answers_and_repeats_no_finished_node(nested):
    log = []

    def ask(state):
        log.append((interrupt("Name?"), 10 / interrupt("Number?")))

    nodes = {"ask": graph(ask=ask) if nested else ask, "other": lambda state: log.append("other")}
    chat = playground(graph(InMemorySaver(), **nodes), opening=ASK)
    for typed in ("Li", "five", "0", "5"):
        chat.say(typed)
    assert log == ["other", ("Li", 2)]
    assert [type(turn.error) for turn in chat.turns[2:4]] == [TypeError, ZeroDivisionError]


def test_a_pause_waits_in_its_own_thread():
    chat, sent, _ = mailer("batched", "Li", "Bo")
    click(chat, "Approve")
    for leave in (lambda: chat.switch_user("ben"), chat.new_thread):
        leave()
        assert not buttons(chat, "Approve")
        chat.switch_user("ana")
        chat.switch_thread(1)
    click(chat, "Reject")
    assert sent == ["Li"]


def test_a_pause_with_no_checkpointer_says_that_it_is_final():
    chat = playground(graph(ask=lambda state: interrupt("Sure?")), opening=ASK)
    assert "cannot be resumed" in shown(chat) and not buttons(chat, "Approve")


def test_a_pause_in_an_async_checkpointer_survives_a_failure():
    async def cell():
        async with AsyncSqliteSaver.from_conn_string(":memory:") as saver:
            chat, _, _ = mailer("per_call", "nobody", saver=saver)
            for label in ("Approve", "Reject"):
                click(await chat, label)
            assert "assistant: Done." in shown(await chat)

    asyncio.run(cell())
