"""Look for what would stop the lessons from running here, and name the cure.

Libraries are imported inside the examinations, so that a broken one is a finding and not a crash.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from importlib import import_module, metadata
from pathlib import Path

from course_utils.catalog import lessons, material
from course_utils.doctor.findings import Caution, Examination, Finding, findings
from course_utils.errors import CourseError
from course_utils.installing import install_command, named, pins
from course_utils.pasting import command
from course_utils.workspace.layout import DEFAULT

LIBRARIES = (
    "langchain.agents",
    "langgraph.store.sqlite",
    "fastmcp",
    "jupyterlab.labapp",
    "ipykernel",
    "ipywidgets",
    "matplotlib",
)
SEARCH_PACKAGES = ("sqlite-vec", "wordllama")
MOST_FAULTS_SHOWN, MOST_PINS_IN_A_COMMAND = 5, 20
SAVE_TOOL = {
    "name": "save_city",
    "description": "Save the city where the user lives.",
    "parameters": {"type": "object", "properties": {"city": {"type": "string"}}},
}


def examine(*, call: bool = False, workspace: Path | None = None) -> Iterator[Finding]:
    """Examine from the workspace's lessons, or else from here.

    With `call`, each real model that is selected gets one request.
    """
    here = Path.cwd()
    examinations: dict[str, Examination] = {
        "Python": python,
        "Workspace": lambda: str(workspace or f"none yet: `{_start(workspace)}` makes one"),
        "Versions": versions,
        "Your files": lambda: own_files(workspace),
        "Libraries": libraries,
        "Lessons": notebooks,
        "Kernel": lambda: kernel(workspace),
        "Settings": lambda: settings(workspace, here),
        "Tracing": tracing,
        "Vector search": vector_search,
        "Chat model": lambda: chat_model(call, workspace),
        "Embeddings": lambda: embeddings(call, workspace),
    }
    for subject, examination in examinations.items():
        with chdir(workspace / "lessons" if workspace else here):
            found = list(findings(subject, examination))
        yield from found


def python() -> str:
    return f"{sys.version.split()[0]} at {sys.executable}"


def versions() -> str:
    missing, drifted = [], {}
    for pin in pins():
        try:
            found = metadata.version(pin.name)
        except metadata.PackageNotFoundError:
            missing.append(pin)
            continue
        if not pin.specifier.contains(found, prereleases=True):
            drifted[pin] = f"{pin.name} is {found}, not {str(pin.specifier).lstrip('=')}"
    if not missing and not drifted:
        return f"all {len(pins())} packages are the tested ones"
    faults = [*(f"{pin.name} is not installed" for pin in missing), *drifted.values()]
    cure = f"run `{install_command(*missing, *drifted)}`"
    if len(faults) > MOST_PINS_IN_A_COMMAND:
        cure = "install the course again, as you did at first"
    if len(faults) > MOST_FAULTS_SHOWN + 1:
        faults[MOST_FAULTS_SHOWN:] = [f"and {len(faults) - MOST_FAULTS_SHOWN} more differ"]
    # Other versions of the libraries may do without a package that the course does not import.
    level = CourseError if named(missing) else Caution
    raise level(f"{'; '.join(faults)}. For the tested versions, {cure}.")


def own_files(workspace: Path | None) -> Iterator[str | CourseError]:
    from course_utils.doctor.shadows import shadows

    if workspace:
        folders = [workspace / "lessons", workspace / "solutions"]
    else:
        folders = [Path.cwd()] if any(Path.cwd().glob("*.ipynb")) else []
    hiding = [each for folder in folders if folder.is_dir() for each in shadows(folder)]
    for path, module in hiding:
        yield CourseError(
            f"{path} hides the library {module} from the lessons: rename it, "
            f"say to my_{path.name}, and restart the kernel."
        )
    if not hiding:
        yield "none hides a library"


def libraries() -> str:
    for name in LIBRARIES:
        import_module(name)
    return "LangChain, LangGraph, MCP and Jupyter import"


def notebooks() -> str:
    if not lessons():
        raise CourseError(
            f"There are no lessons in {material()}: get a fresh copy of the course and install it."
        )
    return f"{len(lessons())} in {material()}"


def kernel(workspace: Path | None = None) -> str:
    from jupyter_client.kernelspec import KernelSpecManager

    spec = KernelSpecManager().get_kernel_spec("python3")
    program = spec.argv[0]
    # Jupyter runs these names on its own Python. Links are not followed: environments share one.
    own = program in ("python", "python3", "python{}.{}".format(*sys.version_info))
    folder = Path(shutil.which(program) or program).parent.resolve()
    if not own and folder != Path(sys.executable).parent.resolve():
        raise Caution(
            f"Jupyter's python3 kernel ({spec.resource_dir}) runs {program}, which may not have "
            f"the course. Open the lessons with `{_start(workspace)}`, or choose the "
            f"kernel {sys.executable} in your editor."
        )
    return "Jupyter's python3 kernel is this Python. In another editor, choose it as the kernel"


def settings(workspace: Path | None, typed_in: Path) -> Iterator[str | Exception]:
    from course_utils.doctor import unread_settings
    from course_utils.doctor.setting_values import bad_values
    from course_utils.settings import find_env_file, line_error, read_entries

    path, home = find_env_file(), workspace or typed_in
    entries = read_entries(path) if path else []
    if path and (faults := [line_error(entry, path) for entry in entries if entry.fault]):
        yield from faults
    else:
        yield env_file()
        yield from bad_values()
    if path:
        yield from map(Caution, unread_settings.overridden(entries, path))
    yield from map(Caution, unread_settings.misspelt(entries, path))
    nearby = (home, home / "solutions", home / "docs", home.parent, typed_in, material())
    yield from map(Caution, unread_settings.unread_files(path, home, nearby))


def env_file() -> str:
    from course_utils.settings import find_env_file

    if path := find_env_file():
        return f"from the environment, then {path}"
    return f"no .env in {Path.cwd()} or above, and none is needed"


def tracing() -> str:
    from course_utils.settings import TRACING_SWITCHES, find_env_file, read_env_file

    sources = {"the environment": dict(os.environ)}
    with suppress(CourseError):  # `env_file` reports it
        if path := find_env_file():
            sources[f"{path}, which editors such as VS Code load"] = read_env_file(path)
    for source, values in sources.items():
        for name in TRACING_SWITCHES:
            if values.get(name, "").strip().lower() == "true":
                raise Caution(
                    f"{name} is true in {source}, so LangSmith tracing would send the lessons' "
                    f"prompts and memories off this machine. Remove {name} to keep them here."
                )
    return "LangSmith tracing is off"


def vector_search() -> str:
    from course_utils.embeddings.bundled import BundledEmbeddings
    from course_utils.stores.opening import open_store

    index = {"embed": BundledEmbeddings(), "dims": BundledEmbeddings.dims, "fields": ["text"]}
    with (
        tempfile.TemporaryDirectory() as folder,
        open_store(f"sqlite:///{folder}/doctor.db", index=index) as store,
    ):
        for text in ("Pays rent monthly", "Owns a puppy", "Studies algebra"):
            store.put(("doctor",), text, {"text": text})
        found = [hit.key for hit in store.search(("doctor",), query="dog", limit=1)]
    if found != ["Owns a puppy"]:
        cure = install_command(*(pin for pin in pins() if pin.name in SEARCH_PACKAGES), again=True)
        raise CourseError(f"A search for 'dog' found {found}, not the puppy: run `{cure}`.")
    return "SQLite and the bundled embeddings find a memory by its meaning"


def chat_model(call: bool = False, workspace: Path | None = None) -> str:
    from course_utils.live.providers import split_choice
    from course_utils.models.choice import get_chat_model
    from course_utils.settings import setting

    provider, source = split_choice(setting("COURSE_MODEL") or "offline")
    if provider == "local":
        from course_utils.local.status import describe

        with _naming_its_line("COURSE_MODEL"):
            state = describe(source)  # first, so that `call` never starts a download
        if not call:
            return f"{state}; {_untried(workspace)}"
    with _naming_its_line("COURSE_MODEL"):
        model = get_chat_model()
    if provider == "offline":
        return f"offline ({type(model).__name__})"
    label = (model.metadata or {})["course_model"]
    if not call:
        return f"{label}; {_untried(workspace)}"
    # With a tool, because that is where providers differ, and most lessons need one.
    if not model.bind_tools([SAVE_TOOL]).invoke("I live in Oslo. Save my city.").tool_calls:
        raise Caution(
            f"{label} answered, but did not call the tool that it was asked to, so it may save "
            "little in the lessons. Choose another model in COURSE_MODEL if it does."
        )
    return f"{label} answered, and called a tool"


def embeddings(call: bool = False, workspace: Path | None = None) -> str:
    from course_utils.embeddings.choice import LOCAL, get_embeddings
    from course_utils.settings import setting

    choice = setting("COURSE_EMBEDDINGS") or "bundled"
    with _naming_its_line("COURSE_EMBEDDINGS"):
        model = get_embeddings()
    if choice.lower() in LOCAL:
        return f"{choice} ({type(model).__name__})"
    if not call:
        return f"{choice}; {_untried(workspace)}"
    return f"{choice} answered with {len(model.embed_query('Hello'))} dimensions"


@contextmanager
def _naming_its_line(name: str) -> Iterator[None]:
    from course_utils.doctor.setting_values import where_set

    try:
        yield
    except CourseError as error:
        raise CourseError(f"{error} {where_set(name)}") from None


def _untried(workspace: Path | None) -> str:
    line = command("doctor", *([workspace] if workspace else []), "--call")
    return f"`{line}` sends it one request"


def _start(workspace: Path | None) -> str:
    return command("start", workspace or Path(DEFAULT))
