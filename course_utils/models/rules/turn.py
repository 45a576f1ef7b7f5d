"""One turn of a conversation: the tools on offer, the calls made so far and the facts in view."""

from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage

from course_utils.models.base import Schema, tool_call
from course_utils.models.rules import evidence, intents
from course_utils.models.rules.arguments import complete, lookup_field
from course_utils.models.rules.facts import Fact, parse
from course_utils.models.rules.listings import listed_documents, listed_keys
from course_utils.models.rules.toolbox import Tool, describe

MAX_MESSAGE = 4_000  # characters of a user's message
MAX_CONTEXT = 50_000  # characters of any other message
MAX_CALLS = 20  # in one step
MAX_STEPS = 9  # more than any turn needs


class NeedsTools(Exception):
    """The reply depends on tool calls that have not been made yet."""

    def __init__(self, calls: list[ToolCall]) -> None:
        self.calls = calls


def is_summary(message: BaseMessage) -> bool:
    return message.additional_kwargs.get("lc_source") == "summarization"


class Turn:
    """The model keeps no state, so every step works through the turn from its start.

    `run` returns the results of the calls that the messages already hold, and stops the step
    at the first that they do not.
    """

    def __init__(self, messages: list[BaseMessage], tools: list[Schema]) -> None:
        self.messages = messages
        self.tools = [describe(tool) for tool in tools]
        typed = [i for i, m in enumerate(messages) if m.type == "human" and not is_summary(m)]
        self.start = typed[-1] if typed else len(messages)
        self.text = messages[self.start].text if typed else ""
        self.made = _calls(messages[self.start :])
        self._used: list[ToolMessage] = []

    def having(self, role: str) -> list[Tool]:
        return [tool for tool in self.tools if tool.role == role]

    def run(self, wanted: list[tuple[Tool, dict]]) -> list[ToolMessage]:
        calls = [tool_call(t.name, **complete(t.schema, args)) for t, args in wanted[:MAX_CALLS]]
        results = [self._result(call) for call in calls]
        if missing := [call for call, found in zip(calls, results, strict=True) if not found]:
            raise NeedsTools(missing)
        return [result for result in results if result]

    def _result(self, call: ToolCall) -> ToolMessage | None:
        same_tool = [(made, result) for made, result in self.made if made["name"] == call["name"]]
        found = [result for made, result in same_tool if made["args"] == call["args"]]
        # Middleware or a person may edit a call. Making it again would undo that, or never end.
        if any(tool.name == call["name"] for tool in self.having("write")):
            found += [result for _, result in same_tool if result not in self._used]
        if sum(isinstance(m, AIMessage) for m in self.messages[self.start :]) >= MAX_STEPS:
            found += [result for _, result in same_tool]
        self._used += found[:1]
        return found[0] if found else None

    def facts_in(self, tool: Tool, args: dict, result: ToolMessage) -> list[Fact]:
        text = result.text[:MAX_CONTEXT]
        if result.status == "error" or tool.role in ("write", "delete") or tool.lists_keys:
            return []
        if tool.role == "read document":
            return evidence.in_document(text, " ".join(map(str, args.values())))
        if tool.role == "search documents" and listed_documents(text):
            return [] if self.having("read document") else evidence.in_result(text)
        name, role = lookup_field(tool)
        key = str(args.get(name, "")) if role != "query" else ""
        others = [other.text[:MAX_CONTEXT] for call, other in self.made if call["args"] != args]
        if any(key in listed_keys(other, True) and text[-20:] != other[-20:] for other in others):
            return evidence.in_result(text, key)  # the key exists, so this is its value
        return evidence.in_lookup(text, key, tool.subject)

    def known(self) -> list[Fact]:
        """Every fact in view. Of two messages that give a value for one key, the later wins."""
        calls = {result.tool_call_id: call for call, result in _calls(self.messages)}
        tools = {tool.name: tool for tool in self.tools}
        facts: list[Fact] = []

        def learn(new: list[Fact]) -> None:
            keys = {f.key for f in new if f.shared != "name"}
            sure = keys & {f.key for f in new if not f.quote}
            facts[:] = [f for f in facts if not f.key or f.key not in (keys if f.quote else sure)]
            facts.extend(new)

        for message in self.messages:
            if isinstance(message, ToolMessage) and (call := calls.get(message.tool_call_id)):
                learn(self.facts_in(tools.get(call["name"], Tool()), call["args"], message))
            elif message.type == "system":
                learn(evidence.in_prompt(message.text[:MAX_CONTEXT]))
            elif is_summary(message):
                for fact in evidence.in_prompt(message.text[:MAX_CONTEXT]):
                    learn([fact])
            elif message.type == "human" and len(message.text) <= MAX_MESSAGE:
                told = [each.text for each in intents.read(message.text) if each.kind == "tell"]
                learn([fact for text in told for fact in parse(text)])
        # "I'm Yoruba" gives a name only when nothing else does.
        names = sorted(
            (f for f in facts if f.key == "name" and not f.quote), key=lambda f: f.shared
        )
        others = [fact for fact in names[1:] if fact.shared and fact != names[0]]
        return [Fact("", f.sentence, f.sentence) if f in others else f for f in facts]


def _calls(messages: list[BaseMessage]) -> list[tuple[ToolCall, ToolMessage]]:
    """Each tool call with its result. One that got none counts as failed, and is not repeated."""
    results = {m.tool_call_id: m for m in messages if isinstance(m, ToolMessage)}
    lost = ToolMessage("No result came back.", tool_call_id="", status="error")
    calls = [call for m in messages if isinstance(m, AIMessage) for call in m.tool_calls]
    return [(call, results.get(call["id"] or "", lost)) for call in calls]
