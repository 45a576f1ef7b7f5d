"""The playground's field, Stop button and pause buttons, under real keys and clicks."""

import pytest
from playwright.sync_api import expect

from drivers.lab import say
from tests.browser.test_widgets import SETUP

pytestmark = pytest.mark.browser

THINKING = 700  # milliseconds that a person takes between two things


def test_only_sent_text_is_sent_and_each_text_once(course):
    with course.open(course.write("typing", SETUP, 'playground(agent([], "Ok."))')) as notebook:
        notebook.run_all()
        page, chat = notebook.page, notebook.cell("playground(agent").locator(".mc-playground")
        field, said = chat.get_by_placeholder("Type a message"), chat.locator(".mc-said")
        sent = []

        def was_sent(*texts):
            sent.extend(texts)
            expect(said).to_have_text(sent)
            expect(chat.locator(".mc-reply")).to_have_count(len(sent))
            expect(field).to_have_value("")

        def draft(box, text):
            box.press("Enter")
            page.wait_for_timeout(THINKING)
            box.press_sequentially(text)
            box.blur()
            page.wait_for_timeout(THINKING)

        draft(field, "a draft")
        draft(chat.get_by_placeholder("or a new name"), "nobody")
        chat.get_by_label("User", exact=True).select_option(label="ben")
        chat.get_by_role("button", name="New thread").click()
        expect(chat).to_contain_text("ben · thread 2")
        expect(chat.get_by_label("User", exact=True).locator("option")).to_have_count(2)
        expect(said).to_have_count(0)
        expect(field).to_have_value("a draft")

        field.press("Enter")
        was_sent("ben: a draft")
        draft(field, "half")
        field.press("End")
        field.press_sequentially(" and half")
        field.press("Enter")
        was_sent("ben: half and half")
        for _ in range(3):
            field.press_sequentially("again")
            field.press("Enter")
            field.press("Enter")
            was_sent("ben: again")
        field.press_sequentially("clicked")
        chat.get_by_role("button", name="Send").dblclick()
        was_sent("ben: clicked")
        field.press_sequentially("then away")
        field.press("Enter")
        chat.get_by_label("User", exact=True).select_option(label="ana")
        was_sent("ben: then away")
        say(chat, "last")
        was_sent("ana: last")


def test_a_turn_that_hangs_is_stopped_and_the_kernel_works_meanwhile(course):
    cell = '''\
import time
began, ended = [], []

def hang(wait):
    began.append(1)
    try:
        while True:
            wait()
    finally:
        ended.append(1)

@tool
def sleeps() -> str:
    """Hang."""
    time.sleep(600)

@tool
def spins() -> str:
    """Hang."""
    hang(lambda: None)

@tool
async def awaits() -> str:
    """Hang."""
    await asyncio.sleep(600)

@tool
async def blocks() -> str:
    """Hang."""
    hang(lambda: time.sleep(0.01))

for tools in ([sleeps, spins], [awaits, blocks]):
    calls = [tool_call(each.name) for each in tools]
    display(await playground(agent(tools, *calls, "Still here.")))'''
    probe = 'print(f"{len(began)} began, {len(ended)} ended")'
    with course.open(course.write("hanging", SETUP, cell, probe)) as notebook:
        notebook.run_all()
        for which in range(2):
            for turn in range(2):
                chat = notebook.cell("def hang").locator(".mc-playground").nth(which)
                chat.get_by_placeholder("Type a message").fill("hang")
                chat.get_by_role("button", name="Send").click()
                expect(chat.locator(".mc-transcript code")).to_have_count(turn + 1)  # the call
                notebook.page.wait_for_timeout(THINKING)
                if (which, turn) != (1, 1):  # that tool blocks the kernel's own loop
                    output = notebook.run(notebook.cell("len(began)"))
                    expect(output).to_contain_text(f"{turn + which} began, {which} ended")
                    notebook.cell("def hang")
                chat.get_by_role("button", name="Stop").click()
                expect(chat.get_by_text("Stopped.")).to_have_count(turn + 1)
            say(chat, "there?")
            expect(chat.locator(".mc-reply")).to_have_text(["assistant: Still here."])
            expect(chat.get_by_role("button", name="Stop")).to_be_disabled()
        expect(notebook.run(notebook.cell("len(began)"))).to_contain_text("2 began, 2 ended")


def test_two_held_calls_are_decided_by_clicks(course):
    cell = '''\
from langchain.agents.middleware import HumanInTheLoopMiddleware
sent = []

@tool
def send(to: str, body: str) -> str:
    """Send a letter."""
    sent.append(to)
    return "Sent."

calls = [tool_call("send", to=name, body="Hello,\\nsee you at 9.") for name in ("Li", "Bo")]
mailer = create_agent(
    ScriptedChatModel(replies=[calls, "Done."]),
    [send],
    middleware=[HumanInTheLoopMiddleware({"send": True})],
    checkpointer=InMemorySaver(),
)
playground(mailer, opening=[("ana", 1, "Write to both")], status=lambda: f"Sent to: {sent}")'''
    with course.open(course.write("pausing", SETUP, cell)) as notebook:
        notebook.run_all()
        chat = notebook.cell("def send").locator(".mc-playground")
        rows = chat.locator(".mc-pause")
        say(chat, "what?")
        expect(chat).to_contain_text("Still paused. That does not answer it.")
        rows.last.get_by_role("button", name="Approve").dblclick(delay=120)
        expect(rows.last).to_contain_text("Decided")
        expect(chat.locator(".mc-status")).to_have_text("Sent to: []")
        rows.first.get_by_placeholder("Why reject?").fill("Li is away")
        rows.first.get_by_role("button", name="Reject").click()
        expect(chat.locator(".mc-status")).to_have_text("Sent to: ['Bo']")
        expect(chat).to_contain_text("with reason: Li is away")
        expect(rows).to_have_count(0)
