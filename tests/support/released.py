"""What the first release made and stored. tests/released/README.md describes it."""

import json
from pathlib import Path

from drivers.release import FIXTURES, extract

ARCHIVE = FIXTURES / "workspace.tar.xz"


def unpack(folder: Path) -> Path:
    """Put `my-course` into a folder, and return it."""
    return extract(ARCHIVE.read_bytes(), folder) / "my-course"


def unpack_databases(folder: Path) -> Path:
    """Put `databases` into a folder, and return it."""
    return extract((FIXTURES / "databases.tar.xz").read_bytes(), folder) / "databases"


def listing(name: str) -> dict:
    return json.loads((FIXTURES / f"{name}.json").read_bytes())


def exercise_ids(home: Path, number: str = "") -> list[str]:
    """The exercises of that release, or of one of its lessons, as its own notebooks list them."""
    notebooks = sorted(home.glob(f"solutions/{number}*.ipynb"))
    lessons = [json.loads(path.read_bytes())["metadata"]["course"] for path in notebooks]
    return [exercise["id"] for lesson in lessons for exercise in lesson["exercises"]]
