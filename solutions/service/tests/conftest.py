"""Every test runs on SQLite, and on Postgres with two workers if TEST_POSTGRES_URL is set."""

import os
import secrets
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest
from harness import Service

PROJECT = Path(__file__).parents[1]


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def service(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    if request.param == "sqlite":
        with Service(PROJECT, folder) as running:
            yield running
        return
    if not (server := os.environ.get("TEST_POSTGRES_URL")):
        pytest.skip("TEST_POSTGRES_URL is not set")
    name = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            with Service(
                PROJECT, folder, urlsplit(server)._replace(path=f"/{name}").geturl()
            ) as running:
                yield running
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Show the end of the service's log under a test that failed."""
    report = yield
    if report.failed and (running := getattr(item, "funcargs", {}).get("service")):
        report.sections.append(("The service's log", running.log()[-1500:]))
    return report
