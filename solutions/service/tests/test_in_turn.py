"""Milestone 3: one user's messages take turns, and nobody else waits for them."""

from concurrent.futures import wait


def test_two_messages_at_once_in_one_thread_are_answered_in_turn(service):
    ana, pause = service.customer(), service.hold("PAUSE")
    first = ana.events(f"First {pause}?")
    next(first)
    second = ana.meanwhile(ana.say, "Second?")
    service.allow_a_race()
    service.release(pause)
    list(first), second.result()
    expected = [f"First {pause}?", f"Heard: First {pause}?", "Second?", "Heard: Second?"]
    said = [text for _, text in ana.history()]
    assert said == expected, (
        f"I sent a second message while the first was being answered. Expected the history "
        f"{expected}, got {said}."
    )


def test_a_burst_of_messages_loses_none(service):
    ana = service.customer()
    asked = [f"Number {number}?" for number in range(8)]
    for sent in [ana.meanwhile(ana.say, text) for text in asked]:
        sent.result()
    said = [text for _, text in ana.history()]
    assert sorted(said[::2]) == asked and said[1::2] == [f"Heard: {it}" for it in said[::2]], (
        f"I sent 8 messages at once. Expected each with its reply after it, got {said}."
    )


def test_another_user_does_not_wait(service):
    ana, ben, pause = service.customer(), service.customer(), service.hold("PAUSE")
    slow = ana.events(f"Slowly {pause}?")
    next(slow)
    ben.say("Quickly?")
    service.release(pause)
    assert list(slow)[-1][0] == "done", (
        "Ben was answered only when Ana's slow turn had run out of time. Do they share a lock?"
    )


def test_a_turn_that_fails_lets_the_next_one_in(service):
    ana = service.customer()
    list(ana.events("Will it FAIL?"))
    after = ana.meanwhile(ana.say, "And now?")
    assert wait([after], timeout=10).done, (
        "After a failed turn the next never began. Is it unlocked?"
    )
    assert after.result() == "Heard: And now?"
