"""The commands that select a local model, copy it for a room and serve it to a class."""

import os
import shutil
from contextlib import chdir
from pathlib import Path

from course_utils.cli.terminal import say
from course_utils.errors import CourseError
from course_utils.local.env_file import write_setting
from course_utils.local.extra import require_extra
from course_utils.local.limits import chosen_limits
from course_utils.local.source import folder_of_setting, parse_source
from course_utils.pasting import NAME, shell_line, unset
from course_utils.settings import find_env_file, read_env_file, setting

SETTING = "COURSE_MODEL"


def select(typed: str | None, workspace: Path) -> None:
    """Write the setting only once the model has answered."""
    from course_utils.local.chat import local_chat_model

    here = Path.cwd()
    with chdir(workspace / "lessons"):  # to see the settings that the notebooks see
        source = _source(typed, here)
        env_file = find_env_file() or workspace / ".env"
        before = read_env_file(env_file).get(SETTING) if env_file.exists() else None
        model = local_chat_model(source)
    reply = model.invoke("Say hello.", max_tokens=40).text.strip()
    if not reply:
        raise CourseError(f"{model.facts.name} loaded but said nothing: use an instruct model.")
    say(f"{model.facts.name} answers: {reply}")
    if not model.facts.calls_tools:
        say("It cannot call tools, which most lessons need.", style="yellow")
    value = f"local:{source}".removesuffix(":")
    write_setting(env_file, SETTING, value)
    replaced = f", in place of {before}" if before and before != value else ""
    say(f"{SETTING}={value} is in {env_file}{replaced}")
    if (exported := os.environ.get(SETTING, "").strip()) and exported != value:
        cure = f"run `{unset(SETTING)}`, and start JupyterLab again"
        say(f"Your shell's {SETTING}={exported} comes first: {cure}.", style="yellow")
    say("In an open notebook, run the cell with get_chat_model() again.")


def copy_to(typed: str | None, folder: Path, here: Path) -> None:
    """Relative paths start from `here`, where they were typed."""
    from_path = _file(typed, here)
    target = here / folder.expanduser() / from_path.name
    draft = target.with_name(f"{target.name}.part")
    say(f"Copying to {target}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            shutil.copyfile(from_path, draft).replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CourseError(
            f"{target} cannot be written ({error.strerror}): fix that, or name another folder."
        ) from None
    # For other machines, so it holds no path of this one.
    line = shell_line("model", target.name)
    say("Each learner copies it into the course's folder, and there runs (on Windows, with py):")
    say(f"  python3 course.py --extra local {line}")
    say(f"or, in an activated environment:\n  {NAME} {line}")


def serve(typed: str | None, port: int, here: Path) -> None:
    limits, path = chosen_limits(), _file(typed, here)

    from course_utils.local.serving import serve_class

    serve_class(path, limits, port, say)


def _file(typed: str | None, here: Path) -> Path:
    require_extra()

    from course_utils.local.shelf import model_file
    from course_utils.local.weights import inspect_weights

    text = _source(typed, here)
    path = model_file(parse_source(text, folder_of_setting(SETTING)))
    inspect_weights(path)
    return path


def _source(typed: str | None, here: Path) -> str:
    """What follows `local:`. With nothing typed, a local model that is selected stays so."""
    text = (setting(SETTING) or "" if typed is None else typed).strip()
    provider, _, rest = text.partition(":")
    if provider.strip().lower() == "local":
        text = rest.strip()
    elif typed is None:
        return ""
    source = parse_source(text, here) if typed else None
    return str(source) if isinstance(source, Path) else text
