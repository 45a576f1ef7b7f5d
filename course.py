"""Set up the course and run it, with nothing but Python 3.8 or later. On Windows, type py.

  python3 course.py                   open the next lesson
  python3 course.py COMMAND ...       a command of memory-course: doctor, progress, upgrade...
  python3 course.py test ...          run the tests; the arguments go to pytest
  python3 course.py run PROGRAM ...   run a program in the course's environment
  python3 course.py setup             only set up
  python3 course.py --extra NAME ...  add an extra first; it stays installed

`python3 course.py run memory-course --help` lists the commands.
It installs uv in .tools and the course in .venv, and nothing in the system's Python.
"""

# Python 3.6 has to parse this file to be told that it is too old: hence the quoted annotations.
import ast
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path

UV_VERSION = "0.13.15"
OLDEST_PYTHON = (3, 8)  # that uv's wheel installs on
WINDOWS = os.name == "nt"
ROOT = Path(__file__).resolve().parent
PINS = ROOT / "pins.txt"
TOOLS = ROOT / ".tools"  # not in .venv, which uv may replace
VENV = ROOT / (os.environ.get("UV_PROJECT_ENVIRONMENT") or ".venv")  # the one that `uv run` uses
RECORD = VENV / "course.json"  # written once a set-up has finished
# A dev container or WSL shares this folder with another system.
UV = (
    TOOLS / f"uv-{UV_VERSION}-{sys.platform}-{platform.machine()}" / ("uv.exe" if WINDOWS else "uv")
)
# uv does not read pip's configuration. Any of these variables is the user's own choice for uv.
FROM_PIP = {
    "index-url": ("UV_DEFAULT_INDEX", "UV_INDEX_URL"),
    "cert": ("SSL_CERT_FILE",),
    "proxy": ("HTTPS_PROXY", "https_proxy"),
}
OWN, HELP = ("run", "setup", "test"), ("-h", "--help")
NETWORK = "Setting up needs a network: if you had none, connect and run the same command again."


class SetupError(Exception):
    pass


def main(arguments: "list[str]") -> int:
    if sys.version_info < OLDEST_PYTHON:
        raise SetupError(f"This needs Python 3.8 or later, not {platform.python_version()}.")
    extras, words = take_extras(arguments)
    name, *rest = words or ["start"]
    if name in HELP or (name in ("run", "setup") and rest and rest[0] in HELP):
        print(__doc__)
        return 0
    refuse_mistakes(name, rest, extras)
    if name == "test":
        extras.add("test")
    set_up(extras, strictly=name in ("setup", "test"))
    if name == "setup":
        return 0
    if name == "run":
        return hand_over(rest)
    if name == "test":
        if not names_a_path(rest):
            os.chdir(ROOT)  # anywhere else, pytest would search the working folder
        # The slow files lie together, so with a fixed share one worker would finish long before.
        return hand_over(["pytest", "-n", "2", "--dist=worksteal", *rest])
    return hand_over(["memory-course", name, *rest])


def refuse_mistakes(name: str, rest: "list[str]", extras: "set[str]") -> None:
    """Before a set-up, which may take minutes."""
    # memory-course does not know these three, and would suggest `reset` for a misspelt one.
    if name not in OWN and get_close_matches(name, OWN, cutoff=0.7):
        raise SetupError(
            f"There is no command {name}. Did you mean {get_close_matches(name, OWN)[0]}?"
        )
    if name == "run" and not rest:
        raise SetupError("Name a program to run, as in: run ruff check")
    if name == "setup" and rest:
        raise SetupError(f"setup takes only --extra NAME, not {rest[0]}.")
    for extra in extras.difference(known_extras()):
        raise SetupError(f"There is no extra {extra}. The extras are {', '.join(known_extras())}.")


def take_extras(arguments: "list[str]") -> "tuple[set[str], list[str]]":
    """Take out each `--extra NAME`, except from what belongs to another program."""
    extras, rest = set(), list(arguments)
    words: list[str] = []
    while rest and rest[0] != "--":
        option, _, value = rest[0].partition("=")
        if option != "--extra":
            if words == ["run"]:
                break
            words.append(rest.pop(0))
            continue
        del rest[0]
        if not value and not rest:
            raise SetupError("--extra needs a name, as in: --extra local")
        extras.add((value or rest.pop(0)).lower())
    return extras, words + rest


def known_extras() -> "list[str]":
    sections = re.findall(r"(?m)^# \[(.+)\]$", PINS.read_text(encoding="utf-8"))
    return sorted(set(sections) - {"pinned", "build"})


def names_a_path(arguments: "list[str]") -> bool:
    return any(
        os.path.exists(word.partition("::")[0]) and arguments[:place][-1:] not in (["-k"], ["-m"])
        for place, word in enumerate(arguments)
    )


def set_up(extras: "set[str]", strictly: bool) -> None:
    """Bring the environment up to date. Unless `strictly`, one that worked before will do."""
    try:
        record = json.loads(RECORD.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        record = {}
    # Naming the earlier extras keeps them through an upgrade, or if uv replaces the environment.
    wanted = {"folder": str(ROOT), "extras": sorted(extras.union(record.get("extras", ())))}
    options = [f"--extra={extra}" for extra in wanted["extras"]]
    if record and record["folder"] != wanted["folder"]:
        options.append("--reinstall")  # each installed program names its Python by the old path
    try:
        sync(options, was_ready=record == wanted)
    except (SetupError, OSError) as error:
        if strictly or record != wanted or not RECORD.exists():
            raise
        say(f"{error}\nCarrying on with what is installed.")
    if record != wanted or not RECORD.exists():
        RECORD.write_text(json.dumps(wanted), encoding="utf-8")


def sync(options: "list[str]", was_ready: bool) -> None:
    pip = find_pip()
    if not UV.exists():
        fetch_uv(pip)
    variables = uv_variables(quietly(*pip, "config", "list").stdout)
    command = [str(UV), "sync", "--inexact", "--project", str(ROOT), *options]

    def succeeds(*more: str, quiet: bool = False) -> bool:
        return not subprocess.run([*command, *more], env=variables, capture_output=quiet).returncode

    if (was_ready and succeeds("--check", "--offline", quiet=True)) or succeeds():
        return
    if not succeeds("--offline", quiet=True):
        raise SetupError(f"uv could not install the course, for the reason above. {NETWORK}")
    say("Despite that error, the course is set up: uv's cache held everything.")


def uv_variables(pip_config: str) -> "dict[str, str]":
    """The variables for uv, given what `pip config list` printed."""
    variables = dict(os.environ)
    variables.pop("VIRTUAL_ENV", None)  # uv would warn that it is ignoring it
    # uv takes this Python if it fits the course, and otherwise finds or downloads another.
    variables["PATH"] = path_with(Path(sys.executable).parent)
    if WINDOWS:  # some packages have no wheels for Arm, where Windows emulates x86-64
        variables.setdefault("UV_PYTHON_ARCH", "x86_64")
    settings = dict(line.split("=", 1) for line in pip_config.splitlines() if "=" in line)
    for setting, names in FROM_PIP.items():
        for section in (":env:", "install", "global"):
            value = ast.literal_eval(settings.get(f"{section}.{setting}", "''"))
            if value and not any(name in variables for name in names):
                variables[names[0]] = value
    return variables


def find_pip() -> "list[str]":
    """The command that runs pip, which can run from its wheel without being installed."""
    if find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    # Where ensurepip keeps its wheel: in itself, or in a folder that the distribution chose.
    folders = [Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled"), TOOLS]
    folders += filter(None, [sysconfig.get_config_var("WHEEL_PKG_DIR")])
    wheel = next((each for folder in folders for each in Path(folder).glob("pip-*.whl")), None)
    return [sys.executable, str((wheel or fetch_debians_pip()) / "pip")]


def fetch_debians_pip() -> Path:
    """Unpack pip's wheel from the system's own signed sources, which needs no root."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-deb")):
        raise SetupError(
            "This Python has no pip: install your system's package of it, which is usually "
            "python3-pip or python-pip, then run the same command again."
        )
    say("This Python has no pip, so a copy is being fetched with apt-get.")
    with tempfile.TemporaryDirectory() as scratch:
        download = ["apt-get", "download", "python3-pip-whl"]
        if sys.version_info < (3, 11):  # noqa: UP036
            download.append("python3-distutils")  # Ubuntu 22.04's pip needs it
        done = quietly(*download, cwd=scratch)
        if done.returncode:  # the system's package lists are missing or stale
            Path(scratch, "lists", "partial").mkdir(parents=True)
            own = ("-o", f"Dir::State::Lists={scratch}/lists", "-o", f"Dir::Cache={scratch}")
            quietly("apt-get", "update", *own, cwd=scratch)
            done = quietly(*download, *own, cwd=scratch)
        for package in Path(scratch).glob("*.deb"):
            done = quietly("dpkg-deb", "-x", str(package), "files", cwd=scratch)
        wheel = next(Path(scratch).glob("files/**/pip-*.whl"), None)
        if done.returncode or not wheel:
            raise SetupError(
                f"{done.stderr}apt-get could not fetch pip. {NETWORK} "
                "Otherwise, install the package python3-pip first."
            )
        version = sysconfig.get_python_version()
        for distutils in Path(scratch).glob(f"files/usr/lib/python{version}/distutils"):
            # The package holds only the part that the system's Python leaves out.
            shutil.copytree(
                Path(sysconfig.get_path("stdlib"), "distutils"), distutils, dirs_exist_ok=True
            )
            with zipfile.ZipFile(wheel, "a") as archive:
                for module in distutils.rglob("*.py"):
                    archive.write(module, module.relative_to(distutils.parent))
        return keep(wheel.read_bytes(), TOOLS / wheel.name)


def fetch_uv(pip: "list[str]") -> None:
    say(f"Fetching uv {UV_VERSION}, which installs the course.")
    with tempfile.TemporaryDirectory() as scratch:
        # Only downloaded, so that no setting about where pip may install has a say.
        options = ("--no-deps", "--only-binary=:all:", "--dest", scratch)
        done = quietly(*pip, "download", *options, f"uv=={UV_VERSION}")
        if done.returncode:
            raise SetupError(f"{done.stderr}pip could not fetch uv. {NETWORK}")
        with zipfile.ZipFile(next(Path(scratch).glob("uv-*.whl"))) as wheel:
            keep(wheel.read(f"uv-{UV_VERSION}.data/scripts/{UV.name}"), UV)


def keep(content: bytes, path: Path) -> Path:
    """Write a file in TOOLS whole or not at all, so that an interrupted run can be repeated."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (TOOLS / ".gitignore").write_text("*\n", encoding="utf-8")
    partial = path.with_name(f"partial-{os.getpid()}")
    partial.write_bytes(content)
    partial.chmod(0o755)
    partial.replace(path)
    return path


def quietly(*command: str, cwd: "str | None" = None) -> "subprocess.CompletedProcess[str]":
    pip_settings = {"PIP_REQUIRE_VIRTUALENV": "0", "PIP_NO_INPUT": "1", "PYTHONIOENCODING": "utf-8"}
    return subprocess.run(
        command,
        cwd=cwd or ROOT,  # not where a learner's own random.py may be
        env={**os.environ, **pip_settings},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def hand_over(command: "list[str]") -> int:
    """Run a program as `uv run` would, so that Ctrl-C and the exit code are its own."""
    programs = VENV / ("Scripts" if WINDOWS else "bin")
    # UV tells the course which uv adds packages, and that the user's shell lacks this PATH.
    os.environ.update(PATH=path_with(programs, UV.parent), VIRTUAL_ENV=str(VENV), UV=str(UV))
    program = shutil.which(command[0])
    if not program:
        raise SetupError(f"There is no program {command[0]}. Is it in an extra, such as test?")
    if WINDOWS:  # its exec would return to the prompt while the program runs
        signal.signal(signal.SIGINT, lambda *_: None)
        return subprocess.call([program, *command[1:]])
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which a program inherits
    os.execv(program, [program, *command[1:]])


def path_with(*folders: Path) -> str:
    return os.pathsep.join([*map(str, folders), os.environ.get("PATH", os.defpath)])


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (SetupError, OSError) as problem:
        sys.exit(str(problem))
    except KeyboardInterrupt:
        say("\nStopped. The same command carries on from here.")
        sys.exit(130)
