"""Play turns with an agent and record what happened in each. The playground draws the record."""

import sqlite3
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    ToolMessage,
    convert_to_messages,
)
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.types import Command, Interrupt

from course_utils.stopping import Stopped
from course_utils.views.async_parts import is_async, is_refusal_to_run_sync
from course_utils.views.background import Worker, in_background
from course_utils.views.drafts import Draft, Place, is_reply
from course_utils.views.failure import root_cause
from course_utils.views.halting import Stoppable
from course_utils.views.model_names import name_in_call, names_in_agent
from course_utils.views.pauses import NotAnAnswer, Pause, Question, read_answer
from course_utils.views.quiet_nodes import quiet_nodes
from course_utils.views.reading import Contents, read_contents
from course_utils.views.rewinding import copy_of_thread, restore_thread

MOST_STEPS = 200  # create_agent allows thousands, so a looping agent would seem to hang


@dataclass(eq=False)
class Thread:
    user: str
    name: str
    # Random, so that no other user, playground or run of the cell can land in this thread.
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    state: dict[str, Any] = field(default_factory=dict)  # as its checkpoint holds it
    last_good: str | None = None  # the id of the checkpoint after its last finished turn
    failed: bool = False
    pause: Pause | None = None
    as_paused: list[CheckpointTuple] = field(default_factory=list)  # before any answer


@dataclass(frozen=True)
class Request:
    """One call to a model."""

    messages: list[BaseMessage]
    tools: list[str]
    model: str


@dataclass(eq=False)
class Turn:
    thread: Thread
    said: str
    question: Question | None = None  # what it answers, if the thread was paused
    answer: Any = None
    early: bool = False  # sent while an earlier turn ran, so before any pause could be read
    given: Any = None  # the graph's input
    held: str = ""  # why the graph was not run
    messages: list[BaseMessage] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    draft: Draft | None = None  # from when the graph starts
    began: float | None = None  # by time.monotonic
    questions: list[Question] = field(default_factory=list)  # what it ended by asking
    error: BaseException | None = None
    work: Stoppable = field(default_factory=Stoppable)
    done: bool = False


class WrongThread(Exception):
    """The agent cannot run where the turn was played. `Chat` now knows where it can."""


class Chat:
    def __init__(self, agent: Any, context: Callable[[str], Any] | None) -> None:
        self.agent = agent
        self.context = context
        self.store = agent.store
        self.has_checkpointer = hasattr(agent.checkpointer, "get_tuple")
        self.worker = Worker(needs_loop=is_async(agent))
        self.thread_bound = False  # it uses a SQLite connection that only the cells' thread may use
        self.built_with = names_in_agent(agent)
        self.quiet = quiet_nodes(agent)
        self.replied: dict[Place, bool] = {}
        self.contents: Contents = {}
        self.before: Contents = {}  # the store as the latest turn found it
        self.complete = True
        self.store_error: Exception | None = None

    def read_store(self) -> None:
        try:
            if self.store is not None:
                self.contents, self.complete = read_contents(self.store)
            self.store_error = None
        except Exception as error:  # such as a database whose `with` block has ended
            self.store_error = error

    def play(self, turn: Turn, on_progress: Callable[[], None]) -> None:
        """Fill in a turn. What the agent raises becomes part of the record."""
        turn.began = time.monotonic()
        self.read_store()
        self._move_if_bound(self.store_error)
        self.before = self.contents
        try:
            turn.given = turn.given or _input(turn)  # a turn that starts again is not read again
            if turn.given:
                self._run(turn, on_progress)
        except BaseException as error:  # a tool's sys.exit() too must end only the turn
            _abandon(turn.thread)
            # A part that is made or picked only during a turn could not be seen beforehand.
            if not self.worker.needs_loop and is_refusal_to_run_sync(error):
                self.worker.needs_loop = True
                raise WrongThread from error
            self._move_if_bound(error)
            turn.error = Stopped() if turn.work.stopped else root_cause(error)
        self.read_store()
        turn.done = True

    def _move_if_bound(self, error: BaseException | None) -> None:
        # Only its words tell this error from that of a closed connection: neither has a code.
        if isinstance(error, sqlite3.ProgrammingError) and "same thread" in str(error):
            # If it fails on the cells' thread too, nothing is gained by staying there.
            self.thread_bound = in_background() and not self.worker.needs_loop
            if self.thread_bound:
                raise WrongThread from error

    def _run(self, turn: Turn, on_progress: Callable[[], None]) -> None:
        thread = turn.thread
        latest = {"thread_id": thread.id, "user_id": thread.user}
        rewind = {}
        if thread.pause and thread.failed and thread.as_paused:
            restore_thread(self.agent.checkpointer, thread.id, thread.as_paused)
        elif thread.pause:
            thread.as_paused = copy_of_thread(self.agent.checkpointer, thread.id)
        elif thread.failed and thread.last_good:
            rewind = {"checkpoint_id": thread.last_good}
        turn.messages, turn.requests = [], []
        turn.draft = Draft(turn.work, self.replied, self.quiet)
        recorder = Recorder(turn, turn.draft, on_progress)
        arguments = {
            "input": turn.given,
            "config": {
                "configurable": latest | rewind,
                "callbacks": [recorder, turn.draft],
                "recursion_limit": MOST_STEPS,
            },
            "context": self._context(thread.user),
            "stream_mode": "values",  # unlike invoke, this shows how far a failing turn got
        }

        async def astream() -> None:
            async for state in self.agent.astream(**arguments):
                recorder.on_state(state)

        def stream() -> None:
            if self.worker.needs_loop:
                self.worker.wait_for(turn.work.cancellable(astream))
            else:
                for state in self.agent.stream(**arguments):
                    recorder.on_state(state)

        turn.work.run(stream, aside=in_background())
        if not self.has_checkpointer:
            turn.questions = Pause(recorder.interrupts).questions
            return
        saved = self.agent.get_state({"configurable": latest})
        pause = Pause(saved.interrupts)  # in the graph's order, where the stream's is by chance
        thread.state, thread.failed, thread.as_paused = saved.values, False, []
        turn.questions, thread.pause = pause.questions, pause if pause.questions else None
        if not thread.pause:
            thread.last_good = saved.config["configurable"]["checkpoint_id"]

    def _context(self, user: str) -> Any:
        make: Any = self.context
        if make is None:
            return None
        # A pydantic model or a TypedDict takes its fields by name only.
        return (
            make(user_id=user) if "user_id" in getattr(make, "__annotations__", ()) else make(user)
        )


class Recorder(BaseCallbackHandler):
    """Notes in a turn what goes to the model, and which messages are new, until it is stopped."""

    run_inline = True

    def __init__(self, turn: Turn, draft: Draft, on_progress: Callable[[], None]) -> None:
        self.turn = turn
        self.draft = draft
        self.on_progress = on_progress
        self.earlier: dict[object, BaseMessage] | None = None
        self.made: dict[object, BaseMessage] = {}
        self.interrupts: list[Interrupt] = []

    def on_chain_start(self, *args: Any, **kwargs: Any) -> None:
        self.turn.work.check()

    def on_tool_start(self, *args: Any, **kwargs: Any) -> None:
        self.turn.work.check()

    def on_chat_model_start(
        self, serialized: dict[str, Any], messages: list[list[BaseMessage]], **kwargs: Any
    ) -> None:
        self.turn.work.check()
        parameters = kwargs.get("invocation_params") or {}
        model = name_in_call(serialized, parameters, kwargs.get("metadata") or {})
        names = [
            str(tool.get("function", tool).get("name", "?"))
            if isinstance(tool, dict)
            else str(getattr(tool, "name", tool))
            for tool in parameters.get("tools") or []
        ]
        self.turn.requests += [Request(list(each), names, model) for each in messages]

    def on_state(self, state: dict[str, Any]) -> None:
        self.turn.work.check()
        self.interrupts += state.get("__interrupt__", ())
        messages: dict[object, BaseMessage] = {
            message.id or (place, message.type, message.text): message
            for place, message in enumerate(convert_to_messages(state.get("messages", [])))
        }
        if self.earlier is None:  # the first state is the one that the turn starts from
            self.earlier = messages
        made = {
            key: message
            for key, message in messages.items()
            if key not in self.earlier and isinstance(message, AIMessage | ToolMessage)
        }
        added = [message for key, message in made.items() if key not in self.made]
        # A reply that is gone was withdrawn, unless the history was cut short, question and all.
        was_cut = not any(key in messages for key in list(self.earlier)[-1:])
        self.made = {
            key: message
            for key, message in (self.made | made).items()
            if key in made or was_cut or not is_reply(message)
        }
        self.draft.end_step(list(messages.values()), added)
        self.turn.messages = list(self.made.values())
        self.on_progress()


def _input(turn: Turn) -> Any:
    """What the graph gets for a turn: a message, an answer to its pause, or nothing yet."""
    pause = turn.thread.pause
    if pause is None:
        return {"messages": [HumanMessage(turn.said)]}
    if turn.early:
        turn.held = "That was sent before the pause appeared, so it was not taken as an answer."
        return None
    if turn.question is None:
        try:
            turn.answer = read_answer(pause.waiting[0], turn.said)
        except NotAnAnswer as advice:
            turn.held = str(advice)
            return None
        turn.question = pause.waiting[0]
    if resume := pause.decide(turn.question, turn.answer):
        return Command(resume=resume)
    turn.held = f"Noted. The calls go ahead once all are decided: {len(pause.waiting)} to go."
    return None


def _abandon(thread: Thread) -> None:
    """Have the next turn start from before the one that failed.

    A failed turn can leave a tool call without its result, and providers reject such a history.
    """
    thread.failed = True
    if thread.last_good is None and thread.pause is None:
        thread.id, thread.state = str(uuid.uuid4()), {}
