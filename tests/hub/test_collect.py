"""`collect` on a folder of homes, which needs no accounts."""

import errno
import os
import shlex
import stat
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from course_utils.cli import app, hub
from course_utils.hub import homes

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="reads POSIX homes")

LESSON = "ana/my-course/lessons/04.ipynb"


def write(*names, text="work"):
    for name in names:
        Path("homes", name).parent.mkdir(parents=True, exist_ok=True)
        Path("homes", name).write_text(text)


def collect(*options, into="out"):
    result = CliRunner().invoke(app, ["collect", into, "--homes", "homes", *options])
    assert result.exception is None or isinstance(result.exception, SystemExit)
    return result


def copied(folder="out"):
    """The files with something in them."""
    files = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {path.relative_to(folder).as_posix() for path in files if path.lstat().st_size}


def is_closed(name):
    return stat.S_IMODE(Path("out", name).lstat().st_mode) == 0


@pytest.fixture(autouse=True)
def ana(no_settings):
    write(LESSON)


def test_work_is_taken_from_anywhere_in_the_workspace_and_nothing_else_is():
    work = """lessons/helpers.py Untitled.ipynb week2/deep/Copy.IPYNB lessons/solutions/mine.ipynb
        lessons/my-service/assistant/app.py lessons/my-service/assistant/page.html
        lessons/my-service/tests/test_mine.py lessons/my-service/Dockerfile
        renamed/assistant/app.py renamed/pyproject.toml venv-here/mine.ipynb"""
    rest = """.env lessons/.env lessons/my_memory.db lessons/.ipynb_checkpoints/04.ipynb
        solutions/04.ipynb backups/lessons/04.1.ipynb docs/page.md scripts/alone.py
        lessons/my-service/.env lessons/my-service/data/jobs.db lessons/my-service/data/jobs.db-wal
        lessons/my-service/env/pyvenv.cfg lessons/my-service/env/lib/x.py
        lessons/my-service/assistant/__pycache__/app.py venv-here/pyvenv.cfg venv-here/share/x.ipynb
        conda/conda-meta/x.json conda/lib/x.ipynb again/lessons/x.txt again/solutions/04.ipynb
        ../private.ipynb"""
    write(*(f"ana/my-course/{name}" for name in f"{work} {rest}".split()))
    result = collect()
    assert result.exit_code == 0
    assert copied() == {LESSON, *(f"ana/my-course/{name}" for name in work.split())}
    assert "ana: 12 files\n" in result.output


def test_someone_who_never_logged_in_has_an_empty_folder_and_a_line():
    Path("homes/ben").mkdir()
    result = collect()
    assert result.exit_code == 0
    assert "ben: empty, as there is no" in result.output
    assert os.listdir("out/ben") == []


def test_the_workspace_can_be_the_home():
    write("ben/lessons/04.ipynb", "ben/solutions/04.ipynb")
    collect("--workspace", ".")
    assert copied() == {LESSON, "ben/lessons/04.ipynb"}


def test_only_the_owner_can_open_the_work_and_the_grades():
    collect()
    assert {stat.S_IMODE(os.stat(name).st_mode) for name in ("out", "out-grades")} == {0o700}


@pytest.mark.parametrize(
    "name", ["my-course", "my-course/lessons", "my-course/x.ipynb", "my-course/my-service"]
)
def test_a_link_in_place_of_work_is_not_followed_and_is_a_failure(name):
    link = Path("homes/ben", name)
    link.parent.mkdir(parents=True)
    target = Path("homes", LESSON).resolve()
    link.symlink_to(target if link.suffix else target.parent)
    result = collect()
    assert result.exit_code == 1
    assert f"{link.absolute()}: it is a link" in result.output
    assert copied() == {LESSON}
    assert is_closed(f"ben/{name}")


def test_any_other_link_is_only_named():
    Path("homes/ana/my-course/loop").symlink_to("..")
    result = collect()
    assert result.exit_code == 0
    assert "loop: a link, not followed" in result.output


@pytest.mark.parametrize("name", ["lessons", "lessons/04.ipynb"])
def test_a_link_made_after_the_listing_is_not_followed(monkeypatch, name):
    write("../elsewhere/lessons/04.ipynb")
    really_open, swapped = os.open, Path("homes/ana/my-course", name)

    def swap_then_open(path, *arguments, **options):
        if path == swapped.name and not swapped.is_symlink():
            swapped.rename("moved")
            swapped.symlink_to(Path("elsewhere", name).resolve())
        return really_open(path, *arguments, **options)

    monkeypatch.setattr(os, "open", swap_then_open)
    assert collect().exit_code == 1
    assert copied() == set()


def test_a_pipe_is_not_waited_for():
    os.mkfifo("homes/ana/my-course/lessons/pipe.ipynb")
    result = collect()
    assert result.exit_code == 1
    assert "pipe.ipynb: it is not an ordinary file" in result.output
    assert copied() == {LESSON}


def test_a_hard_link_to_a_private_file_of_another_account_is_not_copied():
    if os.geteuid():
        pytest.skip("only root can make another account's file")
    write("../secret")
    os.chown("secret", 54321, 54321)
    os.chmod("secret", 0o600)
    os.link("secret", "homes/ana/my-course/lessons/secret.py")
    assert "another account's private file" in collect().output
    assert copied() == {LESSON}


@pytest.mark.parametrize("name", ["ben", "ben/my-course", "ben/my-course/lessons/05.ipynb"])
def test_what_is_unreadable_is_never_called_empty(monkeypatch, name):
    write("ben/my-course/lessons/05.ipynb")
    really_open, closed = os.open, Path("homes", name).stat()

    def refuse(path, *arguments, **options):  # permissions would not stop root
        handle = really_open(path, *arguments, **options)
        if os.path.samestat(os.fstat(handle), closed):
            os.close(handle)
            raise PermissionError(errno.EACCES, "Permission denied")
        return handle

    monkeypatch.setattr(os, "open", refuse)
    result = collect()
    assert result.exit_code == 1
    assert f"homes/{name}: unreadable (Permission denied)" in result.output
    assert "empty" not in result.output.replace(os.getcwd(), "")
    assert copied() == {LESSON}
    assert is_closed(name)


def test_a_missing_home_is_not_taken_for_a_learner_who_never_came():
    Path("homes/ben").symlink_to("not-mounted")
    result = collect()
    assert result.exit_code == 1
    assert "ben: not collected" in result.output


def test_the_limits_on_one_file_and_on_depth():
    write("ana/my-course/big.ipynb", "ana/my-course/" + "d/" * 13 + "deep.ipynb")
    os.truncate("homes/ana/my-course/big.ipynb", 50_000_001)
    result = collect()
    assert result.exit_code == 1
    assert "big.ipynb: over 50 MB" in result.output
    assert "over 12 folders deep" in result.output
    assert copied() == {LESSON}


@pytest.mark.parametrize(("limit", "value"), [("NAMES", 5), ("LEARNER_MEGABYTES", 1)])
def test_a_learner_over_a_limit_keeps_their_lessons_and_costs_others_nothing(
    monkeypatch, limit, value
):
    monkeypatch.setattr(homes, limit, value)
    write(*(f"ana/my-course/a/{n}.ipynb" for n in range(5)), text="x" * 1_000_000)
    write("ben/my-course/04.ipynb")
    result = collect()
    assert result.exit_code == 1
    assert "over the limit of" in result.output
    assert copied() == {LESSON, "ben/my-course/04.ipynb"}


@pytest.mark.parametrize("earlier", ["out", "out-grades"])
def test_collecting_again_changes_nothing_and_offers_a_name(earlier):
    write(f"../{earlier}/old")
    result = collect()
    assert result.exit_code == 1
    assert f"such as {Path('out-2').absolute()}" in result.output
    assert sorted(os.listdir()) == ["homes", earlier]
    assert copied(earlier) == {"old"}


def test_a_full_disk_leaves_no_half_of_a_collection(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("course_utils.hub.collecting._write", full)
    result = collect()
    assert result.exit_code == 1
    assert "(No space left on device), so nothing was collected" in result.output
    assert os.listdir() == ["homes"]


def test_the_next_command_survives_the_shell():
    folder = Path("Ana's week 1").absolute()
    (line,) = [each for each in collect(into=folder.name).output.splitlines() if "--out" in each]
    assert shlex.split(line)[1:] == ["grade", str(folder), "--out", f"{folder}-grades"]
    program, *words = shlex.split(shlex.split(hub._run_as("grader", line))[-1])
    assert Path(program).is_absolute()
    assert words == shlex.split(line)[1:]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("out --homes nowhere", "cannot be read"),
        ("out --homes homes/ana/my-course/lessons", "has no folders"),
        ("out --group no-such-group", "There is no group"),
        ("out --homes homes --group learners", "not both"),
        ("out --homes homes --for no-such-account", "There is no account"),
        ("out --homes homes --workspace ../ben", "inside a home"),
        ("homes/ana/out --homes homes", "in ana's home"),
    ],
)
def test_a_mistake_gets_a_sentence(arguments, advice):
    result = CliRunner().invoke(app, ["collect", *arguments.split()])
    assert result.exit_code == 1
    assert advice in result.output
    assert os.listdir() == ["homes"]
