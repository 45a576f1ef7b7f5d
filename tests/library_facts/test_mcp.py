"""What lesson 06 says about `langchain.mcp`, FastMCP and tool-call middleware."""

import asyncio
import importlib
import io
import sys
import warnings

import pytest
from fastmcp.client.transports import StdioTransport
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call

from course_utils import ScriptedChatModel, tool_call
from course_utils.analyst.server import CALLS, build_server

BETA = "`langchain.mcp` is in beta"

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", message=BETA)
    import langchain.mcp
    from langchain.mcp import MCPAdapter

SERVER = ["-m", "course_utils.analyst.server"]
ASK = {"messages": "Research KVR"}


async def searching_agent(middleware=()):
    model = ScriptedChatModel(replies=[tool_call("search_documents", query="KVR"), "Done."])
    return create_agent(model, await MCPAdapter(build_server()).list_tools(), middleware=middleware)


def test_the_import_warns_unless_it_is_filtered():
    with warnings.catch_warnings(record=True, action="always") as caught:
        importlib.reload(langchain.mcp)
        assert len(caught) == 1
        warnings.filterwarnings("ignore", message=BETA)
        importlib.reload(langchain.mcp)
        assert len(caught) == 1


def test_the_import_in_older_copies_of_the_lesson_still_works():
    from langchain_core._api import suppress_langchain_beta_warning

    with warnings.catch_warnings(action="error"), suppress_langchain_beta_warning():
        importlib.reload(langchain.mcp)


def test_mcp_tools_cannot_run_under_invoke():
    agent = asyncio.run(searching_agent())
    with pytest.raises(NotImplementedError, match="does not support sync invocation"):
        agent.invoke(ASK)


def test_a_result_is_a_list_of_blocks_with_random_ids_and_the_same_text():
    async def twice():
        agent = await searching_agent()
        return [(await agent.ainvoke(ASK))["messages"][2] for _ in range(2)]

    first, second = asyncio.run(twice())
    assert first.content[0]["id"] != second.content[0]["id"]
    assert first.text == second.text
    assert "korvane-robotics/profile.md" in first.text


def test_a_failed_call_becomes_an_error_message_and_the_run_goes_on():
    async def scenario():
        model = ScriptedChatModel(replies=[tool_call("read_document", document_id="x"), "Done."])
        tools = await MCPAdapter(build_server()).list_tools()
        return (await create_agent(model, tools).ainvoke(ASK))["messages"]

    *_, failure, answer = asyncio.run(scenario())
    assert (failure.status, answer.text) == ("error", "Done.")


def test_middleware_written_with_def_cannot_run_under_ainvoke():
    @wrap_tool_call
    def plain(request, handler):
        return handler(request)

    with pytest.raises(NotImplementedError, match="awrap_tool_call"):
        asyncio.run(asyncio.run(searching_agent([plain])).ainvoke(ASK))


def test_stdio_needs_a_log_file_when_stderr_is_not_a_real_file(monkeypatch):
    monkeypatch.setattr(sys, "stderr", io.StringIO())  # as in a kernel under nbval
    with pytest.raises(RuntimeError, match="fileno"):
        asyncio.run(MCPAdapter(StdioTransport(sys.executable, SERVER)).list_tools())


def test_one_subprocess_serves_every_call_on_its_loop_until_it_is_closed(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    adapter = MCPAdapter(StdioTransport(sys.executable, SERVER, log_file=tmp_path / "log"))

    async def count():
        async with adapter:
            return (await adapter.client.read_resource(CALLS))[0].text

    async def scenario():
        search, _ = await adapter.list_tools()
        await search.ainvoke({"query": "KVR"})
        await search.ainvoke({"query": "KVR"})
        assert await count() == "2"
        await adapter.client.close()
        assert await count() == "0"
        await adapter.client.close()

    asyncio.run(scenario())
