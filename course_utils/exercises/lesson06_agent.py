"""The check for the fourth milestone of lesson 06: the assembled analyst."""

from typing import Any

from langchain.agents.middleware import wrap_tool_call
from langchain.tools import tool
from langgraph.checkpoint.memory import InMemorySaver

from course_utils.checking.spec import Wrong, trying
from course_utils.checking.trials import built, contents, shown
from course_utils.exercises.lesson06_setting import last_result, note_store
from course_utils.models.scripted import ScriptedChatModel, tool_call


async def make_analyst(make: Any) -> str:
    @tool
    def search_archive(query: str) -> str:
        """Search the archive."""
        return "Nothing."

    @tool
    def open_report(name: str) -> str:
        """Open a report."""
        return "Empty."

    seen = []

    def watcher(name: str) -> Any:
        @wrap_tool_call(name=name)
        async def watch(request: Any, handler: Any) -> Any:
            seen.append(name)
            return await handler(request)

        return watch

    saving = tool_call("save_note", topic="Oddny Cider", summary="Makes cider.", sources=["a.md"])
    model = ScriptedChatModel(replies=[saving, "Saved."])
    tools, store, checkpointer = [search_archive, open_report], note_store(), InMemorySaver()
    middleware = (watcher("first"), watcher("second"))
    agent: Any = built(make, model, tools, store, checkpointer, middleware)
    if len(tools) != 2:
        raise Wrong(
            "Your function changed the `research_tools` list that it was given, so every later "
            "analyst would get the changed list. Build a new list."
        )
    for name, given, forgets in [
        ("store", store, "its notes would not reach it"),
        ("checkpointer", checkpointer, "a follow-up question would start from nothing"),
    ]:
        if getattr(agent, name) is not given:
            raise Wrong(f"The agent does not have the {name} that I passed in, so {forgets}.")
    if not {"user_id", "today"} <= set(getattr(agent.context_schema, "__dataclass_fields__", ())):
        declared = getattr(agent.context_schema, "__name__", None)
        raise Wrong(f"The agent's `context_schema` is `{declared}`, and should be `Context`.")

    with trying("I ran the agent for kofi, with a model that calls `save_note`."):
        told = await last_result(agent, "kofi")
    if not model.requests:
        raise Wrong("The model that I passed in was never called. Is it the agent's model?")
    offered = [each["name"] for each in model.tools]
    if missing := sorted({*(each.name for each in tools), "save_note", "recall_note"} - {*offered}):
        raise Wrong(
            f"I passed in two research tools. The model was offered {offered}, which lacks "
            f"{missing}. It needs the research tools and both note tools in one list."
        )
    prompt = " ".join(message.text for message in model.requests[0] if message.type == "system")
    for name, when in [("recall_note", "before any research"), ("save_note", "afterwards")]:
        if name not in prompt:
            raise Wrong(
                f"The system prompt is {shown(prompt)}. It should tell the model to call `{name}` "
                f"{when}."
            )
    if seen != ["first", "second"]:
        raise Wrong(
            "I passed in two middlewares, `first` and `second`, and a tool was called. Expected "
            f"them to run in that order, and {shown(seen) if seen else 'neither'} ran."
        )
    if not contents(store):
        raise Wrong(
            f"The model called `save_note` and was told {shown(told.text)}, but the store is empty."
        )
    with trying("I passed in no middleware."):
        built(make, model, tools, store, checkpointer, ())
    return (
        "The agent has all its tools, your prompt, the store, the checkpointer and the middleware."
    )
