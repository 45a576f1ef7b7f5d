"""Write tests/released/interface.json: what a program could use of the first release.

Run it in a clone with history, as `python scripts/list_released_interface.py`.
"""

import ast
import inspect
import json
import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from enum import EnumType
from importlib import import_module
from inspect import Parameter, Signature
from pathlib import Path
from typing import Any

import typer
from pydantic import BaseModel

from drivers.release import FIXTURES, first_release

PAGES = ("README.md", "docs/*.md", "solutions/source/*.py", "hub/*.py")
# The manual speaks of their classes without a path: what a check raises, and what it returns.
IMPLIED = {"course_utils.checking.spec", "course_utils.checking.outcome"}


def main() -> None:
    with first_release() as tree:
        import course_utils

        files = {module_name(path, tree): path for path in tree.glob("course_utils/**/*.py")}
        modules = {name: defined_in(files[name]) for name in sorted(files)}
        promised = {"course_utils": dir(course_utils)} | {
            name: modules[name] for name in sorted(named_modules(tree) & set(modules))
        }
        listing = {
            "calls": {
                module: [line for name in names for line in describe(module, name)]
                for module, names in promised.items()
                if names
            },
            "commands": commands(),
            "settings": settings(tree),
            "modules": list(modules),
        }
    text = json.dumps(listing, indent=1)
    (FIXTURES / "interface.json").write_text(text + "\n", encoding="utf-8")


def module_name(path: Path, tree: Path) -> str:
    return ".".join(path.relative_to(tree).with_suffix("").parts).removesuffix(".__init__")


def defined_in(path: Path) -> list[str]:
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    nodes = ast.parse(path.read_bytes()).body
    return [node.name for node in nodes if isinstance(node, kinds) and node.name[0] != "_"]


def text_of(tree: Path, *patterns: str) -> str:
    paths = (path for pattern in patterns for path in tree.glob(pattern))
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def named_modules(tree: Path) -> set[str]:
    """Each path that a page names, and the same without its last part: a function, or `py`."""
    paths = re.findall(r"course_utils(?:[./]\w+)+", text_of(tree, *PAGES))
    dotted = {path.replace("/", ".") for path in paths}
    return (dotted | {name.rpartition(".")[0] for name in dotted} | IMPLIED) - {"course_utils"}


def describe(module: str, name: str) -> Iterator[str]:
    """A line for the name. A class has one more for each method, property or member of its own."""
    value = getattr(import_module(module), name)
    yield line(name, value)
    if inspect.isclass(value):
        members = {member for base in own_classes(value) for member in vars(base)}
        members -= {field.name for field in fields(value)} if is_dataclass(value) else set()
        for member in sorted(each for each in members if not each.startswith(("_", "model_"))):
            yield line(f"{name}.{member}", getattr(value, member))


def own_classes(kind: type) -> list[type]:
    return [base for base in kind.__mro__ if base.__module__.startswith("course_utils")]


def line(name: str, value: Any) -> str:
    """`name(a, b=...)`, or the name alone if it has no parameters to read."""
    if isinstance(value, EnumType):  # its signature is Python's, and differs between versions
        return name
    try:
        parameters = list(inspect.signature(value).parameters.values())
    except (TypeError, ValueError):
        return name
    if inspect.isclass(value) and issubclass(value, BaseModel):  # LangChain's fields are its own
        own = {field for base in own_classes(value) for field in inspect.get_annotations(base)}
        parameters = [each for each in parameters if each.name in own]
    bare = [
        Parameter(each.name, each.kind, default=each.empty if each.default is each.empty else ...)
        for each in parameters
    ]
    call = name + str(Signature(bare)).replace("=Ellipsis", "=...")
    return f"async {call}" if inspect.iscoroutinefunction(value) else call


def commands() -> dict[str, list[str]]:
    """Each command's words as in a usage line."""
    from course_utils.cli import app

    group: Any = typer.main.get_command(app)
    return {
        name: [word for parameter in command.params for word in usage(parameter)]
        for name, command in group.commands.items()
    }


def usage(parameter: Any) -> list[str]:
    if parameter.param_type_name == "argument":
        word = parameter.name.upper() + "..." * (parameter.nargs == -1)
        return [word if parameter.required else f"[{word}]"]
    flags = [*parameter.opts, *parameter.secondary_opts]
    return [f"[{flag}]" if parameter.is_flag else f"[{flag} VALUE]" for flag in flags]


def settings(tree: Path) -> list[str]:
    code = text_of(tree, "course_utils/**/*.py", "solutions/source/*.py")
    read = re.findall(r'\bsetting\("([A-Z_]+)"\)', code)
    return sorted({*read, *re.findall(r"MEMORY_COURSE_[A-Z_]+", text_of(tree, *PAGES))})


if __name__ == "__main__":
    main()
