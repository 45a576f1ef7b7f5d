"""Say which pinned packages have no wheel, for each platform, Python and extra.

    python -m scripts.wheels

It reads the names of the pinned versions' files from the package index, and fails if the table in
docs/install.md says otherwise. Resolving with `--only-binary` would not do: that goes back to
whichever version has a wheel, which an install does not.
"""

import re
import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote, urlsplit

from packaging import tags
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename
from packaging.version import Version

from scripts import pins_file
from scripts.pins_file import BUILD, CHECKOUT, COURSE, Sections
from scripts.resolving import PYTHONS, resolve

MANUAL = CHECKOUT / "docs" / "install.md"
HEAD = "| Platform | The course | Extras that differ |\n|---|---|---|\n"
TABLE = re.compile(re.escape(HEAD) + r"(?:\|.*\n)*")

Systems = dict[str, tuple[str, ...]]  # oldest first, each with the platform tags that it accepts
Wheels = dict[tuple[str, Version], set[tags.Tag]]


@dataclass(frozen=True)
class Platform:
    name: str
    sys_platform: str
    machine: str
    systems: Systems


@dataclass(frozen=True)
class Support:
    """The oldest system with wheels for all, and what the one before lacks. Or none, and why."""

    oldest: str | None
    lacking: tuple[str, ...]

    def __str__(self) -> str:
        return self.oldest or f"no wheel for {', '.join(self.lacking)}"


def linux(machine: str) -> Systems:
    aliases = tuple(f"manylinux{name}_{machine}" for name in (1, 2010, 2014))
    return {
        f"glibc 2.{minor} or later": aliases
        + tuple(f"manylinux_2_{each}_{machine}" for each in range(5, minor + 1))
        for minor in range(17, 45)
    }


def macos(machine: str) -> Systems:
    return {
        f"macOS {major} or later": tuple(tags.mac_platforms((major, 0), machine))
        for major in (*range(11, 16), 26)
    }


PLATFORMS = (
    Platform("Linux, x86-64", "linux", "x86_64", linux("x86_64")),
    Platform("Linux, Arm", "linux", "aarch64", linux("aarch64")),
    Platform("Windows, x86-64", "win32", "AMD64", {"wheels for all": ("win_amd64",)}),
    Platform("Windows, Arm", "win32", "ARM64", {"wheels for all": ("win_arm64",)}),
    # An emulated Python may report the real processor, which changes the markers that hold.
    Platform("Windows, Arm, x86-64 Python", "win32", "ARM64", {"wheels for all": ("win_amd64",)}),
    Platform("macOS, Apple silicon", "darwin", "arm64", macos("arm64")),
    Platform("macOS, Intel", "darwin", "x86_64", macos("x86_64")),
)

Survey = dict[str, dict[str, Support]]  # by platform, then by section


def survey(sections: Sections, wheels: Wheels | None = None) -> Survey:
    wheels = published(sections) if wheels is None else wheels
    course = sections[COURSE] + sections[BUILD]
    return {
        platform.name: {
            name: support(platform, course + pins, wheels)
            for name, pins in sections.items()
            if name != BUILD
        }
        for platform in PLATFORMS
    }


def published(sections: Sections) -> Wheels:
    pins = [pin for section in sections.values() for pin in section]
    lock = tomllib.loads(resolve(pins, "--no-deps", into="pylock.toml"))
    wheels: Wheels = defaultdict(set)
    for package in lock["packages"]:
        for wheel in package.get("wheels", ()):
            file = wheel.get("name") or unquote(urlsplit(wheel["url"]).path).rpartition("/")[2]
            name, version, _, its_tags = parse_wheel_filename(file)
            wheels[name, version] |= its_tags
    return wheels


def support(platform: Platform, pins: list[str], wheels: Wheels) -> Support:
    installed = {python: set(_installed(pins, platform, python)) for python in PYTHONS}
    lacking: tuple[str, ...] = ()
    for system, accepted in platform.systems.items():
        pythons = defaultdict(list)
        for python, packages in installed.items():
            fitting = _tags(python, accepted)
            for package in packages:
                if fitting.isdisjoint(wheels.get(package, ())):
                    pythons[package[0]].append(python)
        if not pythons:
            return Support(system, lacking)
        lacking = tuple(
            f"`{name}`" if len(some) == len(PYTHONS) else f"`{name}` (Python {', '.join(some)})"
            for name, some in sorted(pythons.items())
        )
    return Support(None, lacking)


def table(found: Survey) -> str:
    rows = []
    for platform, sections in found.items():
        course, differing = sections[COURSE], defaultdict(list)
        for extra, its in sections.items():
            if str(its) != str(course):
                more = tuple(each for each in its.lacking if each not in course.lacking)
                differing[str(its if course.oldest else Support(None, more))].append(f"`{extra}`")
        extras = ". ".join(f"{', '.join(some)}: {state}" for state, some in differing.items())
        rows.append(f"| {platform} | {course} | {extras or 'none'} |\n")
    return HEAD + "".join(rows)


def reasons(found: Survey, platforms: Iterable[str]) -> Iterator[str]:
    for platform in platforms:
        course = found[platform][COURSE]
        for name, its in found[platform].items():
            if its.oldest and its.lacking and (name == COURSE or its.oldest != course.oldest):
                where = platform if name == COURSE else f"{platform}, with `{name}`"
                yield f"{where}: {its.oldest}, because of {', '.join(its.lacking)}"


def changes_to_the_manual(found: Survey) -> str:
    """Empty if its table is true."""
    written = TABLE.search(MANUAL.read_text(encoding="utf-8"))
    old, new = written[0].splitlines() if written else [], table(found).splitlines()
    added = [row for row in new if row not in old]
    changed = [name for name in found if any(row.startswith(f"| {name} |") for row in added)]
    gone = [f"- {row}" for row in old if row not in new]
    return "\n".join([*gone, *(f"+ {row}" for row in added), *reasons(found, changed)])


def write_to_the_manual(found: Survey) -> None:
    text, count = TABLE.subn(table(found), MANUAL.read_text(encoding="utf-8"))
    if not count:
        sys.exit(f"{MANUAL} has no table that begins:\n{HEAD}")
    MANUAL.write_text(text, encoding="utf-8", newline="\n")


def _installed(pins: list[str], platform: Platform, python: str) -> Iterator[tuple[str, Version]]:
    markers = {
        "sys_platform": platform.sys_platform,
        "platform_system": {"win32": "Windows"}.get(
            platform.sys_platform, platform.sys_platform.title()
        ),
        "os_name": "nt" if platform.sys_platform == "win32" else "posix",
        "platform_machine": platform.machine,
        "platform_python_implementation": "CPython",
        "implementation_name": "cpython",
        "python_version": python,
    }
    for pin in map(Requirement, pins):
        # A marker can name a patch release, so ask for the first and for a late one.
        patches = (markers | {"python_full_version": f"{python}.{patch}"} for patch in (0, 99))
        if not pin.marker or any(map(pin.marker.evaluate, patches)):
            yield pin.name, Version(str(pin.specifier).removeprefix("=="))


@cache
def _tags(python: str, platforms: tuple[str, ...]) -> frozenset[tags.Tag]:
    version, name = Version(python).release, f"cp{python.replace('.', '')}"
    return frozenset(
        [
            *tags.cpython_tags(version, [name], platforms),
            *tags.compatible_tags(version, name, platforms),
        ]
    )


def main() -> None:
    found = survey(pins_file.read())
    print(table(found), *reasons(found, found), sep="\n")
    if changes := changes_to_the_manual(found):
        cure = "`python -m scripts.pins --change-platforms` rewrites it"
        sys.exit(f"\nThe table in docs/install.md differs. {cure}:\n{changes}")


if __name__ == "__main__":
    main()
