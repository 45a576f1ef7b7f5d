"""Install the course by each documented route, outside the checkout, and use the result.

python scripts/try_installs.py [ROUTE...]

Run on Linux with git, uv and micromamba on PATH, and Python 3.11 to 3.13 where uv finds them.
Cutting off the network for the `offline` route takes root, or unprivileged user namespaces.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

# It also runs on a Python that does not have the course.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from drivers.installs import build_wheel, install_with_uv, run, use

CHECKOUT = Path(__file__).resolve().parents[1]


def snapshot(source: Path) -> None:
    """Make a repository of the checkout as it is now, uncommitted changes included."""
    listed = run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT
    )
    for name in listed.split("\0"):
        if (CHECKOUT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, source / name)
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    author = ["-c", "user.name=trial", "-c", "user.email=trial@example.invalid"]
    run("git", *author, "commit", "--no-gpg-sign", "-m", "Snapshot", cwd=source)


def wheel(source: Path, folder: Path) -> str:
    folder = folder / "мой курс памяти"
    folder.mkdir()
    return use(install_with_uv(build_wheel(source, folder), "3.11", folder), folder)


def git(source: Path, folder: Path) -> str:
    return use(install_with_uv(f"git+{source.as_uri()}", "3.13", folder), folder)


def conda(source: Path, folder: Path) -> str:
    run("micromamba", "create", "-y", "-p", folder / "env", "-f", "environment.yml", cwd=source)
    return use(folder / "env", folder)


def offline(source: Path, folder: Path) -> str:
    python = run("uv", "python", "find", "--system", "3.12", cwd=folder).strip()
    run(python, "-m", "pip", "wheel", "--wheel-dir", "wheels", source, cwd=folder)
    cut_off = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    return run(*cut_off, python, __file__, "--cut-off", cwd=folder).strip()


def offline_learner(folder: Path) -> str:
    """The learner's half of `offline`, in a network namespace that has only loopback."""
    run("ip", "link", "set", "lo", "up", cwd=folder)
    run(sys.executable, "-m", "venv", "env", cwd=folder)
    from_folder = ["--no-index", "--no-cache-dir", "--find-links", "wheels"]
    run("env/bin/pip", "install", *from_folder, "agent-memory-course", cwd=folder)
    return use(folder / "env", folder)


def main(names: Sequence[str]) -> None:
    if names == ["--cut-off"]:
        print(offline_learner(Path.cwd()))
        return
    routes = {route.__name__: route for route in (wheel, git, conda, offline)}
    if set(names) - set(routes):
        sys.exit(f"The routes are {', '.join(routes)}.")
    failed = False
    for name in names or routes:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch).resolve()
            snapshot(folder / "source")
            try:
                print(f"ok      {name}: {routes[name](folder / 'source', folder)}", flush=True)
            except RuntimeError as error:
                print(f"FAILED  {name}: {error}", flush=True)
                failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main(sys.argv[1:])
