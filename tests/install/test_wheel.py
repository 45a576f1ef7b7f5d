import shutil
import sys

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from course_utils.catalog import lessons, material
from course_utils.installing import DISTRIBUTION
from drivers.installs import build_wheel, install_with_uv, run, use
from scripts import pins_file


def here(pins):
    """The version of each package that this machine installs, apart from the course."""
    needs = [pin for pin in map(Requirement, pins) if not pin.marker or pin.marker.evaluate()]
    return {canonicalize_name(n.name): n.specifier for n in needs if n.name != DISTRIBUTION}


@pytest.mark.install
@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv on PATH")
def test_a_wheel_installed_elsewhere_starts_a_working_course(tmp_path):
    folder = tmp_path / "мой курс"
    folder.mkdir()
    environment = install_with_uv(build_wheel(material(), folder), sys.executable, folder)

    listed = run("uv", "pip", "list", "--format=freeze", "--python", environment, cwd=folder)
    assert here(listed.splitlines()) == here(pins_file.read()[pins_file.COURSE])
    assert "passed" in use(environment, folder)
    for kind in ("lessons", "solutions"):
        copied = sorted(path.name for path in (folder / "my-course" / kind).glob("*.ipynb"))
        assert copied == [lesson.file_name for lesson in lessons()]
    assert (folder / "my-course" / "docs" / "commands.md").is_file()
