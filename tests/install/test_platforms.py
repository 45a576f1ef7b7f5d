"""The table of platforms in docs/install.md, and the check that makes it."""

import sys

import pytest
from packaging.utils import parse_wheel_filename

from scripts import pins, pins_file, wheels
from scripts.pins_file import BUILD, COURSE

INTEL = "sys_platform == 'darwin' and platform_machine == 'x86_64'"


def published(*files):
    found = {}
    for name, version, _, tags in (parse_wheel_filename(f"{file}.whl") for file in files):
        found.setdefault((name, version), set()).update(tags)
    return found


def rows(course, files, **extras):
    found = wheels.survey({COURSE: course, **extras, BUILD: []}, published(*files))
    cells = (row.strip("| ").split(" | ") for row in wheels.table(found).splitlines()[2:])
    return {platform: rest for platform, *rest in cells}


@pytest.mark.install
def test_the_manuals_table_is_true_of_the_pinned_versions():
    assert wheels.changes_to_the_manual(wheels.survey(pins_file.read())) == ""


def test_a_wheel_of_another_version_does_not_count():
    files = ["a-1-py3-none-any", "a-2-cp39-abi3-macosx_12_0_arm64"]
    table = rows(["a==2"], files)
    assert table["macOS, Apple silicon"] == ["macOS 12 or later", "none"]
    assert table["macOS, Intel"] == ["no wheel for `a`", "none"]

    held_back = rows([f"a==1 ; {INTEL}", "a==2 ; platform_machine != 'x86_64'"], files)
    assert held_back["macOS, Intel"] == ["macOS 11 or later", "none"]


def test_each_python_and_each_extra_is_looked_at():
    files = [
        *("a-1-cp312-abi3-win_amd64", "a-1-py3-none-manylinux2014_x86_64"),
        *("b-1-py3-none-win_amd64", "b-1-py3-none-manylinux_2_28_x86_64"),
    ]
    table = rows(["a==1"], files, hub=["b==1"], redis=["c==1 ; sys_platform == 'win32'"])
    assert table["Linux, x86-64"] == ["glibc 2.17 or later", "`hub`: glibc 2.28 or later"]
    assert table["Windows, x86-64"] == [
        "no wheel for `a` (Python 3.11)",
        "`redis`: no wheel for `c`",
    ]


def test_renewal_writes_nothing_if_a_platform_would_be_lost(monkeypatch, tmp_path, capsys):
    files = [(pins_file, "PATH"), (pins, "PYPROJECT"), (pins, "SERVICE"), (wheels, "MANUAL")]
    for module, name in files:
        (tmp_path / name).write_bytes(getattr(module, name).read_bytes())
        monkeypatch.setattr(module, name, tmp_path / name)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr(pins, "renewed", lambda *_: {COURSE: ["a==2"], BUILD: []})
    monkeypatch.setattr(wheels, "published", lambda _: published("a-2-py3-none-win_amd64"))
    lost = "| macOS, Intel | no wheel for `a` | none |"

    monkeypatch.setattr(sys, "argv", ["pins", "--upgrade"])
    with pytest.raises(SystemExit, match="Nothing was written"):
        pins.main()
    assert lost in capsys.readouterr().out
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before

    sys.argv.append("--change-platforms")
    pins.main()
    assert lost in wheels.MANUAL.read_text(encoding="utf-8")
    assert pins_file.read()[COURSE] == ["a==2"]
