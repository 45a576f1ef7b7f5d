import asyncio

import psutil
import pytest

from course_utils.grading.kernel import Stopped, fresh_kernel

LEAVE_A_PROCESS = """
import os, pathlib, subprocess, sys
sleeper = [sys.executable, "-c", "import time; time.sleep(600)"]
child = subprocess.Popen(sleeper, start_new_session=True)
pathlib.Path("pids").write_text(f"{os.getpid()} {child.pid}")
"""


def run(folder, *cells, last_seconds=120):
    async def session():
        async with fresh_kernel(folder, folder) as kernel:
            for code in cells[:-1]:
                await kernel.run(code, 120)
            return await kernel.run(cells[-1], last_seconds)

    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        return runner.run(session())


@pytest.mark.parametrize(
    ("code", "seconds", "reason"),
    [("while True: print('x')", 1, "still running after 1 s"), ("os._exit(1)", 120, "killed")],
)
def test_a_hang_or_a_death_stops_the_run_and_all_its_processes(tmp_path, code, seconds, reason):
    with pytest.raises(Stopped, match=reason):
        run(tmp_path, LEAVE_A_PROCESS, code, last_seconds=seconds)
    for pid in (tmp_path / "pids").read_text(encoding="utf-8").split():
        try:
            process = psutil.Process(int(pid))
            if process.status() != psutil.STATUS_ZOMBIE:
                process.wait(timeout=60)
        except psutil.NoSuchProcess:
            pass


def test_a_kernel_has_none_of_the_instructors_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    (tmp_path / ".env").write_text("COURSE_MODEL=openai:paid", encoding="utf-8")
    seen = run(
        tmp_path,
        "from os import getenv; from course_utils import setting",
        "seen = [getenv('OPENAI_API_KEY'), getenv('LANGSMITH_TRACING'), setting('COURSE_MODEL')]",
        "display('', metadata={'course_check': seen})",
    )
    assert seen == [None, "false", None]
