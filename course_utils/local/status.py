"""Describe the local model's state, without loading or downloading it."""

from pathlib import Path

from course_utils.errors import CourseError
from course_utils.local.extra import require_extra
from course_utils.local.facts import ask_about
from course_utils.local.limits import chosen_limits, in_bytes
from course_utils.local.source import HubModel, Server, selected_source
from course_utils.pasting import command


def model_command() -> str:
    """The `model` command, for the workspace whose lessons are in the working folder."""
    here = Path.cwd()
    return command("model", *(("--workspace", here.parent) if here.name == "lessons" else ()))


def describe(source: str) -> str:
    """`source` is what follows `local:`. Raises `CourseError` for what would stop the model."""
    chosen = selected_source(source)
    if isinstance(chosen, Server):
        return f"{ask_about(chosen).name} is served at {chosen.url}"
    require_extra()

    from course_utils.local.engine import require_loadable
    from course_utils.local.meeting import meeting_for
    from course_utils.local.shelf import shelf_for

    limits = chosen_limits()
    if isinstance(chosen, HubModel):
        if not (path := shelf_for(chosen).find(chosen)):
            raise CourseError(f"{chosen.repo} is not downloaded yet: run `{model_command()}`.")
        chosen = path
    if meeting_for(chosen).has_server():
        return f"{chosen} is loaded"
    require_loadable(chosen, limits)
    return f"{chosen} ({in_bytes(chosen.stat().st_size)}) is ready to load"
