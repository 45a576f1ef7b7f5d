"""The quick tests' share of the whole suite's time: python -m benchmarks.tiers."""

import subprocess
import sys

from benchmarks.speed import seconds
from course_utils.catalog import material


def testing(*options: str) -> float:
    command = [sys.executable, str(material() / "course.py"), "test", "-q", *options]
    return seconds(lambda: subprocess.run(command, check=True))


if __name__ == "__main__":
    testing("--collect-only", "-qq")  # so that neither pays for setting up, or for bytecode
    quick, whole = testing("-m", "quick", *sys.argv[1:]), testing(*sys.argv[1:])
    print(f"The quick tier: {quick:.0f} s of {whole:.0f} s, or {quick / whole:.0%} (goal: a sixth)")
