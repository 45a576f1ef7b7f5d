"""Judge each setting's value as the lessons would, with no network, whichever model is selected."""

import os
from collections.abc import Callable, Iterator
from functools import partial

from course_utils.errors import CourseError
from course_utils.live import options
from course_utils.live.access import ollama_url, require_address, require_key
from course_utils.local import limits
from course_utils.local.source import class_server, folder_of_setting
from course_utils.settings import ENVIRONMENT, find_env_file, read_entries, setting

SECRET_BYTES = 32  # what the service demands


def _folder(value: str) -> None:
    folder = folder_of_setting("COURSE_LOCAL_FOLDER") / os.path.expanduser(value)
    nearest = next((each for each in (folder, *folder.parents) if os.path.lexists(each)), folder)
    if not os.path.isdir(nearest):
        raise CourseError(f"COURSE_LOCAL_FOLDER needs a folder, and {nearest} is not one.")
    if nearest != folder and not os.access(nearest, os.W_OK):
        raise CourseError(f"COURSE_LOCAL_FOLDER cannot be made in {nearest}: name another folder.")


def _database(value: str, *, name: str) -> None:
    from course_utils.stores.opening import check_server_url

    try:
        check_server_url(value, "redis" if name == "REDIS_URL" else "postgres")
    except CourseError as error:
        raise CourseError(f"{name} would stop lesson 08. {error}") from None


def _secret(value: str) -> None:
    if len(os.fsencode(value)) < SECRET_BYTES:
        raise CourseError(f"SERVICE_SECRET must have at least {SECRET_BYTES} characters.")


# The chat model and the embeddings have examinations of their own.
JUDGES: dict[str, Callable[[str], object]] = {
    "COURSE_MODEL_OPTIONS": lambda _: options.model_options(),
    "COURSE_STRUCTURED_OUTPUT": options.structured_output_method,
    "COURSE_TIMEOUT": lambda _: options.time_limit(self_run=False),
    "COURSE_MAX_STEPS": lambda _: options.step_limit(),
    "COURSE_LOCAL_THREADS": lambda _: limits.chosen_threads(),
    "COURSE_LOCAL_CONTEXT": lambda _: limits.chosen_context(),
    "COURSE_LOCAL_FOLDER": _folder,
    "COURSE_LOCAL_SERVER": class_server,
    "OLLAMA_HOST": lambda value: require_address(ollama_url(value), "OLLAMA_HOST"),
    "SERVICE_SECRET": _secret,
    **{
        name: partial(require_address, setting=name)
        for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE", "HF_ENDPOINT")
    },
    **{
        name: partial(require_key, setting=name)
        for name in ("OPENAI_API_KEY", "OLLAMA_API_KEY", "HF_TOKEN")
    },
    **{name: partial(_database, name=name) for name in ("POSTGRES_URL", "REDIS_URL")},
}


def bad_values() -> Iterator[CourseError]:
    for name, judge in JUDGES.items():
        if (value := setting(name)) is None:
            continue
        try:
            if "${" in value and name != "COURSE_MODEL_OPTIONS":
                raise CourseError(f"{name} holds a ${{…}}, which is not filled in: write it out.")
            judge(value)
        except CourseError as error:
            yield CourseError(f"{error} {where_set(name)}")


def where_set(name: str) -> str:
    """A sentence that says where a setting comes from."""
    if not os.environ.get(name, "").strip() and (path := find_env_file()):
        for entry in reversed(read_entries(path)):
            if entry.name == name and entry.value:
                return f"{name} is on line {entry.line} of {path}."
    return f"{name} is set in {ENVIRONMENT}."
