"""Milestone 2: a reply arrives as it is written, and always says how it ended."""


def test_the_first_word_arrives_before_the_model_has_finished(service):
    ana, pause = service.customer(), service.hold("PAUSE")
    events = ana.events(f"Is this live {pause}?")
    name, first = next(events, ("nothing", {}))
    service.release(pause)
    rest = list(events)
    assert name == "token", (
        "The model wrote one word, and then waited for me to receive it. "
        f"Expected a `token` event, got `{name}`. Is the whole reply collected first?"
    )
    names = [name for name, _ in rest]
    assert names[-1:] == ["done"] and set(names[:-1]) <= {"token"}, (
        f"After the first token I expected more of them and one `done`, and got {names}."
    )
    reply = first["text"] + "".join(data["text"] for _, data in rest[:-1])
    assert reply == f"Heard: Is this live {pause}?", f"The tokens add up to {reply!r}."


def test_a_model_that_fails_or_hangs_gives_an_error_and_the_thread_still_works(service):
    ana = service.customer()
    for word, what in {"FAIL": "raised an error", "HANG": "never answered"}.items():
        events = list(ana.events(f"Will it {word}?"))
        endings = [name for name, _ in events if name != "token"]
        assert endings == ["error"], f"The model {what}. Expected one `error` event, got {endings}."
        assert "sk-scripted" not in str(events), (
            "The provider's error quoted a key, and the customer was sent it. Log it instead."
        )
        assert events[-1][1].get("text"), "The `error` event needs a `text` for the page to show."
        assert ana.say("Still there?") == "Heard: Still there?"


def test_a_turn_finishes_when_its_client_has_gone(service):
    ana, pause = service.customer(), service.hold("PAUSE")
    events = ana.events(f"Can this wait {pause}?")
    next(events)
    events.close()
    service.allow_a_race()
    service.release(pause)
    service.until(
        lambda: len(ana.history()) == 2,
        "I closed the connection after the first token, and the reply never reached the history. "
        "The server cancels a response whose client has gone: does the turn run inside it?",
    )
