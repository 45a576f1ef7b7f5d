"""Find a learner's files that Python would import in place of a library, without running them."""

import inspect
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import invalidate_caches, metadata
from importlib.machinery import FrozenImporter, ModuleSpec, PathFinder
from pathlib import Path

from packaging.utils import canonicalize_name

from course_utils.installing import DISTRIBUTION, requirements

LESSON_EXTRAS = ("", "local", "minilm", "multilingual", "postgres", "redis")
# A running kernel looks in the standard library before its own folder. A kernel that is starting
# does not, and nor do the processes that lessons 06 and 08 start, which import this much.
LOADED_BY_A_NEW_PROCESS = """
import sys
early = set(sys.modules)
try:
    import runpy, ipykernel_launcher, course_utils.analyst.server, course_utils.models.offline
    import course_utils.stores.sqlite, langchain.agents, langgraph.checkpoint.sqlite
finally:
    print(*set(sys.modules) - early)
"""


def shadows(folder: Path) -> Iterator[tuple[Path, str]]:
    """Each file or folder there that hides a module from the lessons, and that module's name."""
    invalidate_caches()
    elsewhere = [entry for entry in sys.path if Path(entry).resolve() != folder.resolve()]
    for path, module in _found_first(folder, elsewhere):
        if _is_used(module.partition(".")[0]):
            yield path, module


def _found_first(folder: Path, elsewhere: list[str]) -> Iterator[tuple[Path, str]]:
    for name in sorted({inspect.getmodulename(each) or each for each in os.listdir(folder)}):
        if not name.isidentifier():
            continue
        own, real = _spec(name, [str(folder)]), _spec(name, elsewhere)
        if own is None or real is None:
            continue
        if own.origin:
            yield folder / name if own.submodule_search_locations else Path(own.origin), name
        elif not real.origin:
            # Neither has an __init__.py, so the two merge, as with `langgraph`.
            inside = list(real.submodule_search_locations or ())
            for path, module in _found_first(folder / name, inside):
                yield path, f"{name}.{module}"


def _spec(name: str, folders: Iterable[str]) -> ModuleSpec | None:
    return PathFinder.find_spec(name, list(folders))


def _is_used(name: str) -> bool:
    if name in sys.builtin_module_names or FrozenImporter.find_spec(name):
        return False  # these come before any folder
    if name in sys.stdlib_module_names:
        return name in _loaded_by_a_new_process()
    return name in _libraries()


@cache
def _loaded_by_a_new_process() -> list[str]:
    asking = [sys.executable, "-P", "-c", LOADED_BY_A_NEW_PROCESS]
    return subprocess.run(asking, capture_output=True, text=True, errors="replace").stdout.split()


@cache
def _libraries() -> set[str]:
    """The names that the course and all that it depends on are imported by."""
    waiting, seen = {(DISTRIBUTION, extra) for extra in LESSON_EXTRAS}, set()
    while waiting:
        seen.add(wanted := waiting.pop())
        try:
            needs = requirements(*wanted)
        except metadata.PackageNotFoundError:
            continue
        for need in needs:
            waiting |= {(canonicalize_name(need.name), each) for each in ("", *need.extras)} - seen
    needed = {name for name, _ in seen}
    return {"course_utils"} | {
        module
        for module, owners in metadata.packages_distributions().items()
        if needed.intersection(map(canonicalize_name, owners))
    }
