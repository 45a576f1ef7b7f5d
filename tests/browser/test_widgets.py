"""The widgets in a real kernel and browser, with awkward agents and awkward text."""

import pytest
from playwright.sync_api import expect

from drivers.lab import say

pytestmark = pytest.mark.browser

MARKUP = "<script>window.ran=1</script><img src=x onerror=window.ran=1> $5 or $6 \\(x\\) 乌龟"
SETUP = """\
import asyncio
from contextlib import AsyncExitStack
from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from course_utils import (
    ScriptedChatModel, StubEmbeddings, explore_store, playground, search_lab, show_store, tool_call
)

def agent(tools, *replies, store=None):
    model = ScriptedChatModel(replies=list(replies))
    return create_agent(model, tools, checkpointer=InMemorySaver(), store=store)
"""


def test_typed_and_stored_markup_stays_text_and_long_values_fit(course):
    cell = f"""\
text = {MARKUP!r}
store = InMemoryStore()
store.put(("<img src=x onerror=ran=1>",), text, {{"text": text, "long": "x" * 500}})
display(show_store(store), explore_store(store))
display(search_lab([text, "y" * 500], {{text: StubEmbeddings()}}, query=text))
playground(agent([], text, store=store), users=[text])"""
    with course.open(course.write("markup", SETUP, cell), dark=True) as notebook:
        notebook.run_all()
        output = notebook.cell("show_store(store)").locator(".jp-OutputArea")
        chat = output.locator(".mc-playground")
        say(chat, MARKUP)
        for view in (
            ".jp-RenderedHTML:visible",
            ".mc-items",
            ".mc-lab",
            ".mc-said",
            ".mc-reply",
            ".mc-store",
        ):
            expect(output.locator(view)).to_contain_text(MARKUP)
        expect(output.locator("script, img, mjx-container")).to_have_count(0)
        assert notebook.page.evaluate("window.ran") is None
        too_wide = """node => [...node.querySelectorAll(".jp-OutputArea-output, .mc, .widget-html")]
            .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.className)"""
        assert output.evaluate(too_wide) == []


def test_a_tools_exception_is_shown_and_the_thread_goes_on(course):
    cell = '''\
@tool
def fetch() -> str:
    """Fail."""
    return {}["shelf"]

playground(agent([fetch], "Hello.", tool_call("fetch"), "Still here."))'''
    with course.open(course.write("failing", SETUP, cell)) as notebook:
        notebook.run_all()
        chat = notebook.cell("def fetch").locator(".mc-playground")
        say(chat, "one")
        say(chat, "two")
        expect(chat).to_contain_text("KeyError: 'shelf'")
        expect(chat).to_contain_text('return {}["shelf"]')

        chat.get_by_placeholder("Type a message").press_sequentially("three")
        chat.get_by_role("button", name="Send").click()
        expect(chat.locator(".mc-reply").last).to_contain_text("Still here.")
        chat.get_by_role("button", name="Checkpoint").click()
        expect(chat.locator(".mc-detail")).to_contain_text("4 messages, in this thread")


def test_mcp_tools_and_an_async_store_work_from_clicks(course):
    cell = """\
from langchain.mcp import MCPAdapter
from langgraph.store.sqlite.aio import AsyncSqliteStore
from course_utils.analyst.server import build_server

stack = AsyncExitStack()
store = await stack.enter_async_context(AsyncSqliteStore.from_conn_string(":memory:"))
await store.setup()
for number in range(25):
    await store.aput(("notes",), f"note-{number:02}", {"odd": number % 2})
adapter = await stack.enter_async_context(MCPAdapter(build_server()))
search = tool_call("search_documents", query="robotics")
analyst = agent(await adapter.list_tools(), search, "Found it.", store=store)
display(await explore_store(store))
await playground(analyst, opening=[("ana", 1, "first")])"""
    with course.open(course.write("async", SETUP, cell)) as notebook:
        notebook.run_all()
        output = notebook.cell("AsyncSqliteStore").locator(".jp-OutputArea")
        chat, explorer = output.locator(".mc-playground"), output.locator(".mc-explorer")
        expect(chat.locator(".mc-reply")).to_have_count(1)
        say(chat, "second")
        expect(chat.locator(".mc-reply")).to_have_count(2)
        expect(chat.locator(".mc-detail")).to_contain_text("profile.md")

        explorer.get_by_role("button", name="Next").click()
        expect(explorer).to_contain_text("Items 11 to 20 of 25")
        explorer.get_by_label("Filter").fill('{"odd": 1}')
        explorer.get_by_label("Filter").press("Enter")
        expect(explorer).to_contain_text("Items 1 to 10 of 12")


def test_a_chart_has_alt_text_and_the_explorer_reaches_any_item(course):
    cell = """\
from course_utils import bar_chart
store = InMemoryStore()
for number in range(1000):
    store.put(("notes",), f"note-{number:03}", {"text": "crash at 0xDEADBEEF " * (number // 8)})
display(bar_chart({"calls": {"Monday": 2, "Tuesday": 0.5}}, "Research"), explore_store(store))"""
    with course.open(course.write("looking", SETUP, cell)) as notebook:
        notebook.run_all()
        output = notebook.cell("bar_chart(").locator(".jp-OutputArea")
        chart = output.get_by_alt_text("Bar chart: Research. calls (Monday: 2; Tuesday: 0.5).")
        expect(chart).to_have_js_property("naturalWidth", 1050)

        explorer = output.locator(".mc-explorer")
        explorer.get_by_role("button", name="Last").click()
        expect(explorer).to_contain_text("Items 991 to 1,000 of 1,000")
        explorer.get_by_label("Key").fill("note-876")
        explorer.get_by_label("Key").press("Enter")
        expect(explorer).to_contain_text("Items 1 to 1 of 1 ")
        explorer.get_by_text("Show all").click()
        expect(explorer.locator("details code")).to_be_visible()
        expect(explorer.locator("details")).to_contain_text("crash at 0xDEADBEEF " * 109)
