"""Fifty users talk at once while the service is killed at random."""

import itertools
import random
import re
import threading
import time
from concurrent.futures import Future

import httpx
import pytest
from harness import Service

from course_utils.project.template import source
from tests.support.servers import new_database

USERS, KILLS = 50, 20


def chat(customer, number, stop, endings):
    """Tell facts until told to stop. Even users retry with an id, and odd ones give up."""
    answered, sent = [], []
    for turn in itertools.count():
        text = f"I own boat u{number}x{turn}."
        sent.append(text)
        while not (done := says(customer, text, f"t{turn % 2}", f"m{turn}", endings)):
            time.sleep(0.5)
            if number % 2:
                break
        answered += [text] * done
        if stop.is_set():
            return answered, sent


def says(customer, text, thread, id, endings):
    try:
        ending = ["cut off", *(name for name, _ in customer.events(text, thread, id=id))][-1]
    except httpx.ConnectError:
        return False
    except httpx.TransportError:
        ending = "cut off"
    assert ending != "error", customer.service.log()[-3000:]
    endings.append(ending)
    return ending == "done"


def wait_for_answers(count, endings, chats):
    wanted = endings.count("done") + count
    while endings.count("done") < wanted:
        for failed in filter(Future.done, chats):
            failed.result()
        time.sleep(0.01)


@pytest.mark.parametrize("backend", ["sqlite", "postgres"])
def test_nothing_answered_is_lost_or_doubled_and_nothing_crosses_users(backend, tmp_path):
    chance, stop, endings = random.Random(17), threading.Event(), []
    with (
        new_database(backend, tmp_path) as url,
        Service(source(), tmp_path, url if backend == "postgres" else None, seconds=60) as service,
    ):
        service.http.timeout = 90
        customers = [service.customer() for _ in range(USERS)]
        chats = [it.meanwhile(chat, it, n, stop, endings) for n, it in enumerate(customers)]
        try:
            for _ in range(KILLS):
                wait_for_answers(chance.randint(1, 50), endings, chats)
                time.sleep(chance.uniform(0, 0.2))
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
        cut_off = len(endings) - endings.count("done")
        print(f"{backend}: {endings.count('done')} messages were answered, and {cut_off} cut off")
        assert cut_off >= KILLS  # or the kills met no traffic
