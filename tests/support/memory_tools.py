"""Small made-up tools for the offline model's tests, and a way to watch it use them."""

import json

from langchain_core.messages import HumanMessage, SystemMessage, ToolMessage

from course_utils import OfflineChatModel


def schema(name, description, /, **fields):
    """A tool's schema. A field is a JSON schema, or `str` for plain text."""
    properties = {key: {"type": "string"} if f is str else f for key, f in fields.items()}
    parameters = {"type": "object", "properties": properties, "required": list(fields)}
    return {"name": name, "description": description, "parameters": parameters}


def play(text, tools=(), results="ok", system=None, history=()):
    """One turn's calls and reply. `results` is every tool's result, or a function of the call."""
    model = OfflineChatModel().bind_tools(tools)
    messages = [*([SystemMessage(system)] if system else []), *history, HumanMessage(text)]
    calls = []
    for _ in range(10):
        reply = model.invoke(messages)
        if not reply.tool_calls:
            return calls, reply.text
        messages.append(reply)
        for call in reply.tool_calls:
            calls.append((call["name"], call["args"]))
            result = results(call["name"], call["args"]) if callable(results) else results
            status = "error" if isinstance(result, Exception) else "success"
            content = result if isinstance(result, list) else str(result)
            messages.append(ToolMessage(content, tool_call_id=call["id"], status=status))
    raise AssertionError(f"The model loops: {calls}")


REMEMBER = schema("remember", "Save one fact about the user.", key=str, value=str)
RECALL = schema("recall", "Look up one fact about the user.", key=str)
RECALL_ALL = schema("recall_all", "Look up everything that is saved about the user.")
FORGET = schema("forget", "Delete one saved fact about the user.", key=str)


class Shelf(dict):
    """A store behind those tools. `miss` is what `recall` says, given `{key}` and `{keys}`."""

    def __init__(self, miss="Nothing under {key}. Keys: {keys}", reader=RECALL):
        self.miss, self.tools = miss, [REMEMBER, reader, FORGET]

    def say(self, *texts):
        """The reply to the last text. Each has a thread of its own."""
        return [play(text, self.tools, self.run)[1] for text in texts][-1]

    def run(self, name, args):
        if name == "remember":
            self[args["key"]] = args["value"]
            return "Saved."
        if name == "forget":
            return "Gone." if self.pop(args["key"], None) else "That was never there."
        if name == "recall_all":
            return json.dumps(self)
        return self.get(args["key"], self.miss.format(key=args["key"], keys=", ".join(self)))
