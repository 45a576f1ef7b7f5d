import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from course_utils.catalog import lessons
from course_utils.outcome import Outcome, Status
from course_utils.progress import next_exercise, read_progress, record

EXERCISES = [exercise for lesson in lessons() for exercise in lesson.exercises]
WRITER = """
import sys
from pathlib import Path
from course_utils.outcome import Outcome, Status
from course_utils.progress import record

def save(id, status):
    record(Outcome(id, status, ""), Path.cwd())
"""


def kernel(code, *arguments):
    command = [sys.executable, "-c", WRITER + code, *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def test_kernels_that_write_at_once_lose_nothing(tmp_path):
    ids = [exercise.id for exercise in EXERCISES]
    # Each passes its own share, while failing everybody's.
    code = f"""
for round in range(5):
    for id in {ids}:
        save(id, Status.CORRECT if id in sys.argv and round == 2 else Status.WRONG)
"""
    for process in [kernel(code, *ids[start::4]) for start in range(4)]:
        process.communicate()
        assert process.returncode == 0
    assert set(read_progress(tmp_path).values()) == {Status.CORRECT}


def test_a_kill_while_writing_leaves_a_whole_record(tmp_path):
    code = """
save("remember-recall", Status.CORRECT)
for number in range(10**6):
    save("first-message", [Status.WRONG, Status.CRASHED][number % 2])
    if number == 20:
        print(flush=True)
"""
    for _ in range(5):
        with kernel(code) as process:
            process.stdout.readline()
            process.kill()
        progress = read_progress(tmp_path)
        assert progress["first-message"] in (Status.WRONG, Status.CRASHED)
        assert progress["remember-recall"] is Status.CORRECT


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.binary() | st.sampled_from([b"[]", b"null", b'{"outcome": 3}', b'{"outcome": []}']))
def test_a_damaged_record_costs_only_its_own_exercise(tmp_path, damage):
    for id in ("first-message", "remember-recall"):
        record(Outcome(id, Status.CORRECT, ""), tmp_path)
    for path in (tmp_path / ".progress").glob("first-message*"):
        path.write_bytes(damage)
    assert read_progress(tmp_path)["remember-recall"] is Status.CORRECT
    record(Outcome("first-message", Status.CORRECT, ""), tmp_path)
    assert read_progress(tmp_path)["first-message"] is Status.CORRECT


@pytest.mark.parametrize(
    ("name", "outcome"), [("first-message.json", "wrong"), ("first-message.passed.json", "correct")]
)
def test_format_1_is_read(tmp_path, name, outcome):
    (tmp_path / ".progress").mkdir()
    (tmp_path / ".progress" / name).write_text(f'{{"format": 1, "outcome": "{outcome}"}}')
    assert read_progress(tmp_path)["first-message"] == outcome


def test_extras_come_after_every_core_exercise():
    core = {exercise.id: Status.CORRECT for exercise in EXERCISES if not exercise.extra}
    assert next_exercise({}).id == "first-message"
    assert next_exercise(core).extra
    assert next_exercise({exercise.id: Status.CORRECT for exercise in EXERCISES}) is None
