"""Unpack a zip that was handed in, within limits, and only into the folder that it is given."""

import lzma
import shutil
import tempfile
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from course_utils.errors import CourseError

MAX_MEGABYTES = 1_000  # one zip, unpacked
MAX_TOTAL_MEGABYTES = 4_000  # all the zips of a run
MAX_FILES = 50_000
MAX_DEPTH = 3  # the platform's zip, a learner's inside it, and one inside that
INSTALLED = ("__pycache__", "node_modules", "site-packages")


def is_junk(name: str) -> bool:
    # Hidden names include .ipynb_checkpoints, .venv, and the ._ files that macOS adds to a zip.
    return name.startswith(".") or name in ("__MACOSX", *INSTALLED)


@dataclass
class Unpacker:
    scratch: Path
    used: int = 0

    def unpack(self, path: Path, depth: int) -> Path:
        """A new folder with the zip's files. Raises `CourseError` with why there is none."""
        if depth > MAX_DEPTH:
            raise CourseError(f"is a zip inside {MAX_DEPTH} others: unpack them first.")
        try:
            with zipfile.ZipFile(path) as archive:
                wanted = _wanted(archive)
                self._reserve(sum(member.file_size for member, _ in wanted), len(wanted))
                folder = Path(tempfile.mkdtemp(dir=self.scratch))
                for member, name in wanted:
                    _write(archive, member, folder.joinpath(*name.parts))
        except CourseError:
            raise
        except FileExistsError:
            raise CourseError("holds two files of one name: unpack it yourself.") from None
        except OSError as error:
            raise CourseError(f"cannot be unpacked ({error.strerror or error}).") from None
        except NotImplementedError:
            raise CourseError(
                "is compressed in a way that Python cannot read: unpack it."
            ) from None
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError):
            raise CourseError("is damaged, or is not a zip: ask for it to be sent again.") from None
        return folder

    def _reserve(self, size: int, files: int) -> None:
        # zipfile reads no more of a member than the size that it states, so the sum can be trusted.
        if size > MAX_MEGABYTES * 1e6 or files > MAX_FILES:
            raise CourseError(
                f"holds over {MAX_MEGABYTES:,} MB or {MAX_FILES:,} files: unpack it yourself."
            )
        if self.used + size > MAX_TOTAL_MEGABYTES * 1e6:
            raise CourseError(
                f"would take this run past {MAX_TOTAL_MEGABYTES:,} MB of unpacked files: "
                "grade fewer zips at once."
            )
        self.used += size


def _wanted(archive: zipfile.ZipFile) -> list[tuple[zipfile.ZipInfo, PureWindowsPath]]:
    # Read as Windows does, since some of its tools write backslashes and a drive is a way out too.
    named = [(member, PureWindowsPath(member.filename)) for member in archive.infolist()]
    for member, name in named:
        if name.anchor or any(part == ".." or PureWindowsPath(part).drive for part in name.parts):
            raise CourseError(f"holds {member.filename}, a path outside itself, so was not opened.")
        if member.flag_bits & 1:
            raise CourseError("has a password: unpack it yourself.")
    return [(member, name) for member, name in named if not any(map(is_junk, name.parts))]


def _write(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path) -> None:
    """A link in the zip becomes a plain file, so nothing can be written through it."""
    if member.filename.endswith(("/", "\\")):
        target.mkdir(parents=True, exist_ok=True)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    with archive.open(member) as source, target.open("xb") as file:
        shutil.copyfileobj(source, file)
