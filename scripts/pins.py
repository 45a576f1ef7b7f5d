"""Renew pins.txt from [tool.pins] in pyproject.toml, keeping every version that still fits.

It needs a package index, and the `test` extra for uv.
"""

import argparse
import re
import sys
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from scripts import pins_file, wheels
from scripts.pins_file import BUILD, CHECKOUT, COURSE, Sections
from scripts.resolving import resolve

PYPROJECT = CHECKOUT / "pyproject.toml"
SERVICE = CHECKOUT / "solutions" / "service" / "pyproject.toml"


def wanted(project: dict[str, Any]) -> Sections:
    """What each section is to satisfy. An extra is resolved together with the course."""
    table = project["tool"]["pins"]

    def flat(extra: str) -> Iterator[str]:
        for line in table["extras"][extra]:
            if (need := Requirement(line)).name == project["project"]["name"]:
                yield from (each for other in sorted(need.extras) for each in flat(other))
            else:
                yield line

    extras = {extra: [*table["dependencies"], *flat(extra)] for extra in table["extras"]}
    return {COURSE: table["dependencies"], **extras, BUILD: table["build"]}


def renewed(project: dict[str, Any], upgrade: Sequence[str]) -> Sections:
    def pins(needs: list[str], limits: list[str], keeping: list[str], *options: str) -> list[str]:
        return resolve(needs, *options, limits=limits, keeping=keeping).splitlines()

    needs, limits = wanted(project), project["tool"]["pins"]["limits"]
    everything = [each for some in needs.values() for each in some]  # so that any extras combine
    before = {pin for section in pins_file.read().values() for pin in section}
    moving = set(map(name_in, upgrade))
    kept = sorted((pin for pin in sorted(before) if name_in(pin) not in moving), key=version_in)
    latest = {name_in(pin): pin for pin in kept}
    # Without the limits first, or uv would give every platform the old release that one needs.
    options = (f"--upgrade-package={package}" for package in upgrade)
    free = pins(everything, [], [*latest.values()], *options)
    known = set(map(name_in, free))
    held_back = [pin for pin in kept if pin not in latest.values() or name_in(pin) not in known]
    together = pins(everything, limits, free + held_back)
    apart = {name: pins(some, together + limits, together) for name, some in needs.items()}
    return {
        name: [pin for pin in some if name in (COURSE, BUILD) or pin not in apart[COURSE]]
        for name, some in apart.items()
    }


def name_in(requirement: str) -> str:
    return canonicalize_name(re.split(r"[^\w.-]", requirement)[0])


def version_in(pin: str) -> Version:
    return Version(pin.split()[0].partition("==")[2])


def with_build_pins(pyproject: str, sections: Sections) -> str:
    requires = "".join(f'    "{pin}",\n' for pin in sections[BUILD])
    return re.sub(r"(?ms)^requires = \[.*?\]$", f"requires = [\n{requires}]", pyproject, count=1)


def with_the_same_versions(pyproject: str, sections: Sections) -> str:
    """The service stands alone, so it has its own copy of the pins that it imports."""
    needs = [Requirement(pin) for section in sections.values() for pin in section]
    versions = {need.name: str(need.specifier) for need in needs}

    def current(pin: re.Match[str]) -> str:
        return f'"{pin[1]}{pin[2] or ""}{versions.get(name_in(pin[1]), pin[3])}"'

    return re.sub(r'"([\w.-]+)(\[[\w,]+\])?(==[^";]+)"', current, pyproject)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.pins", description=__doc__)
    parser.add_argument(
        "--upgrade",
        nargs="*",
        metavar="PACKAGE",
        help="take the newest release of these packages, or of all; NAME==VERSION takes that one",
    )
    parser.add_argument(
        "--change-platforms",
        action="store_true",
        help="go on though the table of platforms changes, and write it to docs/install.md",
    )
    asked = parser.parse_args()
    before = {pin for section in pins_file.read().values() for pin in section}
    for package in asked.upgrade or ():
        if name_in(package) not in map(name_in, before):
            parser.error(f"{package} is not in pins.txt. To add it, name it in pyproject.toml.")
    project = tomllib.loads(PYPROJECT.read_text(encoding="utf-8"))
    sections = renewed(
        project, [*map(name_in, before)] if asked.upgrade == [] else asked.upgrade or []
    )

    found = wheels.survey(sections)
    if changes := wheels.changes_to_the_manual(found):
        print(changes)
        if not asked.change_platforms:
            sys.exit(
                "Nothing was written, because the platforms would change. Hold a package back "
                "with `limits` in pyproject.toml, or accept this with --change-platforms."
            )
        wheels.write_to_the_manual(found)
    pins_file.PATH.write_text(pins_file.text(sections), encoding="utf-8", newline="\n")
    for path, update in ((PYPROJECT, with_build_pins), (SERVICE, with_the_same_versions)):
        text = update(path.read_text(encoding="utf-8"), sections)
        path.write_text(text, encoding="utf-8", newline="\n")
    after = {pin for section in sections.values() for pin in section}
    for pin in sorted(before ^ after, key=lambda pin: (name_in(pin), pin in after)):
        print("+" if pin in after else "-", pin)
    print(f"pins.txt pins {len(set(map(name_in, after)))} packages.")


if __name__ == "__main__":
    main()
