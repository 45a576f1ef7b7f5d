"""What lesson 10 says about `interrupt`."""

import pytest
from langchain.agents import create_agent
from langchain.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt
from typing_extensions import TypedDict

from course_utils import ScriptedChatModel, tool_call

THREAD = {"configurable": {"thread_id": "review"}}


class State(TypedDict, total=False):
    draft: str
    answer: str


def review(log, checkpointer):
    def write(state):
        log.append("write")
        return {"draft": "a draft"}

    def ask(state, runtime):
        log.append(("ask", runtime.context))
        return {"answer": interrupt(state["draft"])}

    builder = StateGraph(State).add_sequence([write, ask]).add_edge(START, "write")
    return builder.compile(checkpointer=checkpointer)


def test_invoke_returns_the_question_and_another_graph_can_resume():
    saver = InMemorySaver()
    paused = review([], saver).invoke({}, THREAD)
    assert [pause.value for pause in paused["__interrupt__"]] == ["a draft"]
    resumed = review([], saver).invoke(Command(resume="approve"), THREAD)
    assert resumed == {"draft": "a draft", "answer": "approve"}


def test_only_the_interrupted_node_runs_again_and_without_the_context():
    log = []
    graph = review(log, InMemorySaver())
    graph.invoke({}, THREAD, context="ana")
    graph.invoke(Command(resume="approve"), THREAD)
    assert log == ["write", ("ask", "ana"), ("ask", None)]


def test_a_second_answer_changes_nothing_and_is_not_kept_for_the_next_run():
    graph = review([], InMemorySaver())
    graph.invoke({}, THREAD)
    graph.invoke(Command(resume="reject"), THREAD)
    assert graph.invoke(Command(resume="approve"), THREAD)["answer"] == "reject"
    assert "__interrupt__" in graph.invoke({}, THREAD)


def test_without_a_checkpointer_a_graph_pauses_but_cannot_resume():
    graph = review([], None)
    assert "__interrupt__" in graph.invoke({}, THREAD)
    with pytest.raises(RuntimeError, match="without checkpointer"):
        graph.invoke(Command(resume="approve"), THREAD)


def test_a_paused_tool_resumes_with_the_same_arguments_and_no_new_draft():
    seen = []

    @tool
    def propose(rule: str) -> str:
        """Propose a rule."""
        seen.append(rule)
        return f"{rule} {interrupt(rule)}"

    model = ScriptedChatModel(replies=[tool_call("propose", rule="Be brief."), "Done."])
    agent = create_agent(model, tools=[propose], checkpointer=InMemorySaver())
    agent.invoke({"messages": "Shorter, please."}, THREAD)
    result = agent.invoke(Command(resume=False), THREAD)
    assert seen == ["Be brief.", "Be brief."]
    assert [message.text for message in result["messages"][2:]] == ["Be brief. False", "Done."]
