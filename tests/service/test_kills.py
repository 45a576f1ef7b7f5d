"""Fifty users talk at once while the service is killed at random."""

import itertools
import random
import re
import threading
import time

import httpx
import pytest
from harness import Service

from course_utils.project.template import source
from tests.support.servers import new_database

USERS, KILLS = 50, 20


def chat(customer, number, stop):
    """Tell facts until told to stop. Even users retry with an id, and odd ones give up."""
    answered, sent = [], []
    for turn in itertools.count():
        text = f"I own boat u{number}x{turn}."
        sent.append(text)
        while not (done := says(customer, text, f"t{turn % 2}", f"m{turn}")):
            time.sleep(0.5)
            if number % 2:
                break
        answered += [text] * done
        if stop.is_set():
            return answered, sent


def says(customer, text, thread, id):
    try:
        names = [name for name, _ in customer.events(text, thread, id=id)]
    except httpx.TransportError:
        return False
    assert "error" not in names, customer.service.log()[-3000:]
    return names[-1:] == ["done"]


@pytest.mark.parametrize("backend", ["sqlite", "postgres"])
def test_nothing_answered_is_lost_or_doubled_and_nothing_crosses_users(backend, tmp_path):
    chance, stop = random.Random(17), threading.Event()
    with (
        new_database(backend, tmp_path) as url,
        Service(source(), tmp_path, url if backend == "postgres" else None, seconds=60) as service,
    ):
        service.http.timeout = 90
        customers = [service.customer() for _ in range(USERS)]
        chats = [it.meanwhile(chat, it, number, stop) for number, it in enumerate(customers)]
        try:
            for _ in range(KILLS):
                time.sleep(chance.uniform(0.2, 2))
                service.kill(chance.randrange(service.count))
                service.start()
        finally:
            stop.set()
        results = [each.result(timeout=120) for each in chats]

        for number, (customer, (answered, sent)) in enumerate(zip(customers, results, strict=True)):
            history = customer.history("t0") + customer.history("t1")
            told = [text for role, text in history if role == "user"]
            replied = [text.removeprefix("Heard: ") for role, text in history if role != "user"]
            memories = set(customer.memories())
            assert len(set(told)) == len(told) and len(set(replied)) == len(replied)
            assert set(answered) <= set(replied) <= set(told) <= set(sent)
            assert set(replied) <= memories <= set(sent)
            assert set(re.findall(r"u(\d+)x", str(customer.get("/export")))) <= {str(number)}
        total = sum(len(answered) for answered, _ in results)
        lost = sum(len(sent) for _, sent in results) - total
        print(f"{backend}: {total} messages were answered, and {lost} cut off or refused")
        assert total >= USERS and lost >= KILLS  # or the kills met no traffic
