"""An answer that never ends is stopped wherever it runs, and what it held is freed."""

import _thread
import asyncio
import textwrap
import threading
import weakref

import pytest
from langchain.tools import tool

from course_utils.checking import worker
from course_utils.checking.trials import FreshStore, ToolTrial, call
from course_utils.outcome import Status
from tests.support.doubling import outcome_of

SHAPES = {
    "function": "def double(n):",
    "coroutine": "async def double(n):",
    "tool": '@tool\ndef double(n: int):\n    "Doubles."',
    "async tool": '@tool\nasync def double(n: int):\n    "Doubles."',
}
LOOPS = {
    "plain": "while True:\n    n += 1",
    "catching": "while True:\n    try: n += 1\n    except Exception: pass",
    "catching all": "while True:\n    try: n += 1\n    except: pass",
    "retrying": "while True:\n    try: return __import__('json').loads('{')\n    except: continue",
    "sleeping": "while True:\n    time.sleep(0.01)",
}


class Held(list):
    """A list that a weak reference can follow."""


def run(double):
    if hasattr(double, "invoke"):
        return ToolTrial(double, "n")(FreshStore(), "kofi", n=5)
    return call(double, 5)


def attempt(shape, loop, seconds=2, started=lambda: None):
    """The outcome, and whether the answer's own variable is still alive afterwards."""
    references = []

    def hold():
        held = Held()
        references.append(weakref.ref(held))
        started()
        return held

    body = textwrap.indent(f"items = hold()\n{loop}", "    ")
    code = f"import asyncio, time\n{SHAPES[shape]}\n{body}"
    before = set(threading.enumerate())
    try:
        outcome = outcome_of(code, run, seconds=seconds, hold=hold, tool=tool)
    finally:
        assert not worker._in_learners_code(before)
    return outcome, references[0]() is not None


@pytest.mark.parametrize(
    ("shape", "loop"),
    [(shape, LOOPS["plain"]) for shape in SHAPES]
    + [("tool", loop) for name, loop in LOOPS.items() if name != "plain"]
    + [("async tool", "while True:\n    await asyncio.sleep(0)")],
)
def test_an_endless_loop_is_stopped_and_freed(shape, loop, caplog):
    outcome, alive = attempt(shape, loop)
    assert outcome.status is Status.CRASHED
    assert "I gave up after 2 seconds" in outcome.message
    assert outcome.message.startswith("I called `double(")
    assert "could not stop" not in outcome.message
    assert not alive
    assert not caplog.records


@pytest.mark.parametrize("shape", ["function", "tool"])
def test_a_loop_that_collects_is_stopped_by_its_memory(shape, monkeypatch):
    monkeypatch.setattr(worker, "MEGABYTES", 100)
    loop = "page = [0] * 10\nwhile page: items.extend(page)"
    outcome, alive = attempt(shape, loop, seconds=600)
    assert "taken 100 MB of memory" in outcome.message
    assert outcome.message.endswith("    while page: items.extend(page)")
    assert not alive


def test_interrupting_the_kernel_stops_the_answer_too():
    with pytest.raises(KeyboardInterrupt):
        attempt("tool", LOOPS["plain"], seconds=600, started=_thread.interrupt_main)


def test_an_async_check_that_waits_for_ever_ends():
    async def waits(double):
        await asyncio.Event().wait()

    message = outcome_of("def double(n): pass", waits, seconds=0.1).message
    assert "gave up" in message and "could not stop" not in message


def test_what_cannot_be_stopped_is_said_to_run_on(monkeypatch):
    monkeypatch.setattr(worker, "STOP_TRIES", 1)
    gate = threading.Event()
    try:
        outcome = outcome_of("def double(n):\n    gate.wait()", seconds=0.5, gate=gate)
    finally:
        gate.set()
    assert "gate.wait()" in outcome.message and "Restart Kernel" in outcome.message
    assert outcome.message.startswith("I called `double(5)`.")
