import json
import os
import signal
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import psutil
import pytest

from course_utils.catalog import lessons
from course_utils.outcome import Outcome, Status
from course_utils.progress import record
from course_utils.workspace.copying import prepare
from course_utils.workspace.lab import lesson_to_open
from drivers.installs import jupyterlab
from tests.support.handins import IDS, LESSON

COMMAND = Path(sysconfig.get_path("scripts"), "memory-course")


def test_the_lesson_to_open_follows_progress(tmp_path):
    prepare(tmp_path)
    assert lesson_to_open(tmp_path) == lessons()[0]
    for lesson in lessons()[: lessons().index(LESSON)]:
        for exercise in lesson.exercises:
            record(Outcome(exercise.id, Status.CORRECT, ""), tmp_path / "lessons")
    record(Outcome(IDS[0], Status.CORRECT, ""), tmp_path / "lessons")
    assert lesson_to_open(tmp_path) == LESSON


def test_start_serves_the_course_whatever_the_users_own_jupyter_has(tmp_path, monkeypatch):
    foreign = tmp_path / "jupyter" / "kernels" / "python3"
    foreign.mkdir(parents=True)
    spec = {"argv": ["/another/python"], "display_name": "Another", "language": "python"}
    (foreign / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "0")

    with jupyterlab(COMMAND, tmp_path) as get:
        assert get("/").url.endswith(f"/lab/tree/lessons/{lessons()[0].file_name}")
        kernel = json.load(get("/api/kernelspecs"))["kernelspecs"]["python3"]
        assert kernel["spec"]["argv"][0] == "python"
        news = json.load(get("/lab/api/settings/@jupyterlab/apputils-extension:notification"))
        assert news["schema"]["properties"]["fetchNews"]["default"] == "false"
        listed = {entry["name"] for entry in json.load(get("/api/contents"))["content"]}
        assert listed == {".env.example", "docs", "lessons", "solutions"}
        for kind in ("lessons", "solutions"):
            served = json.load(get(f"/api/contents/{kind}/{LESSON.file_name}"))["content"]
            code = [cell for cell in served["cells"] if cell["cell_type"] == "code"]
            assert {cell["metadata"]["trusted"] for cell in code} == {True}
    assert not list(Path(os.environ["JUPYTER_CONFIG_DIR"]).rglob("*.json*"))


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_start_listens_on_loopback_and_stops_on_a_signal(stop):
    arguments = [COMMAND, "start", "--", "--no-browser", "--port=0"]
    with psutil.Popen(arguments, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as lab:
        try:
            assert any(b"Control-C" in line for line in lab.stderr)
            while not (listening := [c for c in lab.net_connections() if c.status == "LISTEN"]):
                time.sleep(0.1)
            assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
            lab.send_signal(stop)
            assert lab.wait(timeout=120) == 0
        finally:
            if lab.poll() is None:
                lab.kill()
