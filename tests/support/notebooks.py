"""Run whole notebooks the way that validation and learners do."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def network_cut_off(folder):
    """Variables that cut a process off. Fails afterwards if the process tried to get out."""
    log = folder / "network.log"
    yield {
        "PYTHONPATH": str(Path(__file__).with_name("network_guard")),
        "NETWORK_GUARD_LOG": str(log),
    }
    assert not log.exists(), f"tried to reach {log.read_text(encoding='utf-8')}"


def nbval(path, mode, variables):
    """Validate from the notebook's course folder. From elsewhere pytest can miss `conftest.py`."""
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-q", mode, "--nbval-current-env", str(path)],
        cwd=path.parents[1],
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def check_outcomes(notebook):
    checks = [output.get("metadata", {}).get("course_check") for output in outputs(notebook)]
    return {check["exercise"]: check["outcome"] for check in checks if check}
