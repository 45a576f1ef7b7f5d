"""The course's command is found in JupyterLab's terminal, whatever start-up files do to PATH."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from course_utils.workspace.shells import with_course_path
from drivers.installs import jupyterlab
from tests.hub.visitor import Visitor, client, type_in

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="starts POSIX shells")

COMMAND = Path(sysconfig.get_path("scripts"), "memory-course")
FILES = {
    "bash": (".bash_profile", ".bashrc"),
    "dash": (".profile", ".shrc"),
    "zsh": (".zprofile", ".zshrc"),
    "fish": (".config/fish/config.fish",) * 2,
}


@pytest.fixture(params=FILES)
def shell(request, tmp_path, monkeypatch):
    """A shell whose start-up files each throw PATH away, and say that they were read."""
    if not (program := shutil.which(request.param)):
        pytest.skip(f"{request.param} is not on PATH")
    for name in FILES[request.param]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"export PATH=/usr/bin:/bin\necho read {name}\n")
    (tmp_path / ".local/share/fish/generated_completions").mkdir(parents=True)  # or it makes them
    for name in ("ZDOTDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("ENV", str(tmp_path / ".shrc"))
    monkeypatch.setenv("SHELL", program)
    return Path(program)


@pytest.mark.parametrize("shell", ["bash"], indirect=True)
def test_under_start_with_its_output_redirected(shell, tmp_path):
    with jupyterlab(COMMAND, tmp_path) as get:
        address = urlsplit(get("/api/status").url).netloc
        (server,) = tmp_path.glob("jupyter/runtime/jpserver-*.json")
        token = json.loads(server.read_bytes())["token"]
        web = client(f"http://{address}", headers={"Authorization": f"token {token}"})
        shown = type_in(Visitor(web).terminal(), "command -v memory-course")
    assert f"{COMMAND}\n" in shown
    assert f"read {FILES[shell.name][0]}" in shown


def session(command, variables):
    return subprocess.run(
        [*command, "-i"],
        input="command -v memory-course; env\n",
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
        start_new_session=True,
        timeout=60,
    ).stdout


@pytest.mark.parametrize("options", [[], ["-l"]])
def test_a_shell_reads_the_files_that_it_would_have_read(shell, options):
    command, variables = with_course_path([str(shell), *options])
    shown, usual = session(command, variables), session([shell, *options], {})
    assert f"{COMMAND}\n" in shown
    assert re.findall(r"read (\.\S+)", shown) == re.findall(r"read (\.\S+)", usual)
    assert "read ." in usual
    assert "\n_COURSE_" not in shown


def test_other_commands_are_not_given_options_that_they_lack():
    assert with_course_path(["/bin/tcsh", "-l"]) == (["/bin/tcsh"], {})
    assert with_course_path(["tmux", "attach"]) == (["tmux", "attach"], {})
