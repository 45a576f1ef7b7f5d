"""Milestone 5: what was answered is saved, in the order said, whatever happens next."""


def test_an_answered_message_and_its_fact_survive_kill_9(service):
    linger = service.hold("LINGER")
    fact, during, before = f"I keep bees {linger}.", service.customer(), service.customer()
    reply = during.say(fact)
    service.until_judging(linger)
    pending = during.get("/memories")["pending"]
    before.say(fact)
    service.kill()
    service.release(linger)
    service.start()
    assert pending == 1, (
        f"While the model judged my fact I expected 1 write pending, and got {pending}. The reply "
        "must not wait for the write, and the message must stay queued until its facts are saved."
    )
    for when, ana in {"while the model judged it": during, "straight after `done`": before}.items():
        assert ana.history() == [("user", fact), ("assistant", reply)], (
            f"I killed the service after `done`, and the thread now holds {ana.history()}."
        )
        assert list(ana.memories()) == [fact], (
            f"I told a fact, and killed the service {when}. After a restart I expected that one "
            f"memory, and got {list(ana.memories())}. Where did it wait?"
        )


def test_writes_apply_in_the_order_said_when_the_first_is_slow(service):
    ana, linger = service.customer(), service.hold("LINGER")
    ana.say(f"I live in Lisbon {linger}.")
    service.until_judging(linger)
    later = ana.meanwhile(lambda: [ana.say(f"I moved to {it}.", it) for it in ("Graz", "Oslo")])
    service.allow_a_race()
    service.release(linger)
    later.result()
    assert list(ana.memories()) == ["I moved to Oslo."], (
        f"I said Lisbon, Graz and Oslo, and the first was slow to save. Got {list(ana.memories())}."
    )


def test_a_fact_is_known_in_the_very_next_message(service):
    ana = service.customer()
    for number in range(3):
        ana.say(f"My locker{number} code is K{number}Z.", "one")
        assert f"K{number}Z" in ana.say(f"What is my locker{number} code?", "two"), (
            "I told a fact, and at once asked for it in another thread. It was not known yet."
        )
