"""Give every test an empty working folder and no settings."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.tiers import pytest_collection_modifyitems  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SETTINGS = ("COURSE_", "MEMORY_COURSE_", "OPENAI_", "OLLAMA_", "POSTGRES_URL", "REDIS_URL")
TEST_MODEL = (name := os.environ.get("TEST_MODEL_FILE")) and Path(name).expanduser().resolve()


@pytest.fixture(autouse=True)
def no_settings(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(SETTINGS):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def own_jupyter_folders(monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jupyter")
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(folder / name.lower()))
    monkeypatch.delenv("JUPYTER_RUNTIME_DIR", raising=False)


@pytest.fixture
def real_model(no_settings, monkeypatch):
    """Select a small real model, and give the path of its file."""
    if not TEST_MODEL:
        pytest.skip("TEST_MODEL_FILE is not set: see docs/local-model.md#testing-with-a-real-model")
    monkeypatch.setenv("COURSE_MODEL", f"local:{TEST_MODEL}")
    # llama.cpp's threads spin while they wait, and other tests need the other cores.
    monkeypatch.setenv("COURSE_LOCAL_THREADS", "1")
    return TEST_MODEL
