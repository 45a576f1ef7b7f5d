"""Keep tests and nbval runs apart from the settings and files of whoever starts them."""

import os
import tempfile

import nbval.kernel
import nbval.plugin
import pytest

from course_utils.settings import TRACING_SWITCHES, sealed_variables

# These start processes of their own, and take longest. Begun last, one would leave a core idle.
SLOW_NOTEBOOKS = ("06", "17", "08")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.path.name.startswith(SLOW_NOTEBOOKS))


def pytest_runtest_protocol(item):
    # nbval starts a notebook's kernel while it sets up the first cell, from this environment.
    if item.path.suffix == ".ipynb":
        os.environ.update(sealed_variables(must_pass=item.path.parent.name == "solutions"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In the run that provides every server and a browser, a skip means that one is broken."""
    report = yield
    if report.skipped and os.environ.get("CI") and not os.environ.get("TESTS_MAY_SKIP"):
        report.outcome = "failed"
        report.longrepr = f"Skipped under CI: {report.longrepr}"
    return report


def pytest_configure(config):
    config.option.loadscopereorder = False  # or xdist starts with the notebook that has most cells
    os.environ.update(dict.fromkeys(TRACING_SWITCHES, "false"))
    # nbval starts a kernel beside its notebook, which is where a learner's own files are, and has
    # no option to do otherwise. Each gets an empty folder, as in the build.
    scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    config.add_cleanup(scratch.cleanup)

    def kernel_in_an_empty_folder(name, cwd, **options):
        return nbval.kernel.RunningKernel(name, cwd=tempfile.mkdtemp(dir=scratch.name), **options)

    nbval.plugin.RunningKernel = kernel_in_an_empty_folder
