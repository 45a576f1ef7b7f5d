"""The offline model as lesson 06's analyst. The wordings and the documents are model-written."""

import asyncio
import csv
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain.agents import create_agent
from langchain.tools import tool
from langgraph.store.memory import InMemoryStore
from pydantic import BaseModel

from course_utils import OfflineChatModel, index_config
from course_utils.analyst.server import build_server
from tests.analyst.project import Project

HERE = Path(__file__).parent
OWN = HERE / "own_documents"
with (HERE / "wordings.tsv").open(encoding="utf-8") as file:
    WORDINGS = list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


@cache
def project_on(folder):
    return Project(build_server(folder))


def talk(*messages, folder=None):
    """The costs, the replies and the notes' summaries by topic. Each message has a new thread."""
    project, store = project_on(folder), InMemoryStore(index=index_config())

    async def scenario():
        async with project.server:
            return [await project.ask(text, store) for text in messages]

    results = asyncio.run(scenario())
    notes = {item.value["topic"]: item.value["summary"] for item in store.search((), limit=99)}
    return [r["cost"] for r in results], [r["messages"][-1].text for r in results], notes


@pytest.mark.parametrize(
    ("text", "company", "fact", "cost"), WORDINGS, ids=[row[0] for row in WORDINGS]
)
def test_any_wording_is_researched_answered_and_paid_for_once(text, company, fact, cost):
    costs, replies, notes = talk(text, f"Research {company}.", text)
    assert (costs, list(notes)) == ([int(cost), 0, 0], [company])
    assert fact in replies[0]
    assert fact in replies[2]


def test_a_question_gets_its_answer_alone_or_is_told_that_there_is_none():
    _, (founded, audits), _ = talk(
        "When was Zephrun Aerospace founded?", "Who audits Zephrun Aerospace?"
    )
    assert "2020" in founded
    assert "airships" not in founded
    assert audits.startswith('What I read on Zephrun Aerospace does not mention "audits".')


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("Research Korvane Robotics and Korvale Robotics", "Korvale Robotics"),
        ("compare korvane robotics with korvale robotics", "Korvale Robotics"),
        ("Compare Korvane and Korvale", "Korvale Robotics"),
        ("Korvane Robotics vs Zephrun Aerospace", "Zephrun Aerospace"),
        ("Research Korvane Robotics. Then look into Zephrun Aerospace.", "Zephrun Aerospace"),
        ("research marrowick and daughters and korvane robotics", "Marrowick & Daughters"),
    ],
)
def test_two_companies_get_two_answers_and_two_notes(text, other):
    costs, replies, notes = talk(text, text)
    assert (costs[1], set(notes)) == (0, {"Korvane Robotics", other})
    assert "Korvane" not in notes[other]
    for reply in replies:
        assert all(summary.split(". ")[0] in reply for summary in notes.values())


def test_a_note_on_one_company_does_not_answer_for_the_other_in_a_pair():
    costs, replies, _ = talk("Korvane Robotics", "Compare Korvane Robotics to Korvale Robotics")
    assert (costs, "underwater" in replies[1]) == ([3, 3], True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What does Acme Robotics do?", "I found nothing on Acme Robotics."),
        ("when was korvex robotics founded", "I found nothing on korvex robotics."),
        ("Who founded Brindlemoor Shipping?", "I found nothing on Brindlemoor Shipping."),
        ("Research Brindlemoor", "Did you mean Brindlemoor Energy or Brindlemoor Foods?"),
        ("Research robotics", "Did you mean Korvale Robotics or Korvane Robotics?"),
        ("Marrowick and Sons", "Did you mean Marrowick & Daughters?\n\nI found nothing on Sons."),
    ],
)
def test_a_look_alike_gives_no_facts_and_no_note(text, expected):
    assert talk(text)[1:] == ([expected], {})


def test_a_short_name_is_an_alias_that_does_not_answer_for_a_look_alike():
    costs, replies, notes = talk("Korvane", "Korvane", "Korvane Robotics", "Research Korvane Foods")
    assert (costs[:3], list(notes)) == ([3, 0, 0], ["Korvane Robotics"])
    assert replies[3] == "I found nothing on Korvane Foods."


def test_a_lone_name_among_other_words_is_found_and_then_free():
    question = "Is Zephrun profitable?"
    costs, replies, notes = talk(question, question, "what's the latest on zephrun")
    assert (costs, list(notes)) == ([4, 0, 0], ["Zephrun Aerospace"])
    lacking = 'What I read on Zephrun Aerospace does not mention "profitable".'
    assert [reply.startswith(lacking) for reply in replies] == [True, True, False]


def test_a_short_name_after_the_full_one_is_paid_for_once():
    costs, _, notes = talk("Zephrun Aerospace", "Zephrun", "Zephrun", "Zephrun Aerospace")
    assert (costs, list(notes)) == ([3, 3, 0, 0], ["Zephrun Aerospace"])


def test_a_follow_up_is_not_researched_as_a_subject():
    costs, _, notes = talk("How many people work there?")
    assert (costs, notes) == ([0], {})


def test_a_question_on_your_own_documents_is_answered_without_their_code(tmp_path):
    page = "# Acme\n\nAcme supplies our bolts. The contract ends in June.\n\n```sh\nmake it\n```"
    (tmp_path / "suppliers.md").write_text(page, encoding="utf-8")
    costs, replies, notes = talk("Acme", "When does the Acme contract end?", folder=tmp_path)
    assert notes == {"Acme": "Acme supplies our bolts. The contract ends in June."}
    assert costs[1] == 0
    assert replies[1] == "The closest that I read on Acme: The contract ends in June."


def test_what_is_about_the_user_is_not_research():
    about_me = ["Where do I live?", "What is my name?", "Who am I?", "What do you know about me?"]
    told = ["I work at Zephrun Aerospace.", "Remember that Zephrun Aerospace builds airships."]
    costs, _, notes = talk(*about_me, *told, "Thanks!", "Forget my city", "Keep it short.")
    assert (set(costs), notes) == ({0}, {})


@pytest.mark.parametrize(
    ("subject", "summary"),
    [
        (
            "Tolliver Paper",
            "Tolliver Paper has raised its prices by 8% from April. They now deliver on Fridays "
            "only. Ana: ask Tolliver Paper for a volume discount. We buy 400 reams a year. Last "
            "quote was 4.10 a ream.",
        ),
        (
            "Harrow Estates",
            "Mia will renew the lease with Harrow Estates, which wants a five-year term.",
        ),
        (
            "Greywick Couriers",
            "Same-day delivery inside the city. Lost two parcels in January. Runs until June 2032. "
            "Notice period: 60 days.",
        ),
        ("Marks and Webb", "Spoke to Priya on Tuesday. Wants a demo before Easter. Budget: 20k."),
        (
            "Quince IT",
            "Laptops arrive next week. The server move is postponed. | Quince IT | 2 of 5 |.",
        ),
        (
            "Lumen Analytics",
            "After lunch we talked for a long time about the office move and about Lumen "
            "Analytics, whose dashboard nobody has opened since the trial started in November. "
            "Its licence costs 900 a month.",
        ),
    ],
)
def test_a_note_on_your_own_documents_is_about_the_subject(subject, summary):
    costs, replies, notes = talk(f"Research {subject}", f"Tell me about {subject}", folder=OWN)
    assert (list(notes.values()), costs[1]) == ([summary], 0)
    assert replies[0].startswith(replies[1])  # the note is read back as it was written


@pytest.mark.parametrize(
    ("answer", "ending"),
    [
        ("Saved.", "I saved a note."),
        ("Won't forget!", "I passed a note to keep_note. The tool said: Won't forget!"),
    ],
)
def test_a_search_that_returns_text_is_noted_and_an_unclear_save_is_quoted(answer, ending):
    kept = []

    @tool
    def search_web(query: str) -> str:
        """Search the web."""
        return "Tarn Kilns makes bricks."

    @tool
    def keep_note(subject: str, summary: str) -> str:
        """Save a research note."""
        kept.append((subject, summary))
        return answer

    agent = create_agent(OfflineChatModel(), [search_web, keep_note])
    reply = agent.invoke({"messages": "What does Tarn Kilns do?"})["messages"][-1].text
    assert kept == [("Tarn Kilns", "Tarn Kilns makes bricks.")]
    assert reply == f"Tarn Kilns makes bricks. {ending}"


class Finding(BaseModel):
    summary: str
    sources: list[str]


class Note(Finding):
    topic: str
    aliases: list[str] = []


def whole(note: Note): ...
def beside(topic: str, finding: Finding): ...
def renamed(company: str, summary: str, references: str): ...


FINDING = {"summary": "Tarn Kilns makes bricks.", "sources": ["tarn-kilns.md"]}


@pytest.mark.parametrize(
    ("writer", "expected"),
    [
        (whole, {"note": FINDING | {"topic": "Tarn Kilns", "aliases": ["Tarn"]}}),
        (beside, {"topic": "Tarn Kilns", "finding": FINDING}),
        (
            renamed,
            {"company": "Tarn Kilns", "summary": FINDING["summary"], "references": "tarn-kilns.md"},
        ),
    ],
)
def test_a_note_tool_of_any_shape_gets_the_topic_the_summary_and_the_sources(writer, expected):
    @tool
    def search_documents(query: str) -> str:
        """Search the documents."""
        return '[{"id": "tarn-kilns.md"}]'

    @tool
    def read_document(document_id: str) -> str:
        """Read a document."""
        return "# Tarn Kilns\n\nTarn Kilns makes bricks."

    save_note = tool("save_note", description="Save a research note.")(writer)
    agent = create_agent(OfflineChatModel(), [search_documents, read_document, save_note])
    [call] = agent.invoke({"messages": "Research Tarn."})["messages"][-3].tool_calls
    assert call["args"] == expected


PIECES = "Research|and|&|,|?|'s|(|*|\\|Korvane|Korvale|robotics|Brindlemoor|Foods|it|with|दाल|"


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES.split("|")), min_size=1, max_size=7).map(" ".join))
def test_no_request_files_one_companys_facts_under_another(text):
    _, (reply,), notes = talk(text)
    assert reply
    assert all(summary.startswith(topic) for topic, summary in notes.items())
