"""Mark as `quick` every test that is not in a slow file, installs nothing and loads no model."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# A file belongs here if it takes more than about ten seconds, as it will if it starts kernels,
# servers, a browser or an installer. `pytest -m quick --durations=20` shows which ones do.
SLOW = [
    "solutions/service/tests",
    "tests/analyst/test_project.py",
    "tests/authoring/test_build.py",
    "tests/benchmarks/test_everyday.py",
    "tests/browser",
    "tests/checking/test_limits.py",
    "tests/doctor/test_doctor.py",
    "tests/embeddings/test_multilingual.py",
    "tests/exercises/test_lesson17.py",
    "tests/grading/test_causes.py",
    "tests/grading/test_grading.py",
    "tests/grading/test_kernel.py",
    "tests/grading/test_results.py",
    "tests/hub",
    "tests/live/test_failures.py",
    "tests/notebooks",
    "tests/released/test_imports.py",
    "tests/released/test_notebooks.py",
    "tests/service",
    "tests/site/test_command.py",
    "tests/site/test_in_browser.py",
    "tests/test_cli.py",
    "tests/workspace/test_jupyter_files.py",
    "tests/workspace/test_lab.py",
    "tests/workspace/test_learning_commands.py",
    "tests/workspace/test_upgrade.py",
]


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(items):
    slow = [(ROOT / name).resolve(strict=True) for name in SLOW]
    for item in items:
        if not (
            any(map(item.path.resolve().is_relative_to, slow))
            or item.get_closest_marker("install")
            or "real_model" in getattr(item, "fixturenames", ())
        ):
            item.add_marker(pytest.mark.quick)
