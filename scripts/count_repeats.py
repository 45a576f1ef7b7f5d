"""Count how often a finished step is repeated after a kill, for each durability. Needs `fork`."""

import multiprocessing
import os
import signal
import tempfile
from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

KILLS = 30
CONFIG = {"configurable": {"thread_id": "dinner"}}


def work(folder: Path, durability: str, dies: bool) -> None:
    def book(state: MessagesState) -> None:
        (folder / f"booked by {os.getpid()}").touch()

    def confirm(state: MessagesState) -> None:
        if dies:
            os.kill(os.getpid(), signal.SIGKILL)

    builder = StateGraph(MessagesState).add_sequence([book, confirm]).add_edge(START, "book")
    with SqliteSaver.from_conn_string(str(folder / "threads.db")) as saver:
        graph = builder.compile(checkpointer=saver)
        request = None if graph.get_state(CONFIG).tasks else {"messages": "A table, please."}
        graph.invoke(request, CONFIG, durability=durability)


def books_twice(durability: str) -> bool:
    with tempfile.TemporaryDirectory() as name:
        for dies in (True, False):
            arguments = (Path(name), durability, dies)
            worker = multiprocessing.get_context("fork").Process(target=work, args=arguments)
            worker.start()
            worker.join()
        return len(list(Path(name).glob("booked*"))) > 1


if __name__ == "__main__":
    for durability in ("async", "sync"):
        repeats = sum(books_twice(durability) for _ in range(KILLS))
        print(f"{durability}: booked twice after {repeats} of {KILLS} kills")
