import io
import stat
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.errors import CourseError
from course_utils.grading import archives
from course_utils.grading.archives import Unpacker
from course_utils.grading.submissions import find_submissions
from tests.support.handins import hand_in, zipped


def unpack(data, folder=Path(), unpacker=None):
    (folder / "a.zip").write_bytes(data)
    (folder / "in" / "here").mkdir(parents=True, exist_ok=True)
    into = (unpacker or Unpacker(folder / "in" / "here")).unpack(folder / "a.zip", 1)
    return sorted(path.relative_to(into).as_posix() for path in into.rglob("*") if path.is_file())


def test_backslashes_are_folders_and_junk_stays_packed():
    names = ["ana\\a.ipynb", "__MACOSX/ana/._a.ipynb", "ana/.venv/big", "./ben/b.ipynb"]
    assert unpack(zipped(dict.fromkeys(names, "x"))) == ["ana/a.ipynb", "ben/b.ipynb"]


@pytest.mark.parametrize("name", ["../x", "a/../../x", "..\\x", "/x", "C:x", "a/C:x"])
def test_a_path_that_leads_out_is_refused(name):
    with pytest.raises(CourseError, match="a path outside itself"):
        unpack(zipped({"fine": "x", name: "x"}))
    assert list(Path("in").rglob("*")) == [Path("in/here")]


def test_a_link_becomes_a_file():
    data, link = io.BytesIO(), zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(link, "..")
    assert unpack(data.getvalue()) == ["link"]
    assert not any(path.is_symlink() for path in Path("in").rglob("*"))


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_MEGABYTES", 1), ("MAX_TOTAL_MEGABYTES", 1), ("MAX_FILES", 1)]
)
def test_a_zip_past_a_limit_is_refused_before_anything_is_written(monkeypatch, limit, value):
    monkeypatch.setattr(archives, limit, value)
    with pytest.raises(CourseError, match=r" 1 (MB|files)"):
        unpack(zipped({"a": bytes(600_000), "b": bytes(600_000)}))
    assert list(Path("in/here").iterdir()) == []


def test_the_limit_of_a_run_counts_every_zip(monkeypatch, tmp_path):
    monkeypatch.setattr(archives, "MAX_TOTAL_MEGABYTES", 1)
    unpacker, data = Unpacker(tmp_path), zipped({"a": bytes(600_000)})
    assert unpack(data, unpacker=unpacker) == ["a"]
    with pytest.raises(CourseError, match="this run"):
        unpack(data, unpacker=unpacker)


def test_a_password_is_named():
    data = bytearray(zipped({"a": "x"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(CourseError, match="password"):
        unpack(data)


@given(st.data())
def test_a_damaged_zip_opens_or_gets_a_message(data):
    damaged = bytearray(zipped({"ana/a.ipynb": "some text " * 20, "b": "x"}))
    for _ in range(3):
        damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    with tempfile.TemporaryDirectory() as name:
        with suppress(CourseError):
            unpack(damaged, Path(name))
        assert {path.name for path in Path(name).iterdir()} == {"a.zip", "in"}


def test_one_learners_bad_zip_is_theirs_alone():
    hand_in("c/ana.zip/@02.ipynb", "c/ben.zip/b.zip/c.zip/d.zip/@02.ipynb")
    Path("c/cy.zip").write_text("an error page")
    ana, ben, cy = find_submissions([Path("c")])
    assert (len(ana.work), ana.unopened) == (1, [])
    assert "inside 3 others" in ben.unopened[0].problem
    assert "is not a zip" in cy.unopened[0].problem
    with pytest.raises(CourseError, match=r"cy\.zip is damaged"):
        find_submissions([Path("c/cy.zip")])
