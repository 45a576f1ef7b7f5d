"""The finished analyst of lesson 06, with its research counted at the server.

Run as a script, this file is the second process that recalls a note.
"""

import asyncio
import json
import subprocess
import sys

import pytest
from fastmcp.client.transports import StdioTransport
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore

from course_utils import OfflineChatModel, index_config, open_store
from course_utils.analyst.server import build_server
from course_utils.authoring.source import role
from course_utils.catalog import material
from tests.support.proofs import is_definition, run_cell, source_of


class Project:
    """The solution's own functions, connected to a server."""

    def __init__(self, server):
        self.names = {"__name__": __name__}
        run_cell("from course_utils.exercises.lesson06_middleware import MCPAdapter", self.names)
        for cell in source_of("06").cells:
            if cell.cell_type == "code" and role(cell) in (None, "answer"):
                run_cell(cell.source, self.names, is_definition)
        self.server = self.names["research"] = self.names["MCPAdapter"](server)

    async def research(self, company, store, user="kofi", rules=("memory_first", "cite_sources")):
        """The cost and the reply, in a new thread of a new analyst."""
        tools, middleware = await self.server.list_tools(), [self.names[name] for name in rules]
        make = self.names["make_analyst"]
        analyst = make(OfflineChatModel(), tools, store, InMemorySaver(), middleware)
        result = await self.names["ask"](analyst, f"Research {company}.", "1", user)
        return result["cost"], result["messages"][-1].text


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


@pytest.mark.parametrize(
    ("first", "second", "free", "fact"),
    [
        ("Korvane Robotics", "Korvane", False, ""),
        ("Korvane Robotics", "KVR", False, ""),
        ("Korvane Robotics Ltd", "Korvane Robotics", False, ""),
        ("Marrowick & Daughters", "Marrowick and Daughters", False, ""),
        ("Brindlemoor", "Brindlemoor Foods", True, "tidal"),
    ],
)
def test_the_limits_that_the_lesson_admits(first, second, free, fact):
    project, store = Project(build_server()), InMemoryStore(index=index_config())

    async def scenario():
        await project.research(first, store)
        assert store.search(())
        return await project.research(second, store)

    cost, reply = asyncio.run(scenario())
    assert (cost == 0, fact in reply) == (free, True), reply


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
