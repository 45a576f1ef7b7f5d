"""With no memory tool, the offline model answers from the thread and the system prompt."""

import pytest
from deepagents import create_deep_agent
from deepagents.backends import StoreBackend
from deepagents.backends.utils import create_file_data
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.store.memory import InMemoryStore

from course_utils import OfflineChatModel
from tests.support.memory_tools import play

UNKNOWN = "I don't know."


def after(*said):
    return play(said[-1], history=[HumanMessage(text) for text in said[:-1]])[1]


@pytest.mark.parametrize(
    ("statement", "question", "reply"),
    [
        ("My sister is Ana", "Who is my sister?", "Your sister is Ana."),
        ("MY SISTER IS ANA", "WHO IS MY SISTER", "Your SISTER IS ANA."),
        ("my sister’s name is Ана", "whats my sisters name", "Your sister's name is Ана."),
        ("Ana is my sister.", "Who is Ana?", "Ana is your sister."),
        ("I live in 北京", "where do i live", "You live in 北京."),
        ("I’m allergic to nuts", "What am I allergic to?", "You're allergic to nuts."),
        ("I like green", "What color do I like?", "You like green."),
        ("I like зелёный", "What colour do I like?", "This may be it: You like зелёный."),
        ("Hello! I'm Bo.", "What's my name?", "You're Bo."),
        ("Remember that bins go out at 7", "When do the bins go out?", "Bins go out at 7."),
        ("My vet is Dr. Oke. I hate rain.", "Who's my vet?", "Your vet is Dr. Oke."),
        ("My email is me@my.example", "What's my e-mail?", "Your email is me@my.example."),
        ("I have a cat. She is Mog.", "What's my cat's name?", "You have a cat. She is Mog."),
    ],
)
def test_it_answers_from_the_thread(statement, question, reply):
    assert after(statement, question) == reply


@pytest.mark.parametrize(
    ("statement", "question"),
    [
        ("My sister is Ana", "Who is my brother?"),
        ("My name is Bo", "What's my sister's name?"),
        ("My sister's name is Ana", "What's my name?"),
        ("I have a dog called Rex", "What's my name?"),
        ("My sister lives in Oslo", "Where do I live?"),
        ("Tom lives in Oslo", "Where do I live?"),
        ("I live in Oslo", "Where does my sister live?"),
        ("I live in Oslo", "Where does Tom live?"),
        ("My sister is Ana", "How old is my sister?"),
        ("My mum's birthday is 3 May", "When is my birthday?"),
        ("My favourite colour is green", "What's my favourite food?"),
        ("My favourite planet is Mars", "What's my favourite poet?"),
        ("I like green", "What's my favourite film?"),
        ("I like tea", "Do I like coffee?"),
        ("I hate olives", "What food do I like?"),
        ("I'm allergic to nuts", "What's my favourite food?"),
        ("I play tennis", "What instrument do I play?"),
        ("My locker code is 12", "What's my door code?"),
        ("My phone number is 555", "What's my passport number?"),
        ("Do I live in Oslo?", "Where do I live?"),
        ("I'm tired", "What's my name?"),
        ("I live in Oslo", "What's the weather in Oslo?"),
        ("I live in Oslo", "What is 2 + 2?"),
    ],
)
def test_a_near_miss_is_not_an_answer(statement, question):
    assert after(statement, question) == UNKNOWN


def test_it_does_not_claim_to_save_without_a_tool():
    assert after("I live in Graz") == "Got it. You live in Graz."


def test_the_latest_statement_wins():
    assert after("I live in Graz", "I moved to Oslo", "Where do I live?") == "You moved to Oslo."
    assert after("I like tea", "I like jam", "What do I like?") == "You like tea. You like jam."


def test_its_own_words_are_not_facts():
    history = [HumanMessage("Where do I live?"), AIMessage("I don't know. I live in a computer.")]
    assert play("Where do I live?", history=history)[1] == UNKNOWN


@pytest.mark.parametrize(
    "memories",
    [
        "- city: Graz\n- sister: Ana",
        "Known facts: city: Graz; sister: Ana",
        "city=Graz, sister=Ana",
        "- I live in Graz.\n- My sister is Ana.",
        "What you know about the user: I live in Graz. My sister is Ana.",
        "The user lives in Graz. The user's sister is Ana.",
        "* Lives in Graz (0.61)\r\n* User's sister is Ana (0.20)",
        "Memories:\n- Bo lives in Graz.\n- Bo's sister is Ana.",
        'Profile: {"city": "Graz", "sister": "Ana", "age": null}',
        "{'profile': {'city': 'Graz'}, 'sister': {'name': 'Ana'}}",
        "['I live in Graz', 'My sister is Ana']",
        "<memories>I live in Graz\nMy sister is Ana</memories>",
    ],
)
def test_it_reads_the_system_prompt(memories):
    prompt = f"You are a kind assistant. If the user asks where they live, say so.\n{memories}"
    for question, fact, other in [
        ("Where do I live?", "Graz", "Ana"),
        ("Who's my sister?", "Ana", "Graz"),
    ]:
        reply = play(question, system=prompt)[1]
        assert fact in reply
        assert other not in reply
    assert play("What's my name?", system=prompt)[1] == UNKNOWN
    everything = play("What do you know about me?", system=prompt)[1]
    assert ("Graz" in everything, "assistant" in everything) == (True, False)


def test_it_reads_a_summary():
    text = (
        "Here is a summary of the conversation to date:\n\nThe user keeps bees and lives in Graz."
    )
    summary = HumanMessage(text, additional_kwargs={"lc_source": "summarization"})
    assert "Graz" in play("Where do I live?", history=[summary])[1]


def test_in_a_deep_agent_it_uses_the_memory_file_and_no_tool_or_example():
    store = InMemoryStore()
    store.put(("files",), "/me.md", create_file_data("# Me\n- The user lives in Graz.\n"))
    backend = StoreBackend(namespace=lambda runtime: ("files",))
    agent = create_deep_agent(OfflineChatModel(), backend=backend, store=store, memory=["/me.md"])
    for text, reply in {
        "Where do I live?": "You live in Graz.",
        "What do you know about me?": "You live in Graz.",
        "What's my email?": UNKNOWN,
        "Which language do I prefer?": UNKNOWN,
        "Remember that I keep bees": "Got it. You keep bees. I saved nothing: "
        "I can't tell that write_file or edit_file is for keeping facts.",
    }.items():
        assert [m.text for m in agent.invoke({"messages": text})["messages"]] == [text, reply]


@pytest.mark.parametrize(
    "text", ["", "qwerty uiop", "Write me a poem", "Где я живу", "Где я живу?"]
)
def test_outside_its_english_it_says_what_it_understands(text):
    assert "Remember that" in after(text)
