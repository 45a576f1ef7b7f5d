"""A loopback server that speaks OpenAI's protocol, so that tests can use the real ChatOpenAI.

Style "capable" answers as the offline model does. Style "unhelpful" calls no tool unless it must
and answers nothing, to show that no lesson depends on what a model says. Style "sloppy" also leaves
out the arguments of a call that it must make, and refuses `json_schema`, as some services do.
"""

import json
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from uuid import uuid4

from jsonschema import Draft202012Validator
from langchain_core.messages import AIMessage, convert_to_messages

from course_utils import BundledEmbeddings, CourseError, OfflineChatModel
from course_utils.models.rules.toolbox import simplify
from tests.support.chat_protocol import problems
from tests.support.schemas import blank

STYLES = ("capable", "unhelpful", "sloppy")
SHRUG = "Hmm, that's an interesting one! Could you share a little more context?"


@dataclass
class Served:
    base_url: str
    style: str
    requests: list = field(default_factory=list)  # the body of every request
    rejected: list = field(default_factory=list)  # the reason for every refusal


@contextmanager
def chat_server(style="capable"):
    if style not in STYLES:
        raise ValueError(f"style is one of {STYLES}, not {style!r}")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.served = Served(f"http://127.0.0.1:{server.server_port}/v1", style)
        thread = Thread(target=server.serve_forever, args=(0.02,), daemon=True)
        thread.start()
        try:
            yield server.served
        finally:
            server.shutdown()
            thread.join()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        served = self.server.served
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        served.requests.append(body)
        scheme, _, key = self.headers.get("Authorization", "").partition(" ")
        if scheme != "Bearer" or not key:
            self._refuse(401, "You didn't provide an API key.")
        elif self.path == "/v1/embeddings":
            self._embed(body)
        elif self.path != "/v1/chat/completions":
            self._refuse(404, f"Unknown path {self.path}.")
        elif problem := next(problems(body), None):
            self._refuse(400, problem)
        elif served.style == "sloppy" and "json_schema" in (body.get("response_format") or {}):
            self._refuse(400, "This response_format type is unavailable now")
        elif body.get("stream"):
            chunks = _chunks(body, _answer(body, served.style))
            events = [*map(json.dumps, chunks), "[DONE]"]
            self._send(200, "".join(f"data: {e}\n\n" for e in events), "text/event-stream")
        else:
            self._send(200, json.dumps(_completion(body, _answer(body, served.style))))

    def _embed(self, body):
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        if not texts or not all(isinstance(text, str) and text for text in texts):
            return self._refuse(400, "'input' must be text that is not empty.")
        vectors = BundledEmbeddings().embed_documents(texts)
        data = [{"object": "embedding", "index": i, "embedding": v} for i, v in enumerate(vectors)]
        usage = {"prompt_tokens": len(texts), "total_tokens": len(texts)}
        reply = {"object": "list", "model": body["model"], "data": data, "usage": usage}
        self._send(200, json.dumps(reply))

    def _refuse(self, status, reason):
        self.server.served.rejected.append(reason)
        error = {"message": reason, "type": "invalid_request_error", "param": None, "code": None}
        self._send(status, json.dumps({"error": error}))

    def _send(self, status, text, kind="application/json"):
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        """Stay quiet: `requests` is the log."""


def _answer(body, style):
    """The assistant's message, as the protocol spells it."""
    schemas = {
        t["function"]["name"]: t["function"].get("parameters", {}) for t in body.get("tools", ())
    }
    output = (body.get("response_format") or {}).get("json_schema")
    choice = body.get("tool_choice")
    reply = AIMessage(SHRUG)
    if style == "capable":
        options = {name: body.get(name) for name in ("tools", "tool_choice", "response_format")}
        with suppress(CourseError):  # it gave up on a schema, which gets a blank below
            reply = OfflineChatModel().invoke(convert_to_messages(body["messages"]), **options)

    calls = [(call["name"], call["args"]) for call in reply.tool_calls]
    if not calls and choice not in (None, "auto", "none"):
        calls = [(choice["function"]["name"] if isinstance(choice, dict) else [*schemas][-1], None)]
    if calls:
        functions = [{"name": n, "arguments": _valid(args, schemas[n])} for n, args in calls]
        if style == "sloppy":
            functions = [function | {"arguments": "{}"} for function in functions]
        made = [{"id": f"call_{uuid4().hex}", "type": "function", "function": f} for f in functions]
        return {"role": "assistant", "content": None, "tool_calls": made}
    if output:
        value = None if reply.text == SHRUG else json.loads(reply.text)
        return {"role": "assistant", "content": _valid(value, output["schema"])}
    return {"role": "assistant", "content": reply.text}


def _valid(value, schema):
    """The value as JSON if it fits the schema, else the least that does."""
    fits = value is not None and Draft202012Validator(schema).is_valid(value)
    return json.dumps(value if fits else blank(simplify(schema, schema)), ensure_ascii=False)


def _completion(body, message):
    read, written = len(json.dumps(body)) // 4, len(json.dumps(message)) // 4
    finish = "tool_calls" if "tool_calls" in message else "stop"
    return {
        "id": f"chatcmpl-{uuid4().hex}",
        "object": "chat.completion",
        "created": 0,
        "model": body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        },
    }


def _chunks(body, message):
    whole = _completion(body, message)
    frame = whole | {"object": "chat.completion.chunk", "usage": None}
    deltas = [{"role": "assistant", "content": ""}]
    deltas += [{"content": piece} for piece in _pieces(message["content"] or "")]
    for index, call in enumerate(message.get("tool_calls", ())):
        parts = [call | {"function": call["function"] | {"arguments": ""}}]
        parts += [{"function": {"arguments": p}} for p in _pieces(call["function"]["arguments"])]
        deltas += [{"tool_calls": [part | {"index": index}]} for part in parts]
    for delta in [*deltas, {}]:
        finish = None if delta else whole["choices"][0]["finish_reason"]
        yield frame | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
    if (body.get("stream_options") or {}).get("include_usage"):
        yield frame | {"choices": [], "usage": whole["usage"]}


def _pieces(text):
    return [text[start : start + 12] for start in range(0, len(text), 12)]
