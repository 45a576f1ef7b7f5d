"""The commands that the course prints, pasted into a real shell."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from course_utils import installing, pasting
from course_utils.installing import install_command, missing_extra, named, pins
from course_utils.pasting import command, in_folder, shell_line, with_variable
from course_utils.sealing import SEALED

SCRIPTS = sysconfig.get_path("scripts")
AWKWARD = ["Ana's (2) $HOME `id` курс!", 'a"b\\c*', "no\xa0break it's", "-dash"]
with_bash = pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs bash")


@pytest.fixture(autouse=True)
def plain_shell(monkeypatch):
    for name in (*pasting.LENDERS, SEALED):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", os.defpath)


def paste(line):
    done = subprocess.run(["bash", "-c", line], cwd="/", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_an_activated_environment_needs_only_the_name(monkeypatch):
    monkeypatch.setenv("PATH", SCRIPTS)
    assert command("doctor", "--call") == "memory-course doctor --call"


@with_bash
@pytest.mark.parametrize("lender", pasting.LENDERS)
def test_a_path_that_was_only_lent_is_not_relied_on(monkeypatch, lender):
    with monkeypatch.context() as lent:
        lent.setenv("PATH", SCRIPTS)
        lent.setenv(lender, "1")
        line = command("--help")
    assert "doctor" in paste(line)


@with_bash
def test_another_installation_on_the_path_is_not_taken_for_this_one(monkeypatch, tmp_path):
    (tmp_path / "memory-course").touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert shlex.split(command()) == [f"{SCRIPTS}/memory-course"]


@with_bash
def test_an_installation_without_its_script(monkeypatch, tmp_path):
    monkeypatch.setattr(sysconfig, "get_path", lambda *names: str(tmp_path))
    assert "doctor" in paste(command("--help"))


@with_bash
@pytest.mark.parametrize("name", AWKWARD)
def test_any_folder_arrives_whole_from_anywhere(tmp_path, name):
    Path(name).mkdir()
    code = "import json, os, sys; print(json.dumps([os.getcwd(), os.environ['A'], sys.argv[1]]))"
    line = with_variable("A", name, shell_line(sys.executable, "-c", code, Path(name)))
    line = in_folder(Path(name), line)
    assert line.isprintable()
    assert json.loads(paste(line)) == [str(tmp_path / name), name, str(tmp_path / name)]


def test_powershell(monkeypatch):
    monkeypatch.setattr(pasting, "WINDOWS", True)
    assert shell_line(r"C:\a\m.exe", "start", r"C:\My course") == r'C:\a\m.exe start "C:\My course"'
    assert shell_line(r"C:\a b\m.exe", "Ana’s $1") == r"""& "C:\a b\m.exe" 'Ana’’s $1'"""


def test_a_saved_output_holds_no_path(monkeypatch):
    monkeypatch.setenv(SEALED, "1")
    assert command("doctor") == "memory-course doctor"
    assert "`python -m pip install fastembed==" in str(missing_extra("It", "minilm"))


def test_the_installer_is_one_that_exists_and_aims_at_this_python(monkeypatch):
    pin, python = Requirement("a[b]==1; extra == 'c'"), [sys.executable, "-P", "-m"]
    with_pip = shell_line(*python, "pip", "install", "a[b]==1")
    monkeypatch.setattr(installing, "find_spec", lambda name: True)
    assert install_command(pin) == with_pip

    monkeypatch.setattr(installing, "find_spec", lambda name: None)
    monkeypatch.setenv("PATH", "")
    assert install_command(pin).startswith(shell_line(*python, "ensurepip"))
    assert install_command(pin).endswith(with_pip)

    monkeypatch.setenv("UV", uv := shutil.which("memory-course", path=SCRIPTS))
    words = ("pip", "install", "--python", sys.executable, "a[b]==1")
    assert install_command(pin) == shell_line(uv, *words)


@pytest.mark.parametrize("extra", ["local", "postgres", "redis", "minilm", "multilingual", "test"])
def test_an_extra_is_installed_by_its_pins_and_never_by_the_courses_name(extra):
    packages = str(missing_extra("It", extra)).split("`")[1].rpartition(" install ")[2]
    packages = packages.replace(sys.executable, "")
    course = {pin.name for pin in pins()}
    own = [*named(pins(extra), extra), *(pin for pin in pins(extra) if pin.name not in course)]
    assert own and all(f"{pin.specifier}" in packages for pin in own)
    assert "agent-memory-course" not in packages and "jupyterlab" not in packages


def test_the_lowest_layer_imports_nothing_heavy():
    code = "import sys, course_utils.settings, course_utils.pasting; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"langchain_core", "pydantic", "rich", "importlib.metadata"}.intersection(loaded)
