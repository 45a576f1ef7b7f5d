"""Ask uv for the versions that meet some requirements, on every platform and Python at once."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

PYTHONS = ("3.11", "3.12", "3.13")


def resolve(
    needs: Sequence[str],
    *options: str,
    limits: Sequence[str] = (),
    keeping: Sequence[str] = (),
    into: str = "pins.txt",
) -> str:
    """The text that uv writes. It takes the format from the name `into`."""
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in {"needs.txt": needs, "limits.txt": limits, into: keeping}.items():
            if lines:
                Path(folder, name).write_text("\n".join(lines), encoding="utf-8")
        command = [
            *(sys.executable, "-m", "uv", "pip", "compile", "needs.txt", "--output-file", into),
            *("--universal", "--python", sys.executable, "--python-version", PYTHONS[0]),
            "--fork-strategy=fewest",  # the same version on every Python, where one will do
            *("--quiet", "--no-header", "--no-annotate", *options),
            *(["--constraints=limits.txt"] if limits else []),
        ]
        if subprocess.run(command, cwd=folder).returncode:
            sys.exit("uv could not resolve the packages. Nothing was written.")
        return Path(folder, into).read_text(encoding="utf-8")
