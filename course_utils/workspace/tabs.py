"""Keep a running JupyterLab from losing work, or passing a starter, when a notebook is replaced.

An open tab may hold edits that are in no file, and its kernel still knows the old answers.
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from course_utils.errors import CourseError

ASK_SECONDS, STOP_SECONDS = 3, 20
CLOSING_SECONDS = 1  # a tab that was closed a moment ago is still disconnecting
NO_ANSWER = (OSError, HTTPException, ValueError, KeyError, TypeError)


class StillOpen(CourseError):
    """A notebook cannot be replaced yet."""


@dataclass(frozen=True)
class Server:
    url: str
    root: Path
    token: str = field(repr=False)

    def ask(self, path: str, method: str = "GET", seconds: float = ASK_SECONDS) -> Any:
        headers = {"Authorization": f"token {self.token}"}
        request = Request(f"{self.url}api/{path}", headers=headers, method=method)
        with build_opener(ProxyHandler({})).open(request, timeout=seconds) as reply:
            return json.loads(reply.read() or b"null")


@dataclass(frozen=True)
class Session:
    server: Server
    id: str
    notebook: Path
    is_open: bool  # a session and its kernel outlive the tab


class Tabs:
    """The user's own Jupyter servers that can show the workspace, asked through their REST API."""

    def __init__(self, workspace: Path) -> None:
        self._servers = list(_servers(workspace))

    @contextmanager
    def closed(self, *paths: Path) -> Iterator[None]:
        """Refuse if one of these is open. Afterwards, shut down the kernels that they left."""
        sessions = self._sessions(paths)
        if any(session.is_open for session in sessions):
            time.sleep(CLOSING_SECONDS)
            sessions = self._sessions(paths)
        for session in sessions:
            if session.is_open:
                name = "/".join(session.notebook.parts[-2:])
                raise StillOpen(f"{name} is open in JupyterLab, so it was left as it is.")
        yield
        for session in sessions:
            with suppress(*NO_ANSWER):
                session.server.ask(f"sessions/{session.id}", "DELETE", STOP_SECONDS)

    def _sessions(self, paths: tuple[Path, ...]) -> list[Session]:
        wanted = {path.resolve() for path in paths if path.suffix == ".ipynb"}
        found = []
        for server in list(self._servers) if wanted else []:
            try:
                for each in server.ask("sessions"):
                    notebook = (server.root / each["path"]).resolve()
                    is_open = bool((each["kernel"] or {}).get("connections"))
                    found.append(Session(server, each["id"], notebook, is_open))
            except NO_ANSWER:
                self._servers.remove(server)  # so that it costs one wait, not one for each lesson
        return [session for session in found if session.notebook in wanted]


def _servers(workspace: Path) -> Iterator[Server]:
    from jupyter_server.serverapp import list_running_servers

    with suppress(*NO_ANSWER):
        for info in list_running_servers():
            root = Path(info["root_dir"]).resolve()
            if workspace.is_relative_to(root) or root.is_relative_to(workspace):
                yield Server(info["url"], root, info["token"])
