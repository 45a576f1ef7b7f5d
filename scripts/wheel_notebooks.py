"""Put the notebooks, the service and the manual in the wheel, where the catalogue looks."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SERVICE = ("assistant/*.*", "tests/*.py", "*.md", "pyproject.toml", "Dockerfile", ".*ignore")
MATERIAL = (
    *("lessons/*.ipynb", "solutions/*.ipynb", "docs/*.md", "docs/images/*", ".env.example"),
    *(f"solutions/service/{pattern}" for pattern in SERVICE),
)


class WheelNotebooks(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # reads the checkout itself, so a copy would only go stale
            return
        root = Path(self.root)
        for pattern in MATERIAL:
            for path in root.glob(pattern):
                inside = path.relative_to(root).as_posix()
                build_data["force_include"][str(path)] = f"course_utils/material/{inside}"
