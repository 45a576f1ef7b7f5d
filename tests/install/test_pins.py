"""pins.txt, and the requirements that a build makes of it."""

import re
import subprocess
import sys
import tomllib
import zipfile
from email import message_from_bytes

import pytest
from packaging.requirements import Requirement

from course_utils import installing
from course_utils.settings import SEALED
from scripts import pins, pins_file
from scripts.pins_file import BUILD, CHECKOUT, COURSE
from scripts.resolving import PYTHONS, resolve

PROJECT = tomllib.loads(pins.PYPROJECT.read_text(encoding="utf-8"))
SECTIONS = pins_file.read()
RENEW = "run `python -m scripts.pins`"


def test_every_line_is_one_exact_version_and_none_is_an_address():
    text = pins_file.PATH.read_text(encoding="utf-8")
    assert text == pins_file.text(SECTIONS) and "//" not in text
    for line in (line for section in SECTIONS.values() for line in section):
        assert re.fullmatch(r"[a-z0-9-]+==[\w.]+( ; [^/@#]+)?", line)


def test_all_that_pyproject_names_is_pinned_as_it_asks():
    wanted = pins.wanted(PROJECT)
    assert list(SECTIONS) == list(wanted), RENEW
    for section, needs in wanted.items():
        pinned = [Requirement(line) for line in SECTIONS[section] + SECTIONS[COURSE]]
        for need in map(Requirement, needs):
            versions = [str(pin.specifier)[2:] for pin in pinned if pin.name == need.name]
            assert versions and all(each in need.specifier for each in versions), f"{need}: {RENEW}"


@pytest.mark.parametrize("limit", PROJECT["tool"]["pins"]["limits"])
def test_a_limit_holds_on_its_platforms_and_no_others(limit):
    limit = Requirement(limit)
    lines = {line for section in SECTIONS.values() for line in section}
    its_pins = [pin for pin in map(Requirement, lines) if pin.name == limit.name]
    for system in ("darwin", "linux"):
        where = {"sys_platform": system, "platform_machine": "x86_64"}
        (pin,) = [pin for pin in its_pins if not pin.marker or pin.marker.evaluate(where)]
        applies = not limit.marker or limit.marker.evaluate(where)
        assert (str(pin.specifier)[2:] in limit.specifier) == applies, RENEW


def test_pyproject_asks_for_the_pins_and_for_nothing_beside_them():
    project = PROJECT["project"]
    assert PROJECT["build-system"]["requires"] == SECTIONS[BUILD], RENEW
    # With a version, `uv pip compile pyproject.toml` would look for the course on an index.
    assert project["dependencies"] == [f"{project['name']}[{COURSE}]"]
    assert COURSE == installing.PINNED
    assert project["requires-python"] == f">={PYTHONS[0]},<3.{int(PYTHONS[-1][2:]) + 1}"


@pytest.mark.parametrize("extra", ["", "test"])
def test_nothing_that_the_installed_packages_need_floats(extra):
    """It reads the packages' own metadata, so it does not rest on the resolver's word."""
    here = [Requirement(line) for line in SECTIONS[COURSE] + SECTIONS.get(extra, [])]
    pinned = {pin.name for pin in here if not pin.marker or pin.marker.evaluate()}
    waiting = [Requirement(line) for line in pins.wanted(PROJECT)[extra or COURSE]]
    seen = set()
    while waiting:
        need = waiting.pop()
        if (key := (pins.name_in(need.name), *sorted(need.extras))) not in seen:
            seen.add(key)
            waiting += [
                each for one in ("", *need.extras) for each in installing.requirements(key[0], one)
            ]
    assert {name for name, *_ in seen} == pinned, RENEW


def test_a_saved_message_names_no_package_that_depends_on_the_platform(monkeypatch):
    required = ["fastembed==1; extra == 'minilm'", "onnxruntime==2; extra == 'minilm'"]
    monkeypatch.setattr(installing.metadata, "requires", lambda name: required)
    monkeypatch.delenv(SEALED, raising=False)
    assert "fastembed==1 onnxruntime==2`" in str(installing.missing_extra("It", "minilm"))
    monkeypatch.setenv(SEALED, "1")
    assert "install fastembed==1`" in str(installing.missing_extra("It", "minilm"))


def test_renewal_carries_new_versions_to_the_build_and_the_service():
    sections = {COURSE: ["psycopg==9", "pyjwt==8"], BUILD: ["hatchling==7"]}
    service = pins.with_the_same_versions(pins.SERVICE.read_text(encoding="utf-8"), sections)
    needs = tomllib.loads(service)["project"]["dependencies"]
    assert {"psycopg[binary]==9", "pyjwt==8"} < set(needs)
    course = pins.with_build_pins(pins.PYPROJECT.read_text(encoding="utf-8"), sections)
    build = PROJECT["build-system"] | {"requires": ["hatchling==7"]}
    assert tomllib.loads(course) == PROJECT | {"build-system": build}


@pytest.mark.install
def test_a_wheel_asks_for_every_pin_and_an_install_adds_nothing_to_them(tmp_path):
    build = [sys.executable, "-m", "uv", "build", "--wheel", "--out-dir", tmp_path, CHECKOUT]
    subprocess.run(build, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (each for each in archive.namelist() if each.endswith(".dist-info/METADATA"))
        built = message_from_bytes(archive.read(name))
    extras = built.get_all("Provides-Extra")
    assert set(extras) == set(SECTIONS) - {BUILD}
    needs = [Requirement(line) for line in built.get_all("Requires-Dist")]
    for extra in extras:
        asked = {need.name for need in needs if f'extra == "{extra}"' in str(need.marker)}
        assert asked == set(map(pins.name_in, SECTIONS[COURSE] + SECTIONS[extra]))

    # Lowest, so that a requirement that is no pin shows though no later release exists.
    course = f"{installing.DISTRIBUTION}[{','.join(extras)}] @ {wheel.as_uri()}"
    resolved = resolve([course], "--resolution=lowest").splitlines()
    pinned = {line.split()[0] for extra in extras for line in SECTIONS[extra]}
    assert {line.split()[0] for line in resolved} == pinned | {installing.DISTRIBUTION}


@pytest.mark.install
def test_renewal_keeps_versions_and_an_upgrade_takes_no_platform_back(monkeypatch):
    intel = "platform_machine == 'x86_64' and sys_platform == 'darwin'"
    table = {"dependencies": ["idna", "six"], "extras": {}, "build": ["six"]}
    project = {"tool": {"pins": table | {"limits": [f"idna<3.5; {intel}"]}}}
    before = [f"idna==3.3 ; {intel}", "idna==3.6", "six==1.15.0"]
    monkeypatch.setattr(pins_file, "read", lambda: {COURSE: before})

    def versions(*upgrade):
        return [str(pins.version_in(pin)) for pin in pins.renewed(project, upgrade)[COURSE]]

    assert versions() == ["3.3", "3.6", "1.15.0"]
    on_intel, elsewhere, six = versions("idna")
    assert (on_intel, six) == ("3.4", "1.15.0") and elsewhere not in ("3.4", "3.6")
