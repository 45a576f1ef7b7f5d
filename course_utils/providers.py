"""Keep the released `build_live` working. The course itself builds its models in `live`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from course_utils.errors import CourseError
from course_utils.live.access import ollama_access, openai_access
from course_utils.live.providers import split_choice

Model = TypeVar("Model")


def build_live(
    name: str,
    value: str,
    init: Callable[..., Model],
    *,
    local: Iterable[str],
    openai: Mapping[str, Any],
) -> Model:
    """Call `init` for the `provider:model` that the setting `name` asks for.

    `local` are the setting's other valid values, and `openai` adds to that provider's arguments.
    """
    provider, model = split_choice(value)
    if not provider or not model:
        choices = ", ".join([*local, "PROVIDER:MODEL"])
        raise CourseError(f"{name}={value!r} is not understood: use one of {choices}.")
    if provider == "openai":
        access = openai_access()
        return init(f"openai:{model}", api_key=access.key, base_url=access.url, **openai)
    if provider == "ollama":
        return init(f"ollama:{model}", base_url=ollama_access().url)
    return init(f"{provider}:{model}")
