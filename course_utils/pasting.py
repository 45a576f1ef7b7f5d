"""Write the course's commands so that they can be pasted as they are."""

import os
import re
import shlex
import shutil
import sysconfig
from pathlib import Path

NAME = "memory-course"


def command(*words: str | Path) -> str:
    """`memory-course` and its arguments, as the user's shell needs them typed."""
    if os.name == "nt":
        line = " ".join(_for_powershell(str(word)) for word in (_program(), *words))
        return f"& {line}" if line.startswith("'") else line
    return shlex.join(map(str, (_program(), *words)))


def _program() -> str:
    """The bare name only if the user's shell will find this installation by it."""
    own = shutil.which(NAME, path=sysconfig.get_path("scripts"))
    # `uv run` adds the environment to PATH for one command, not for the shell that typed it.
    lent = "UV_RUN_RECURSION_DEPTH" in os.environ
    return NAME if own is None or (own == shutil.which(NAME) and not lent) else own


def _for_powershell(word: str) -> str:
    return word if re.fullmatch(r"[\w.:\\/=-]+", word) else "'{}'".format(word.replace("'", "''"))
