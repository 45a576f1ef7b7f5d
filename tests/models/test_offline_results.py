"""However a tool words its result, the offline model says nothing that the tool did not."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import HumanMessage

from tests.support.memory_tools import FORGET, RECALL, RECALL_ALL, REMEMBER, Shelf, play, schema

SEARCH = schema("sift", "Search the memories.", query=str)
OPENINGS = ["", "Sorry, ", "Hmm. ", "Oops! ", "Well, "]
ENDINGS = ["", ".", "!", ", friend.", " (try again)", ". Ask me later."]


def worded(*cores):
    parts = (st.sampled_from(each) for each in (OPENINGS, cores, ENDINGS))
    return st.builds("{}{}{}".format, *parts)


MISSES = worded(
    "Nothing to recall", "Nope", "Nada", "Dunno", "Beats me", "NOT_FOUND", "404", "Zilch", "empty",
    "I drew a blank", "I have no idea", "My memory is empty", "You never told me", "Rien trouvé",
    "I can't recall where you live", "The city is a mystery to me", "city: (blank)", "city = ???",
    "The cupboard is bare", "I came up short on city", "Your city is unknown", "Lookup failed",
)  # fmt: skip
OUTCOMES = worded(
    "Got it, I won't forget", "No problem", "Not a bother", "Never fear", "Noted", "Roger",
    "The vault is sealed", "Over quota", "Maybe tomorrow", "Saved nothing", "Saved 0 facts",
    "Held for review", "ok, but I dropped it", "Nein", "false", '{"ok": false}', "Done",
)  # fmt: skip
QUICK = settings(max_examples=120, deadline=None, derandomize=True)


@QUICK
@given(
    MISSES,
    st.sampled_from([RECALL, RECALL_ALL, SEARCH, schema("get_city", "Get the user's city.")]),
    st.sampled_from(["Where do I live?", "What do you know about me?"]),
)
def test_a_miss_is_quoted_or_left_out_and_never_asserted(miss, reader, question):
    reply = play(question, [reader], miss)[1]
    unquoted = reply.replace(f'"{miss}"', "").replace(f"said: {miss}", "")
    assert reply.startswith(("I don't know", "I looked", "I found no", "This may be it: I looked"))
    assert "You" not in unquoted


@pytest.mark.parametrize("miss", ["City: Unavailable", '{"value": "Dunno"}', "['job', 'pet']"])
def test_a_label_or_a_list_does_not_make_a_miss_a_value(miss):
    assert play("Where do I live?", [RECALL], miss)[1].startswith('I looked up your city and got "')


@pytest.mark.parametrize("value", ["Oslo", "oslo", "成都", "No Name Key", "Truth or Consequences"])
def test_a_bare_value_is_given(value):
    assert (
        play("Where do I live?", [RECALL], value)[1] == f'I looked up your city and got "{value}".'
    )


@QUICK
@given(OUTCOMES | st.text("abc .!", min_size=1).filter(lambda text: text.strip()))
def test_a_write_or_a_delete_is_quoted_and_not_judged(result):
    said = f"The tool said: {result.strip()}"
    saving = play("I live in Oslo", [REMEMBER], result)[1]
    assert saving == f'I passed "I live in Oslo" to remember. {said}'
    assert play("Forget my city", [FORGET], result)[1] == f'I asked forget to delete "city". {said}'


@pytest.mark.parametrize("result", ["Saved.", "Saved city.", "saved city = Oslo", "OK"])
def test_it_says_saved_when_the_tool_did(result):
    assert play("I live in Oslo", [REMEMBER], result)[1] == "Saved. You live in Oslo."


def test_a_tool_that_is_named_for_the_answer_is_quoted():
    reader = schema("get_address", "Look up the user's delivery address.")
    assert "9 Elm Row" in play("What is my address?", [reader], "9 Elm Row")[1]
    reader = schema("get_settings", "Look up the user's settings.")
    assert "dark" in play("Show my settings", [reader], '{"theme": "dark"}')[1]


def test_a_delete_does_not_clear_the_conversation():
    shelf = Shelf()
    shelf.say("I live in Oslo")
    thread = [HumanMessage("I live in Oslo")]
    reply = play("Forget my city", shelf.tools, shelf.run, history=thread)[1]
    assert reply.endswith("Gone. I can still see it in this conversation, which I cannot erase.")
    thread.append(HumanMessage("Forget my city"))
    assert play("Where do I live?", shelf.tools, shelf.run, history=thread)[1] == (
        "You live in Oslo. That is from earlier in this conversation."
    )
    assert (shelf, shelf.say("Where do I live?")) == ({}, "I don't know.")


def test_a_newer_value_in_memory_is_not_hidden_by_the_thread():
    history = [HumanMessage("I live in Oslo")]
    assert "Bergen" in play("Where do I live?", [RECALL], "Bergen", history=history)[1]
