"""One JupyterLab and one browser for each module of browser tests."""

import pytest

from drivers.lab import find_chromium, running_course


# Not for the whole session: Playwright keeps an event loop running, which asyncio.run refuses.
@pytest.fixture(scope="module")
def running(tmp_path_factory):
    if not find_chromium():
        pytest.skip("Chromium is not on PATH")
    with running_course(tmp_path_factory.mktemp("lab")) as started:
        yield started


@pytest.fixture
def course(running):
    """The course. Whatever a test does with it, the page must ask nothing of the network."""
    running.requested.clear()
    yield running
    assert running.hosts() == {"127.0.0.1"}
