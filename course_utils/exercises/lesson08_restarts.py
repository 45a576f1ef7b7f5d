"""Lesson 08's checks of what a new process can pick up: a file, and an unfinished run."""

import sqlite3
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

from course_utils.checking.spec import Wrong, trying
from course_utils.checking.trials import call, contents, shown
from course_utils.models.scripted import ScriptedChatModel, tool_call
from course_utils.stores.opening import open_store


def answer_from_file(answer_once: Any) -> str:
    def turn(path: Path, user: str, thread: str, text: str, request: Any) -> str:
        """Everything that the model was sent at the end of the turn."""
        model = ScriptedChatModel(replies=[request, f"Done for {thread}."])
        tried = f"{user.title()} said {shown(text)} in the thread {thread}."
        try:
            reply = call(answer_once, model, str(path), user, thread, text)
        except sqlite3.ProgrammingError as error:
            if "closed" not in str(error):
                raise
            raise Wrong(
                f"{tried} The database was closed by the time it was needed. A connection ends "
                "with its `with` block, so whatever uses it has to be inside."
            ) from None
        if not model.requests:
            raise Wrong(f"{tried} The model that I passed was never called.")
        if reply != (last := f"Done for {thread}."):
            raise Wrong(
                f"{tried} Expected the model's last reply, {shown(last)}, got {shown(reply)}."
            )
        if request["name"] not in [tool["name"] for tool in model.tools]:
            raise Wrong(f"{tried} The model was not offered the tool `{request['name']}`.")
        sent = "\n".join(message.text for message in model.requests[-1])
        if text not in sent:
            raise Wrong(f"{tried} The model was not sent those words, but {shown(sent)}.")
        return sent

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path, moved = Path(folder, "first.db"), Path(folder, "moved.db")
        save = tool_call("remember", key="drink", value="rooibos")
        turn(path, "kofi", "one", "Please note my usual.", save)
        # A copy under another name holds only what reached the file, as after a restart.
        with closing(sqlite3.connect(path)) as old, closing(sqlite3.connect(moved)) as new:
            old.backup(new)
        _require_saved(moved, "kofi", "Kofi saved a drink, and then I opened the file.")
        if "my usual" not in turn(moved, "kofi", "one", "Hello again.", tool_call("recall")):
            raise Wrong("Kofi came back to his thread, and the model saw none of its messages.")
        sent = turn(moved, "kofi", "two", "My drink?", tool_call("recall"))
        if "my usual" in sent:
            raise Wrong(
                "Kofi wrote in a new thread, and the model saw the old one's messages. "
                "Does `thread` reach the config?"
            )
        if "rooibos" not in sent:
            raise Wrong("Kofi asked in a new thread, and `recall` did not find his saved drink.")
        if "rooibos" in turn(moved, "mei", "three", "My drink?", tool_call("recall")):
            raise Wrong("Mei asked for her drink in a thread of her own, and was shown Kofi's.")
        turn(other := Path(folder, "other.db"), "noor", "four", "Note mine too.", save)
        _require_saved(
            other, "noor", "Noor saved a drink with another `path`, which I then opened."
        )
    return "Facts and threads are both in the file, and a later call picks them up."


def _require_saved(path: Path, user: str, tried: str) -> None:
    with open_store(f"sqlite:///{path}") as store:
        saved = contents(store)
    if not saved:
        raise Wrong(f"{tried} It holds no facts. Is the agent's store opened on `path`?")
    if (("users", user, "facts"), "drink") not in saved:
        raise Wrong(f"{tried} Expected it under {('users', user, 'facts')}, got {shown(saved)}.")
    with SqliteSaver.from_conn_string(str(path)) as saver:
        if not list(saver.list(None)):
            raise Wrong(
                f"{tried} The fact is there, but the thread is not. "
                "Which argument of `create_agent` keeps messages, and where does yours keep them?"
            )


class _Shop:
    """A graph that charges for an order and ships it, and logs the steps that it finishes."""

    def __init__(self) -> None:
        self.saver = InMemorySaver()
        self.log: list[str] = []
        self.durabilities: set[str | None] = set()  # that the answer asked for

    def graph(self, down: str = "") -> Any:
        def step(name: str) -> Any:
            def run(state: MessagesState, config: RunnableConfig) -> dict[str, Any]:
                if name == down:
                    raise ConnectionError(f"The service for {name} is not answering.")
                order = [each.text for each in state["messages"] if each.type == "human"][-1]
                self.log.append(f"{name} {order}")
                self.durabilities.add(config["configurable"].get("__pregel_durability"))
                return {"messages": [("ai", f"{name} done")]}

            return name, run

        builder = StateGraph(MessagesState).add_sequence([step("charge"), step("ship")])
        return builder.add_edge(START, "charge").compile(checkpointer=self.saver)


def run_or_resume(answer: Any) -> str:
    shop = _Shop()

    def arguments(order: str, thread: str) -> tuple[Any, Any]:
        request = {"messages": [{"role": "user", "content": order}]}
        return request, {"configurable": {"thread_id": thread}}

    def deliver(tried: str, order: str, thread: str, steps: list[str], down: str = "") -> None:
        graph, (request, config) = shop.graph(down), arguments(order, thread)
        waiting = bool(graph.get_state(config).tasks)
        shop.log.clear()
        with trying(tried), suppress(ConnectionError) if down else nullcontext():
            result = call(answer, graph, request, config)
            if down and shop.log == steps:
                raise Wrong(
                    f"{tried} Expected the step's `ConnectionError` to come through, "
                    f"and your function returned {shown(_texts(result))}."
                )
        if shop.log != steps:
            advice = ""
            if waiting and steps and shop.log[: len(steps) + 1] == [*steps, f"charge {order}"]:
                advice = " It finished the old work, and then ran the request as well."
            elif waiting and f"charge {order}" in shop.log:
                advice = " The request was run, though work was unfinished. Which input resumes?"
            elif not waiting and not shop.log and graph.get_state(config).values:
                advice = " That thread has state, but is any step waiting to run?"
            raise Wrong(f"{tried} Expected the steps {steps}, got {shop.log}.{advice}")
        if not down and result != graph.get_state(arguments(order, thread)[1]).values:
            raise Wrong(
                f"{tried} The right steps ran. Expected the graph's result, which is its whole "
                f"state at the end, and got {shown(_texts(result))}."
            )

    def fail_elsewhere(order: str, thread: str, down: str) -> None:
        """A failure that the answer cannot have made a note of."""
        with suppress(ConnectionError):
            shop.graph(down).invoke(*arguments(order, thread), durability="sync")

    deliver("I sent an order to a new thread.", "lamp", "kofi", ["charge lamp", "ship lamp"])
    tried = "I sent a second order to a thread whose first had finished."
    deliver(tried, "desk", "kofi", ["charge desk", "ship desk"])
    deliver("I sent an order while shipping was down.", "sofa", "mei", ["charge sofa"], "ship")
    tried = "An order was charged here but not shipped, and I sent it again"
    deliver(f"{tried} while shipping was still down.", "sofa", "mei", [], "ship")
    deliver(f"{tried}.", "sofa", "mei", ["ship sofa"])
    fail_elsewhere("rug", "noor", "ship")
    tried = "A rug was charged in another worker but not shipped, and my request was for a vase."
    deliver(tried, "vase", "noor", ["ship rug"])
    fail_elsewhere("bed", "kofi", "charge")
    tried = "An order for a bed failed in its first step, and my request was for a stool."
    deliver(tried, "stool", "kofi", ["charge bed", "ship bed"])
    shop.graph().invoke(*arguments("mat", "ravi"), interrupt_before=["ship"], durability="sync")
    tried = "A worker stopped after charging for a mat and left no error, as a killed one does."
    deliver(f"{tried} I sent the order again.", "mat", "ravi", ["ship mat"])
    works = "New and finished threads run the request, and a failed one picks up where it stopped."
    if shop.durabilities == {"sync"}:
        return works
    return f'{works} For a worker that can be killed, pass `durability="sync"` to every run too.'


def _texts(result: Any) -> Any:
    """A graph's result without its messages' ids, which differ on every run."""
    if isinstance(result, dict):
        return {key: _texts(value) for key, value in result.items()}
    if isinstance(result, list | tuple):
        return [_texts(each) for each in result]
    return f"<{type(result).__name__}>" if hasattr(result, "content") else result
