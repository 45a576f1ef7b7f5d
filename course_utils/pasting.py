"""Write commands so that they can be pasted as they are, in any folder."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from course_utils.sealing import is_sealed

NAME = "memory-course"
WINDOWS = os.name == "nt"
# uv and Jupyter add the environment to the PATH of what they run, not to the user's own shell.
LENDERS = ("UV", "UV_RUN_RECURSION_DEPTH", "JPY_PARENT_PID")


def command(*words: str | Path) -> str:
    """`memory-course` and its arguments, as the user's shell needs them typed."""
    return shell_line(*_program(), *words)


def shell_line(*words: str | Path) -> str:
    """Any program and its arguments. A `Path` is made absolute, and a string stays as it is."""
    line = " ".join(map(_quoted, words))
    return f"& {line}" if WINDOWS and line[0] in "'\"" else line


def in_folder(folder: Path, line: str) -> str:
    return one_after_another(shell_line("cd", folder), line)


def one_after_another(*lines: str) -> str:
    return ("; " if WINDOWS else " && ").join(lines)  # Windows PowerShell has no &&


def with_variable(name: str, value: str, line: str) -> str:
    if WINDOWS:
        return f"$env:{name}={_literal(value)}; {line}"
    return f"{name}={_quoted(value)} {line}"


def unset(name: str) -> str:
    return f"Remove-Item Env:{name}" if WINDOWS else f"unset {name}"


def _program() -> list[str]:
    """The bare name only if the user's shell will find this installation by it."""
    if is_sealed():  # its output may be saved in a notebook
        return [NAME]
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    scripts = [sysconfig.get_path("scripts", scheme) for scheme in schemes]
    own = shutil.which(NAME, path=os.pathsep.join(scripts))
    if own is None:
        return [sys.executable, "-P", "-c", "from course_utils.cli import app; app()"]
    found = shutil.which(NAME)
    lent = any(name in os.environ for name in LENDERS)
    if found and not lent and os.path.isabs(found) and os.path.samefile(found, own):
        return [NAME]
    return [own]


def _quoted(word: str | Path) -> str:
    text = str(word.expanduser().absolute()) if isinstance(word, Path) else word
    if WINDOWS:
        if re.fullmatch(r"[\w.:\\/=-]+", text):
            return text
        # Double quotes suit cmd too, where PowerShell would expand nothing in them.
        return _literal(text) if re.search(r'[$`"“”„]|\\$|^$', text) else f'"{text}"'
    if text.isprintable():
        return shlex.quote(text)
    # A no-break space, say, would not survive being printed and copied.
    return "$'{}'".format("".join(map(_escaped, text)))


def _escaped(character: str) -> str:
    if character.isprintable() and character not in "\\'!":
        return character
    return "".join(f"\\{byte:03o}" for byte in os.fsencode(character))


def _literal(text: str) -> str:
    """PowerShell takes a curly quote for a straight one."""
    return "'{}'".format(re.sub("['‘’‚‛]", r"\g<0>\g<0>", text))
