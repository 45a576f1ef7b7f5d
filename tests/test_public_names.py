"""What `from course_utils import ...` gives Python, a type checker and an editor."""

import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import jedi
import pytest

import course_utils

ROOT = Path(course_utils.__file__).parents[1]


def python(*arguments, **variables):
    done = subprocess.run(
        [sys.executable, *arguments], env=os.environ | variables, capture_output=True, text=True
    )
    return done.stdout + done.stderr


def test_importing_the_package_loads_none_of_its_parts():
    code = "import sys, course_utils; print([m for m in sys.modules if 'course_utils' in m])"
    assert python("-c", code).strip() == "['course_utils']"


@pytest.mark.parametrize("name", course_utils.__all__)
def test_a_name_loads_and_has_help(name):
    value = getattr(course_utils, name)
    assert value.__name__ == name
    assert inspect.cleandoc(value.__doc__ or "")


def test_an_unknown_name_is_an_import_error():
    with pytest.raises(ImportError, match="no_such_name"):
        from course_utils import no_such_name  # noqa: F401


def test_a_type_checker_knows_every_name_and_no_other():
    lines = [
        "from course_utils import no_such_name",
        "from course_utils import *",
        "hint(4)",
        *(f"reveal_type({name})" for name in course_utils.__all__),
    ]
    Path("mine.py").write_text("\n".join(lines), encoding="utf-8")
    # Without the libraries' own types, which take a minute to read.
    options = ["--no-site-packages", "--ignore-missing-imports", "--follow-imports=silent"]
    report = python("-m", "mypy", *options, "mine.py", MYPYPATH=str(ROOT))
    errors = re.findall(r"mine.py:(\d+): error: .*\[(.+)\]", report)
    assert errors == [("1", "attr-defined"), ("3", "arg-type")], report
    types = re.findall(r'Revealed type is "(.+)"', report)
    assert [each[:5] for each in types] == ["def ("] * len(course_utils.__all__), report


def test_an_editor_completes_names_and_shows_their_parameters(monkeypatch, tmp_path):
    monkeypatch.setattr(jedi.settings, "cache_directory", str(tmp_path))
    here = jedi.InterpreterEnvironment()
    offered = jedi.Script("from course_utils import ", environment=here).complete()
    assert {each.name for each in offered} >= set(course_utils.__all__)
    call = jedi.Script("from course_utils import open_store\nopen_store(", environment=here)
    assert [each.name for each in call.get_signatures()[0].params] == ["url", "index"]
