"""Structured output and summaries: the offline model keeps the user's facts, or it refuses."""

from typing import Literal

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import create_model

from course_utils import CourseError, OfflineChatModel
from course_utils.models.rules.extracting import EXTRACT


def extract(text, **fields):
    shape = create_model("Shape", **fields)
    return OfflineChatModel().with_structured_output(shape).invoke(text).model_dump()


@pytest.mark.parametrize("field", ["interests", "hobbies", "likes"])
def test_a_list_takes_every_fact_that_fits(field):
    text = "I'm Ana. I like to bike. I love cooking. I live in Oslo. I enjoy chess."
    assert extract(text, name=str, **{field: list[str]}) == {
        "name": "Ana",
        field: ["bike", "cooking", "chess"],
    }


def test_what_was_not_said_stays_empty():
    fields = {"city": (str | None, None), "age": (int | None, None), "allergies": list[str]}
    assert extract("I live in Oslo", **fields) == {"city": "Oslo", "age": None, "allergies": []}


def test_a_fact_need_not_be_in_the_first_person():
    facts = ["Tom lives in Graz", "The bins go out on Monday"]
    assert extract(". ".join(facts), facts=list[str]) == {"facts": facts}


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("I live in Oslo", {"name": str, "city": str}),
        ("I live in Oslo", {"age": int, "city": str}),
        ("I live in Oslo", {"is_urgent": bool}),
        ("I love it here", {"mood": Literal["sad", "glad"]}),
        ("I am a stock broker", {"job": (str | None, None)}),
        ("I can juggle", {"name": (str | None, None), "skills": list[str]}),
    ],
)
def test_it_refuses_to_make_up_a_value_or_to_drop_one(text, fields):
    with pytest.raises(CourseError, match="It cannot tell what belongs in"):
        extract(text, **fields)


def test_it_refuses_a_message_over_the_limit():
    with pytest.raises(CourseError, match="at most 4,000 characters"):
        extract("I like tea. " * 400, facts=list[str])


def summarising(keep, tools=()):
    model = OfflineChatModel()
    shorten = SummarizationMiddleware(model, trigger=("messages", 3), keep=("messages", keep))
    agent = create_agent(model, tools, middleware=[shorten], checkpointer=InMemorySaver())
    return lambda text: agent.invoke({"messages": text}, {"configurable": {"thread_id": "1"}})[
        "messages"
    ]


def test_a_summary_is_a_labelled_extract_that_survives_being_summarised():
    say = summarising(keep=1)
    facts = ["I live in Graz", "My motto is a < b & c", "I moved to Oslo", "My aunt is Mo"]
    for text in [*facts, "Who is my aunt?", "Write me a poem"]:
        say(text)
    summary, _, reply = say("Where do I live?")
    assert summary.text.partition("\n\n")[2] == "\n- ".join([EXTRACT, *facts])
    assert reply.text == "You moved to Oslo."


def test_it_says_so_when_a_summary_takes_the_message_that_it_was_answering():
    def save_memory(text: str) -> str:
        """Save a fact about the user."""
        return "Saved."

    assert "A summary replaced your message" in summarising(1, [save_memory])("I like jam")[-1].text
