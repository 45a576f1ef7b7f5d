"""Milestone 4: users can see what is held on them, and on nobody else."""

import json

FACTS = [f"I own boat number {number}." for number in range(12)]


def test_memories_are_listed_with_when_they_were_said_and_in_pages(service):
    ana = service.customer()
    ana.say(" ".join(FACTS))
    assert sorted(ana.memories()) == sorted(FACTS), (
        f"I told 12 facts, and GET /memories listed {len(ana.memories())}."
    )
    pages = [ana.get(f"/memories?limit=5&offset={offset}")["memories"] for offset in (0, 5, 10)]
    listed = [memory for page in pages for memory in page]
    sizes = [len(page) for page in pages]
    assert sizes == [5, 5, 2], f"With limit=5, I expected pages of 5, 5 and 2, and got {sizes}."
    assert len({memory["id"] for memory in listed}) == 12, "A memory is on more than one page."
    assert all(memory.get("said_at") for memory in listed), "Each memory needs its `said_at`."
    assert service.customer().memories() == {}, "A user who had said nothing was shown memories."


def test_only_current_memories_are_listed(service):
    ana = service.customer()
    for text in ("I live in Lisbon.", "I am allergic to nuts.", "I moved to Oslo."):
        ana.say(text)
    assert set(ana.memories()) == {"I am allergic to nuts.", "I moved to Oslo."}, (
        f"After a move from Lisbon to Oslo, GET /memories listed {list(ana.memories())}."
    )


def test_a_write_that_is_not_done_is_pending(service):
    ana, linger = service.customer(), service.hold("LINGER")
    ana.say(f"I keep bees {linger}.")
    seen, others = ana.get("/memories"), service.customer().get("/memories")
    service.release(linger)
    assert seen == {"memories": [], "pending": 1}, (
        f"The reply had ended and the model was still judging my one fact. Expected no memories "
        f"and 1 pending, at once, and got {seen}."
    )
    assert others["pending"] == 0, "Another user's queued write was counted as mine."


def test_an_export_holds_every_thread_and_memory_of_one_user(service):
    ana, ben = service.customer(), service.customer()
    ben.say("I own a zeppelin.")
    ana.say("I live in Quito.")
    for number in range(11):
        ana.say(f"Is ticket T{number}X open?", f"ticket-{number}")
    ids = ana.memories()
    export = json.dumps(ana.get("/export"))
    wanted = {f"Heard: Is ticket T{number}X open?": "a reply" for number in range(11)}
    for text, what in (wanted | {ids["I live in Quito."]: "a memory's id"}).items():
        assert text in export, f"I had 12 threads and a memory. The export lacks {what}: {text!r}."
    assert "zeppelin" not in export, "Ana's export holds what Ben said."
