"""Tell hatchling what pyproject.toml cannot: the pins, and the material that goes in the wheel.

The pins become the package's own requirements, because `uv run` and `pip install .` read no
constraints file.
"""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

# Hatchling loads this file by its path. Only the standard library and hatchling are installed then.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from scripts import pins_file

MATERIAL = (
    *("lessons/*.ipynb", "solutions/*.ipynb", "docs/*.md", "docs/images/*", ".env.example"),
    "pyproject.toml",  # tells `doctor` which of the pinned packages the course imports
)


class Pins(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        sections = pins_file.read()
        del sections[pins_file.BUILD]
        # Each extra repeats the course's pins. Otherwise pip fetches, and may try to compile, the
        # newest release of what the extra's packages need before it has seen the pin.
        metadata["optional-dependencies"] = {
            extra: sorted({*sections[pins_file.COURSE], *pins}) for extra, pins in sections.items()
        }


class Material(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # reads the checkout itself, so a copy would only go stale
            return
        from course_utils.project.template import FILES

        root = Path(self.root)
        for pattern in (*MATERIAL, *(f"solutions/service/{each}" for each in FILES)):
            for path in root.glob(pattern):
                inside = path.relative_to(root).as_posix()
                build_data["force_include"][str(path)] = f"course_utils/material/{inside}"
