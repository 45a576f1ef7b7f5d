"""A learner's project, as the notebook and the checks hold it."""

import ast
import atexit
import re
import tempfile
import textwrap
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from course_utils.errors import CourseError
from course_utils.project.template import (
    Gap,
    answer_lines,
    code_in,
    files,
    gaps,
    is_project,
    source,
    write_project,
)

_running: dict[Path, tuple[dict[str, str], Any, ExitStack]] = {}


@dataclass(frozen=True)
class Project:
    folder: Path

    def __repr__(self) -> str:
        return f"Project({self.folder.name!r})"

    def running(self) -> Any:
        """The project as a server with a scripted model: a `Service` of its `tests/harness.py`.

        It starts again, with an empty database, when the project's code has changed.
        """
        if not is_project(self.folder):
            raise CourseError(f"{self.folder} has no assistant/app.py: was the project moved?")
        code = code_in(self.folder)
        if self.folder in _running:
            started_with, service, _ = _running[self.folder]
            alive = [process.poll() is None for process in service.processes.values()]
            if started_with == code and alive and all(alive):
                return service
            self.stop()
        with ExitStack() as stack:
            scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            try:
                service = stack.enter_context(acceptance("harness").Service(self.folder, scratch))
            except AssertionError as error:
                raise CourseError(
                    f"The service did not start.\n\n{last_error(str(error))}"
                ) from None
            _running[self.folder] = code, service, stack.pop_all()
        return service

    def stop(self) -> None:
        if self.folder in _running:
            _running.pop(self.folder)[2].close()

    def untouched(self, milestone: str) -> list[Gap]:
        """The milestone's gaps whose functions are still as they were given."""
        code, given = code_in(self.folder), files(finished=False)
        return [
            gap
            for gap in gaps(milestone)
            if _function(gap.function, code.get(gap.file, ""))
            == _function(gap.function, given[gap.file])
        ]

    def has_begun(self, milestone: str) -> bool:
        return self.untouched(milestone) != gaps(milestone)

    def show_gaps(self, milestone: str) -> None:
        """Say where a milestone's TODOs are, and which are still as they were given."""
        untouched = self.untouched(milestone)
        for gap in gaps(milestone):
            state = "to do" if gap in untouched else "edited"
            print(f"{state:<7}{self.folder.name}/{gap.file}, in {gap.function}:")
            print(f"{'':<7}{gap.task}")

    def show_answer(self, milestone: str) -> None:
        """Print what the finished project has in a milestone's gaps."""
        for gap in gaps(milestone):
            print(f"# {gap.file}, in {gap.function}\n{textwrap.dedent(gap.answer)}")
        if needed := answer_lines(gaps(milestone)[0].file):
            print("# and further up that file", *needed, sep="\n")


def open_project(name: str | Path, *, finished: bool = False) -> Project:
    """The project in this folder, which is first written if it is not there."""
    folder = Path(name).expanduser().resolve()
    if not is_project(folder):
        write_project(folder, finished=finished)
    return Project(folder)


def _function(name: str, code: str) -> str | None:
    """The syntax of the function with this name, which comments and spacing do not change."""
    try:
        nodes = ast.walk(ast.parse(code))
    except (SyntaxError, ValueError):
        return None
    functions = (it for it in nodes if isinstance(it, ast.FunctionDef | ast.AsyncFunctionDef))
    return next((ast.dump(function) for function in functions if function.name == name), None)


def last_error(log: str) -> str:
    """The last exception in a server's log, with the project's own line, as an indented block."""
    errors = re.findall(r"(?m)^[ |]*((?:\w+\.)*\w*(?:Error|Exception|Exit)\b(?::.*)?)$", log)
    lines = re.findall(r'File ".*[/\\](assistant[/\\].+?)", line (\d+).*\n[ |]*(.*)', log)
    place = [f"{file}, line {number}: {code}" for file, number, code in lines[-1:]]
    return textwrap.indent("\n".join([*errors[-1:], *place]), "    ")


@cache
def acceptance(name: str) -> ModuleType:
    """The course's own copy, so that editing the project's tests changes no outcome."""
    spec: Any = spec_from_file_location(f"acceptance_{name}", source() / "tests" / f"{name}.py")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@atexit.register
def _stop_all() -> None:
    for folder in list(_running):
        Project(folder).stop()
