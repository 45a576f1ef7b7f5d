"""The finished analyst of lesson 06, with its research counted at the server.

Run as a script, this file is the second process that recalls a note.
"""

import asyncio
import json
import subprocess
import sys

import pytest
from fastmcp.client.transports import StdioTransport
from langgraph.store.memory import InMemoryStore

from course_utils import ScriptedChatModel, index_config, open_store, tool_call
from course_utils.analyst.server import build_server
from course_utils.catalog import material
from course_utils.exercises.lesson06_setting import file_note
from tests.analyst.project import Project


def test_only_a_users_own_note_and_the_middleware_together_save_the_research(tmp_path):
    arguments = ["-m", "course_utils.analyst.server"]
    project = Project(StdioTransport(sys.executable, arguments, log_file=tmp_path / "log"))
    store = InMemoryStore(index=index_config())

    async def scenario():
        for company, changes, cost, fact in [
            ("Brindlemoor Energy", {}, 3, "tidal"),
            ("Brindlemoor Energy", {}, 0, "tidal"),
            ("BRINDLEMOOR energy plc", {}, 0, "tidal"),
            ("Brindlemoor Foods", {}, 3, "oatcakes"),
            ("Brindlemoor Energy", {"user": "mei"}, 3, "tidal"),
            ("Brindlemoor Energy", {"rules": ["cite_sources"]}, 3, "tidal"),
            ("Brindlemoor Energy", {"store": InMemoryStore(index=index_config())}, 3, "tidal"),
        ]:
            counted, reply = await project.research(company, **{"store": store} | changes)
            assert (counted, fact in reply) == (cost, True), (company, changes, reply)
        await project.server.client.close()

    asyncio.run(scenario())


def test_a_company_that_is_not_in_the_library_leaves_no_note():
    store = InMemoryStore(index=index_config())
    cost, _ = asyncio.run(Project(build_server()).research("Acme Robotics", store))
    assert (cost, store.search(())) == (1, [])


@pytest.mark.parametrize("other_name", ["Korvane", "KVR"])
def test_a_name_that_the_note_does_not_list_pays_once_more(other_name):
    project, store = Project(build_server()), InMemoryStore(index=index_config())

    async def scenario():
        names = ["Korvane Robotics", other_name, other_name]
        return [(await project.research(name, store))[0] > 0 for name in names]

    assert asyncio.run(scenario()) == [True, True, False]


def test_a_broad_topic_answers_for_too_much():
    store = InMemoryStore(index=index_config())
    file_note(store, "kofi", "Brindlemoor", "Runs on the tides.")
    model = ScriptedChatModel(
        replies=[tool_call("search_documents", query="Brindlemoor Foods"), ""]
    )
    result = asyncio.run(Project(build_server()).ask("Go.", store, model=model))
    assert (result["cost"], "tides" in result["messages"][-2].text) == (0, True)


NOTE = {"topic": "KVR", "summary": "Builds arms."}


@pytest.mark.parametrize("first", ["memory_first", "fresh_memory_first"])
@pytest.mark.parametrize(
    ("name", "arguments", "wanted"),
    [
        ("search_documents", {"q": "KVR"}, "query"),
        ("search_documents", {"query": None}, "query"),
        ("search_documents", {"query": ["KVR"]}, "query"),
        ("read_document", {"id": "a.md"}, "document_id"),
        ("recall_note", {"company": "KVR"}, "topic: Field required"),
        ("save_note", NOTE | {"source": ["a.md"]}, "sources: Field required"),
        ("save_note", NOTE | {"sources": 3}, "valid list"),
        ("save_note", NOTE | {"sources": "korvane-robotics/profile.md"}, "valid list"),
    ],
)
def test_a_malformed_call_gets_the_tools_own_error(first, name, arguments, wanted):
    reading = tool_call("read_document", document_id="korvane-robotics/profile.md")
    model = ScriptedChatModel(replies=[reading, tool_call(name, **arguments), "Done."])
    store, rules = InMemoryStore(index=index_config()), (first, "cite_sources")
    result = asyncio.run(Project(build_server()).ask("Go.", store, rules=rules, model=model))
    told = result["messages"][-2]
    assert (told.status, wanted in told.text, store.search(())) == ("error", True, [])


def research_with_file(url):
    with open_store(url, index=index_config()) as store:
        return asyncio.run(Project(build_server()).research("Varnhollow Freight", store))


def test_a_second_process_recalls_the_note_for_nothing(tmp_path):
    url = f"sqlite:///{tmp_path / 'мои заметки.db'}"
    assert research_with_file(url)[0] == 3
    command = [sys.executable, "-m", "tests.analyst.test_project", url]
    printed = subprocess.run(command, cwd=material(), stdout=subprocess.PIPE, check=True).stdout
    cost, reply = json.loads(printed)
    assert cost == 0
    assert "parcel trains" in reply


if __name__ == "__main__":
    print(json.dumps(research_with_file(sys.argv[1])))
