"""A workspace that the first release made and ran. tests/released/README.md describes it."""

import tarfile
from pathlib import Path

ARCHIVE = Path(__file__).parent.parent / "released" / "workspace.tar.xz"


def unpack(folder: Path) -> Path:
    """Put `my-course` into a folder, and return it."""
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder / "my-course"
