"""Take the first release out of git, and pack and unpack the files in tests/released."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

COMMIT = "4880973"
ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "tests" / "released"


@contextmanager
def first_release() -> Iterator[Path]:
    """Yield its tree, from a scratch folder and with no settings.

    From here on `course_utils` means that release's, in this process and in those that it starts.
    """
    if "course_utils" in sys.modules:
        raise RuntimeError("Today's course_utils is already imported, and would hide the release.")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        tree = Path.cwd().resolve() / "course"
        packed = subprocess.run(
            ["git", "archive", COMMIT], cwd=ROOT, stdout=subprocess.PIPE, check=True
        )
        extract(packed.stdout, tree)
        for variable in list(os.environ):
            if variable.startswith(("COURSE_", "MEMORY_COURSE_", "POSTGRES_URL", "REDIS_URL")):
                del os.environ[variable]
        os.environ["PYTHONPATH"] = str(tree)
        sys.path.insert(0, str(tree))
        yield tree


def extract(packed: bytes, folder: Path) -> Path:
    """Only for the project's own archives."""
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extraction_filter = lambda entry, _: entry  # Debian's 3.11.2 has no `filter=`
        archive.extractall(folder)
    return folder


def pack(folder: Path, name: str) -> None:
    """Write a folder to an archive among the fixtures, with nothing of this computer in it."""
    private = (str(folder.parent), sys.prefix, str(ROOT))
    with tarfile.open(FIXTURES / name, "w:xz", preset=9) as archive:
        for path in sorted(each for each in folder.rglob("*") if each.is_file()):
            data = path.read_bytes()
            if found := [each for each in private if each.encode() in data]:
                raise SystemExit(f"{path.name} names {found[0]}, a folder of this computer.")
            entry = tarfile.TarInfo(path.relative_to(folder.parent).as_posix())
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
