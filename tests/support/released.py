"""What the first release made and stored. tests/released/README.md describes it."""

import json
import tarfile
from pathlib import Path

FIXTURES = Path(__file__).parent.parent / "released"
ARCHIVE = FIXTURES / "workspace.tar.xz"


def unpack(folder: Path) -> Path:
    """Put `my-course` into a folder, and return it."""
    return _extract(ARCHIVE, folder) / "my-course"


def unpack_databases(folder: Path) -> Path:
    """Put `databases` into a folder, and return it."""
    return _extract(FIXTURES / "databases.tar.xz", folder) / "databases"


def listing(name: str) -> dict:
    return json.loads((FIXTURES / f"{name}.json").read_bytes())


def exercise_ids(home: Path, number: str = "") -> list[str]:
    """The exercises of that release, or of one of its lessons, as its own notebooks list them."""
    notebooks = sorted(home.glob(f"solutions/{number}*.ipynb"))
    lessons = [json.loads(path.read_bytes())["metadata"]["course"] for path in notebooks]
    return [exercise["id"] for lesson in lessons for exercise in lesson["exercises"]]


def _extract(path: Path, folder: Path) -> Path:
    with tarfile.open(path) as archive:
        archive.extractall(folder, filter="data")
    return folder
