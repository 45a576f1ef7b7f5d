"""The agent: what the model is shown, within one budget, and what a thread keeps."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import ModelRequest, after_agent, wrap_model_call
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, trim_messages
from langchain_core.messages.utils import count_tokens_approximately as tokens
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import add_messages
from langgraph.pregel import Pregel
from langgraph.runtime import Runtime

from assistant.memories import Memories, fitting
from assistant.recalling import asks_for_a_memory, recall
from assistant.settings import PROMPT_TOKENS

INSTRUCTIONS = (
    "You are a friendly support assistant. Reply in a few sentences. When the customer tells you "
    "about themselves, thank them for sharing it. Notes are things that the customer told you "
    "before, oldest first: use them if they help, and never guess at a fact about the customer."
)
# A model would say that it had forgotten, and nothing would be.
FORGET = re.compile(r"(?i)\W*(please |(can|could|will) you )*forget (?!it\b|about it\b)")
HOW_TO_FORGET = "To make me forget something, press Forget beside it in your list of memories."


@dataclass(frozen=True)
class Turn:
    memories: Memories
    seconds: float
    answered: Callable[[], Awaitable[None]]  # runs after the reply, and before the thread is saved


def appended(messages: list[Any], writes: Sequence[Any]) -> Any:
    batches = (write if isinstance(write, list) else [write] for write in writes)
    return add_messages(list(messages), [message for batch in batches for message in batch])


class Thread(AgentState):
    # A checkpoint holds only what its turn added. Frequent snapshots would bring back the square.
    messages: Annotated[list[AnyMessage], DeltaChannel(appended, snapshot_frequency=5_000)]


def within_budget(earlier: list[Any], notes: list[str], turn: list[Any]) -> list[Any]:
    """The turn and the notes always go in, and history takes the room that is left.

    The notes stand after the history, so that the prompt's start caches until the budget is full.
    """
    shown = [HumanMessage("\n".join(["Notes:", *notes]))] if notes else []
    room = PROMPT_TOKENS - tokens([("system", INSTRUCTIONS), *shown, *turn])
    history = trim_messages(
        earlier, max_tokens=max(room, 0), token_counter=tokens, start_on="human"
    )
    return [*history, *shown, *turn]


@wrap_model_call
async def remembering(request: ModelRequest, handler: Callable) -> Any:
    turn: Any = request.runtime.context
    start = max(n for n, message in enumerate(request.messages) if message.type == "human")
    text = request.messages[start].text
    if FORGET.match(text):
        return AIMessage(HOW_TO_FORGET)
    deadline = asyncio.get_running_loop().time() + turn.seconds
    # Only calls to models are ever cancelled. One to SQLite could leave a transaction open.
    async with asyncio.timeout_at(deadline):
        if asks_for_a_memory(text):
            return AIMessage(await recall(text, turn.memories, request.model, deadline))
        found = [memory for memory, related in await turn.memories.search(text, 5) if related]
        chosen = fitting([*turn.memories.pinned.values(), *found])
        notes = [memory.text for memory in sorted(chosen, key=lambda memory: memory.said_at)]
        messages = within_budget(request.messages[:start], notes, request.messages[start:])
        return await handler(request.override(messages=messages))


@after_agent
async def queueing(state: AgentState, runtime: Runtime[Any]) -> None:
    await runtime.context.answered()


def make_agent(model: BaseChatModel, checkpointer: BaseCheckpointSaver) -> Pregel[Any, Any]:
    return create_agent(
        model,
        tools=[],
        system_prompt=INSTRUCTIONS,
        middleware=[remembering, queueing],
        state_schema=Thread,
        context_schema=Turn,
        checkpointer=checkpointer,
    )
