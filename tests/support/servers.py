"""Empty databases on the throwaway servers that `.ci/servers` starts.

Only TEST_ variables are read, so a learner's own POSTGRES_URL is never touched.
"""

import os
import socket
from contextlib import contextmanager

import pytest
import redis

from course_utils.project.handle import acceptance


def server_url(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set: `source .ci/servers` starts the test servers")
    return os.environ[variable]


def new_postgres_database():
    """The URL of an empty database that no other test uses, for a `with` block."""
    return acceptance("harness").empty_database(server_url("TEST_POSTGRES_URL"))


@contextmanager
def emptied_redis():
    """The URL of a Redis with no store in it. Only database 0 can search, so tests take turns."""
    url = server_url("TEST_REDIS_URL")
    with redis.Redis.from_url(url) as client, client.lock("test-turn", timeout=600):
        for index in client.execute_command("FT._LIST"):
            client.execute_command("FT.DROPINDEX", index, "DD")
        yield url


@contextmanager
def unanswering_port(*, listening):
    """A port of our own on which connections are refused, or accepted and never answered."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        if listening:
            holder.listen()
        yield holder.getsockname()[1]


@contextmanager
def new_database(backend, folder):
    """The URL of an empty "memory", "sqlite", "postgres" or "redis" database."""
    servers = {"postgres": new_postgres_database, "redis": emptied_redis}
    if backend in servers:
        with servers[backend]() as url:
            yield url
    else:
        yield {"memory": "memory://", "sqlite": f"sqlite:///{folder / 'memory.db'}"}[backend]
