"""What lesson 08 says of a worker that is killed, with the lesson's own `run_or_resume`."""

import subprocess
import sys

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

from drivers.attempts import answers_from, edit

CONFIG = {"configurable": {"thread_id": "dinner"}}
REQUEST = {"messages": "A table for two, please."}
# It announces each event, and stands still at the one that it is to be killed at.
WORKER = """
import sys, threading
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

durability, killed_at = sys.argv[1:]
booked, result_saved = threading.Event(), threading.Event()

def reach(event):
    print(event, flush=True)
    if event == killed_at:
        threading.Event().wait()

class Saver(SqliteSaver):
    def put_writes(self, *args, **options):
        if booked.is_set() and durability == "async":
            threading.Event().wait()  # the kill comes before the background write
        super().put_writes(*args, **options)
        if booked.is_set():
            result_saved.set()

    def put(self, *args, **options):
        if booked.is_set():
            result_saved.wait()
            reach("checkpoint")
        return super().put(*args, **options)

def book(state):
    reach("book")
    booked.set()

def confirm(state):
    reach("confirm")

builder = StateGraph(MessagesState).add_sequence([book, confirm]).add_edge(START, "book")
with Saver.from_conn_string("threads.db") as saver:
    graph, config = builder.compile(checkpointer=saver), {"configurable": {"thread_id": "dinner"}}
    graph.invoke({"messages": "A table for two, please."}, config, interrupt_before=["book"])
    graph.invoke(None, config, **({} if durability == "async" else {"durability": durability}))
"""


def bookings_before_the_kill(durability, killed_at):
    command = [sys.executable, "-c", WORKER, durability, killed_at]
    events = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as worker:
        try:
            while killed_at not in events:
                events.append(next(worker.stdout).strip())
        finally:
            worker.kill()
    assert worker.returncode != 0
    return events.count("book")


@pytest.mark.parametrize(
    ("durability", "killed_at", "waiting", "bookings"),
    [
        ("async", "confirm", ("book",), 2),
        ("sync", "confirm", ("confirm",), 1),
        ("sync", "checkpoint", (), 1),  # `next` takes this thread for finished
        ("sync", "book", ("book",), 2),
    ],
)
def test_how_often_a_table_is_booked(durability, killed_at, waiting, bookings):
    (run_or_resume,) = answers_from("08", "run-or-resume", edit())
    log = ["book"] * bookings_before_the_kill(durability, killed_at)
    steps = [(name, lambda _, name=name: log.append(name)) for name in ("book", "confirm")]
    builder = StateGraph(MessagesState).add_sequence(steps).add_edge(START, "book")
    with SqliteSaver.from_conn_string("threads.db") as saver:
        graph = builder.compile(checkpointer=saver)
        assert graph.get_state(CONFIG).next == waiting
        run_or_resume(graph, REQUEST, CONFIG)
    assert log == ["book"] * bookings + ["confirm"]
