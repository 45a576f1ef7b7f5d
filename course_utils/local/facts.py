"""Ask a running server what its model is and what it can do."""

from dataclasses import dataclass

import httpx

from course_utils.errors import CourseError
from course_utils.local.source import SERVER_SETTING, Server

SECONDS = 30
ASK_INSTRUCTOR = "ask your instructor whether their serve-model command is running"


@dataclass(frozen=True)
class Facts:
    name: str
    context: int
    calls_tools: bool


def ask_about(server: Server) -> Facts:
    try:
        reply = httpx.get(
            f"{server.url}/props",
            headers={"Authorization": f"Bearer {server.key}"},
            timeout=SECONDS,
            trust_env=False,  # a proxy cannot reach this machine's loopback
        )
        if reply.status_code != httpx.codes.UNAUTHORIZED:
            props = reply.raise_for_status().json()
            return Facts(
                name=props["model_alias"],
                context=props["default_generation_settings"]["n_ctx"],
                calls_tools=props["chat_template_caps"]["supports_tools"],
            )
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError):
        raise CourseError(
            f"No model is answering at {server.url}: try again, or in a class {ASK_INSTRUCTOR}."
        ) from None
    raise CourseError(f"{server.url} refused the key in {SERVER_SETTING}: ask for the current one.")
