"""Write the command that adds packages to the Python that is running the course.

It names the pinned packages and never the course, which is on no index and whose folder or wheel
may be gone. So it works in any folder, and removes nothing that is installed.
"""

import os
import shutil
import sys
import tomllib
from importlib import metadata
from importlib.util import find_spec
from typing import TYPE_CHECKING

from course_utils.catalog import material
from course_utils.errors import CourseError
from course_utils.pasting import one_after_another, shell_line
from course_utils.sealing import is_sealed

if TYPE_CHECKING:
    from packaging.requirements import Requirement

DISTRIBUTION = "agent-memory-course"
PINNED = "pinned"  # the extra that the course asks of itself


def missing_extra(who_needs_it: str, extra: str) -> CourseError:
    needed, course = pins(extra), {pin.name for pin in pins()}
    own = named(needed, extra)
    if not is_sealed():  # what those need varies with the platform, which a saved output must not
        own += [pin for pin in needed if pin.name not in course and pin not in own]
    line = install_command(*own)
    return CourseError(f"{who_needs_it} needs the {extra} extra: in a terminal, run `{line}`.")


def pins(extra: str = "") -> list["Requirement"]:
    """The tested versions of all that the course installs here with that extra."""
    needs = requirements(DISTRIBUTION, extra or PINNED)
    return [pin for pin in needs if pin.name != DISTRIBUTION]


def named(among: list["Requirement"], extra: str = "") -> list["Requirement"]:
    """Those that the course, or that extra, asks for itself. The rest are what these need."""
    from packaging.requirements import Requirement

    project = tomllib.loads((material() / "pyproject.toml").read_text(encoding="utf-8"))
    table = project["tool"]["pins"]
    lines = table["extras"][extra] if extra else table["dependencies"]
    names = {Requirement(line).name for line in lines}
    return [pin for pin in among if pin.name in names]


def requirements(distribution: str, extra: str = "") -> list["Requirement"]:
    from packaging.requirements import Requirement

    declared = map(Requirement, metadata.requires(distribution) or ())
    return [each for each in declared if not each.marker or each.marker.evaluate({"extra": extra})]


def install_command(*packages: "Requirement", again: bool = False) -> str:
    """With `again`, it replaces packages that are there and damaged."""
    words = ["--force-reinstall", "--no-deps"] if again else []
    for package in packages:
        extras = f"[{','.join(sorted(package.extras))}]" if package.extras else ""
        words.append(f"{package.name}{extras}{package.specifier}")
    if is_sealed():  # its output may be saved in a notebook
        return shell_line("python", "-m", "pip", "install", *words)
    # -P keeps a learner's own random.py, in the folder where this is pasted, away from pip.
    python = (sys.executable, "-P", "-m")
    with_pip = shell_line(*python, "pip", "install", *words)
    if find_spec("pip"):
        return with_pip
    if uv := shutil.which(os.environ.get("UV", "uv")) or shutil.which("uv"):
        return shell_line(os.path.abspath(uv), "pip", "install", "--python", sys.executable, *words)
    return one_after_another(shell_line(*python, "ensurepip"), with_pip)
