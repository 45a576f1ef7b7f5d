"""Give JupyterLab's terminals the user's own shell, with the course's commands first on PATH.

Inheriting PATH is not enough, since start-up files may replace it, as Debian's /etc/profile does.
So each shell reads its usual files, and then one of ours.
"""

import os
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jupyter_server_terminals.terminalmanager import TerminalManager

START_UP = Path(__file__).with_name("jupyter") / "shells"
LOGIN = {"-l", "--login"}


class CourseTerminals(TerminalManager):
    def new_terminal(self, **options: Any) -> Any:
        if os.name != "nt":  # Windows has no login shells, and PowerShell keeps the PATH it gets
            command, variables = with_course_path(self.shell_command)
            extra = variables | options.get("extra_env", {})
            options = {"shell_command": command} | options | {"extra_env": extra}
        return super().new_terminal(**options)


def with_course_path(command: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The command to run in place of a shell's, and the variables to add for it."""
    shell, *options = command
    if not set(options) <= LOGIN:  # someone chose this command, and it may not be a shell at all
        return list(command), {}
    programs = {"_COURSE_PROGRAMS": sysconfig.get_path("scripts")}
    login = {"_COURSE_LOGIN": "yes" if options else ""}
    match Path(shell).name:
        case "bash":
            return [shell, "--rcfile", str(START_UP / "posix.sh")], programs | login
        case "sh" | "dash" | "ash" | "ksh" | "mksh":
            return [shell], programs | login | _standing_in("ENV", START_UP / "posix.sh")
        case "zsh":
            return list(command), programs | _standing_in("ZDOTDIR", START_UP / "zsh")
        case "fish":
            last = "set -gx PATH $_COURSE_PROGRAMS $PATH; set -e _COURSE_PROGRAMS"
            return [*command, "--init-command", last], programs
        case _:  # not as a login shell, so that it keeps the server's PATH
            return [shell], {}


def _standing_in(name: str, ours: Path) -> dict[str, str]:
    return {name: str(ours), f"_COURSE_{name}": os.environ.get(name, "")}
