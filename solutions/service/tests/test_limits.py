"""Sizes, budgets and retries. These pass once the milestones do."""

import pytest

from assistant.settings import MESSAGE_CHARACTERS, PROMPT_TOKENS


@pytest.mark.parametrize(
    "body",
    [
        b'{"text": "%s"}' % (b"a" * (MESSAGE_CHARACTERS + 1)),
        b'{"text": "%s"}' % (b"a" * 200_000),
        b'{"text": " \\n"}',
        b'{"text": "a\\u0000b"}',
        b'{"text": "half an emoji \\ud83d"}',
        b'{"text": 5}',
        b"{}",
        b"not JSON",
    ],
    ids=lambda body: f"{body[:24]}-{len(body)}",
)
def test_a_bad_message_is_refused_before_the_model_is_called(service, body):
    ana = service.customer()
    headers = ana.headers | {"Content-Type": "application/json"}
    url = f"{service.address()}/threads/main/messages"
    assert service.http.post(url, content=body, headers=headers).status_code in (413, 422)
    assert ana.history() == []


@pytest.mark.parametrize("query", ["limit=0", "limit=1001", "offset=-1", "limit=many"])
def test_a_bad_page_is_refused(service, query):
    assert service.customer().request("GET", f"/memories?{query}").status_code == 422


def test_any_text_is_kept_as_it_was_said(service):
    ana, text = (
        service.customer(),
        'Я живу в 北京 🐝 <b>\'; DROP TABLE store; --%s\\ "{0}"\r\n\ndata: x',
    )
    assert ana.say(text, "a.b c%25") == f"Heard: {text}"
    assert ana.history("a.b c%25")[0] == ("user", text)
    assert ana.memories()


def test_the_prompt_stays_in_its_budget_and_ends_with_the_message(service):
    ana, before = service.customer(), len(service.calls())
    for number in range(8):
        text = f"Always remember fact{number} {'word ' * 900}"[:MESSAGE_CHARACTERS]
        ana.say(text)
    ana.say("What is my fact3 word?")
    replies = [call["messages"] for call in service.calls()[before:] if call["kind"] == "reply"]
    assert max(sum(len(text) for _, text in sent) for sent in replies) <= 4 * PROMPT_TOKENS
    assert replies[-2][-1] == ["human", text]


def test_storage_grows_in_proportion_to_what_was_said(service):
    def bytes_for(turns):
        ana, before = service.customer(), len(service.tables())
        for number in range(turns):
            ana.say(f"Is ticket {number} {'still ' * 50}open?")
        return len(service.tables()) - before

    assert bytes_for(100) <= 12 * bytes_for(10)


def test_a_message_sent_again_with_its_id_is_answered_once(service):
    ana = service.customer()
    assert ana.say("I keep bees.", id="m1") == ana.say("I keep bees.", id="m1")
    assert len(ana.history()) == 2


@pytest.mark.parametrize("between", [[], ["Anyone there?"]])
def test_a_failed_message_sent_again_with_its_id_is_answered_and_not_doubled(service, between):
    ana = service.customer()
    list(ana.events("Will it FAIL?", id="m1"))
    for text in between:
        ana.say(text)
    assert ana.say("Will it work?", id="m1") == "Heard: Will it work?"
    assert [text for role, text in ana.history() if role == "user"] == [*between, "Will it work?"]


def test_the_model_is_never_left_to_claim_that_it_forgot(service):
    ana = service.customer()
    assert "press Forget" in ana.say("Please forget my address.")
    assert ana.memories() == {}


def test_the_page_and_the_health_check_need_no_token(service):
    assert service.http.get(f"{service.address()}/health").status_code == 200
    assert "<title>" in service.http.get(service.address()).text
