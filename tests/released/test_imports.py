"""Every module of the first release still imports by its path, in a fresh process."""

import subprocess
import sys
from pathlib import Path

import course_utils
from tests.support.released import listing

# Each line starts with the package forgotten, so that none profits from an earlier one. The
# libraries stay loaded, as a process for each line would take a minute.
IMPORT_EACH = """
import sys
for line in sys.stdin.read().splitlines():
    for name in [name for name in sys.modules if name.partition(".")[0] == "course_utils"]:
        del sys.modules[name]
    try:
        exec(line, {})
    except Exception as error:
        print(f"{line[:80]}: {error!r}")
"""


def import_forms(module):
    yield f"import {module}; {module}.__name__"
    yield f"from {module} import __name__ as name"
    if "." in module:
        yield "from {} import {}".format(*module.rsplit(".", 1))


def has_moved(module):
    path = Path(course_utils.__file__).parents[1].joinpath(*module.split("."))
    return not (path.with_suffix(".py").is_file() or (path / "__init__.py").is_file())


def test_every_module_imports_by_each_form():
    modules = listing("interface")["modules"]
    # Only a path with no file of its own can depend on what was imported before it.
    lines = [form for each in modules if has_moved(each) for form in import_forms(each)]
    lines.append("; ".join(form for each in modules for form in import_forms(each)))
    done = subprocess.run(
        [sys.executable, "-c", IMPORT_EACH], input="\n".join(lines), capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
