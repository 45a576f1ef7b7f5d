"""Install the course outside the checkout, and use it. This needs only the standard library."""

import json
import os
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

LESSONS = ("04", "06")  # between them: checks, widgets, embeddings, a chart and the MCP server
# What `sealed_variables(must_pass=True)` gives, without importing the checkout's package.
VALIDATING = {"MEMORY_COURSE_SEALED": "1", "MEMORY_COURSE_MUST_PASS": "1"}


def run(*command: str | Path, cwd: Path, **variables: str) -> str:
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))}\n{done.stdout[-4000:]}{done.stderr}")
    return done.stdout


def install_with_uv(what: str | Path, python: str, folder: Path) -> Path:
    run("uv", "venv", "--python", python, "env", cwd=folder)
    run("uv", "pip", "install", "--python", "env", what, cwd=folder)
    return folder / "env"


def build_wheel(source: Path, folder: Path) -> Path:
    run("uv", "build", "--wheel", "--out-dir", "dist", source, cwd=folder)
    return next((folder / "dist").glob("*.whl"))


@contextmanager
def jupyterlab(command: Path, folder: Path) -> Iterator[Any]:
    """Run `memory-course start`, and yield a function that gets a path from its server."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    token = secrets.token_hex()

    def get(path: str) -> Any:
        request = Request(f"http://127.0.0.1:{port}{path}")
        request.add_header("Authorization", f"token {token}")
        return build_opener(ProxyHandler({})).open(request, timeout=120)

    options = ["--no-browser", f"--port={port}", f"--IdentityProvider.token={token}"]
    variables = os.environ | {"JUPYTER_DATA_DIR": str(folder / "jupyter")}
    with (folder / "lab.log").open("wb") as log:
        lab = subprocess.Popen(
            [command, "start", "--", *options], cwd=folder, env=variables, stdout=log, stderr=log
        )
    try:
        deadline = time.monotonic() + 300
        while True:
            try:
                get("/api/status").close()
                break
            except OSError:
                if lab.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError((folder / "lab.log").read_text(encoding="utf-8")) from None
                time.sleep(0.5)
        yield get
    finally:
        lab.terminate()
        lab.wait()


def use(environment: Path, folder: Path, lessons: Sequence[str] = LESSONS) -> str:
    """Start the course as a learner would, then validate solutions in the workspace it made."""
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    with jupyterlab(programs / "memory-course", folder) as get:
        first = min((folder / "my-course" / "lessons").glob("*.ipynb")).name
        with get("/") as page, get(f"/api/contents/lessons/{first}") as notebook:
            if first not in page.url or not json.load(notebook)["content"]["cells"]:
                raise RuntimeError(f"JupyterLab opened {page.url}, not {first}.")
    report = run(programs / "memory-course", "doctor", cwd=folder)
    if str(environment / "lib").lower() not in report.lower():
        raise RuntimeError(f"The lessons did not come from the installed package:\n{report}")
    solutions = folder / "my-course" / "solutions"
    notebooks = [min(solutions.glob(f"{number}_*.ipynb")) for number in lessons]
    nbval = [programs / "python", "-m", "pytest", "-q", "--nbval", "--nbval-current-env"]
    summary = run(*nbval, *notebooks, cwd=folder, **VALIDATING).splitlines()[-1]
    return f"{run(programs / 'python', '-V', cwd=folder).strip()}, {summary}"
