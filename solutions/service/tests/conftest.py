"""Every test runs on SQLite, and on Postgres with two workers if TEST_POSTGRES_URL is set."""

import os
from pathlib import Path

import pytest
from harness import Service, empty_database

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
    with empty_database(server) as url, Service(PROJECT, folder, url) as running:
        yield running


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Show the end of the service's log under a test that failed."""
    report = yield
    if report.failed and (running := getattr(item, "funcargs", {}).get("service")):
        report.sections.append(("The service's log", running.log()[-1500:]))
    return report
