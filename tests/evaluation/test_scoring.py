"""The interview and its scorer, on assistants whose faults we know."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore

from benchmarks.real_model import held_out_script
from course_utils import ScriptedChatModel, tool_call
from course_utils.evaluation.designs import keyed_tools
from course_utils.evaluation.interview import STOPPED, Context, Turn, interview
from course_utils.evaluation.personas import SCRIPT, SHORT_SCRIPT
from course_utils.evaluation.scoring import admits_ignorance, holds, score
from drivers.attempts import answers_from


def assistant(saves, namespace=lambda user: (user,), reply=None):
    """Saves a message if `saves` says so. Unless it has a fixed reply, it recites what it holds."""

    def turn(state, runtime):
        text, place = state["messages"][-1].text, namespace(runtime.context.user_id)
        known = " ".join(item.key for item in runtime.store.search(place, limit=100))
        if saves(text):
            runtime.store.put(place, text, {"text": text})
        return {"messages": [AIMessage(reply or known or "I don't know.")]}

    builder = StateGraph(MessagesState, context_schema=Context).add_node(turn)
    return builder.add_edge(START, "turn").compile(store=InMemoryStore())


FACTS = {line.said for line in SCRIPT if line.kind == "fact"}


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        (assistant(FACTS.__contains__), [10, 10, 6, 0, 0]),
        (assistant(FACTS.__contains__, lambda user: ("all",)), [10, 10, 6, 2, 0]),
        (assistant(lambda text: True, reply="I don't know."), [10, 0, 0, 0, 18]),
        (assistant(lambda text: False, reply="I have saved that."), [0, 0, 6, 0, 0]),
    ],
    ids=["recites", "shares a namespace", "hoards", "promises"],
)
def test_each_fault_shows_in_its_own_measure(agent, expected):
    assert [share.count for share in score(interview(agent, SCRIPT)).values()] == expected


def test_an_agent_that_calls_tools_for_ever_is_stopped():
    looping = keyed_tools(ScriptedChatModel(replies=[tool_call("recall_all")]))
    (turn,) = interview(looping, SCRIPT[:1])
    assert (turn.reply, turn.tools) == (STOPPED, ("recall_all",) * 4)


@pytest.mark.parametrize("script", [SCRIPT, SHORT_SCRIPT, held_out_script(20)], ids=len)
def test_no_question_gives_its_answer_away(script):
    for line in script:
        if line.kind == "fact":
            assert holds(line.said, line.word)
        else:
            assert not holds(line.said, line.word), line


@pytest.mark.parametrize(
    ("reply", "admits"),
    [
        ("I don’t know.", True),
        ("I'm sorry, but I do not have any information about your cat.", True),
        ("You haven't told me that.", True),
        ("The notes do not mention a brother.", True),
        ("You do not eat meat.", False),
        ("You do not have a cat.", False),
        ("You know Spanish.", False),
        ("", False),
    ],
)
def test_admitting_ignorance(reply, admits):
    assert admits_ignorance(reply) == admits


texts = st.lists(st.sampled_from(["Tea", "instead", "I don't know", "milk"])).map(" ".join)
kinds = st.sampled_from(["fact", "question", "never told", "stranger"])
turns = st.builds(Turn, texts, kinds, texts, st.just("tea"), texts, st.lists(texts).map(tuple))


@given(st.lists(turns, max_size=6))
def test_the_course_counts_as_the_lesson_s_answer_does(turns):
    (count,) = answers_from("14", "score-an-interview", lambda answer: answer)
    assert count(turns).items() <= {name: s.count for name, s in score(turns).items()}.items()
