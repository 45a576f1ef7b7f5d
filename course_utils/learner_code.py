"""Find the learner's own code inside an answer or a traceback."""

import ast
import builtins
import dis
import inspect
import linecache
import site
import sysconfig
import traceback
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType
from typing import Any

LIBRARIES = (
    sysconfig.get_path("stdlib"),
    *site.getsitepackages(),
    site.getusersitepackages(),
    str(Path(__file__).parent),
    "<frozen ",
    "<string>",
)


def is_starter(answers: Sequence[Any], starter: str) -> bool:
    """Whether the answers come from a cell that differs from the starter only in its comments."""
    cells = {
        "".join(linecache.getlines(function.__code__.co_filename))
        for answer in answers
        for function in _own_functions(answer)
    }
    return bool(cells) and all(_syntax(cell) == _syntax(starter) for cell in cells)


def outside_values(answers: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    """The variables that the answers, and the learner's helpers they call, take from outside."""
    waiting = list(answers)
    seen = set()
    while waiting:
        for function in _own_functions(waiting.pop()):
            if function not in seen:
                seen.add(function)
                for name, value in _named_by(function):
                    yield name, value
                    waiting.extend(value if isinstance(value, list | tuple) else [value])


def learner_frame(error: BaseException) -> traceback.FrameSummary | None:
    """The last line of the learner's that ran before the error."""
    frames = traceback.extract_tb(error.__traceback__)
    return next((frame for frame in reversed(frames) if is_learners(frame.filename)), None)


def is_learners(filename: str) -> bool:
    return not filename.startswith(LIBRARIES)


def _own_functions(value: Any, depth: int = 4) -> Iterator[FunctionType]:
    """The learner's functions inside a function, a tool, a middleware or a class."""
    if isinstance(value, FunctionType) and is_learners(value.__code__.co_filename):
        yield value
    elif depth:
        for part in _parts(value):
            yield from _own_functions(part, depth - 1)


def _parts(value: Any) -> list[Any]:
    from langchain.agents.middleware import AgentMiddleware
    from langchain_core.tools import BaseTool

    if isinstance(value, FunctionType):  # a library's wrapper around the learner's function
        return [inner for _, inner in _closure(value)]
    if isinstance(value, MethodType):
        return [value.__func__]
    if isinstance(value, partial):
        return [value.func]
    if isinstance(value, BaseTool):
        return [getattr(value, "func", None), getattr(value, "coroutine", None), type(value)]
    if isinstance(value, AgentMiddleware):
        return [type(value)]
    if inspect.isclass(value):
        return [member for member in vars(value).values() if isinstance(member, FunctionType)]
    return []


def _named_by(function: FunctionType) -> Iterator[tuple[str, Any]]:
    yield from _closure(function)
    for name, parameter in inspect.signature(function).parameters.items():
        yield name, parameter.default
    for name in _global_names(function.__code__):
        yield name, function.__globals__.get(name, getattr(builtins, name, None))


def _closure(function: FunctionType) -> Iterator[tuple[str, Any]]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            yield name, cell.cell_contents
        except ValueError:  # not assigned yet
            continue


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _syntax(source: str) -> str:
    try:
        return ast.dump(ast.parse(source))
    except SyntaxError:  # a cell with IPython's magics
        return source
