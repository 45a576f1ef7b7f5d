"""Use a Jupyter server over HTTP as a browser does: cookies, kernels and terminals."""

import json
import re
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import httpx
import websocket

PATIENCE = 180  # seconds; nothing waits this long unless it is broken
HUB = "http://127.0.0.1:8000"


def eventually(condition: Callable[[], object], seconds: float = PATIENCE) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if condition():
                return
        time.sleep(0.2)
    raise TimeoutError(f"Still not so after {seconds} seconds.")


def client(address: str, **options) -> httpx.Client:
    return httpx.Client(
        base_url=address, follow_redirects=True, timeout=PATIENCE, trust_env=False, **options
    )


@dataclass(frozen=True)
class Visitor:
    web: httpx.Client
    prefix: str = ""  # of their server

    def ask(self, method: str, path: str, **options) -> httpx.Response:
        """A path is the hub's if it starts with a slash, and else their server's."""
        path = path if path.startswith("/") else f"{self.prefix}/{path}"
        jar = self.web.cookies.jar
        xsrf = [each.value for each in jar if each.name == "_xsrf" and path.startswith(each.path)]
        return self.web.request(method, path, headers={"X-XSRFToken": "".join(xsrf)}, **options)

    def landing(self) -> str:
        """Where the front page leads, once their server is up."""
        eventually(lambda: self.web.get("/").url.path.startswith(f"{self.prefix}/lab"))
        url = self.web.get("/").url
        return url.path.removeprefix(self.prefix) + (f"#{url.fragment}" if url.fragment else "")

    def terminal(self) -> websocket.WebSocket:
        name = self.ask("POST", "api/terminals").raise_for_status().json()["name"]
        return self._connect(f"terminals/websocket/{name}")

    def kernel(self, notebook: str) -> websocket.WebSocket:
        session = {"path": notebook, "type": "notebook", "kernel": {"name": "python3"}}
        started = self.ask("POST", "api/sessions", json=session).raise_for_status().json()
        return self._connect(f"api/kernels/{started['kernel']['id']}/channels")

    def _connect(self, path: str) -> websocket.WebSocket:
        request = self.web.build_request("GET", f"{self.prefix}/{path}")
        names = [name for name in ("Cookie", "Authorization") if name in request.headers]
        return websocket.create_connection(
            str(request.url.copy_with(scheme="ws")),
            header={name: request.headers[name] for name in names},
            timeout=PATIENCE,
            http_no_proxy=["*"],
        )


def log_in(name: str, password: str) -> Visitor:
    """Raises `HTTPStatusError` if the hub refuses."""
    web = client(HUB)
    web.get("/hub/login")
    form = {"username": name, "password": password, "_xsrf": web.cookies["_xsrf"]}
    web.post("/hub/login", data=form).raise_for_status()
    return Visitor(web, f"/user/{name}")


def type_in(terminal: websocket.WebSocket, line: str) -> str:
    """All that the terminal shows until the command has ended."""
    terminal.send(json.dumps(["stdin", f"{line}; echo THE''END\r"]))
    shown = ""
    while "THEEND" not in shown:
        kind, text = _receive(terminal)[:2]
        shown += text if kind == "stdout" else ""
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\r", "", shown)


def execute(kernel: websocket.WebSocket, code: str) -> dict:
    header = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "version": "5.3"}
    request = {"header": header, "content": {"code": code, "silent": False}, "channel": "shell"}
    kernel.send(json.dumps(request | {"parent_header": {}, "metadata": {}}))
    while (reply := _receive(kernel))["msg_type"] != "execute_reply":
        pass
    return reply["content"]


def _receive(connection: websocket.WebSocket):
    if not (message := connection.recv()):
        raise ConnectionError("The server closed the connection.")
    return json.loads(message)
