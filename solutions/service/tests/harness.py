"""Run the project as a real server, and talk to it as a customer would."""

import itertools
import json
import os
import secrets
import sqlite3
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import jwt

PATIENCE = 20  # seconds to wait for what should happen at once


@contextmanager
def empty_database(server):
    """The URL of a new database on this Postgres server, which is dropped afterwards."""
    import psycopg

    name = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Service:
    """One process on SQLite, or two on Postgres that take requests by turns."""

    def __init__(self, project, folder, url=None, *, seconds=6, workers=None, script=None):
        self.project, self.folder, self.url, self.seconds = project, Path(folder), url, seconds
        self.count = workers or (2 if url else 1)
        self.script = script or Path(__file__).with_name("scripted.py")
        self.secret = secrets.token_hex(32)
        self.processes, self.addresses, self.turn_seconds = {}, {}, []
        self.turn = itertools.cycle(range(self.count))
        self.http = httpx.Client(timeout=PATIENCE, trust_env=False, verify=False)  # no TLS here
        self.background = ThreadPoolExecutor(64)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.kill()
        self.http.close()
        self.background.shutdown(wait=False)

    def start(self):
        """Start every worker that is not running."""
        missing = [number for number in range(self.count) if number not in self.processes]
        setup = json.dumps([str(self.folder), self.secret, self.url, self.seconds])
        paths = [str(self.project), str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")]
        variables = {"SCRIPTED": setup, "PYTHONPATH": os.pathsep.join(filter(None, paths))}
        with (self.folder / "log.txt").open("a") as log:
            for number in missing:
                self.processes[number] = subprocess.Popen(
                    [sys.executable, "-B", "-X", "utf8", str(self.script)],
                    cwd=self.folder,
                    env=os.environ | variables | {"LANGSMITH_TRACING": "false"},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    start_new_session=True,  # a Ctrl-C is meant for the test, which then ends this
                )
        for number in missing:
            try:
                address = f"http://127.0.0.1:{int(self.processes[number].stdout.readline())}"
                self.http.get(f"{address}/health", timeout=90).raise_for_status()
            except (ValueError, httpx.HTTPError):
                self.kill()
                raise AssertionError(f"The service did not start.\n\n{self.log()}") from None
            self.addresses[number] = address

    def kill(self, *numbers):
        """As `kill -9` does, to these workers or to all."""
        for number in numbers or list(self.processes):
            with self.processes.pop(number) as process:
                process.kill()

    def address(self):
        return self.addresses[next(self.turn)]

    def token(self, user, **claims):
        return jwt.encode({"sub": user, "exp": time.time() + 3600} | claims, self.secret, "HS256")

    def customer(self, name=None):
        """By default, one that no other test has used."""
        return Customer(self, name or f"{secrets.token_hex(4)}@example.com")

    def hold(self, kind):
        """A new word of the script, PAUSE or LINGER, that holds the model until it is released."""
        return f"{kind}-{secrets.token_hex(3)}"

    def release(self, word):
        (self.folder / word).touch()

    def calls(self):
        """Every call of the model so far: its `kind`, and its `messages` as (type, text)."""
        path = self.folder / "calls.jsonl"
        lines = path.read_text(encoding="utf-8").split("\n")[:-1] if path.exists() else []
        return [json.loads(line) for line in lines]

    def log(self):
        return (self.folder / "log.txt").read_text(encoding="utf-8", errors="replace")

    def until(self, test, otherwise):
        """Wait for something that the service does in its own time."""
        deadline = time.monotonic() + PATIENCE / 2
        while not test():
            assert time.monotonic() < deadline, otherwise
            time.sleep(0.02)

    def until_judging(self, word):
        """Wait until a queued write has started, and is held at this LINGER word."""
        self.until(
            lambda: any(call["kind"] == "verdict" and word in str(call) for call in self.calls()),
            "The model was never asked to judge my fact. Does anything run the write?",
        )

    def allow_a_race(self, turns=5):
        """Give work that should be waiting the time to go ahead, if it is going to.

        That takes longer on a busy machine, so it is counted in recent turns. It ends before a
        model that is being held would run out of time.
        """
        turn = statistics.median_low(self.turn_seconds[-9:] or [0])
        time.sleep(min(max(0.2, turns * turn), self.seconds / 2))

    def files(self):
        """Every byte in the data folder."""
        paths = (self.folder / "data").rglob("*")
        return b"".join(
            path.read_bytes() for path in paths if path.is_file() and path.stat().st_size
        )

    def tables(self):
        """Every value in every table."""
        values = (value for row in self._rows() for value in row)
        return b"\n".join(it if isinstance(it, bytes) else str(it).encode() for it in values)

    def _rows(self):
        if self.url:
            import psycopg

            with psycopg.connect(self.url, autocommit=True) as database:
                listing = """SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
                             WHERE schemaname NOT IN ('pg_catalog', 'information_schema')"""
                for (table,) in database.execute(listing).fetchall():
                    yield from database.execute(f"SELECT * FROM {table}")
        for path in (self.folder / "data").rglob("*.db"):
            with closing(sqlite3.connect(path)) as database:
                listing = "SELECT name FROM sqlite_master WHERE type = 'table'"
                for (table,) in database.execute(listing).fetchall():
                    yield from database.execute(f'SELECT * FROM "{table}"')


class Customer:
    def __init__(self, service, name):
        self.service, self.name = service, name

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.service.token(self.name)}"}

    def request(self, method, path, **options):
        url = self.service.address() + path
        return self.service.http.request(method, url, headers=self.headers, **options)

    def get(self, path):
        return _accepted(self.request("GET", path)).json()

    def delete(self, path):
        _accepted(self.request("DELETE", path))

    def events(self, text, thread="main", **more):
        """Send a message, and give each event as it arrives: its name and its data."""
        url = f"{self.service.address()}/threads/{thread}/messages"
        body = {"text": text} | more
        with self.service.http.stream("POST", url, json=body, headers=self.headers) as response:
            name = None
            try:
                for line in _accepted(response).iter_lines():
                    field, _, value = line.partition(":")
                    if field == "event":
                        name = value.strip()
                    elif field == "data":
                        yield name, json.loads(value)
            except (httpx.RemoteProtocolError, httpx.ReadError):
                yield "connection lost", {}

    def say(self, text, thread="main", **more):
        """The whole reply."""
        began = time.monotonic()
        events = list(self.events(text, thread, **more))
        self.service.turn_seconds.append(time.monotonic() - began)
        ending = events[-1][0] if events else "nothing"
        assert ending == "done", (
            f"I sent {text[:80]!r}. Expected `done` at the end, got `{ending}`."
        )
        return "".join(data["text"] for name, data in events if name == "token")

    def meanwhile(self, method, *args):
        """Start a method of this customer's, and give a future for its result."""
        return self.service.background.submit(method, *args)

    def history(self, thread="main"):
        return [(each["role"], each["text"]) for each in self.get(f"/threads/{thread}")["messages"]]

    def memories(self):
        """Each memory's id by its text, once no write is queued."""
        self.service.until(
            lambda: self.get("/memories")["pending"] == 0,
            "I waited 10 seconds for `pending` to fall to 0. Does anything run the queued write, "
            "and then delete the waiting message?",
        )
        found = self.get("/memories?limit=1000")["memories"]
        ids = {memory["text"]: memory["id"] for memory in found}
        assert len(ids) == len(found), f"A memory is listed twice: {[m['text'] for m in found]}."
        return ids

    def sees(self, text, thread="main"):
        """The reply to a message, and all that the model was sent for it."""
        before = len(self.service.calls())
        reply = self.say(text, thread)
        calls = self.service.calls()[before:]
        return "\n".join([reply, *(text for call in calls for _, text in call["messages"])])


def _accepted(response):
    asked = f"{response.request.method} {response.request.url.path}"
    assert response.is_success, (
        f"I sent {asked} with a valid token, and got {response.status_code}."
    )
    return response
