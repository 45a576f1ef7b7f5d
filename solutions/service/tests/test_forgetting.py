"""Milestone 6: a forgotten fact cannot be read, and an erased user leaves nothing."""

import json
import secrets


def a_name():
    return f"Zq{secrets.token_hex(4)}"


def test_a_forgotten_fact_is_gone_from_every_thread_and_the_rest_stays(service):
    ana, town = service.customer(), a_name()
    ana.say(f"I live in {town}. My dog is called Rex.", "told")
    ana.say("Is the shop open?", "told")
    assert town in ana.say("Where do I live?", "asked")
    ana.delete(f"/memories/{ana.memories()[f'I live in {town}.']}")

    assert list(ana.memories()) == ["My dog is called Rex."], (
        f"I forgot one of two memories, and then GET /memories listed {list(ana.memories())}."
    )
    for thread in ("told", "asked"):
        assert town not in str(ana.history(thread)), (
            f"I forgot where I live, and the thread {thread!r} still holds {ana.history(thread)}."
        )
        for question in ("Where do I live?", "Any tips for where to live?"):
            assert town not in ana.sees(question, thread), "The model can still read the fact."
    assert ("user", "Is the shop open?") in ana.history("told"), (
        "Forgetting one fact took the rest of its thread too."
    )
    assert town.encode() not in service.tables(), (
        "The history looks clean, but a table still holds the fact. Is it in an older checkpoint?"
    )


def test_what_a_fact_replaced_and_its_queued_repeat_go_with_it(service):
    ana, old, new, linger = service.customer(), a_name(), a_name(), service.hold("LINGER")
    ana.say(f"I live in {old}.")
    ana.say(f"I moved to {new}.")
    (id,) = ana.memories().values()
    ana.say(f"I row {linger}. I moved to {new}.")
    service.until_judging(linger)
    forgetting = ana.meanwhile(ana.delete, f"/memories/{id}")
    service.allow_a_race()
    service.release(linger)
    forgetting.result()
    assert list(ana.memories()) == [f"I row {linger}."], (
        f"I forgot a fact while a repeat of it was queued, and then had {list(ana.memories())}."
    )
    assert old not in json.dumps(ana.get("/export")), (
        "I forgot the town that I moved to. The one that it replaced is still in the export."
    )


def test_nobody_can_forget_another_users_memory(service):
    ana, ben = service.customer(), service.customer()
    ana.say("I keep bees.")
    status = ben.request("DELETE", f"/memories/{ana.memories()['I keep bees.']}").status_code
    assert status == 404, f"Ben deleted the id of Ana's memory. Expected 404, got {status}."
    assert list(ana.memories()) == ["I keep bees."], "Ben deleted Ana's memory."


def test_an_erased_user_is_in_no_table_and_no_file_and_no_job_brings_them_back(service):
    word, linger = a_name(), service.hold("LINGER")
    ana, ben = service.customer(f"{word}@example.com"), service.customer()
    ben.say("I keep bees.")
    ana.say(" ".join(f"I own boat {word}x{number}." for number in range(12)))
    for number in range(11):
        ana.say(f"Is {word} open?", f"{word}-{number}")
    ana.say(f"I live in {word} {linger}.")
    service.until_judging(linger)
    erasing = ana.meanwhile(ana.delete, "/me")
    service.allow_a_race(turns=25)  # erasing so much takes about five
    service.release(linger)
    erasing.result()

    assert ben.say("Is anybody there?") and list(ben.memories()) == ["I keep bees."], (
        "Erasing Ana changed Ben's memories."
    )
    assert ana.memories() == {}, (
        f"I erased Ana while a job was saving her last fact. She now has {list(ana.memories())}."
    )
    assert word.lower().encode() not in service.tables().lower(), (
        "Ana had 12 threads and 13 facts. After DELETE /me, a table still holds her text or name."
    )
    assert word.lower().encode() not in service.files().lower(), (
        "Ana is in no table, but her text is still in the bytes of SQLite's files."
    )
    ana.say("I am back again.")
    assert len(ana.history()) == 2 and list(ana.memories()) == ["I am back again."], (
        "An erased user who came back did not start afresh."
    )
