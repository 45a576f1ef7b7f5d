import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from course_utils.project.template import write_project
from drivers.served import served


@pytest.mark.install
@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv on PATH")
def test_without_the_course_the_readmes_commands_test_and_serve_the_project(tmp_path, monkeypatch):
    folder = tmp_path / "мой сервис"
    write_project(folder, finished=True)
    readme = (folder / "README.md").read_text(encoding="utf-8")
    test, serve = map(shlex.split, re.findall(r"```sh\n(.*)\n```", readme)[:2])
    for name in ("VIRTUAL_ENV", "TEST_POSTGRES_URL", "DATABASE_URL", "MODEL", "EMBEDDINGS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("UV_PYTHON", sys._base_executable)

    tested = subprocess.run(test, cwd=folder, capture_output=True, text=True, env=os.environ)
    assert tested.returncode == 0, tested.stdout[-3000:] + tested.stderr[-3000:]
    importing = ["uv", "run", "python", "-c", "import course_utils"]
    assert b"No module named" in subprocess.run(importing, cwd=folder, capture_output=True).stderr

    with served(folder, [*serve, "--port", "0"]) as service:
        ana = service.customer()
        assert "stand-in" in ana.say("I keep bees on the roof.")
        assert "I keep bees on the roof." in ana.say("Where are my bees?", "another")
        assert service.http.get(f"{service.address()}/page.js").status_code == 200
