"""Tell what follows `local:` in the setting: a file, a model on the hub or a class's server."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from course_utils.errors import CourseError
from course_utils.settings import find_env_file, setting

SERVER_SETTING = "COURSE_LOCAL_SERVER"
HUB_NAME = re.compile(
    r"""(?:(?:https?://)?(?:huggingface|hf)\.co/)?
    (?P<repo>\w[\w.-]*/\w[\w.-]*)
    (?:/(?:(?:blob|resolve)/main/)?(?P<file>[^?\\]+\.gguf)(?:\?.*)?
      |:(?P<quantisation>[\w.-]+)
      |/?(?:tree/main/?)?)""",
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class HubModel:
    repo: str
    wanted: str = ""  # a file's name, a quantisation such as Q8_0, or nothing for the usual one


@dataclass(frozen=True)
class Server:
    url: str
    key: str = field(repr=False)


DEFAULT = HubModel("ibm-granite/granite-4.0-micro-GGUF", "granite-4.0-micro-Q4_K_M.gguf")


def selected_source(text: str) -> Path | HubModel | Server:
    """Where a class has a server, plain `local` is that server and downloads nothing."""
    if not text.strip() and (address := setting(SERVER_SETTING)):
        return class_server(address)
    return parse_source(text, folder_of_setting("COURSE_MODEL"))


def class_server(address: str) -> Server:
    if found := re.fullmatch(r"(https?://)([\w-]+)@([\w.-]+(?::\d+)?)/?", address, re.ASCII):
        return Server(found[1] + found[3], key=found[2])
    # The value stays out of the message, because it holds a key.
    raise CourseError(
        f"{SERVER_SETTING} is not of the form http://KEY@127.0.0.1:PORT: "
        "copy the line that your instructor's serve-model command prints."
    )


def folder_of_setting(name: str) -> Path:
    """Where a relative path starts: beside the `.env` that holds it, wherever the notebook is."""
    env_file = None if os.environ.get(name, "").strip() else find_env_file()
    return env_file.parent if env_file else Path.cwd()


def parse_source(text: str, folder: Path) -> Path | HubModel:
    """A relative path starts from `folder`."""
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":  # as "Copy as path" gives it
        text = text[1:-1]
    if not text:
        return DEFAULT
    if re.search(r"[\x00-\x1f]", text):
        raise CourseError(
            f"The path {text!r} has lost a backslash to double quotes: "
            "remove the quotes in .env, or write / for each backslash."
        )
    path = folder / os.path.expanduser(text)
    is_file_name = text.lower().endswith(".gguf")
    named = HUB_NAME.fullmatch(text)
    if (
        named
        and not os.path.exists(path.parent if is_file_name else path)
        and (named["file"] or not is_file_name)
    ):
        return HubModel(named["repo"], unquote(named["file"] or named["quantisation"] or ""))
    if (is_file_name and "://" not in text) or os.path.exists(path):
        return Path(os.path.abspath(path))
    raise CourseError(
        f"{text!r} is neither a file nor a repository on Hugging Face: "
        "give the path of a .gguf file, OWNER/REPO or OWNER/REPO/FILE.gguf."
    )
