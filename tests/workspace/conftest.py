import errno
import itertools
import os
import shutil
from contextlib import contextmanager

import pytest

from course_utils import catalog


@pytest.fixture
def full_disk(monkeypatch):
    """Within it, the disk is full after so many files are written, or one rename fails."""

    @contextmanager
    def filling(after, at="fsync"):
        real, calls = getattr(os, at), itertools.count()

        def fail(*arguments):
            number = next(calls)
            if number == after or (number > after and at == "fsync"):
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(os, at, fail)
            yield

    return filling


@pytest.fixture
def shipped(monkeypatch, tmp_path):
    """A copy of the course's material that a test may change, as an upgrade would."""
    folder = tmp_path / "package" / "material"
    for name in ("lessons", "solutions", "docs"):
        shutil.copytree(catalog.material() / name, folder / name)
    shutil.copy(catalog.material() / ".env.example", folder)
    monkeypatch.setattr(catalog, "files", lambda package: folder.parent)
    catalog.lessons.cache_clear()
    yield folder
    catalog.lessons.cache_clear()
