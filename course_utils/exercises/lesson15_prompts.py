"""Lesson 15's checks on a turn: what the model is sent, what is streamed and what is saved."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    ModelRequest,
    SummarizationMiddleware,
    wrap_model_call,
)
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
)
from langchain_core.messages.utils import count_tokens_approximately as tokens
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.runtime import Runtime

from course_utils.checking.spec import Wrong, trying
from course_utils.checking.trials import FreshStore, call, shown
from course_utils.models.scripted import ScriptedChatModel, tool_call

NOTES = ["I am on the Plus plan.", "My meter is in the cellar, behind the bicycles and the boiler."]
SUMMARY = "The customer is disputing a bill."
OPENING = "Here is a summary of the conversation to date:"
BALANCE = "balance=-40 credit_risk=high"
CONFIG: Any = {"configurable": {"thread_id": "bills"}}


@dataclass(frozen=True)
class Context:
    user_id: str
    thread: str


def _exchange(number: int, *, with_tool: bool = False) -> list[BaseMessage]:
    request = {"name": "balance", "args": {}, "id": f"call-{number}"}
    lookup = [AIMessage("", tool_calls=[request]), ToolMessage("40", tool_call_id=request["id"])]
    return [
        HumanMessage(f"Why is bill {number} so high?"),
        *(lookup if with_tool else []),
        AIMessage(f"Bill {number} is an estimate."),
    ]


def keep_the_turn(function: Any) -> str:
    # The learner may have tried another budget, so the notebook's own values count.
    names = getattr(function, "__globals__", {})
    if not {"PROMPT_TOKENS", "INSTRUCTIONS"} <= names.keys():
        raise Wrong("I need a plain function, in a notebook whose first code cell has been run.")
    budget, system = names["PROMPT_TOKENS"], SystemMessage(names["INSTRUCTIONS"])

    def attempt(about: str, earlier: list[Any], notes: list[str], turn: list[Any]) -> None:
        _try_budget(function, budget, system, about, earlier, notes, turn)

    turns = range(budget // 10)
    long = [message for n in turns for message in _exchange(n)]
    with_tools = [message for n in turns for message in _exchange(n, with_tool=True)]
    question, pasted = [HumanMessage("Can I pay later?")], [HumanMessage("0417 " * budget)]
    calling = _exchange(budget, with_tool=True)[:3]
    looked_up = [*calling[:2], calling[2].model_copy(update={"content": "0417 " * budget})]
    attempt("The user's message was larger than the whole budget.", long, NOTES, pasted)
    attempt("The turn ended in a tool result larger than the budget.", long, NOTES, looked_up)
    attempt("It was a thread's first message, with no notes.", [], [], question)
    attempt("The thread had one earlier turn.", _exchange(0), NOTES, question)
    attempt("The thread was long, and there were no notes.", long, [], question)
    attempt("The thread was long, and there were two notes.", long, NOTES, question)
    attempt("The thread was long, and the turn had a tool call.", long, NOTES, calling)
    # One token more each time, so that the cut falls at every place in a turn.
    for size in range(tokens(_exchange(0, with_tool=True)) + 2):
        about = f"The earlier turns had tool calls, and the message had {4 * size + 1} characters."
        attempt(about, with_tools, NOTES, [HumanMessage("abc " * size + "?")])
    return "The turn and the notes always arrive, and the history takes just the room that is left."


def _said(messages: Iterable[BaseMessage]) -> list[tuple[str, str]]:
    return [(message.type, str(message.text)) for message in messages]


def _try_budget(
    function: Any,
    budget: int,
    system: SystemMessage,
    tried: str,
    earlier: list[BaseMessage],
    notes: list[str],
    turn: list[BaseMessage],
) -> None:
    with trying(tried):
        got = function(list(earlier), list(notes), list(turn))
    if not isinstance(got, list) or not all(isinstance(each, BaseMessage) for each in got):
        raise Wrong(f"{tried} Expected a list of messages, got {shown(got)}.")
    if any(message.type == "system" for message in got):
        raise Wrong(f"{tried} You returned a system message. The agent adds the instructions.")
    if _said(got[-len(turn) :]) != _said(turn):
        ending = f"it ends with {shown(str(got[-1].text))}" if got else "it is empty"
        raise Wrong(f"{tried} Expected the list to end with the whole turn, but {ending}.")
    noted = [HumanMessage("\n".join(["Notes:", *notes]))] if notes else []
    always = [*noted, *turn]
    if _said(got[-len(always) :]) != _said(always):
        raise Wrong(f"{tried} Expected `noted(notes)` just before the turn, and it is not there.")

    history = got[: -len(always)]
    if _said(history) != _said(earlier[max(len(earlier) - len(history), 0) :]):
        raise Wrong(
            f"{tried} Expected the history to be the end of `earlier`, unchanged. Yours runs from "
            f"{shown(str(history[0].text))} to {shown(str(history[-1].text))}."
        )
    if history and history[0].type != "human":
        raise Wrong(
            f"{tried} Your history starts with {shown(history[0])}, cut off from what led to it. "
            "Expected it to start with a user's message."
        )
    total = tokens([system, *got])
    if history and total > budget:
        raise Wrong(
            f"{tried} Expected a prompt of at most {budget} tokens, or else no history. Yours has "
            f"{total}: {tokens([system])} of instructions, {tokens(history)} of history, "
            f"{tokens(noted)} of notes and {tokens(turn)} of the turn. Is each part counted?"
        )
    left_out = earlier[: len(earlier) - len(history)]
    start = max((n for n, each in enumerate(left_out) if each.type == "human"), default=None)
    if start is not None and (fuller := total + tokens(left_out[start:])) <= budget:
        raise Wrong(
            f"{tried} You kept {len(history)} earlier messages. One more turn would still fit: "
            f"the prompt would have {fuller} tokens, of the {budget} allowed."
            + _miscounted(function, earlier, notes, turn)
        )


def _miscounted(function: Any, *arguments: list[Any]) -> str:
    """A sentence on a string that the function gives to `tokens`, if it gives one."""
    strings = []

    def counting(messages: Any, **options: Any) -> int:
        if isinstance(messages, str):
            strings.append(messages)
        return tokens(messages, **options)

    # A copy is watched, so that the notebook's own `tokens` is never swapped. It is only a source
    # of evidence: if it cannot run, the message goes without a cause.
    with suppress(Exception):
        names = function.__globals__ | {"tokens": counting}
        copy = FunctionType(function.__code__, names, None, function.__defaults__)
        copy(*map(list, arguments))
    if not strings:
        return ""
    return (
        f" You gave `tokens` a string of {len(strings[0])} characters. It took each for a message, "
        f"and counted {tokens(strings[0])} tokens. Give it a list of messages."
    )


def _summarising() -> SummarizationMiddleware:
    summariser = ScriptedChatModel(replies=[SUMMARY])
    return SummarizationMiddleware(summariser, trigger=("messages", 3), keep=("messages", 2))


def stream_only_the_reply(function: Any) -> str:
    # Whole messages come first, so that a later failure can be put down to the pieces.
    _try_stream(function, "Your bill is an estimate.", streams=False)
    _try_stream(function, "Your bill is an estimate.", streams=True)
    _try_stream(function, f"{OPENING} you asked about a bill.", streams=False)
    return "The assistant's words arrive as they are written, with no summary and no tool result."


def _try_stream(function: Any, reply: str, *, streams: bool) -> None:
    lookups = []

    @tool
    def balance() -> str:
        """Look up the customer's balance."""
        lookups.append(1)
        return BALANCE

    first = AIMessage("One moment. ", tool_calls=[tool_call("balance")])
    model = ScriptedChatModel(replies=[first, reply], disable_streaming=not streams)
    agent = create_agent(
        model, [balance], middleware=[_summarising()], checkpointer=InMemorySaver()
    )
    tried = (
        f'A model that {"streams" if streams else "cannot stream"} said "One moment.", called a '
        f"tool and, after a summary, said {shown(reply)}."
    )
    pieces, early = [], []
    with trying(tried):
        stream = function(agent, "Why is my bill so high?", CONFIG)
        if not isinstance(stream, Iterable):
            raise Wrong(f"{tried} Expected pieces of text, got {shown(stream)}. Use `yield`.")
        for piece in stream:
            if not isinstance(piece, str):
                raise Wrong(f"{tried} Expected each piece to be text, got {shown(piece)}.")
            pieces.append(piece)
            if piece and not lookups:
                early.append(piece)
    read, expected = "".join(pieces), f"One moment. {reply}"
    if not read:
        cause = (
            "A whole `AIMessage` gets through, but no piece of one. A piece is an "
            '`AIMessageChunk`, and its `.type` is "AIMessageChunk", not "ai". Which test lets both '
            "through?"
            if streams
            else "This model sends no `AIMessageChunk`, only a whole `AIMessage`. Does your test "
            "let that through?"
        )
        raise Wrong(f'{tried} Expected the user to read {shown(expected)}, got "". {cause}')
    if read != expected:
        leaks = {"the tool's result": BALANCE, "the summary": SUMMARY}
        leaked = " and ".join(name for name, text in leaks.items() if text in read)
        raise Wrong(
            f"{tried} Expected the user to read {shown(expected)}, got {shown(read)}."
            + (f" That includes {leaked}." if leaked else "")
        )
    if len(early) < (2 if streams else 1):
        raise Wrong(
            f"{tried} The text is right, but the user had to wait for it: before the tool ran you "
            f"had yielded {early}. Yield each piece as it arrives."
        )


class ModelIsDown(Exception):
    pass


@dataclass(frozen=True)
class Turn:
    about: str
    texts: list[str]  # the messages that one call brings
    calls_a_tool: bool = False
    fails: bool = False
    metadata: dict[str, str] = field(default_factory=dict)


TURNS = [
    Turn(
        "Kofi sent a message, and the model called a tool.",
        ["My meter is in the cellar."],
        calls_a_tool=True,
    ),
    Turn("A summary was in the thread, and Kofi sent another message.", ["I pay by card."]),
    Turn("Kofi sent three messages in one call.", ["I rent.", "I have gas.", "I have a cat."]),
    Turn("Kofi typed the words that open a summary.", [f"{OPENING}\n\nI overpaid."]),
    Turn(
        'Kofi\'s message had `{"sent_from": "phone"}` as its `additional_kwargs`.',
        ["I am deaf."],
        metadata={"sent_from": "phone"},
    ),
    Turn(
        "Kofi sent three messages, and the model failed after the summary was made.",
        ["I moved.", "It is a flat.", "It has no gas."],
        fails=True,
    ),
    Turn("The model had failed just after a summary, and Kofi wrote again.", ["Are you there?"]),
]


def _stands_too_late(middleware: Sequence[Any], summarising: AgentMiddleware) -> bool:
    """Whether the only hooks that run before the model are ones that follow the summariser."""

    def has(hook: str, some: Sequence[Any]) -> bool:
        return any(getattr(type(each), hook) is not getattr(AgentMiddleware, hook) for each in some)

    if summarising not in middleware or has("before_agent", middleware):
        return False
    place = middleware.index(summarising)
    ahead, behind = middleware[:place], middleware[place + 1 :]
    return has("before_model", behind) and not has("before_model", ahead)


def save_before_summary(function: Any) -> str:
    saved: list[str] = []
    typed: list[str] = []
    lost: list[str] = []

    def save(message: Any, runtime: Any) -> None:
        if not isinstance(message, BaseMessage):
            raise Wrong(f"`save` takes a message and the runtime. It was given {shown(message)}.")
        if not isinstance(runtime, Runtime):
            raise Wrong("`save` needs your hook's `runtime` as its second argument, for the store.")
        saved.append(str(message.text))

    @wrap_model_call
    def watching(request: ModelRequest, handler: Callable) -> Any:
        held = [message.text for message in request.state["messages"]]
        lost.extend(text for text in typed if text not in held and text not in saved)
        if turn.fails:
            raise ModelIsDown
        return handler(request)

    @tool
    def balance() -> str:
        """Look up the customer's balance."""
        return BALANCE

    summarising = _summarising()
    middleware = call(function, summarising, save)
    if not isinstance(middleware, list | tuple) or not all(
        isinstance(each, AgentMiddleware) for each in middleware
    ):
        raise Wrong(
            "Expected a list in which everything is middleware. Is it returned, and does your "
            "hook have its decorator?"
        )
    replies: list[Any] = []
    for turn in TURNS:
        replies += [tool_call("balance"), "Noted."] if turn.calls_a_tool else ["Noted."]
    agent = create_agent(
        ScriptedChatModel(replies=replies),
        [balance],
        middleware=[*middleware, watching],
        checkpointer=InMemorySaver(),
        store=FreshStore(),
    )
    for turn in TURNS:
        tried, texts = turn.about, turn.texts
        typed += texts
        sent = [HumanMessage(text, additional_kwargs=dict(turn.metadata)) for text in texts]
        said: Any = {"messages": sent}
        context: Any = Context("kofi", "bills")
        with trying(tried), suppress(ModelIsDown):
            agent.invoke(said, CONFIG, context=context)
        thread = agent.get_state(CONFIG).values["messages"]
        if lost:
            advice = (
                "Your `before_model` hook comes after `summarising` in the list, and such hooks "
                "run in the list's order."
                if _stands_too_late(middleware, summarising)
                else "When does your hook run, and which messages does it look at?"
            )
            raise Wrong(
                f"{tried} A summary replaced {shown(lost[0])} before it had gone to `save`. "
                + advice
            )
        if strays := [text for text in saved if text not in typed]:
            whose = "That is the summary." if SUMMARY in strays[0] else "He did not write that."
            raise Wrong(f"{tried} `save` was given {shown(strays[0])}. {whose}")
        if missing := [text for text in texts if text not in saved]:
            raise Wrong(f"{tried} The turn ended, and {shown(missing[0])} had not gone to `save`.")
        if SUMMARY not in thread[0].text:
            raise Wrong(f"{tried} The thread was not summarised. Is `summarising` in your list?")
    return "Every message of the user's is saved before a summary replaces it, and no summary is."
