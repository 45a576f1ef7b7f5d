"""The service's page in Chromium, against the real server and its scripted model."""

import json
import re
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest
from harness import Service
from playwright.sync_api import expect

from drivers.lab import chromium, find_chromium

pytestmark = pytest.mark.browser

PROJECT = Path(__file__).parents[2] / "solutions" / "service"
PATIENCE = 20_000  # milliseconds
MARKUP = "<img src=x onerror=alert(1)><b>bold"
SAID, REPLIES, MEMORIES = ".user .text", ".assistant .text", "#memory-list .text"


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE)
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def service(browser, tmp_path_factory):
    with Service(PROJECT, tmp_path_factory.mktemp("service"), seconds=60) as running:
        yield running


@pytest.fixture
def errors():
    """What the console has complained of. A test that causes a complaint must take it out."""
    return []


@pytest.fixture
def page(browser, service, errors):
    hosts = set()
    with browser.new_context(base_url=service.address()) as window:
        window.set_default_timeout(PATIENCE)
        window.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        window.on("console", lambda line: line.type == "error" and errors.append(line.text))
        window.on("weberror", lambda error: errors.append(str(error.error)))
        yield window.new_page()
    assert hosts == {"127.0.0.1"}
    assert errors == []


def excuse(errors, cause):
    """Chromium logs every request that fails, however well the page deals with it."""
    errors[:] = [text for text in errors if not re.match(f"Failed to load resource.*{cause}", text)]


def sign_in(page, service, name=None):
    customer = service.customer(name)
    page.goto(f"/#token={service.token(customer.name)}")
    expect(page.locator("#user")).to_have_text(customer.name)
    return customer


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def send(page, text):
    page.get_by_label("Your message").fill(text)
    page.keyboard.press("Enter")


def say(page, text):
    send(page, text)
    expect(page.locator(SAID).last).to_have_text(text)
    expect(page.locator(".streaming")).to_have_count(0)


def test_a_fact_is_told_recalled_and_forgotten(page, service):
    sign_in(page, service)
    assert "token" not in page.url
    expect(page.locator("#model")).to_have_text("scripted stand-in (not a language model)")

    pause, linger = service.hold("PAUSE"), service.hold("LINGER")
    send(page, f"I live in Lisbon. Is it {pause}?")
    expect(page.locator(".streaming .text")).to_have_text("Heard:")
    service.release(pause)
    expect(page.locator(REPLIES)).to_have_text([f"Heard: I live in Lisbon. Is it {pause}?"])
    expect(page.locator(MEMORIES)).to_have_text(["I live in Lisbon."])

    say(page, f"My parcel is {linger}.")
    expect(page.locator("#saving")).to_have_text("Saving…")
    service.release(linger)
    expect(page.locator(MEMORIES)).to_have_text([f"My parcel is {linger}.", "I live in Lisbon."])
    expect(page.locator("#saving")).to_be_empty()

    button(page, "New thread").click()
    expect(page.get_by_text("How can I help?")).to_be_visible()
    say(page, "Where do I live?")
    page.reload()
    expect(page.locator(SAID)).to_have_text(["Where do I live?"])
    expect(page.locator(REPLIES)).to_contain_text(["I live in Lisbon."])

    button(page, "Forget: I live in Lisbon.").click()
    expect(page.locator(".assistant .forgotten")).to_have_text(["[forgotten]"])
    expect(page.locator(MEMORIES)).to_have_count(1)
    assert "Lisbon" not in page.inner_text("body")
    page.locator("#thread-list button").nth(1).click()
    expect(page.locator(SAID).first).to_have_text(f"[forgotten] Is it {pause}?")
    assert "Lisbon" not in page.inner_text("body")


def test_markup_stays_text_and_fits_a_phone(page, service):
    page.set_viewport_size({"width": 360, "height": 700})
    long = "w" * 120
    name, thread, fact = f"Zoë 李 {MARKUP}{long}", f"{MARKUP}?#{long}", f"I like {MARKUP} {long}"
    service.customer(name).say(fact, quote(thread))
    sign_in(page, service, name)

    def fits():
        return page.evaluate(
            """[...document.querySelectorAll("html, main, main > *, #transcript, .scrolling")]
               .every((node) => node.scrollWidth <= node.clientWidth)"""
        )

    button(page, "Threads").click()
    expect(page.locator("#thread-list button")).to_have_text([thread])
    assert fits()
    button(page, thread).click()
    say(page, f"שלום {MARKUP}?")
    expect(page.locator(REPLIES)).to_contain_text([fact, MARKUP])
    expect(page.locator(SAID).last).to_have_css("direction", "rtl")
    assert fits()
    page.get_by_role("button", name="Memories").click()
    expect(page.locator(MEMORIES).last).to_have_text(fact)
    assert fits()
    expect(page.locator("img, b")).to_have_count(0)


def test_a_retry_is_answered_once(page, service, errors):
    customer = sign_in(page, service)
    ids = []
    page.on("request", lambda it: it.method == "POST" and ids.append(it.post_data_json["id"]))

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/messages", lose_the_reply, times=1)
    send(page, "I keep bees.")
    expect(page.locator("#failure")).to_contain_text("connection")
    button(page, "Retry").click()
    expect(page.locator(REPLIES)).to_have_text(["Heard: I keep bees."])
    expect(page.locator(".streaming")).to_have_count(0)
    (thread,) = customer.get("/threads")["threads"]
    assert customer.history(thread) == [
        ("user", "I keep bees."),
        ("assistant", "Heard: I keep bees."),
    ]

    send(page, "Please FAIL")
    expect(page.locator("#failure")).to_contain_text("could not answer")
    page.reload()
    expect(page.locator(SAID)).to_have_text(["I keep bees.", "Please FAIL"])
    with page.expect_response("**/messages"):
        button(page, "Retry").click()
    button(page, "Edit").click()
    expect(page.get_by_label("Your message")).to_have_value("Please FAIL")
    assert ids[0] == ids[1] != ids[2] == ids[3]
    excuse(errors, "ERR_FAILED")


def test_typed_text_is_sent_only_when_meant_and_never_lost(page, service, errors):
    sign_in(page, service)
    box = page.get_by_label("Your message")
    box.fill("one")
    box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    box.press("Shift+Enter")
    expect(box).to_have_value("one\n")
    for text, reason in [("x" * 4_001, "4000 characters"), ("a\0b", "NUL")]:
        send(page, text)
        expect(page.locator("#refusal")).to_contain_text(reason)
        expect(box).to_have_value(text)
    expect(page.locator(SAID)).to_have_count(0)
    excuse(errors, "422")


def test_a_reply_stays_with_its_thread_and_its_user(page, service):
    first = sign_in(page, service)
    pause = service.hold("PAUSE")
    send(page, f"I keep bees {pause}")
    expect(page.locator(REPLIES)).to_have_text(["Heard:"])
    button(page, "New thread").click()
    service.release(pause)
    expect(page.locator(MEMORIES)).to_have_count(1)
    expect(page.locator("#messages")).to_be_empty()
    page.locator("#thread-list button").click()
    expect(page.locator(REPLIES)).to_have_text([f"Heard: I keep bees {pause}"])

    pause = service.hold("PAUSE")
    send(page, f"I sell honey {pause}")
    expect(page.locator(".streaming .text")).to_have_text("Heard:")
    page.get_by_label("Your message").fill("More about honey")
    sign_in(page, service)  # only the fragment changes, so the page is not loaded again
    service.release(pause)
    service.until(lambda: len(first.memories()) == 2, "The first user's turn did not finish.")
    expect(page.get_by_label("Your message")).to_be_empty()
    say(page, "Hello")
    expect(page.locator(REPLIES)).to_have_text(["Heard: Hello"])
    assert not re.search("bees|honey", page.content() + page.evaluate("sessionStorage.assistant"))


def test_signing_in_and_out(page, service, errors):
    signed_out, link = page.get_by_text("You are signed out"), page.get_by_label("Sign-in link")
    page.goto(f"/#token={service.token('ana', exp=1)}")
    expect(page.locator("#why")).to_contain_text("expired")
    expect(signed_out).to_be_visible()
    link.fill("nonsense")
    link.press("Enter")
    expect(page.locator("#why")).to_contain_text("not a whole sign-in link")
    link.fill(f"{service.address()}/#token={service.token('ana')}")
    link.press("Enter")

    expired = {"Authorization": f"Bearer {service.token('ana', exp=1)}"}
    page.route(
        "**/messages", lambda it: it.continue_(headers=it.request.headers | expired), times=1
    )
    send(page, "I keep bees.")
    link.fill(service.token("ana"))
    link.press("Enter")
    button(page, "Retry").click()
    expect(page.locator(REPLIES)).to_have_text(["Heard: I keep bees."])

    button(page, "Sign out").click()
    assert "bees" not in page.content()
    page.reload()
    expect(signed_out).to_be_visible()
    excuse(errors, "401")


def test_every_memory_is_listed_exported_and_erased(page, service):
    customer = service.customer()
    customer.say(" ".join(f"I own parcel {number}." for number in range(101)))
    customer.say("I live in Lisbon. I moved to Oslo. I am allergic to nuts.")
    customer.memories()
    sign_in(page, service, customer.name)
    cards = page.locator("#memory-list > li")
    expect(cards).to_have_count(100)
    expect(cards.filter(has_text="Oslo")).to_contain_text("Replaced: I live in Lisbon.")
    expect(cards.filter(has=page.locator(".pinned:visible"))).to_contain_text("allergic")
    button(page, "Show more").click()
    expect(cards).to_have_count(103)
    expect(button(page, "Show more")).to_be_hidden()

    button(page, "Erase everything").click()
    button(page, "Cancel").click()
    with page.expect_download() as download:
        button(page, "Export").click()
    assert len(json.loads(download.value.path().read_bytes())["memories"]) == 103

    button(page, "main").click()
    expect(page.locator(SAID)).to_have_count(2)
    button(page, "Erase everything").click()
    button(page, "Erase").click()
    expect(page.locator("#notice")).to_have_text("Everything was erased.")
    expect(page.locator("#memory-list li, #thread-list li, #messages li")).to_have_count(0)
    assert customer.get("/export") == {"memories": [], "waiting": [], "threads": {}}
