"""The worked example in docs/adding-a-lesson.md, followed in a copy of the package."""

import os
import re
import shutil
import subprocess
import sys
import textwrap

import pytest

from course_utils.catalog import material
from tests.support.pages import page

PAGE = page("adding-a-lesson.md")
FILES = dict(re.findall(r"Save this as `(\S+)`:\s+```python\n(.*?)^```", PAGE, re.S | re.M))
COMMANDS = re.findall(r"(?m)^ *python3 course\.py (.+)$", PAGE)
SHOWN = [textwrap.dedent(block) for block in re.findall(r"```text\n(.*?) *```", PAGE, re.S)]


def arguments_of(command):
    """What follows these words on the first of the page's command lines that has them."""
    line = next(line for line in COMMANDS if line.startswith(f"{command} "))
    return line.removeprefix(command).split()


# The page's steps share one process, because starting one takes longer than any of them.
STEPS = f"""
import pytest, runpy, sys
from course_utils.cli import app
app(["build", *{arguments_of("build")}], standalone_mode=False)
sys.argv = {arguments_of("run python")}
runpy.run_path(sys.argv[0], run_name="__main__")
sys.exit(pytest.main(["-q", *{arguments_of("test")}]))
"""


@pytest.fixture
def root(tmp_path):
    """The course's code, with the example as its only lesson."""
    root = tmp_path.resolve() / "course"
    for name in ("course_utils", "drivers", "scripts", "tests/support"):
        shutil.copytree(material() / name, root / name)
    assert len(FILES) == 3
    for name, code in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(code, encoding="utf-8")
    return root


def test_the_example_builds_and_its_check_tells_right_from_wrong(root):
    # The course looks for its lessons beside the package, so the kernel too must import the copy.
    variables = os.environ | {"PYTHONPATH": str(root), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-X", "utf8", "-c", STEPS]
    result = subprocess.run(command, cwd=root, env=variables, capture_output=True, encoding="utf-8")

    # The proofs fail unless the answer passes and each wrong attempt gets its own message.
    assert result.returncode == 0, result.stdout + result.stderr
    printed = result.stdout.replace(str(root), "...").replace(os.sep, "/")
    written, verdict = SHOWN
    assert written in printed and verdict in printed
    count = printed.splitlines()[-1].partition(" in ")[0]
    assert f"pytest reports `{count}`" in PAGE
