"""What the service adds to a bare agent: python -m benchmarks.service_speed [PART...].

The parts are `token`, `size` and `workers`. The model is scripted and answers at once, so all the
time is the service's. Set TEST_POSTGRES_URL (`source .ci/servers`) to measure Postgres too.
"""

import os
import random
import secrets
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from statistics import median
from typing import Any

from course_utils.project.handle import acceptance
from course_utils.project.template import source

SERVER = Path(__file__).with_name("service_servers.py")
ROUNDS = 60
THINGS = ("router", "phone", "laptop", "printer", "camera", "tablet", "monitor", "speaker")
STATES = ("is broken", "was a gift", "needs a cable", "is under warranty", "arrived late")
KINDS = {
    "a statement": lambda: f"My router {secrets.token_hex(3)} is slow.",
    "a request for advice": lambda: "Should I return my router?",
    "a checked question": lambda: "Where is my router?",
}


@contextmanager
def running(backend: str, workers: int = 1) -> Iterator[Any]:
    with (
        tempfile.TemporaryDirectory() as folder,
        database(backend) as url,
        acceptance("harness").Service(
            source(), folder, url, seconds=60, workers=workers, script=SERVER
        ) as service,
    ):
        yield service


def database(backend: str) -> AbstractContextManager[str | None]:
    if backend == "SQLite":
        return nullcontext()
    return acceptance("harness").empty_database(os.environ["TEST_POSTGRES_URL"])


def with_memories(service: Any, count: int) -> Any:
    customer, chance = service.customer(), random.Random(0)
    texts = [f"My {chance.choice(THINGS)} {n} {chance.choice(STATES)}." for n in range(count)]
    for start in range(0, count, 500):
        customer.request(
            "POST", f"/fill/{customer.name}", json=texts[start : start + 500]
        ).raise_for_status()
    return customer


def first_token(customer: Any, text: str, thread: str) -> float:
    start = time.perf_counter()
    events = customer.events(text, thread)
    name, _ = next(events)
    seconds = time.perf_counter() - start
    assert name == "token" and list(events)[-1][0] == "done"
    while customer.get("/memories?limit=1")["pending"]:  # people pause between their messages
        time.sleep(0.05)
    return seconds


def token(backend: str) -> None:
    with running(backend) as service:
        few, many = with_memories(service, 100), with_memories(service, 10_000)
        for kind, text in KINDS.items():
            times: dict[str, list[float]] = {"bare": [], "few": [], "many": []}
            for number in range(ROUNDS):  # by turns, in threads of five messages
                for name, customer in {"bare": few, "few": few, "many": many}.items():
                    thread = f"{name}-{len(kind)}-{number // 5}"
                    times[name].append(first_token(customer, text(), thread))
            bare, small, large = map(median, times.values())
            print(
                f"{backend}, first token of {kind}: {small / bare:.2f} times the bare agent's "
                f"{1000 * bare:.1f} ms; 10,000 memories take {large / small:.2f} times 100"
            )
        if service.url:
            service.kill(), service.start()
            print(
                f"{backend}, first token on a worker new to the 10,000: "
                f"{first_token(many, 'Should I wait?', 'cold'):.2f} s"
            )


def size(backend: str, short: int = 30) -> None:
    with running(backend) as service:

        def thread_of(turns: int, name: str) -> tuple[int, int]:
            customer, before = service.customer(), len(service.tables())
            for number in range(turns):
                customer.say(f"My ticket {number} is {'still ' * 60}open.", f"{name}-{turns}")
            customer.memories()
            replies = [call for call in service.calls() if call["kind"] == "reply"]
            prompt = sum(len(text) for _, text in replies[-1]["messages"])
            return len(service.tables()) - before, prompt // 4

        for name in ("service", "bare"):
            (small, prompt), (large, later) = thread_of(short, name), thread_of(10 * short, name)
            print(
                f"{backend}, {name}: {10 * short} turns take {large / small:.1f} times the bytes "
                f"of {short} ({large / 1e6:.1f} MB); last prompts of {later} and {prompt} tokens"
            )


def workers(backend: str, users: int = 20, seconds: float = 20) -> None:
    if backend == "SQLite":
        return
    rates = []
    for count in (1, 2):
        with running(backend, count) as service:
            start = time.monotonic()

            def chat(customer: Any, until: float = start + seconds) -> int:
                texts, sent = list(KINDS.values()), 0
                while time.monotonic() < until:
                    customer.say(texts[sent % len(texts)](), f"thread-{sent // 10}")
                    sent += 1
                return sent

            total = sum(service.background.map(chat, [service.customer() for _ in range(users)]))
            rates.append(total / (time.monotonic() - start))
    print(f"{backend}, {users} users: {rates[0]:.0f} messages a second, or {rates[1]:.0f} on two")


PARTS: dict[str, Callable[[str], None]] = {"token": token, "size": size, "workers": workers}

if __name__ == "__main__":
    if set(sys.argv[1:]) - set(PARTS):
        sys.exit(__doc__)
    for part in sys.argv[1:] or PARTS:
        for backend in ["SQLite", "Postgres"][: 1 + bool(os.environ.get("TEST_POSTGRES_URL"))]:
            PARTS[part](backend)
