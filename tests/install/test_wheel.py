import shutil
import sys

import pytest

from course_utils.catalog import lessons, material
from drivers.installs import build_wheel, install_with_uv, use


@pytest.mark.install
@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv on PATH")
def test_a_wheel_installed_elsewhere_starts_a_working_course(tmp_path):
    folder = tmp_path / "мой курс"
    folder.mkdir()
    environment = install_with_uv(build_wheel(material(), folder), sys.executable, folder)

    assert "passed" in use(environment, folder)
    for kind in ("lessons", "solutions"):
        copied = sorted(path.name for path in (folder / "my-course" / kind).glob("*.ipynb"))
        assert copied == [lesson.file_name for lesson in lessons()]
    assert (folder / "my-course" / "docs" / "commands.md").is_file()
