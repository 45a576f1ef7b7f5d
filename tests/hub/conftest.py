"""One real hub for each module that asks, set up by the commands in docs/jupyterhub.md."""

import importlib.util
import shutil
import sys
from pathlib import Path

import pytest

from tests.hub.machine import obstacle, private_machine
from tests.hub.manual import REPOSITORY, set_up

PROXY = "configurable-http-proxy"


@pytest.fixture(scope="module")
def machine():
    """Set up for a class, with no learners yet and the hub not started."""
    if reason := obstacle():
        pytest.skip(reason)
    programs = [shutil.which(name) for name in (PROXY, "node")]
    if not all(programs) or not importlib.util.find_spec("jupyterhub"):
        pytest.skip(f"needs the hub extra, and {PROXY} on PATH")
    folders = [Path(program).parent for program in programs]
    # Each program's installation is the folder above its own.
    installed = {sys.prefix, sys.base_prefix, REPOSITORY, *(each.parent for each in folders)}
    shared = {Path(each).resolve() for each in installed} - {Path("/"), Path("/usr")}
    with private_machine(sorted(shared), folders) as started:
        set_up(started)
        yield started
